import { basename, dirname, posix, resolve } from 'node:path';
import { isAppFileName, type AppFolder } from '../app/app-file.ts';
import { hasDoubtfulName, misnamedAmong, nearlyNamesApp, whyMisnamed, type PassedOver } from '../app/misnamed.ts';
import { isVendored, VENDOR_FOLDER } from '../app/package-address.ts';
import { isTestFile, isTestFileIn } from '../app/test-file.ts';
import { toPosix } from '../files/disk.ts';
import { folderName, type Place } from '../files/repository.ts';
import type { SourceText } from '../files/source-text.ts';
import { absentSubmodules } from '../files/submodules.ts';
import type { EntryKind, FileTree } from '../files/tree.ts';
import type { Skipped } from '../findings/finding.ts';
import type { Output } from '../kube/output.ts';
import { isManifestFileName } from '../kube/read.ts';
import { readPlainFile, undecodable } from '../sources/manifests.ts';
import { FileError, unlessUnreadable } from '../util/errors.ts';
import { dependenciesOf } from './dependencies.ts';
import { earlierOutput } from './output-dir/index-file.ts';
import type { Run } from './run.ts';

/** What one file that belongs to no app holds. */
export interface PlainFile extends Output {
  source?: SourceText | undefined;
  /** These objects are patches, or a kustomization goes on to change them. */
  unfinished?: boolean;
  /** Matches the values that another tool is yet to fill in. */
  placeholder?: RegExp;
}

export interface Inputs {
  apps: AppFolder[];
  files: PlainFile[];
  /** Files that may be manifests, and cannot be read as such. */
  skipped: Skipped[];
  /** The template folders that no app uses. */
  templates?: Place[];
  /** Charts and other tools' templates that no app uses, and what lies unread in an app's folder. */
  unrendered?: Skipped[];
}

/**
 * What a PATH holds: it is an app, a manifest file, a folder of either, or `-`.
 * Every YAML and JSON file of a folder is a manifest, unless `detect` is set or there are apps: then the ManifestDetector decides.
 * Without `detect`, what `--output-dir` wrote below the folder is left out.
 */
export async function findInputs(path: string, run: Run, detect = false): Promise<Inputs> {
  const isFolder = run.paths.isFolder(path);
  if (!isFolder && !isAppFileName(basename(path))) {
    const file = await plainFile(() => run.paths.file(path), run);
    if (detect && file.source && isTestFile(toPosix(resolve(run.paths.cwd, path)), file.source.text))
      return { apps: [], files: [], skipped: [{ file: path, reason: 'it holds cases for keelson test' }] };
    return { apps: [], files: [file], skipped: [] };
  }
  const folder = isFolder ? path : dirname(path);
  const top = run.paths.folder(folder);
  const all = filesBelow(top, { intoApps: false });
  const submodules = absentSubmodules(top.tree);
  const apps = appsAmong(all, top, folderName(resolve(run.paths.cwd, folder)));
  const output = detect ? undefined : earlierOutput(all, top);
  const standalone = all.filter(
    (file) =>
      (isManifestFileName(file) || (detect && (/\.hbs$/i.test(file) || hasDoubtfulName(file)))) &&
      !output?.has(file) &&
      !isAppFileName(posix.basename(file)) &&
      (detect || !isTestFileIn(top.tree, file)),
  );
  if (apps.length + standalone.length === 0) {
    if (submodules[0]) throw new FileError(`${submodules[0].file}: ${submodules[0].reason}`);
    throw new FileError(`${path} holds no keelson.yaml and no YAML or JSON file`, 'start an app with keelson init');
  }
  // `validate` has the ManifestDetector name these, so that they can be excluded.
  const passedOver = detect ? [] : all.filter((file) => !isManifestFileName(file));
  for (const { file, reason } of misnamedAmong(top.tree, passedOver)) run.skip(file, reason);
  if (!detect) {
    for (const { file, reason } of submodules) run.skip(file, reason);
    for (const [file, reason] of await misnamedApps(top.tree, all, apps)) run.skip(top.tree.display(file), reason);
  }
  const unrendered = detect ? submodules : [];
  if (standalone.length === 0 || (apps.length === 0 && !detect)) {
    const files = await Promise.all(standalone.map((file) => plainFile(() => top.tree.read(file), run)));
    for (const { file, reason } of lostFolders(top.tree, all, files)) run.skip(file, reason);
    return { apps, files, skipped: [], unrendered };
  }
  const { classifyStandalone } = await import('./standalone-files.ts');
  const dependencies = await Promise.all(apps.map((app) => dependenciesOf(app)));
  // A kustomization may list a resource of any name.
  const candidates = detect ? all.filter((file) => !isAppFileName(posix.basename(file))) : standalone;
  const found = classifyStandalone(candidates, top.tree, all, dependencies, run);
  unrendered.push(...lostFolders(top.tree, all, found.files));
  return { apps, ...found, unrendered: [...(found.unrendered ?? []), ...unrendered] };
}

