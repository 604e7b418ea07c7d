import type { Problem } from '../manifest/finding.ts';
import { annotationOf, type KubeObject } from '../manifest/object.ts';

/** What a check says of one object. */
export interface Verdict {
  problems: Problem[];
  /** A reason for each part that could not be checked. */
  unchecked: string[];
}

/** A partial object is a few fields of someone else's, so required ones may be absent. */
export function isPartial(object: KubeObject): boolean {
  return annotationOf(object, 'keelson/partial') === 'true';
}
