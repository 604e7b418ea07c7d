import type { KubeObject } from '../kube/object.ts';
import { applyKeys, itemsByKey, keyOf } from '../schema/list-items.ts';
import { childSchema, type KindSchema, type Schema } from '../schema/schema.ts';
import { isObject, own, put, type Json, type JsonObject } from '../util/json.ts';
import { fieldsOf, isAtomicMap, ownershipOf, type FieldSet } from './managed-fields.ts';

/** What a forced server-side apply makes of the live object: it sets what is desired, and removes what it alone owned. */
export function applyServerSide(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined): JsonObject {
  const schema = kind?.schema;
  const { ours, theirs } = ownershipOf(live, schema);
  return pruneMap(mergeMap(live, desired, schema), ours, [fieldsOf(desired, schema), ...theirs], schema);
}

function merge(live: Json | undefined, desired: Json, schema: Schema | undefined): Json {
  const keys = Array.isArray(live) ? applyKeys(schema) : undefined;
  // To a map or list that merges, null is an empty one.
  if (isObject(live) && !isAtomicMap(schema) && (desired === null || isObject(desired))) {
    return desired === null && Object.keys(live).length === 0 ? null : mergeMap(live, desired ?? {}, schema);
  }
  if (Array.isArray(live) && keys !== undefined && (desired === null || Array.isArray(desired))) {
    const before = itemsByKey(live, keys, schema);
    const after = itemsByKey(desired ?? [], keys, schema);
    return mergeOrder([...before.keys()], [...after.keys()]).map((key) =>
      after.has(key) ? merge(before.get(key), after.get(key)!, schema?.items) : before.get(key)!,
    );
  }
  return desired;
}

export function mergeMap(live: JsonObject, desired: JsonObject, schema: Schema | undefined): JsonObject {
  const merged = { ...live };
  for (const key in desired) put(merged, key, merge(own(live, key), desired[key]!, childSchema(schema, key)));
  return merged;
}

/** The desired order, with each live-only item placed as soon as a walk along the live list reaches it. */
function mergeOrder(live: string[], desired: string[]): string[] {
  const [isLive, isDesired] = [new Set(live), new Set(desired)];
  const shared = desired.filter((key) => isLive.has(key));
  const order: string[] = [];
  let [position, nextShared] = [0, 0];
  const walkToNextShared = (): void => {
    for (; position < live.length && live[position] !== shared[nextShared]; position++) {
      if (!isDesired.has(live[position]!)) order.push(live[position]!);
    }
  };
  for (const key of desired) {
    walkToNextShared();
    order.push(key);
    if (key === shared[nextShared]) nextShared++;
  }
  walkToNextShared();
  return order;
}

/** Removes what was `ours` and none of the present `owners` has. */
function prune(value: Json, ours: FieldSet[], owners: FieldSet[], schema: Schema | undefined): Json {
  if (ours.length === 0 || typeof value !== 'object' || value === null || isAtomicMap(schema)) return value;
  const pruned = Array.isArray(value) ? pruneList(value, ours, owners, schema) : pruneMap(value, ours, owners, schema);
  // The server turns a map or list that it emptied into null, even where `{}` or `[]` is desired.
  return Object.keys(pruned).length === 0 && Object.keys(value).length > 0 ? null : pruned;
}

function pruneMap(map: JsonObject, ours: FieldSet[], owners: FieldSet[], schema: Schema | undefined): JsonObject {
  const pruned: JsonObject = {};
  for (const key in map) {
    const was = below(ours, key);
    const is = below(owners, key);
    if (was.length === 0 || is.length > 0) put(pruned, key, prune(map[key]!, was, is, childSchema(schema, key)));
  }
  return pruned;
}

function pruneList(list: Json[], ours: FieldSet[], owners: FieldSet[], schema: Schema | undefined): Json[] {
  const keys = applyKeys(schema);
  if (keys === undefined) return list;
  return list.flatMap((item) => {
    const key = keyOf(item, keys, schema);
    const [was, is] = [below(ours, key), below(owners, key)];
    // Owning a field of an item does not keep the item.
    const abandoned = was.some((set) => set.whole) && !is.some((set) => set.whole);
    return abandoned ? [] : [prune(item, was, is, schema?.items)];
  });
}

function below(sets: FieldSet[], key: string): FieldSet[] {
  const found: FieldSet[] = [];
  for (const { children } of sets) if (children.has(key)) found.push(children.get(key)!);
  return found;
}
