import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DiskStorage, systemCause } from './disk.ts';
import { FileError } from '../util/errors.ts';
import { missingFolders, removeEmpty } from './new-files.ts';
import type { Place } from './repository.ts';

export interface FileContent extends Place {
  text: string;
}

/**
 * Creates or replaces files, and the folders that they need. Each is first written beside its target, and none is moved
 * into place until all are, so a full disk leaves everything as it was. A link is followed only within its tree.
 * `removals` are deleted between those two steps. It is synchronous,
 * so that the CLI's `uninterrupted` can hold back a signal until it is done.
 */
export function writeFiles(files: readonly FileContent[], removals: readonly Place[] = []): void {
  const moves = files.map((file) => {
    const target = targetOf(file);
    return { file, target, draft: join(dirname(target), `.keelson-${randomUUID()}.tmp`) };
  });
  const doomed = removals.map((file) => ({ file, target: targetOf(file) }));
  const drafts: string[] = [];
  const newFolders: string[] = [];
  try {
    for (const { file, target, draft } of moves) {
      attempt(file, () => {
        newFolders.push(...missingFolders(dirname(target)));
        mkdirSync(dirname(target), { recursive: true });
        drafts.push(draft);
        writeFileSync(draft, file.text, { flag: 'wx', flush: true });
        const old = statSync(target, { throwIfNoEntry: false });
        if (old) chmodSync(draft, old.mode);
      });
    }
    for (const { file, target } of doomed) attempt(file, () => rmSync(target, { force: true }));
    for (const { file, target, draft } of moves) attempt(file, () => renameSync(draft, target));
  } catch (error) {
    for (const draft of drafts) rmSync(draft, { force: true });
    removeEmpty(newFolders);
    throw error;
  }
}

/** Whether writing the file would change nothing. */
export function isWritten({ tree, path, text }: FileContent): boolean {
  return tree.kind(path) === 'file' && Buffer.from(text).equals(tree.readBytes(path));
}

/** Where on disk a file is written. */
export function targetOf({ tree, path }: Place): string {
  if (!(tree.storage instanceof DiskStorage)) throw new FileError(`${tree.display(path)} is not on disk`);
  if (tree.kind(path) === 'folder') throw new FileError(`${tree.display(path)} is a folder, not a file`);
  return join(tree.storage.root, tree.realPath(path));
}

function attempt({ tree, path }: Place, operation: () => void): void {
  try {
    operation();
  } catch (error) {
    throw new FileError(`cannot write ${tree.display(path)}: ${systemCause(error)}`);
  }
}
