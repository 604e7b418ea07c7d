import { canonicalQuantity, parseQuantity, roundedToMilli } from '../../kube/quantity.ts';
import { isBase64 } from '../../util/base64.ts';
import { clone, isObject, own, put, type Json, type JsonObject, type Scalar } from '../../util/json.ts';
import type { Schema } from '../schema.ts';
import { defaultsOf, type Fields } from './defaults.ts';
import { isPlainStruct, isQuantity, isResourceList, typeName, zeroOf } from './go-types.ts';
import { PLAIN_FIELDS } from './plain-fields.ts';
import { REWRITES } from './rewrites.ts';

/** Every object passes through here, so what a schema means is worked out once, into a function. */
type Normalise = (value: Json) => Json;

/** How a struct holds one field. */
interface FieldForm {
  readonly normalise: Normalise;
  /** A scalar is stored as it is written, unless it is `zero`. True of most fields. */
  readonly isVerbatim: boolean;
  /** The scalar that means the same as leaving the field out. */
  readonly zero: Scalar | undefined;
  /** The collection that means the same when it is empty. */
  readonly collection: 'list' | 'map' | undefined;
  readonly omitIfEmpty: boolean;
}

const UNKNOWN_FIELD: FieldForm = {
  normalise: clone,
  isVerbatim: false,
  zero: undefined,
  collection: undefined,
  omitIfEmpty: false,
};

const normalisers = new WeakMap<Schema, Normalise>();

/** A value after a round trip through the server's Go types. What has the wrong type stays as it is. */
export function normalBuiltIn(value: Json, schema: Schema): Json {
  let normalise = normalisers.get(schema);
  if (!normalise) normalisers.set(schema, (normalise = normaliserFor(schema, false)));
  return normalise(value);
}

function normaliserFor(schema: Schema, isResource: boolean): Normalise {
  const { items, properties, additionalProperties } = schema;
  if (items) {
    const normalItem = entryNormaliser(items, false);
    return (value) => (Array.isArray(value) ? value.map(normalItem) : clone(value));
  }
  if (properties) return structNormaliser(schema);
  if (typeof additionalProperties === 'object') {
    const normalEntry = entryNormaliser(additionalProperties, isResource);
    return (value) => {
      if (!isObject(value)) return clone(value);
      const map: JsonObject = {};
      for (const key in value) put(map, key, normalEntry(value[key]!));
      return map;
    };
  }
  const normalScalar = isQuantity(schema)
    ? isResource
      ? normalResource
      : normalQuantity
    : schema.format === 'byte' && normalBytes;
  return normalScalar ? (value) => (typeof value === 'object' ? clone(value) : normalScalar(value)) : clone;
}

/** In a list or a map, null becomes the zero value. */
function entryNormaliser(schema: Schema, isResource: boolean): Normalise {
  const normalise = normaliserFor(schema, isResource);
  const zero = schema.properties ? {} : (zeroOf(schema) ?? null);
  return (entry) => normalise(entry ?? zero);
}

function structNormaliser(schema: Schema): Normalise {
  const name = typeName(schema);
  const defaults = defaultsOf(name);
  const rewrite = own(REWRITES, name);
  const forms = new Map<string, FieldForm>();
  const addForm = (key: string): FieldForm => {
    if (!Object.hasOwn(schema.properties!, key)) return UNKNOWN_FIELD;
    return forms.set(key, fieldForm(schema, key)).get(key)!;
  };
  const store = (normal: JsonObject, key: string, value: Json, form = forms.get(key) ?? addForm(key)): void => {
    const stored = form.normalise(value);
    if (!form.omitIfEmpty || !isEmptyMap(stored)) put(normal, key, stored);
  };
  const withoutUnset = (struct: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries(struct).filter(([key, value]) => !isUnset(value, forms.get(key) ?? UNKNOWN_FIELD)),
    );
  let constants: JsonObject | undefined;
  const normalConstants = (): JsonObject => {
    const normal: JsonObject = {};
    for (const [key, value] of constantDefaults(schema, typeof defaults === 'object' ? defaults : {}))
      store(normal, key, value);
    return normal;
  };

  return (struct) => {
    if (!isObject(struct)) return clone(struct);
    const normal: JsonObject = {};
    let hasUnset = false;
    for (const key in struct) {
      const value = struct[key]!;
      const form = forms.get(key) ?? addForm(key);
      if (form.isVerbatim && typeof value !== 'object' && value !== form.zero) normal[key] = value;
      else if (!isUnset(value, form)) store(normal, key, value, form);
      else hasUnset = true;
    }
    const written = hasUnset ? withoutUnset(struct) : struct;
    const computed = typeof defaults === 'function' ? defaults(written) : undefined;
    for (const key in computed)
      if (written[key] === undefined && computed[key] !== undefined) store(normal, key, computed[key]);
    constants ??= normalConstants();
    for (const key in constants)
      if ((written[key] ?? computed?.[key]) === undefined) normal[key] = clone(constants[key]!);
    rewrite?.(normal);
    return normal;
  };
}

/** The defaults that the server sets in code, then those in the schema, which has `{}` for each plain struct. */
function constantDefaults({ properties = {} }: Schema, fromCode: Fields): [string, Json][] {
  const defaults = Object.entries(fromCode) as [string, Json][];
  for (const key in properties) {
    const stated = properties[key]!.default;
    if (stated && key !== 'status' && fromCode[key] === undefined) defaults.push([key, stated]);
  }
  return defaults;
}

function fieldForm(struct: Schema, key: string): FieldForm {
  const name = typeName(struct);
  const field = struct.properties![key]!;
  // Inside a CRD, `items` and its like are unions, which OpenAPI leaves open. A map there is a schema like its parent.
  if (field.definition?.includes('.JSONSchemaPropsOr')) {
    return { ...UNKNOWN_FIELD, normalise: (value) => normalBuiltIn(value, struct) };
  }
  const normalise = normaliserFor(field, name.startsWith('core.') && isResourceList(field));
  return {
    normalise,
    isVerbatim: normalise === clone,
    zero: own(PLAIN_FIELDS, name)?.split(' ').includes(key) ? zeroOf(field) : undefined,
    collection: field.type === 'array' ? 'list' : field.additionalProperties === undefined ? undefined : 'map',
    omitIfEmpty: isPlainStruct(field),
  };
}

/** Whether a value means the same as leaving its field out. */
function isUnset(value: Json, { normalise, zero, collection }: FieldForm): boolean {
  if (typeof value !== 'object') return zero !== undefined && normalise(value) === zero;
  if (value === null) return true;
  return Array.isArray(value) ? collection === 'list' && value.length === 0 : collection === 'map' && isEmptyMap(value);
}

function isEmptyMap(value: Json): boolean {
  if (!isObject(value)) return false;
  for (const _ in value) return false;
  return true;
}

/** Most quantities are spelled this way already, and parsing one exactly is slow. */
const CANONICAL_QUANTITY = /^[1-9]\d{0,2}(?:m|[KMG]i)?$/;

function normalQuantity(value: Scalar, round = false): Scalar {
  if (typeof value === 'boolean' || value === null || (typeof value === 'string' && CANONICAL_QUANTITY.test(value)))
    return value;
  const quantity = parseQuantity(value);
  return quantity === undefined ? value : canonicalQuantity(round ? roundedToMilli(quantity) : quantity);
}

function normalResource(value: Scalar): Scalar {
  return normalQuantity(value, true);
}

function normalBytes(value: Scalar): Scalar {
  return typeof value === 'string' && isBase64(value) ? Buffer.from(value, 'base64').toString('base64') : value;
}
