import { Document, visit } from 'yaml';
import type { Json } from '../../../util/json.ts';
import { resolveScalar } from '../../../yaml/scalars.ts';

/** Strings to kubectl, which Go quotes all the same for the sake of other readers. */
const TIME = /^(\d{4}-\d\d?-\d\d?([Tt ]\d.*)?|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?)$/;

/** YAML in Go's layout and not in keelson's own, since the text may become part of a field. Long lines are not folded. */
export function toYaml(value: Json): string {
  // Go indents a block of text even where it is the whole document.
  if (typeof value === 'string') return toYaml([value]).slice('- '.length);
  const document = new Document(value, { aliasDuplicateObjects: false, sortMapEntries: true });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && looksLikeAnotherType(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ indentSeq: false, lineWidth: 0, singleQuote: true }).replace(/\n$/, '');
}

function looksLikeAnotherType(text: string): boolean {
  return TIME.test(text) || resolveScalar({ kind: 'scalar', text, plain: true, start: 0, end: 0 }) !== text;
}
