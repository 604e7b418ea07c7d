import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import { isObject, own, type Json } from '../../../util/json.ts';
import { DATA } from './functions-data.ts';
import { REGEX } from './functions-regex.ts';
import { TEXT } from './functions-text.ts';
import { print, printf, show } from './print.ts';
import { argument, fn, variadic, type Functions, type TemplateFunction } from './signature.ts';
import { compareText, describeKind, isStringMap, isTrue, type GoValue } from './value.ts';

/** The functions of Go's text/template. */
const BUILT_IN: Functions = {
  // An argument that decides the answer ends the evaluation before these two are called.
  and: variadic(1, (args) => args.at(-1)),
  or: variadic(1, (args) => args.at(-1)),
  not: fn(['any'], (value) => !isTrue(value)),
  eq: variadic(2, ([first, ...others]) => others.some((other) => equals(first!, other))),
  ne: fn(['any', 'any'], (a, b) => !equals(a, b)),
  lt: fn(['any', 'any'], (a, b) => compare(a, b) < 0),
  le: fn(['any', 'any'], (a, b) => compare(a, b) <= 0),
  gt: fn(['any', 'any'], (a, b) => compare(a, b) > 0),
  ge: fn(['any', 'any'], (a, b) => compare(a, b) >= 0),
  len: fn(['any'], (value) => BigInt(lengthOf(value))),
  index: variadic(1, (args) => args.reduce(itemAt)),
  print: variadic(0, print),
  println: variadic(0, (args) => `${args.map(show).join(' ')}\n`),
  printf: variadic(1, ([format, ...args]) => printf(argument('string', format), args)),
};

const FUNCTIONS: Functions = { ...BUILT_IN, ...DATA, ...REGEX, ...TEXT };
/** Sprig has these, and Argo CD takes them out. */
const REMOVED = new Set(['env', 'expandenv', 'getHostByName']);

export function functionNamed(name: string): TemplateFunction {
  if (REMOVED.has(name)) throw new NoAnswerError(`Argo CD has no template function ${name}`);
  const found = own(FUNCTIONS, name);
  if (!found) throw new Unsupported(`keelson does not know the template function ${name}`);
  return found;
}

export function call(name: string, args: GoValue[]): GoValue {
  try {
    return functionNamed(name)(args);
  } catch (error) {
    throw error instanceof NoAnswerError ? new NoAnswerError(`${name}: ${error.message}`) : error;
  }
}

function equals(a: Json, b: Json): boolean {
  if (a !== null && b !== null && (typeof a !== typeof b || typeof a === 'object')) throw incomparable(a, b);
  return a === b;
}

function compare(a: Json, b: Json): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'bigint' && typeof b === 'bigint') return Number(a - b);
  throw incomparable(a, b);
}

function incomparable(a: GoValue, b: GoValue): NoAnswerError {
  return new NoAnswerError(`${describeKind(a)} cannot be compared with ${describeKind(b)}`);
}

function lengthOf(value: Json): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  return (isObject(value) ? Object.keys(value) : argument('slice', value)).length;
}

function itemAt(collection: Json, key: Json): Json {
  if (isObject(collection)) return own(collection, argument('string', key)) ?? (isStringMap(collection) ? '' : null);
  if (typeof collection !== 'string' && !Array.isArray(collection))
    throw new NoAnswerError(`${describeKind(collection)} has no items`);
  const at = argument('int', key);
  if (at < 0 || at >= lengthOf(collection)) throw new NoAnswerError(`${at} is out of range`);
  return typeof collection === 'string' ? BigInt(Buffer.from(collection)[at]!) : collection[at]!;
}
