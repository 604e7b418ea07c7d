// Compiling the CLI would take longer than most of its runs, so the build saves V8's compiled code beside it.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Main from './main.ts';
import type * as Program from './program.ts';

type Bundle = typeof Main & typeof Program;

/** V8 refuses the cache of another Node version, and then just compiles. Of the source it checks only the length, so `path` holds a hash. */
export function compileBundle(path: string, command = ''): Script {
  const cache = [cachePath(path, command === 'review' ? 'diff' : command), cachePath(path, 'render')].find(existsSync);
  return new Script(readFileSync(path, 'utf8'), {
    filename: path,
    cachedData: cache ? readFileSync(cache) : undefined,
  });
}

export function runBundle(script: Script, path: string, require: NodeJS.Require): Bundle {
  const module = { exports: {} as Bundle };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, require, path);
  return module.exports;
}

/** One for each everyday command: loading compiled code takes time too, so none should load another's. */
export function cachePath(bundle: string, command: string): string {
  return `${bundle}.${command.replace(/\W/g, '')}.cache`;
}
