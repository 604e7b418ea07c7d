import { posix } from 'node:path';
import type { SourceText } from '../../files/source-text.ts';
import type { FileTree, Storage } from '../../files/tree.ts';
import type { Finding } from '../../findings/finding.ts';
import { append } from '../../util/group.ts';
import { describeType, isObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { didYouMean } from '../../util/suggest.ts';
import { readYaml } from '../../yaml/read.ts';
import { entriesOf, findingFor, itemsOf, type Sourced } from '../../yaml/sourced.ts';

/** The files, other than resources, that a kustomization or a plugin's settings name. */
export interface Inputs {
  /** Patches, generators' inputs, plugins' settings. */
  inputs: Sourced<string>[];
  /** Those of its inputs that are patches or replacements, and so must be YAML. */
  patches: Sourced<string>[];
  /** Those of its patches that are replacements. */
  replacements: Sourced<string>[];
  /** Those of its inputs that hold a generator's variables. */
  envFiles: Sourced<string>[];
}

/** The paths that a kustomization names, as written. */
export interface Kustomization extends Inputs {
  /** Manifests and other kustomizations, whose objects it outputs. */
  resources: Sourced<string>[];
  /** It can complete or correct its resources, so that they need not be valid by themselves. */
  reshapes: boolean;
}

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
export const PLUGIN_LISTS = ['transformers', 'generators', 'validators'];

const RESOURCES = ['resources', 'bases', 'components'];
const GENERATORS = ['configMapGenerator', 'secretGenerator'];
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

const FIELDS = [
  RESOURCES,
  GENERATORS,
  RESHAPERS,
  PLUGIN_LISTS,
  ['apiVersion', 'kind', 'metadata', 'namespace', 'namePrefix', 'nameSuffix', 'commonAnnotations', 'replicas'],
  ['images', 'imageTags', 'crds', 'openapi', 'configurations', 'generatorOptions', 'sortOptions', 'buildMetadata'],
  ['helmCharts', 'helmGlobals', 'helmChartInflationGenerator'],
].flat();

type Parsed = ReturnType<typeof readYaml> & { source: SourceText };

const parsedFiles = new WeakMap<Storage, Map<string, Parsed>>();
const foldCase = memoised((key: string) => key.toLowerCase().toUpperCase());
const fieldsByNode = new WeakMap<Sourced, Map<string, Sourced[]>>();

export function isKustomizationName(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(posix.basename(path));
}

/** The kustomization in a folder. Each is parsed once, since hundreds of apps may build on one. */
export function parsedKustomization(tree: FileTree, folder: string): (Parsed & { file: string }) | undefined {
  const [file] = KUSTOMIZATION_NAMES.map((name) => posix.join(folder, name)).filter((it) => tree.kind(it) === 'file');
  if (file === undefined) return undefined;
  const known = parsedFiles.get(tree.storage) ?? new Map<string, Parsed>();
  if (!known.has(file)) {
    const source = tree.read(file);
    parsedFiles.set(tree.storage, known.set(file, { ...readYaml(source, 'kubectl'), source }));
  }
  return { ...known.get(file)!, file };
}

/** Reads what it can: a broken kustomization is kustomize's to report. */
export function readKustomization(source: SourceText): Kustomization {
  return kustomizationOf(readYaml(source, 'kubectl').documents[0]);
}

export function kustomizationOf(document: Sourced | undefined): Kustomization {
  const listed = (...keys: string[]): Sourced[] => fieldsOf(document, ...keys);
  const inputs = [
    ...strings(listed('patchesStrategicMerge', 'patches', ...PLUGIN_LISTS)).filter((it) => !isInline(it)),
    ...strings(listed('configurations', 'crds')),
    ...strings(listed('openapi', ...LISTS_WITH_PATH).flatMap((item) => fieldsOf(item, 'path'))),
    ...listed(...GENERATORS).flatMap(generatorInputs),
  ];
  const patches = [
    ...strings(listed('patchesStrategicMerge', 'patches')).filter((it) => !isInline(it)),
    ...strings(listed(...LISTS_WITH_PATH).flatMap((item) => fieldsOf(item, 'path'))),
  ];
  const envFiles = listed(...GENERATORS).flatMap(envFilesOf);
  return {
    resources: strings(listed(...RESOURCES)),
    inputs,
    patches,
    replacements: replacementFilesOf(document),
    envFiles,
    reshapes: listed(...RESHAPERS).length > 0,
  };
}

/** kustomize refuses anything but a map, and any field that it does not know. One that is like none of these may come from a later version. */
export function misspeltFields(document: Sourced): Finding[] {
  if (document.value !== null && !isObject(document.value)) {
    const message = `a kustomization must be a map, not ${describeType(document.value)}`;
    return [findingFor(document, { rule: 'wrong-type', path: [], message })];
  }
  return [...entriesOf(document).keys()].flatMap((key) => {
    const hint = FIELDS.some((it) => foldCase(it) === foldCase(key)) ? undefined : didYouMean(key, FIELDS);
    const message = `a kustomization has no field ${key}`;
    return hint ? findingFor(document, { rule: 'unknown-field', path: [key], part: 'key', message, hint }) : [];
  });
}

/** The paths in the settings of a built-in generator or transformer. */
export function pluginInputs(settings: Sourced): Inputs {
  const replacements = replacementFilesOf(settings);
  const patches = [
    ...strings(fieldsOf(settings, 'path', 'targetFilePath')),
    ...strings(fieldsOf(settings, 'paths')).filter((it) => !isInline(it)),
    ...replacements,
  ];
  return { inputs: [...patches, ...generatorInputs(settings)], patches, replacements, envFiles: envFilesOf(settings) };
}

function replacementFilesOf(settings: Sourced | undefined): Sourced<string>[] {
  return strings(fieldsOf(settings, 'replacements').flatMap((item) => fieldsOf(item, 'path')));
}

export function generatorInputs(generator: Sourced): Sourced<string>[] {
  const files = strings(fieldsOf(generator, 'files'));
  return [...envFilesOf(generator), ...files.map((file) => ({ ...file, value: file.value.replace(/^[^=]*=/, '') }))];
}

function envFilesOf(generator: Sourced): Sourced<string>[] {
  return strings(fieldsOf(generator, 'envs', 'env'));
}

/** What is under these keys, a list as its items. Like kustomize, it takes a key in any case. */
export function fieldsOf(node: Sourced | undefined, ...keys: string[]): Sourced[] {
  if (!node) return [];
  const fields = fieldsByNode.get(node) ?? indexFields(node);
  return keys.flatMap((key) => fields.get(foldCase(key)) ?? []);
}

function indexFields(node: Sourced): Map<string, Sourced[]> {
  const fields = new Map<string, Sourced[]>();
  for (const [name, { node: field }] of entriesOf(node))
    for (const item of Array.isArray(field.value) ? itemsOf(field) : [field])
      if (item.value !== null) append(fields, foldCase(name), item);
  fieldsByNode.set(node, fields);
  return fields;
}

/** Some lists take YAML text in the place of a path. */
export function isInline({ value }: Sourced<string>): boolean {
  return /^\s*\{|^(?![a-z]+:\/\/).*\n/i.test(value);
}

/** The YAML text that a kustomization or a plugin's settings have in the place of paths. */
export function inlineTexts(document: Sourced): Sourced<string>[] {
  return strings(fieldsOf(document, 'patchesStrategicMerge', 'patches', 'paths', ...PLUGIN_LISTS)).filter(isInline);
}

/** The patches that are text under a key of their own. */
export function inlinePatches(document: Sourced): Sourced<string>[] {
  const holders = [document, ...fieldsOf(document, 'patches', 'patchesJson6902')];
  return strings(holders.flatMap((it) => fieldsOf(it, 'patch', 'jsonOp')));
}

export function strings(nodes: readonly Sourced[]): Sourced<string>[] {
  return nodes.filter((node): node is Sourced<string> => typeof node.value === 'string' && node.value !== '');
}
