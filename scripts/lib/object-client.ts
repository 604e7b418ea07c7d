// Reads and writes objects of any kind as admin, without the cost of a kubectl process for each.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../../src/kube/object.ts';
import { mapsAt, textAt, textsAt } from '../../src/util/field-path.ts';
import type { Json, JsonObject } from '../../src/util/json.ts';
import type { ApiServer, Reply } from './api-server.ts';

interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

const WAIT_LIMIT_MS = 300_000;
const AGGREGATED = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };

/** Waits until `check` gives something truthy, and returns that. */
export async function until<T>(what: string, check: () => Promise<T | false | undefined>): Promise<T> {
  const deadline = performance.now() + WAIT_LIMIT_MS;
  for (let pause = 25; performance.now() < deadline; pause = Math.min(pause * 1.3, 1000)) {
    const result = await check();
    if (result) return result;
    await sleep(pause);
  }
  throw new Error(`gave up waiting until ${what}`);
}

export class ObjectClient {
  private readonly request: ApiServer['request'];
  private resources: Resource[] = [];

  constructor({ request }: ApiServer) {
    this.request = request;
  }

  async get(object: KubeObject): Promise<KubeObject | undefined> {
    const reply = await this.request('GET', await this.pathOf(object));
    return reply.status === 404 ? undefined : bodyOf(reply);
  }

  /** Every object of one kind, or those in its namespace if it names one. */
  async list(apiVersion: string, kind: string, namespace?: string): Promise<KubeObject[]> {
    const path = await this.pathOf({ apiVersion, kind, metadata: namespace ? { namespace } : {} });
    const items = mapsAt(bodyOf(await this.request('GET', path)), 'items');
    return items.map((item) => ({ ...item, apiVersion, kind }) as KubeObject);
  }

  /** Each kind that can be listed now, in every version, the preferred one first. */
  async kinds(): Promise<Resource[]> {
    const replies = await Promise.all(['/api', '/apis'].map((it) => this.request('GET', it, undefined, AGGREGATED)));
    this.resources = replies.flatMap((reply) => mapsAt(bodyOf(reply), 'items')).flatMap(resourcesIn);
    return this.resources;
  }

  /** A server-side apply, so that a second one drops what it no longer says. */
  async apply(object: KubeObject): Promise<KubeObject> {
    const path = `${await this.pathOf(object)}?fieldManager=admin&force=true`;
    return bodyOf(await this.request('PATCH', path, object, { 'content-type': 'application/apply-patch+yaml' }));
  }

  async applyAll(objects: readonly KubeObject[]): Promise<void> {
    for (const object of objects) await this.apply(object);
  }

  /** A list is a JSON patch, and a map a merge patch. */
  async patch(object: KubeObject, patch: Json, subresource?: string): Promise<KubeObject> {
    const path = `${await this.pathOf(object)}${subresource ? `/${subresource}` : ''}?fieldManager=other`;
    const type = `application/${Array.isArray(patch) ? 'json' : 'merge'}-patch+json`;
    return bodyOf(await this.request('PATCH', path, patch, { 'content-type': type }));
  }

  /** Returns once the deletion is asked for. */
  async delete(object: KubeObject): Promise<void> {
    const reply = await this.request('DELETE', await this.pathOf(object));
    if (reply.status !== 404) bodyOf(reply);
  }

  private async pathOf({ apiVersion, kind, metadata: { name, namespace } }: KubeObject): Promise<string> {
    const matches = (it: Resource): boolean => it.apiVersion === apiVersion && it.kind === kind;
    const { plural, namespaced } =
      this.resources.find(matches) ??
      (await until(`${kind} is served`, async () => (await this.kinds()).find(matches)));
    const scope = namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${plural}${name ? `/${name}` : ''}`;
  }
}

/** The server's answer to a request that it would not carry out. */
export class Refusal extends Error {
  readonly status: number;

  constructor({ status, body }: Reply) {
    super(`${status}: ${textAt(body as Json, 'message')}`);
    this.status = status;
  }
}

function bodyOf(reply: Reply): KubeObject {
  if (reply.status >= 300) throw new Refusal(reply);
  return reply.body as KubeObject;
}

function resourcesIn(group: JsonObject): Resource[] {
  return mapsAt(group, 'versions').flatMap((version) =>
    mapsAt(version, 'resources')
      .filter((resource) => textsAt(resource, 'verbs').includes('list'))
      .map((resource) => ({
        apiVersion: [textAt(group, 'metadata', 'name'), textAt(version, 'version')].filter(Boolean).join('/'),
        kind: textAt(resource, 'responseKind', 'kind'),
        plural: textAt(resource, 'resource'),
        namespaced: resource.scope === 'Namespaced',
      })),
  );
}
