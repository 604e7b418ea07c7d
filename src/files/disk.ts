import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { FileError } from '../util/errors.ts';
import { readBounded } from './read.ts';
import { FileTree, type EntryKind, type Storage } from './tree.ts';

/** The files below `root`, an absolute path. Reports name them relative to `cwd`. */
export function diskTree(root: string, cwd: string): FileTree {
  return new FileTree(new DiskStorage(root, cwd));
}

export class DiskStorage implements Storage {
  readonly root: string;
  readonly #cwd: string;

  constructor(root: string, cwd: string) {
    this.root = root;
    this.#cwd = cwd;
  }

  kind(path: string): EntryKind | 'link' | undefined {
    const stats = this.#attempt(path, (absolute) => {
      try {
        return lstatSync(absolute, { throwIfNoEntry: false });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
        throw error;
      }
    });
    if (stats?.isSymbolicLink()) return 'link';
    if (stats?.isDirectory()) return 'folder';
    // A device or a pipe counts as absent: reading one could block for ever.
    return stats?.isFile() ? 'file' : undefined;
  }

  read(path: string): Uint8Array {
    return this.#attempt(path, (absolute) => readBounded(absolute, this.display(path)));
  }

  list(path: string): string[] {
    return this.#attempt(path, (absolute) => readdirSync(absolute));
  }

  target(path: string): string {
    const target = this.#attempt(path, (absolute) => readlinkSync(absolute));
    return toPosix(isAbsolute(target) ? relative(dirname(join(this.root, path)), target) : target);
  }

  display(path: string): string {
    // Every read names its file, and most runs start at the root.
    if (this.#cwd === this.root && !/(^|\/)\.{0,2}(\/|$)/.test(path)) return path;
    return toPosix(relative(this.#cwd, join(this.root, path))) || '.';
  }

  #attempt<T>(path: string, operation: (absolute: string) => T): T {
    try {
      return operation(join(this.root, path));
    } catch (error) {
      if (error instanceof FileError) throw error;
      throw new FileError(`cannot read ${this.display(path)}: ${systemCause(error)}`);
    }
  }
}

export function toPosix(path: string): string {
  return path.replaceAll(sep, '/');
}

/** "permission denied" rather than Node's "EACCES: permission denied, open '/absolute/path'". */
export function systemCause(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
