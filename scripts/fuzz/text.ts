// Makes and damages text at random.
import type { Random } from '../differential/random.ts';

export function pick<T>(random: Random, items: readonly T[]): T {
  return random.pick(items)!;
}

export function several<T>(random: Random, most: number, make: () => T): T[] {
  return Array.from({ length: 1 + random.below(most) }, make);
}

/** Up to `most` of the pieces, joined. */
export function jumble(random: Random, pieces: readonly string[], most: number): string {
  return several(random, most, () => pick(random, pieces)).join('');
}

/** Up to three typing mistakes: a few characters lost, or one of `pieces` put in or over them. */
export function mutate(random: Random, text: string, pieces: readonly string[]): string {
  let result = text;
  for (let left = 1 + random.below(3); left > 0; left--) {
    const at = random.below(result.length + 1);
    const inserted = random.below(4) === 0 ? '' : pick(random, pieces);
    result = result.slice(0, at) + inserted + result.slice(at + pick(random, [0, 0, 1, 1, 2, 5]));
  }
  return result;
}
