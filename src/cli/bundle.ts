// Compiling the CLI would take longer than most of its runs, so the build saves V8's compiled code beside it.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Main from './main.ts';
import type * as Program from './program.ts';

type Bundle = typeof Main & typeof Program;

/** V8 refuses the cache of another Node version, and then just compiles. Of the source it checks only the length, so `path` holds a hash. */
export function compileBundle(path: string, args: readonly string[]): Script {
  const cache = cachePath(path, args);
  return new Script(readFileSync(path, 'utf8'), {
    filename: path,
    cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
  });
}

export function runBundle(script: Script, path: string, require: NodeJS.Require): Bundle {
  const module = { exports: {} as Bundle };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, require, path);
  return module.exports;
}

/** Loading compiled code takes time too, so each kind of everyday work has a cache of only its own. */
export function cachePath(bundle: string, args: readonly string[]): string {
  const [command] = args;
  if (command === 'validate') return `${bundle}.validate.cache`;
  if (command === 'diff' || command === 'review') return `${bundle}.diff.cache`;
  return `${bundle}.${args.includes('--no-validate') ? 'render-only' : 'render'}.cache`;
}
