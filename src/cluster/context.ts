// What a diff needs from a cluster beyond the objects that it compares.
import { groupOf, type KubeObject } from '../manifest/object.ts';
import { ARGOCD_NAMESPACES, splitAppName } from '../sync/application.ts';
import { isExcludedKind, mentionsApp } from '../sync/tracking.ts';
import type { Cluster } from './cluster.ts';
import type { Resource } from './discovery.ts';
import { ClusterError, hasStatus } from './errors.ts';

/** Objects, and a reason for each thing that could not be looked at. */
export interface Found {
  objects: KubeObject[];
  gaps: string[];
}

const CRDS: Resource = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
  verbs: ['get'],
};
const NAMESPACES: Resource = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
  verbs: ['get'],
};
const CONFIG_MAPS: Resource = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
  verbs: ['get'],
};

/** The CRDs of these kinds. One that may not be read is left out, and its objects are then reported as having no schema. */
export async function readCrds(cluster: Cluster, custom: readonly KubeObject[]): Promise<KubeObject[]> {
  const types = new Map(custom.map(({ apiVersion, kind }) => [`${groupOf(apiVersion)}/${kind}`, { apiVersion, kind }]));
  const crds = await Promise.all(
    [...types.values()].map(async ({ apiVersion, kind }) => {
      const resource = await cluster.resourceInAnyVersion(apiVersion, kind);
      return resource && unlessForbidden(cluster.get(CRDS, `${resource.plural}.${groupOf(apiVersion)}`));
    }),
  );
  return crds.filter((crd) => crd !== undefined && crd !== FORBIDDEN);
}

/** The wanted objects whose kind is not served, and those namespaces that do not exist. One that may not be read is taken to exist. */
export async function readLacks(
  cluster: Cluster,
  wanted: readonly KubeObject[],
  namespaces: readonly string[],
): Promise<{ unserved: Set<KubeObject>; namespaces: Set<string> }> {
  const [resources, found] = await Promise.all([
    Promise.all(wanted.map(({ apiVersion, kind }) => cluster.resource(apiVersion, kind))),
    Promise.all(namespaces.map((name) => unlessForbidden(cluster.get(NAMESPACES, name)))),
  ]);
  return {
    unserved: new Set(wanted.filter((_, index) => resources[index] === undefined)),
    namespaces: new Set(namespaces.filter((_, index) => found[index] === undefined)),
  };
}

/** The apps' Applications and argocd-cm, where Argo CD runs in this cluster. */
export async function readArgocd(cluster: Cluster, apps: readonly string[]): Promise<Found> {
  const resource = apps.length > 0 ? await cluster.resource('argoproj.io/v1alpha1', 'Application') : undefined;
  if (!resource) return { objects: [], gaps: [] };
  const found = await Promise.all(apps.map((app) => readApplication(cluster, resource, app)));
  const applications = found.flatMap((it) => (it === FORBIDDEN ? [] : it));
  const namespaces = new Set([...ARGOCD_NAMESPACES, ...applications.map(({ metadata }) => metadata.namespace!)]);
  const settings = await Promise.all(
    [...namespaces].map((namespace) => unlessForbidden(cluster.get(CONFIG_MAPS, 'argocd-cm', namespace))),
  );
  return {
    objects: [...applications, ...settings.filter((it) => it !== undefined && it !== FORBIDDEN)],
    gaps: apps
      .filter((_, index) => found[index] === FORBIDDEN)
      .map(
        (app) => `the Application ${app} may not be read, so its ignoreDifferences and sync options were not applied`,
      ),
  };
}

