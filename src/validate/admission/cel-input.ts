// An object as a policy's expressions see it: the server's Go value, turned back into plain maps.
import { celList, celMap, type CelValue } from '@bufbuild/cel';
import { isPlainStruct, zeroOf } from '../../schema/normal/go-types.ts';
import type { KindSchema, Schema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject, type Scalar } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import type { UnknownFields } from './unknown-fields.ts';

/** Adds to an object in normal form, in place, what Go writes even when it is unset. */
export function withImplicitFields(object: JsonObject, kind: KindSchema | undefined): JsonObject {
  if (kind && !kind.custom) addImplicit(object, kind.schema);
  return object;
}

function addImplicit(value: Json, schema: Schema): void {
  if (Array.isArray(value)) value.forEach((item) => addImplicit(item, schema));
  else if (isObject(value)) {
    const { implicit, structs } = fieldsOf(schema);
    implicit.forEach((zero, key) => void (value[key] ??= zero ?? {}));
    for (const key in value) {
      const struct = structs.get(key);
      if (struct) addImplicit(value[key]!, struct);
    }
  }
}

interface Fields {
  /** Each required scalar with its zero, and each struct that is no pointer, such as `resources`. */
  implicit: Map<string, Scalar | undefined>;
  /** The fields that hold a struct, or a list of them. */
  structs: Map<string, Schema>;
}

const fieldsOf = memoised(({ properties = {}, required = [] }: Schema): Fields => {
  const fields: Fields = { implicit: new Map(), structs: new Map() };
  for (const [key, field] of Object.entries(properties)) {
    const zero = required.includes(key) ? zeroOf(field) : undefined;
    if (isPlainStruct(field) || zero !== undefined) fields.implicit.set(key, zero);
    if ((field.items ?? field).properties) fields.structs.set(key, field.items ?? field);
  }
  return fields;
});

/** Is told of each field that an expression asks for, set or not. */
export type Observer = (path: FieldPath) => void;

export interface Conversion {
  unknown: UnknownFields;
  /** Is told why, when an expression asks for an unknown field. */
  onUnknown(why: string): void;
  observer?: Observer | undefined;
}

/** To read an unknown field is an error, and so is to ask whether it is set. CEL drops an error that decides nothing. */
export function toCelValue(value: Json, conversion?: Conversion, path: FieldPath = []): CelValue {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  const observer = conversion?.observer;
  const convert = (child: Json, step: string | number): CelValue =>
    toCelValue(child, conversion, observer && [...path, step]);
  if (Array.isArray(value)) return celList(value.map(convert));
  const map = celMap(new Map(Object.entries(value).map(([key, child]) => [key, convert(child, key)])));
  const unknown = conversion?.unknown.get(value);
  if (!observer && !unknown) return map;

  const get = map.get.bind(map);
  map.get = (key) => {
    observer?.([...path, key as string]);
    const why = unknown?.get(key as string);
    if (why === undefined) return get(key);
    conversion!.onUnknown(why);
    return undefined;
  };
  map.has = (key) => {
    const isSet = map.get(key) !== undefined;
    if (unknown?.has(key as string)) throw new Error('not known');
    return isSet;
  };
  return map;
}
