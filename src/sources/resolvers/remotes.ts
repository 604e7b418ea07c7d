import { existsSync, mkdtempSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { diskTree } from '../../files/disk.ts';
import { commitStorage, resolveCommit } from '../../files/git-commit.ts';
import { git, remoteNames } from '../../files/git.ts';
import type { ListedStorage } from '../../files/listed-storage.ts';
import { temporaryFolder, type TemporaryFolder } from '../../files/temporary.ts';
import { FileTree } from '../../files/tree.ts';
import { optionError, Unsupported } from '../../util/errors.ts';
import { download, fetchRevision, type FetchContext } from './fetch.ts';
import { describeAddress, repositoryKey, withoutCredentials, type GitAddress } from './git-address.ts';
import { copyIn, findMirror, type Mirrors } from './mirrors.ts';
import type { UsedRemotes } from './used-remotes.ts';

export interface RemoteOptions {
  /** Fetches nothing. What would be fetched is skipped, unless it has a mirror. */
  offline?: boolean | undefined;
  /** Each `URL=PATH`: a clone or a copy to read instead of fetching. */
  mirror?: readonly string[] | undefined;
  /** Repositories and files that may be fetched although the base does not use them. A URL may end in `*`. */
  allowFetch?: readonly string[] | undefined;
}

export interface RemotesContext extends FetchContext {
  /** The top of this repository. */
  root: string;
  cwd: string;
  isHere: (repoURL: string) => boolean;
  /** What the base uses. Asked once, before the first fetch. */
  findUsed: () => Promise<UsedRemotes>;
}

/** Not `HEAD~1` or `:/text`, which git takes and Argo CD does not. */
const REF_NAME = /^(?!.*\.\.)(\w[\w./+@-]*)?$/;
const RANGE = /[*~^<>= ]|\.x$/;

/** What lies outside the checkout: other repositories, other revisions of this one, and files on the web. Each is fetched once. */
export class Remotes {
  readonly #options: RemoteOptions;
  readonly #context: RemotesContext;
  readonly #mirrors: Mirrors;
  readonly #onDisk = new Map<string, ListedStorage | undefined>();
  readonly #revisions = new Map<string, Promise<ListedStorage>>();
  readonly #files = new Map<string, Promise<Uint8Array>>();
  #used: Promise<UsedRemotes> | undefined;
  #tags: Set<string> | undefined;
  #temporary: TemporaryFolder | undefined;

  constructor(options: RemoteOptions, context: RemotesContext) {
    this.#options = options;
    this.#context = context;
    this.#mirrors = Object.fromEntries((options.mirror ?? []).map((flag) => parseMirror(flag, context.cwd)));
  }

  close(): void {
    this.#temporary?.remove();
  }

  /** Whether `--mirror` stands in for this URL. */
  hasMirror(url: string): boolean {
    return findMirror(this.#mirrors, url) !== undefined;
  }

  /** Whether this repository has a tag of that name. */
  isTag(revision: string): boolean {
    if (revision === '') return false;
    this.#tags ??= new Set(
      git(this.#context.root, ['tag', '--list', '--no-column']).toString().split('\n').filter(Boolean),
    );
    return this.#tags.has(revision);
  }

  /**
   * The files of a revision. `via` is the remote base through which a kustomization came to name it.
   * Throws Unsupported if they cannot be had, and a FileError if the server has no such revision.
   */
  async open(address: GitAddress, via?: GitAddress): Promise<FileTree> {
    const { url, revision } = address;
    const storage = await explaining(describeAddress(address), async () => {
      if (RANGE.test(revision)) throw new Unsupported('keelson does not choose a tag from a range');
      if (!REF_NAME.test(revision)) throw new Unsupported('that is not the name of a branch, tag or commit');
      const local = once(this.#onDisk, `${url} ${revision}`, () => this.#local(address));
      if (local) return local;
      const allowed = await this.#allowed(url, via, (used) => used.urlOf(url));
      return once(this.#revisions, `${allowed} ${revision}`, () => this.#fetch({ url: allowed, revision }));
    });
    return new FileTree(storage);
  }

  /** A file at an HTTP address. Throws Unsupported if it cannot be had. */
  download(url: string, via?: GitAddress): Promise<Uint8Array> {
    return explaining(withoutCredentials(url), async () => {
      const mirror = findMirror(this.#mirrors, url);
      if (mirror) {
        const [folder, file] = mirror.rest
          ? [mirror.path, mirror.rest]
          : [resolve(mirror.path, '..'), posix.basename(mirror.path)];
        return diskTree(folder, this.#context.cwd).readBytes(file);
      }
      const allowed = await this.#allowed(url, via, (used) => (used.downloadsFrom(url) ? url : undefined));
      return once(this.#files, allowed, () => download(allowed, this.#context));
    });
  }

  /** From a mirror, or from this repository's own objects. */
  #local(address: GitAddress): ListedStorage | undefined {
    const { root, cwd, isHere } = this.#context;
    const mirror = findMirror(this.#mirrors, address.url);
    if (!mirror) return isHere(address.url) ? revisionIn(root, address) : undefined;
    const folder = join(mirror.path, mirror.rest);
    if (!['.git', 'HEAD'].some((name) => existsSync(join(folder, name))))
      return copyIn({ tree: diskTree(mirror.path, cwd), path: mirror.rest || '.' });
    const storage = revisionIn(folder, address);
    if (!storage) throw new Unsupported('its mirror does not have that revision');
    return storage;
  }

  /** The URL to fetch. A branch must not print a private repository with CI's credentials, or reach a server that only CI can. */
  async #allowed(
    url: string,
    via: GitAddress | undefined,
    inBase: (used: UsedRemotes) => string | undefined,
  ): Promise<string> {
    const { offline, allowFetch = [] } = this.#options;
    if (offline) throw new Unsupported('--offline forbids it');
    const named = allowFetch.find((pattern) => matches(pattern, url));
    if (named) return named.endsWith('*') ? url : named;
    const used = await (this.#used ??= this.#context.findUsed());
    const allowed = via && used.hasBase(via) ? url : inBase(used);
    if (allowed === undefined) throw new Unsupported('the base does not use it, and --allow-fetch does not name it');
    return allowed;
  }

  async #fetch(address: GitAddress): Promise<ListedStorage> {
    this.#temporary ??= temporaryFolder('keelson-git-');
    const folder = mkdtempSync(join(this.#temporary.path, 'repository-'));
    return storageOf(folder, await fetchRevision(folder, address, this.#context), address);
  }
}

function parseMirror(flag: string, cwd: string): [url: string, path: string] {
  const [, url, path] = /^(.+)=([^=]+)$/.exec(flag) ?? [];
  if (!url || !path) throw optionError('--mirror takes URL=PATH');
  if (!existsSync(resolve(cwd, path))) throw optionError(`--mirror: ${path} does not exist`);
  return [url, resolve(cwd, path)];
}

/** `..` could lead from an allowed prefix to any other repository on the server. */
function matches(pattern: string, url: string): boolean {
  if (!pattern.endsWith('*')) return repositoryKey(pattern) === repositoryKey(url);
  return url.startsWith(pattern.slice(0, -1)) && !/\.\.|%2e/i.test(url);
}

/** A remote's branch comes before the local one of that name, which may hold commits that Argo CD cannot see. */
function revisionIn(folder: string, address: GitAddress): ListedStorage | undefined {
  const name = address.revision.replace(/^refs\/(heads|tags)\//, '') || 'HEAD';
  const branches = [...remoteNames(folder).map((remote) => `refs/remotes/${remote}/${name}`), `refs/heads/${name}`];
  const candidates = name === 'HEAD' || /^[0-9a-f]{40}$/.test(name) ? [name] : [`refs/tags/${name}`, ...branches];
  if (/^[0-9a-f]{7,39}$/.test(name)) candidates.push(name);
  for (const candidate of candidates) {
    const commit = resolveCommit(folder, candidate);
    if (commit) return storageOf(folder, commit, address);
  }
  return undefined;
}

function storageOf(folder: string, commit: string, { url, revision }: GitAddress): ListedStorage {
  const display = (path: string): string => `${repositoryKey(url)}@${revision || 'HEAD'}/${path}`;
  return commitStorage(
    folder,
    commit,
    display,
    (path) => new Unsupported(`${display(path)} is a submodule, which is not fetched`),
  );
}

function once<T>(known: Map<string, T>, key: string, work: () => T): T {
  if (!known.has(key)) known.set(key, work());
  return known.get(key)!;
}

async function explaining<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof Unsupported ? new Unsupported(`${name} cannot be fetched: ${error.message}`) : error;
  }
}
