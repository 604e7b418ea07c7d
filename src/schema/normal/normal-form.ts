import type { KubeObject } from '../../kube/object.ts';
import { clone, isObject, put, type Json, type JsonObject } from '../../util/json.ts';
import { OBJECT_META } from '../bundle.ts';
import { withDefaults } from '../defaults.ts';
import { childSchema, type KindSchema, type Schema } from '../schema.ts';
import { normalBuiltIn } from './built-in.ts';

const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/**
 * A copy of the object as the server would store it: defaults filled in, values in canonical spelling, and no field
 * that is equivalent to an unset one. Two objects that the server cannot tell apart have equal normal forms.
 * What is invalid stays as it was written, and list items keep their positions.
 */
export function normalForm(object: KubeObject, kind: KindSchema | undefined): KubeObject {
  if (kind === undefined) return withTidyMetadata(clone(object));
  const { schema, custom } = kind;
  const normal = (custom ? pruned(withDefaults(schema, object), schema) : normalBuiltIn(object, schema)) as KubeObject;
  normal.metadata ??= {};
  return normal;
}

/** For a kind without a schema, only the metadata can be normalised. */
function withTidyMetadata(object: KubeObject): KubeObject {
  for (const [key, value] of Object.entries(object.metadata)) {
    if (value === null || (typeof value === 'object' && Object.keys(value).length === 0)) delete object.metadata[key];
  }
  return object;
}

/** A custom resource's value without the fields that its CRD lacks, as `pruning.Prune` leaves it. Zeros and empty maps stay. */
function pruned(value: Json, schema: Schema | undefined, inPreservingList = false): Json {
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
