/** A repeatable source of choices. */
export interface Random {
  /** A whole number from 0 up to, but not including, `bound`. */
  below: (bound: number) => number;
  /** Undefined if there is nothing to pick from. */
  pick: <T>(items: readonly T[]) => T | undefined;
}

/** A Weyl sequence through MurmurHash3's finaliser. The seed is mixed too, so that neighbouring seeds share nothing. */
export function seededRandom(seed: number): Random {
  let state = mix(seed);
  const below = (bound: number): number => {
    state = (state + 0x9e3779b9) | 0;
    return Math.floor((mix(state) / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
