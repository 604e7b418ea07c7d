import type { FileTree } from '../../files/tree.ts';
import { Unsupported } from '../../util/errors.ts';
import { textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';

/** The repository under review, on one side of the change. */
export interface Checkout {
  tree: FileTree;
  isHere: (repoURL: string) => boolean;
  /** Whether a `targetRevision` may be the branch that the change is merged into. */
  isThisBranch: (revision: string) => boolean;
}

const COMMIT_OR_VERSION = /^([0-9a-f]{7,40}|refs\/tags\/.*|v?\d+\.[\d*x].*|[~^<>=].*)$/;

/** The files at a `repoURL` and `targetRevision`. Any but the checkout's are Unsupported, for a reason that starts with `subject`. */
export function resolveGit(source: JsonObject, subject: string, { tree, isHere, isThisBranch }: Checkout): FileTree {
  const revision = textAt(source, 'targetRevision');
  if (!isHere(textAt(source, 'repoURL'))) throw new Unsupported(`${subject} in another repository`);
  if (COMMIT_OR_VERSION.test(revision)) throw new Unsupported(`${subject} pinned to ${revision}`);
  if (!isThisBranch(revision)) throw new Unsupported(`${subject} on the branch ${revision}`);
  return tree;
}
