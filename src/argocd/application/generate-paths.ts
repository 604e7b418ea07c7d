// Argo CD reuses an app's old output after a commit that touches none of the paths in this annotation.
import { posix } from 'node:path';
import { isVendored, VENDOR_FOLDER } from '../../app/package-address.ts';
import { Dependencies } from '../../workspace/dependencies.ts';
import { globMatcher } from '../../util/glob.ts';

export const GENERATE_PATHS = 'argocd.argoproj.io/manifest-generate-paths';

/**
 * The annotation for the app in `folder`. All of that folder is listed, for the files that it may gain: a lock,
 * or an `.argocd-source.yaml`. It is empty, which means every commit, if the app reaches the whole repository.
 */
export function generatePathsFor(folder: string, reach: Dependencies): string {
  const listed = new Dependencies(new Set([folder, ...[...reach.paths].sort()].map(listable)));
  if (listed.paths.has('.')) return '';
  return [...listed.paths]
    .filter((path) => !listed.includes(posix.dirname(path)))
    .map((path) => (path === folder ? '.' : `/${path}`))
    .join(';');
}

/** A folder above stands in for a copy, whose name changes with its version, and for a name that the annotation would split or trim. */
function listable(path: string): string {
  if (isVendored(path)) return VENDOR_FOLDER;
  return /;|\s$/.test(path) ? listable(posix.dirname(path)) : path;
}

/** The paths and patterns that the annotation lists for the sources in these folders (GetSourceRefreshPaths). */
export function entriesOf(annotation: string | undefined, folders: readonly string[]): string[] {
  return (annotation ?? '')
    .split(';')
    .map((entry) => entry.trim())
    .filter(Boolean)
    .flatMap((entry) =>
      (entry.startsWith('/') ? ['.'] : folders).map((it) => posix.join(it, entry).replace(/\/$/, '')),
    );
}

/** Whether Argo CD renders again after a commit that changes these files (AppFilesHaveChanged). */
export function noticesChange(
  annotation: string | undefined,
  folders: readonly string[],
  files: readonly string[],
): boolean {
  const entries = entriesOf(annotation, folders);
  const listed = new Dependencies(new Set(entries));
  return (
    entries.length === 0 || files.some((file) => listed.includes(file) || entries.some((it) => matchesPath(file, it)))
  );
}

/** What the app in `folders` reads and its annotation leaves out, so that Argo CD would miss a change to it. */
export function uncoveredPaths(
  annotation: string | undefined,
  folders: readonly string[],
  reach: Dependencies,
): string[] {
  const entries = entriesOf(annotation, folders);
  if (entries.length === 0) return [];
  const listed = new Dependencies(new Set(entries));
  const isCovered = (path: string): boolean =>
    listed.includes(path) || entries.some((entry) => matchesPath(path, entry) || matchesPath(`${path}/*`, entry));
  const missed = new Dependencies(new Set([...reach.paths].filter((path) => !isCovered(path))));
  return [...missed.paths].filter((path) => path === '.' || !missed.includes(posix.dirname(path))).sort();
}

/** As Go's filepath.Match, which has no braces: `*` stays within one name, and a pattern that matches a folder does not match what is in it. */
function matchesPath(path: string, pattern: string): boolean {
  const [names, globs] = [path.split('/'), pattern.replace(/[{}]/g, '\\$&').split('/')];
  return (
    names.length === globs.length &&
    names.every((name, index) => globMatcher(globs[index]!, { crossesFolders: false })(name))
  );
}
