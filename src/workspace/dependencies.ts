import { posix } from 'node:path';
import { loadApp, type App, type Component } from '../app/app.ts';
import { environmentsOf, readAppFile } from '../app/app-file.ts';
import { lockPath } from '../app/lock-file.ts';
import { FileError } from '../util/errors.ts';
import { FileTree } from '../files/tree.ts';
import { InputError } from '../findings/finding.ts';
import { namesFolder } from '../template/built-in.ts';
import { itemsOf, nodeAt, type Sourced } from '../yaml/sourced.ts';
import type { AppFolder } from './inputs.ts';

/** The files and folders on which something's output depends. */
export class Dependencies {
  readonly paths: ReadonlySet<string>;

  constructor(paths: ReadonlySet<string>) {
    this.paths = paths;
  }

  /** Whether changing, adding or removing this file may change the output. */
  includes(path: string): boolean {
    return this.paths.has(path) || (path !== '.' && this.includes(posix.dirname(path)));
  }

  /** `includes` for many files at once. `places` is what `withFolders` makes of them. */
  meets(places: ReadonlySet<string>): boolean {
    return [...this.paths].some((path) => places.has(path));
  }
}

/** These files, and every folder that holds one. */
export function withFolders(files: readonly string[]): Set<string> {
  const places = new Set<string>();
  for (const file of files) for (let path = file; !places.has(path); path = posix.dirname(path)) places.add(path);
  return places;
}

/**
 * What an app reads, in one environment or in all, found without rendering it. `valueFiles` are paths in its tree.
 * A broken app reaches what was read up to the fault, which includes the file that can mend it.
 */
export async function dependenciesOf(
  { folder, name }: AppFolder,
  only?: string,
  valueFiles: readonly string[] = [],
): Promise<Dependencies> {
  const tree = new FileTree(folder.tree.storage);
  const place = { tree, path: folder.path };
  await despiteFaults(async () => {
    const file = readAppFile(place, name);
    for (const environment of environmentsOf(file, only)) {
      await despiteFaults(async () => recordDependencies((await loadApp(file, environment)).app));
      for (const path of valueFiles) {
        const { references } = file;
        await despiteFaults(async () => void references.resolve(references.read({ tree, path }), environment));
      }
    }
  });
  return new Dependencies(tree.reads);
}

/** Has the app's tree record what a render would read beyond the app file and its references. */
export async function recordDependencies(app: App): Promise<void> {
  await despiteFaults(async () => void app.file.folder.tree.kind(lockPath(app.file.folder)));
  for (const component of app.components.filter(({ enabled }) => enabled))
    await despiteFaults(() => touchComponent(component, app));
  await touchPaths(itemsOf(nodeAt(app.settings, 'crds')), app);
}

async function touchComponent({ type, source }: Component, app: App): Promise<void> {
  switch (type) {
    case 'manifests':
      return touchPaths(itemsOf(source), app);
    case 'template':
      return touchPaths(namesFolder(source.value as string) ? [source] : [], app);
    case 'helm': {
      const { tree, path } = app.placeOf(nodeAt(source, 'chart')!);
      return (await import('../sources/helm/helm.ts')).touchHelm({ tree, chart: path });
    }
    case 'kustomize':
      return (await import('../sources/kustomize/kustomize.ts')).touchKustomize(app.placeOf(source));
  }
}

async function touchPaths(paths: readonly Sourced[], app: App): Promise<void> {
  for (const path of paths) {
    await despiteFaults(async () => {
      const { tree, path: source } = app.placeOf(path);
      // Walking records the targets of any links in the folder.
      if (tree.kind(source) === 'folder') tree.walk(source);
    });
  }
}

async function despiteFaults(step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof FileError)) throw error;
  }
}
