// Schemas that were converted from CRDs to JSON Schema, as kubeconform and the public CRD catalog hold them.
import type { JsonObject } from '../util/json.ts';
import { asResource, wellFormed } from './crd.ts';
import type { KindSchema, Schema, TypeName } from './schema.ts';
import { allSchemas } from './walk.ts';

/** The kind that a converted schema describes. It has lost what the rest of its CRD said, such as the scope. */
export function kindOfConverted(type: TypeName, written: JsonObject, objectMeta: Schema, origin: string): KindSchema {
  const root = wellFormed(written);
  // The converter leaves the top level open.
  if (root.properties?.spec?.additionalProperties === false) {
    root.additionalProperties ??= false;
    root.properties.status ??= {};
  }
  allSchemas(root).forEach(asStructural);
  const facts = { plural: '', namespaced: true, custom: true, statusSubresource: true };
  return { apiVersion: type.apiVersion, kind: type.kind, ...facts, origin, schema: asResource(root, objectMeta) };
}

/** JSON Schema leaves a map open unless it says otherwise, and a CRD does the opposite. */
function asStructural(schema: Schema): void {
  if (Array.isArray(schema.type) && schema.type.includes('null')) {
    const types = schema.type.filter((type) => type !== 'null');
    schema.type = types.length === 1 ? types[0]! : types;
    schema.nullable = true;
  }
  // The converter closes every map that has properties, even one that keeps unknown fields.
  if (schema['x-kubernetes-preserve-unknown-fields'] && schema.additionalProperties === false)
    delete schema.additionalProperties;
  if (schema.type === 'object' && schema.additionalProperties === undefined)
    schema['x-kubernetes-preserve-unknown-fields'] = true;
}

/** Such a schema is not whole, so it would pass what it does not describe. */
export function hasReferences({ schema }: KindSchema): boolean {
  return allSchemas(schema).some((part) => '$ref' in part);
}
