// Edits that change nothing in the cluster. They are said, since each was meant to.
import { CLUSTERS } from '../argocd/appset/origins.ts';
import { changeOf, withNote, type Change, type FieldChange } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { masked } from '../diff/masked.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type { Schema } from '../schema/schema.ts';
import type { Masker } from '../secrets/masker.ts';
import { runsInSync } from '../sync/hooks.ts';
import { isHook } from '../sync/options.ts';
import { hasOwner, looksLikeClaimOfSet } from '../sync/owners.ts';
import { isExcludedKind } from '../sync/tracking.ts';
import { firstOf } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import { latest, type Pair } from './pairs.ts';
import { applicationOf, isGenerated } from './removals.ts';
import { isReadBy, type Deployments } from './unreviewed.ts';

const EDITED = 'its manifest changes';
const PATHS_SHOWN = 5;

/** Notes a new `apiVersion`, which is no field of the stored object, and the edits that do not reach it. */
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
  if (change.action !== 'unchanged' && (change.action !== 'update' || change.risks.includes('recreate'))) return noted;
  const fields = compareFields(from, { ...to, apiVersion: from.apiVersion }, schema);
  const idle = masked({ ...change, fields }, masker).fields.filter((edit) => !isCarriedOut(edit, change));
  const paths = firstOf(idle, PATHS_SHOWN, ({ path }) => path);
  return paths.length > 0 ? withNote(noted, `${EDITED} ${paths.join(', ')}, which by itself updates nothing`) : noted;
}

/** An item's position or defaulted key may differ between a manifest and the stored object, so only its name tells it. */
function isCarriedOut({ path }: FieldChange, { fields }: Change): boolean {
  const placeOf = (it: string): string =>
    `${it.replace(/^stringData\b/, 'data').replace(/\[(?!name=|").*/s, '')}.`.replaceAll('[', '.[');
  const edited = placeOf(path);
  return fields.map((it) => placeOf(it.path)).some((it) => it.startsWith(edited) || edited.startsWith(it));
}

/** Whether the object is the same on both sides. */
export function isUntouched({ action, notes = [] }: Change): boolean {
  return action === 'unchanged' && !notes.some((note) => note.startsWith(EDITED));
}

/** The changed files that only generators read, if no Application changes with them. */
export function idleInputs(changed: readonly string[], { base, head }: Deployments, pairs: readonly Pair[]): string[] {
  const isSame = (pair: Pair): boolean => isEqual(applicationOf(pair.base), applicationOf(pair.head));
  const files = changed.filter((file) => head.inputs.has(file) || base.inputs.has(file));
  if (files.length === 0) return [];
  const edited = pairs.filter((pair) => isGenerated(latest(pair)) && !isSame(pair));
  const effective = new Set(edited.flatMap((it) => [it.base, it.head]).flatMap((app) => app?.generatedFrom ?? []));
  const listsClusters = (file: string): boolean => head.clusterLists.has(file) || base.clusterLists.has(file);
  return files
    .filter((file) => !effective.has(file) && !(listsClusters(file) && effective.has(CLUSTERS)))
    .filter((file) => !pairs.some((pair) => isReadBy(pair, file)));
}

/** The change of an object that is no longer rendered, if Argo CD never prunes one like it. */
export function leftBehind(object: KubeObject): Change | undefined {
  const reason = whyNotPruned(object);
  return reason === undefined ? undefined : changeOf(object, 'kept', { reason: `no longer rendered, ${reason}` });
}

function whyNotPruned(object: KubeObject): string | undefined {
  if (isHook(object)) return runsInSync(object) ? 'so this hook stops running' : 'but Argo CD does not prune a hook';
  if (hasOwner(object) || looksLikeClaimOfSet(object)) return 'but Argo CD does not prune what has an owner';
  const isIgnored = isExcludedKind(object) || groupKindOf(object) === 'CustomResourceDefinition.apiextensions.k8s.io';
  return isIgnored ? 'but Argo CD does not prune this kind' : undefined;
}
