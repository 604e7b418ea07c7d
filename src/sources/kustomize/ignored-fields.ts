// kustomize refuses an unknown field in a kustomization, but drops one in a file of replacements.
import type { SourceText } from '../../files/source-text.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { didYouMean } from '../../util/suggest.ts';
import { readYaml } from '../../yaml/read.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from '../../yaml/sourced.ts';

const ID = ['group', 'version', 'kind', 'name', 'namespace'];
const SELECTOR = [...ID, 'annotationSelector', 'labelSelector'];
/** By the field that holds them. */
const FIELDS = new Map([
  ['replacements', ['source', 'sourceValue', 'targets']],
  ['source', [...ID, 'fieldPath', 'options']],
  ['targets', ['select', 'reject', 'fieldPaths', 'options']],
  ['select', SELECTOR],
  ['reject', SELECTOR],
  ['options', ['delimiter', 'index', 'encoding', 'create']],
]);

/** A field that is like none of these may come from a later version. */
export function misspeltInReplacements(source: SourceText): Finding[] {
  return readYaml(source, 'kubectl').documents.flatMap((it) => misspelt(it, 'replacements'));
}

function misspelt(node: Sourced, holder: string): Finding[] {
  const fields = FIELDS.get(holder);
  if (!fields) return [];
  if (Array.isArray(node.value)) return itemsOf(node).flatMap((it) => misspelt(it, holder));
  return [...entriesOf(node)].flatMap(([name, entry]) => {
    const field = fields.find((it) => it.toLowerCase() === name.toLowerCase());
    if (field) return misspelt(entry.node, field);
    const hint = didYouMean(name, fields);
    const message = `kustomize ignores the field ${name}`;
    return hint ? warningAt(withoutExcerpt(locationOf(entry.key)), 'kustomize', message, hint) : [];
  });
}
