import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { toPosix } from '../files/disk.ts';
import { git, gitList } from '../files/git.ts';
import { repositoryRoot } from '../files/repository.ts';
import { dependenciesOf } from './dependencies.ts';
import { appsAmong, filesBelow, type Inputs } from './inputs.ts';
import type { Run } from './run.ts';
import { classifyStandalone } from './standalone-files.ts';

/** The apps that depend on these changed files, and the plain manifests among them. */
export async function findChangedInputs(paths: readonly string[], run: Run): Promise<Inputs> {
  const cwd = realpathSync(run.paths.cwd);
  const root = repositoryRoot(cwd, cwd);
  const top = run.paths.folder(root);
  const given = paths.map((path) => toPosix(relative(root, resolve(cwd, path))));
  const changed = [...given, ...stagedRemovals(root)];

  const all = filesBelow(top, { intoApps: true });
  const apps = appsAmong(all, top, basename(root));
  const dependencies = await Promise.all(apps.map((app) => dependenciesOf(app)));
  const present = new Set(all);
  const existing = given.filter((path) => present.has(path));
  return {
    apps: apps.filter((_, index) => changed.some((path) => dependencies[index]!.includes(path))),
    ...classifyStandalone(existing, top.tree, all, dependencies, run),
  };
}

/** A commit hook is not told of removed files, although removing a shared one can break apps. */
function stagedRemovals(root: string): string[] {
  if (!existsSync(join(root, '.git'))) return [];
  // If git refuses the repository, `git diff` only prints its usage. `rev-parse` gives the real error.
  git(root, ['rev-parse']);
  return gitList(root, ['diff', '--cached', '--name-only', '--no-renames', '--diff-filter=D', '-z']);
}
