// What a diff needs from a cluster beyond the objects that it compares.
import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { hasStatus } from '../cluster/errors.ts';
import { groupOf, type KubeObject } from '../kube/object.ts';
import { ARGOCD_NAMESPACES, splitAppName } from '../sync/application.ts';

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
export async function readMissingPrerequisites(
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

const FORBIDDEN = Symbol('forbidden');

async function unlessForbidden<T>(read: Promise<T>): Promise<T | typeof FORBIDDEN> {
  try {
    return await read;
  } catch (error) {
    if (hasStatus(error, 403)) return FORBIDDEN;
    throw error;
  }
}
