import type { Cache } from '../../files/cache.ts';
import type { Place } from '../../files/repository.ts';
import type { FileTree } from '../../files/tree.ts';
import type { Finding } from '../../findings/finding.ts';
import type { Json } from '../../util/json.ts';
import type { Sourced } from '../../yaml/sourced.ts';
import { writeYaml } from '../../yaml/write.ts';
import type { Chart } from '../helm/chart.ts';
import type { Omission } from '../source.ts';
import type { Sandbox } from '../tool/sandbox.ts';
import type { Inspected } from './warnings.ts';

/** By a name for each fetch so far: its result, or its error. */
export type Fetched = Map<string, PromiseSettledResult<unknown>>;

/** A kustomization or a plugin's settings, with the folder that its paths start from. */
export interface Settings {
  document: Sourced;
  folder: Place;
}

/** A kustomization as kustomize will read it. */
export interface KustomizationCopy {
  /** In the sandbox. */
  file: string;
  value: Json;
  original: Settings;
  /** Its patches may be meant for objects that were left out. */
  mayLackObjects: boolean;
}

/** All that one run of `kustomize build` reads, and all that it has to do without. */
export class Build {
  /** For each repository: a tree whose `reads` are to be copied, and the folder in the sandbox to copy them to. */
  readonly copies: { tree: FileTree; root: string }[] = [];
  readonly settings: Settings[] = [];
  readonly kustomizations: KustomizationCopy[] = [];
  /** By their path in the sandbox: fetched files, and those that are rewritten. */
  readonly files = new Map<string, Uint8Array | string>();
  /** Why it must not run. */
  readonly findings: Finding[] = [];
  readonly inspected: Inspected[] = [];
  readonly omissions: Omission[] = [];
  /** The remote bases for which a copy stands in, whatever revision they ask for. */
  readonly unversioned: string[] = [];
  /** By their folder in the sandbox. */
  readonly charts = new Map<string, Chart>();
  /** Those of them that are not fetched, and so can be edited. */
  readonly localCharts: Chart[] = [];
  /** What is not fetched yet, by a name for it. The build is planned again once it is. */
  readonly wanted = new Map<string, (cache?: Cache) => Promise<unknown>>();
  readonly #fetched: Fetched;

  constructor(fetched: Fetched) {
    this.#fetched = fetched;
  }

  /** What `fetch` gave; undefined if it has not run yet. Throws what it threw. */
  need<T>(name: string, fetch: (cache?: Cache) => Promise<T>): T | undefined {
    const outcome = this.#fetched.get(name);
    if (!outcome) return void this.wanted.set(name, fetch);
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value as T;
  }

  rewrite(file: string, documents: readonly Json[]): void {
    this.files.set(file, documents.map((it) => writeYaml(it)).join('---\n'));
  }

  /** Links stay links, because kustomize's load restrictor checks a file's real path. None of them leaves its repository. */
  copyTo(sandbox: Sandbox): void {
    for (const { tree, root } of this.copies) {
      for (const path of tree.reads) {
        const kind = tree.storage.kind(path);
        if (kind === 'file') sandbox.write(`${root}/${path}`, tree.storage.read(path));
        if (kind === 'link') sandbox.link(`${root}/${path}`, tree.storage.target(path));
      }
    }
    for (const [path, content] of this.files) sandbox.write(path, content);
  }
}
