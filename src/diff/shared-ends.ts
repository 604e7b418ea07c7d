import { isEqual, type Json } from '../util/json.ts';

/** How many items two lists share at the start, and how many others at the end. */
export function sharedEnds(a: readonly Json[], b: readonly Json[]): [start: number, end: number] {
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && isEqual(a[start], b[start])) start++;
  while (start + end < shortest && isEqual(a.at(-1 - end), b.at(-1 - end))) end++;
  return [start, end];
}
