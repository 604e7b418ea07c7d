import type { JsonObject } from './json.ts';

const LEADING_KEYS = ['apiVersion', 'kind', 'metadata', 'name', 'namespace'];

/** The order in which keys are written: those that say what a thing is, then the rest by code unit. */
export function canonicalKeys(object: JsonObject): string[] {
  const keys = Object.keys(object).sort();
  const leading = LEADING_KEYS.filter((key) => Object.hasOwn(object, key));
  return leading.length === 0 ? keys : [...leading, ...keys.filter((key) => !leading.includes(key))];
}
