import { clone, isObject, put, type Json, type JsonObject } from '../util/json.ts';
import { childSchema, type Schema } from './schema.ts';

/**
 * A copy of `value` with defaults filled in as `defaulting.Default` does for a custom resource: a default replaces an
 * absent key, and for a null that is not `nullable`. Such a null is dropped from a map if it has no default.
 */
export function withDefaults<T extends Json>(schema: Schema | undefined, value: T): T;
export function withDefaults(schema: Schema | undefined, value: Json): Json {
  if (schema === undefined) return clone(value);
  const given = value === null && !schema.nullable ? (schema.default ?? null) : value;
  if (Array.isArray(given)) return given.map((item) => withDefaults(schema.items, item));
  if (!isObject(given)) return given;

  const filled: JsonObject = {};
  for (const [key, item] of Object.entries(given)) {
    const child = childSchema(schema, key);
    const result = withDefaults(child, item);
    if (result !== null || child === undefined || child.nullable) put(filled, key, result);
  }
  for (const [key, child] of Object.entries(schema.properties ?? {})) {
    if (child.default !== undefined && !Object.hasOwn(filled, key))
      put(filled, key, withDefaults(child, child.default));
  }
  return filled;
}
