import type { TextSpan } from './search.ts';

const ESCAPE = /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;

/** What `find` finds in the text once it is percent-decoded, as spans of the text itself. */
export function spansWhenDecoded(text: string, find: (decoded: string) => TextSpan[]): TextSpan[] {
  if (!text.includes('%')) return [];
  const origins = new Uint32Array(text.length + 1);
  let [length, copied] = [0, 0];
  const decoded = text.replace(ESCAPE, (escape, index: number) => {
    const character = Buffer.from(escape.replaceAll('%', ''), 'hex').toString();
    while (copied < index) origins[length++] = copied++;
    origins.fill(index, length, (length += character.length));
    copied += escape.length;
    return character;
  });
  if (copied === 0) return [];
  while (copied <= text.length) origins[length++] = copied++;
  return find(decoded).map(([start, end]) => [origins[start]!, origins[end]!]);
}
