// What differs between two renders, and changes nothing in the cluster. It is said, since the edit was meant to.
import { changeOf, withNote, type Change } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { masked } from '../diff/masked.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type { Schema } from '../schema/schema.ts';
import type { Masker } from '../secrets/masker.ts';
import { isHook } from '../sync/options.ts';
import { hasOwner, looksLikeClaimOfSet } from '../sync/owners.ts';
import { isExcludedKind } from '../sync/tracking.ts';
import { firstOf } from '../util/group.ts';
import type { RenderedApp } from '../workspace/rendered.ts';

const EDITED = 'its manifest changes';
const PATHS_SHOWN = 5;

/** Notes a new `apiVersion`, which is no field of the stored object, and the edits to an object that stays as it is. */
export function withIdleEdits(
  change: Change,
  [from, to]: readonly [KubeObject, KubeObject],
  schema: Schema | undefined,
  masker: Masker,
): Change {
  if (change.action === 'rejected') return change;
  const noted =
    from.apiVersion === to.apiVersion
      ? change
      : withNote(change, masker.text(`${EDITED} from ${from.apiVersion} to ${to.apiVersion}`));
  if (change.action !== 'unchanged') return noted;
  const fields = compareFields(from, { ...to, apiVersion: from.apiVersion }, schema);
  const paths = firstOf(masked({ ...change, fields }, masker).fields, PATHS_SHOWN, ({ path }) => path);
  return paths.length > 0 ? withNote(noted, `${EDITED} ${paths.join(', ')}, which has no effect`) : noted;
}

/** Whether the object is the same on both sides. */
export function isUntouched({ action, notes = [] }: Change): boolean {
  return action === 'unchanged' && !notes.some((note) => note.startsWith(EDITED));
}

/** The change of an object that is no longer rendered, if Argo CD never prunes one like it. */
export function leftBehind(object: KubeObject): Change | undefined {
  const reason = whyNotPruned(object);
  return reason === undefined ? undefined : changeOf(object, 'kept', { reason: `no longer rendered, ${reason}` });
}

function whyNotPruned(object: KubeObject): string | undefined {
  if (isHook(object)) return 'so this hook stops running';
  if (hasOwner(object) || looksLikeClaimOfSet(object)) return 'but Argo CD does not prune what has an owner';
  const isIgnored = isExcludedKind(object) || groupKindOf(object) === 'CustomResourceDefinition.apiextensions.k8s.io';
  return isIgnored ? 'but Argo CD does not prune this kind' : undefined;
}

/** Why an edit that changes nothing here may do so in the cluster. */
export function unknownApis({ facts }: RenderedApp): string[] {
  const unknown = [...facts.askedApis].filter((api) => facts.hasApi(api) === undefined);
  const named = firstOf(unknown, PATHS_SHOWN, String).join(', ');
  return named ? [`it renders the same only if the cluster lacks ${named}; say what it has with --api-versions`] : [];
}
