// kustomize refuses an unknown field in a kustomization, but drops one in a file of replacements or in a built-in plugin's settings.
import type { SourceText } from '../../files/source-text.ts';
import { warningAt, withoutExcerpt, type Finding } from '../../findings/finding.ts';
import { textAt } from '../../util/field-path.ts';
import { didYouMean } from '../../util/suggest.ts';
import { readYaml } from '../../yaml/read.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from '../../yaml/sourced.ts';

/** The fields of a map, or of each map in a list. Null for a field whose content is not looked at. */
type Shape = { readonly [field: string]: Shape | null };

const fields = (names: string): Shape => Object.fromEntries(names.split(' ').map((name) => [name, null]));

const ID = fields('group version kind name namespace');
const SELECTOR = { ...ID, ...fields('annotationSelector labelSelector') };
const FIELD_OPTIONS = fields('delimiter index encoding create');
const REPLACEMENT = {
  source: { ...ID, fieldPath: null, options: FIELD_OPTIONS },
  sourceValue: null,
  targets: { select: SELECTOR, reject: SELECTOR, fieldPaths: null, options: FIELD_OPTIONS },
};
const fieldSpecs = fields('group version kind path create');
const GENERATOR = {
  ...fields('name namespace behavior literals files envs env'),
  options: fields('labels annotations disableNameSuffixHash immutable'),
};
const PLUGINS = new Map<string, Shape>([
  ['AnnotationsTransformer', { annotations: null, fieldSpecs }],
  ['ConfigMapGenerator', GENERATOR],
  ['ImageTagTransformer', { imageTag: fields('name newName newTag tagSuffix digest'), fieldSpecs }],
  ['LabelTransformer', { labels: null, fieldSpecs }],
  ['NamespaceTransformer', { ...fields('unsetOnly setRoleBindingSubjects'), fieldSpecs }],
  ['PatchJson6902Transformer', { ...fields('path jsonOp'), target: SELECTOR }],
  ['PatchStrategicMergeTransformer', fields('paths patches')],
  [
    'PatchTransformer',
    { ...fields('path patch'), target: SELECTOR, options: fields('allowNameChange allowKindChange') },
  ],
  ['PrefixSuffixTransformer', { ...fields('prefix suffix'), fieldSpecs }],
  ['PrefixTransformer', { prefix: null, fieldSpecs }],
  ['ReplacementTransformer', { replacements: { ...REPLACEMENT, path: null } }],
  ['ReplicaCountTransformer', { replica: fields('name count'), fieldSpecs }],
  ['SecretGenerator', { ...GENERATOR, type: null }],
  ['SuffixTransformer', { suffix: null, fieldSpecs }],
]);

export function ignoredInReplacements(source: SourceText): Finding[] {
  return readYaml(source, 'kubectl').documents.flatMap((it) => ignored(it, REPLACEMENT));
}

export function ignoredInPlugin(settings: Sourced): Finding[] {
  const shape = PLUGINS.get(textAt(settings.value, 'kind'));
  return shape ? ignored(settings, { ...fields('apiVersion kind metadata'), ...shape }) : [];
}

function ignored(node: Sourced, shape: Shape | null): Finding[] {
  if (!shape) return [];
  if (Array.isArray(node.value)) return itemsOf(node).flatMap((it) => ignored(it, shape));
  const known = Object.keys(shape);
  return [...entriesOf(node)].flatMap(([name, entry]) => {
    const field = known.find((it) => it.toLowerCase() === name.toLowerCase());
    if (field) return ignored(entry.node, shape[field]!);
    const hint = didYouMean(name, known);
    // A key that is like no field may be a secret's line that has slipped.
    const message = `kustomize ignores ${hint ? `the field ${name}` : 'this field'}`;
    const at = withoutExcerpt(locationOf(entry.key));
    return warningAt(at, 'kustomize', message, hint ?? `the fields here are ${known.join(', ')}`);
  });
}
