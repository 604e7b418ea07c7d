import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Script } from 'node:vm';
import { cachePath, runBundle } from '../../src/cli/bundle.ts';

/** V8 compiles a function when it first runs, so a command's cache holds what these arguments need. */
const EVERYDAY = {
  render: ['fixtures/web-service', '--env', 'production'],
  validate: ['fixtures/live/platform.yaml'],
  diff: ['fixtures/platform', '--live', 'fixtures/live/platform.yaml', '--no-exit-code'],
};

export async function writeCodeCaches(): Promise<void> {
  const bundle = resolve(
    'dist/cli',
    readdirSync('dist/cli').find((name) => name.startsWith('bundle-'))!,
  );
  const silence = { write: (): void => {} };
  const terminal = { cwd: process.cwd(), variables: {}, stdin: async () => '', out: silence, err: silence };
  for (const [command, args] of Object.entries(EVERYDAY)) {
    // Under one name, V8 would hand back the last command's script with all that it has compiled.
    const script = new Script(readFileSync(bundle, 'utf8'), { filename: `keelson ${command}` });
    const code = await runBundle(script, bundle, createRequire(bundle)).runProgram([command, ...args], terminal);
    if (code !== 0)
      console.error(`keelson ${command} ${args.join(' ')} exits ${code}, so its code cache is incomplete`);
    writeFileSync(cachePath(bundle, command), script.createCachedData());
  }
}
