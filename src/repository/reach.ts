// Finding a source's type lists its folder, so at first the whole folder counts as read. Most of it is not:
// a chart's folder holds a README and the values of every other cluster, and a change to those must cost nothing.
import { posix } from 'node:path';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { Storage } from '../files/tree.ts';
import type { KubeObject } from '../kube/object.ts';
import { KUSTOMIZATION_NAMES } from '../sources/kustomize/kustomization.ts';
import { textAt, textsAt, valueAt } from '../util/field-path.ts';
import { writeJson } from '../yaml/json-text.ts';

/** What helm's `loader.LoadFiles` takes. All else is only in `.Files`. */
const CHART_PARTS = [
  'Chart.yaml',
  'Chart.lock',
  'requirements.yaml',
  'requirements.lock',
  'values.yaml',
  'values.schema.json',
  '.helmignore',
  'templates',
  'charts',
  'crds',
];
/** Adding one of these changes a source's type. */
const TYPE_FILES = [...KUSTOMIZATION_NAMES, 'Chart.yaml'];
const USES_FILES = /\.Files\b|"Files"/;

const usesFiles = new WeakMap<Storage, Map<string, boolean>>();

/** Of what planning an Application has read, the part that can change its render. `valueFiles` are those that it names. */
export function narrowed(
  reads: ReadonlySet<string>,
  application: KubeObject,
  valueFiles: readonly string[],
  storage: Storage,
): ReadonlySet<string> {
  const [source, another] = sourcesOf(application).filter((it) => textAt(it, 'path'));
  const folder = source && folderOf(source);
  if (!folder || another || source.plugin || source.directory || !reads.has(folder)) return reads;
  const inFolder = (names: readonly string[]): string[] => names.map((name) => posix.join(folder, name));
  const has = (names: readonly string[]): boolean => inFolder(names).some((file) => storage.kind(file) !== undefined);
  const others = [...reads].filter((path) => path !== folder);
  if (has(KUSTOMIZATION_NAMES) && !source.helm) return new Set([...others, ...inFolder(TYPE_FILES)]);

  const namesOthers =
    valueAt(source, ['helm', 'fileParameters']) ||
    textsAt(source, 'helm', 'valueFiles').some((it) => /[*?[{$]/.test(it));
  if (!has(['Chart.yaml']) || namesOthers || USES_FILES.test(writeJson(source))) return reads;
  const prefix = folder === '.' ? '' : `${folder}/`;
  const isPart = (path: string): boolean => {
    const [name = ''] = path.slice(prefix.length).split('/');
    const isUsed = CHART_PARTS.includes(name) || name.startsWith('.argocd-source') || valueFiles.includes(path);
    return isUsed || !path.startsWith(prefix);
  };
  const parts = others.filter(isPart);
  // An override file may name more value files, and a link or a file:// dependency may lead back into the folder.
  const isOpaque = (path: string): boolean =>
    storage.kind(path) === 'link' ||
    (storage.kind(path) === 'file' && (path.includes('.argocd-source') || mentionsFiles(path, storage)));
  const holdsChart = others.some((path) => !isPart(path) && path.endsWith('/Chart.yaml'));
  return holdsChart || parts.some(isOpaque) ? reads : new Set([...parts, ...inFolder([...CHART_PARTS, ...TYPE_FILES])]);
}

function mentionsFiles(file: string, storage: Storage): boolean {
  const known = usesFiles.get(storage) ?? usesFiles.set(storage, new Map()).get(storage)!;
  if (!known.has(file))
    known.set(file, file.endsWith('.tgz') || USES_FILES.test(Buffer.from(storage.read(file)).toString('latin1')));
  return known.get(file)!;
}
