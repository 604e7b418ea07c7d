import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { toPosix } from '../files/disk.ts';
import { git, gitList } from '../files/git.ts';
import { repositoryRoot } from '../files/repository.ts';
import { dependenciesOf } from './dependencies.ts';
import { appsAmong, filesBelow, type Inputs } from './inputs.ts';
import type { Run } from './run.ts';
import { classifyStandalone } from './standalone-files.ts';

/** The apps that these changed files reach, and the plain manifests among them. */
export async function findChangedInputs(paths: readonly string[], run: Run): Promise<Inputs> {
  const cwd = realpathSync(run.paths.cwd);
  const root = repositoryRoot(cwd, cwd);
  const top = run.paths.folder(root);
  const given = paths.map((path) => toPosix(relative(root, resolve(cwd, path))));
  const changed = [...given, ...stagedRemovals(root)];

  const all = filesBelow(top, { intoApps: true });
  const apps = appsAmong(all, top, basename(root));
  const reaches = await Promise.all(apps.map((app) => dependenciesOf(app)));
  const present = new Set(all);
  return {
    apps: apps.filter((_, index) => changed.some((path) => reaches[index]!.includes(path))),
    ...(await classifyStandalone(
      given.filter((path) => present.has(path)),
      { tree: top.tree, all, apps, reaches },
      run,
    )),
  };
}

/** A commit hook is not told of removed files, and removing a shared one breaks apps as surely as editing it. */
function stagedRemovals(root: string): string[] {
  if (!existsSync(join(root, '.git'))) return [];
  // `git diff` takes a repository that git refuses for no repository, and complains of its flags instead.
  git(root, ['rev-parse']);
  return gitList(root, ['diff', '--cached', '--name-only', '--no-renames', '--diff-filter=D', '-z']);
}
