import { posix } from 'node:path';
import { ListedStorage } from '../../files/listed-storage.ts';
import type { Place } from '../../files/repository.ts';
import { FileTree } from '../../files/tree.ts';
import type { JsonObject } from '../../util/json.ts';
import { addressOf, type GitAddress } from './git-address.ts';
import { copyIn, findMirror, type Mirrors } from './mirrors.ts';
import type { Remotes } from './remotes.ts';

/** The repository under review, on one side of the change. */
export interface Checkout {
  tree: FileTree;
  isHere: (repoURL: string) => boolean;
  /** Whether a `targetRevision` may be the branch that the change is merged into. */
  isThisBranch: (revision: string) => boolean;
  /** The copies that it holds of other repositories. */
  mirrors?: Mirrors | undefined;
  remotes: Remotes;
  /** The trees of the Application's sources that are not in the checkout, once they are fetched. */
  fetched?: ReadonlyMap<JsonObject, FileTree>;
}

/** A commit, a version or a range of versions. */
export function looksPinned(revision: string): boolean {
  return /^([0-9a-f]{7,40}|refs\/tags\/.*|v?\d+\.[\d*x].*|[~^<>=*].*)$/.test(revision);
}

/** The files of one of an Application's sources. One that has yet to be fetched has none. */
export function resolveGit(source: JsonObject, checkout: Checkout): FileTree {
  return checkout.fetched?.get(source) ?? findInCheckout(addressOf(source), checkout) ?? emptyTree();
}

/** The files at an address that the change can alter: the checkout's own, or a mirror in it. */
export function findInCheckout({ url, revision }: GitAddress, checkout: Checkout): FileTree | undefined {
  if (checkout.isHere(url)) return isCheckedOut(revision, checkout) ? checkout.tree : undefined;
  const mirror = mirrorOf(url, checkout);
  return mirror && new FileTree(copyIn(mirror));
}

/** Whether the checkout stands for this revision of its repository. */
export function isCheckedOut(
  revision: string,
  { isThisBranch, remotes }: Pick<Checkout, 'isThisBranch' | 'remotes'>,
): boolean {
  return !looksPinned(revision) && !remotes.isTag(revision) && isThisBranch(revision);
}

/** The checkout's copy of a repository or a file, unless `--mirror` names another. */
export function mirrorOf(url: string, { tree, mirrors = {}, remotes }: Checkout): Place | undefined {
  const mirror = remotes.hasMirror(url) ? undefined : findMirror(mirrors, url);
  return mirror && { tree, path: tree.join('.', posix.join(mirror.path, mirror.rest)) };
}

export function emptyTree(): FileTree {
  return new FileTree(new ListedStorage(new Map(), new Map(), (path) => path));
}
