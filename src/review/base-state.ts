import { appliesServerSide, writeMethodOf, type DiffOptions } from '../diff/options.ts';
import { predict } from '../diff/predict.ts';
import { LAST_APPLIED } from '../kube/last-applied.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import { fixedState, type LiveState } from '../live/state.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import { isPartial } from '../sync/ownership.ts';
import { withInstanceLabel, withMarks, type Tracking } from '../sync/tracking.ts';
import { valueAt } from '../util/field-path.ts';
import { isEqual } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';

type SyncOptions = Pick<DiffOptions, 'catalog' | 'serverSide' | 'policy'>;

/** A cluster in which the base was synced, and nothing happened since. */
export function baseState(
  base: readonly KubeObject[],
  head: readonly KubeObject[],
  tracking: Tracking,
  options: SyncOptions,
): LiveState {
  const rendered = new Set(base.map(identityOf));
  // A partial object amends one that someone else made.
  const foreign = head
    .filter((object) => isPartial(object) && !rendered.has(identityOf(object)))
    .map(({ apiVersion, kind, metadata: { name = '', namespace } }) => ({
      apiVersion,
      kind,
      metadata: { name, ...(namespace && { namespace }) },
    }));
  const inHead = byIdentity(head);
  return fixedState(
    [...base, ...foreign].map((object) => synced(object, inHead.get(identityOf(object)) ?? object, tracking, options)),
  );
}

/**
 * The object after a sync by the method that `next`, its successor, is synced by. Whatever that method does to any
 * manifest, such as dropping its nulls, is then on both sides, and does not show as part of the change.
 */
function synced(object: KubeObject, next: KubeObject, tracking: Tracking, options: SyncOptions): KubeObject {
  const kind = options.catalog.find(object.apiVersion, object.kind);
  const created = normalForm(object, kind);
  if (kind?.namespaced === false) delete created.metadata.namespace;
  // Argo CD compares by apply, and replaces only what differs.
  const isReplaced = ['replace', 'recreate'].includes(writeMethodOf(next, options)) && !isEqual(object, next);
  const written = isReplaced ? created : predict(object, created, kind, appliesServerSide(next, options)).after;
  const stored = withMarks(written, tracking);
  const applied = writeJson(withInstanceLabel(object, tracking));
  stored.metadata.annotations = { ...stored.metadata.annotations, [LAST_APPLIED]: applied };
  if (object.kind !== 'PersistentVolumeClaim') return stored;
  // By now it has the cluster's default class and a volume, without which it could not grow.
  const byDefault = valueAt(object, ['spec', 'storageClassName']) === undefined && { storageClassName: 'default' };
  return { ...stored, spec: { ...byDefault, ...(stored.spec as object) }, status: { phase: 'Bound' } };
}
