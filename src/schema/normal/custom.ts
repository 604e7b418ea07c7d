import { isObject, put, type Json, type JsonObject } from '../../util/json.ts';
import { OBJECT_META } from '../catalog.ts';
import { childSchema, type Schema } from '../schema.ts';
import { normalBuiltIn } from './built-in.ts';

const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/** A custom resource's value without the fields that its CRD does not know. Zeros and empty maps stay. */
export function pruned(value: Json, schema: Schema | undefined, inPreservingList = false): Json {
  if (schema === undefined) return value;
  if (schema.definition === OBJECT_META) return normalBuiltIn(value, schema);
  const preserves = inPreservingList || schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (Array.isArray(value)) return value.map((item) => pruned(item, schema.items, preserves));
  if (!isObject(value)) return value;

  const kept: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    const field = childSchema(schema, key);
    if (schema['x-kubernetes-embedded-resource'] && RESOURCE_FIELDS.includes(key)) put(kept, key, item);
    else if (field || preserves || schema.additionalProperties === true) put(kept, key, pruned(item, field));
  }
  return kept;
}
