// The git side of the lock recipe. Neither the checkout's branch nor its index changes.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** How the recipe knows its own commit. */
const EMAIL = 'keelson-lock@keelson.invalid';
const IDENTITY = {
  GIT_AUTHOR_NAME: 'keelson',
  GIT_AUTHOR_EMAIL: EMAIL,
  GIT_COMMITTER_NAME: 'keelson',
  GIT_COMMITTER_EMAIL: EMAIL,
};

function git(args, variables) {
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    env: { ...process.env, ...variables },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`git ${args[0]} failed: ${error?.message ?? stderr.trim()}`);
  return stdout.trim();
}

/** The branch that is checked out. `branch` must be able to hold a pull request to it. */
export function baseFor(branch) {
  git(['check-ref-format', '--branch', branch]);
  const base = git(['branch', '--show-current']);
  if (base === '' || base === branch) throw new Error('check out the branch that the pull request should go to');
  return base;
}

/** HEAD's tree with the locks as they are on disk, if that differs. Nothing else: a job may keep credentials in its checkout. */
export function treeWithNewLocks(temporaryFolder) {
  const index = { GIT_INDEX_FILE: join(mkdtempSync(join(temporaryFolder, 'keelson-')), 'index') };
  git(['read-tree', 'HEAD'], index);
  git(['add', '--', ':(glob)**/keelson.lock'], index);
  const tree = git(['write-tree'], index);
  return tree === git(['rev-parse', 'HEAD^{tree}']) ? undefined : tree;
}

/** The last commit of a branch of origin, if there is such a branch. */
export function remoteTip(branch) {
  if (git(['ls-remote', 'origin', `refs/heads/${branch}`]) === '') return undefined;
  git(['fetch', '--quiet', '--no-tags', 'origin', `refs/heads/${branch}`]);
  const [commit, tree, committer] = git(['log', '-1', '--format=%H%n%T%n%ce', 'FETCH_HEAD']).split('\n');
  return { commit, tree, isOwn: committer === EMAIL };
}

/** Makes the branch one commit on top of HEAD, unless it has moved since `tip` was read. */
export function replaceBranch(branch, tip, { tree, message }) {
  const commit = git(['commit-tree', tree, '-p', 'HEAD', '-m', message], IDENTITY);
  const ref = `refs/heads/${branch}`;
  git(['push', '--quiet', `--force-with-lease=${ref}:${tip?.commit ?? ''}`, 'origin', `${commit}:${ref}`]);
}
