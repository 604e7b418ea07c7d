// Compiling Deployment's schema takes ajv longer than a whole render, so the build does it: scripts/schemas/compile.ts.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { packagePath } from '../files/package.ts';
import type { OpenBundle } from '../schema/bundle.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { loadAjv } from '../schema/lazy-validator.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { createAjv, toAjvSchema } from './decoder.ts';
import { SCALARS } from './scalars.ts';

/** What the generated code finds on `this`. */
interface Linker {
  scalars: typeof SCALARS;
  validator(definition: string): ValidateFunction;
}

const FOLDER = packagePath('dist/validators/');
const load = createRequire(FOLDER);
const linkerFor = memoised(createLinker);

/** A cluster's own schemas are compiled as they are needed. */
const compilerFor = memoised((bundle: OpenBundle): Linker => {
  const ajv = createAjv(loadAjv());
  return {
    scalars: SCALARS,
    validator: memoised((name: string) => ajv.compile(toAjvSchema(bundle.definitionOf(name)))),
  };
});

/** What ajv finds wrong with a value of a built-in type. */
export function compiledErrors(catalog: SchemaCatalog, definition: string, value: Json): ErrorObject[] {
  const linker = catalog.isFromCluster ? compilerFor(catalog.bundle) : linkerFor(catalog.version);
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
