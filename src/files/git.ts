import { spawnSync } from 'node:child_process';
import { NoAnswerError } from './errors.ts';

/** Runs git in a folder and returns what it printed. No shell is involved. */
export function git(folder: string, args: readonly string[], input?: string): Buffer {
  const { error, status, stdout, stderr } = spawnSync('git', args, { cwd: folder, input, maxBuffer: Infinity });
  if (error) throw new NoAnswerError(`cannot run git: ${error.message}`, 'install git, or put it on PATH');
  if (status !== 0) throw new NoAnswerError(`git ${args[0]} failed: ${stderr.toString().trim().split('\n')[0]}`);
  return stdout;
}

/** The entries that a git command prints with `-z`. */
export function gitList(folder: string, args: readonly string[]): string[] {
  return git(folder, args).toString().split('\0').filter(Boolean);
}
