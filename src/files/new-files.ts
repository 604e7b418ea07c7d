import { lstatSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { DiskStorage, systemCause } from './disk.ts';
import { FileError } from '../util/errors.ts';
import type { EntryKind } from './tree.ts';

/** The content of files that are yet to be written, by path from a repository's root. */
export type NewFiles = ReadonlyMap<string, Uint8Array>;

/** The disk as it will be once some files are written, so that they can be tried first. */
export class PreviewStorage extends DiskStorage {
  readonly #files: NewFiles;

  constructor(root: string, cwd: string, files: NewFiles) {
    super(root, cwd);
    this.#files = files;
  }

  override kind(path: string): EntryKind | 'link' | undefined {
    if (this.#files.has(path)) return 'file';
    return super.kind(path) ?? (this.#newNamesIn(path).length > 0 ? 'folder' : undefined);
  }

  override read(path: string): Uint8Array {
    return this.#files.get(path) ?? super.read(path);
  }

  override list(path: string): string[] {
    return [...new Set([...(super.kind(path) ? super.list(path) : []), ...this.#newNamesIn(path)])];
  }

  #newNamesIn(folder: string): string[] {
    const names = [...this.#files.keys()].map((file) => posix.relative(folder, file).split('/')[0]!);
    return names.filter((name) => name !== '..');
  }
}

/** Writes all of the files or none, and never over another. */
export function createFiles(disk: DiskStorage, files: NewFiles): void {
  const created: string[] = [];
  const newFolders: string[] = [];
  for (const [path, content] of files) {
    const file = join(disk.root, path);
    try {
      newFolders.push(...missingFolders(dirname(file)));
      mkdirSync(dirname(file), { recursive: true });
      // Claimed before it is filled: a full disk then leaves a file that is known to be ours.
      writeFileSync(file, '', { flag: 'wx' });
      created.push(file);
      writeFileSync(file, content);
    } catch (error) {
      for (const each of created) rmSync(each, { force: true });
      removeEmpty(newFolders);
      throw new FileError(`cannot write ${disk.display(path)}: ${systemCause(error)}`, 'nothing was written');
    }
  }
}

/** The parts of an absolute path that do not exist, the outermost first. */
export function missingFolders(path: string): string[] {
  return lstatSync(path, { throwIfNoEntry: false }) ? [] : [...missingFolders(dirname(path)), path];
}

/** Takes back the folders that were made, in this order, for a write. */
export function removeEmpty(folders: readonly string[]): void {
  for (const folder of folders.toReversed()) {
    try {
      rmdirSync(folder);
    } catch {
      // It was never made, or it holds files, which may be another run's.
    }
  }
}
