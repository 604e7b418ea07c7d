// What a diff needs from a cluster beyond the objects that it compares.
import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { hasStatus } from '../cluster/errors.ts';
import { nodePortsOf } from '../diff/reject/node-ports.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { ARGOCD_NAMESPACES, splitAppName } from '../sync/application.ts';
import { isHook } from '../sync/options.ts';
import { SETTINGS_MAPS } from '../sync/settings.ts';
import { stepOf } from '../sync/waves.ts';
import { readLive } from './counterparts.ts';

/** What was read, and what could not be. */
export interface PartialRead {
  objects: KubeObject[];
  skipped: Skipped[];
}

/** Every cluster serves these, so they need no discovery. */
function builtIn(apiVersion: string, kind: string, namespaced = false): Resource {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced, verbs: ['get'] };
}

const CRDS = builtIn('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
const NAMESPACES = builtIn('v1', 'Namespace');
const STORAGE_CLASSES = { ...builtIn('storage.k8s.io/v1', 'StorageClass'), plural: 'storageclasses' };
const CONFIG_MAPS = builtIn('v1', 'ConfigMap', true);

export async function readCrd(cluster: Cluster, { apiVersion, kind }: KubeObject): Promise<KubeObject | undefined> {
  const resource = await cluster.resourceInAnyVersion(apiVersion, kind);
  return resource && cluster.get(CRDS, `${resource.plural}.${groupOf(apiVersion)}`);
}

/** The CRDs of these kinds. One that may not be read is left out, and its objects are then reported as having no schema. */
export async function readCrds(cluster: Cluster, custom: readonly KubeObject[]): Promise<KubeObject[]> {
  const byKind = new Map(custom.map((object) => [groupKindOf(object), object]));
  const crds = await Promise.all([...byKind.values()].map((object) => unlessForbidden(readCrd(cluster, object))));
  return crds.filter((crd) => crd !== undefined && crd !== FORBIDDEN);
}

/** The wanted objects whose kind is not served, and which namespaces do not exist. A forbidden one is assumed to. */
export async function readMissingPrerequisites(
  cluster: Cluster,
  wanted: readonly KubeObject[],
  namespaces: readonly string[],
): Promise<{ unserved: Set<KubeObject>; namespaces: Set<string>; existing: KubeObject[] }> {
  const [resources, found] = await Promise.all([
    Promise.all(wanted.map(({ apiVersion, kind }) => cluster.resource(apiVersion, kind))),
    Promise.all(namespaces.map((name) => unlessForbidden(cluster.get(NAMESPACES, name)))),
  ]);
  return {
    unserved: new Set(wanted.filter((_, index) => resources[index] === undefined)),
    namespaces: new Set(namespaces.filter((_, index) => found[index] === undefined)),
    existing: found.filter((it) => it !== undefined && it !== FORBIDDEN),
  };
}

/** A class decides whether a claim holds up its wave. Without the right to list them, none is known. */
export async function readStorageClasses(cluster: Cluster, wanted: readonly KubeObject[]): Promise<KubeObject[]> {
  const hasClaim = wanted.some((it) => groupKindOf(it) === 'PersistentVolumeClaim');
  const hasSteps = wanted.some((it) => isHook(it) || stepOf(it)!.wave !== 0);
  const classes = hasClaim && hasSteps ? await unlessForbidden(cluster.list(STORAGE_CLASSES, {})) : [];
  return classes === FORBIDDEN ? [] : classes;
}

/** The tracked Services in full, if one of them might hold a node port that is wanted. Their metadata does not say. */
export async function readPortHolders(
  cluster: Cluster,
  wanted: readonly KubeObject[],
  tracked: readonly KubeObject[],
): Promise<KubeObject[]> {
  if (wanted.every((it) => nodePortsOf(it).length === 0)) return [];
  const services = tracked.filter((it) => groupKindOf(it) === 'Service');
  const holders = await unlessForbidden(readLive(cluster, services));
  return holders === FORBIDDEN ? [] : holders;
}

/** The apps' Applications and Argo CD's settings, where Argo CD runs in this cluster. */
export async function readArgocd(cluster: Cluster, apps: readonly string[]): Promise<PartialRead> {
  const resource = apps.length > 0 ? await cluster.resource('argoproj.io/v1alpha1', 'Application') : undefined;
  if (!resource) return { objects: [], skipped: [] };
  const found = await Promise.all(apps.map((app) => readApplication(cluster, resource, app)));
  const applications = found.flatMap((it) => (it === FORBIDDEN ? [] : it));
  const namespaces = new Set([...ARGOCD_NAMESPACES, ...applications.map(({ metadata }) => metadata.namespace!)]);
  const settings = await Promise.all(
    [...namespaces].flatMap((it) => SETTINGS_MAPS.map((name) => unlessForbidden(cluster.get(CONFIG_MAPS, name, it)))),
  );
  const maps = settings.filter((it) => it !== undefined && it !== FORBIDDEN);
  const reasons = apps
    .filter((_, index) => found[index] === FORBIDDEN)
    .map((app) => `the Application ${app} may not be read, so its ignoreDifferences and sync options were not applied`);
  if (settings.includes(FORBIDDEN) && !maps.some(({ metadata }) => metadata.name === 'argocd-cm'))
    reasons.push('argocd-cm may not be read, so its settings, such as how Argo CD tracks what it prunes, are assumed');
  return { objects: [...applications, ...maps], skipped: reasons.map((reason) => ({ reason })) };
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