/** The links beside manifests that may be meant for a folder of more, and cannot be followed. Elsewhere, build tools leave many. */
function lostFolders(tree: FileTree, all: readonly string[], files: readonly PlainFile[]): PassedOver[] {
  const folders = new Set(
    files.flatMap(({ source, manifests }) => (source && manifests.length > 0 ? posix.dirname(source.name) : [])),
  );
  return all
    .filter((path) => !posix.basename(path).includes('.') && folders.has(posix.dirname(tree.display(path))))
    .filter((path) => kindInside({ tree, path }) === undefined)
    .map((path) => ({
      file: tree.display(path),
      reason: 'it leads to nothing inside the repository, and is not followed',
    }));
}

async function plainFile(read: () => SourceText | Promise<SourceText>, { masker }: Run): Promise<PlainFile> {
  try {
    const source = await read();
    return { ...readPlainFile(source, masker), source };
  } catch (error) {
    return undecodable(error);
  }
}

/** The files below a folder, but for vendored copies. Without `intoApps`, an app's folder gives only its app file; with `first`, any but this one. */
export function filesBelow(
  { tree, path }: Place,
  options: { intoApps: boolean | 'first' },
  ancestors: readonly string[] = [],
): string[] {
  const real = tree.realPath(path);
  if (ancestors.includes(real)) return [];
  const isCopy = (name: string): boolean => path === VENDOR_FOLDER && isVendored(`${path}/${name}`);
  const names = tree.list(path).filter((name) => name !== 'node_modules' && !isCopy(name));
  const goesIn = options.intoApps === 'first' ? ancestors.length === 0 : options.intoApps;
  const appFile = goesIn ? undefined : names.find(isAppFileName);
  return (appFile ? [appFile] : names).flatMap((name) => {
    const child = { tree, path: posix.join(path, name) };
    return kindInside(child) === 'folder' ? filesBelow(child, options, [...ancestors, real]) : [child.path];
  });
}

/** A link that leaves the repository is not followed. If it has the name of a manifest, reading it fails later. */
function kindInside({ tree, path }: Place): EntryKind | undefined {
  return unlessUnreadable(() => tree.kind(path));
}

/** `topName` is the name of the folder `top`, which its path within the tree may not show. */
export function appsAmong(files: readonly string[], top: Place, topName: string): AppFolder[] {
  const folders = new Set(
    files.filter((file) => isAppFileName(posix.basename(file))).map((file) => posix.dirname(file)),
  );
  return [...folders].map((path) => ({
    folder: { tree: top.tree, path },
    name: path === top.path ? topName : posix.basename(top.tree.realPath(path)),
  }));
}

/** By each of these files that would make its folder an app but for its name, why it is not read. One that an app extends is no slip. */
export async function misnamedApps(
  tree: FileTree,
  files: readonly string[],
  apps: readonly AppFolder[],
): Promise<Map<string, string>> {
  const misnamed = files
    .filter((file) => nearlyNamesApp(file) && !apps.some(({ folder }) => folder.path === posix.dirname(file)))
    .flatMap((file): [string, string][] => {
      const reason = whyMisnamed(tree, file);
      return reason ? [[file, reason]] : [];
    });
  const read = misnamed.length > 0 ? await Promise.all(apps.map((app) => dependenciesOf(app))) : [];
  return new Map(misnamed.filter(([file]) => !read.some(({ paths }) => paths.has(file))));
}
