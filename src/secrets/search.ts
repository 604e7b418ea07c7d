/** A shorter value cannot be told from ordinary text. It is still hidden where it is written. */
export const MIN_SECRET_LENGTH = 4;
const MIN_LENGTH_INSIDE_WORD = 8;
/** A prefix this long counts as the whole secret, which also bounds the work spent on a near miss. */
const MATCHING_PREFIX = 128;
const WORD_CHARACTER = /[A-Za-z0-9]/;

export type TextSpan = [start: number, end: number];

export function spanOf({ 0: match, index }: RegExpExecArray): TextSpan {
  return [index, index + match.length];
}

/** Finds any number of secrets of any length in text. It narrows a sorted list of them, one character at a time. */
export class SecretSearch {
  #secrets: string[] = [];
  #isSorted = true;
  readonly #starts = new Set<number>();

  get isEmpty(): boolean {
    return this.#secrets.length === 0;
  }

  add(secret: string): void {
    this.#secrets.push(secret);
    this.#starts.add(hashOfStart(secret, 0));
    this.#isSorted = false;
  }

  addAll(other: SecretSearch): void {
    for (const secret of other.#secrets) this.add(secret);
  }

  *spansIn(text: string): Generator<TextSpan> {
    if (this.isEmpty) return;
    for (let start = 0; start + MIN_SECRET_LENGTH <= text.length; start++) {
      const length = this.#starts.has(hashOfStart(text, start)) ? this.#lengthAt(text, start) : 0;
      if (length > 0) yield [start, start + length];
      start += Math.max(0, length - MATCHING_PREFIX);
    }
  }

  /** The length of the longest secret at `start`, also of one that a message cuts short with an ellipsis. */
  #lengthAt(text: string, start: number): number {
    if (!this.#isSorted) this.#secrets = this.#secrets.sort().filter((it, index, all) => it !== all[index - 1]);
    this.#isSorted = true;
    const secrets = this.#secrets;
    const isEdge = (index: number): boolean => !WORD_CHARACTER.test(text[index] ?? '');
    let [low, high, longest] = [0, secrets.length, 0];
    // The secrets from `low` to `high` start with the next `length` characters of the text.
    for (let length = 0; low < high; length++) {
      const isWhole = secrets[low]!.length === length;
      if (isWhole || length >= MATCHING_PREFIX || (length >= MIN_SECRET_LENGTH && text[start + length] === '…')) {
        if (length >= MIN_LENGTH_INSIDE_WORD || (isEdge(start - 1) && isEdge(start + length))) longest = length;
      }
      if (start + length === text.length) break;
      const code = text.charCodeAt(start + length);
      low = firstAbove(code - 1, secrets, length, isWhole ? low + 1 : low, high);
      high = firstAbove(code, secrets, length, low, high);
    }
    return longest;
  }
}

function hashOfStart(text: string, start: number): number {
  let hash = 0;
  for (let index = 0; index < MIN_SECRET_LENGTH; index++) hash = (hash << 7) ^ text.charCodeAt(start + index);
  return hash & 0xfffffff;
}

/** The first of `sorted`, from `low` to `high`, whose character at `position` is above `code`. */
function firstAbove(code: number, sorted: readonly string[], position: number, low: number, high: number): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]!.charCodeAt(position) > code) high = middle;
    else low = middle + 1;
  }
  return low;
}
