import { formatPath, valueAt } from '../../manifest/field-path.ts';
import type { Problem } from '../../manifest/finding.ts';
import { own } from '../../manifest/json.ts';
import { Masker } from '../../manifest/masker.ts';
import { groupKindOf, type KubeObject } from '../../manifest/object.ts';
import { clusterMinor } from '../../schema/catalog.ts';
import { isPartial } from '../../sync/ownership.ts';
import type { Change } from '../change.ts';
import { canBeRecreated, writeMethodOf, type DiffOptions } from '../options.ts';
import { awaitsHandover } from '../ownership.ts';
import { predictHandover, type Prediction } from '../predict.ts';
import { CLUSTER, finalizers } from './cluster.ts';
import { errorsAsWhole, errorsOnUpdate } from './invalid.ts';
import { methodRefusals } from './method.ts';
import { NETWORK } from './network.ts';
import { expansionNotes, STORAGE } from './storage.ts';
import { refusalsIn, Transition, type Refusal } from './transition.ts';
import { WORKLOADS } from './workloads.ts';

const TRANSITION_RULES = { ...WORKLOADS, ...NETWORK, ...STORAGE, ...CLUSTER };
const MOST_REASONS = 5;

/** A write to an object that exists, and what it would store. */
export interface Update extends Prediction {
  desired: KubeObject;
  live: KubeObject;
}

/** The change, or its rejection if the server would not create the object. Validation has judged all but a partial one. */
export async function judgeCreate(change: Change, desired: KubeObject, options: DiffOptions): Promise<Change> {
  const hint = 'it is partial and the rest does not exist; sync whatever creates the object first';
  const errors = isPartial(desired) ? await errorsAsWhole(desired, options) : [];
  const invalid = errors.map((error) => ({ ...error, hint }));
  return rejectedFor([...invalid, ...methodRefusals(desired, undefined, options)], change, desired);
}

/** A sync also writes the objects that do not differ, unless it is told not to. */
export function judgeResync(change: Change, desired: KubeObject, live: KubeObject, options: DiffOptions): Change {
  if (options.policy?.options.includes('ApplyOutOfSyncOnly=true')) return change;
  return rejectedFor(methodRefusals(desired, live, options), change, desired);
}

/** The change, or its rejection if the server would not make the update. */
export async function judgeUpdate(change: Change, update: Update, options: DiffOptions): Promise<Change> {
  const { desired, live, after } = update;
  if (writeMethodOf(desired, options) === 'recreate') return judgeCreate(change, desired, options);
  const ofResult = await resultRefusals(update, options);
  const refusals = [
    ...(ofResult.length > 0 ? ofResult : await handoverRefusals(update, options)),
    ...methodRefusals(desired, live, options),
  ];
  if (refusals.length > 0) return rejectedFor(refusals, change, after);
  const notes = [...(change.notes ?? []), ...expansionNotes(update)];
  return notes.length > 0 ? { ...change, notes } : change;
}

async function resultRefusals(update: Update, options: DiffOptions): Promise<Refusal[]> {
  const { live, before, after } = update;
  const circumstances = { live, minor: clusterMinor(options.catalog) };
  const object = new Transition(before, after, options.catalog.find(after.apiVersion, after.kind)?.schema);
  const rules = [own(TRANSITION_RULES, groupKindOf(after)), finalizers];
  const errors = await errorsOnUpdate(update, circumstances, options);
  return [
    ...refusalsIn(rules.map((rule) => rule?.(object, circumstances))),
    ...errors.map((error) => withWayOut(error, update)),
  ];
}

/** A switch to server-side apply stores old and new fields side by side before it removes the old. */
async function handoverRefusals({ desired, live }: Update, options: DiffOptions): Promise<Refusal[]> {
  if (writeMethodOf(desired, options) !== 'server-side' || !awaitsHandover(live)) return [];
  const halfway = predictHandover(desired, live, options.catalog.find(desired.apiVersion, desired.kind));
  const errors = await errorsOnUpdate(halfway, { live, minor: clusterMinor(options.catalog) }, options);
  const hint =
    'the first server-side apply removes nothing; sync the switch to it by itself, and this change afterwards';
  return errors.map((error) => ({ ...error, hint }));
}

/** A rule's own hint speaks of the manifest, which is no help where the fault lies in what the merge keeps. */
function withWayOut(error: Problem, { desired, after }: Update): Refusal {
  if (error.rule === 'cel') return { ...error, hint: 'revert it, or change it as the rule of its CRD asks' };
  const isLeftOver = valueAt(desired, error.path) === undefined && valueAt(after, error.path) !== undefined;
  const hint =
    'the merge keeps live fields that the manifest never set; remove them with kubectl edit, or sync once with the annotation argocd.argoproj.io/sync-options: Replace=true';
  return {
    ...error,
    hint: isLeftOver ? hint : (error.hint ?? `correct the manifest; if it is valid by itself, ${hint}`),
  };
}

function rejectedFor(refusals: readonly Refusal[], change: Change, object: KubeObject): Change {
  if (refusals.length === 0) return change;
  const masker = new Masker();
  masker.addObject(object);
  const reasons = refusals
    .slice(0, MOST_REASONS)
    .map(({ path, message }) => (path.length > 0 ? `${formatPath(path)}: ` : '') + masker.text(message));
  if (refusals.length > MOST_REASONS) reasons.push(`and ${refusals.length - MOST_REASONS} more`);
  return {
    ...change,
    action: 'rejected',
    reason: reasons.join('; '),
    hint: masker.text(refusals[0]!.hint ?? usualWayOut(object)),
  };
}

function usualWayOut(object: KubeObject): string {
  if (isPartial(object)) return "revert it, or ask the object's owner to make the change";
  return canBeRecreated(object)
    ? 'revert it, rename the object, or have it deleted and created again with the annotation argocd.argoproj.io/sync-options: Force=true,Replace=true'
    : 'revert it; Argo CD never creates this kind anew, as all that it holds would be deleted';
}
