// The files of a commit, read from git's objects.
import { FileError } from '../util/errors.ts';
import { git, gitList, tryGit } from './git.ts';
import { ListedStorage, type Listed } from './listed-storage.ts';

export interface TreeEntry {
  mode: string;
  oid: string;
}

/** Files, by their path in the outermost repository. */
export interface Listing {
  files: Map<string, Listed>;
  unreadable: Map<string, Error>;
  submodules: Set<string>;
}

export function emptyListing(): Listing {
  return { files: new Map(), unreadable: new Map(), submodules: new Set() };
}

/** git's file modes. */
const LINK = '120000';
export const SUBMODULE = '160000';

/** A commit by itself. Its submodules are other repositories: reading in one throws what `submodule` gives. */
export function commitStorage(
  folder: string,
  commit: string,
  display: (path: string) => string,
  submodule: (path: string) => Error,
): ListedStorage {
  const listing = emptyListing();
  const entries = treeOf(folder, commit);
  addBlobs(listing, folder, '', [...entries]);
  for (const path of submodulesIn(entries).keys()) listing.unreadable.set(path, submodule(path));
  return new ListedStorage(listing.files, listing.unreadable, display);
}

export function resolveCommit(folder: string, revision: string): string | undefined {
  return tryGit(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

export function treeOf(folder: string, commit: string): Map<string, TreeEntry> {
  return entriesIn(gitList(folder, ['ls-tree', '-r', '-z', commit]), 0);
}

/** Parses `git ls-tree` or `git ls-files --stage -t`: three or four fields, a tab and a path. */
export function entriesIn(lines: readonly string[], modeField: number): Map<string, TreeEntry> {
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const fields = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode: fields[modeField]!, oid: fields[2]! }];
    }),
  );
}

export function submodulesIn(entries: ReadonlyMap<string, TreeEntry>): Map<string, string> {
  return new Map([...entries].filter(([, { mode }]) => mode === SUBMODULE).map(([path, { oid }]) => [path, oid]));
}

const BLOBS_PER_CALL = 500;

/** Blobs are fetched in batches, each when one of its files is first read. */
export function addBlobs(side: Listing, folder: string, prefix: string, entries: readonly [string, TreeEntry][]): void {
  const blobs = entries.filter(([, { mode }]) => mode !== SUBMODULE);
  for (let start = 0; start < blobs.length; start += BLOBS_PER_CALL) {
    const batch = blobs.slice(start, start + BLOBS_PER_CALL);
    const oids = batch.map(([, { oid }]) => oid);
    let contents: (Buffer | undefined)[] | undefined;
    for (const [index, [path, { mode }]] of batch.entries()) {
      const read = (): Buffer => {
        const content = (contents ??= readBlobs(folder, oids))[index];
        if (!content)
          throw new FileError(`git lacks the content of ${prefix}${path}`, 'fetch it: this is a partial clone');
        return content;
      };
      side.files.set(prefix + path, { kind: mode === LINK ? 'link' : 'file', read });
    }
  }
}

function readBlobs(folder: string, oids: readonly string[]): (Buffer | undefined)[] {
  const output = git(folder, ['cat-file', '--batch'], `${oids.join('\n')}\n`);
  let offset = 0;
  return oids.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.toString('latin1', offset, start - 1).split(' ')[2]);
    offset = Number.isNaN(size) ? start : start + size + 1;
    return Number.isNaN(size) ? undefined : output.subarray(start, start + size);
  });
}
