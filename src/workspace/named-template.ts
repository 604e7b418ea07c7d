import { basename, resolve } from 'node:path';
import type { Place } from '../files/repository.ts';
import { findBuiltIn, namesFolder, suggestBuiltIn } from '../template/built-in.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { GivenPaths } from './paths.ts';

/** A template that was named on the command line. */
export interface NamedTemplate {
  /** Without a version or a path: `route`. */
  name: string;
  /** A built-in one as an app pins it: `route@1`. */
  pinned: string | undefined;
  folder: Place;
}

export function findTemplate(given: string, paths: GivenPaths): NamedTemplate {
  if (namesFolder(given)) {
    if (!paths.isFolder(given)) throw new NoAnswerError(`${given} is a file`, "name the template's folder");
    return { name: basename(resolve(paths.cwd, given)), pinned: undefined, folder: paths.folder(given) };
  }
  const folder = findBuiltIn(given);
  if (!folder) throw new NoAnswerError(`there is no built-in template ${given}`, suggestBuiltIn(given));
  const [name = given, version = '1'] = given.split('@');
  return { name, pinned: `${name}@${version}`, folder };
}
