// A quick check that a built-in object is valid. Most are, so ajv's generated code is loaded only to describe errors.
import type { Schema } from '../schema/schema.ts';
import { isObject, type Json } from '../util/json.ts';
import { SCALARS, SPECIAL_TYPES, type ScalarType } from './scalars.ts';

type Test = (value: Json) => boolean;

const tests = new WeakMap<Schema, Test>();

/** True only if the server's decoder takes the value, and no required field is missing, blank or a null item. */
export function surelyDecodes(schema: Schema, value: Json): boolean {
  let test = tests.get(schema);
  if (!test) tests.set(schema, (test = testFor(schema)));
  return test(value);
}

function testFor(schema: Schema): Test {
  const { definition = '', format, type, items, properties, additionalProperties } = schema;
  const special = SPECIAL_TYPES[definition];
  const scalar = special ? special.scalar : (format as ScalarType | undefined);
  if (scalar) return SCALARS[scalar].accepts;
  if (special || type === undefined) return () => true;
  if (properties) return structTest(schema);
  if (items) return listTest(testFor(items));
  if (type === 'object')
    return typeof additionalProperties === 'object' ? mapTest(testFor(additionalProperties)) : isObject;
  if (!schema.enum && type === 'string') return isString;
  return (value) => typeof value === type && (schema.enum?.includes(value) ?? true);
}

const isString: Test = (value) => typeof value === 'string';

function listTest(fits: Test): Test {
  return (value) => {
    if (!Array.isArray(value)) return false;
    for (const item of value) if (item === null || !fits(item)) return false;
    return true;
  };
}

function mapTest(fits: Test): Test {
  return (value) => {
    if (!isObject(value)) return false;
    for (const key in value) if (!fits(value[key]!)) return false;
    return true;
  };
}

/** A field's test is made when the field is first seen: an object uses few of them, and a type may contain itself. */
function structTest({ properties = {}, required }: Schema): Test {
  const fields = new Map<string, Test>();
  const learn = (key: string): Test | undefined =>
    Object.hasOwn(properties, key) ? fields.set(key, testFor(properties[key]!)).get(key) : undefined;
  return (value) => {
    if (!isObject(value)) return false;
    for (const key in value) {
      const fits = fields.get(key) ?? learn(key);
      const field = value[key]!;
      if (!fits || (field !== null && !fits(field))) return false;
    }
    if (required) for (const key of required) if (!value[key]) return false;
    return true;
  };
}
