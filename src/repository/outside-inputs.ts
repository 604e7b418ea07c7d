// What a folder leads to elsewhere in the repository, for an app that cannot be rendered here.
import { posix } from 'node:path';
import type { Place } from '../files/repository.ts';
import type { FileTree } from '../files/tree.ts';
import { InputError } from '../findings/finding.ts';
import { openChart } from '../sources/helm/chart.ts';
import { isKustomizationName } from '../sources/kustomize/kustomization.ts';
import { sharedInput } from '../sources/source.ts';
import { FileError } from '../util/errors.ts';
import { Kustomizations } from './kustomizations.ts';

/** The targets of its links, and the bases and `file://` dependencies at any depth, since a plugin may build any of them. */
export function outsideInputs(folder: Place): string[] {
  return folder.path === '.' ? [] : sharedInput(folder, follow).read();
}

function follow({ tree, path: top }: Place): string[] {
  const kustomizations = new Kustomizations(tree);
  for (const file of filesBelow(top, tree, new Set())) {
    const path = posix.dirname(file);
    if (posix.basename(file) === 'Chart.yaml') asFarAsPossible(() => openChart({ tree, path }, 'build'));
    if (!isKustomizationName(file)) continue;
    for (const input of kustomizations.readBy(path)) asFarAsPossible(() => tree.reads.add(tree.realPath(input)));
  }
  return [...tree.reads].filter((path) => !path.startsWith(`${top}/`));
}

/** Unlike `FileTree.walk`, this goes on after a link that cannot be followed. */
function filesBelow(path: string, tree: FileTree, visited: Set<string>): string[] {
  const files = asFarAsPossible(() => {
    if (tree.kind(path) !== 'folder') return [path];
    const real = tree.realPath(path);
    if (visited.has(real)) return [];
    visited.add(real);
    return tree.list(real).flatMap((name) => filesBelow(posix.join(real, name), tree, visited));
  });
  return files ?? [];
}

/** The app is already named as skipped or failing, and the tree keeps what was read up to the fault. */
function asFarAsPossible<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError || error instanceof FileError) return undefined;
    throw error;
  }
}
