import { rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { DiskStorage, systemCause } from './disk.ts';
import { FileError } from '../util/errors.ts';
import type { EntryKind } from './tree.ts';
import { makeFolderFor, removeEmpty } from './write.ts';

/** The content of files that are yet to be written, by path from a repository's root. */
export type NewFiles = ReadonlyMap<string, Uint8Array>;

/** The disk as it will be once some files are written, so that they can be validated before they are. */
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

/** Writes all of the files or none, and never overwrites one. */
export function createFiles(disk: DiskStorage, files: NewFiles): void {
  const created: string[] = [];
  const newFolders: string[] = [];
  for (const [path, content] of files) {
    const file = join(disk.root, path);
    try {
      makeFolderFor(file, newFolders);
      // Created empty first, so that if the disk fills up we know that the file is ours to remove.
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
