// What an earlier sync left in the cluster, worked out from its manifests for when the cluster cannot be read.
import { LAST_APPLIED } from '../kube/last-applied.ts';
import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { isCrd } from '../schema/crd.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import { outlivesSync } from '../sync/hooks.ts';
import { isHook } from '../sync/options.ts';
import { FIELD_MANAGER, UNNAMED_MANAGER, withInstanceLabel, withMarks, type Tracking } from '../sync/tracking.ts';
import { mapsAt, valueAt } from '../util/field-path.ts';
import { jsonMerge } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';
import { ALLOCATED } from './carry-over.ts';
import { fieldsV1Of } from './managed-fields.ts';
import { writeMethodOf, type DiffOptions } from './options.ts';
import { predict } from './predict.ts';
import { dropsUnknownFields, withoutUnknownFields } from './unknown-fields.ts';

export type SyncSettings = Pick<DiffOptions, 'catalog' | 'serverSide' | 'policy'>;

export function isLeftBySync(object: KubeObject): boolean {
  return !isHook(object) || (outlivesSync(object) && object.metadata.name !== undefined);
}

/**
 * An object as a sync under the settings `first` left it. Whatever the method of the `second` sync does to any
 * manifest, such as dropping its nulls, is done here too, so that it does not show as part of the change to `next`.
 * Without `tracking`, the object has no mark of Argo CD's.
 */
export function synced(
  rendered: KubeObject,
  next: KubeObject,
  tracking: Tracking | undefined,
  first: SyncSettings,
  second: SyncSettings,
): KubeObject {
  const kind = second.catalog.find(rendered.apiVersion, rendered.kind);
  const object = dropsUnknownFields(next, second) ? withoutUnknownFields(rendered, kind?.schema) : rendered;
  const created = normalForm(object, kind);
  if (kind?.namespaced === false) delete created.metadata.namespace;
  const [was, will] = [writeMethodOf(object, undefined, first), writeMethodOf(next, object, second)];
  const isMerged = will === 'client-side' || will === 'server-side';
  const written = isMerged ? predict(object, created, kind, will === 'server-side').after : created;
  const [stored, sent] = tracking
    ? [withMarks(written, tracking), withInstanceLabel(object, tracking)]
    : [written, object];

  // `kubectl auth reconcile` writes it first, and goes on owning what a server-side apply would remove.
  const isReconciled = tracking && was === 'server-side' && groupOf(object.apiVersion) === 'rbac.authorization.k8s.io';
  // While the kind of apply stays the same, the annotation serves both, and is cheaper to write than managedFields.
  const isSameApply = isMerged && was === will && !isReconciled;
  const record = (isSameApply || was === 'client-side') && { [LAST_APPLIED]: writeJson(sent) };
  stored.metadata.annotations = { ...stored.metadata.annotations, ...record };
  if (!isSameApply) {
    const [operation, owned] = was === 'server-side' ? ['Apply', sent] : ['Update', stored];
    const fieldsV1 = fieldsV1Of(owned, kind?.schema);
    const reconciled = isReconciled ? [{ manager: UNNAMED_MANAGER, operation: 'Update', fieldsV1 }] : [];
    stored.metadata.managedFields = [{ manager: FIELD_MANAGER, operation, fieldsV1 }, ...reconciled];
  }
  if (isCrd(object)) return established(stored);
  if (groupKindOf(object) === 'Job.batch' && will === 'replace') return withGeneratedSelector(stored);
  if (groupKindOf(object) === 'Service') return withAddress(stored, next);
  return object.kind === 'PersistentVolumeClaim' ? bound(stored, will === 'replace') : stored;
}

/** By now a CRD is in use, and has stored objects in its storage version. */
function established(crd: KubeObject): KubeObject {
  const storedVersions = mapsAt(crd, 'spec', 'versions').flatMap(({ name = '', storage }) => (storage ? [name] : []));
  return { ...crd, status: { storedVersions, conditions: [{ type: 'Established', status: 'True' }] } };
}

/** The server gave it one, which a replace would take away. */
function withGeneratedSelector(job: KubeObject): KubeObject {
  if (valueAt(job, ['spec', 'selector']) !== undefined) return job;
  const labels = { 'batch.kubernetes.io/controller-uid': 'generated' };
  return jsonMerge(job, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } },
  }) as KubeObject;
}

/** The server gave it an address, so it cannot turn headless. Any other that `next` names may be that very one. */
function withAddress(service: KubeObject, next: KubeObject): KubeObject {
  const isAllocated = !valueAt(service, ['spec', 'clusterIP']) && valueAt(service, ['spec', 'type']) !== 'ExternalName';
  return isAllocated && valueAt(next, ['spec', 'clusterIP']) === 'None'
    ? (jsonMerge(service, { spec: { clusterIP: ALLOCATED } }) as KubeObject)
    : service;
}

/** By now a claim has the cluster's default class and a volume of its size, without which it could not grow. */
function bound(claim: KubeObject, isReplaced: boolean): KubeObject {
  const lacks = (field: string): boolean => valueAt(claim, ['spec', field]) === undefined;
  const spec = {
    ...(lacks('storageClassName') && { storageClassName: 'default' }),
    // Only a replace would take the volume's name away, and be refused for it.
    ...(isReplaced && lacks('volumeName') && { volumeName: 'bound' }),
    ...(claim.spec as object),
  };
  const storage = valueAt(claim, ['spec', 'resources', 'requests', 'storage']);
  return { ...claim, spec, status: { phase: 'Bound', ...(storage !== undefined && { capacity: { storage } }) } };
}
