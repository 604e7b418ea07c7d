// Compiling Deployment's schema takes ajv longer than a whole render, so the build does it: scripts/schemas/compile.ts.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { packagePath } from '../files/package.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { SCALARS } from './scalars.ts';

/** What the generated code finds on `this`. */
interface Linker {
  scalars: typeof SCALARS;
  validator(definition: string): ValidateFunction;
}

const FOLDER = packagePath('dist/validators/');
const load = createRequire(FOLDER);
const linkerFor = memoised(createLinker);

/** What ajv finds wrong with a value of a built-in type, in a bundled version of Kubernetes. */
export function compiledErrors(version: string, definition: string, value: Json): ErrorObject[] {
  const linker = linkerFor(version);
  const validate = linker.validator(definition);
  return validate.call(linker, value) ? [] : flatten(validate.errors!, '');
}

/** The errors inside a field of another type come nested, with paths from that field. */
function flatten(errors: readonly ErrorObject[], parent: string): ErrorObject[] {
  return errors.flatMap((error) => {
    const instancePath = parent + error.instancePath;
    if (error.keyword !== 'definition') return { ...error, instancePath };
    return flatten(error.params.errors as ErrorObject[], instancePath);
  });
}

function createLinker(version: string): Linker {
  if (!existsSync(`${FOLDER}${version}.json`))
    throw new NoAnswerError(
      `the validators for Kubernetes ${version} have not been built`,
      `run npm run build in ${packagePath('')}`,
    );
  const modules = load(`./${version}.json`) as Record<string, string>;
  const validator = memoised((definition: string) => load(`./${modules[definition]}`) as ValidateFunction);
  return { scalars: SCALARS, validator };
}
