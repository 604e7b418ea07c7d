import { LAST_APPLIED, lastApplied } from '../kube/last-applied.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { hasUniqueKeys, itemsByKey, keyOf, patchKeys } from '../schema/list-items.ts';
import { childSchema, type KindSchema, type Schema } from '../schema/schema.ts';
import { TRACKING_ID } from '../sync/tracking.ts';
import { formatPath, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, jsonMerge, own, type Json } from '../util/json.ts';
import { managersOf } from './managed-fields.ts';
import { predictReplace, type Prediction } from './predict.ts';

export const UNKNOWN_DEFAULTS = 'so defaults may show as changes';

/** One object, and the predicted result of applying it, as Argo CD compares that. */
export interface AppliedObject extends Prediction {
  desired: KubeObject;
  live: KubeObject;
  kind: KindSchema | undefined;
  serverSide: boolean;
  /** The result with its ignored fields. */
  stored: KubeObject;
}

/** The reasons why a prediction may be wrong. They are reported, so that a guess never passes for an answer. */
export function uncertaintiesOf(applied: AppliedObject): string[] {
  return [
    ...unseenRemovals(applied),
    ...falseChanges(applied),
    ...ambiguousListItems(applied),
    ...storedStatus(applied),
  ];
}

/** Argo CD does not compare a status, but kubectl writes it. */
function storedStatus({ desired: { status }, live, kind }: AppliedObject): string[] {
  if (!kind?.custom || kind.statusSubresource || !status || annotationOf(live, TRACKING_ID)) return [];
  const isSame = isEqual(jsonMerge(live, { status }), live);
  return isSame ? [] : ['its status differs, which was not compared, although its CRD has the server store it'];
}

function unseenRemovals({ desired, live, kind, serverSide, stored }: AppliedObject): string[] {
  const recordIsMissing = serverSide ? managersOf(live).length === 0 : Boolean(annotationOf(live, LAST_APPLIED));
  if (!recordIsMissing || lastApplied(live) !== undefined) return [];
  const hasNothingToRemove = isEqual(stored, predictReplace(desired, live, kind).after);
  if (hasNothingToRemove) return [];
  return serverSide
    ? ['removed fields cannot be seen without managedFields; save the live object with --show-managed-fields']
    : ['removed fields cannot be seen, as the last-applied annotation is not a JSON object'];
}

function falseChanges({ desired, live, kind, before, after }: AppliedObject): string[] {
  if (isEqual(before, after)) return [];
  if (kind === undefined) return [`no schema for ${desired.apiVersion}, ${UNKNOWN_DEFAULTS}`];
  if (live.apiVersion === desired.apiVersion) return [];
  return [`the live object was read as ${live.apiVersion}, so conversion to ${desired.apiVersion} may show as changes`];
}

/** kubectl pairs ports by number alone, so it mixes up TCP and UDP on one number, and likewise a repeated variable. */
function ambiguousListItems({ kind, serverSide, before, after }: AppliedObject): string[] {
  if (serverSide || kind === undefined || kind.custom) return [];
  return changedListsWithRepeats(before, after, kind.schema, []).map(
    (path) => `items of ${formatPath(path)} share a key, so a client-side apply may lose one; use server-side apply`,
  );
}

function changedListsWithRepeats(
  from: Json | undefined,
  to: Json,
  schema: Schema | undefined,
  path: FieldPath,
): FieldPath[] {
  if (isObject(from) && isObject(to)) {
    return Object.entries(to).flatMap(([key, value]) =>
      changedListsWithRepeats(own(from, key), value, childSchema(schema, key), [...path, key]),
    );
  }
  const keys = patchKeys(schema);
  if (!Array.isArray(from) || !Array.isArray(to) || keys === undefined || isEqual(from, to)) return [];
  if (![from, to].every((list) => hasUniqueKeys(list, keys))) return [path];
  const old = itemsByKey(from, keys);
  return to.flatMap((item, index) =>
    changedListsWithRepeats(old.get(keyOf(item, keys)), item, schema?.items, [...path, index]),
  );
}
