import { SourceText } from '../files/source-text.ts';
import { didYouMean } from '../util/suggest.ts';
import { mergeConflicts, withoutDirectives } from '../yaml/parse.ts';
import { sourced, writtenText, type Span } from '../yaml/sourced.ts';
import type { Binding, Body, Call, Expression, Let, PartialCall, Path, Statement, Text } from './ast.ts';
import { errorIn, type StatementError, type Findings } from './error.ts';
import { BRACE_HINT, HandlebarsFile, type SyntaxTrees } from './handlebars.ts';
import { checkLimit } from './limits.ts';
import { whitespaceTrimmer } from './whitespace.ts';

type Invocation = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

/** Gives what a file holds names that are unique in the whole template. */
interface Names {
  nextId(): number;
  ofPartial(written: string): string;
}

const BLOCKS = ['if', 'unless', 'each', 'with', 'let'];

/** Reads one file of a template. What is wrong goes to `findings` and is left out of the result. */
export function parseFile(source: SourceText, names: Names, findings: Findings, parsed?: SyntaxTrees): Body {
  const conflicts = mergeConflicts(source.text);
  for (const { message, hint, start, end } of conflicts)
    findings.report({ source, start, end }, 'template-syntax', message, hint);
  if (conflicts.length > 0) return [];
  try {
    // A partial's last line must not run into the line after its call.
    const text = source.text.endsWith('\n') ? source.text : `${source.text}\n`;
    const file = new HandlebarsFile(new SourceText(source.name, withoutDirectives(text)), parsed);
    return new StatementReader(file, names, findings).body(file.program);
  } catch (error) {
    findings.recover(error);
    return [];
  }
}

class StatementReader {
  readonly #file: HandlebarsFile;
  readonly #names: Names;
  readonly #findings: Findings;
  readonly #trim: (run: Span) => Span;

  constructor(file: HandlebarsFile, names: Names, findings: Findings) {
    this.#file = file;
    this.#names = names;
    this.#findings = findings;
    const written = this.#written(file.program, 0).sort((a, b) => a.start - b.start);
    this.#trim = whitespaceTrimmer(file.source.text, written);
  }

  body(program: hbs.AST.Program | undefined): Statement[] {
    return (program?.body ?? []).flatMap((node) => {
      try {
        return this.#statement(node);
      } catch (error) {
        this.#findings.recover(error);
        return [];
      }
    });
  }

  /** The runs of text, and the tags that write a value. */
  #written(program: hbs.AST.Program | undefined, depth: number): Span[] {
    return (program?.body ?? []).flatMap((node) => {
      if (node.type === 'ContentStatement') return this.#contentSpan(node as hbs.AST.ContentStatement);
      const span = this.#file.spanOf(node);
      if (node.type === 'MustacheStatement') return isSilent(node as hbs.AST.MustacheStatement) ? [] : span;
      if (node.type !== 'BlockStatement') return [];
      checkLimit('nesting', depth + 1, span);
      const { program, inverse } = node as hbs.AST.BlockStatement;
      return [...this.#written(program, depth + 1), ...this.#written(inverse, depth + 1)];
    });
  }

