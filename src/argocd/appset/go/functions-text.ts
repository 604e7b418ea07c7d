import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { NoAnswerError } from '../../../util/errors.ts';
import type { Json } from '../../../util/json.ts';
import { normalize, slugify } from '../names.ts';
import { quote, show } from './print.ts';
import { argument, fn, variadic, type Functions, type TemplateFunction } from './signature.ts';
import { asStringMap } from './value.ts';

/** Sprig's and Argo CD's functions of strings. */
export const TEXT: Functions = {
  lower: fn(['string'], (text) => text.replace(/./gsu, (it) => Array.from(it.toLowerCase())[0]!)),
  upper: fn(['string'], (text) => text.replace(/./gsu, upper)),
  title: fn(['string'], (text) => text.replace(/(?<=^|\s|(?!\w)\p{ASCII})./gsu, upper)),
  trim: fn(['string'], (text) => trim(text, (character) => /\p{White_Space}/u.test(character))),
  trimAll: fn(['string', 'string'], (unwanted, text) => trim(text, (character) => unwanted.includes(character))),
  trimPrefix: fn(['string', 'string'], (prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: fn(['string', 'string'], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  nospace: fn(['string'], (text) => text.replace(/\p{White_Space}/gu, '')),
  trunc: fn(['int', 'string'], (length, text) => (length < 0 ? bytes(text, length) : bytes(text, 0, length))),
  substr: fn(['int', 'int', 'string'], substring),
  replace: fn(['string', 'string', 'string'], (old, fresh, text) =>
    (old === '' ? ['', ...split('', text), ''] : text.split(old)).join(fresh),
  ),
  repeat: fn(['int', 'string'], repeat),
  contains: fn(['string', 'string'], (part, text) => text.includes(part)),
  hasPrefix: fn(['string', 'string'], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn(['string', 'string'], (suffix, text) => text.endsWith(suffix)),
  splitList: fn(['string', 'string'], split),
  split: fn(['string', 'string'], (separator, text) =>
    asStringMap(Object.fromEntries(split(separator, text).map((part, at) => [`_${at}`, part]))),
  ),
  cat: variadic(0, (args) => words(args, (text) => text)),
  quote: variadic(0, (args) => words(args, quote)),
  squote: variadic(0, (args) => words(args, (text) => `'${text}'`)),
  indent: fn(['int', 'string'], indent),
  nindent: fn(['int', 'string'], (width, text) => `\n${indent(width, text)}`),

  base: fn(['string'], (path) => posix.basename(path) || (path ? '/' : '.')),
  dir: fn(['string'], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  ext: fn(['string'], (path) => /\.[^./]*$/.exec(path)?.[0] ?? ''),
  clean: fn(['string'], clean),

  b64enc: fn(['string'], (text) => Buffer.from(text).toString('base64')),
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
  sha512sum: digest('sha512'),

  normalize: fn(['string'], normalize),
  slugify: variadic(1, (args) => {
    const [length = 50n, keepsWords = true] = args.slice(0, -1);
    return slugify(argument('string', args.at(-1)), argument('int', length), argument('bool', keepsWords));
  }),
};

/** Go maps one character to one, so `ß` does not become `SS`. */
function upper(character: string): string {
  const capital = character.toUpperCase();
  return capital.length === character.length ? capital : character;
}

function trim(text: string, isUnwanted: (character: string) => boolean): string {
  const characters = Array.from(text);
  const isKept = (character: string): boolean => !isUnwanted(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('');
}

function bytes(text: string, start: number, end?: number): string {
  return Buffer.from(text).subarray(start, end).toString();
}

function substring(start: number, end: number, text: string): string {
  const length = Buffer.byteLength(text);
  const to = start >= 0 && (end < 0 || end > length) ? length : end;
  const from = Math.max(start, 0);
  if (from > to || to > length) throw new NoAnswerError(`${start} to ${end} is out of range`);
  return bytes(text, from, to);
}

function repeat(count: number, text: string): string {
  if (count < 0) throw new NoAnswerError('the count is negative');
  return text.repeat(count);
}

function split(separator: string, text: string): string[] {
  return separator === '' ? Array.from(text) : text.split(separator);
}

function words(values: Json[], format: (text: string) => string): string {
  return values
    .filter((value) => value !== null)
    .map((value) => format(show(value)))
    .join(' ');
}

function indent(width: number, text: string): string {
  const margin = repeat(width, ' ');
  return margin + text.replaceAll('\n', `\n${margin}`);
}

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/s, '');
}

function digest(algorithm: string): TemplateFunction {
  return fn(['string'], (text) => createHash(algorithm).update(text).digest('hex'));
}
