import type { Schema } from '../schema/schema.ts';
import { mapValues } from '../util/json.ts';

/**
 * A CRD's schema as plain JSON Schema. The server prunes what a structural schema does not name, and strict validation
 * makes that an error, so maps are closed. The branches of `allOf`, `anyOf` and `oneOf` only validate, and stay as written.
 */
export function closedSchema(root: Schema): Schema {
  return asResource(closeField(root));
}

/** The same for the schema of one field. */
export function closeField(schema: Schema): Schema {
  return close(schema, false);
}

function close(schema: Schema, inPreservedList: boolean): Schema {
  const { properties, items, additionalProperties } = schema;
  const isOpen = inPreservedList || schema['x-kubernetes-preserve-unknown-fields'] === true;
  const closed = { ...schema };
  if (properties) closed.properties = mapValues(properties, closeField);
  if (items) closed.items = close(items, isOpen);
  if (typeof additionalProperties === 'object') closed.additionalProperties = closeField(additionalProperties);
  else if (schema.type === 'object') closed.additionalProperties ??= isOpen;

  if (schema['x-kubernetes-list-type'] === 'set') closed.uniqueItems = true;
  if (schema['x-kubernetes-int-or-string']) {
    closed.type = ['integer', 'string'];
    if (schema.anyOf?.every((branch) => branch.type !== undefined)) delete closed.anyOf;
  }
  if (!schema['x-kubernetes-embedded-resource']) return closed;
  return { ...asResource(closed), required: [...new Set(['apiVersion', 'kind', ...(schema.required ?? [])])] };
}

/** `metadata` is checked as the built-in type that it is, so only what the CRD says of names remains. */
function asResource(schema: Schema): Schema {
  const { name = {}, generateName = {} } = schema.properties?.metadata?.properties ?? {};
  const metadata = {
    properties: { name: { ...name, type: undefined }, generateName: { ...generateName, type: undefined } },
  };
  const text = { type: 'string' };
  return { ...schema, properties: { apiVersion: text, kind: text, ...schema.properties, metadata } };
}
