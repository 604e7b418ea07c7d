import { CST, Lexer } from 'yaml';
import { exceeds } from '../files/capacity.ts';
import { tooManyValues, tooMuchQuotedText } from './limits.ts';
import { ParseError } from './syntax.ts';

export interface Token {
  readonly type: CST.TokenType | 'plain' | 'block-text' | null;
  readonly source: string;
  readonly start: number;
  /** Between brackets or braces. */
  readonly inFlow: boolean;
  /** The column that a line must reach to continue the value that the token is in. */
  readonly margin: number;
}

/** The private parts of the lexer that are needed to relax it. test/yaml/kubectl.test.js fails if they change. */
interface LexerInternals extends Pick<Lexer, 'lex'> {
  indentNext: number;
  blockScalarKeep: boolean;
  parseBlockScalar(): Generator<string, unknown>;
  parseQuotedScalar(): Generator<string, unknown>;
  parseFlowCollection(): Generator<string, unknown>;
}

/** YAML wants the further lines of a quoted or bracketed value indented. kubectl does not care, and charts rely on it. */
class RelaxedLexer extends (Lexer as unknown as new () => LexerInternals) {
  #suspendedMargin: number | undefined;

  get margin(): number {
    return this.#suspendedMargin ?? this.indentNext;
  }

  override parseQuotedScalar(): Generator<string, unknown> {
    return this.#withoutMargin(super.parseQuotedScalar());
  }

  override parseFlowCollection(): Generator<string, unknown> {
    return this.#withoutMargin(super.parseFlowCollection());
  }

  /** Trailing lines of spaces stay in the token, since under `|2` some are text. They are chomped later. */
  override parseBlockScalar(): Generator<string, unknown> {
    this.blockScalarKeep = true;
    return super.parseBlockScalar();
  }

  *#withoutMargin(lexemes: Generator<string, unknown>): Generator<string, unknown> {
    if (this.#suspendedMargin !== undefined) return yield* lexemes;
    this.#suspendedMargin = this.indentNext;
    this.indentNext = 0;
    const nextState = yield* lexemes;
    this.indentNext = this.#suspendedMargin;
    this.#suspendedMargin = undefined;
    return nextState;
  }
}

/** A document's tokens, cut where kubectl cuts them. */
export function tokenize(text: string): Token[] {
  const lexer = new RelaxedLexer();
  const tokens: Token[] = [];
  let start = 0;
  let depth = 0;
  let quoted = 0;
  let scalarType: 'plain' | 'block-text' = 'plain';
  let atScalar = false;
  for (const source of lexer.lex(text)) {
    if (exceeds('documentValues', tokens.length))
      throw new ParseError(tooManyValues(start, 'documentValues', 'tokens'));
    let type: Token['type'] = atScalar ? scalarType : CST.tokenType(source);
    atScalar = type === 'scalar';
    if (atScalar || (type === 'plain' && source === '')) continue;
    if (type === 'double-quoted-scalar' || type === 'single-quoted-scalar') quoted += source.length;
    if (exceeds('quotedText', quoted)) throw new ParseError(tooMuchQuotedText(start));
    if (type === 'block-scalar-header') scalarType = 'block-text';
    else if (type === 'block-text') scalarType = 'plain';
    else if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    else if (type === 'flow-map-end' || type === 'flow-seq-end') depth = Math.max(0, depth - 1);

    // To kubectl, `-` and `:` are indicators only before a space: `[-f, -]` and `[host:]` are lists of strings.
    const isText = depth > 0 && (type === 'seq-item-ind' || type === 'map-value-ind') && /\S/.test(text[start + 1]!);
    const last = tokens.at(-1);
    if (isText && type === 'seq-item-ind') type = 'plain';
    if (isText && source === ':' && last?.type === 'plain')
      tokens[tokens.length - 1] = { ...last, source: `${last.source}:` };
    else tokens.push({ type, source, start, inFlow: depth > 0, margin: lexer.margin });
    if (type !== 'doc-mode' && type !== 'flow-error-end') start += source.length;
  }
  return tokens;
}

/** Whether a token means nothing to the data. */
export function isBlank({ type }: Token): boolean {
  return (
    type === 'space' || type === 'newline' || type === 'comment' || type === 'doc-mode' || type === 'byte-order-mark'
  );
}
