import { clone, isObject, own, put, type Json, type JsonObject, type Scalar } from '../../manifest/json.ts';
import { canonicalQuantity, parseQuantity, roundedToMilli } from '../../manifest/quantity.ts';
import type { Schema } from '../schema.ts';
import { defaultsFor } from './defaults.ts';
import { isPlainStruct, isQuantity, isResourceList, typeName, zeroOf } from './go-types.ts';
import { PLAIN_FIELDS } from './plain-fields.ts';
import { REWRITES } from './rewrites.ts';

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** A value after a round trip through the server's Go types. */
export function normalBuiltIn(value: Json, schema: Schema | undefined): Json {
  if (schema === undefined) return clone(value);
  if (Array.isArray(value)) return value.map((item) => normalEntry(item, schema.items));
  if (!isObject(value)) return normalScalar(value, schema);
  if (schema.properties) return normalStruct(value, schema);
  const entrySchema = typeof schema.additionalProperties === 'object' ? schema.additionalProperties : undefined;
  const map: JsonObject = {};
  for (const [key, entry] of Object.entries(value)) put(map, key, normalEntry(entry, entrySchema));
  return map;
}

/** In a list or a map, null becomes the zero value. */
function normalEntry(entry: Json, schema: Schema | undefined): Json {
  if (entry !== null || schema === undefined) return normalBuiltIn(entry, schema);
  return normalBuiltIn(schema.properties ? {} : (zeroOf(schema) ?? null), schema);
}

function normalScalar(value: Scalar, schema: Schema): Scalar {
  if (isQuantity(schema) && typeof value !== 'boolean' && value !== null) {
    const quantity = parseQuantity(value);
    return quantity === undefined ? value : canonicalQuantity(quantity);
  }
  if (schema.format !== 'byte' || typeof value !== 'string') return value;
  const text = value.replace(/[\r\n]/g, '');
  return text.length % 4 === 0 && BASE64.test(text) ? Buffer.from(text, 'base64').toString('base64') : value;
}

function normalStruct(struct: JsonObject, schema: Schema): JsonObject {
  const { name, plain, implied } = factsOf(schema);
  const fieldOf = (key: string): Schema | undefined => fieldSchema(schema, key, own(struct, key));
  const written: JsonObject = {};
  for (const [key, value] of Object.entries(struct)) {
    if (!isNothing(value, fieldOf(key), plain.has(key))) put(written, key, value);
  }
  const normal: JsonObject = {};
  for (const [key, value] of Object.entries({ ...implied, ...defaultsFor(name, written), ...written })) {
    const field = fieldOf(key);
    const stored = normalBuiltIn(value, field);
    if (name.startsWith('core.') && isObject(stored) && isResourceList(field)) roundResources(stored);
    if (!(field && isPlainStruct(field) && isEmptyMap(stored))) put(normal, key, stored);
  }
  own(REWRITES, name)?.(normal);
  return normal;
}

function roundResources(list: JsonObject): void {
  for (const [name, amount] of Object.entries(list)) {
    const quantity = typeof amount === 'string' ? parseQuantity(amount) : undefined;
    if (quantity) put(list, name, canonicalQuantity(roundedToMilli(quantity)));
  }
}

function isNothing(value: Json, schema: Schema | undefined, plain: boolean): boolean {
  if (value === null) return true;
  if (schema === undefined) return false;
  if (Array.isArray(value)) return value.length === 0 && schema.type === 'array';
  if (isObject(value)) return schema.additionalProperties !== undefined && isEmptyMap(value);
  return plain && normalScalar(value, schema) === zeroOf(schema);
}

function isEmptyMap(value: Json): boolean {
  return isObject(value) && Object.keys(value).length === 0;
}

/** Inside a CRD, `items` and its like are unions, which OpenAPI leaves open. A map there is a schema like its parent. */
function fieldSchema(struct: Schema, key: string, value: Json | undefined): Schema | undefined {
  const field = own(struct.properties, key);
  return field?.definition?.includes('.JSONSchemaPropsOr') && isObject(value) ? { ...struct, default: null } : field;
}

interface StructFacts {
  name: string;
  plain: Set<string>;
  /** The defaults that the schema states, and `{}` for each plain struct. */
  implied: JsonObject;
}

const facts = new WeakMap<object, StructFacts>();

function factsOf(schema: Schema): StructFacts {
  const fields = schema.properties!;
  if (!facts.has(fields)) {
    const name = typeName(schema);
    const stated = Object.entries(fields).filter(([key, field]) => field.default && key !== 'status');
    const implied = Object.fromEntries(stated.map(([key, field]) => [key, field.default!]));
    facts.set(fields, { name, plain: new Set(own(PLAIN_FIELDS, name)?.split(' ')), implied });
  }
  return facts.get(fields)!;
}
