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

/** YAML wraps a long value at a space, or after a backslash. A backslash keeps a space at the start of the next line. */
export const WRAPPED: Escapes = {
  pattern: /\\\r?\n +\\?|(?:\r?\n {0,200}){0,8}\r?\n +(?:\\(?= ))?/g,
  decode: (escape) => (escape.startsWith('\\') ? '' : ' '),
};

const CONTROLS: Record<string, string> = { '\\n': '\n', '\\r': '\r', '\\t': '\t' };

/** As in JSON, in Java's properties, in the value of helm's `--set`, and in what an error quotes. */
export const BACKSLASHES: Escapes = {
  pattern: /\\(?:[,.:='"\\/nrt]|u[\da-fA-F]{4})/g,
  decode: (escape) =>
    escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (CONTROLS[escape] ?? escape[1]!),
};

export function decoded(text: string, escapes: Escapes): string {
  return text.replace(escapes.pattern, (escape) => escapes.decode(escape));
}

/** What `find` finds in the text once it is decoded, as spans of the text itself. */
export function spansWhenDecoded(text: string, escapes: Escapes, find: (plain: string) => TextSpan[]): TextSpan[] {
  if (text.search(escapes.pattern) < 0) return [];
  // Both lie outside the heap, which millions of escapes would fill as strings.
  const [units, origins] = [new Uint16Array(text.length), new Uint32Array(text.length + 1)];
  let [length, copied] = [0, 0];
  const add = (code: number, origin: number): void => {
    units[length] = code;
    origins[length++] = origin;
  };
  for (const { 0: escape, index } of text.matchAll(escapes.pattern)) {
    for (; copied < index; copied++) add(text.charCodeAt(copied), copied);
    const character = escapes.decode(escape);
    for (let at = 0; at < character.length; at++) add(character.charCodeAt(at), index);
    copied += escape.length;
  }
  for (; copied < text.length; copied++) add(text.charCodeAt(copied), copied);
  origins[length] = text.length;
  const found = find(Buffer.from(units.buffer, 0, 2 * length).toString('utf16le'));
  return found.map(([start, end]) => [origins[start]!, origins[end]!]);
}
