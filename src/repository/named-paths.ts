// What an app that cannot be rendered here seems to read.
import { posix } from 'node:path';
import { entriesOf, GENERATE_PATHS } from '../argocd/application/generate-paths.ts';
import { sourcesOf } from '../argocd/sources/spec.ts';
import type { ListedStorage } from '../files/listed-storage.ts';
import { FileTree } from '../files/tree.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { valueAt } from '../util/field-path.ts';
import { globMatcher } from '../util/glob.ts';
import { stringsIn } from '../util/json.ts';

/** Also what stands between a path and a scheme, a flag or a key file, as in `secrets+age-import://key?values.yaml`. */
const BETWEEN_PATHS = /:\/\/|[\s,;=?'"]+/;
const REF = /^\$[\w-]+(?=\/)/;

/** The files that its sources name, and what its `manifest-generate-paths` lists. `folders` are those of its sources. */
export function namedPaths(application: KubeObject, folders: readonly string[], { storage }: FileTree): string[] {
  const words = sourcesOf(application)
    .flatMap((it) => [it.plugin, valueAt(it, ['helm', 'valueFiles']), valueAt(it, ['helm', 'fileParameters'])])
    .flatMap(stringsIn)
    .flatMap((text) => text.split(BETWEEN_PATHS))
    .filter((word) => word.includes('/'));
  const paths = words.flatMap((word) =>
    REF.test(word) || word.startsWith('/')
      ? posix.join('.', word.replace(REF, ''))
      : folders.map((folder) => posix.join(folder, word)),
  );
  const tree = new FileTree(storage);
  const matching = (pattern: string): string[] =>
    [...(storage as ListedStorage).files.keys()].filter(globMatcher(pattern, { crossesFolders: false }));
  const listed = folders.length > 0 ? entriesOf(annotationOf(application, GENERATE_PATHS), folders) : [];
  return [
    ...paths.filter((path) => unlessUnreadable(() => tree.kind(path)) === 'file'),
    // Unlike its files, a folder also stands for those that the change deletes.
    ...listed
      .map((entry) => entry.replace(/\/\*+$/, ''))
      .flatMap((entry) => (/[*?[]/.test(entry) ? matching(entry) : entry)),
  ];
}
