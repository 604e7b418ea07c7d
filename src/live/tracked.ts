// The search for what a sync may prune.
import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { unlessRefused } from '../cluster/errors.ts';
import { lastApplied } from '../kube/last-applied.ts';
import { byIdentity, groupOf, identityOf, isSecret, type KubeObject } from '../kube/object.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { hasOwner } from '../sync/owners.ts';
import { isExcludedKind, mentionsApp } from '../sync/tracking.ts';
import type { PartialRead } from './related.ts';

interface TrackedQuery {
  apps: readonly string[];
  /** Where to look for a kind that may not be listed across the cluster. */
  namespaces: readonly string[];
  /** Look nowhere else, even if that is allowed. */
  confined?: boolean | undefined;
}

/** The metadata of every object, of any kind and in any namespace, that may belong to one of the apps. */
export async function readTracked(cluster: Cluster, query: TrackedQuery): Promise<PartialRead> {
  if (query.apps.length === 0) return { objects: [], skipped: [] };
  const { resources, failed } = await cluster.listableResources();
  // Argo CD knows only the kinds that it can watch.
  const watched = resources.filter(
    (it) => it.verbs.includes('watch') && !isExcludedKind(it) && (it.namespaced || !query.confined),
  );
  const lists = await Promise.all(watched.map((resource) => listTracked(cluster, resource, query)));
  const kindsListed = (scope: Scope): string[] =>
    watched.filter((_, index) => lists[index]!.scope === scope).map(({ kind }) => kind);
  const nowhere = [...failed.map(({ apiVersion }) => apiVersion), ...kindsListed('nowhere')].join(', ');
  const partly = kindsListed('partly').join(', ');
  const skipped = [];
  if (nowhere) skipped.push({ reason: `deletions were not checked for what could not be listed: ${nowhere}` });
  if (partly) skipped.push({ reason: `deletions were checked only in ${query.namespaces.join(', ')} for: ${partly}` });
  return { objects: lists.flatMap(({ objects }) => objects), skipped };
}

/** What the app no longer renders and may hold a secret, whole. Other live objects may still hold copies of its values. */
export async function readSecretHolders(
  cluster: Cluster,
  tracked: readonly KubeObject[],
  known: readonly KubeObject[],
): Promise<KubeObject[]> {
  const rendered = byIdentity(known);
  const read = tracked
    .filter((it) => !rendered.has(identityOf(it)) && (isSecret(it) || hidesItsSpec(it)))
    .map(async ({ apiVersion, kind, metadata }) => {
      const resource = await cluster.resource(apiVersion, kind);
      return resource && unlessRefused(cluster.get(resource, metadata.name!, metadata.namespace));
    });
  return (await Promise.all(read)).flatMap((it) => it ?? []);
}

/** A custom resource may hold a Secret, which its metadata shows only after a client-side apply. */
function hidesItsSpec(object: KubeObject): boolean {
  return !loadCatalog().isBuiltInGroup(groupOf(object.apiVersion)) && !hasOwner(object) && !lastApplied(object);
}

type Scope = 'everywhere' | 'partly' | 'nowhere';

async function listTracked(
  cluster: Cluster,
  resource: Resource,
  { apps, namespaces, confined }: TrackedQuery,
): Promise<{ objects: KubeObject[]; scope: Scope }> {
  const list = async (namespace?: string): Promise<KubeObject[] | undefined> => {
    const all = await unlessRefused(listMetadata(cluster, resource, namespace));
    return all?.filter((object) => apps.some((app) => mentionsApp(object, app)));
  };
  const everywhere = confined ? undefined : await list();
  if (everywhere) return { objects: everywhere, scope: 'everywhere' };
  const lists = resource.namespaced ? await Promise.all(namespaces.map(list)) : [];
  const isListed = lists.length > 0 && !lists.includes(undefined);
  return { objects: lists.flatMap((objects) => objects ?? []), scope: isListed ? 'partly' : 'nowhere' };
}

const metadataLists = new WeakMap<Cluster, Map<string, Promise<KubeObject[]>>>();

/** Cached for each connection, since a review needs the same lists for every app. */
function listMetadata(cluster: Cluster, resource: Resource, namespace: string | undefined): Promise<KubeObject[]> {
  const lists = metadataLists.get(cluster) ?? new Map<string, Promise<KubeObject[]>>();
  metadataLists.set(cluster, lists);
  const key = `${resource.apiVersion} ${resource.kind} ${namespace}`;
  if (!lists.has(key)) lists.set(key, cluster.list(resource, { metadataOnly: true, namespace }));
  return lists.get(key)!;
}
