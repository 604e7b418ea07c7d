import { parseJsonStream } from './json.ts';
import { parseWithLibrary } from './library.ts';
import type { ParsedYaml } from './syntax.ts';

/** The documents in a YAML or JSON text. */
export function parseYaml(text: string): ParsedYaml {
  if (/^\s*\{/.test(text)) {
    const json = parseJsonStream(text);
    if (json.problems.length === 0) return json;
  }
  let offset = 0;
  const parts = text.split(/(?<=\n)(?=---)/).map((part) => {
    offset += part.length;
    return parseWithLibrary(part, offset - part.length);
  });
  return { documents: parts.flatMap((it) => it.documents), problems: parts.flatMap((it) => it.problems) };
}
