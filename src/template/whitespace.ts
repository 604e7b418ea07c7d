import type { Span } from '../yaml/sourced.ts';

const SILENT = '\0';

/**
 * Gives a function that cuts a run of a file's text down to what is written. A line that holds only tags that write
 * nothing is dropped, and `~` removes the white space beside a tag. Handlebars' own rule is not enough for YAML: it keeps
 * the indentation before the `{{/if}}` of an `else if`, and that of a line with two tags.
 * `written` holds, in order, the file's runs of text and the tags that write a value.
 */
export function whitespaceTrimmer(text: string, written: readonly Span[]): (run: Span) => Span {
  let outline = '';
  for (const { start, end } of written) outline = outline.padEnd(start, SILENT) + text.slice(start, end);
  const dropped = new Uint8Array(text.length);
  let offset = 0;
  for (const line of outline.padEnd(text.length, SILENT).split('\n')) {
    const isSilent = line.includes(SILENT) && line.replaceAll(SILENT, '').trim() === '';
    if (isSilent) dropped.fill(1, offset, offset + line.length + 1);
    offset += line.length + 1;
  }

  return ({ source, start, end }) => {
    const run = text.slice(start, end);
    let from = text.endsWith('~}}', start) ? end - run.trimStart().length : start;
    let to = text.startsWith('{{~', end) ? start + run.trimEnd().length : end;
    while (from < to && dropped[from]) from++;
    while (from < to && dropped[to - 1]) to--;
    return { source, start: from, end: Math.max(from, to) };
  };
}