async function readApplication(
  cluster: Cluster,
  resource: Resource,
  app: string,
): Promise<KubeObject[] | typeof FORBIDDEN> {
  const { namespace, name } = splitAppName(app);
  const anywhere = await unlessForbidden(
    cluster.list(resource, { fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` }),
  );
  if (anywhere !== FORBIDDEN) return anywhere;
  const tried = await Promise.all(
    (namespace ? [namespace] : ARGOCD_NAMESPACES).map((it) => unlessForbidden(cluster.get(resource, name, it))),
  );
  const applications = tried.filter((it) => it !== undefined && it !== FORBIDDEN);
  return applications.length > 0 ? applications : FORBIDDEN;
}

export interface TrackedQuery {
  apps: readonly string[];
  /** Where to look for a kind that may not be listed across the cluster. */
  namespaces: readonly string[];
  /** Look nowhere else, even if that is allowed. */
  confined?: boolean | undefined;
}

/** The metadata of every object, of any kind and in any namespace, that may belong to one of the apps. */
export async function readTracked(cluster: Cluster, query: TrackedQuery): Promise<Found> {
  if (query.apps.length === 0) return { objects: [], gaps: [] };
  const { resources, failed } = await cluster.listableResources();
  // Argo CD knows only the kinds that it can watch.
  const watched = resources.filter(
    (it) => it.verbs.includes('watch') && !isExcludedKind(it) && (it.namespaced || !query.confined),
  );
  const lists = await Promise.all(watched.map((resource) => listTracked(cluster, resource, query)));
  const kindsSeen = (seen: Coverage): string[] =>
    watched.filter((_, index) => lists[index]!.seen === seen).map(({ kind }) => kind);
  const [nowhere, partly] = [
    [...failed.map(({ apiVersion }) => apiVersion), ...kindsSeen('nowhere')],
    kindsSeen('partly'),
  ];
  return {
    objects: lists.flatMap(({ objects }) => objects),
    gaps: [
      ...(nowhere.length > 0 ? [`deletions were not checked for what could not be listed: ${nowhere.join(', ')}`] : []),
      ...(partly.length > 0
        ? [`deletions were checked only in ${query.namespaces.join(', ')} for: ${partly.join(', ')}`]
        : []),
    ],
  };
}

type Coverage = 'everywhere' | 'partly' | 'nowhere';

async function listTracked(
  cluster: Cluster,
  resource: Resource,
  { apps, namespaces, confined }: TrackedQuery,
): Promise<{ objects: KubeObject[]; seen: Coverage }> {
  const list = async (namespace?: string): Promise<KubeObject[] | undefined> => {
    try {
      const all = await listMetadata(cluster, resource, namespace);
      return all.filter((object) => apps.some((app) => mentionsApp(object, app)));
    } catch (error) {
      // One kind that fails must not hide the rest, but a cluster that has stopped answering is no answer.
      if (error instanceof ClusterError && error.status !== undefined && error.status !== 401) return undefined;
      throw error;
    }
  };
  const everywhere = confined ? undefined : await list();
  if (everywhere) return { objects: everywhere, seen: 'everywhere' };
  const lists = resource.namespaced ? await Promise.all(namespaces.map(list)) : [];
  const isListed = lists.length > 0 && !lists.includes(undefined);
  return { objects: lists.flatMap((objects) => objects ?? []), seen: isListed ? 'partly' : 'nowhere' };
}

const metadataLists = new WeakMap<Cluster, Map<string, Promise<KubeObject[]>>>();

/** Once for each connection: a review asks the same of a cluster for every app. */
function listMetadata(cluster: Cluster, resource: Resource, namespace: string | undefined): Promise<KubeObject[]> {
  const lists = metadataLists.get(cluster) ?? new Map<string, Promise<KubeObject[]>>();
  metadataLists.set(cluster, lists);
  const key = `${resource.apiVersion} ${resource.kind} ${namespace}`;
  if (!lists.has(key)) lists.set(key, cluster.list(resource, { metadataOnly: true, namespace }));
  return lists.get(key)!;
}

const FORBIDDEN = Symbol('forbidden');

async function unlessForbidden<T>(read: Promise<T>): Promise<T | typeof FORBIDDEN> {
  try {
    return await read;
  } catch (error) {
    if (hasStatus(error, 403)) return FORBIDDEN;
    throw error;
  }
}
