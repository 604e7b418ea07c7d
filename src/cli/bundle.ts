// Compiling the CLI would take longer than most of its runs, so the build saves V8's compiled code beside it.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Main from './main.ts';
import type * as Program from './program.ts';

type Bundle = typeof Main & typeof Program;

export type BundleName = 'offline' | 'whole';

/** Loading code takes time even when it is compiled, so each kind of everyday work loads little but its own. */
export function launchOf(args: readonly string[]): { bundle: BundleName; cache: string } {
  const [command] = args;
  if (command === 'render')
    return { bundle: 'offline', cache: args.includes('--no-validate') ? 'render-only' : 'render' };
  if (command === 'validate') return { bundle: 'offline', cache: 'validate' };
  return { bundle: 'whole', cache: command === 'diff' || command === 'review' ? 'diff' : 'argocd' };
}

export function cachePath(bundle: string, cache: string): string {
  return `${bundle}.${cache}.cache`;
}

/** V8 refuses the cache of another Node version, and then just compiles. Of the source it checks only the length, so `path` holds a hash. */
export function compileBundle(path: string, cache: string): Script {
  const file = cachePath(path, cache);
  // The build sees to it that a bundle is ASCII, which needs no decoding.
  return new Script(readFileSync(path, 'latin1'), {
    filename: path,
    cachedData: existsSync(file) ? readFileSync(file) : undefined,
  });
}

export function runBundle(script: Script, path: string, require: NodeJS.Require): Bundle {
  const module = { exports: {} as Bundle };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, require, path);
  return module.exports;
}
