/** A version as software is tagged in practice: `1.2.3`, `v1.34`, `2.9.6.1`, `3.0-beta1`, `1.0.0-rc.2+build`. */
export interface Version {
  readonly numbers: readonly number[];
  /** What follows the hyphen. */
  readonly prerelease: string | undefined;
}

const VERSION = /^v?(\d{1,15}(?:\.\d{1,15}){0,7})(?:-([\w.-]+))?(?:\+[\w.-]+)?$/;

export function parseVersion(text: string): Version | undefined {
  const [, numbers, prerelease] = VERSION.exec(text) ?? [];
  return numbers === undefined ? undefined : { numbers: numbers.split('.').map(Number), prerelease };
}

/** -1, 0 or 1 as `a` is older than, the same as or newer than `b`. A missing number is 0, so `1.34` is `1.34.0`. */
export function compareVersions(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.numbers.length, b.numbers.length); index++) {
    const difference = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (difference !== 0) return Math.sign(difference);
  }
  if (a.prerelease === b.prerelease) return 0;
  if (a.prerelease === undefined) return 1;
  if (b.prerelease === undefined) return -1;
  return comparePrereleases(a.prerelease, b.prerelease);
}

/** Semantic Versioning's order, except that digits count as a number even beside letters: `beta2` precedes `beta10`. */
function comparePrereleases(a: string, b: string): number {
  const [left, right] = [words(a), words(b)];
  for (const [index, word] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    if (typeof word !== typeof other) return typeof word === 'bigint' ? -1 : 1;
    if (word !== other) return word < other ? -1 : 1;
  }
  return left.length < right.length ? -1 : 0;
}

function words(prerelease: string): (bigint | string)[] {
  return Array.from(prerelease.matchAll(/(\d+)|[^\d.]+/g), ([word, digits]) => (digits ? BigInt(digits) : word));
}
