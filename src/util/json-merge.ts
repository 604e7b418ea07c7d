import { isObject, own, put, type Json, type JsonObject } from './json.ts';

/** Applies a JSON merge patch (RFC 7386): maps merge, `null` removes, and lists replace. */
export function jsonMerge(object: Json | undefined, patch: JsonObject): JsonObject {
  const merged = isObject(object) ? { ...object } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else put(merged, key, isObject(value) ? jsonMerge(own(merged, key), value) : value);
  }
  return merged;
}
