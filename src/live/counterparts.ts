import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { hasStatus } from '../cluster/errors.ts';
import { isPathSegment } from '../cluster/paths.ts';
import type { KubeObject } from '../kube/object.ts';

/** The wanted names of one kind in one namespace. */
interface Batch {
  resource: Resource;
  namespace: string;
  names: Set<string>;
}

/** Up to this many are fetched by name, all at once. */
const FEW = 8;
/** A list is cut short at this many objects for each wanted one, so that a crowded namespace is not downloaded. */
const LISTED_PER_WANTED = 4;

/**
 * The live counterparts of those objects that exist, with their `managedFields`. One that names no namespace is looked
 * for in the context's. Where its version is not served, the counterpart comes in a version that is.
 */
export async function readLive(cluster: Cluster, wanted: readonly KubeObject[]): Promise<KubeObject[]> {
  const batches = await toBatches(cluster, wanted);
  return (await Promise.all(batches.map((batch) => readBatch(cluster, batch)))).flat();
}

async function toBatches(cluster: Cluster, wanted: readonly KubeObject[]): Promise<Batch[]> {
  const resources = new Map<string, Resource | undefined>();
  const batches = new Map<string, Batch>();
  for (const { apiVersion, kind, metadata } of wanted) {
    const type = `${apiVersion} ${kind}`;
    if (!resources.has(type)) resources.set(type, await cluster.resourceInAnyVersion(apiVersion, kind));
    const resource = resources.get(type);
    if (resource === undefined || !metadata.name) continue;

    const namespace = (resource.namespaced && metadata.namespace) || cluster.namespace;
    const key = `${resource.apiVersion} ${kind} ${namespace}`;
    const batch = batches.get(key) ?? { resource, namespace, names: new Set() };
    batches.set(key, batch);
    batch.names.add(metadata.name);
  }
  return [...batches.values()];
}

async function readBatch(cluster: Cluster, batch: Batch): Promise<KubeObject[]> {
  const { resource, namespace, names } = batch;
  const limit = names.size * LISTED_PER_WANTED;
  const listed = await listIfWorthwhile(cluster, batch, limit);
  const isWholeList = listed !== undefined && listed.length < limit;
  const byName = new Map(listed?.map((object) => [object.metadata.name, object]));
  const objects = await Promise.all(
    Array.from(
      names,
      async (name) => byName.get(name) ?? (isWholeList ? undefined : cluster.get(resource, name, namespace)),
    ),
  );
  return objects.filter((object) => object !== undefined);
}

async function listIfWorthwhile(cluster: Cluster, batch: Batch, limit: number): Promise<KubeObject[] | undefined> {
  const { resource, namespace, names } = batch;
  if (names.size <= FEW || !resource.verbs.includes('list') || !isPathSegment(namespace)) return undefined;
  try {
    return await cluster.list(resource, { namespace, limit });
  } catch (error) {
    // RBAC may allow get where it forbids list.
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}
