/** A place in a file that a person can edit. Lines and columns count from 1. */
export interface Location {
  file: string;
  line: number;
  column: number;
  /** The line as written, and how much of it to mark from `column`. Absent where it might hold a secret. */
  excerpt?: { text: string; width: number };
}

/** A file's text under the name that reports give it. */
export class SourceText {
  readonly name: string;
  readonly text: string;
  #lineStarts: number[] | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
  }

  /** The location of the characters from `start` up to `end`, marked as far as the end of the first line. */
  locate(start: number, end: number = start + 1): Location {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    const index = lastIndexAtMost(starts, start);
    const lineStart = starts[index]!;
    const text = this.text.slice(lineStart, starts[index + 1]).trimEnd();
    const width = Math.max(1, Math.min(end, lineStart + text.length) - start);
    return { file: this.name, line: index + 1, column: start - lineStart + 1, excerpt: { text, width } };
  }
}

/** In an ascending list, the index of the last number that does not exceed `limit`; 0 if all do. */
export function lastIndexAtMost(sorted: readonly number[], limit: number): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sorted[middle]! <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}
