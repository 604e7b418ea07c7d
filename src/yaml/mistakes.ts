import { QUOTE_IT, type SyntaxProblem } from './syntax.ts';
import { isBlank, type Token } from './tokens.ts';

/**
 * Mistakes that show in the tokens alone. The `yaml` package would accept some that kubectl refuses,
 * and report the others by their effects, often lines away.
 */
export function findMistakes(text: string, tokens: readonly Token[]): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  const hasExplicitKeys = tokens.some(({ type }) => type === 'explicit-key-ind');
  let previous: Token | undefined;
  for (const token of tokens) {
    if (previous?.type === 'doc-end' && !isBlank(token) && token.type !== 'doc-end') {
      problems.push(
        at(previous, 'kubectl ignores the text between ... and the next ---', 'write --- instead, or remove the line'),
      );
      break;
    }
    if (token.type === 'map-value-ind' && !hasExplicitKeys && isKeySplit(text, token, previous)) {
      problems.push(
        at(
          token,
          'the key of this colon does not start on its line',
          'write the key and its colon on one line, or add a missing comma',
        ),
      );
    }
    const problem = token.type === 'space' ? checkSpace(text, token, previous) : checkToken(text, token);
    // An editor that indents wrongly does so on every line, which is still one mistake.
    if (problem && !(problem.hint === USE_SPACES && problems.at(-1)?.message === problem.message))
      problems.push(problem);
    // After an unclosed quote, every later string is read as syntax and the reverse, so stop here.
    if (problem?.message === UNCLOSED_QUOTE) return problems;
    if (!isBlank(token)) previous = token;
  }
  const bracket = unclosedBracket(tokens);
  if (!bracket) return problems;
  const hint = `add the closing ${bracket.source === '[' ? ']' : '}'}, or ${QUOTE_IT}`;
  return [
    ...problems.filter(({ start }) => start < bracket.start),
    at(bracket, `this ${bracket.source} is never closed`, hint),
  ];
}

const USE_SPACES = 'indent with ordinary spaces, here and on any later line';
const UNCLOSED_QUOTE = 'this quote is never closed';

function isKeySplit(text: string, colon: Token, key: Token | undefined): boolean {
  return indentationBefore(text, colon.start) !== undefined || (colon.inFlow && key!.source.includes('\n'));
}

function checkSpace(text: string, token: Token, previous: Token | undefined): SyntaxProblem | undefined {
  const tab = token.source.indexOf('\t');
  if (tab < 0) return undefined;
  const start = token.start + tab;
  const column = indentationBefore(text, start);
  const isRefused =
    column === undefined
      ? !token.inFlow && (previous?.type === 'seq-item-ind' || previous?.type === 'explicit-key-ind')
      : previous?.type === 'plain'
        ? column < previous.margin
        : !token.inFlow;
  return isRefused ? badIndentation(text, start) : undefined;
}

function checkToken(text: string, token: Token): SyntaxProblem | undefined {
  switch (token.type) {
    case 'plain':
      return checkPlain(text, token);
    case 'block-text':
      return checkBlockText(text, token);
    case 'single-quoted-scalar':
      return checkClosed(text, token);
    case 'double-quoted-scalar':
      return checkClosed(text, token) ?? checkEscapes(token);
    case 'directive-line':
      return at(token, 'only %YAML 1.1, %YAML 1.2 and %TAG directives are read, above a ---', 'remove the line');
    case 'anchor':
      if (/^&[\w-]+$/.test(token.source)) return undefined;
      return at(token, 'an anchor may hold only letters, digits, - and _', `rename it, or ${QUOTE_IT} if it is text`);
    case 'alias':
      if (/^\*[\w-]+$/.test(token.source)) return undefined;
      if (/^\*[\w-]+:$/.test(token.source))
        return at(token, 'the colon is read as part of the alias', 'put a space before the colon');
      return at(token, 'a value that starts with * is read as an alias', QUOTE_IT);
    default:
      return undefined;
  }
}

