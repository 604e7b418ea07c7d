// A repository at a commit and as it is on disk. Nothing here changes the checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DiskStorage } from './disk.ts';
import { FileError } from '../util/errors.ts';
import { git, gitList, tryGit } from './git.ts';
import { ListedStorage, type Listed } from './listed-storage.ts';

export interface GitSides {
  base: ListedStorage;
  /** The working tree, without the files that git ignores. */
  head: ListedStorage;
  /** The files that were added, removed or edited between them. */
  changed: string[];
}

interface TreeEntry {
  mode: string;
  oid: string;
}

/** The files of one side, by their path in the outermost repository. */
interface Listing {
  files: Map<string, Listed>;
  unreadable: Map<string, FileError>;
}

/** git's file modes. */
const LINK = '120000';
const SUBMODULE = '160000';

export function readSides(root: string, commit: string, cwd: string): GitSides {
  const reader = new SidesReader(new DiskStorage(root, cwd));
  reader.compare('', commit);
  const [base, head] = [reader.base, reader.head];
  const paths = new Set([...base.files.keys(), ...head.files.keys()]);
  const display = (path: string): string => reader.disk.display(path);
  return {
    base: new ListedStorage(base.files, base.unreadable, display),
    head: new ListedStorage(head.files, head.unreadable, display),
    changed: [
      ...[...paths].filter((path) => base.files.get(path) !== head.files.get(path)),
      ...reader.changedSubmodules,
    ],
  };
}

/** A file that is the same on both sides is one entry, read from disk: asking git for each would cost a process. */
class SidesReader {
  readonly base: Listing = { files: new Map(), unreadable: new Map() };
  readonly head: Listing = { files: new Map(), unreadable: new Map() };
  readonly changedSubmodules: string[] = [];
  readonly disk: DiskStorage;

  constructor(disk: DiskStorage) {
    this.disk = disk;
  }

  /** `prefix` is empty, or a submodule's path and a slash. */
  compare(prefix: string, commit: string | undefined): void {
    const folder = join(this.disk.root, prefix);
    const old = commit === undefined ? new Map<string, TreeEntry>() : treeOf(folder, commit);
    const staged = gitList(folder, ['ls-files', '--stage', '-t', '-z']);
    const index = entriesIn(staged, 1);
    const untracked = gitList(folder, ['ls-files', '--others', '--exclude-standard', '-z']);
    const modified = commit === undefined ? new Set() : modifiedSince(folder, commit);

    const asCommitted = lineEndingsOf(folder);
    for (const path of [...index.keys(), ...untracked]) {
      const place = prefix + path;
      const kind = index.get(path)?.mode === SUBMODULE ? undefined : this.disk.kind(place);
      if (kind === 'file') this.head.files.set(place, { kind, read: () => asCommitted(path, this.disk.read(place)) });
      if (kind === 'link') this.head.files.set(place, { kind, read: () => Buffer.from(this.disk.target(place)) });
    }
    // What a sparse checkout leaves out is read from the index.
    const sparse = staged.filter((line) => line.startsWith('S '));
    const notOnDisk = [...entriesIn(sparse, 1)].filter(([path]) => !this.head.files.has(prefix + path));
    addBlobs(this.head, folder, prefix, notOnDisk);

    const different: [string, TreeEntry][] = [];
    for (const [path, entry] of old) {
      const same = modified.has(path) ? undefined : this.head.files.get(prefix + path);
      if (same) this.base.files.set(prefix + path, same);
      else different.push([path, entry]);
    }
    addBlobs(this.base, folder, prefix, different);

    const [before, after] = [submodulesIn(old), submodulesIn(index)];
    for (const path of new Set([...before.keys(), ...after.keys()]))
      this.#submodule(prefix + path, before.get(path), after.get(path));
  }

