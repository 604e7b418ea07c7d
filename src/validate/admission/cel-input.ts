// An object as a policy's expressions see it: the server's Go value, turned back into plain maps.
import { celList, celMap, type CelValue } from '@bufbuild/cel';
import { isPlainStruct, zeroOf } from '../../schema/normal/go-types.ts';
import type { KindSchema, Schema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, type Json, type JsonObject, type Scalar } from '../../util/json.ts';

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

export function toCelValue(value: Json, observer?: Observer, path: FieldPath = []): CelValue {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  const convert = (child: Json, step: string | number): CelValue =>
    toCelValue(child, observer, observer && [...path, step]);
  if (Array.isArray(value)) return celList(value.map(convert));
  const fields = new Map(Object.entries(value).map(([key, child]) => [key, convert(child, key)]));
  if (observer) {
    const get = fields.get.bind(fields);
    fields.get = (key) => {
      observer([...path, key]);
      return get(key);
    };
  }
  return celMap(fields);
}
