// Marked secrets, and the search for them.
import fc from 'fast-check';

export const MARK = 'zq7x9k';
export const base64 = (text) => Buffer.from(text).toString('base64');

/** A secret starts and ends with the mark, and so does each of its lines, so that a part of one is found too. */
const marked = (middle) => middle.map((text) => `${MARK}${text}${MARK}`);
export const word = marked(fc.stringMatching(/^[a-zA-Z0-9+/_]{4,20}$/));
const line = marked(fc.string({ minLength: 4, unit: fc.constantFrom(...'aZ09 /+=@:#?&%$"\'\\{}[],*!|<>é😀') }));
export const anySecret = fc.oneof(
  word,
  line,
  fc.array(line, { minLength: 2, maxLength: 5 }).map((lines) => lines.join('\n')),
  fc.tuple(word, fc.integer({ min: 5, max: 2000 })).map(([text, times]) => text.repeat(times)),
);

/** The mark as text in either case, and in base64 at each alignment. */
const TRACES = [
  MARK,
  MARK.toUpperCase(),
  ...['', 'a', 'aa'].map((pad) => base64(`${pad}${MARK}`).slice(pad ? pad.length + 1 : 0, 8)),
];

/** The text around the first trace of a secret, if there is one. */
export function leakIn(text) {
  const index = TRACES.map((trace) => text.indexOf(trace)).find((it) => it >= 0);
  return index === undefined ? undefined : text.slice(Math.max(0, index - 200), index + 100);
}
