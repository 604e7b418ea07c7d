import type { RE2JS } from '@bufbuild/re2';

/** RE2 never backtracks, but may try each step of its program on each character, and `{1000}` makes a thousand steps. */
const MAX_COST = 20_000_000;

export class CostlyMatch extends Error {}

export function costOfMatch(pattern: RE2JS, text: string): number {
  return pattern.re2().prog.numInst() * text.length;
}

/** Throws a `CostlyMatch` rather than run for minutes. */
export function isMatch(pattern: RE2JS, text: string): boolean {
  if (costOfMatch(pattern, text) <= MAX_COST) return pattern.test(text);
  throw new CostlyMatch(`one of its patterns costs too much to match against ${text.length} characters`);
}
