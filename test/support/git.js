import { execFileSync } from 'node:child_process';
import { scratch, writeFiles } from './scratch.js';

/** The variables that keep git away from the user's settings, and from a repository whose hook runs the tests. */
export const GIT_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** A git repository whose branch `main` has these files in one commit. */
export function repository(files = {}) {
  const path = scratch();
  const git = (...args) =>
    execFileSync('git', args, { cwd: path, env: GIT_ENV, encoding: 'utf8', stdio: 'pipe' }).trim();
  const write = (changed) => writeFiles(path, changed);
  const commit = (changed = {}) => {
    write(changed);
    git('add', '--all');
    git('commit', '--allow-empty', '--message', 'change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--initial-branch', 'main');
  commit(files);
  return { path, git, write, commit };
}
