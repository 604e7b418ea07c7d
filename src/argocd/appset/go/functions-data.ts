import { Document, visit } from 'yaml';
import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import { isEqual, own, put, type Json, type JsonObject } from '../../../util/json.ts';
import { tryParseJson } from '../../../yaml/json-text.ts';
import { resolveScalar } from '../../../yaml/scalars.ts';
import { tooMuchWork } from '../budget.ts';
import { decoded, optionalList, optionalMap, parseData } from '../data.ts';
import { show, toJson } from './print.ts';
import { argument, fn, variadic, type Functions } from './signature.ts';
import { compareText, isTrue, kindOf, sortedEntries } from './value.ts';

const MAX_SEQUENCE = 1_000_000;
/** Timestamps and base-60 numbers. kubectl reads them as strings, but go-yaml quotes them for other parsers. */
const TIME = /^(\d{4}-\d\d?-\d\d?([Tt ]\d.*)?|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?)$/;

/** Sprig's and Argo CD's functions of defaults, lists, dicts, integers and encodings. */
export const DATA: Functions = {
  default: variadic(1, ([fallback, value]) => (isTrue(value) ? value : fallback)),
  empty: fn(['any'], (value) => !isTrue(value)),
  coalesce: variadic(0, (args) => args.find(isTrue)),
  all: variadic(0, (args) => args.every(isTrue)),
  any: variadic(0, (args) => args.some(isTrue)),
  ternary: fn(['any', 'any', 'bool'], (yes, no, condition) => (condition ? yes : no)),
  kindIs: fn(['string', 'any'], (kind, value) => kind === kindOf(value)),
  fail: fn(['string'], (message) => {
    throw new NoAnswerError(message);
  }),

  list: variadic(0, (args) => args),
  first: fn(['slice'], (list) => list[0]),
  last: fn(['slice'], (list) => list.at(-1)),
  rest: fn(['slice'], (list) => list.slice(1)),
  initial: fn(['slice'], (list) => list.slice(0, -1)),
  reverse: fn(['slice'], (list) => list.toReversed()),
  compact: fn(['slice'], (list) => list.filter(isTrue)),
  uniq: fn(['slice'], (list) => [...new Map(list.map((item) => [kindOf(item) + toJson(item), item])).values()]),
  append: fn(['slice', 'any'], (list, item) => [...list, item]),
  prepend: fn(['slice', 'any'], (list, item) => [item, ...list]),
  concat: variadic(0, (lists) => lists.flatMap((list) => argument('slice', list))),
  has: fn(['any', 'any'], (item, list) => argument('slice', list ?? []).some((it) => isSame(it, item))),
  without: variadic(1, ([list, ...unwanted]) =>
    argument('slice', list).filter((item) => !unwanted.some((it) => isSame(it, item))),
  ),
  slice: variadic(1, ([list, start = 0n, end]) => slice(argument('slice', list), start, end)),
  sortAlpha: fn(['any'], (list) => (list === null ? [show(list)] : stringsOf(list).sort(compareText))),
  join: fn(['string', 'any'], (separator, list) => stringsOf(list).join(separator)),
  until: fn(['int'], until),

  dict: variadic(0, dict),
  get: fn(['dict', 'string'], (map, key) => (Object.hasOwn(map, key) ? map[key] : '')),
  hasKey: fn(['dict', 'string'], (map, key) => Object.hasOwn(map, key)),
  set: fn(['dict', 'string', 'any'], (map, key, value) => {
    put(map, key, value);
    return map;
  }),
  // Sprig gives the keys in a random order, of which this is one.
  keys: variadic(0, (maps) => maps.flatMap((map) => sortedEntries(argument('dict', map ?? {})).map(([key]) => key))),
  pick: variadic(1, ([map, ...keys]) => filterKeys(argument('dict', map ?? {}), (key) => keys.includes(key))),
  omit: variadic(1, ([map, ...keys]) => filterKeys(argument('dict', map ?? {}), (key) => !keys.includes(key))),
  dig: variadic(3, (args) => dig(args.slice(0, -2), args.at(-2)!, args.at(-1)!)),

  int: fn(['any'], toInteger),
  atoi: fn(['string'], (text) => (/^[-+]?\d+$/.test(text) ? BigInt(text) : 0n)),
  add: variadic(0, (args) => wrapped(args.map(toInteger).reduce((a, b) => a + b, 0n))),
  add1: fn(['any'], (value) => wrapped(toInteger(value) + 1n)),
  sub: fn(['any', 'any'], (a, b) => wrapped(toInteger(a) - toInteger(b))),
  mul: variadic(1, (args) => args.map(toInteger).reduce((a, b) => wrapped(a * b))),
  div: fn(['any', 'any'], (a, b) => toInteger(a) / divisor(b)),
  mod: fn(['any', 'any'], (a, b) => toInteger(a) % divisor(b)),

  toString: fn(['any'], show),
  toJson: fn(['any'], toJson),
  fromJson: fn(['string'], (text) => decoded(tryParseJson(text) ?? null)),
  toYaml: fn(['any'], toYaml),
  fromYaml: fn(['string'], (text) => decoded(optionalMap(parseData(text, 'the text'), 'the text'))),
  fromYamlArray: fn(['string'], (text) => decoded(optionalList(parseData(text, 'the text'), 'the text'))),
};

