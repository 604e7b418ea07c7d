import type { Json, JsonObject } from '../../../src/util/json.ts';
import type { Random } from '../random.ts';

/** The ways in which the generators draw from a seeded source. */
export class Choices {
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  chance(percent: number): boolean {
    return this.#random.below(100) < percent;
  }

  one<T>(...items: T[]): T {
    return this.#random.pick(items)!;
  }

  /** Up to `most` of the items, and at least one. */
  several<T>(most: number, items: readonly T[]): T[] {
    return [...new Set(Array.from({ length: 1 + this.#random.below(most) }, () => this.one(...items)))];
  }

  /** A map that has each key with this chance, and then one of the key's values. */
  fields(percent: number, options: Record<string, Json[]>): JsonObject {
    const kept = Object.entries(options).filter(() => this.chance(percent));
    return Object.fromEntries(kept.map(([key, values]) => [key, this.one(...values)]));
  }
}