  /** Found by its text, since the parser's position takes in the backslash of `\{{`. */
  #contentSpan(node: hbs.AST.ContentStatement): Span {
    const { source, start: near } = this.#file.spanOf(node);
    const start = source.text.indexOf(node.value, near);
    return { source, start, end: start + node.value.length };
  }

  #statement(node: hbs.AST.Statement): Statement | Statement[] {
    const span = this.#file.spanOf(node);
    switch (node.type) {
      case 'CommentStatement':
        return [];
      case 'ContentStatement':
        return this.#texts(this.#trim(this.#contentSpan(node as hbs.AST.ContentStatement)));
      case 'MustacheStatement':
        return this.#tag(node as hbs.AST.MustacheStatement, span);
      case 'BlockStatement':
        return this.#block(node as hbs.AST.BlockStatement, span);
      case 'PartialStatement':
        return this.#partial(node as hbs.AST.PartialStatement, span);
      default:
        throw syntax(span, 'decorators and partial blocks are not supported', 'put the text in a file _name.hbs');
    }
  }

  #texts(span: Span): Text[] {
    let end = span.start;
    const texts = span.start === span.end ? [] : writtenText(span).split(/(?<=\n)(?=---\s)/);
    return texts.map((text) => {
      const start = end;
      end += text.length;
      return { kind: 'text', id: this.#names.nextId(), text, opensDocument: /^---\s/.test(text), ...span, start, end };
    });
  }

  #tag(node: hbs.AST.MustacheStatement, span: Span): Statement {
    if (!node.escaped) {
      throw syntax(span, 'triple braces are not needed: a value is never escaped', `use two braces; ${BRACE_HINT}`);
    }
    if (!hasArguments(node)) {
      return { kind: 'output', id: this.#names.nextId(), value: this.#expression(node.path, 0), ...span };
    }
    if (nameOf(node) === 'let') return this.#let(node, span);
    const call = this.#call(node, span, 0);
    if (call.name === 'fail') return { kind: 'fail', call, ...span };
    return { kind: 'output', id: this.#names.nextId(), value: call, ...span };
  }

  #block(node: hbs.AST.BlockStatement, whole: Span): Statement {
    if (whole.source.text.startsWith('{{{{', whole.start)) {
      throw syntax(whole, 'raw blocks are not supported', 'a literal {{ is \\{{');
    }
    const name = nameOf(node);
    const span = this.#file.spanOf(node.path);
    if (!BLOCKS.includes(name)) {
      const hint = didYouMean(name, BLOCKS) ?? `the blocks are ${BLOCKS.join(', ')}`;
      throw errorIn(span, 'unknown-helper', `there is no block #${name}`, hint);
    }
    const names = node.program?.blockParams ?? [];
    if (names.length > (name === 'each' ? 2 : name === 'with' ? 1 : 0)) {
      throw syntax(span, `too many names after "as" in #${name}`, '#each takes |item key|, and #with takes |item|');
    }
    const [body, otherwise] = [this.body(node.program), this.body(node.inverse)];
    if (name === 'let') {
      if (node.inverse) throw syntax(span, '#let has no else');
      return { kind: 'group', body: [this.#let(node, span), ...body], ...span };
    }
    if (node.params.length !== 1 || node.hash) {
      throw syntax(span, `#${name} takes one value`, `a helper goes in parentheses: {{#${name} (helper a b)}}`);
    }
    const subject = this.#expression(node.params[0]!, 0);
    if (name === 'each' || name === 'with') return { kind: name, subject, names, body, otherwise, ...span };
    if (name === 'unless') return { kind: 'if', subject, body: otherwise, otherwise: body, ...span };
    return { kind: 'if', subject, body, otherwise, ...span };
  }

  #let(node: Invocation, span: Span): Let {
    if (node.params.length > 0 || !node.hash) throw syntax(span, 'let takes only name=value pairs');
    return { kind: 'let', bindings: this.#bindings(node.hash, 0), ...span };
  }

  #partial(node: hbs.AST.PartialStatement, span: Span): PartialCall {
    const { text } = span.source;
    const indent = text.slice(text.lastIndexOf('\n', span.start) + 1, span.start);
    const after = text.slice(span.end, text.indexOf('\n', span.end));
    if ((indent + after).trim() !== '' || /^\{\{~|~\}\}$/.test(writtenText(span))) {
      throw syntax(
        span,
        'a partial must stand alone on its line',
        'put it on the next line, indented as its text should be',
      );
    }
    if (node.name.type === 'SubExpression')
      throw syntax(span, "a partial's name cannot be computed", 'choose with #if');
    if (node.params.length > 1) throw syntax(span, 'a partial takes one value, then name=value pairs');
    const context = node.params[0] && this.#expression(node.params[0], 0);
    const bindings = this.#bindings(node.hash, 0);
    return {
      kind: 'partial',
      name: this.#names.ofPartial(String(node.name.original)),
      context,
      bindings,
      indent,
      ...span,
    };
  }

  #bindings(hash: hbs.AST.Hash | undefined, depth: number): Binding[] {
    const seen = new Set<string>();
    return (hash?.pairs ?? []).map((pair) => {
      const span = this.#file.spanOf(pair);
      if (seen.has(pair.key)) this.#findings.report(span, 'duplicate-key', `${pair.key} is given twice`);
      seen.add(pair.key);
      return { name: pair.key, value: this.#expression(pair.value, depth), ...span };
    });
  }

  #expression(node: hbs.AST.Expression, depth: number): Expression {
    const span = this.#file.spanOf(node);
    if (node.type === 'SubExpression') return this.#call(node as hbs.AST.SubExpression, span, depth + 1);
    if (node.type === 'PathExpression') return toPath(node as hbs.AST.PathExpression, span);
    if (node.type === 'UndefinedLiteral') return { kind: 'literal', value: undefined, ...span };
    const { value } = node as hbs.AST.StringLiteral | hbs.AST.NumberLiteral | hbs.AST.BooleanLiteral;
    const isRounded = typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(writtenText(span));
    return { kind: 'literal', value: sourced(isRounded ? BigInt(writtenText(span)) : value, span), ...span };
  }

  #call(node: Invocation, span: Span, depth: number): Call {
    checkLimit('nesting', depth, span);
    const args = node.params.map((param) => this.#expression(param, depth));
    return { kind: 'call', name: nameOf(node), args, options: this.#bindings(node.hash, depth), ...span };
  }
}

function toPath({ data, depth, parts }: hbs.AST.PathExpression, span: Span): Path {
  const isRelative = depth > 0 || parts.length === 0 || /^(this\b(?!-)|\.)/.test(writtenText(span));
  return { kind: 'path', from: data ? 'loop' : isRelative ? 'this' : 'name', up: depth, steps: parts, ...span };
}

function nameOf(node: Invocation): string {
  return String((node.path as { original?: string | number }).original);
}

/** Without arguments a name is always a value, so that a new helper cannot change an old template. */
function hasArguments(node: hbs.AST.MustacheStatement): boolean {
  return node.params.length > 0 || node.hash !== undefined;
}

function isSilent(node: hbs.AST.MustacheStatement): boolean {
  return hasArguments(node) && ['let', 'fail'].includes(nameOf(node));
}

function syntax(at: Span, message: string, hint?: string): StatementError {
  return errorIn(at, 'template-syntax', message, hint);
}
