// `apps render --output-dir`: a folder for each app, which is as that of `render --output-dir`.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import type { KubeObject } from '../../kube/object.ts';
import { distinct, folderNameOf } from './file-names.ts';
import { INDEX } from './index-file.ts';
import { openFolder, textsOf, writerOf, type OutputDirOptions, type OutputPlan } from './output-dir.ts';

interface AppObjects {
  instance: string | null;
  name: string;
  objects: readonly KubeObject[];
}

/** Returns a function that writes all the folders, or none. If `isWhole`, it empties those of apps that are gone. */
export function prepareAppFolders(
  apps: readonly AppObjects[],
  isWhole: boolean,
  options: Omit<OutputDirOptions, 'path'>,
): () => OutputPlan {
  const top = openFolder(options);
  const paths = distinct(
    apps.map(({ instance, name }) =>
      posix.join(top.path, ...(instance === null ? [name] : [instance, name]).map(folderNameOf)),
    ),
  );
  const current = apps.map(({ objects }, at) => ({
    tree: top.tree,
    path: paths[at]!,
    texts: textsOf(objects, options.output),
  }));
  const gone = isWhole ? earlierFolders(top).filter(({ path }) => !paths.includes(path)) : [];
  return writerOf([...current, ...gone.map((folder) => ({ ...folder, texts: undefined }))]);
}

function earlierFolders(top: Place): Place[] {
  const { tree } = top;
  const foldersIn = ({ path }: Place): Place[] =>
    (tree.kind(path) ? tree.list(path) : [])
      .map((name) => ({ tree, path: posix.join(path, name) }))
      .filter((it) => tree.storage.kind(it.path) === 'folder');
  const outer = foldersIn(top);
  return [...outer, ...outer.flatMap(foldersIn)].filter(
    ({ path }) => tree.storage.kind(posix.join(path, INDEX)) === 'file',
  );
}
