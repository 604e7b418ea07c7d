import { isObject, type Json } from '../../util/json.ts';

/** What a keyword of a values schema may hold. */
interface Shape {
  /** Completes "must be …". */
  description: string;
  test(value: Json): boolean;
}

export const TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];

const isText = (value: Json): boolean => typeof value === 'string';
const isTexts = (value: Json): boolean => Array.isArray(value) && value.every(isText);
const isFilledList = (value: Json): boolean => Array.isArray(value) && value.length > 0;

const anything: Shape = { description: 'any value', test: () => true };
const text: Shape = { description: 'a string', test: isText };
const flag: Shape = { description: 'true or false', test: (value) => typeof value === 'boolean' };
const number: Shape = {
  description: 'a number',
  test: (value) => typeof value === 'number' || typeof value === 'bigint',
};
const count: Shape = { description: 'a whole number', test: (value) => Number.isInteger(value) && Number(value) >= 0 };
const names: Shape = { description: 'a list of names', test: isTexts };
const list: Shape = { description: 'a list that is not empty', test: isFilledList };
const schema: Shape = { description: 'a schema', test: (value) => isObject(value) || typeof value === 'boolean' };
const schemaMap: Shape = { description: 'a map of schemas', test: isObject };
const nameLists: Shape = {
  description: 'a map of lists of names',
  test: (value) => isObject(value) && Object.values(value).every(isTexts),
};

function all(keywords: string, shape: Shape): [string, Shape][] {
  return keywords.split(' ').map((keyword) => [keyword, shape]);
}

function oneOf(...words: string[]): Shape {
  return { description: `one of ${words.join(', ')}`, test: (value) => words.some((word) => word === value) };
}

/** The keywords that keelson applies or knows to be notes. Any other is an error, since it would check nothing. */
export const KEYWORDS: ReadonlyMap<string, Shape> = new Map([
  ...all('$schema $id $comment $ref title description pattern format contentMediaType contentEncoding', text),
  ...all('default const example examples', anything),
  ...all('nullable readOnly writeOnly deprecated uniqueItems', flag),
  ...all('x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields', flag),
  ...all('minimum maximum exclusiveMinimum exclusiveMaximum', number),
  ...all('minLength maxLength minItems maxItems minProperties maxProperties', count),
  ...all('required x-kubernetes-list-map-keys', names),
  ...all('dependencies dependentRequired', nameLists),
  ...all('enum allOf anyOf oneOf x-kubernetes-validations', list),
  ...all('items additionalProperties propertyNames contains not if then else', schema),
  ...all('properties patternProperties $defs definitions', schemaMap),
  [
    'type',
    {
      description: 'a type, or a list of types',
      test: (value) => isText(value) || (isFilledList(value) && isTexts(value)),
    },
  ],
  ['multipleOf', { description: 'a number above 0', test: (value) => typeof value === 'number' && value > 0 }],
  ['x-kubernetes-list-type', oneOf('atomic', 'set', 'map')],
  ['x-kubernetes-map-type', oneOf('atomic', 'granular')],
]);

/** The keys of one rule in `x-kubernetes-validations`. */
export const RULE_KEYS: ReadonlyMap<string, Shape> = new Map([
  ...all('rule message messageExpression reason fieldPath', text),
  ['optionalOldSelf', flag],
]);

export type Shapes = typeof KEYWORDS;
