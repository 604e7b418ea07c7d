import { exceeds } from '../files/capacity.ts';
import { MAX_DEPTH, tooDeep, tooManyValues } from './limits.ts';
import { ParseError, type ParsedYaml, type YamlNode, type YamlScalar } from './syntax.ts';

const SPACE = /[ \t\r\n]*/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const QUOTE_OR_ESCAPE = /"|\\./gs;

/** JSON values, one after another. Reading stops at the first problem. */
export function parseJsonStream(text: string): ParsedYaml {
  const reader = new JsonReader(text);
  const documents: YamlNode[] = [];
  try {
    while (reader.peek() !== undefined) documents.push(reader.value(0));
    return { documents, problems: [] };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { documents, problems: [error.problem] };
  }
}

class JsonReader {
  readonly #text: string;
  #at = 0;
  #values = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Moves to the next character that is not white space, and returns it. */
  peek(): string | undefined {
    this.#take(SPACE);
    return this.#text[this.#at];
  }

  value(depth: number): YamlNode {
    const first = this.peek();
    const start = this.#at;
    if (depth > MAX_DEPTH) throw new ParseError(tooDeep(start));
    if (exceeds('documentValues', ++this.#values)) throw new ParseError(tooManyValues(start, 'documentValues'));
    if (first === '"') return this.#string();
    if (first === '[')
      return { kind: 'list', items: this.#members(']', () => this.value(depth + 1)), start, end: this.#at };
    if (first === '{')
      return { kind: 'map', pairs: this.#members('}', () => this.#pair(depth + 1)), start, end: this.#at };
    const text = this.#take(LITERAL);
    if (text === undefined) throw this.#expected('a value');
    return { kind: 'scalar', text, plain: true, start, end: this.#at };
  }

  #members<T>(close: string, read: () => T): T[] {
    const members: T[] = [];
    this.#at++;
    if (this.#skip(close)) return members;
    do members.push(read());
    while (this.#skip(','));
    if (!this.#skip(close)) throw this.#expected(`a comma or ${close}`);
    return members;
  }

  #pair(depth: number): { key: YamlNode; value: YamlNode } {
    if (this.peek() !== '"') throw this.#expected('a key in double quotes');
    const key = this.#string();
    if (!this.#skip(':')) throw this.#expected('a colon');
    return { key, value: this.value(depth) };
  }

  #string(): YamlScalar {
    const start = this.#at++;
    let found: string | undefined;
    do found = this.#take(QUOTE_OR_ESCAPE);
    while (found !== undefined && found !== '"');
    try {
      // Like Go, which has no way to hold half of a surrogate pair.
      const text = (JSON.parse(this.#text.slice(start, this.#at)) as string).replace(/\p{Cs}/gu, '\ufffd');
      return { kind: 'scalar', text, plain: false, start, end: this.#at };
    } catch {
      const message = 'the string is not closed, or holds a line break or an escape that JSON does not allow';
      throw new ParseError({ message, start, end: this.#at });
    }
  }

  #skip(character: string): boolean {
    const found = this.peek() === character;
    if (found) this.#at++;
    return found;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match?.[0];
  }

  #expected(what: string): ParseError {
    return new ParseError({ message: `expected ${what} in this JSON`, start: this.#at, end: this.#at + 1 });
  }
}
