import type { Json, JsonObject, Scalar } from '../util/json.ts';
import { canonicalKeys } from './key-order.ts';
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

/** Longer text seldom repeats, and V8 files the very longest by length alone. */
const LONGEST_REMEMBERED = 256;

/** What starts each further line of a node: a line break and its indentation. */
class Margin {
  readonly text: string;
  #inner: Margin | undefined;

  constructor(text: string) {
    this.text = text;
  }

  get inner(): Margin {
    return (this.#inner ??= new Margin(`${this.text}  `));
  }
}

const TOP = new Margin('\n');

class Writer {
  /** Joined once for each document. A string that grew by `+` would keep all its parts until the end of the stream. */
  #parts: string[] = [];
  /** By key, with its colon. */
  readonly #keys = new Map<string, string>();
  /** By text, with the space before it. */
  readonly #strings = new Map<string, string>();

  document(value: Json): string {
    // At the top level, a block scalar's lines could be taken for document markers.
    if (typeof value === 'string') return `${quote(value)}\n`;
    this.#parts = [];
    this.#node(value, ' ', TOP);
    this.#parts.push('\n');
    return this.#parts.join('').slice(' '.length);
  }

  /** Writes what follows a colon or dash. `opening` comes before the first entry of a map or list, and a space before anything else. */
  #node(value: Json, opening: string, margin: Margin): void {
    if (typeof value === 'string') this.#parts.push(this.#strings.get(value) ?? this.#string(value, margin));
    else if (typeof value !== 'object' || value === null) this.#parts.push(` ${writeLiteral(value)}`);
    else if (Array.isArray(value)) this.#list(value, opening, margin);
    else this.#map(value, opening, margin);
  }

  #list(items: readonly Json[], opening: string, { text, inner }: Margin): void {
    if (items.length === 0) this.#parts.push(' []');
    for (let index = 0; index < items.length; index++) {
      this.#parts.push(index === 0 ? opening : text, '-');
      this.#node(items[index]!, ' ', inner);
    }
  }

  #map(map: JsonObject, opening: string, { text, inner }: Margin): void {
    const keys = canonicalKeys(map);
    let isEmpty = true;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      const value = map[key];
      if (value === undefined) continue;
      this.#parts.push(isEmpty ? opening : text, this.#keys.get(key) ?? this.#key(key, text));
      this.#node(value, inner.text, inner);
      isEmpty = false;
    }
    if (isEmpty) this.#parts.push(' {}');
  }

  #key(key: string, margin: string): string {
    const name = writeString(key);
    if (name.length > MAX_SIMPLE_KEY) return `? ${name}${margin}:`;
    return this.#keys.set(key, `${name}:`).get(key)!;
  }

  #string(text: string, margin: Margin): string {
    if (fitsBlock(text)) return ` ${writeBlock(text, margin.text)}`;
    const written = ` ${writeString(text)}`;
    if (text.length <= LONGEST_REMEMBERED) this.#strings.set(text, written);
    return written;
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
  const lines = `\n${endsLine ? text.slice(0, -1) : text}`;
  return (endsLine ? '|' : '|-') + lines.replace(/\n(?=[^\n])/g, margin);
}
