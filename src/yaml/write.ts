import type { Json, JsonObject, Scalar } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { quote } from './quote.ts';

/** One document, which kubectl and any YAML 1.1 or 1.2 reader read back as `value`. Equal values give equal bytes. */
export function writeYaml(value: Json): string {
  // At the top level, a block scalar's lines could be taken for document markers.
  if (typeof value === 'string') return `${quote(value)}\n`;
  // A string that grew by `+` would keep all its parts in memory.
  const parts: string[] = [];
  writeNode(parts, value, ' ', '\n');
  parts.push('\n');
  return parts.join('').slice(' '.length);
}

export function writeYamlStream(values: readonly Json[]): string {
  return values.map(writeYaml).join('---\n');
}

const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name', 'namespace'];
const RANKS = new Map(LEADING_KEYS.map((key, index) => [key, index - LEADING_KEYS.length]));

/** The order in which keys are written: those that identify an object, then the rest by code unit. */
export function canonicalKeys(object: JsonObject): string[] {
  const keys = Object.keys(object);
  // Most maps are small, and many are written in order.
  for (let index = 1; index < keys.length; index++)
    if (compareKeys(keys[index - 1]!, keys[index]!) > 0) return keys.sort(compareKeys);
  return keys;
}

function compareKeys(a: string, b: string): number {
  return (RANKS.get(a) ?? 0) - (RANKS.get(b) ?? 0) || (a < b ? -1 : 1);
}

/** Parsers look no further than 1,024 characters for a key's colon, unless `?` announces the key. */
const MAX_SIMPLE_KEY = 1000;

/**
 * Writes what follows a colon or dash. `opening` comes before the first entry of a map or list,
 * and `margin`, a line break with its indentation, before each further line.
 */
function writeNode(parts: string[], value: Json, opening: string, margin: string): void {
  if (typeof value === 'string')
    return void parts.push(' ', fitsBlock(value) ? writeBlock(value, margin) : writeString(value));
  if (typeof value !== 'object' || value === null) return void parts.push(' ', writeLiteral(value));
  const inner = indented(margin);
  const start = parts.length;
  if (Array.isArray(value)) {
    for (const item of value) {
      parts.push(parts.length === start ? opening : margin, '-');
      writeNode(parts, item, ' ', inner);
    }
  } else {
    for (const key of canonicalKeys(value)) {
      if (value[key] === undefined) continue;
      const name = writeString(key);
      parts.push(
        parts.length === start ? opening : margin,
        name.length > MAX_SIMPLE_KEY ? `? ${name}${margin}` : name,
        ':',
      );
      writeNode(parts, value[key], inner, inner);
    }
  }
  if (parts.length === start) parts.push(Array.isArray(value) ? ' []' : ' {}');
}

const indented = memoised((margin: string) => `${margin}  `);

function writeLiteral(value: Exclude<Scalar, string>): string {
  // YAML 1.1 takes 1e+21 for a string: its floats need a point.
  const text = String(value);
  return typeof value === 'number' && text.includes('e') ? text.replace(/^(-?\d)e/, '$1.0e') : text;
}

/** Keys and short values repeat from one object to the next. */
const shortFitsPlain = memoised(fitsPlain);

function writeString(text: string): string {
  return (text.length <= 256 ? shortFitsPlain(text) : fitsPlain(text)) ? text : quote(text);
}

/** Names, labels and images: text that needs none of the tests below. */
const COMMON_WORD = /^(?!e[\d_-])[a-z][\w./:@-]{4,}[\w./-]$/i;
const SYNTAX = /^(?:[\s?:,[\]{}#&*!|>'"%@`]|-(?:\s|$)|---|\.\.\.)|:\s|\s#|[\s:]$|[\t\n]/;
/** Characters that need an escape, or that are invisible without one. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff\u202a-\u202e\u2066-\u2069]/u;
/** What any reader might take for something other than a string, once underscores are dropped. */
const KEYWORD = /^(?:|~|=|<<|null|true|false|y|n|yes|no|on|off|[-+]?\.(?:inf|nan))$/i;
const NUMBER_OR_DATE = /^(?:[-+]?(?:[\d.:,]*(?:e[-+]?\d+)?|0x[\da-f]*|0[ob][-+]?\d*)$|\d{4}-\d\d?-\d\d?(?:$|[t\s]))/i;

function fitsPlain(text: string): boolean {
  if (COMMON_WORD.test(text)) return true;
  if (SYNTAX.test(text) || UNPRINTABLE.test(text)) return false;
  const bare = text.replaceAll('_', '');
  return !KEYWORD.test(bare) && !NUMBER_OR_DATE.test(bare);
}

/**
 * Text that starts with a space would need an indentation indicator. Text that ends with a blank line
 * would need `|+`, which loses that line when Argo CD cuts the output's final newline.
 */
function fitsBlock(text: string): boolean {
  if (!text.includes('\n') || !/^\n*\S/.test(text) || UNPRINTABLE.test(text)) return false;
  return /^[ \t]*\n?$/.test(text.slice(text.trimEnd().length));
}

function writeBlock(text: string, margin: string): string {
  const endsLine = text.endsWith('\n');
  const lines = `\n${endsLine ? text.slice(0, -1) : text}`;
  return (endsLine ? '|' : '|-') + lines.replace(/\n(?=[^\n])/g, margin);
}
