import { isObject, type Json, type JsonObject, type Scalar } from '../json.ts';
import { canonicalKeys } from '../key-order.ts';
import { memoised } from '../memoised.ts';
import { quote } from './quote.ts';

/** One document, which kubectl and any YAML 1.1 or 1.2 reader read back as `value`. Equal values give equal bytes. */
export function writeYaml(value: Json): string {
  // At the top level, a block scalar's lines could be taken for document markers.
  return typeof value === 'string' ? `${quote(value)}\n` : `${writeNode(value, '\n')}\n`;
}

export function writeYamlStream(values: readonly Json[]): string {
  return values.map(writeYaml).join('---\n');
}

/** `margin` is what starts each further line of the node: a line break and its indentation. */
function writeNode(value: Json, margin: string): string {
  if (typeof value === 'string') return fitsBlock(value) ? writeBlock(value, margin) : writeString(value);
  if (Array.isArray(value)) return writeList(value, margin);
  return isObject(value) ? writeMap(value, margin) : writeLiteral(value);
}

function writeList(items: readonly Json[], margin: string): string {
  const inner = `${margin}  `;
  return items.map((item) => `- ${writeNode(item, inner)}`).join(margin) || '[]';
}

/** Readers look no further than 1,024 characters for a key's colon, unless `?` announces the key. */
const MAX_SIMPLE_KEY = 1000;

function writeMap(map: JsonObject, margin: string): string {
  const inner = `${margin}  `;
  let text = '';
  for (const key of canonicalKeys(map)) {
    const value = map[key];
    if (value === undefined) continue;
    const name = writeKey(key);
    if (text !== '') text += margin;
    text += name.length > MAX_SIMPLE_KEY ? `? ${name}${margin}:` : `${name}:`;
    const written = writeNode(value, inner);
    const isNested = typeof value === 'object' && value !== null && written !== '{}' && written !== '[]';
    text += (isNested ? inner : ' ') + written;
  }
  return text || '{}';
}

function writeLiteral(value: Exclude<Scalar, string>): string {
  // YAML 1.1 takes 1e+21 for a string: its floats need a point.
  return typeof value === 'number' ? String(value).replace(/^(-?\d)e/, '$1.0e') : String(value);
}

function writeString(text: string): string {
  return fitsPlain(text) ? text : quote(text);
}

const writeKey = memoised(writeString);

const COMMON_WORD = /^[a-z][\w./-]{5,}$/i;
const SYNTAX = /^(?:[\s?:,[\]{}#&*!|>'"%@`]|-(?:\s|$)|---|\.\.\.)|:\s|\s#|[\s:]$|[\t\n]/;
/** Characters that need an escape, or that are invisible without one. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff\u202a-\u202e\u2066-\u2069]/u;
/** What any reader might take for something other than a string, once underscores are dropped. */
const KEYWORD = /^(?:|~|=|<<|null|true|false|y|n|yes|no|on|off|[-+]?\.(?:inf|nan))$/i;
const NUMBER_OR_DATE = /^(?:[-+]?(?:[\d.:,]*(?:e[-+]?\d+)?|0x[\da-f]*|0[ob][-+]?\d*)$|\d{4}-\d\d?-\d\d?(?:$|[t\s]))/i;

function fitsPlain(text: string): boolean {
  if (COMMON_WORD.test(text) && !/^e[\d_-]/i.test(text)) return true;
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
  const lines = (endsLine ? text.slice(0, -1) : text).split('\n');
  return (endsLine ? '|' : '|-') + lines.map((line) => (line === '' ? '\n' : margin + line)).join('');
}
