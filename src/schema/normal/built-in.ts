import { isBase64 } from '../../manifest/base64.ts';
import { clone, isObject, own, put, type Json, type JsonObject, type Scalar } from '../../manifest/json.ts';
import { canonicalQuantity, parseQuantity, roundedToMilli } from '../../manifest/quantity.ts';
import type { Schema } from '../schema.ts';
import { defaultsOf } from './defaults.ts';
import { isPlainStruct, isQuantity, isResourceList, typeName, zeroOf } from './go-types.ts';
import { PLAIN_FIELDS } from './plain-fields.ts';
import { REWRITES } from './rewrites.ts';

/** Every object passes through here, so what a schema means is worked out once, into a function. */
type Normalise = (value: Json) => Json;

/** How a struct holds one field. */
interface FieldForm {
  /** Whether the value means the same as leaving the field out. */
  isNothing(value: Json): boolean;
  /** Undefined where nothing is left of it. */
  normalise(value: Json): Json | undefined;
}

const UNKNOWN_FIELD: FieldForm = { isNothing: (value) => value === null, normalise: clone };

const normalisers = new WeakMap<Schema, Normalise>();

/** A value after a round trip through the server's Go types. What has the wrong type stays as it is. */
export function normalBuiltIn(value: Json, schema: Schema): Json {
  if (!normalisers.has(schema)) normalisers.set(schema, normaliserFor(schema, false));
  return normalisers.get(schema)!(value);
}

function normaliserFor(schema: Schema, isResource: boolean): Normalise {
  const { items, properties, additionalProperties } = schema;
  if (items) {
    const normalItem = entryNormaliser(items, false);
    return (value) => (Array.isArray(value) ? value.map(normalItem) : clone(value));
  }
  if (properties) {
    const normalStruct = structNormaliser(schema);
    return (value) => (isObject(value) ? normalStruct(value) : clone(value));
  }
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

function structNormaliser(schema: Schema): (struct: JsonObject) => JsonObject {
  const name = typeName(schema);
  const [defaultsFor, rewrite] = [defaultsOf(name), own(REWRITES, name)];
  // The defaults that the schema states, and `{}` for each plain struct.
  const implied = Object.entries(schema.properties!).filter(([key, field]) => field.default && key !== 'status');
  const forms = new Map<string, FieldForm>();
  const formOf = (key: string): FieldForm => {
    let form = forms.get(key);
    if (!form && Object.hasOwn(schema.properties!, key)) forms.set(key, (form = fieldForm(schema, key)));
    return form ?? UNKNOWN_FIELD;
  };
  const store = (normal: JsonObject, key: string, value: Json): void => {
    const stored = formOf(key).normalise(value);
    if (stored !== undefined) put(normal, key, stored);
  };

  return (struct) => {
    const written = withoutNothing(struct, formOf);
    const normal: JsonObject = {};
    for (const key in written) store(normal, key, written[key]!);
    const defaults = defaultsFor?.(written);
    for (const key in defaults)
      if (written[key] === undefined && defaults[key] !== undefined) store(normal, key, defaults[key]);
    for (const [key, field] of implied)
      if ((written[key] ?? defaults?.[key]) === undefined) store(normal, key, field.default!);
    rewrite?.(normal);
    return normal;
  };
}

function withoutNothing(struct: JsonObject, formOf: (key: string) => FieldForm): JsonObject {
  for (const key in struct) {
    if (formOf(key).isNothing(struct[key]!)) {
      return Object.fromEntries(Object.entries(struct).filter(([name, value]) => !formOf(name).isNothing(value)));
    }
  }
  return struct;
}

function fieldForm(struct: Schema, key: string): FieldForm {
  const name = typeName(struct);
  const field = struct.properties![key]!;
  // Inside a CRD, `items` and its like are unions, which OpenAPI leaves open. A map there is a schema like its parent.
  if (field.definition?.includes('.JSONSchemaPropsOr')) {
    return { ...UNKNOWN_FIELD, normalise: (value) => normalBuiltIn(value, struct) };
  }
  const normalise = normaliserFor(field, name.startsWith('core.') && isResourceList(field));
  const zero = own(PLAIN_FIELDS, name)?.split(' ').includes(key) ? zeroOf(field) : undefined;
  const [isList, isMap, vanishes] = [
    field.type === 'array',
    field.additionalProperties !== undefined,
    isPlainStruct(field),
  ];
  return {
    isNothing(value) {
      if (typeof value !== 'object') return zero !== undefined && normalise(value) === zero;
      return value === null || (Array.isArray(value) ? isList && value.length === 0 : isMap && isEmptyMap(value));
    },
    normalise(value) {
      const stored = normalise(value);
      return vanishes && isEmptyMap(stored) ? undefined : stored;
    },
  };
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
