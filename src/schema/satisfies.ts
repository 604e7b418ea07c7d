// A quick check that a value is valid, since loading ajv and compiling a schema can take longer than a whole render.
// ajv is loaded only to describe errors, and for keywords that this file does not know.
import { isEqual, isObject, own, type Json, type JsonObject } from '../util/json.ts';
import { fingerprint } from './fingerprint.ts';
import { formatNamed } from './formats.ts';
import type { Schema } from './schema.ts';

/** Whether an RE2 pattern matches. It throws if the pattern is broken. */
export type Matcher = (pattern: string, text: string) => boolean;

const CHECKED = new Set(
  `enum const allOf anyOf oneOf not if then else minLength maxLength pattern format minimum maximum exclusiveMinimum
   exclusiveMaximum items minItems maxItems uniqueItems contains properties patternProperties additionalProperties
   propertyNames required minProperties maxProperties`.split(/\s+/),
);

/** The type, and the keywords that ajv ignores too. */
const TYPE_AND_NOTES = new Set(
  `type nullable default description title example examples readOnly writeOnly deprecated definition externalDocs
   $schema $id $comment contentMediaType contentEncoding`.split(/\s+/),
);

/** False if the value is invalid, and also if only ajv can tell. */
export function surelySatisfies(schema: Schema, value: Json, matches: Matcher): boolean {
  try {
    return satisfies(schema, value, matches);
  } catch {
    return false;
  }
}

function satisfies(schema: Schema | boolean | undefined, value: Json, matches: Matcher): boolean {
  if (schema === undefined || typeof schema === 'boolean') return schema ?? true;
  // Thrown and not returned, because `not`, `if` and `oneOf` would turn a false into a pass.
  if (typeof value === 'bigint') throw new RangeError('a 64-bit integer');
  if (!hasType(schema, value)) return false;
  if (!hasConstraints(schema)) return true;
  const fits = (branch: Schema | undefined): boolean => satisfies(branch, value, matches);
  return (
    (!schema.enum || schema.enum.some((allowed) => isEqual(allowed, value))) &&
    (schema.const === undefined || isEqual(schema.const, value)) &&
    (typeof value !== 'string' || fitsText(schema, value, matches)) &&
    (typeof value !== 'number' || fitsNumber(schema, value)) &&
    (!Array.isArray(value) || fitsList(schema, value, matches)) &&
    (!isObject(value) || fitsMap(schema, value, matches)) &&
    (!schema.allOf || schema.allOf.every(fits)) &&
    (!schema.anyOf || schema.anyOf.some(fits)) &&
    (!schema.oneOf || schema.oneOf.filter(fits).length === 1) &&
    (schema.not === undefined || !fits(schema.not)) &&
    (schema.if === undefined || fits(fits(schema.if) ? schema.then : schema.else))
  );
}

/** Throws at an unknown keyword. Kubernetes' extensions are checked elsewhere. */
function hasConstraints(schema: Schema): boolean {
  let found = false;
  for (const keyword in schema) {
    if (CHECKED.has(keyword)) found = true;
    else if (!TYPE_AND_NOTES.has(keyword) && !keyword.startsWith('x-kubernetes-')) throw new RangeError(keyword);
  }
  return found;
}

function hasType({ type, nullable }: Schema, value: Json): boolean {
  if (type === undefined || (value === null && nullable)) return true;
  const actual = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  if (typeof type === 'string') return type === actual || (type === 'integer' && Number.isInteger(value));
  return type.includes(actual) || (type.includes('integer') && Number.isInteger(value));
}

function fitsText({ minLength, maxLength, pattern, format }: Schema, text: string, matches: Matcher): boolean {
  return (
    ((minLength ?? maxLength) === undefined || isWithin(Array.from(text).length, minLength, maxLength)) &&
    (pattern === undefined || matches(pattern, text)) &&
    (format === undefined || (formatNamed(format)?.test(text) ?? true))
  );
}

/** OpenAPI 3.0 makes a bound exclusive with a flag; JSON Schema gives it another keyword. */
function fitsNumber(
  { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below }: Schema,
  number: number,
): boolean {
  return (
    isWithin(number, minimum, maximum) &&
    (typeof above === 'number' ? number > above : !above || number !== minimum) &&
    (typeof below === 'number' ? number < below : !below || number !== maximum)
  );
}

function fitsList(
  { items, minItems, maxItems, uniqueItems, contains }: Schema,
  list: Json[],
  matches: Matcher,
): boolean {
  return (
    isWithin(list.length, minItems, maxItems) &&
    list.every((item) => satisfies(items, item, matches)) &&
    (!uniqueItems || new Set(list.map(fingerprint)).size === list.length) &&
    (contains === undefined || list.some((item) => satisfies(contains, item, matches)))
  );
}

function fitsMap(schema: Schema, map: JsonObject, matches: Matcher): boolean {
  const { properties = {}, patternProperties, additionalProperties, propertyNames, required = [] } = schema;
  const keys = Object.keys(map);
  const fitsValue = (key: string): boolean => {
    if (!patternProperties) return satisfies(own(properties, key) ?? additionalProperties, map[key]!, matches);
    const found = Object.entries(patternProperties).flatMap(([pattern, child]) => (matches(pattern, key) ? child : []));
    if (Object.hasOwn(properties, key)) found.push(properties[key]!);
    return (found.length > 0 ? found : [additionalProperties]).every((it) => satisfies(it, map[key]!, matches));
  };
  return (
    isWithin(keys.length, schema.minProperties, schema.maxProperties) &&
    required.every((key) => Object.hasOwn(map, key)) &&
    keys.every((key) => satisfies(propertyNames, key, matches) && fitsValue(key))
  );
}

function isWithin(amount: number, least = -Infinity, most = Infinity): boolean {
  return amount >= least && amount <= most;
}
