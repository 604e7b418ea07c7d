// A real server's verdict on an object, and on what controllers would make of it. None runs, so they are played here.
import type { KubeObject } from '../../../src/kube/object.ts';
import { loadCatalog } from '../../../src/schema/catalog.ts';
import { mapsAt, textAt, valueAt } from '../../../src/util/field-path.ts';
import type { Json, JsonObject } from '../../../src/util/json.ts';
import type { ApiServer, Reply } from '../../lib/api-server.ts';
import { until } from '../../lib/object-client.ts';
import { collectionOf } from '../verdicts.ts';
import { sentinelPolicy } from './policies.ts';

export interface Verdict {
  refuses?: 'object' | 'pods';
  message?: string;
}

function post(server: ApiServer, object: KubeObject, query = ''): Promise<Reply> {
  return server.request('POST', pathOf(object) + query, object);
}

function pathOf(object: KubeObject): string {
  return collectionOf(object, loadCatalog().find(object.apiVersion, object.kind)!);
}

/** Creates each object, with its status. Throws if the server refuses one. */
export async function install(server: ApiServer, objects: readonly KubeObject[]): Promise<void> {
  for (const object of objects) {
    let reply = await post(server, object);
    if (reply.status === 201 && object.status) {
      const withStatus = { ...(reply.body as KubeObject), status: object.status };
      reply = await server.request('PUT', `${pathOf(object)}/${object.metadata.name}/status`, withStatus);
    }
    if (reply.status >= 300) throw new Error(`${textAt(reply.body as Json, 'message')}: ${JSON.stringify(object)}`);
  }
}

/** Admission learns of policies through watches. `name` must be new to the server. */
export async function untilInForce(server: ApiServer, name: string): Promise<void> {
  await install(server, sentinelPolicy(name));
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: 'default' } };
  await until('the policies are in force', async () =>
    (await serverVerdict(server, secret)).message?.includes('is in force'),
  );
}

export async function serverVerdict(server: ApiServer, object: KubeObject): Promise<Verdict> {
  const { status, body } = await post(server, object, '?dryRun=All');
  if (status !== 201) return { refuses: 'object', message: textAt(body as Json, 'message') };
  for (const child of childrenOf(body as KubeObject)) {
    const { refuses, message = '' } = await serverVerdict(server, child);
    if (refuses) return { refuses: 'pods', message };
  }
  return {};
}

/** `owner` is as the server would store it. */
function childrenOf({ kind, metadata: { name, namespace }, spec }: KubeObject): KubeObject[] {
  const from = (apiVersion: string, child: string, template: Json | undefined, prefix = ''): KubeObject => ({
    apiVersion,
    kind: child,
    metadata: { ...(valueAt(template, ['metadata']) as JsonObject), name: `${prefix}${name}-0`, namespace: namespace! },
    spec: valueAt(template, ['spec'])!,
  });
  const { template, jobTemplate, selector, replicas } = (spec ?? {}) as JsonObject;
  if (kind === 'CronJob') return [from('batch/v1', 'Job', jobTemplate)];
  if (kind === 'Deployment')
    return [{ ...from('apps/v1', 'ReplicaSet', template), spec: { replicas, selector, template } as JsonObject }];
  const ephemeral = mapsAt(spec, 'volumes').flatMap((it) => valueAt(it, ['ephemeral', 'volumeClaimTemplate']) ?? []);
  const claims = [
    ...ephemeral.map((it) => from('v1', 'PersistentVolumeClaim', it)),
    ...mapsAt(spec, 'volumeClaimTemplates').map((it) => {
      const labels = valueAt(selector, ['matchLabels'])!;
      return from('v1', 'PersistentVolumeClaim', { ...it, metadata: { labels } }, 'data-');
    }),
  ];
  return template ? [...claims, from('v1', 'Pod', template)] : claims;
}