function checkPlain(text: string, token: Token): SyntaxProblem | undefined {
  const { source, start } = token;
  const oddSpace = /(?:^-?|\n *|:)\u00a0|\n *\t/.exec(source);
  if (oddSpace) {
    const position = start + oddSpace.index + oddSpace[0].length - 1;
    const column = indentationBefore(text, position);
    if (column !== undefined && (text[position] !== '\t' || column < token.margin))
      return badIndentation(text, position);
    if (column === undefined && /[-:]/.test(text[position - 1]!) && indentationBefore(text, start) !== undefined) {
      const message = `a non-breaking space follows the ${text[position - 1] === ':' ? 'colon' : 'dash'}`;
      return { message, hint: 'replace it with an ordinary space', start: position, end: position + 1 };
    }
  }
  if (token.inFlow && /^:|\?/.test(source)) {
    return at(token, 'between brackets or braces, text may not hold ? or start with :', QUOTE_IT);
  }
  return undefined;
}

/** A tab may follow a block's indentation, but only once a line without one has shown where that ends. */
function checkBlockText(text: string, { source, start, margin }: Token): SyntaxProblem | undefined {
  const header = text.slice(text.lastIndexOf('\n', start - 2) + 1, start);
  const hasIndicator = /[|>][-+]?[1-9][-+]?\s*(?:#.*)?\n$/.test(header);
  const firstContent = source.search(/[^ \r\n]/);
  if (!hasIndicator && source[firstContent] === '\t') return badIndentation(text, start + firstContent);
  // The package would drop these spaces, which kubectl keeps.
  if (hasIndicator && firstContent < 0 && source.includes(' '.repeat(margin + 1))) {
    return {
      message: 'this block holds nothing but spaces',
      hint: 'write them in double quotes',
      start,
      end: start + 1,
    };
  }
  const shallow = Array.from(source.matchAll(/^ *\t/gm)).find((match) => match[0].length <= margin);
  return shallow && badIndentation(text, start + shallow.index + shallow[0].length - 1);
}

const AFTER_VALUE = /[ \t]*[\r\n#,\]}]/y;

/** A string that lacks its closing quote runs on to the next opening quote, or to the end. */
function checkClosed(text: string, token: Token): SyntaxProblem | undefined {
  if (!token.source.includes('\n')) return undefined;
  AFTER_VALUE.lastIndex = token.start + token.source.length;
  return AFTER_VALUE.test(text) ? undefined : at(token, UNCLOSED_QUOTE, `add the closing ${token.source[0]}`);
}

const ESCAPE = /\\(?:([0abtnvfre "'\\N_LP\t\r\n])|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))?/g;

function checkEscapes({ source, start }: Token): SyntaxProblem | undefined {
  if (!source.includes('\\')) return undefined;
  for (const { 0: escape, 1: letter, index } of source.matchAll(ESCAPE)) {
    if (letter !== undefined) continue;
    const span = { start: start + index, end: start + index + Math.max(2, escape.length) };
    if (escape === '\\') {
      const hint = 'double the backslash, or use single quotes, in which it is ordinary text';
      return { message: 'this backslash starts no known escape', hint, ...span };
    }
    const code = Number.parseInt(escape.slice(2), 16);
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
      return {
        message: 'this escape is not a whole Unicode character',
        hint: 'write the character itself, or \\U and its eight digits',
        ...span,
      };
    }
  }
  return undefined;
}

function unclosedBracket(tokens: readonly Token[]): Token | undefined {
  const open: Token[] = [];
  for (const token of tokens) {
    if (token.type === 'flow-map-start' || token.type === 'flow-seq-start') open.push(token);
    if (token.type !== 'flow-map-end' && token.type !== 'flow-seq-end') continue;
    const opener = open.pop();
    if (opener && (opener.source === '[') !== (token.source === ']')) return opener;
  }
  return open.at(-1);
}

/** The column of `position`, if only spaces come before it on its line. */
function indentationBefore(text: string, position: number): number | undefined {
  let start = position;
  while (text[start - 1] === ' ') start--;
  return start === 0 || text[start - 1] === '\n' ? position - start : undefined;
}

function badIndentation(text: string, start: number): SyntaxProblem {
  const character = text[start] === '\t' ? 'a tab' : 'a non-breaking space';
  return { message: `the indentation holds ${character}`, hint: USE_SPACES, start, end: start + 1 };
}

function at({ start, source }: Token, message: string, hint: string): SyntaxProblem {
  return { message, hint, start, end: start + source.length };
}
