import { posix } from 'node:path';
import { FileError } from '../util/errors.ts';
import type { EntryKind, Storage } from './tree.ts';

/** A file or link whose content is fetched when it is first read. A link's content is its target. */
export interface Listed {
  readonly kind: 'file' | 'link';
  read(): Uint8Array;
}

/** Storage that holds exactly the listed paths, as git does: a folder exists if something lies in it. */
export class ListedStorage implements Storage {
  readonly files: ReadonlyMap<string, Listed>;
  readonly display: (path: string) => string;
  readonly #folders = new Map<string, string[]>([['.', []]]);
  /** The folders whose content is unknown, each with the error to throw if it is read. */
  readonly unreadable: ReadonlyMap<string, Error>;
  /** The folders whose files are another repository's. */
  readonly submodules: ReadonlySet<string>;
  #hasLinkedFolder: boolean | undefined;

  constructor(
    files: ReadonlyMap<string, Listed>,
    unreadable: ReadonlyMap<string, Error>,
    display: (path: string) => string,
    submodules: ReadonlySet<string> = new Set(),
  ) {
    this.submodules = submodules;
    this.files = files;
    this.display = display;
    this.unreadable = unreadable;
    for (const path of files.keys()) this.#add(path);
    for (const path of unreadable.keys()) this.#namesIn(path);
  }

  with(more: Iterable<readonly [string, Listed]>): ListedStorage {
    return new ListedStorage(new Map([...this.files, ...more]), this.unreadable, this.display, this.submodules);
  }

  kind(path: string): EntryKind | 'link' | undefined {
    if (this.unreadable.size > 0) this.#expectReadable(posix.dirname(path));
    return this.files.get(path)?.kind ?? (this.#folders.has(path) ? 'folder' : undefined);
  }

  isLinkFree(path: string): boolean {
    // In a working tree, a link may have taken the place of a tracked folder.
    this.#hasLinkedFolder ??= [...this.#folders.keys()].some((folder) => this.files.has(folder));
    if (this.#hasLinkedFolder) return false;
    return this.files.get(path)?.kind === 'file' && !/(^|\/)\.{0,2}(\/|$)/.test(path);
  }

  read(path: string): Uint8Array {
    return this.files.get(path)!.read();
  }

  list(path: string): string[] {
    this.#expectReadable(path);
    const names = this.#folders.get(path);
    if (!names) throw new FileError(`${this.display(path)} is not a folder`);
    return [...names];
  }

  target(path: string): string {
    return Buffer.from(this.read(path)).toString();
  }

  #expectReadable(folder: string): void {
    const error = this.unreadable.get(folder);
    if (error) throw error;
  }

  #add(path: string): void {
    this.#namesIn(posix.dirname(path)).push(posix.basename(path));
  }

  #namesIn(folder: string): string[] {
    if (!this.#folders.has(folder)) {
      this.#folders.set(folder, []);
      this.#add(folder);
    }
    return this.#folders.get(folder)!;
  }
}
