import { isAlias, isMap, isSeq, parseDocument, type ParsedNode } from 'yaml';
import type { ParsedYaml, SyntaxProblem, YamlNode } from './syntax.ts';

/** Parses one document with the `yaml` package. `offset` is where `text` starts in its file. */
export function parseWithLibrary(text: string, offset: number): ParsedYaml {
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error)
    return {
      documents: [],
      problems: [{ message: error.message, start: offset + error.pos[0], end: offset + error.pos[1] }],
    };
  const anchors = new Map<string, YamlNode>();
  const problems: SyntaxProblem[] = [];
  function convert(node: ParsedNode | null, at: number): YamlNode {
    if (!node) return { kind: 'scalar', text: '', plain: true, start: at, end: at };
    const start = offset + node.range[0];
    const end = offset + node.range[1];
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) problems.push({ message: 'unknown alias', start, end });
      return target ?? convert(null, start);
    }
    const result: YamlNode = isMap(node)
      ? {
          kind: 'map',
          start,
          end,
          pairs: node.items.map((pair) => {
            const key = convert(pair.key, start);
            return { key, value: convert(pair.value, key.end) };
          }),
        }
      : isSeq(node)
        ? { kind: 'list', start, end, items: node.items.map((item) => convert(item, start)) }
        : {
            kind: 'scalar',
            text: node.source,
            plain: node.type === 'PLAIN' || !node.type,
            ...(node.tag && { tag: node.tag }),
            start,
            end,
          };
    if (node.anchor) anchors.set(node.anchor, result);
    return result;
  }
  const root = convert(document.contents, offset);
  return { documents: problems.length > 0 || root.start === root.end ? [] : [root], problems };
}
