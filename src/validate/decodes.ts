// Nearly every object is sound, and loading ajv's code for its types takes longer than a small render.
// So this says yes by reading the schema as it stands, and that code is loaded only to say what is wrong.
import { isObject, type Json, type JsonObject } from '../manifest/json.ts';
import type { Schema } from '../schema/schema.ts';
import { SCALARS, SPECIAL_TYPES, type ScalarType } from './scalars.ts';

type Test = (value: Json) => boolean;

const tests = new WeakMap<Schema, Test>();

/** True only if the server's decoder takes the value, and no required field is missing, blank or a null item. */
export function surelyDecodes(schema: Schema, value: Json): boolean {
  if (!tests.has(schema)) tests.set(schema, testFor(schema));
  return tests.get(schema)!(value);
}

function testFor(schema: Schema): Test {
  const { definition = '', format, type, items, properties, additionalProperties } = schema;
  const special = SPECIAL_TYPES[definition];
  const scalar = special ? special.scalar : (format as ScalarType | undefined);
  if (scalar) return SCALARS[scalar].accepts;
  if (special || type === undefined) return () => true;
  if (properties) return structTest(schema);
  if (items) {
    const fits = testFor(items);
    return (value) => Array.isArray(value) && value.every((item) => item !== null && fits(item));
  }
  if (type === 'object') {
    const fits = typeof additionalProperties === 'object' ? testFor(additionalProperties) : (): boolean => true;
    return (value) => isObject(value) && Object.values(value).every(fits);
  }
  return (value) => typeof value === type && (schema.enum?.includes(value) ?? true);
}

/** A field's test is made when the field is first seen: an object uses few of them, and a type may contain itself. */
function structTest({ properties = {}, required = [] }: Schema): Test {
  const fields = new Map<string, Test>();
  const fieldFits = (struct: JsonObject, key: string): boolean => {
    let fits = fields.get(key);
    if (!fits) {
      if (!Object.hasOwn(properties, key)) return false;
      fields.set(key, (fits = testFor(properties[key]!)));
    }
    const value = struct[key]!;
    return value === null || fits(value);
  };
  return (value) => {
    if (!isObject(value)) return false;
    for (const key in value) if (!fieldFits(value, key)) return false;
    for (const key of required) if (!value[key]) return false;
    return true;
  };
}
