import { celFunc, celMethod, CelScalar, isCelList, isCelMap, type CelFunc } from '@bufbuild/cel';
import { RE2JS } from '@bufbuild/re2';
import { costOfMatch } from '../schema/pattern.ts';

const { BOOL, DYN, INT, STRING } = CelScalar;

export interface Budget {
  left: number;
}

/** The function that returns its argument, and charges for its size. */
export const SPEND = '@spend';

const CHARACTERS_PER_UNIT = 10;

let running: Budget;

/** The evaluator passes no context to functions, so they charge the budget that was last set here. */
export function chargeTo(budget: Budget): void {
  running = budget;
}

function charge(units: number): void {
  if ((running.left -= units) < 0) throw new Error('cost limit exceeded');
}

function matches(this: string, pattern: string): boolean {
  const compiled = RE2JS.compile(pattern);
  charge((costOfMatch(compiled, this) + pattern.length) / CHARACTERS_PER_UNIT / 2);
  return compiled.test(this);
}

/** As Go's `strings.Replace`. */
function replace(this: string, old: string, replacement: string, most = -1n): string {
  charge(this.length / CHARACTERS_PER_UNIT);
  const parts = old === '' ? ['', ...Array.from(this), ''] : this.split(old);
  const kept = most < 0n ? [] : parts.splice(Number(most) + 1);
  charge(((parts.length - 1) * replacement.length) / CHARACTERS_PER_UNIT);
  return [parts.join(replacement), ...kept].join(old);
}

/** `SPEND`, and the functions that are charged before they run, since one call could take minutes. */
export const METERED: CelFunc[] = [
  celFunc(SPEND, [DYN], DYN, (value) => {
    if (typeof value === 'string') charge(value.length / CHARACTERS_PER_UNIT);
    else charge(isCelList(value) || isCelMap(value) ? value.size : 0);
    return value;
  }),
  celMethod('matches', STRING, [STRING], BOOL, matches),
  celMethod('replace', STRING, [STRING, STRING], STRING, replace),
  celMethod('replace', STRING, [STRING, STRING, INT], STRING, replace),
];
