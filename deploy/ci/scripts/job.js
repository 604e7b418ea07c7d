// What every recipe needs. These scripts are plain JavaScript without dependencies, so that `node` alone runs them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const NO_ANSWER = 2;
const BIN = join(import.meta.dirname, '../../../dist/cli/keelson.js');

/** Runs a script's work, which returns the exit code. An error ends it with a message, never a stack trace. */
export async function perform(work) {
  try {
    process.exitCode = await work();
  } catch (error) {
    process.stderr.write(`error: ${error.message}\n`);
    process.exitCode = NO_ANSWER;
  }
}

export function log(line) {
  process.stderr.write(`${line}\n`);
}

/** Runs the keelson of this checkout. Its diagnostics go to the job's log. */
export function keelson(args) {
  const { status, stdout } = spawnSync(process.execPath, [BIN, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, NO_COLOR: '1' },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  // A verdict comes with a report. Without one, the exit code may be that of a failing Node.
  return { code: status !== null && stdout ? status : NO_ANSWER, stdout: stdout ?? '' };
}

/** `--name=value` for each value that is set. As one word, a value cannot be taken for a flag. */
export function flags(values) {
  return Object.entries(values).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
}
