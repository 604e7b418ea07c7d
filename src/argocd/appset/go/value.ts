import { NoAnswerError } from '../../../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../util/json.ts';

/** A `bigint` is Go's int and a `number` its float64. Null is nil, and undefined is what a missing key gives. */
export type GoValue = Json | undefined;

/** A template asked for a field that its data does not have. */
export class MissingField extends NoAnswerError {}

const stringMaps = new WeakSet<JsonObject>();

/** Marks a map as a `map[string]string`: `index` gives "" for a key that it lacks, and Sprig refuses it as a dict. */
export function asStringMap(map: JsonObject): JsonObject {
  stringMaps.add(map);
  return map;
}

export function isStringMap(value: GoValue): boolean {
  return isObject(value) && stringMaps.has(value);
}

export function isNil(value: GoValue): value is null | undefined {
  return value === null || value === undefined;
}

export function isTrue(value: GoValue): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isObject(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** The name of a value's `reflect.Kind`. */
export function kindOf(value: GoValue): string {
  if (isNil(value)) return 'invalid';
  if (typeof value === 'object') return Array.isArray(value) ? 'slice' : 'map';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' ? 'int' : 'float64';
}

export function describeKind(value: GoValue): string {
  if (isNil(value)) return 'a missing value';
  if (isStringMap(value)) return 'a map[string]string';
  return typeof value === 'bigint' ? 'an int' : `a ${kindOf(value)}`;
}

/** Go orders strings by their bytes. */
export function compareText(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

export function sortedEntries(map: JsonObject): [string, Json][] {
  return Object.entries(map).sort(([a], [b]) => compareText(a, b));
}
