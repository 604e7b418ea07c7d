// Handlebars' own parser would take longer over the built-in templates than all the rest of their render.
// This one knows only the tags that people commonly write. It never reports a mistake: it gives up.
import { giveUp, unlessGivenUp } from '../util/give-up.ts';
import { own } from '../util/json.ts';

type Node = hbs.AST.Node & Record<string, unknown>;
type Literal = { type: string; value: unknown };

const WORD = /[A-Za-z_$][\w$-]*/.source;
const STEP = `(?!(?:this|true|false|null|undefined)(?![\\w$-]))${WORD}`;
const ENDS = /(?=[\s)~}])/.source;

const OPENER = /\{\{~?(?:[#/>!]|\s*else\b)?/y;
const CLOSER = /\s*~?\}\}(?!\})/y;
const COMMENT_REST = /(?=--)[^]*?--~?\}\}|(?!--)[^]*?\}\}/y;
const PATH = new RegExp(`(?:(?:@?(?:\\.\\./)*|this\\.|\\./)${STEP}(?:\\.${STEP})*|this)${ENDS}`, 'y');
const STRING = /"(?:\\"|[^"])*"|'(?:\\'|[^'])*'/y;
const NUMBER = new RegExp(`-?\\d+(?:\\.\\d+)?${ENDS}`, 'y');
const KEYWORD = new RegExp(`(?:true|false|null|undefined)${ENDS}`, 'y');
const KEY = new RegExp(`${WORD}=`, 'y');
const BLOCK_NAMES = new RegExp(`as \\|${STEP}(?: ${STEP})*\\|`, 'y');
const SPACE = /\s+/y;

const KEYWORDS: Record<string, Literal> = {
  true: { type: 'BooleanLiteral', value: true },
  false: { type: 'BooleanLiteral', value: false },
  null: { type: 'NullLiteral', value: null },
  undefined: { type: 'UndefinedLiteral', value: undefined },
};

/** Both are well short of the limits in `limits.ts`. */
const MAX_DEPTH = 40;
const MAX_TAGS = 10_000;

/**
 * The parts of Handlebars' syntax tree that keelson reads. Every position is on line 1, so its column is its offset.
 * Undefined if the text is wrong, or holds escapes, triple braces, `[keys]` or anything else that is rare.
 */
export function parseFast(text: string): hbs.AST.Program | undefined {
  if (/[\r\0]|\\\{\{/.test(text)) return undefined;
  return unlessGivenUp(() => new TagReader(text).file() as hbs.AST.Program);
}

class TagReader {
  readonly #text: string;
  #at = 0;
  #tags = 0;
  /** Where the latest tag starts, and the sign or word after its braces; `end` at the end of the text. */
  #tagStart = 0;
  #sign = '';

  constructor(text: string) {
    this.#text = text;
  }

  file(): object {
    const body = this.#body(0);
    return this.#sign === 'end' ? { body } : giveUp();
  }

  /** Stops after the opener of an `else` or a closing tag, or at the end. */
  #body(depth: number): Node[] {
    const body: Node[] = [];
    for (;;) {
      const from = this.#at;
      const tag = this.#text.indexOf('{{', from);
      this.#at = this.#tagStart = tag < 0 ? this.#text.length : tag;
      if (this.#at > from)
        body.push({ type: 'ContentStatement', value: this.#text.slice(from, this.#at), loc: this.#since(from) });
      this.#sign = tag < 0 ? 'end' : this.#take(OPENER)!.replace(/^\{\{~?\s*/, '');
      if (this.#sign === 'end' || this.#sign === 'else' || this.#sign === '/') return body;
      if (++this.#tags > MAX_TAGS) giveUp();
      body.push(this.#statement(depth));
    }
  }

  #statement(depth: number): Node {
    const start = this.#tagStart;
    const sign = this.#sign;
    if (sign === '!') {
      if (!this.#take(COMMENT_REST)) giveUp();
      return { type: 'CommentStatement', loc: this.#since(start) };
    }
    if (sign === '#') {
      const block = this.#block(depth + 1);
      this.#take(SPACE);
      if (this.#sign !== '/' || (this.#take(PATH) ?? giveUp()) !== (block.path as Node).original) giveUp();
      this.#close();
      return block;
    }
    const { path, params, hash } = this.#call(depth);
    this.#close();
    const loc = this.#since(start);
    if (sign === '') return { type: 'MustacheStatement', path, params, hash, escaped: true, loc };
    return { type: 'PartialStatement', name: path, params, hash, loc };
  }

  /** Reads up to the opener of its closing tag. Its own place is that of its opening tag. */
  #block(depth: number): Node {
    const start = this.#tagStart;
    const { path, params, hash } = this.#call(depth);
    const blockParams = this.#take(BLOCK_NAMES)?.slice('as |'.length, -1).split(' ');
    this.#close();
    const loc = this.#since(start);
    const program = { body: this.#body(depth), blockParams };
    const inverse = this.#sign === 'else' ? { body: this.#otherwise(depth) } : undefined;
    return { type: 'BlockStatement', path, params, hash, program, inverse, loc };
  }

  #otherwise(depth: number): Node[] {
    if (this.#take(CLOSER)) return this.#body(depth);
    return this.#take(SPACE) ? [this.#block(depth + 1)] : giveUp();
  }

  #call(depth: number): { path: Node; params: Node[]; hash: { pairs: Node[] } | undefined } {
    if (depth > MAX_DEPTH) giveUp();
    this.#take(SPACE);
    const path = this.#path() ?? this.#literal();
    const params: Node[] = [];
    const pairs: Node[] = [];
    while (this.#take(SPACE) && !'~})'.includes(this.#text[this.#at]!) && !this.#text.startsWith('as |', this.#at)) {
      const start = this.#at;
      const key = this.#take(KEY)?.slice(0, -1);
      const value = this.#expression(depth);
      if (key !== undefined) pairs.push({ type: 'HashPair', key, value, loc: this.#since(start) });
      else if (pairs.length === 0) params.push(value);
      else giveUp();
    }
    return { path, params, hash: pairs.length > 0 ? { pairs } : undefined };
  }

  #expression(depth: number): Node {
    const start = this.#at;
    if (this.#text[start] !== '(') return this.#path() ?? this.#literal();
    this.#at++;
    const { path, params, hash } = this.#call(depth + 1);
    if (this.#text[this.#at++] !== ')') giveUp();
    return { type: 'SubExpression', path, params, hash, loc: this.#since(start) };
  }

  #path(): Node | undefined {
    const start = this.#at;
    const original = this.#take(PATH);
    if (original === undefined) return undefined;
    const steps = original.replace('@', '').split('/');
    const parts = steps.pop()!.split('.');
    if (parts[0] === 'this') parts.shift();
    const depth = steps[0] === '..' ? steps.length : 0;
    return { type: 'PathExpression', data: original[0] === '@', depth, parts, original, loc: this.#since(start) };
  }

  #literal(): Node {
    const start = this.#at;
    const { type, value } = literalOf(this.#take(STRING) ?? this.#take(KEYWORD) ?? this.#take(NUMBER) ?? giveUp());
    return { type, value, original: value, loc: this.#since(start) };
  }

  #close(): void {
    if (!this.#take(CLOSER)) giveUp();
  }

  #since(start: number): hbs.AST.SourceLocation {
    return { source: '', start: { line: 1, column: start }, end: { line: 1, column: this.#at } };
  }

  #take(pattern: RegExp): string | undefined {
    const start = (pattern.lastIndex = this.#at);
    if (!pattern.test(this.#text)) return undefined;
    return this.#text.slice(start, (this.#at = pattern.lastIndex));
  }
}

function literalOf(written: string): Literal {
  const quote = written[0];
  if (quote === '"' || quote === "'")
    return { type: 'StringLiteral', value: written.slice(1, -1).replaceAll(`\\${quote}`, quote) };
  return own(KEYWORDS, written) ?? { type: 'NumberLiteral', value: Number(written) };
}
