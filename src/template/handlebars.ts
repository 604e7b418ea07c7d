import { createRequire } from 'node:module';
import type * as Handlebars from 'handlebars/dist/cjs/handlebars/compiler/base.js';
import type { SourceText } from '../files/source-text.ts';
import type { Span } from '../yaml/sourced.ts';
import { parseFast } from './fast-tags.ts';
import { fault, type Fault } from './faults.ts';
import { checkLimit } from './limits.ts';

/** Roughly a tag: enough to count brackets. The parser has the last word. */
const TAG = /\{\{~?!--.*?(?:--~?\}\}|$)|(?<!\\)\{\{.*?(?:\}\}|$)/gs;

export const BRACE_HINT = 'a closing brace after a tag needs a space, as in {a: {{x}} }, and a literal {{ is \\{{';

/** What Handlebars makes of a file, with its lines and columns turned into offsets. */
export class HandlebarsFile {
  readonly source: SourceText;
  readonly program: hbs.AST.Program;
  #lineStarts = [0];

  /** Throws a `Fault` for the first syntax error. `inFull` passes over the fast reader. */
  constructor(source: SourceText, { inFull = false } = {}) {
    this.source = source;
    this.program = (inFull ? undefined : parseFast(source.text)) ?? this.#parseInFull();
  }

  spanOf({ loc }: Pick<hbs.AST.Node, 'loc'>): Span {
    return { source: this.source, start: this.#offset(loc.start), end: this.#offset(loc.end) };
  }

  #parseInFull(): hbs.AST.Program {
    const { text } = this.source;
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    checkNesting(this.source);
    const { parser, parseWithoutProcessing } = createRequire(import.meta.url)(
      './handlebars-parser.cjs',
    ) as typeof Handlebars;
    try {
      return parseWithoutProcessing(text);
    } catch (error) {
      throw this.#explain(error as ParserError, parser);
    }
  }

  #offset({ line, column }: hbs.AST.Position): number {
    return this.#lineStarts[line - 1]! + column;
  }

  #explain({ message, lineNumber, column = 0 }: ParserError, parser: typeof Handlebars.parser): Fault {
    const { source } = this;
    const problem = (start: number, width: number, text: string, hint?: string): Fault =>
      fault({ source, start, end: start + width }, 'template-syntax', text, hint);

    if (lineNumber !== undefined) {
      const start = this.#offset({ line: lineNumber, column });
      const [, opened, closed] = /^(.*) doesn't match (.*) - \d+:\d+$/.exec(message) ?? [];
      if (opened === undefined) return problem(start, 1, 'this is not a path', 'this and ../ come first in a path');
      return problem(
        start,
        opened.length,
        `{{#${opened}}} is closed by {{/${closed}}}`,
        `close it with {{/${opened}}}`,
      );
    }

    const { matched, match } = parser.lexer;
    const start = matched.length - match.length;
    const token = /got '(\w+)'$/.exec(message)?.[1];
    const unclosed = token === 'EOF' ? unclosedBlock(source.text) : undefined;
    if (unclosed) {
      const [tag, , name] = unclosed;
      return problem(unclosed.index, tag.length, `{{#${name}}} is never closed`, `close it with {{/${name}}}`);
    }
    if (token === 'OPEN_ENDBLOCK') return problem(start, match.length, 'this closes a block that is not open');
    if (token === 'INVERSE' || token === 'OPEN_INVERSE_CHAIN') {
      return problem(start, match.length, 'this else belongs to no block');
    }
    if (token?.startsWith('CLOSE_') && match.startsWith('}')) {
      return problem(start, match.length, 'three closing braces in a row', BRACE_HINT);
    }
    const tagStart = Math.max(0, source.text.lastIndexOf('{{', start));
    const isHelm = /^\{\{-?\s*[.$]|^\{\{-\s/.test(source.text.slice(tagStart));
    const hint = isHelm ? 'values are written as {{values.name}}, and a literal {{ is \\{{' : BRACE_HINT;
    return problem(tagStart, start + match.length - tagStart, 'this tag cannot be read', hint);
  }
}

interface ParserError extends Error {
  lineNumber?: number;
  column?: number;
}

/** A first look at the tags, before parsing, because the parser's time grows with the square of their depth. */
function checkNesting(source: SourceText): void {
  const depths = [0];
  let tags = 0;
  for (const { 0: tag, index } of source.text.matchAll(TAG)) {
    const at = { source, start: index, end: index + tag.length };
    checkLimit('tags', ++tags, at);
    if (/^\{\{~?!/.test(tag)) continue;
    if (/^\{\{~?[#^]\s*[^\s~}]/.test(tag)) depths.push(depths.at(-1)! + 1);
    else if (/^\{\{~?\s*else\s+[^\s~}]/.test(tag)) depths.push(depths.pop()! + 1);
    else if (/^\{\{~?\//.test(tag) && depths.length > 1) depths.pop();
    let depth = depths.at(-1)!;
    for (const [token] of tag.matchAll(/"(?:\\"|[^"])*"|'(?:\\'|[^'])*'|[()]/g)) {
      if (token === '(') checkLimit('nesting', ++depth, at);
      else if (token === ')') depth--;
    }
    checkLimit('nesting', depths.at(-1)!, at);
  }
}

/** The innermost block that is open at the end of the text. The parser only says that the file ended. */
function unclosedBlock(text: string): RegExpExecArray | undefined {
  const open: RegExpExecArray[] = [];
  for (const tag of text.matchAll(/\{\{~?!--.*?(?:--~?\}\}|$)|(?<!\\)\{\{~?([#/])\s*([\w-]+)/gs)) {
    if (tag[1] === '#') open.push(tag);
    else if (tag[1] === '/') open.pop();
  }
  return open.at(-1);
}
