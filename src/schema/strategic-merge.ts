import { isObject, own, put, type Json, type JsonObject } from '../util/json.ts';
import { hasPatchStrategy, itemsByKey, keyOf, patchKeys } from './list-items.ts';
import { childSchema, type Schema } from './schema.ts';

export const DELETE_FROM_LIST = '$deleteFromPrimitiveList/';
const DIRECTIVE = /^\$(patch$|retainKeys$|deleteFromPrimitiveList\/|setElementOrder\/)/;

/**
 * As `StrategicMergeMapPatch`: maps merge, `null` removes, and lists merge by key where the schema says so.
 * It obeys `$patch: replace`, `$patch: delete`, `$retainKeys` and `$deleteFromPrimitiveList`; items take the patch's
 * own order. The inputs are not changed, but the result may share parts with them.
 */
export function strategicMerge(object: JsonObject, patch: JsonObject, schema: Schema | undefined): JsonObject {
  const replaces = patch.$patch === 'replace' || hasPatchStrategy(schema, 'replace');
  const merged = replaces ? {} : retained(object, patch);
  for (const [key, value] of Object.entries(patch)) {
    if (isDirective(key)) continue;
    if (value === null || hasDirective(value, 'delete')) delete merged[key];
    else put(merged, key, mergeValue(own(merged, key), value, childSchema(schema, key)));
  }
  return merged;
}

export function isDirective(key: string): boolean {
  return DIRECTIVE.test(key);
}

/** A copy of the object without what the patch's directives remove. */
function retained(object: JsonObject, patch: JsonObject): JsonObject {
  const kept: JsonObject = {};
  for (const [key, value] of Object.entries(object)) {
    if (Array.isArray(patch.$retainKeys) && !patch.$retainKeys.includes(key)) continue;
    const unwanted = own(patch, DELETE_FROM_LIST + key);
    put(kept, key, Array.isArray(value) && Array.isArray(unwanted) ? without(value, unwanted, []) : value);
  }
  return kept;
}

function mergeValue(value: Json | undefined, patch: Json, schema: Schema | undefined): Json {
  if (isObject(patch)) return strategicMerge(isObject(value) ? value : {}, patch, schema);
  return Array.isArray(patch) ? mergeList(Array.isArray(value) ? value : [], patch, schema) : patch;
}

function mergeList(list: Json[], patch: Json[], schema: Schema | undefined): Json[] {
  const keys = patchKeys(schema);
  const items = patch.filter((item) => !hasDirective(item, 'delete') && !hasDirective(item, 'replace'));
  if (keys === undefined || patch.some((item) => hasDirective(item, 'replace'))) return items;

  const deletions = patch.filter((item) => hasDirective(item, 'delete'));
  const existing = itemsByKey(without(list, deletions, keys), keys);
  const patched = itemsByKey(items, keys);
  // The server appends new items to the same Go slice, so those that fill deleted items' slots are ordered as old ones.
  const oldOrder = [...new Set([...existing.keys(), ...patched.keys()])].slice(0, list.length);
  return interleave(oldOrder, [...patched.keys()]).map((key) =>
    patched.has(key) ? mergeValue(existing.get(key), patched.get(key)!, schema?.items) : existing.get(key)!,
  );
}

/** The patch's order, with each item that it does not name ahead of the first patched one that it used to precede. */
function interleave(oldOrder: string[], patchOrder: string[]): string[] {
  const position = new Map(oldOrder.map((key, index) => [key, index]));
  const patched = new Set(patchOrder);
  const others = oldOrder.filter((key) => !patched.has(key));
  const order: string[] = [];
  let next = 0;
  for (const key of patchOrder) {
    while (next < others.length && position.get(others[next]!)! < (position.get(key) ?? -1))
      order.push(others[next++]!);
    order.push(key);
  }
  return order.concat(others.slice(next));
}

function without(list: Json[], unwanted: Json[], keys: string[]): Json[] {
  const unwantedKeys = new Set(unwanted.map((item) => keyOf(item, keys)));
  return list.filter((item) => !unwantedKeys.has(keyOf(item, keys)));
}

function hasDirective(value: Json, directive: 'delete' | 'replace'): boolean {
  return isObject(value) && value.$patch === directive;
}
