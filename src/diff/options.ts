import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { hasSyncOption, type SyncOption } from '../sync/options.ts';
import type { Tracking } from '../sync/tracking.ts';

export interface DiffOptions {
  catalog: SchemaCatalog;
  /** Predict a forced server-side apply rather than a client-side one. */
  serverSide: boolean;
  /** Without it, the objects belong to no app: nothing is pruned or adopted. */
  tracking?: Tracking | undefined;
  /** The real Application's, where it could be read. */
  policy?: SyncPolicy | undefined;
  missing?: MissingPrerequisites | undefined;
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

/** Argo CD updates these in place whatever it is told, as deleting one would take its contents along. */
const NEVER_RECREATED = new Set(['Namespace', 'CustomResourceDefinition.apiextensions.k8s.io']);

export function canBeRecreated(object: KubeObject): boolean {
  return !NEVER_RECREATED.has(groupKindOf(object));
}

export function writeMethodOf(desired: KubeObject, options: Pick<DiffOptions, 'serverSide' | 'policy'>): WriteMethod {
  if (isSet('Replace=true', desired, options.policy))
    return hasSyncOption(desired, 'Force=true') && canBeRecreated(desired) ? 'recreate' : 'replace';
  return appliesServerSide(desired, options) ? 'server-side' : 'client-side';
}

export function isSet(option: SyncOption, object: KubeObject, policy: SyncPolicy | undefined): boolean {
  return hasSyncOption(object, option) || Boolean(policy?.options.includes(option));
}
