/** Data as the API server holds it. An integer is a `bigint` only where a `number` would round it. */
export type Json = Scalar | Json[] | JsonObject;
export type Scalar = string | number | bigint | boolean | null;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that a user chose: `constructor` is absent unless they wrote it. */
export function own<T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  const value = object?.[key];
  return value !== undefined && Object.hasOwn(object!, key) ? value : undefined;
}

/** Writes a key that a user chose: `__proto__` is a key like any other. */
export function put<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Deep equality, whatever the order of keys. */
export function isEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isEqual(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  let count = 0;
  for (const key in a) {
    if (!isEqual(a[key], own(b, key))) return false;
    count++;
  }
  return count === Object.keys(b).length;
}

/** A deep copy that shares nothing, even where the original holds one value twice. */
export function clone<T extends Json>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  const copy: JsonObject = {};
  for (const key in value as JsonObject) put(copy, key, clone((value as JsonObject)[key]!));
  return copy as T;
}

/** A value's type in the words that messages use: "a map", "a list", "null". */
export function describeType(value: Json | undefined): string {
  if (value === undefined) return 'unset';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return 'a map';
  return typeof value === 'bigint' ? 'a number' : `a ${typeof value}`;
}

/** The maps in a list; none if the value is not a list. */
export function mapsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

/** Whether any map in a value has this key. It is much quicker than walking the `Sourced` tree. */
export function holdsKey(name: string, value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holdsKey(name, item));
  for (const key in value) if (key === name || holdsKey(name, value[key]!)) return true;
  return false;
}

/** The bytes that size limits charge for each key or item beside its text. */
export const NODE_SIZE = 32;

/** The strings at any depth. */
export function stringsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A map with the same keys, and `change` applied to each value. */
export function mapValues<From, To>(
  map: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}

/** Applies a JSON merge patch (RFC 7386): maps merge, `null` removes, and lists replace. */
export function jsonMerge(object: Json | undefined, patch: JsonObject): JsonObject {
  const merged = isObject(object) ? { ...object } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else put(merged, key, isObject(value) ? jsonMerge(own(merged, key), value) : value);
  }
  return merged;
}

/** The entries of a map that `keep` accepts. Anything else has none. */
export function pick(map: Json | undefined, keep: (key: string, value: Json) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(isObject(map) ? map : {}).filter(([key, value]) => keep(key, value)));
}
