import { posix } from 'node:path';
import type { FileTree } from '../files/tree.ts';
import { fieldsOf, kustomizationOf, parsedKustomization, strings } from '../sources/kustomize/kustomization.ts';
import { unlessUnreadable } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';

/** A kustomization, with each path that it names taken from the repository's top. */
export interface Listing {
  file: string;
  document: Json | undefined;
  resources: string[];
  /** Its patches, and whatever else it reads. */
  inputs: string[];
  /** Those of its inputs that are values for a chart. */
  valueFiles: string[];
  /** The items that are only in its comments. */
  commentedOut: string[];
}

const COMMENTED_ITEM = /^\s*#[#\s]*-\s*["']?([\w./-]+)["']?\s*(?:#.*)?$/gm;

/** Which kustomization lists what, found without running kustomize. */
export class Kustomizations {
  readonly #tree: FileTree;

  constructor(tree: FileTree) {
    this.#tree = tree;
  }

  /** The kustomization in a folder. One that cannot be read counts as none. */
  readonly at = memoised((folder: string): Listing | undefined => unlessUnreadable(() => this.#read(folder)));

  /** A folder, and every file and folder whose objects its build takes in. */
  builtBy(folder: string): Set<string> {
    const paths = new Set([folder]);
    for (const path of paths) for (const resource of this.at(path)?.resources ?? []) paths.add(resource);
    return paths;
  }

  /** `tops`, and one folder of each cycle that none of them leads to. All in a cycle are listed, so none looks like a top. */
  withCycles(tops: readonly string[], folders: readonly string[]): string[] {
    const all = [...tops];
    const built = new Set(tops.flatMap((folder) => [...this.builtBy(folder)]));
    for (const folder of folders) {
      if (built.has(folder) || !this.at(folder)?.resources.some((path) => this.builtBy(path).has(folder))) continue;
      all.push(folder);
      for (const path of this.builtBy(folder)) built.add(path);
    }
    return all;
  }

  /** Whether a kustomization in a folder above the file reads it. */
  reads(file: string): boolean {
    return [...withFolders([posix.dirname(file)])].some((folder) => this.readBy(folder).includes(file));
  }

  /** Whether a kustomization in a folder above the file has an input beside it with the same extension. */
  readsItsLike(file: string): boolean {
    const kindOf = (path: string): string => `${posix.dirname(path)}/*${posix.extname(path)}`;
    const inputs = [...withFolders([posix.dirname(file)])].flatMap((folder) => this.at(folder)?.inputs ?? []);
    return posix.extname(file) !== '' && inputs.some((it) => kindOf(it) === kindOf(file));
  }

  /** The files that a folder's build reads. */
  readBy(folder: string): string[] {
    return [...this.builtBy(folder)].flatMap((path) => {
      const listing = this.at(path);
      return listing ? [listing.file, ...listing.inputs] : path;
    });
  }

  #read(folder: string): Listing | undefined {
    const tree = this.#tree;
    if (tree.kind(folder) !== 'folder') return undefined;
    const parsed = parsedKustomization(tree, folder);
    if (!parsed) return undefined;
    const { file, source, documents } = parsed;
    const [document] = documents;
    const { resources, inputs } = kustomizationOf(document);
    const values = fieldsOf(document, 'helmCharts').flatMap((it) =>
      fieldsOf(it, 'valuesFile', 'additionalValuesFiles'),
    );
    const fromTop = (path: string): string => posix.join(folder, path).replace(/\/$/, '');
    return {
      file,
      document: document?.value,
      resources: resources.map(({ value }) => fromTop(value)),
      inputs: [...inputs, ...strings(values)].map(({ value }) => fromTop(value)),
      valueFiles: strings(values).map(({ value }) => fromTop(value)),
      commentedOut: [...source.text.matchAll(COMMENTED_ITEM)].map(([, path]) => fromTop(path!)),
    };
  }
}
