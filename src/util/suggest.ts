/** "did you mean replicas?", if one of the candidates is near enough to be what was meant. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const match = nearest(word, candidates);
  return match === undefined ? undefined : `did you mean ${match}?`;
}

/** `a, b or c` */
export function alternatives(words: readonly string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
}

export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.min(4, Math.max(1, Math.floor(word.length / 3)));
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) > limit) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}

/** One letter too many, too few or swapped with the next. Another letter or digit may well make another name, as in `eu1` and `eu2`. */
export function isSlipOf(word: string, meant: string): boolean {
  if (Math.abs(word.length - meant.length) > 1 || word.replace(/\D/g, '') !== meant.replace(/\D/g, '')) return false;
  const letters = (text: string): string => text.split('').sort().join('');
  return (word.length !== meant.length || letters(word) === letters(meant)) && editDistance(word, meant) === 1;
}

export function isSlipOrCaseOf(word: string, meant: string): boolean {
  return word !== meant && (isSlipOf(word, meant) || word.toLowerCase() === meant.toLowerCase());
}

/** Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? beforeLast[j - 2]! + 1 : Infinity;
      row[j] = Math.min(last[j]! + 1, row[j - 1]! + 1, last[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1), swap);
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length]!;
}
