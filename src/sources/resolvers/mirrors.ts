import { posix } from 'node:path';
import { ListedStorage, type Listed } from '../../files/listed-storage.ts';
import type { Place } from '../../files/repository.ts';
import { repositoryKey } from './git-address.ts';

/** By URL, the path of a copy: of a repository, of a file, or of all that lies below the URL. */
export type Mirrors = Readonly<Record<string, string>>;

/** The mirror with the longest URL that this one starts with, and what is left of this one. */
export function findMirror(mirrors: Mirrors, url: string): { path: string; rest: string } | undefined {
  const key = repositoryKey(url);
  const [match] = Object.entries(mirrors)
    .map(([mirrored, path]) => ({ prefix: repositoryKey(mirrored), path }))
    .filter(({ prefix }) => `${key}/`.startsWith(`${prefix}/`))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  if (!match) return undefined;
  // The key is in lower case, and the names of files are not.
  const depth = key.split('/').length - match.prefix.split('/').length;
  const names =
    depth === 0
      ? []
      : url
          .replace(/(\.git)?\/*$/, '')
          .split(/[/:]/)
          .slice(-depth);
  return names.some((name) => name === '..' || name.includes('\\'))
    ? undefined
    : { path: match.path, rest: names.join('/') };
}

/** A folder as a repository of its own. The tree that it is in then depends on all of it. */
export function copyIn({ tree, path: folder }: Place): ListedStorage {
  const files = tree
    .walk(folder)
    .map((file): [string, Listed] => [
      posix.relative(`/${folder}`, `/${file}`),
      { kind: 'file', read: () => tree.readBytes(file) },
    ]);
  return new ListedStorage(new Map(files), new Map(), (path) => tree.display(posix.join(folder, path)));
}
