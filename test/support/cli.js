import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runProgram } from '../../src/cli/program.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'dist/cli/keelson.js');

/** Runs the CLI in this process. It sees no variables but those in `env`. */
export async function keelson(args, { cwd = ROOT, env = {}, input = '' } = {}) {
  const result = { stdout: '', stderr: '' };
  result.code = await runProgram(args, {
    cwd,
    variables: env,
    stdin: async () => input,
    out: { write: (text) => (result.stdout += text) },
    err: { write: (text) => (result.stderr += text) },
  });
  return result;
}

/** The same, with `-o json`; the parsed output is `report`. */
export async function keelsonJson(args, options) {
  const result = await keelson([...args, '-o', 'json'], options);
  if (result.stdout === '') throw new Error(`exit ${result.code} without a report:\n${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}

/** Runs the built CLI as a process of its own. */
export function builtKeelson(args, { cwd = ROOT, env = {}, input } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 60_000,
  });
  return { code: status, stdout, stderr };
}
