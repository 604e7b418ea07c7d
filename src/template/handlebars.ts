import { parser, parseWithoutProcessing } from 'handlebars/dist/cjs/handlebars/compiler/base.js';
import type { SourceText } from '../files/source-text.ts';
import type { Span } from '../yaml/sourced.ts';
import { errorIn, type StatementError } from './error.ts';
import { checkLimit } from './limits.ts';

/** An approximate match of a tag, good enough to count nesting. */
const TAG = /\{\{~?!--.*?(?:--~?\}\}|$)|(?<!\\)\{\{.*?(?:\}\}|$)/gs;

export const BRACE_HINT = 'a closing brace after a tag needs a space, as in {a: {{x}} }, and a literal {{ is \\{{';

/** Handlebars' syntax trees, by the text that each was parsed from. */
export type SyntaxTrees = ReadonlyMap<string, hbs.AST.Program>;

/** A file as Handlebars parses it, with lines and columns turned into offsets. */
export class HandlebarsFile {
  readonly source: SourceText;
  readonly program: hbs.AST.Program;
  readonly #lineStarts: number[];

  /** Throws a `StatementError` for the first syntax error. */
  constructor(source: SourceText, parsed?: SyntaxTrees) {
    this.source = source;
    this.#lineStarts = [0, ...Array.from(source.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    this.program = parsed?.get(source.text) ?? this.#parse();
  }

  spanOf({ loc }: Pick<hbs.AST.Node, 'loc'>): Span {
    return { source: this.source, start: this.#offset(loc.start), end: this.#offset(loc.end) };
  }

  #parse(): hbs.AST.Program {
    checkNesting(this.source);
    try {
      return parseWithoutProcessing(this.source.text);
    } catch (error) {
      throw this.#explain(error as ParserError);
    }
  }

  #offset({ line, column }: hbs.AST.Position): number {
    return this.#lineStarts[line - 1]! + column;
  }

  #explain({ message, lineNumber, column = 0 }: ParserError): StatementError {
    const { source } = this;
    const problem = (start: number, width: number, text: string, hint?: string): StatementError =>
      errorIn({ source, start, end: start + width }, 'template-syntax', text, hint);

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

/** Checked before parsing, because the parser's time grows with the square of the depth. */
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