/** To Go, the int 1 is not the float 1. */
function isSame(a: Json, b: Json): boolean {
  return kindOf(a) === kindOf(b) && isEqual(a, b);
}

function stringsOf(value: Json): string[] {
  return [value]
    .flat()
    .filter((item) => item !== null)
    .map(show);
}

function slice(list: Json[], start: Json, end: Json | undefined): Json {
  if (list.length === 0) return null;
  const [from, to] = [Number(toInteger(start)), end === undefined ? list.length : Number(toInteger(end))];
  if (from < 0 || from > to || to > list.length) throw new NoAnswerError(`${from} to ${to} is out of range`);
  return list.slice(from, to);
}

function until(end: number): bigint[] {
  if (Math.abs(end) > MAX_SEQUENCE) throw tooMuchWork();
  return Array.from({ length: Math.abs(end) }, (_, at) => BigInt(at * Math.sign(end)));
}

function dict(args: Json[]): JsonObject {
  const map: JsonObject = {};
  for (let at = 0; at < args.length; at += 2) put(map, show(args[at]), at + 1 < args.length ? args[at + 1]! : '');
  return map;
}

function filterKeys(map: JsonObject, isKept: (key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(map).filter(([key]) => isKept(key)));
}

function dig([key, ...deeper]: Json[], fallback: Json, map: Json): Json {
  const value = own(argument('dict', map), argument('string', key));
  if (value === undefined) return fallback;
  return deeper.length === 0 ? value : dig(deeper, fallback, value);
}

/** Sprig makes 0 of what is no number. Which other spellings it reads, such as `010`, depends on its version. */
function toInteger(value: Json): bigint {
  if (typeof value === 'number') return BigInt(Math.trunc(value));
  if (typeof value !== 'string') return typeof value === 'object' ? 0n : BigInt(value);
  if (/^[-+]?(0|[1-9]\d{0,17})$/.test(value)) return BigInt(value);
  if (/^[-+]?\d/.test(value)) throw new Unsupported('keelson makes an integer only of plain decimal digits');
  return 0n;
}

function wrapped(integer: bigint): bigint {
  return BigInt.asIntN(64, integer);
}

function divisor(value: Json): bigint {
  const integer = toInteger(value);
  if (integer === 0n) throw new NoAnswerError('division by zero');
  return integer;
}

/** YAML in Go's layout and not in keelson's own, since the text may become part of a field. Long lines are not folded. */
function toYaml(value: Json): string {
  // Go indents a block of text even where it is the whole document.
  if (typeof value === 'string') return toYaml([value]).slice('- '.length);
  const document = new Document(value, { aliasDuplicateObjects: false, sortMapEntries: true });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && looksLikeAnotherType(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ indentSeq: false, lineWidth: 0, singleQuote: true }).replace(/\n$/, '');
}

function looksLikeAnotherType(text: string): boolean {
  return TIME.test(text) || resolveScalar({ kind: 'scalar', text, plain: true, start: 0, end: 0 }) !== text;
}
