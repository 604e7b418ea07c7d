import { writtenText, type Sourced } from './sourced.ts';

export const KEEP_THE_ZERO = 'put it in quotes if it is a tag or a version, or else drop the zero';

/** The numbers in a value that are written like `1.10`, and would be printed as 1.1. */
export function numbersEndingInZero(node: Sourced): Sourced[] {
  if (typeof node.value === 'number') return /^\d+\.\d*0$/.test(writtenText(node)) ? [node] : [];
  const children = node.entries ? Array.from(node.entries.values(), (entry) => entry.node) : (node.items ?? []);
  return children.flatMap(numbersEndingInZero);
}
