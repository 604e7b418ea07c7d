import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { loadBundle } from '../../src/cli/bundle.ts';

/** V8 compiles a function when it first runs, so the cache holds what these commands use. Each runs in a folder of `fixtures`. */
const COMMANDS = [
  ['web-service', 'render --env production'],
  ['live', 'validate platform.yaml'],
  ['platform', 'diff --live ../live/platform.yaml --no-exit-code'],
  ['platform', 'argocd generate'],
] as const;

export async function writeCodeCache(bundle: string): Promise<void> {
  const path = resolve('dist/cli', bundle);
  // esbuild escapes all but regular expressions.
  if (/\P{ASCII}/u.test(readFileSync(path, 'utf8')))
    throw new Error(`${path} is read as ASCII, so its patterns must use escapes`);
  const { script, exports } = loadBundle(path, createRequire(path));
  const silence = { write: (): void => {} };
  for (const [folder, command] of COMMANDS) {
    const cwd = resolve('fixtures', folder);
    const terminal = { cwd, variables: {}, stdin: async () => '', out: silence, err: silence };
    const code = await exports.runProgram(command.split(' '), terminal);
    if (code !== 0) console.error(`keelson ${command} exits ${code}, so the code cache is incomplete`);
  }
  writeFileSync(`${path}.cache`, script.createCachedData());
}
