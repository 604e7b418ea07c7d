import { LAST_APPLIED, lastApplied } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { applyKeys, keyOf } from '../schema/list-items.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import type { SyncPolicy } from '../sync/application.ts';
import type { Selector } from '../sync/jq-path.ts';
import { FIELD_MANAGER } from '../sync/tracking.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, mapsIn, type Json, type JsonObject } from '../util/json.ts';
import { stringifyJson, tryParseJson } from '../yaml/json-text.ts';

/** A tree of owned fields. A child goes by its name in a map, and by its `keyOf` in a list. */
export interface FieldSet {
  /** The value itself is owned, and not only something inside it. */
  whole: boolean;
  children: Map<string, FieldSet>;
}

export interface Ownership {
  /** What earlier syncs set. */
  ours: FieldSet[];
  theirs: FieldSet[];
}

/** Who owns the live object's fields. If it was saved without `managedFields`, the last-applied annotation stands in. */
export function ownershipOf(live: KubeObject, schema: Schema | undefined): Ownership {
  const entries = managersOf(live);
  if (entries.length === 0) return { ours: [fieldsOf(lastApplied(live) ?? {}, schema)], theirs: [] };
  const read = (entry: JsonObject): FieldSet => readFields(entry.fieldsV1, schema);
  return { ours: entries.filter(isOurs).map(read), theirs: entries.filter((entry) => !isOurs(entry)).map(read) };
}

export function managersOf(live: KubeObject): JsonObject[] {
  return mapsIn(live.metadata.managedFields);
}

/** The fields that applying a value takes ownership of. An empty keyed list has none, nor has a map of only those. */
export function fieldsOf(value: Json, schema: Schema | undefined): FieldSet {
  const children = new Map<string, FieldSet>();
  const keys = Array.isArray(value) ? applyKeys(schema) : undefined;
  if (Array.isArray(value) && keys !== undefined) {
    for (const item of value) children.set(keyOf(item, keys, schema), fieldsOf(item, schema?.items));
  } else if (isObject(value) && !isAtomicMap(schema) && Object.keys(value).length > 0) {
    for (const key in value) {
      const fields = fieldsOf(value[key]!, childSchema(schema, key));
      if (fields.whole) children.set(key, fields);
    }
  } else {
    return { whole: true, children };
  }
  return { whole: children.size > 0, children };
}

export function isAtomicMap(schema: Schema | undefined): boolean {
  return schema?.['x-kubernetes-map-type'] === 'atomic';
}

/**
 * The next server-side apply is the first after client-side ones, and has to be sent twice.
 * Argo CD moves kubectl's fields beforehand (performCSAUpgradeMigration), though not its own.
 */
export function needsClientSideMigration(live: KubeObject, byArgocd: boolean, policy: SyncPolicy | undefined): boolean {
  const movesFirst = byArgocd && !policy?.options.includes('ClientSideApplyMigration=false');
  const ours = managersOf(live).filter(isOurs);
  return (
    ours.some(({ manager }) => !movesFirst || manager !== 'kubectl-client-side-apply') &&
    ours.every(({ operation }) => operation !== 'Apply')
  );
}

/** kubectl and Argo CD move a client-side apply's fields to the first server-side one (csaupgrade.UpgradeManagedFields). */
function isOurs(entry: JsonObject): boolean {
  if (entry.subresource) return false;
  if (entry.operation === 'Apply') return entry.manager === FIELD_MANAGER;
  return valueAt(entry, ['fieldsV1', 'f:metadata', 'f:annotations', `f:${LAST_APPLIED}`]) !== undefined;
}

/** Reads the FieldsV1 format: `f:NAME` is a field, `k:JSON` an item by key, `v:JSON` one by value, `.` the parent. */
function readFields(fields: Json | undefined, schema: Schema | undefined): FieldSet {
  const steps = isObject(fields) ? Object.keys(fields) : [];
  const set: FieldSet = { whole: steps.length === 0, children: new Map() };
  for (const step of steps) {
    const below = (fields as JsonObject)[step];
    const text = step.slice(2);
    if (step === '.') set.whole = true;
    else if (step.startsWith('f:')) set.children.set(text, readFields(below, childSchema(schema, text)));
    else
      set.children.set(
        keyOf(tryParseJson(text) ?? null, applyKeys(schema) ?? [], schema),
        readFields(below, schema?.items),
      );
  }
  return set;
}

/** Writes that format, for a manager that has set all of a value. */
export function fieldsV1Of(value: Json, schema: Schema | undefined): JsonObject {
  if (isObject(value) && !isAtomicMap(schema)) {
    const fields = Object.entries(value).map(([key, it]) => [`f:${key}`, fieldsV1Of(it, childSchema(schema, key))]);
    return Object.fromEntries(fields) as JsonObject;
  }
  const keys = applyKeys(schema);
  if (!Array.isArray(value) || keys === undefined) return {};
  const items = value.map((item) => {
    if (keys.length === 0) return [`v:${stringifyJson(item)}`, {}];
    const key = Object.fromEntries(keys.map((name) => [name, valueAt(item, [name]) ?? null]));
    return [`k:${stringifyJson(key)}`, { '.': {}, ...fieldsV1Of(item, schema?.items) }];
  });
  return Object.fromEntries(items) as JsonObject;
}

/** A selector for each field that one of these managers has set. */
export function ownedBy(managers: readonly string[], live: KubeObject, schema: Schema | undefined): Selector[] {
  const entries = managersOf(live).filter(({ manager }) => managers.some((name) => name === manager));
  return entries
    .flatMap((entry) => leavesOf(readFields(entry.fieldsV1, schema)))
    .map((keys) => (root) => resolve(keys, root, schema, []));
}

function leavesOf({ children }: FieldSet): string[][] {
  if (children.size === 0) return [[]];
  return [...children].flatMap(([key, child]) => leavesOf(child).map((rest) => [key, ...rest]));
}

function resolve(
  [key, ...rest]: readonly string[],
  value: Json | undefined,
  schema: Schema | undefined,
  path: FieldPath,
): FieldPath[] {
  if (key === undefined) return path.length > 0 ? [path] : [];
  const step = Array.isArray(value)
    ? value.findIndex((item) => keyOf(item, applyKeys(schema) ?? [], schema) === key)
    : key;
  return step === -1 ? [] : resolve(rest, valueAt(value, [step]), childSchema(schema, step), [...path, step]);
}
