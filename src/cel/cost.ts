import { celFunc, CelScalar, isCelList, isCelMap } from '@bufbuild/cel';

export interface Budget {
  left: number;
}

const CHARACTERS_PER_UNIT = 10;

let running: Budget;

/** The evaluator passes no context to functions, so they charge the budget that was last set here. */
export function chargeTo(budget: Budget): void {
  running = budget;
}

export function charge(units: number): void {
  if ((running.left -= units) < 0) throw new Error('cost limit exceeded');
}

export function chargeForText(characters: number): void {
  charge(characters / CHARACTERS_PER_UNIT);
}

/** Returns its argument, and charges for its size. */
export const SPEND = celFunc('@spend', [CelScalar.DYN], CelScalar.DYN, (value) => {
  if (typeof value === 'string') chargeForText(value.length);
  else charge(isCelList(value) || isCelMap(value) ? value.size : 0);
  return value;
});
