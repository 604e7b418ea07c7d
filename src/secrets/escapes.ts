import type { TextSpan } from './search.ts';

/** A way of writing text in which a search would not find it. */
interface Escapes {
  pattern: RegExp;
  decode(escape: string): string;
}

export const PERCENT: Escapes = {
  pattern: /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi,
  decode: (escape) => Buffer.from(escape.replaceAll('%', ''), 'hex').toString(),
};

/** YAML wraps a long value at a space, or after a backslash. */
export const WRAPPED: Escapes = {
  pattern: /\\\n +\\?|(?:\n {0,200}){0,8}\n +/g,
  decode: (escape) => (escape.startsWith('\\') ? '' : ' '),
};

/** As in JSON, in Java's properties, in the value of helm's `--set`, and in what an error quotes. */
export const BACKSLASHES: Escapes = {
  pattern: /\\(?:[,.:='"\\/nrt]|u[\da-fA-F]{4})/g,
  decode: (escape) => (/\w$/.test(escape) ? (JSON.parse(`"${escape}"`) as string) : escape[1]!),
};

/** What `find` finds in the text once it is decoded, as spans of the text itself. */
export function spansWhenDecoded(text: string, escapes: Escapes, find: (decoded: string) => TextSpan[]): TextSpan[] {
  if (text.search(escapes.pattern) < 0) return [];
  const origins = new Uint32Array(text.length + 1);
  let [length, copied] = [0, 0];
  const decoded = text.replace(escapes.pattern, (escape, index: number) => {
    const character = escapes.decode(escape);
    while (copied < index) origins[length++] = copied++;
    origins.fill(index, length, (length += character.length));
    copied += escape.length;
    return character;
  });
  while (copied <= text.length) origins[length++] = copied++;
  return find(decoded).map(([start, end]) => [origins[start]!, origins[end]!]);
}
