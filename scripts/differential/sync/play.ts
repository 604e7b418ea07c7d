// Plays objects' histories on a real server, with the real kubectl.
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { KubeObject } from '../../../src/kube/object.ts';
import type { SchemaCatalog } from '../../../src/schema/catalog.ts';
import type { KindSchema } from '../../../src/schema/schema.ts';
import type { Json } from '../../../src/util/json.ts';
import type { ApiServer } from '../../lib/api-server.ts';
import { findBinary, howToGet } from '../../lib/binaries.ts';
import { collectionOf } from '../verdicts.ts';

const COMMANDS = {
  create: ['create'],
  // Otherwise kubectl parses the server's OpenAPI again for each object. Its own types have the same merge keys.
  client: ['apply', '--openapi-patch=false'],
  server: ['apply', '--server-side', '--force-conflicts', '--field-manager=argocd-controller'],
};

type Method = keyof typeof COMMANDS;

export interface Patch {
  type: 'json' | 'merge' | 'strategic-merge';
  body: Json;
  subresource?: 'status';
}

export interface Plan {
  title: string;
  first: KubeObject;
  firstBy: Method;
  /** What another field manager does in between. */
  drift?: Patch | undefined;
  second: KubeObject;
  secondBy: Exclude<Method, 'create'>;
}

export interface Played {
  plan: Plan;
  /** The second manifest, with the name under which it was played. */
  desired: KubeObject;
  live: KubeObject;
  stored: KubeObject;
  /** What kubectl said, if the second manifest was refused. */
  refusal: string | undefined;
}

/** Quotas and limits would bind the other plans' Pods and claims. */
const ISOLATED = ['LimitRange', 'ResourceQuota'];

/** Each plan gets an object of its own, whose name begins with `prefix`. One that the server will not start is left out. */
export async function play(
  server: ApiServer,
  catalog: SchemaCatalog,
  plans: readonly Plan[],
  prefix: string,
): Promise<Played[]> {
  await server.request('POST', '/api/v1/namespaces', { metadata: { name: 'isolated' } });
  const kindOf = ({ apiVersion, kind }: KubeObject): KindSchema => catalog.find(apiVersion, kind)!;
  const runs = plans.map((plan, index) => {
    const namespace = ISOLATED.includes(plan.first.kind) ? 'isolated' : 'default';
    const place = { name: `${prefix}-${index}-x`, ...(kindOf(plan.first).namespaced && { namespace }) };
    const [first, desired] = [placed(plan.first, place), placed(plan.second, place)];
    return { plan, first, desired, path: `${collectionOf(first, kindOf(first))}/${place.name}` };
  });

  const unborn = sendAll(
    server,
    runs.map(({ plan, first }) => [plan.firstBy, first]),
  );
  const started = [];
  for (const run of runs.filter(({ first }) => !unborn.has(first))) {
    if (run.plan.drift) await patch(server, run.path, run.plan.drift);
    started.push({ ...run, live: await read(server, run.path) });
  }
  const refusals = sendAll(
    server,
    started.map(({ plan, desired }) => [plan.secondBy, desired]),
  );
  const played: Played[] = [];
  for (const { plan, desired, live, path } of started)
    played.push({ plan, desired, live, stored: await read(server, path), refusal: refusals.get(desired) });
  return played;
}

function placed(object: KubeObject, place: { name: string; namespace?: string }): KubeObject {
  const { generateName: _prefix, namespace: _namespace, ...metadata } = object.metadata;
  return { ...object, metadata: { ...metadata, ...place } };
}

async function read(server: ApiServer, path: string): Promise<KubeObject> {
  const { status, body } = await server.request('GET', path);
  if (status !== 200) throw new Error(`GET ${path} gave ${status}`);
  return body as KubeObject;
}

/** An invented patch may be refused like any update, and then there is no drift. */
async function patch(server: ApiServer, path: string, { type, body, subresource }: Patch): Promise<void> {
  const url = `${path}${subresource ? `/${subresource}` : ''}?fieldManager=other`;
  const reply = await server.request('PATCH', url, body, { 'content-type': `application/${type}-patch+json` });
  if (reply.status !== 200 && type !== 'json') throw new Error(`PATCH ${url}: ${JSON.stringify(reply.body)}`);
}

/** One run of kubectl for each method. Gives the objects that were refused, and why. */
function sendAll(server: ApiServer, writes: readonly (readonly [Method, KubeObject])[]): Map<KubeObject, string> {
  const refusals = new Map<KubeObject, string>();
  for (const method of new Set(writes.map(([by]) => by))) {
    const items = writes.filter(([by]) => by === method).map(([, object]) => object);
    const { stdout, stderr } = kubectl(server, COMMANDS[method], items);
    const written = new Set(stdout.split('\n').map((line) => /\/(\S+) /.exec(line)?.[1]));
    if (stdout === '' && !/Error from server|is invalid/.test(stderr)) throw new Error(`kubectl failed: ${stderr}`);
    const complaints = stderr.split('\n').filter((line) => !/^(Warning|\{|Name:)/.test(line));
    // The second apply of a switch to server-side apply only warns, though the change is refused then and at every later sync.
    for (const [, name] of stderr.matchAll(/failed to re-apply[^"]*"([^"]+)"/g)) written.delete(name);
    for (const item of items.filter(({ metadata }) => !written.has(metadata.name)))
      refusals.set(item, complaints.find((line) => line.includes(`"${item.metadata.name}"`)) ?? 'kubectl refused it');
  }
  return refusals;
}

function kubectl(server: ApiServer, command: string[], items: KubeObject[]): { stdout: string; stderr: string } {
  const program = findBinary('kubectl');
  if (program === undefined) throw new Error(howToGet(['kubectl']));
  const result = spawnSync(program, [...command, '--validate=false', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    env: { KUBECONFIG: server.kubeconfig, KUBECACHEDIR: join(dirname(server.kubeconfig), 'cache'), KUBERC: 'off' },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (result.status === null) throw result.error ?? new Error(`kubectl was ended by ${result.signal}`);
  return result;
}
