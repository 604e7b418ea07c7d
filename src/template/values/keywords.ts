import { isObject, type Json } from '../../util/json.ts';

/** What a keyword of a values schema may hold. */
interface KeywordType {
  /** Completes "must be …". */
  description: string;
  test(value: Json): boolean;
}

export const TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];

const isText = (value: Json): boolean => typeof value === 'string';
const isTexts = (value: Json): boolean => Array.isArray(value) && value.every(isText);
const isFilledList = (value: Json): boolean => Array.isArray(value) && value.length > 0;

const expecting = (description: string, test: KeywordType['test']): KeywordType => ({ description, test });

const anything = expecting('any value', () => true);
const text = expecting('a string', isText);
const flag = expecting('true or false', (value) => typeof value === 'boolean');
const number = expecting('a number', (value) => typeof value === 'number' || typeof value === 'bigint');
const count = expecting('a whole number', (value) => Number.isInteger(value) && Number(value) >= 0);
const names = expecting('a list of names', isTexts);
const list = expecting('a list that is not empty', isFilledList);
const schema = expecting('a schema', (value) => isObject(value) || typeof value === 'boolean');
const schemaMap = expecting('a map of schemas', isObject);
const nameLists = expecting('a map of lists of names', (it) => isObject(it) && Object.values(it).every(isTexts));

function all(keywords: string, type: KeywordType): [string, KeywordType][] {
  return keywords.split(' ').map((keyword) => [keyword, type]);
}

function oneOf(...words: string[]): KeywordType {
  return expecting(`one of ${words.join(', ')}`, (value) => words.some((word) => word === value));
}

/** The keywords that keelson applies or knows to be notes. Any other is an error, since it would check nothing. */
export const KEYWORDS: ReadonlyMap<string, KeywordType> = new Map([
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
  ['type', expecting('a type, or a list of types', (it) => isText(it) || (isFilledList(it) && isTexts(it)))],
  ['multipleOf', expecting('a number above 0', (value) => typeof value === 'number' && value > 0)],
  ['x-kubernetes-list-type', oneOf('atomic', 'set', 'map')],
  ['x-kubernetes-map-type', oneOf('atomic', 'granular')],
]);

/** The keys of one rule in `x-kubernetes-validations`. */
export const RULE_KEYS: ReadonlyMap<string, KeywordType> = new Map([
  ...all('rule message messageExpression reason fieldPath', text),
  ['optionalOldSelf', flag],
]);

export type KeywordTypes = typeof KEYWORDS;
