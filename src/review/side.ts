import type { ListedStorage } from '../files/listed-storage.ts';
import { FileTree } from '../files/tree.ts';
import type { Template } from '../template/template.ts';
import { Dependencies, withFolders } from '../workspace/dependencies.ts';

/** A result, and the files that were read for it. */
export interface Traced<T> {
  value: T;
  reach: Dependencies;
}

/** The repository on one side of a change. */
export class Side {
  readonly files: readonly string[];
  readonly templates = new Map<string, Promise<Template>>();
  readonly #storage: ListedStorage;
  readonly #results = new Map<string, Traced<unknown>>();
  readonly #other: { side: Side; changed: readonly string[] } | undefined;
  readonly #touched: ReadonlySet<string>;

  /** `other` is the side that was worked through first, and the files in which this one differs from it. */
  constructor(storage: ListedStorage, other?: { side: Side; changed: readonly string[] }) {
    this.#storage = storage;
    this.files = [...storage.files.keys()].sort();
    this.#other = other;
    this.#touched = withFolders(other?.changed ?? []);
  }

  /** A tree that has recorded nothing yet. */
  tree(): FileTree {
    return new FileTree(this.#storage);
  }

  /**
   * Computes a value from files, once for each `key`. If the other side computed it from files that have not changed,
   * the same object is returned, so callers compare by identity.
   */
  async trace<T>(key: string, work: (tree: FileTree) => T | Promise<T>): Promise<Traced<T>> {
    const theirs = this.#other && this.#other.side.#results.get(key);
    const known = this.#results.get(key) ?? (theirs && !theirs.reach.meets(this.#touched) ? theirs : undefined);
    if (known) return known as Traced<T>;
    const tree = this.tree();
    const result = { value: await work(tree), reach: new Dependencies(tree.reads) };
    this.#results.set(key, result);
    return result;
  }
}
