import type { Problem } from '../findings/finding.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, type Json } from '../util/json.ts';
import { keyOf } from './list-items.ts';
import { childSchema, type Schema } from './schema.ts';

/** The value that a problem is about: for a missing field, the map that lacks it. */
export function checkedPath({ rule, path }: Problem): FieldPath {
  return rule === 'required' ? path.slice(0, -1) : path;
}

/**
 * Whether an update leaves the value at `path` as it was. As in the server's `CorrelatedObject`, only the items of a map
 * list have counterparts: an item of any other list is unchanged only if the whole list is.
 */
export function isUnchangedAt(
  path: FieldPath,
  old: Json | undefined,
  value: Json | undefined,
  schema: Schema | undefined,
): boolean {
  const [step, ...rest] = path;
  const keys = schema?.['x-kubernetes-list-type'] === 'map' ? schema['x-kubernetes-list-map-keys'] : undefined;
  if (step === undefined || (typeof step === 'number' && !keys)) return old !== undefined && isEqual(old, value);
  const child = valueAt(value, [step]);
  const isCounterpart = (item: Json): boolean => keyOf(item, keys!, schema) === keyOf(child ?? null, keys!, schema);
  const oldChild = Array.isArray(old) && keys ? old.find(isCounterpart) : valueAt(old, [step]);
  return isUnchangedAt(rest, oldChild, child, childSchema(schema, step));
}
