import { suite } from 'uvu';
import { findBinary, howToGet } from '../../scripts/lib/binaries.ts';

/** The absolute path of a real program, or undefined. */
export const binary = findBinary;

/** A uvu suite whose tests are skipped if one of these programs is missing. With CI=true they fail instead. */
export function suiteNeeding(title, ...names) {
  const test = suite(title);
  const missing = names.filter((name) => binary(name) === undefined);
  if (missing.length === 0) return test;

  const advice = howToGet(missing);
  const fail = (name) =>
    test(name, () => {
      throw new Error(advice);
    });
  const isRequired = process.env.CI === 'true';
  if (!isRequired) console.log(`skipping "${title}": ${advice}`);
  const register = (name) => (isRequired ? fail(name) : test.skip(name));
  const ignoredHook = Object.assign(() => {}, { each() {} });
  return Object.assign(register, { ...test, only: register, before: ignoredHook, after: ignoredHook });
}
