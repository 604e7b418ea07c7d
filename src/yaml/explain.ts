import type { ErrorCode, YAMLError } from 'yaml';
import { QUOTE_IT, type SyntaxProblem, type TextRange } from './syntax.ts';

/** Errors that leave the structure around them intact, so the next error has a cause of its own. */
const SELF_CONTAINED: readonly ErrorCode[] = ['BAD_SCALAR_START', 'BLOCK_AS_IMPLICIT_KEY', 'TAG_RESOLVE_FAILED'];

/** The `yaml` package's errors in our words, one for each cause. Its own messages may quote a secret. */
export function explainErrors(text: string, errors: readonly YAMLError[]): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  let explainedUpTo = -1;
  for (const error of errors.filter((it) => !kubectlAllows(it)).sort((a, b) => a.pos[0] - b.pos[0])) {
    if (error.pos[0] <= explainedUpTo) continue;
    const problem = explain(text, error);
    problems.push(problem);
    explainedUpTo = lineAt(text, problem.start).end;
    if (!SELF_CONTAINED.includes(error.code) || problem.message === MISALIGNED.message) break;
  }
  return problems;
}

/** To kubectl, a comment needs no space after a quote or a bracket. */
function kubectlAllows({ message }: YAMLError): boolean {
  return message.startsWith('Comments must be separated');
}

const MISALIGNED = {
  message: 'this line does not line up with the keys or items around it',
  hint: 'check its indentation, and that of the line above',
};
const NO_COLON = {
  message: 'expected a key and a colon on this line',
  hint: 'write key: value, with a space after the colon',
};

function explain(text: string, error: YAMLError): SyntaxProblem {
  const start = skipBlanks(text, error.pos[0]);
  const end = Math.max(start + 1, error.pos[1]);
  const line = lineAt(text, start);
  const words = wordsFor(error, text[start]!);
  if (words) return { ...words, start, end };
  if (start <= line.start)
    return { ...(/^-(?:\s|$)|:(?:\s|$)/.test(text.slice(line.start, line.end)) ? MISALIGNED : NO_COLON), ...line };

  const colon = start + text.slice(start).search(/:\s/);
  if (colon < start || !error.code.endsWith('_IMPLICIT_KEY')) {
    return {
      message: 'unexpected text',
      hint: 'if it is part of the value, put the whole value in quotes',
      start,
      end,
    };
  }
  // A value has run into a colon: on its own line, or on a later one that is indented too far.
  if (colon >= line.end) return { ...MISALIGNED, ...lineAt(text, colon) };
  return {
    message: 'a colon and a space inside a value start another map',
    hint: QUOTE_IT,
    start: colon,
    end: colon + 1,
  };
}

function wordsFor({ code, message }: YAMLError, first: string): { message: string; hint: string } | undefined {
  if (code === 'BAD_SCALAR_START') return { message: `a value cannot start with ${first}`, hint: QUOTE_IT };
  if (code === 'TAG_RESOLVE_FAILED') return { message: 'a value that starts with ! is read as a tag', hint: QUOTE_IT };
  if (code === 'KEY_OVER_1024_CHARS') return { message: 'the key is longer than 1024 characters', hint: 'shorten it' };
  if (code === 'BLOCK_IN_FLOW' || message.startsWith('Missing , ')) {
    return {
      message: 'between brackets or braces, entries are set apart by commas',
      hint: `add the comma, or ${QUOTE_IT}`,
    };
  }
  if (/^Block scalar header|^Not a YAML token/.test(message)) {
    return { message: 'text after | or > must start on the next line', hint: `move it there, or ${QUOTE_IT}` };
  }
  return undefined;
}

/** The package places some errors where the last good value ends, which may be lines above the mistake. */
function skipBlanks(text: string, position: number): number {
  const blanks = /(?:\s+|#.*)*/y;
  blanks.lastIndex = position;
  return blanks.test(text) && blanks.lastIndex < text.length ? blanks.lastIndex : position;
}

/** The line that holds `position`, without its indentation. */
function lineAt(text: string, position: number): TextRange {
  let start = position === 0 ? 0 : text.lastIndexOf('\n', position - 1) + 1;
  while (text[start] === ' ') start++;
  const end = text.indexOf('\n', start);
  return { start, end: end < 0 ? text.length : end };
}
