// A repository at a commit and as it is on disk. Nothing here changes the checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from './capacity.ts';
import { DiskStorage } from './disk.ts';
import { FileError, NoAnswerError } from '../util/errors.ts';
import {
  addBlobs,
  emptyListing,
  entriesIn,
  resolveCommit,
  SUBMODULE,
  submodulesIn,
  treeOf,
  type Listing,
  type TreeEntry,
} from './git-commit.ts';
import { git, gitList, gitWithWarnings } from './git.ts';
import { ListedStorage } from './listed-storage.ts';

export interface GitSides {
  base: ListedStorage;
  /** The working tree, without the files that git ignores. */
  head: ListedStorage;
  /** The files that were added, removed or edited between them. */
  changed: string[];
}

const KEPT_BYTES = 32 * MIB;
/** Line endings stay as they were committed. */
const AS_COMMITTED = ['-c', 'core.autocrlf=false', '-c', 'core.eol=lf'];
/** With no server to ask, Git LFS gives only the files that it already has. */
const NO_LFS_SERVER = ['-c', 'lfs.url=file:///dev/null'];
/** git only warns of a folder that it cannot open, in the user's language. */
const QUOTED_FOLDER = /['"\p{Pi}\p{Pf}\u201e]\s?(.+)\/\s?['"\p{Pi}\p{Pf}]/gu;

/** Without a commit, the base is empty. */
export function readSides(root: string, commit: string | undefined, cwd: string, offline = false): GitSides {
  const reader = new SidesReader(new DiskStorage(root, cwd), offline);
  reader.compare('', commit);
  const [base, head] = [reader.base, reader.head];
  const paths = new Set([...base.files.keys(), ...head.files.keys()]);
  const display = (path: string): string => reader.disk.display(path);
  return {
    base: new ListedStorage(base.files, base.unreadable, display, base.submodules),
    head: new ListedStorage(head.files, head.unreadable, display, head.submodules),
    changed: [...[...paths].filter((path) => base.files.get(path) !== head.files.get(path)), ...reader.changedFolders],
  };
}

/** A file that is the same on both sides is one entry, read from disk: asking git for each would cost a process. */
class SidesReader {
  readonly base = emptyListing();
  readonly head = emptyListing();
  /** Submodules, and folders that cannot be read: their files are not known. */
  readonly changedFolders: string[] = [];
  readonly disk: DiskStorage;
  readonly #filterSettings: readonly string[];
  #room = KEPT_BYTES;

  constructor(disk: DiskStorage, offline: boolean) {
    this.disk = disk;
    this.#filterSettings = [...AS_COMMITTED, ...(offline ? NO_LFS_SERVER : [])];
  }

  /** `prefix` is empty, or a submodule's path and a slash. */
  compare(prefix: string, commit: string | undefined): void {
    const folder = join(this.disk.root, prefix);
    const old = commit === undefined ? new Map<string, TreeEntry>() : treeOf(folder, commit);
    const { stdout, stderr } = gitWithWarnings(folder, [
      'ls-files',
      '--stage',
      '--others',
      '--exclude-standard',
      '-t',
      '-z',
    ]);
    const listed = stdout.toString().split('\0').filter(Boolean);
    for (const [, path] of stderr.toString().matchAll(QUOTED_FOLDER)) this.#noteIfUnreadable(prefix + path!);
    const staged = listed.filter((line) => !line.startsWith('? '));
    const untracked = listed.filter((line) => line.startsWith('? ')).map((line) => line.slice(2));
    const index = entriesIn(staged, 1);
    const modified = commit === undefined ? new Set() : modifiedSince(folder, commit);

    const asCommitted = lineEndingsOf(folder);
    for (const path of [...index.keys(), ...untracked]) {
      const place = prefix + path;
      const kind = index.get(path)?.mode === SUBMODULE ? undefined : this.disk.kind(place);
      if (kind === 'file')
        this.head.files.set(place, { kind, read: this.#kept(() => asCommitted(path, this.disk.read(place))) });
      if (kind === 'link') this.head.files.set(place, { kind, read: () => Buffer.from(this.disk.target(place)) });
    }
    // What a sparse checkout leaves out is read from the index. So is a file whose name is not UTF-8, which no string can open.
    const inIndexOnly = staged.filter((line) => line.startsWith('S ') || line.includes('\ufffd'));
    const notOnDisk = [...entriesIn(inIndexOnly, 1)].filter(([path]) => !this.head.files.has(prefix + path));
    this.#addFiles(this.head, folder, prefix, notOnDisk);

    const different: [string, TreeEntry][] = [];
    for (const [path, entry] of old) {
      const same = modified.has(path) ? undefined : this.head.files.get(prefix + path);
      if (same) this.base.files.set(prefix + path, same);
      else different.push([path, entry]);
    }
    this.#addFiles(this.base, folder, prefix, different);

    const [before, after] = [submodulesIn(old), submodulesIn(index)];
    for (const path of new Set([...before.keys(), ...after.keys()]))
      this.#submodule(prefix + path, before.get(path), after.get(path));
  }

  #noteIfUnreadable(folder: string): void {
    try {
      if (this.disk.kind(folder) === 'folder') this.disk.list(folder);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.head.unreadable.set(folder, error);
      this.changedFolders.push(folder);
    }
  }

  /** A file is read to find Applications, and again by each app that uses it. */
  #kept(read: () => Uint8Array): () => Uint8Array {
    let kept: Uint8Array | undefined;
    return () => {
      if (kept) return kept;
      const content = read();
      if (content.length > this.#room) return content;
      this.#room -= content.length;
      return (kept = content);
    };
  }

  /** A file behind a filter, as with git-crypt and LFS, is read as a checkout has it. The filters are the user's own. */
  #addFiles(side: Listing, folder: string, prefix: string, entries: readonly [string, TreeEntry][]): void {
    addBlobs(side, folder, prefix, entries);
    let filtered: Set<string> | undefined;
    for (const [path, { oid }] of entries) {
      const stored = side.files.get(prefix + path);
      if (stored?.kind !== 'file') continue;
      let content: Uint8Array | undefined;
      const read = (): Uint8Array => {
        filtered ??= filteredFiles(
          folder,
          entries.map(([name]) => name),
        );
        return filtered.has(path) ? (content ??= this.#smudge(folder, path, oid)) : stored.read();
      };
      side.files.set(prefix + path, { kind: 'file', read });
    }
  }

  #smudge(folder: string, path: string, oid: string): Buffer {
    try {
      return git(folder, [...this.#filterSettings, 'cat-file', '--filters', `--path=${path}`, oid]);
    } catch (error) {
      if (!(error instanceof NoAnswerError)) throw error;
      throw new FileError(`git's filter cannot give the committed ${path}`, 'unlock git-crypt, or run git lfs fetch');
    }
  }

  #submodule(path: string, before: string | undefined, after: string | undefined): void {
    if (before) this.base.submodules.add(path);
    if (after) this.head.submodules.add(path);
    const isCheckedOut = after !== undefined && ((before ?? after) === after || this.#resolve(path, 'HEAD') === after);
    if (isCheckedOut && this.#resolve(path, before ?? after)) return this.compare(`${path}/`, before);
    // Its checkout may lag behind the commit that the index names, so each side is read at its own.
    if (before !== after) this.changedFolders.push(path);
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
    this.#addFiles(side, folder, `${path}/`, [...entries]);
    for (const [inner, oid] of submodulesIn(entries)) this.#addCommit(side, `${path}/${inner}`, oid);
  }

  #resolve(submodule: string, revision: string): string | undefined {
    const folder = join(this.disk.root, submodule);
    return existsSync(join(folder, '.git')) ? resolveCommit(folder, revision) : undefined;
  }
}

function filteredFiles(folder: string, paths: readonly string[]): Set<string> {
  const answer = git(folder, ['check-attr', '-z', '--stdin', 'filter'], paths.join('\0')).toString();
  const filters = [...answer.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  return new Set(filters.flatMap(([, path, filter]) => (filter === 'unspecified' || filter === 'unset' ? [] : path!)));
}

/** `git diff` would rewrite the index. `--numstat` makes git compare content, and not only modification times. */
function modifiedSince(folder: string, commit: string): Set<string> {
  const args = ['diff-index', '--numstat', '--no-renames', '--ignore-submodules', '-z', commit, '--'];
  return new Set(gitList(folder, args).map((line) => line.replace(/^\S+\t\S+\t/, '')));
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
