import type { Span } from '../yaml/sourced.ts';

const SILENT = '\0';

/**
 * Decides which of a file's text is written. A line that holds only tags that write nothing leaves no trace,
 * and `~` removes the white space beside a tag. Handlebars' own rule is not enough for YAML: it keeps the
 * indentation before the `{{/if}}` of an `else if`, and that of a line with two tags.
 */
export class Whitespace {
  readonly #text: string;
  readonly #dropped: Uint8Array;

  /** `written` holds, in order, the file's runs of text and the tags that write a value. */
  constructor(text: string, written: readonly Span[]) {
    let outline = '';
    for (const { start, end } of written) outline = outline.padEnd(start, SILENT) + text.slice(start, end);
    this.#text = text;
    this.#dropped = new Uint8Array(text.length);
    let offset = 0;
    for (const line of outline.padEnd(text.length, SILENT).split('\n')) {
      const isSilent = line.includes(SILENT) && line.replaceAll(SILENT, '').trim() === '';
      if (isSilent) this.#dropped.fill(1, offset, offset + line.length + 1);
      offset += line.length + 1;
    }
  }

  /** The part of a run of text that is written. */
  trim({ source, start, end }: Span): Span {
    const text = this.#text;
    const run = text.slice(start, end);
    let from = text.endsWith('~}}', start) ? end - run.trimStart().length : start;
    let to = text.startsWith('{{~', end) ? start + run.trimEnd().length : end;
    while (from < to && this.#dropped[from]) from++;
    while (from < to && this.#dropped[to - 1]) to--;
    return { source, start: from, end: Math.max(from, to) };
  }
}
