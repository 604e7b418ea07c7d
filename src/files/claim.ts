// Keeps two runs from writing in one folder at once.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { systemCause } from './disk.ts';
import { FileError } from '../util/errors.ts';
import { missingFolders, removeEmpty } from './new-files.ts';
import type { Place } from './repository.ts';
import { targetOf } from './write.ts';

const MARKER = '.keelson-writing';

/**
 * Runs `work` as the only writer in these files' folders, or refuses. Like git's index.lock, a marker that a killed run
 * left is the user's to delete: its process may be on another machine, so keelson cannot tell that it has ended.
 */
export function asOnlyWriter<T>(files: readonly Place[], work: () => T): T {
  const markers = new Map(files.map((file) => [join(dirname(targetOf(file)), MARKER), file]));
  const held: string[] = [];
  const newFolders: string[] = [];
  try {
    for (const [marker, file] of markers) {
      try {
        newFolders.push(...missingFolders(dirname(marker)));
        mkdirSync(dirname(marker), { recursive: true });
        writeFileSync(marker, '', { flag: 'wx' });
      } catch (error) {
        throw claimError(file, error as NodeJS.ErrnoException);
      }
      held.push(marker);
    }
    return work();
  } finally {
    for (const marker of held) rmSync(marker, { force: true });
    removeEmpty(newFolders);
  }
}

function claimError({ tree, path }: Place, error: NodeJS.ErrnoException): FileError {
  if (error.code !== 'EEXIST' || error.syscall !== 'open') {
    return new FileError(`cannot write ${tree.display(path)}: ${systemCause(error)}`);
  }
  const folder = posix.dirname(tree.realPath(path));
  return new FileError(
    `another run of keelson is writing in ${tree.display(folder)}, so this one wrote nothing`,
    `try again; if no other is running, one was killed: delete ${tree.display(posix.join(folder, MARKER))}`,
  );
}
