import { posix } from 'node:path';
import { FileError } from '../../util/errors.ts';
import type { Place } from '../../files/repository.ts';

/** The file that says which files of a folder `--output-dir` wrote. Neither kubectl nor Argo CD reads a name like this. */
export const INDEX = '.keelson-output';

const HEADER = '# The files that keelson render --output-dir wrote here, and may replace or remove. Commit it.';
/** No such name leads out of its folder. */
const OUTPUT_NAME = /^[a-z0-9.-]*_[a-z0-9._-]*\.(yaml|json)$/;

export function indexText(names: readonly string[]): string {
  return `${[HEADER, ...names.toSorted()].join('\n')}\n`;
}

/** The names that a folder's index lists. */
export function readIndex({ tree, path }: Place): string[] {
  const file = posix.join(path, INDEX);
  const kind = tree.storage.kind(posix.join(tree.realPath(path), INDEX));
  if (kind === undefined) return [];
  if (kind !== 'file') throw new FileError(`${tree.display(file)} is a ${kind}, not a file`);
  const lines = tree.read(file).text.split(/\r?\n/);
  const isEntry = (line: string): boolean => line !== '' && !line.startsWith('#');
  const wrong = lines.findIndex((line) => isEntry(line) && !OUTPUT_NAME.test(line));
  if (wrong === -1) return lines.filter(isEntry);
  throw new FileError(
    `${tree.display(file)}:${wrong + 1}: this is not the name of a rendered file`,
    'remove the line; after a merge conflict, keep the names of both sides',
  );
}

/** The files among `all` that an earlier render wrote somewhere below `top`. Those in `top` itself were asked for. */
export function earlierOutput(all: readonly string[], top: Place): Set<string> {
  const folders = all.filter((file) => posix.basename(file) === INDEX).map((file) => posix.dirname(file));
  return new Set(
    folders
      .filter((path) => path !== top.path)
      .flatMap((path) => readIndex({ tree: top.tree, path }).map((name) => posix.join(path, name))),
  );
}
