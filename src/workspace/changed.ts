import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { toPosix } from '../files/disk.ts';
import { git, gitList } from '../files/git.ts';
import { expectPath } from '../files/path-text.ts';
import { repositoryRoot } from '../files/repository.ts';
import type { FileTree } from '../files/tree.ts';
import { isKustomizationName, readKustomization } from '../sources/kustomize/kustomization.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { dependenciesOf, withFolders } from './dependencies.ts';
import { appsAmong, filesBelow, type Inputs } from './inputs.ts';
import { pluginValuesAmong } from './plugin-values.ts';
import type { Run } from './run.ts';
import { classifyStandalone } from './standalone-files.ts';

/** The apps that depend on these changed files, and the plain manifests among them. */
export async function findChangedInputs(paths: readonly string[], run: Run): Promise<Inputs> {
  const cwd = realpathSync(run.paths.cwd);
  const root = repositoryRoot(cwd, cwd);
  const top = run.paths.folder(root);
  const all = filesBelow(top, { intoApps: true });
  const fromTop = new Map(paths.map((path) => [path, pathFrom(root, resolve(cwd, path))]));
  const given = [...fromTop.values()].flatMap((path) => (isFolder(join(root, path)) ? filesIn(path, all) : path));
  const changed = [...fromTop.values(), ...given, ...stagedRemovals(root)];
  for (const [path, inner] of fromTop) {
    const fault = whyUnknown(inner, root);
    if (!fault) continue;
    expectPath(path);
    run.skip(path, fault);
  }

  const apps = appsAmong(all, top, basename(root));
  const dependencies = await Promise.all(apps.map((app) => dependenciesOf(app)));
  const present = new Set(all);
  const removed = changed.filter((path) => !existsSync(join(root, path)));
  const existing = [...new Set([...given.filter((path) => present.has(path)), ...listersOf(removed, top.tree, all)])];
  const standalone = classifyStandalone(existing, top.tree, all, dependencies, run, { namesPatches: true });
  const manifests = new Set(standalone.files.map(({ source }) => source?.name));
  const isUnread = (path: string): boolean =>
    !manifests.has(top.tree.display(path)) && !dependencies.some((it) => it.includes(path));
  const values = apps.length > 0 ? pluginValuesAmong(changed.filter(isUnread), top.tree, all) : [];
  return {
    ...standalone,
    apps: apps.filter((_, index) => changed.some((path) => dependencies[index]!.includes(path))),
    unrendered: [...(standalone.unrendered ?? []), ...values],
  };
}

/** The kustomizations that still name one of these files, or a folder that has gone with them. */
function listersOf(removed: readonly string[], tree: FileTree, all: readonly string[]): string[] {
  if (removed.length === 0) return [];
  const places = withFolders(removed);
  const isGone = (path: string): boolean => places.has(path) && !tree.kind(path);
  return all.filter(isKustomizationName).filter((file) =>
    unlessUnreadable(() => {
      const { resources, patches } = readKustomization(tree.read(file));
      return [...resources, ...patches].some(({ value }) => isGone(posix.join(posix.dirname(file), value, '.')));
    }),
  );
}

/** A shell's `$PWD` may lead into the repository through a link. */
function pathFrom(root: string, path: string): string {
  const isElsewhere = relative(root, path).startsWith('..') && existsSync(path);
  return toPosix(relative(root, isElsewhere ? join(realpathSync(dirname(path)), basename(path)) : path));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function filesIn(folder: string, all: readonly string[]): string[] {
  return all.filter((file) => folder === '' || file.startsWith(`${folder}/`));
}

/** A file that was removed has changed too. Any other path that leads nowhere is a slip, such as one from another folder. */
function whyUnknown(path: string, root: string): string | undefined {
  if (path.split('/')[0] === '..') return 'it is outside the repository';
  if (existsSync(join(root, path))) return undefined;
  const knows = (...command: string[]): boolean => git(root, [...command, '--', `:(literal)${path}`]).length > 0;
  const wasRemoved = existsSync(join(root, '.git')) && (knows('ls-files') || knows('rev-list', '--all', '-1'));
  return wasRemoved ? undefined : 'there is no such file, and git knows of none that was removed';
}

/** A commit hook is not told of removed files, although removing a shared one can break apps. */
function stagedRemovals(root: string): string[] {
  if (!existsSync(join(root, '.git'))) return [];
  // If git refuses the repository, `git diff` only prints its usage. `rev-parse` gives the real error.
  git(root, ['rev-parse']);
  return gitList(root, ['diff', '--cached', '--name-only', '--no-renames', '--diff-filter=D', '-z']);
}
