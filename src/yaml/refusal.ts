import type { SyntaxProblem } from './syntax.ts';

/** Far beyond any real manifest, and well within the call stack of the code that walks one. */
export const MAX_DEPTH = 256;

/** Abandons a document at a problem after which nothing can be trusted. It never leaves the parsers. */
export class Refusal extends Error {
  readonly problem: SyntaxProblem;

  constructor(problem: SyntaxProblem) {
    super(problem.message);
    this.problem = problem;
  }
}

export function tooDeep(start: number): Refusal {
  const message = `maps and lists are nested more than ${MAX_DEPTH} deep`;
  return new Refusal({ message, hint: 'flatten the data, or hold it in a string', start, end: start + 1 });
}
