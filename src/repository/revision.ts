import { isVendored } from '../app/package-address.ts';
import type { ListedStorage } from '../files/listed-storage.ts';
import { FileTree } from '../files/tree.ts';
import type { Template } from '../template/template.ts';
import { Dependencies, withFolders } from '../workspace/dependencies.ts';

interface Traced {
  value: unknown;
  dependencies: Dependencies;
}

/** The repository's files at a commit, or in the working tree. */
export class Revision {
  readonly storage: ListedStorage;
  readonly allFiles: readonly string[];
  /** Of vendored copies, only what is rendered: their other files are never apps, roots or manifests. */
  readonly files: readonly string[];
  readonly templates = new Map<string, Promise<Template>>();
  readonly #results = new Map<string, Promise<Traced>>();
  readonly #other: Revision | undefined;
  readonly #touched: ReadonlySet<string>;

  /** `other` is a revision that was worked through first, and the files in which this one differs from it. */
  constructor(storage: ListedStorage, other?: { revision: Revision; changed: readonly string[] }) {
    this.storage = storage;
    this.allFiles = [...storage.files.keys()].sort();
    this.files = this.allFiles.filter((file) => !isVendored(file) || /\.(hbs|tgz)$/i.test(file));
    this.#other = other?.revision;
    this.#touched = withFolders(other?.changed ?? []);
  }

  /** A tree that has recorded nothing yet. */
  tree(): FileTree {
    return new FileTree(this.storage);
  }

  /**
   * Computes a value from files, once for each `key`. If the other revision computed it from files that have not
   * changed, the same object is returned, so callers compare by identity.
   */
  async trace<T>(key: string, work: (tree: FileTree) => T | Promise<T>): Promise<T> {
    if (!this.#results.has(key)) this.#results.set(key, this.#reuseOrCompute(key, work));
    return (await this.#results.get(key)!).value as T;
  }

  async #reuseOrCompute(key: string, work: (tree: FileTree) => unknown): Promise<Traced> {
    const theirs = this.#other && (await this.#other.#results.get(key));
    if (theirs && !theirs.dependencies.meets(this.#touched)) return theirs;
    const tree = this.tree();
    return { value: await work(tree), dependencies: new Dependencies(tree.reads) };
  }
}
