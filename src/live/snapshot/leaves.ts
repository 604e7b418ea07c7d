import type { KubeObject } from '../../kube/object.ts';
import { applyKeys, itemsByKey, keyOf } from '../../schema/list-items.ts';
import { normalForm } from '../../schema/normal/normal-form.ts';
import { childSchema, type KindSchema, type Schema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, own, put, type Json, type JsonObject, type Scalar } from '../../util/json.ts';

/** Where a scalar lies in a live object, and what the desired object has there. */
export interface Leaf {
  path: FieldPath;
  wanted: Json | undefined;
  /** The desired list, where the scalar lies in one whose items cannot be paired. */
  desiredList?: Json[] | undefined;
  /** The nearest list above it whose items are paired only by their place, on both sides. */
  byPlace?: { live: Json[]; desired: Json[] } | undefined;
}

type Transform = (value: Scalar, leaf: Leaf) => Json;

/** A copy of `live` with each scalar changed, but for the keys by which the items of a list are paired. */
export function mapLeaves<T extends JsonObject>(
  live: T,
  desired: KubeObject | undefined,
  kind: KindSchema | undefined,
  transform: Transform,
): T {
  return mapValue(live, { path: [], wanted: desired && normalForm(desired, kind) }, kind?.schema, transform) as T;
}

function mapValue(
  value: Json,
  leaf: Leaf,
  schema: Schema | undefined,
  transform: Transform,
  keys: string[] = [],
): Json {
  if (Array.isArray(value)) return mapList(value, leaf, schema, transform);
  if (!isObject(value)) return transform(value, leaf);
  const mapped: JsonObject = {};
  for (const [key, child] of Object.entries(value)) {
    const wanted = isObject(leaf.wanted) ? own(leaf.wanted, key) : undefined;
    const below = { ...leaf, path: [...leaf.path, key], wanted };
    put(mapped, key, keys.includes(key) ? child : mapValue(child, below, childSchema(schema, key), transform));
  }
  return mapped;
}

function mapList(list: Json[], leaf: Leaf, schema: Schema | undefined, transform: Transform): Json[] {
  const wanted = Array.isArray(leaf.wanted) ? leaf.wanted : [];
  const keys = applyKeys(schema) ?? [];
  const byKey = keys.length > 0 ? itemsByKey(wanted, keys, schema) : undefined;
  const isPaired = byKey !== undefined || wanted.length === list.length;
  const desiredList = leaf.desiredList ?? (isPaired ? undefined : wanted);
  const byPlace = isPaired && !byKey ? { live: list, desired: wanted } : undefined;
  return list.map((item, index) => {
    const pair = byKey ? byKey.get(keyOf(item, keys, schema)) : isPaired ? wanted[index] : undefined;
    const below = { path: [...leaf.path, index], wanted: pair, desiredList, byPlace };
    return mapValue(item, below, schema?.items, transform, keys);
  });
}