  #submodule(path: string, before: string | undefined, after: string | undefined): void {
    const isCheckedOut = after !== undefined && (before === after || this.#resolve(path, 'HEAD') === after);
    if (isCheckedOut && this.#resolve(path, before ?? after)) return this.compare(`${path}/`, before);
    // Its checkout may lag behind the commit that the index names, so each side is read at its own.
    if (before !== after) this.changedSubmodules.push(path);
    this.#addCommit(this.base, path, before);
    this.#addCommit(this.head, path, after);
  }

  #addCommit(side: Listing, path: string, commit: string | undefined): void {
    if (commit === undefined) return;
    if (!this.#resolve(path, commit)) {
      const hint = `run: git submodule update --init --recursive && git -C ${path} fetch origin ${commit}`;
      const message = `the submodule ${this.disk.display(path)} lacks the commit ${commit.slice(0, 12)}`;
      side.unreadable.set(path, new FileError(message, hint));
      return;
    }
    const folder = join(this.disk.root, path);
    const entries = treeOf(folder, commit);
    addBlobs(side, folder, `${path}/`, [...entries]);
    for (const [inner, oid] of submodulesIn(entries)) this.#addCommit(side, `${path}/${inner}`, oid);
  }

  #resolve(submodule: string, revision: string): string | undefined {
    const folder = join(this.disk.root, submodule);
    return existsSync(join(folder, '.git')) ? resolveCommit(folder, revision) : undefined;
  }
}

export function resolveCommit(folder: string, revision: string): string | undefined {
  return tryGit(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

function treeOf(folder: string, commit: string): Map<string, TreeEntry> {
  return entriesIn(gitList(folder, ['ls-tree', '-r', '-z', commit]), 0);
}

/** `git diff` would rewrite the index. `--numstat` makes git compare content, and not only modification times. */
function modifiedSince(folder: string, commit: string): Set<string> {
  const args = ['diff-index', '--numstat', '--no-renames', '--ignore-submodules', '-z', commit, '--'];
  return new Set(gitList(folder, args).map((line) => line.replace(/^\S+\t\S+\t/, '')));
}

/** Parses `git ls-tree` or `git ls-files --stage -t`: three or four fields, a tab and a path. */
function entriesIn(lines: readonly string[], modeField: number): Map<string, TreeEntry> {
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const fields = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode: fields[modeField]!, oid: fields[2]! }];
    }),
  );
}

function submodulesIn(entries: ReadonlyMap<string, TreeEntry>): Map<string, string> {
  return new Map([...entries].filter(([, { mode }]) => mode === SUBMODULE).map(([path, { oid }]) => [path, oid]));
}

const BLOBS_PER_CALL = 500;

/** Blobs are fetched in batches, each when one of its files is first read. */
function addBlobs(side: Listing, folder: string, prefix: string, entries: readonly [string, TreeEntry][]): void {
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

/**
 * Gives a file of the working tree the line endings that a commit would, since those are what Argo CD reads.
 * git is asked only once a file turns out to hold a CRLF.
 */
function lineEndingsOf(folder: string): (path: string, content: Uint8Array) => Uint8Array {
  let converted: Set<string> | undefined;
  return (path, content) => {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
    if (!bytes.includes('\r\n') || !(converted ??= convertedFiles(folder)).has(path)) return content;
    return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  };
}

function convertedFiles(folder: string): Set<string> {
  const [setting] = gitList(folder, ['config', '-z', '--type=bool-or-str', '--default=false', 'core.autocrlf']);
  const lines = gitList(folder, ['ls-files', '--eol', '--cached', '--others', '--exclude-standard', '-z']);
  return new Set(
    lines.flatMap((line) => {
      const [, inIndex = '', onDisk, attribute = '', path = ''] =
        /^i\/(\S*) +w\/(\S*) +attr\/(.*?) *\t(.*)$/s.exec(line) ?? [];
      const isAutomatic = attribute.startsWith('text=auto') || (attribute === '' && setting !== 'false');
      // With automatic conversion, git skips binary files and those that were committed with CRLF.
      const isConverted = isAutomatic
        ? onDisk !== '-text' && !['crlf', 'mixed'].includes(inIndex)
        : attribute.startsWith('text');
      return isConverted ? [path] : [];
    }),
  );
}
