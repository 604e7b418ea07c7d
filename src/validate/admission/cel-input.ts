// An object as a policy's expressions see it: the server's Go value, turned back into plain maps.
import { celList, celMap, type CelValue } from '@bufbuild/cel';
import { isPlainStruct, zeroOf } from '../../schema/normal/go-types.ts';
import type { KindSchema, Schema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject, type Scalar } from '../../util/json.ts';
import type { UnknownFields } from './unknown-fields.ts';

/** Adds to an object in normal form, in place, what Go writes even when it is unset. */
export function withImplicitFields(object: JsonObject, kind: KindSchema | undefined): JsonObject {
  if (kind && !kind.custom) addImplicit(object, kind.schema);
  return object;
}

function addImplicit(value: Json, schema: Schema | undefined): void {
  if (Array.isArray(value)) for (const item of value) addImplicit(item, schema?.items);
  else if (isObject(value) && schema?.properties) {
    for (const { key, zero } of implicitIn(schema)) value[key] ??= zero ?? {};
    for (const key in value) if (typeof value[key] === 'object') addImplicit(value[key]!, schema.properties[key]);
  }
}

const implicitFields = new WeakMap<Schema, { key: string; zero?: Scalar }[]>();

/** A struct that is no pointer, such as `resources`, and a required scalar. */
function implicitIn(schema: Schema): { key: string; zero?: Scalar }[] {
  let fields = implicitFields.get(schema);
  if (!fields) {
    fields = Object.entries(schema.properties!).flatMap(([key, field]) => {
      const zero = schema.required?.includes(key) ? zeroOf(field) : undefined;
      return isPlainStruct(field) ? { key } : zero === undefined ? [] : { key, zero };
    });
    implicitFields.set(schema, fields);
  }
  return fields;
}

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
