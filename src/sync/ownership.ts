import { annotationOf, type KubeObject } from '../kube/object.ts';
import { listIn } from './options.ts';

export const CREATE_ONCE = 'keelson/create-once';
export const IGNORE = 'keelson/ignore';
export const PARTIAL = 'keelson/partial';
const NO_DOWNGRADE = 'keelson/no-downgrade';
export const SKIP_RULES = 'keelson/skip-rules';

/** It is created if it is missing; afterwards it is the user's to edit. */
export function isCreateOnce(object: KubeObject): boolean {
  return annotationOf(object, CREATE_ONCE) === 'true';
}

/** JSON Pointers to the fields that are someone else's once the object exists. */
export function ignoredPointers(object: KubeObject): string[] {
  return listIn(object, IGNORE);
}

/** It is a few fields of someone else's object. */
export function isPartial(object: KubeObject): boolean {
  return annotationOf(object, PARTIAL) === 'true';
}

/** A fall in its version label blocks. */
export function forbidsDowngrade(object: KubeObject): boolean {
  return annotationOf(object, NO_DOWNGRADE) === 'true';
}

/** The ids of the validation rules that do not apply to it. */
export function skippedRules(object: KubeObject): string[] {
  return listIn(object, SKIP_RULES);
}
