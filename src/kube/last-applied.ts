import { isObject, type JsonObject } from '../util/json.ts';
import { tryParseJson } from '../yaml/json-text.ts';
import { annotationOf, type KubeObject } from './object.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The manifest of the last client-side apply, if the object holds a readable one. */
export function lastApplied(live: KubeObject): JsonObject | undefined {
  const manifest = tryParseJson(annotationOf(live, LAST_APPLIED) ?? '');
  return isObject(manifest) ? manifest : undefined;
}
