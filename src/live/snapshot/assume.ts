import { isSecret, type KubeObject } from '../../kube/object.ts';
import type { KindSchema } from '../../schema/schema.ts';
import { HIDDEN } from '../../secrets/masker.ts';
import { formatPath, type FieldPath } from '../../util/field-path.ts';
import { mapLeaves } from './leaves.ts';

/**
 * A snapshot's object with the desired value in place of each hidden one, so that only keys are compared there.
 * `uncompared` names those places: the caller must report them.
 */
export function assumeUnchanged(
  saved: KubeObject,
  desired: KubeObject,
  kind: KindSchema | undefined,
): { object: KubeObject; uncompared: string[] } {
  const uncompared: string[] = [];
  const object = mapLeaves(saved, desired, kind, (value, { path, wanted }) => {
    if (value !== HIDDEN) return value;
    if (wanted === undefined || typeof wanted === 'object') return standIn(saved, path);
    uncompared.push(formatPath(path));
    return wanted;
  });
  return { object, uncompared };
}

/** A value that stays must not make the predicted object invalid. */
function standIn(saved: KubeObject, path: FieldPath): string {
  if (isSecret(saved) && path[0] === 'data') return Buffer.from(HIDDEN).toString('base64');
  return ['labels', 'matchLabels', 'selector'].includes(String(path.at(-2))) ? 'hidden' : HIDDEN;
}
