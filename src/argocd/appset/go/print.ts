import { Unsupported } from '../../../util/errors.ts';
import { isObject } from '../../../util/json.ts';
import { describeKind, isNil, kindOf, sortedEntries, type GoValue } from './value.ts';

/** Go's `%v`. */
export function show(value: GoValue): string {
  if (isNil(value)) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(show).join(' ')}]`;
  if (!isObject(value)) return typeof value === 'number' ? showFloat(value) : String(value);
  const entries = sortedEntries(value).map(([key, item]) => `${key}:${show(item)}`);
  return `map[${entries.join(' ')}]`;
}

function showFloat(value: number): string {
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-4 && size < 1e6);
  return isPlain ? String(value) : value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
}

/** Go's `Sprint`, which puts a space between two values if neither is a string. */
export function print(values: readonly GoValue[]): string {
  const isSpaced = (at: number): boolean =>
    at > 0 && typeof values[at] !== 'string' && typeof values[at - 1] !== 'string';
  return values.map((value, at) => (isSpaced(at) ? ' ' : '') + show(value)).join('');
}

/** The letters that follow a backslash in a Go string, and the characters that they stand for. */
export const ESCAPES = { letters: 'abfnrtv\\"', characters: '\x07\b\f\n\r\t\v\\"' };

/** Go's `%q`. */
export function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const letter = ESCAPES.letters[ESCAPES.characters.indexOf(character)];
    if (letter) return `\\${letter}`;
    const code = character.codePointAt(0)!;
    if (code < 0x80) return `\\x${hex(code, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return `"${escaped}"`;
}

/** Go's `json.Marshal`: sorted keys, and nothing that HTML would read as markup. */
export function toJson(value: GoValue): string {
  if (Array.isArray(value)) return `[${value.map(toJson).join(',')}]`;
  if (isObject(value)) {
    const entries = sortedEntries(value).map(([key, item]) => `${toJson(key)}:${toJson(item)}`);
    return `{${entries.join(',')}}`;
  }
  if (typeof value === 'bigint') return String(value);
  return JSON.stringify(value ?? null).replace(/[<>&\u2028\u2029]/g, (it) => `\\u${hex(it.charCodeAt(0), 4)}`);
}

function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}

/** Go's `Sprintf`, for the verbs that make names and versions. */
export function printf(format: string, values: readonly GoValue[]): string {
  let used = 0;
  const text = format.replace(
    /%([-0]?)(\d{0,4})(?:\.(\d{1,4}))?(.?)/gs,
    (directive, flag: string, width: string, precision: string | undefined, verb: string) => {
      if (verb === '%') return '%';
      const value = values[used++];
      const piece =
        used > values.length
          ? undefined
          : formatted(value, verb, precision === undefined ? undefined : Number(precision));
      if (piece === undefined) throw new Unsupported(`keelson's printf has no ${directive} for ${describeKind(value)}`);
      const room = Math.max(0, Number(width) - Array.from(piece).length);
      if (flag === '-') return piece + ' '.repeat(room);
      if (flag === '') return ' '.repeat(room) + piece;
      return piece.replace(typeof value === 'string' ? /^/ : /^-?/, (sign) => sign + '0'.repeat(room));
    },
  );
  if (used < values.length) throw new Unsupported(`printf ${quote(format)} is given more values than it prints`);
  return text;
}

function formatted(value: GoValue, verb: string, precision: number | undefined): string | undefined {
  if (typeof value === 'string' && /[svq]/.test(verb)) {
    const text = Array.from(value).slice(0, precision).join('');
    return verb === 'q' ? quote(text) : text;
  }
  if (typeof value === 'number' && verb === 'f') return fixed(value, precision ?? 6);
  if (precision !== undefined) return undefined;
  if (verb === 'v' || (verb === 't' && typeof value === 'boolean')) return show(value);
  if (typeof value === 'bigint' && /[dx]/.test(verb)) return value.toString(verb === 'd' ? 10 : 16);
  if (!/[sdq]/.test(verb)) return undefined;
  // For a value of the wrong type, Go prints an error marker and continues.
  if (isNil(value)) return `%!${verb}(<nil>)`;
  return typeof value === 'object' || typeof value === 'bigint'
    ? undefined
    : `%!${verb}(${kindOf(value)}=${show(value)})`;
}

/** `toFixed` rounds an exact half up, where Go rounds it to the even digit. */
function fixed(value: number, digits: number): string | undefined {
  if (digits >= 20 || Math.abs(value) >= 1e21) return undefined;
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const cut = value.toFixed(digits + 1).replace(/\.?5$/, '');
  return isHalf && /[02468]$/.test(cut) ? cut : value.toFixed(digits);
}
