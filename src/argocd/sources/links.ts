// Argo CD looks for an app's files with Go's filepath.Walk, which follows no link to a folder.
import { posix } from 'node:path';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';

export function isLinkedFolder({ tree, path }: Place): boolean {
  const own = posix.join(tree.realPath(posix.dirname(path)), posix.basename(path));
  return tree.storage.kind(own) === 'link' && tree.kind(path) === 'folder';
}

export function notFollowed({ tree, path }: Place): Finding {
  const message = 'this is a link to a folder, which neither Argo CD nor kubectl follows, so nothing of it is deployed';
  const hint = `name ${tree.display(new FileTree(tree.storage).realPath(path))} as the source`;
  return warningAt({ file: tree.display(path), line: 1, column: 1 }, 'not-a-manifest', message, hint);
}
