// The `yaml` package takes longer to load than a small render takes, and reads a tenth as fast as this does.
// This reader knows only the YAML that people and tools commonly write. It leaves the rest, and all errors, to the full parser.
import { blockText, fold, giveUp, unquote, UNSUPPORTED } from './fast-text.ts';
import type { YamlList, YamlMap, YamlNode, YamlScalar } from './syntax.ts';

const PLAIN_REST = /(?:[^:\s]+|:(?=\S)| +(?=[^\s#:]|:\S))*/y;
const PLAIN = new RegExp(/(?!\.\.\.)(?:[^-?:,[\]{}#&*!|>'"%@`\s]|[-?:](?=\S))/.source + PLAIN_REST.source, 'y');
const PLAIN_IN_FLOW =
  /(?!\.\.\.)(?:[^-?:,[\]{}#&*!|>'"%@`\s]|-(?=[\w.-]))(?:[^?:,[\]{}\s]+|:(?=[^?:,[\]{}\s])| +(?=[^?:,[\]{}#\s]))*/y;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/y;
const BLOCK_HEADER = /([|>])([-+]?)([1-9]?)([-+]?)(?: +#.*| *)\n/y;
const GAP_IN_FLOW = /(?:[ \n]+(?:#.*)?)*/y;

/** Both are well short of the limits that the full parser enforces. */
const MAX_DEPTH = 100;
const MAX_KEY = 1000;

/**
 * What `composeDocument` makes of a document that ends with a line break: its root, or none if it is empty.
 * Undefined if it is wrong, or holds anchors, tags, explicit keys, carriage returns or anything else that is rare.
 */
export function readFast(text: string, offset: number): YamlNode[] | undefined {
  if (text.includes('\r')) return undefined;
  try {
    return new FastReader(text, offset).document();
  } catch (error) {
    // A token of millions of characters overflows a regular expression's stack.
    if (error === UNSUPPORTED || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Whatever reads a block node leaves the reader on the next line that has content. `parent` is its parent's column. */
class FastReader {
  readonly #text: string;
  readonly #offset: number;
  #at = 0;
  /** The column of the key, dash or value that comes next; -1 at the end of the text. */
  #column = 0;

  constructor(text: string, offset: number) {
    this.#text = text;
    this.#offset = offset;
  }

  document(): YamlNode[] {
    this.#findContent();
    const roots = this.#column < 0 ? [] : [this.#block(-1, 0)];
    return this.#column < 0 ? roots : giveUp();
  }

  #block(parent: number, depth: number): YamlNode {
    if (depth > MAX_DEPTH) giveUp();
    if (this.#isAt('-')) return this.#list(depth);
    const first = this.#scalar(PLAIN);
    if (first && this.#isAt(':')) return this.#map(first, depth);
    return first ? this.#restOfScalar(first, parent) : this.#flowCollectionLine(depth);
  }

  #list(depth: number): YamlList {
    const column = this.#column;
    const start = this.#offset + this.#at;
    const items: YamlNode[] = [];
    do items.push(this.#item(column, depth + 1));
    while (this.#column === column && this.#isAt('-'));
    return { kind: 'list', items, start, end: items.at(-1)!.end };
  }

  #item(parent: number, depth: number): YamlNode {
    const dash = this.#at++;
    const next = this.#skipSpaces();
    if (next === '|' || next === '>') return this.#blockScalar(parent);
    if (next === '\n' || next === '#') return this.#below(parent, depth, false);
    this.#column += this.#at - dash;
    return this.#block(parent, depth);
  }

  #map(first: YamlScalar, depth: number): YamlMap {
    const column = this.#column;
    const pairs: { key: YamlNode; value: YamlNode }[] = [];
    for (let key = first; ; key = this.#scalar(PLAIN) ?? giveUp()) {
      if (!this.#isAt(':')) giveUp();
      this.#passColon(key);
      const value = this.#value(column, depth + 1);
      pairs.push({ key, value });
      if (this.#column !== column) return { kind: 'map', pairs, start: first.start, end: value.end };
    }
  }

  #value(parent: number, depth: number): YamlNode {
    const next = this.#skipSpaces();
    if (next === '|' || next === '>') return this.#blockScalar(parent);
    if (next === '\n' || next === '#') return this.#below(parent, depth, true);
    const scalar = this.#scalar(PLAIN);
    return scalar ? this.#restOfScalar(scalar, parent) : this.#flowCollectionLine(depth);
  }

  /** The value of a key or dash that ends its line. A list may stand in the very column of its key. */
  #below(parent: number, depth: number, isAfterKey: boolean): YamlNode {
    const here = this.#offset + this.#at;
    this.#endLine();
    const hasValue = this.#column > parent || (isAfterKey && this.#column === parent && this.#isAt('-'));
    if (!hasValue) return { kind: 'scalar', text: '', plain: true, start: here, end: here };
    const node = this.#block(parent, depth);
    // To the full parser, a comment above a scalar can change how far the scalar reaches.
    return node.kind === 'scalar' && this.#hasBetween('#', here, node.start) ? giveUp() : node;
  }

  /** A quoted scalar, or one line of a plain one. */
  #scalar(plainPattern: RegExp): YamlScalar | undefined {
    const start = this.#at;
    const plain = this.#skip(plainPattern);
    if (!plain && !this.#skip(QUOTED)) return undefined;
    const written = this.#text.slice(start, this.#at);
    const text = plain ? written : unquote(written);
    return { kind: 'scalar', text, plain, start: this.#offset + start, end: this.#offset + this.#at };
  }

  /** A plain scalar goes on over the lines that are indented more than its parent. */
  #restOfScalar(scalar: YamlScalar, parent: number): YamlScalar {
    let end = this.#at;
    this.#endLine();
    if (this.#column <= parent || !scalar.plain) return scalar;
    while (this.#column > parent) {
      if (this.#column === 0 || this.#text.slice(end, this.#at).includes('#')) giveUp();
      this.#skip(PLAIN_REST);
      end = this.#at;
      this.#endLine();
    }
    return { ...scalar, text: fold(this.#text.slice(scalar.start - this.#offset, end)), end: this.#offset + end };
  }

  #blockScalar(parent: number): YamlScalar {
    const start = this.#offset + this.#at;
    BLOCK_HEADER.lastIndex = this.#at;
    const [header, style, before, digit, after] = BLOCK_HEADER.exec(this.#text) ?? giveUp();
    if (before && after) giveUp();
    this.#at += header.length;
    const lines = this.#blockLines(parent, digit ? parent + Number(digit) : undefined);
    const text = blockText(lines, style === '>', before || after!);
    const end = this.#offset + this.#at;
    this.#findContent();
    return { kind: 'scalar', text, plain: false, start, end };
  }

  /** A block scalar's lines without their indentation. Unless `margin` is stated, the first line of text sets it. */
  #blockLines(parent: number, margin: number | undefined): string[] {
    const lines: string[] = [];
    let widestBlank = 0;
    while (this.#at < this.#text.length) {
      const start = this.#at;
      const first = this.#skipSpaces();
      const indent = this.#at - start;
      if (first === '\n') widestBlank = Math.max(widestBlank, indent);
      else if (indent < (margin ?? parent + 1)) {
        this.#at = start;
        break;
      } else if (margin === undefined) margin = first === '\t' || widestBlank > indent ? giveUp() : indent;
      const end = this.#text.indexOf('\n', this.#at);
      lines.push(this.#text.slice(start + (margin ?? indent), end));
      this.#at = end + 1;
    }
    return widestBlank > 0 && margin !== undefined && lines.every((line) => line === '') ? giveUp() : lines;
  }

  #flowCollectionLine(depth: number): YamlNode {
    const collection = this.#flowCollection(depth);
    this.#endLine();
    return collection;
  }

  #flowCollection(depth: number): YamlNode {
    if (depth > MAX_DEPTH) giveUp();
    const start = this.#offset + this.#at;
    const opener = this.#text[this.#at++];
    if (opener === '[') {
      const items = this.#flowEntries(']', () => this.#flowNode(depth + 1));
      return { kind: 'list', items, start, end: this.#offset + this.#at };
    }
    if (opener !== '{') giveUp();
    const pairs = this.#flowEntries('}', () => this.#flowPair(depth + 1));
    return { kind: 'map', pairs, start, end: this.#offset + this.#at };
  }

  #flowEntries<T>(closer: string, read: () => T): T[] {
    const entries: T[] = [];
    while (this.#skipGap() !== closer) {
      entries.push(read());
      const next = this.#skipGap();
      if (next === ',') this.#at++;
      else if (next !== closer) giveUp();
    }
    this.#at++;
    return entries;
  }

  #flowPair(depth: number): { key: YamlNode; value: YamlNode } {
    const key = this.#scalar(PLAIN_IN_FLOW) ?? giveUp();
    if (key.plain ? !this.#isAt(':') : this.#text[this.#at] !== ':') giveUp();
    this.#passColon(key);
    this.#skipGap();
    return { key, value: this.#flowNode(depth) };
  }

  #flowNode(depth: number): YamlNode {
    return this.#scalar(PLAIN_IN_FLOW) ?? this.#flowCollection(depth);
  }

  #passColon({ start, end, plain }: YamlScalar): void {
    if (end - start > MAX_KEY || (!plain && this.#hasBetween('\n', start, end))) giveUp();
    this.#at++;
  }

  #hasBetween(character: string, start: number, end: number): boolean {
    return this.#text.slice(start - this.#offset, end - this.#offset).includes(character);
  }

  /** Whether a dash or colon comes next, with the blank after it that makes it syntax. */
  #isAt(indicator: string): boolean {
    if (this.#text[this.#at] !== indicator) return false;
    const next = this.#text[this.#at + 1];
    return next === ' ' || next === '\n';
  }

  #endLine(): void {
    const next = this.#skipSpaces();
    if (next !== '\n' && (next !== '#' || this.#text[this.#at - 1] !== ' ')) giveUp();
    this.#at = next === '\n' ? this.#at + 1 : this.#text.indexOf('\n', this.#at) + 1;
    this.#findContent();
  }

  /** From the start of a line, passes blank lines and comments. */
  #findContent(): void {
    while (this.#at < this.#text.length) {
      const start = this.#at;
      const first = this.#skipSpaces();
      this.#column = this.#at - start;
      if (first !== '\n' && first !== '#') return;
      this.#at = this.#text.indexOf('\n', this.#at) + 1;
    }
    this.#column = -1;
  }

  #skipSpaces(): string | undefined {
    while (this.#text[this.#at] === ' ') this.#at++;
    return this.#text[this.#at];
  }

  #skipGap(): string | undefined {
    this.#skip(GAP_IN_FLOW);
    return this.#text[this.#at];
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    const found = pattern.test(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }
}
