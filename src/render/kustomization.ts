import { posix } from 'node:path';
import type { SourceText } from '../files/source-text.ts';
import { entriesOf, itemsOf, nodeAt, type Sourced } from '../manifest/sourced.ts';
import { readYaml } from '../manifest/yaml/read.ts';

/** The paths that a kustomization names, as written. */
export interface Kustomization {
  /** Manifests and other kustomizations, whose objects it outputs. */
  resources: Sourced<string>[];
  /** Everything else that it reads: patches, generators' inputs, plugins' settings. */
  inputs: Sourced<string>[];
  /** It can complete or correct its resources, so that they need not be valid by themselves. */
  reshapes: boolean;
  document: Sourced | undefined;
}

const RESOURCES = ['resources', 'bases', 'components'];
const PATH_LISTS = ['patchesStrategicMerge', 'transformers', 'generators', 'validators', 'configurations', 'crds'];
const LISTS_WITH_PATH = ['patches', 'patchesJson6902', 'replacements'];
const RESHAPERS = [
  'commonLabels',
  'labels',
  'components',
  'vars',
  'transformers',
  'patchesStrategicMerge',
  ...LISTS_WITH_PATH,
];

export function isKustomizationName(path: string): boolean {
  return /^(kustomization\.ya?ml|Kustomization)$/.test(posix.basename(path));
}

/** Reads what it can: a broken kustomization is kustomize's to report. */
export function readKustomization(source: SourceText): Kustomization {
  const [document] = readYaml(source, 'kubectl').documents;
  const listed = (keys: readonly string[], under = document): Sourced[] =>
    keys.flatMap((key) => itemsOf(nodeAt(under, key)));
  const generators = listed(['configMapGenerator', 'secretGenerator']);
  const inputs = [
    ...listed(PATH_LISTS),
    ...listed(LISTS_WITH_PATH).map((item) => nodeAt(item, 'path') ?? item),
    ...generators.flatMap((generator) => [...listed(['envs'], generator), nodeAt(generator, 'env')]),
    ...paths(generators.flatMap((generator) => listed(['files'], generator))).map((file) => ({
      ...file,
      value: file.value.replace(/^[^=]*=/, ''),
    })),
    nodeAt(document, 'openapi', 'path'),
  ];
  const reshapes = RESHAPERS.some((key) => entriesOf(document).has(key));
  return { resources: paths(listed(RESOURCES)), inputs: paths(inputs), reshapes, document };
}

/** A string of several lines is an inline patch. */
function paths(nodes: readonly (Sourced | undefined)[]): Sourced<string>[] {
  return nodes.filter((node): node is Sourced<string> => typeof node?.value === 'string' && !node.value.includes('\n'));
}
