import type { Json, JsonObject, Scalar } from '../json.ts';
import { canonicalKeys } from '../key-order.ts';
import { memoised } from '../memoised.ts';
import { quote } from './quote.ts';

/** One document, which kubectl and any YAML 1.1 or 1.2 reader read back as `value`. Equal values give equal bytes. */
export function writeYaml(value: Json): string {
  return new Writer().document(value);
}

export function writeYamlStream(values: readonly Json[]): string {
  const writer = new Writer();
  return values.map((value) => writer.document(value)).join('---\n');
}

/** Readers look no further than 1,024 characters for a key's colon, unless `?` announces the key. */
const MAX_SIMPLE_KEY = 1000;

/** `margin` is what starts each further line of a node: a line break and its indentation. */
class Writer {
  /** Joined once for each document. A string that grew by `+` would keep all its parts until the end of the stream. */
  #parts: string[] = [];
  readonly #inline = memoised(writeString);
  readonly #indented = memoised((margin: string) => `${margin}  `);

  document(value: Json): string {
    // At the top level, a block scalar's lines could be taken for document markers.
    if (typeof value === 'string') return `${quote(value)}\n`;
    this.#parts = [];
    this.#entry('', '', value, '\n');
    this.#parts.push('\n');
    return this.#parts.join('');
  }

  /** Writes `beforeScalar` or `beforeBlock`, whichever the value calls for, and then the value. */
  #entry(beforeScalar: string, beforeBlock: string, value: Json, margin: string): void {
    if (typeof value === 'string')
      this.#parts.push(beforeScalar, fitsBlock(value) ? writeBlock(value, margin) : this.#inline(value));
    else if (typeof value !== 'object' || value === null) this.#parts.push(beforeScalar, writeLiteral(value));
    else if (Array.isArray(value)) {
      if (!this.#list(beforeBlock, value, margin)) this.#parts.push(beforeScalar, '[]');
    } else if (!this.#map(beforeBlock, value, margin)) this.#parts.push(beforeScalar, '{}');
  }

  /** False if it is empty. */
  #list(before: string, items: readonly Json[], margin: string): boolean {
    const inner = this.#indented(margin);
    for (let index = 0; index < items.length; index++) {
      this.#parts.push(index === 0 ? before : margin);
      this.#entry('- ', '- ', items[index]!, inner);
    }
    return items.length > 0;
  }

  /** False if it is empty. */
  #map(before: string, map: JsonObject, margin: string): boolean {
    const inner = this.#indented(margin);
    const keys = canonicalKeys(map);
    let hasEntries = false;
    for (let index = 0; index < keys.length; index++) {
      const value = map[keys[index]!];
      if (value === undefined) continue;
      const name = this.#inline(keys[index]!);
      this.#parts.push(hasEntries ? margin : before, name.length > MAX_SIMPLE_KEY ? `? ${name}${margin}` : name, ':');
      this.#entry(' ', inner, value, inner);
      hasEntries = true;
    }
    return hasEntries;
  }
}

function writeLiteral(value: Exclude<Scalar, string>): string {
  // YAML 1.1 takes 1e+21 for a string: its floats need a point.
  const text = String(value);
  return typeof value === 'number' && text.includes('e') ? text.replace(/^(-?\d)e/, '$1.0e') : text;
}

function writeString(text: string): string {
  return fitsPlain(text) ? text : quote(text);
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
  const lines = (endsLine ? text.slice(0, -1) : text).split('\n');
  return (endsLine ? '|' : '|-') + lines.map((line) => (line === '' ? '\n' : margin + line)).join('');
}
