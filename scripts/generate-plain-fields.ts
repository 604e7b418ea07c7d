// Writes src/schema/normal/plain-fields.ts: npx tsx scripts/generate-plain-fields.ts
//
// OpenAPI does not say whether `false`, `0` or `""` differs from leaving a field out, so a real server is asked.
// A mutating webhook sees an object after it is decoded and defaulted, but before it is validated, so each field can be
// sent alone in an otherwise empty object: once with its zero value, and once without.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiPath } from '../src/cluster/discovery.ts';
import { packagePath } from '../src/files/package.ts';
import { readBundle } from '../src/schema/bundle.ts';
import { loadCatalog } from '../src/schema/catalog.ts';
import { typeName, zeroOf } from '../src/schema/normal/go-types.ts';
import type { KindSchema, Schema } from '../src/schema/schema.ts';
import { own, type Json, type JsonObject } from '../src/util/json.ts';
import { startApiServer, type ApiServer } from './lib/api-server.ts';

const ECHO = 'decoded: ';
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';
/** Fields that defaulting wipes, and what keeps them. */
const KEPT_BY: Record<string, JsonObject> = { sessionAffinityConfig: { sessionAffinity: 'ClientIP' } };

/** One place where a type occurs: `wrap` builds the object around a value of it. */
interface Site {
  kind: KindSchema;
  schema: Schema;
  wrap: (value: Json) => JsonObject;
}

/** The shallowest site of each type, in the first kind that has one. */
function findSites(kinds: KindSchema[]): Map<string, Site> {
  const sites = new Map<string, Site>();
  const queue = kinds.map((kind): Site => ({ kind, schema: kind.schema, wrap: (value) => value as JsonObject }));
  for (const site of queue) {
    const { kind, schema, wrap } = site;
    const { items, additionalProperties, properties } = schema;
    if (items) queue.push({ kind, schema: items, wrap: (value) => wrap([value]) });
    if (typeof additionalProperties === 'object') {
      queue.push({ kind, schema: additionalProperties, wrap: (value) => wrap({ key: value }) });
    }
    if (!properties || sites.has(typeName(schema))) continue;
    sites.set(typeName(schema), site);
    for (const [name, field] of Object.entries(properties)) {
      // An object's own metadata is partly wiped before the webhook sees it; a template's is not.
      const isSetByServer =
        ['status', 'managedFields'].includes(name) || (name === 'metadata' && schema === kind.schema);
      if (!isSetByServer)
        queue.push({ kind, schema: field, wrap: (value) => wrap({ ...own(KEPT_BY, name), [name]: value }) });
    }
  }
  return sites;
}

/** A webhook that refuses each object, and gives the object as its reason. */
async function startEcho(server: ApiServer): Promise<Server> {
  const cert = readFileSync(server.caFile);
  const key = readFileSync(server.caFile.replace(/crt$/, 'key'));
  const echo = createServer({ cert, key }, async (request, response) => {
    const { request: review, ...type } = (await json(request)) as { request: { uid: string; object: Json } };
    const status = { message: ECHO + JSON.stringify(review.object) };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...type, response: { uid: review.uid, allowed: false, status } }));
  }).listen(0, '127.0.0.1');
  await once(echo, 'listening');
  const url = `https://127.0.0.1:${(echo.address() as AddressInfo).port}`;
  const webhook = {
    name: 'echo.keelson.invalid',
    clientConfig: { url, caBundle: cert.toString('base64') },
    rules: [{ operations: ['CREATE'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'] }],
    matchConditions: [{ name: 'probes', expression: 'request.dryRun' }],
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  await server.request('POST', WEBHOOKS, { metadata: { name: 'echo' }, webhooks: [webhook] });
  return echo;
}

/** The object as the server decoded it; undefined if it did not reach the webhook. */
async function decode(server: ApiServer, { kind, wrap }: Site, value: JsonObject): Promise<string | undefined> {
  const path = `${apiPath(kind.apiVersion)}${kind.namespaced ? '/namespaces/default' : ''}/${kind.plural}?dryRun=All`;
  const { body } = await server.request('POST', path, wrap(value));
  // managedFields names the fields that were sent, and has the time.
  const echoed = (body as { message?: string }).message?.split(ECHO)[1];
  return echoed && JSON.stringify(JSON.parse(echoed), (key, it) => (key === 'managedFields' ? undefined : it));
}

async function plainFieldsAt(server: ApiServer, site: Site): Promise<string[]> {
  const without = await decode(server, site, {});
  if (without === undefined) console.log(`${typeName(site.schema)} reaches no webhook; its strings are taken as plain`);
  const plain: string[] = [];
  for (const [name, field] of Object.entries(site.schema.properties!)) {
    const zero = zeroOf(field);
    if (zero === undefined || (site.schema === site.kind.schema && ['apiVersion', 'kind'].includes(name))) continue;
    if (without === undefined ? zero === '' : without === (await decode(server, site, { [name]: zero })))
      plain.push(name);
  }
  return plain;
}

const catalog = loadCatalog();
const bundle = readBundle(catalog.version);
const kinds = Object.keys(bundle.kinds).map((key) => {
  const slash = key.lastIndexOf('/');
  return catalog.find(key.slice(0, slash), key.slice(slash + 1))!;
});
// Pods and Jobs get defaults that their templates do not, so the types that they share are probed in a CronJob.
const cronJob = catalog.find('batch/v1', 'CronJob')!;
const sites = new Map([...findSites(kinds), ...findSites([cronJob])]);

const server = await startApiServer();
const echo = await startEcho(server);
try {
  for (let attempt = 0; (await decode(server, sites.get(typeName(cronJob.schema))!, {})) === undefined; attempt++) {
    if (attempt === 300) throw new Error('the API server does not call the webhook');
    await sleep(100);
  }
  const lines: string[] = [];
  for (const name of [...sites.keys()].sort()) {
    const plain = await plainFieldsAt(server, sites.get(name)!);
    if (plain.length > 0) lines.push(`  '${name}': '${plain.join(' ')}',`);
  }
  writeFileSync(
    packagePath('src/schema/normal/plain-fields.ts'),
    `// Generated by scripts/generate-plain-fields.ts from a running kube-apiserver ${catalog.version}. Do not edit.

/** By type, the fields in which \`false\`, \`0\` or \`""\` is the same as nothing. The others are pointers in Go. */
// prettier-ignore
export const PLAIN_FIELDS: Readonly<Record<string, string>> = {
${lines.join('\n')}
};
`,
  );
} finally {
  await server.stop();
  echo.close();
}
