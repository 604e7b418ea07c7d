import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { diskTree, toPosix } from './disk.ts';
import type { FileTree } from './tree.ts';

/** A path within a tree. */
export interface Place {
  tree: FileTree;
  path: string;
}

/** Opens the repository around a folder, given as an absolute path. */
export function openRepository(folder: string, cwd: string): Place {
  const [realFolder, realCwd] = [realpathSync(folder), realpathSync(cwd)];
  const root = repositoryRoot(realFolder, realCwd);
  return { tree: diskTree(root, realCwd), path: toPosix(relative(root, realFolder)) || '.' };
}

/** Argo CD's unpacked checkout, else the git work tree, else the working folder, else the folder itself. */
export function repositoryRoot(folder: string, cwd: string): string {
  const ancestors = ancestorsOf(folder);
  // The outermost match, so that a repository cannot move the root with a folder of that name. Other tenants' checkouts lie beside it.
  const checkout = ancestors.findLast(isCheckout);
  const workTree = ancestors.find((path) => existsSync(join(path, '.git')));
  return checkout ?? workTree ?? (contains(cwd, folder) ? cwd : folder);
}

/** The path of a reported file from the top of its repository. A name such as `--set a.b` stays. */
export function pathFromTop(name: string, cwd: string): string {
  const realCwd = realpathSync(cwd);
  const file = resolve(realCwd, name);
  if (!existsSync(file)) return name;
  const folder = realpathSync(dirname(file));
  // The working folder's repository comes first, so that a submodule's files keep the submodule's path.
  const around = repositoryRoot(realCwd, realCwd);
  const top = existsSync(join(around, '.git')) && contains(around, folder) ? around : repositoryRoot(folder, realCwd);
  return existsSync(join(top, '.git')) ? toPosix(relative(top, join(folder, basename(file)))) : name;
}

/** A folder's own name, however it was reached. Empty for Argo CD's checkout, whose name is random. */
export function folderName(folder: string): string {
  const real = realpathSync(folder);
  return isCheckout(real) ? '' : basename(real);
}

function isCheckout(path: string): boolean {
  return basename(dirname(path)) === '_cmp_server';
}

function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];
}

function contains(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== '..' && !isAbsolute(inner);
}
