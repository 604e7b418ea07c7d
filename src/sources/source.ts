import type { Facts } from '../app/facts.ts';
import { findingsIn } from '../app/findings.ts';
import type { Overrides } from '../app/values.ts';
import type { Cache } from '../files/cache.ts';
import type { Place } from '../files/repository.ts';
import { FileTree, type Storage } from '../files/tree.ts';
import type { Variables } from '../files/variables.ts';
import { InputError } from '../findings/finding.ts';
import type { Output } from '../kube/output.ts';
import type { Masker } from '../secrets/masker.ts';
import type { OutputSize } from '../template/limits.ts';
import type { Template } from '../template/template.ts';
import { FileError } from '../util/errors.ts';
import type { Span } from '../yaml/sourced.ts';
import type { RenderTrace } from './trace.ts';

/** Files that render to objects. A function in `resolvers/` decides which tree they are in. */
export interface Source<Context = SourceContext, Result = SourceOutput> {
  /** The files and folders that `render` reads, found without running a tool or fetching anything. */
  dependencies(): Promise<Place[]>;
  render(context: Context): Promise<Result>;
}

/** A part of a source that is left out of its render, and why. */
export interface Omission {
  file: string;
  reason: string;
}

/** How far a render can be trusted. Only an Application's source says, since an app's render is whole or fails. */
export interface Caveats {
  omissions?: readonly Omission[];
  /** A chart went into it, so some fields may differ on every render. */
  hasChart?: boolean;
  /** The addresses for which a copy stands in, whatever revision they ask for. */
  unversioned?: readonly string[];
}

export interface SourceOutput extends Output, Caveats {}

export interface SourceContext {
  facts: Facts;
  masker: Masker;
  /** Only PATH is read. */
  variables?: Variables | undefined;
  /** Where a tool's output is kept. Without it, every tool runs. */
  cache?: Cache | undefined;
  /** Kills a running tool; the render then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The context of a source that is a component of an app. */
export interface ComponentContext extends SourceContext {
  overrides: Overrides;
  outputSize: OutputSize;
  /** The templates that this run has loaded, by their folder's name in reports. */
  templates: Map<string, Promise<Template>>;
  trace?: RenderTrace | undefined;
}

/** A file or folder that a source needs. Rendering it and listing its dependencies both run the one `read` function. */
export interface Input<T> {
  read(): T;
  /** If the input is broken: what was read up to the error, which includes the file that can fix it. */
  dependencies(): Promise<Place[]>;
}

export function input<T>(place: Place, read: (place: Place) => T): Input<T> {
  return {
    read: () => read(place),
    async dependencies() {
      const recorder = new FileTree(place.tree.storage);
      await ignoringInputErrors(() => read({ tree: recorder, path: place.path }));
      return [...recorder.reads].map((path) => ({ tree: place.tree, path }));
    },
  };
}

/** What has been read from each storage, by the function that read it and its path. */
const shared = new WeakMap<Storage, Map<unknown, Map<string, { reads: Set<string>; value?: WeakRef<object> }>>>();

/** An `input` that many apps may need, as a chart is. `read` runs once for all of them, and again if memory ran short. */
export function sharedInput<T extends object>({ tree, path }: Place, read: (place: Place) => T): Input<T> {
  const byFunction = entryOf(shared, tree.storage, () => new Map());
  const byPath = entryOf(byFunction, read, () => new Map());
  const readOnce = (): T => {
    const known = byPath.get(path)?.value?.deref();
    if (known) return known as T;
    const recorder = new FileTree(tree.storage);
    byPath.set(path, { reads: recorder.reads });
    const value = read({ tree: recorder, path });
    byPath.set(path, { reads: recorder.reads, value: new WeakRef(value) });
    return value;
  };
  return {
    read: readOnce,
    async dependencies() {
      if (!byPath.has(path)) await ignoringInputErrors(readOnce);
      return [...byPath.get(path)!.reads].map((it) => ({ tree, path: it }));
    },
  };
}

function entryOf<K, V>(map: { get(key: K): V | undefined; set(key: K, value: V): unknown }, key: K, make: () => V): V {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

export async function dependenciesOfAll(parts: readonly Pick<Source, 'dependencies'>[]): Promise<Place[]> {
  return (await Promise.all(parts.map((part) => part.dependencies()))).flat();
}

/** Opens a source when it is used, and turns its input errors into findings. A bad path is reported at `at`, which names it. */
export function sourceAt<Context>(at: Span, open: () => Source<Context> | Promise<Source<Context>>): Source<Context> {
  const opened = async (): Promise<Source<Context>> => open();
  return {
    dependencies: async () => (await ignoringInputErrors(opened))?.dependencies() ?? [],
    render: (context) =>
      opened()
        .then((source) => source.render(context))
        .catch(failedAt(at)),
  };
}

/** Turns an error about the input into findings, and rethrows any other. */
export function failedAt(at: Span): (error: unknown) => Output {
  return (error) => ({ manifests: [], findings: [...findingsIn(error, at)] });
}

export async function ignoringInputErrors<T>(step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof InputError || error instanceof FileError) return undefined;
    throw error;
  }
}
