// A snapshot lists the names of existing objects, so that a later diff can tell that a new object does not exist yet.
import type { Cluster } from '../../cluster/cluster.ts';
import type { Resource } from '../../cluster/discovery.ts';
import { unlessRefused } from '../../cluster/errors.ts';
import { counterpartIn, groupKindOf, groupOf, identityOf, type KubeObject } from '../../kube/object.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { isExcludedKind } from '../../sync/tracking.ts';

export type Coverage = {
  namespaces: string[];
  /** By kind, the `NAMESPACE/NAME` of every object in those namespaces. */
  namespaced: Record<string, string[]>;
  /** By kind, the name of every object. */
  clusterScoped: Record<string, string[]>;
  /** The rendered objects that do not exist. */
  absent: string[];
};

/** Made by controllers rather than by a sync. Their names would make each snapshot differ from the last. */
const CHURNING_KINDS = new Set([
  'ControllerRevision.apps',
  'CSINode.storage.k8s.io',
  'IPAddress.networking.k8s.io',
  'Node',
  'PersistentVolume',
  'Pod',
  'ReplicaSet.apps',
  'VolumeAttachment.storage.k8s.io',
]);

/** `found` are the counterparts of those `wanted` objects that exist. */
export async function readCoverage(
  cluster: Cluster,
  wanted: readonly KubeObject[],
  found: ReadonlyMap<string, KubeObject>,
): Promise<Coverage> {
  const namespaces = [...new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? []))].sort();
  const rendered = new Set(wanted.map(groupKindOf));
  const { resources } = await cluster.listableResources();
  const absent = wanted.filter((object) => !counterpartIn(found, object)).map(identityOf);
  const coverage: Coverage = { namespaces, namespaced: {}, clusterScoped: {}, absent: [...new Set(absent)].sort() };
  await Promise.all(
    resources
      .filter((resource) => rendered.has(groupKindOf(resource)) || isLikelyToBeAdded(resource))
      .map(async (resource) => {
        const names = await listNames(cluster, resource, namespaces);
        if (names) coverage[resource.namespaced ? 'namespaced' : 'clusterScoped'][groupKindOf(resource)] = names.sort();
      }),
  );
  return coverage;
}

/** Tells whether an object is known not to exist, in a cluster that serves `apiVersions`. */
export function absenceIn(coverage: Coverage, apiVersions: readonly string[]): (object: KubeObject) => boolean {
  const index = (names: Record<string, string[]>): Map<string, Set<string>> =>
    new Map(Object.entries(names).map(([kind, list]) => [kind, new Set(list)]));
  const [namespaced, clusterScoped] = [index(coverage.namespaced), index(coverage.clusterScoped)];
  const [absent, namespaces] = [new Set(coverage.absent), new Set(coverage.namespaces)];
  const groups = new Set(apiVersions.map(groupOf));
  return (object) => {
    const { name, namespace } = object.metadata;
    const kind = groupKindOf(object);
    if (name === undefined || absent.has(identityOf(object)) || !groups.has(groupOf(object.apiVersion))) return true;
    if (clusterScoped.has(kind)) return !clusterScoped.get(kind)!.has(name);
    if (namespace === undefined) return false;
    const isNamespaced = namespaced.has(kind) || loadCatalog().find(object.apiVersion, object.kind)?.namespaced;
    if (isNamespaced && clusterScoped.get('Namespace')?.has(namespace) === false) return true;
    return namespaces.has(namespace) && namespaced.get(kind)?.has(`${namespace}/${name}`) === false;
  };
}

/** Custom kinds without a namespace are left out: they name users, tokens and other tenants. */
function isLikelyToBeAdded(resource: Resource): boolean {
  const isSynced = resource.verbs.includes('watch') && !isExcludedKind(resource);
  const isSafeToList = resource.namespaced || loadCatalog().isBuiltInGroup(groupOf(resource.apiVersion));
  return isSynced && isSafeToList && !CHURNING_KINDS.has(groupKindOf(resource));
}

/** Undefined unless the server gave them all. */
async function listNames(cluster: Cluster, resource: Resource, namespaces: string[]): Promise<string[] | undefined> {
  const list = (namespace?: string): Promise<KubeObject[] | undefined> =>
    unlessRefused(cluster.list(resource, { metadataOnly: true, namespace }));
  if (!resource.namespaced) return (await list())?.map(({ metadata }) => metadata.name!);
  const everywhere = namespaces.length > 1 ? await list() : undefined;
  const lists = everywhere ? [everywhere] : await Promise.all(namespaces.map(list));
  if (lists.includes(undefined)) return undefined;
  const covered = new Set(namespaces);
  return lists
    .flatMap((objects) => objects!)
    .filter(({ metadata }) => covered.has(metadata.namespace!))
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}
