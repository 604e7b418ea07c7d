import { basename, dirname, join, posix, resolve } from 'node:path';
import { findAppFile, isAppFileName } from '../app/app-file.ts';
import { FileError } from '../files/errors.ts';
import type { Place } from '../files/repository.ts';
import type { SourceText } from '../files/source-text.ts';
import { isManifestFileName } from '../render/plain.ts';
import type { GivenPaths } from './paths.ts';

export interface AppFolder {
  folder: Place;
  name: string;
}

export interface Inputs {
  apps: AppFolder[];
  files: SourceText[];
}

/** What a PATH holds: it is an app, a manifest file, a folder of either, or `-`. */
export async function findInputs(path: string, given: GivenPaths): Promise<Inputs> {
  const isFolder = given.isFolder(path);
  if (!isFolder && !isAppFileName(basename(path))) return { apps: [], files: [await given.file(path)] };

  const folder = resolve(given.cwd, isFolder ? path : dirname(path));
  const { tree, path: top } = given.folder(folder);
  const apps: AppFolder[] = [];
  const files: string[] = [];
  const visit = (current: string, ancestors: readonly string[]): void => {
    const real = tree.realPath(current);
    if (ancestors.includes(real)) return;
    if (findAppFile({ tree, path: current })) {
      apps.push({ folder: { tree, path: current }, name: basename(join(folder, posix.relative(top, current))) });
      return;
    }
    for (const name of tree.list(current)) {
      const child = posix.join(current, name);
      if (name !== 'node_modules' && tree.kind(child) === 'folder') visit(child, [...ancestors, real]);
      else if (isManifestFileName(name)) files.push(child);
    }
  };
  visit(top, []);
  if (apps.length + files.length === 0) {
    throw new FileError(`${path} holds no keelson.yaml and no YAML or JSON file`, 'start an app with keelson init');
  }
  const sources = files.map((file) => tree.read(file));
  // Beside apps lie their shared values and schemas, which are not manifests.
  return {
    apps,
    files: apps.length > 0 ? sources.filter(({ text }) => /^\W*(apiVersion|kind)\W*:/m.test(text)) : sources,
  };
}
