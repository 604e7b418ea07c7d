import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { DiskStorage, systemCause } from './disk.ts';
import { FileError } from '../util/errors.ts';
import type { Place } from './repository.ts';

export interface FileContent extends Place {
  text: string;
}

/**
 * Creates or replaces files, and the folders that they need. Each is first written beside its target, and none is moved
 * into place until all are, so a full disk leaves everything as it was. A link is followed only within its tree.
 * `removals` are deleted between those two steps. It is synchronous, so that the CLI can delay a signal until it is done.
 */
export function writeFiles(files: readonly FileContent[], removals: readonly Place[] = []): void {
  const moves = files.map((file) => {
    const target = targetOf(file);
    return { file, target, tempFile: join(dirname(target), `.keelson-${randomUUID()}.tmp`) };
  });
  const deletions = removals.map((file) => ({ file, target: targetOf(file) }));
  const tempFiles: string[] = [];
  const newFolders: string[] = [];
  try {
    for (const { file, target, tempFile } of moves) {
      attempt(file, () => {
        makeFolderFor(target, newFolders);
        tempFiles.push(tempFile);
        writeFileSync(tempFile, file.text, { flag: 'wx', flush: true });
        const old = statSync(target, { throwIfNoEntry: false });
        if (old) chmodSync(tempFile, old.mode);
      });
    }
    for (const { file, target } of deletions) attempt(file, () => rmSync(target, { force: true }));
    for (const { file, target, tempFile } of moves) attempt(file, () => renameSync(tempFile, target));
  } catch (error) {
    for (const tempFile of tempFiles) rmSync(tempFile, { force: true });
    removeEmpty(newFolders);
    throw error;
  }
}

/** Whether writing the file would change nothing. */
export function isWritten({ tree, path, text }: FileContent): boolean {
  return tree.kind(path) === 'file' && Buffer.from(text).equals(tree.readBytes(path));
}

/** Where on disk a file is written. */
function targetOf({ tree, path }: Place): string {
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

const MARKER = '.keelson-writing';

/**
 * Runs `work` as the only writer in these files' folders, or refuses. Like git's index.lock, the user must delete the
 * marker of a killed run: its process may be on another machine, so keelson cannot tell that it has ended.
 */
export function asOnlyWriter<T>(files: readonly Place[], work: () => T): T {
  const markers = new Map(files.map((file) => [join(dirname(targetOf(file)), MARKER), file]));
  const held: string[] = [];
  const newFolders: string[] = [];
  try {
    for (const [marker, file] of markers) {
      try {
        makeFolderFor(marker, newFolders);
        writeFileSync(marker, '', { flag: 'wx' });
      } catch (error) {
        throw markerError(file, error as NodeJS.ErrnoException);
      }
      held.push(marker);
    }
    return work();
  } finally {
    for (const marker of held) rmSync(marker, { force: true });
    removeEmpty(newFolders);
  }
}

function markerError({ tree, path }: Place, error: NodeJS.ErrnoException): FileError {
  if (error.code !== 'EEXIST' || error.syscall !== 'open') {
    return new FileError(`cannot write ${tree.display(path)}: ${systemCause(error)}`);
  }
  const folder = posix.dirname(tree.realPath(path));
  return new FileError(
    `another run of keelson is writing in ${tree.display(folder)}, so this one wrote nothing`,
    `try again; if no other is running, one was killed: delete ${tree.display(posix.join(folder, MARKER))}`,
  );
}

/** Creates a file's folder, and adds each folder that this makes to `created`, the outermost first. */
export function makeFolderFor(file: string, created: string[]): void {
  created.push(...missingFolders(dirname(file)));
  mkdirSync(dirname(file), { recursive: true });
}

/** The parts of an absolute path that do not exist, the outermost first. */
export function missingFolders(path: string): string[] {
  return lstatSync(path, { throwIfNoEntry: false }) ? [] : [...missingFolders(dirname(path)), path];
}

/** Undoes `makeFolderFor`, except for folders that hold files. */
export function removeEmpty(folders: readonly string[]): void {
  for (const folder of folders.toReversed()) {
    try {
      rmdirSync(folder);
    } catch {
      // It was never made, or it holds files, which may be another run's.
    }
  }
}
