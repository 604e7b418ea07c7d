import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { Script } from 'node:vm';
import { cachePath, runBundle } from '../../src/cli/bundle.ts';

/** V8 compiles a function when it first runs, so a command's cache holds what these arguments need. */
const EVERYDAY = [
  ['render', 'fixtures/web-service', '--env', 'production'],
  ['render', 'fixtures/web-service', '--env', 'production', '--no-validate'],
  ['validate', 'fixtures/live/platform.yaml'],
  ['diff', 'fixtures/platform', '--live', 'fixtures/live/platform.yaml', '--no-exit-code'],
];

export async function writeCodeCaches(): Promise<void> {
  const bundle = resolve(
    'dist/cli',
    readdirSync('dist/cli').find((name) => name.startsWith('bundle-'))!,
  );
  const silence = { write: (): void => {} };
  const terminal = { cwd: process.cwd(), variables: {}, stdin: async () => '', out: silence, err: silence };
  const source = readFileSync(bundle, 'utf8');
  // esbuild escapes all but regular expressions, and one such character doubles the size of the source in memory.
  if (/\P{ASCII}/u.test(source)) console.error('the bundle is not all ASCII, which slows every start');
  for (const args of EVERYDAY) {
    const command = `keelson ${args.join(' ')}`;
    // Under one name, V8 would hand back the last command's script with all that it has compiled.
    const script = new Script(source, { filename: basename(cachePath(bundle, args)) });
    const code = await runBundle(script, bundle, createRequire(bundle)).runProgram(args, terminal);
    if (code !== 0) console.error(`${command} exits ${code}, so its code cache is incomplete`);
    writeFileSync(cachePath(bundle, args), script.createCachedData());
  }
}
