import { git, remoteNames, tryGit } from '../files/git.ts';
import { resolveCommit } from '../files/git-commit.ts';
import { NoAnswerError } from '../util/errors.ts';

/** The commit at which the branch left `base`. What landed there since is not part of the change. */
export function mergeBase(root: string, base: string): string {
  const found = tryGit(root, ['merge-base', '--end-of-options', base, 'HEAD']);
  if (found) return found;
  const commit = resolveCommit(root, base);
  const isShallow = git(root, ['rev-parse', '--is-shallow-repository']).toString().trim() === 'true';
  const problem = commit ? `${base} and HEAD have no commit in common` : `there is no commit ${base}`;
  const fetch = fetchCommand(root, base, isShallow);
  if (isShallow) throw new NoAnswerError(`${problem} in this shallow clone`, `run: ${fetch}`);
  throw new NoAnswerError(
    problem,
    commit ? 'give the branch that this one will be merged into' : `check its name, or run: ${fetch}`,
  );
}

/** A clone of one branch does not fetch another unless the refspec is spelled out. */
function fetchCommand(root: string, base: string, isShallow: boolean): string {
  const remotes = remoteNames(root);
  const remote = remotes.find((name) => base.startsWith(`${name}/`));
  const words = remote
    ? [remote, `+refs/heads/${base.slice(remote.length + 1)}:refs/remotes/${base}`]
    : remotes.slice(0, 1);
  const quoted = words.map((word) => (/^[\w+:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`));
  return ['git fetch', ...(isShallow ? ['--unshallow'] : []), ...quoted].join(' ');
}
