import type { Problem } from '../findings/finding.ts';
import { annotationOf, type KubeObject } from '../kube/object.ts';
import { isObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { listIn } from './options.ts';

export const CREATE_ONCE = 'keelson/create-once';
export const IGNORE = 'keelson/ignore';
export const PARTIAL = 'keelson/partial';
const NO_DOWNGRADE = 'keelson/no-downgrade';
export const SKIP_RULES = 'keelson/skip-rules';
const SWITCHES = [CREATE_ONCE, PARTIAL, NO_DOWNGRADE];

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

/** Warnings for an annotation that is nearly one of these, and so does nothing. */
export function annotationSlips(object: KubeObject): Problem[] {
  const { annotations } = object.metadata;
  return Object.keys(isObject(annotations) ? annotations : {})
    .filter((key) => /^kee?lson[^/]*\//.test(key))
    .flatMap((key): Problem[] => {
      const hint = correctionOf(key, object);
      if (!hint) return [];
      const message = `${key} has no effect as it is written`;
      const path = ['metadata', 'annotations', key];
      return [{ rule: 'keelson-annotation', severity: 'warning', path, message, hint }];
    });
}

function correctionOf(key: string, object: KubeObject): string | undefined {
  if (SWITCHES.includes(key))
    return /^(true|false)$/.test(annotationOf(object, key) ?? '') ? undefined : 'write "true" or "false"';
  if (key === IGNORE)
    return ignoredPointers(object).every((it) => it.startsWith('/'))
      ? undefined
      : 'write JSON Pointers, such as /spec/replicas';
  const nameOf = (it: string): string => it.slice(it.indexOf('/') + 1);
  const names = [...SWITCHES, IGNORE, SKIP_RULES].map(nameOf);
  const meant = names.includes(nameOf(key)) ? nameOf(key) : nearest(nameOf(key), names);
  return meant && key !== SKIP_RULES ? `did you mean keelson/${meant}?` : undefined;
}

/** The ids of the validation rules that do not apply to it. */
export function skippedRules(object: KubeObject): string[] {
  return listIn(object, SKIP_RULES);
}
