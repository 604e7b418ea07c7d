// Argo CD looks for an app's files with Go's filepath.Walk, which follows no link to a folder.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';
import type { JsonObject } from '../../util/json.ts';
import { THIS_REPOSITORY } from '../constants.ts';

/** Not so in a root, which other tools apply. */
export function isPassedOverLink({ tree, path }: Place, source: JsonObject): boolean {
  if (source.repoURL === THIS_REPOSITORY) return false;
  const own = posix.join(tree.realPath(posix.dirname(path)), posix.basename(path));
  return tree.storage.kind(own) === 'link' && tree.kind(path) === 'folder';
}

export function notFollowed({ tree, path }: Place): Finding {
  const message = 'this is a link to a folder, which Argo CD does not follow, so it deploys nothing of it';
  const hint = `name ${tree.display(new FileTree(tree.storage).realPath(path))} in the Application`;
  return warningAt({ file: tree.display(path), line: 1, column: 1 }, 'not-a-manifest', message, hint);
}
