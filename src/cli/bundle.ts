// Compiling the CLI would take longer than most of its runs, so the build saves V8's code cache beside the bundle.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type * as Main from './main.ts';
import type * as Program from './program.ts';

type Bundle = typeof Main & typeof Program;

/** V8 ignores the cache of another Node version. It compares only the source's length, so `path` holds a hash. */
export function loadBundle(path: string, require: NodeJS.Require): { script: Script; exports: Bundle } {
  const cachedData = existsSync(`${path}.cache`) ? readFileSync(`${path}.cache`) : undefined;
  // The build checks that the bundle is ASCII, which needs no decoding.
  const script = new Script(readFileSync(path, 'latin1'), { filename: path, cachedData });
  const module = { exports: {} as Bundle };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, require, path);
  return { script, exports: module.exports };
}
