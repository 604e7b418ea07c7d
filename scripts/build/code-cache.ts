import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Script } from 'node:vm';
import { cachePath, launchOf, runBundle, type BundleName } from '../../src/cli/bundle.ts';

/** V8 compiles a function when it first runs, so a cache holds what one of these needs. Each runs in a folder of `fixtures`. */
const EVERYDAY = [
  ['web-service', 'render --env production'],
  ['web-service', 'render --env production --no-validate'],
  ['live', 'validate platform.yaml'],
  ['platform', 'diff --live ../live/platform.yaml --no-exit-code'],
  ['platform', 'argocd generate'],
] as const;

export async function writeCodeCaches(bundles: Record<BundleName, string>): Promise<void> {
  const silence = { write: (): void => {} };
  for (const [folder, command] of EVERYDAY) {
    const args = command.split(' ');
    const { bundle, cache } = launchOf(args);
    const path = resolve('dist/cli', bundles[bundle]);
    const source = readFileSync(path, 'utf8');
    // esbuild escapes all but regular expressions.
    if (/\P{ASCII}/u.test(source)) throw new Error(`${path} is read as ASCII, so its patterns must use escapes`);
    // Under one name, V8 would hand back the last command's script with all that it has compiled.
    const script = new Script(source, { filename: `${bundles[bundle]}.${cache}` });
    const cwd = resolve('fixtures', folder);
    const terminal = { cwd, variables: {}, stdin: async () => '', out: silence, err: silence };
    const code = await runBundle(script, path, createRequire(path)).runProgram(args, terminal);
    if (code !== 0) console.error(`keelson ${command} exits ${code}, so its code cache is incomplete`);
    writeFileSync(cachePath(path, cache), script.createCachedData());
  }
}
