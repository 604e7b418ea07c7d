import { annotationOf, groupKindOf, type KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { hasSyncOption, type SyncOption } from '../sync/options.ts';
import { TRACKING_ID, type Tracking } from '../sync/tracking.ts';

export interface DiffOptions {
  catalog: SchemaCatalog;
  /** Predict a forced server-side apply rather than a client-side one. */
  serverSide: boolean;
  /** Without it, the objects belong to no app: nothing is pruned or adopted. */
  tracking?: Tracking | undefined;
  /** The real Application's, where it could be read. */
  policy?: SyncPolicy | undefined;
  missing?: MissingPrerequisites | undefined;
  deletions?: Deletions | undefined;
}

/** What decides a deletion, beyond the object and the sync's options. */
export interface Deletions {
  /** The Application, if it is deleted instead of synced. */
  removed?: KubeObject | undefined;
  /** Why an object that would be deleted stays, as one does that another app takes over. */
  whySpared?: ((live: KubeObject) => string | undefined) | undefined;
  /** Why a desired object is deleted before this sync writes it, as by the app that it comes from. */
  whyDeletedFirst?: ((live: KubeObject) => string | undefined) | undefined;
}

/** What the desired objects need, and the cluster is known not to have. */
export interface MissingPrerequisites {
  /** The objects whose kind it does not serve in their version. */
  unserved: ReadonlySet<KubeObject>;
  namespaces: ReadonlySet<string>;
}

/** How Argo CD writes an object. `recreate` deletes it first. */
export type WriteMethod = 'client-side' | 'server-side' | 'replace' | 'recreate';

export function appliesServerSide(
  desired: KubeObject,
  { serverSide, policy }: Pick<DiffOptions, 'serverSide' | 'policy'>,
): boolean {
  if (hasSyncOption(desired, 'ServerSideApply=false')) return false;
  return serverSide || isSet('ServerSideApply=true', desired, policy);
}

/** Argo CD replaces these in place even when forced, as deleting one would take its contents along. */
const NEVER_RECREATED = new Set(['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io']);

export function canBeRecreated(object: KubeObject): boolean {
  return !NEVER_RECREATED.has(groupKindOf(object));
}

/** Follows applyObject, which takes Replace and Force from the live object too. */
export function writeMethodOf(
  desired: KubeObject,
  live: KubeObject | undefined,
  options: Pick<DiffOptions, 'serverSide' | 'policy'>,
): WriteMethod {
  if (isSet('Replace=true', desired, options.policy) || (live && hasSyncOption(live, 'Replace=true')))
    return isForced(desired, live) && canBeRecreated(desired) ? 'recreate' : 'replace';
  return appliesServerSide(desired, options) ? 'server-side' : 'client-side';
}

/** Among an Application's sync options, Force=true does nothing. */
export function isForced(desired: KubeObject, live: KubeObject | undefined): boolean {
  return hasSyncOption(desired, 'Force=true') || (live !== undefined && hasSyncOption(live, 'Force=true'));
}

/** Otherwise kubectl may be what applies the manifests, which does less. */
export function isSyncedByArgocd(live: KubeObject, { tracking }: Pick<DiffOptions, 'tracking'>): boolean {
  return tracking !== undefined || annotationOf(live, TRACKING_ID) !== undefined;
}

export function isSet(option: SyncOption, object: KubeObject, policy: SyncPolicy | undefined): boolean {
  return hasSyncOption(object, option) || Boolean(policy?.options.includes(option));
}
