import { capacity, exceeds, MIB, MORE_HEAP } from '../files/capacity.ts';
import type { SyntaxProblem } from './syntax.ts';

/** Far beyond any real manifest, and well within the call stack of the code that walks one. */
export const MAX_DEPTH = 256;

export const MAX_DOCUMENTS = 200_000;

/** The characters that aliases may add to one document, and to a file beyond its own length. */
export const MAX_ALIASED = 2 * MIB;

type ValueLimit = 'fileValues' | 'documentValues';

/** What comes before every value of a YAML text, and before some parts of its strings and comments. */
const BEFORE_VALUE = /[,[{]\n?|\n(?: *- )?|[-?] /g;

/** Estimates the number of values before parsing, since too many would exhaust the heap. */
export function checkValues(text: string, offset: number, limit: ValueLimit): SyntaxProblem | undefined {
  if (!exceeds(limit, text.length)) return undefined;
  BEFORE_VALUE.lastIndex = 0;
  for (let left = capacity(limit); BEFORE_VALUE.test(text); left--)
    if (left === 0) return tooManyValues(offset + BEFORE_VALUE.lastIndex, limit);
  return undefined;
}

export function tooManyValues(start: number, limit: ValueLimit, unit = 'values'): SyntaxProblem {
  const [whole, parts] = limit === 'fileValues' ? ['file', 'files'] : ['document', 'documents'];
  return pastLimit(
    start,
    `the ${whole} holds more than ${capacity(limit)} ${unit}`,
    `split it into ${parts}, ${MORE_HEAP}`,
  );
}

export function tooMuchQuotedText(start: number): SyntaxProblem {
  const message = `the document holds more than ${capacity('quotedText') / MIB} MiB of quoted text`;
  return pastLimit(start, message, `write long text as a block, after |, ${MORE_HEAP}`);
}

export function tooManyDocuments(start: number): SyntaxProblem {
  return pastLimit(start, `the file holds more than ${MAX_DOCUMENTS} documents`, 'split it into files');
}

export function tooManyAliases(start: number): SyntaxProblem {
  return pastLimit(
    start,
    `aliases add more than ${MAX_ALIASED / MIB} MiB of text`,
    'use fewer aliases of large anchors',
  );
}

export function tooDeep(start: number): SyntaxProblem {
  const message = `maps and lists are nested more than ${MAX_DEPTH} deep`;
  return { message, hint: 'flatten the data, or hold it in a string', start, end: start + 1 };
}

function pastLimit(start: number, message: string, hint: string): SyntaxProblem {
  return { message, hint, start, end: start + 1, isLimit: true };
}
