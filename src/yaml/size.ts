import { capacity, exceeds, MIB, MORE_HEAP } from '../files/capacity.ts';
import type { SyntaxProblem } from './syntax.ts';

export const MAX_DOCUMENTS = 200_000;

/** The characters that aliases may add to one document, and to a file beyond its own length. */
export const MAX_ALIASED = 2 * MIB;

type Scope = 'fileValues' | 'documentValues';

/** What comes before every value of a YAML text, and before some parts of its strings and comments. */
const BEFORE_VALUE = /[,[{]\n?|\n(?: *- )?|[-?] /g;

/** Where a YAML text may come to hold more values than the heap does. Parsing it to find out would be too late. */
export function checkValues(text: string, offset: number, scope: Scope): SyntaxProblem | undefined {
  if (!exceeds(scope, text.length)) return undefined;
  BEFORE_VALUE.lastIndex = 0;
  for (let left = capacity(scope); BEFORE_VALUE.test(text); left--)
    if (left === 0) return tooManyValues(offset + BEFORE_VALUE.lastIndex, scope);
  return undefined;
}

export function tooManyValues(start: number, scope: Scope, unit = 'values'): SyntaxProblem {
  const [whole, parts] = scope === 'fileValues' ? ['file', 'files'] : ['document', 'documents'];
  return pastLimit(
    start,
    `the ${whole} holds more than ${capacity(scope)} ${unit}`,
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

function pastLimit(start: number, message: string, hint: string): SyntaxProblem {
  return { message, hint, start, end: start + 1, isLimit: true };
}
