import type { Problem } from '../../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { clusterMinor } from '../../schema/catalog.ts';
import { Masker } from '../../secrets/masker.ts';
import { isHook } from '../../sync/options.ts';
import { isPartial } from '../../sync/ownership.ts';
import { formatPath, valueAt } from '../../util/field-path.ts';
import { own } from '../../util/json.ts';
import type { WriteErrors } from '../../validate/update.ts';
import type { Change } from '../change.ts';
import { canBeRecreated, type DiffOptions } from '../options.ts';
import type { Write } from '../write.ts';
import { CLUSTER, finalizers } from './cluster.ts';
import { methodRefusals } from './method.ts';
import { NETWORK } from './network.ts';
import { STORAGE } from './storage.ts';
import { refusalsIn, Transition, type Refusal } from './transition.ts';
import { WORKLOADS } from './workloads.ts';

const TRANSITION_RULES = [WORKLOADS, NETWORK, STORAGE, CLUSTER];
const MOST_REASONS = 5;
const NEEDLESS_REPLACE =
  'it has not changed, but Replace=true drops what the cluster filled in; set that option only on the objects that need it, or add ApplyOutOfSyncOnly=true to the Application';

/** The change, or its rejection if the server would refuse the write. The manifest's own errors are not among `errors`. */
export function rejectIfRefused(change: Change, write: Write, errors: WriteErrors, options: DiffOptions): Change {
  const { verb, desired, live, update } = write;
  if (verb === 'resync') {
    // A sync also writes the objects that do not differ, unless it is told not to.
    const isWritten = !options.policy?.options.includes('ApplyOutOfSyncOnly=true');
    return isWritten ? rejectedFor(methodRefusals(desired, live, options), change, desired) : change;
  }
  if (verb !== 'update') {
    const hint = 'it is partial and the rest does not exist; sync whatever creates the object first';
    const invalid = errors.result.map((error) => ({ ...error, hint }));
    return rejectedFor([...invalid, ...methodRefusals(desired, undefined, options)], change, desired);
  }
  const { before, after } = update!;
  const context = { live: live!, minor: clusterMinor(options.catalog) };
  const transition = new Transition(before, after, write.kind?.schema);
  const rules = [...TRANSITION_RULES.map((table) => own(table, groupKindOf(after))), finalizers];
  const ofResult = [
    ...refusalsIn(rules.map((rule) => rule?.(transition, context))),
    ...errors.result.map((error) => withFix(error, desired, after)),
  ];
  const hint =
    'the first server-side apply removes nothing; sync the switch to it by itself, and this change afterwards';
  const refusals = ofResult.length > 0 ? ofResult : errors.handover.map((error) => ({ ...error, hint }));
  const isNeedless = !write.isMerged && write.difference === 'none';
  return rejectedFor(
    [...refusals, ...methodRefusals(desired, live, options)],
    change,
    after,
    isNeedless ? NEEDLESS_REPLACE : undefined,
  );
}

/** A rule's own hint speaks of the manifest, which is no help where the fault lies in what the merge keeps. */
function withFix(error: Problem, desired: KubeObject, after: KubeObject): Refusal {
  if (error.rule === 'cel') return { ...error, hint: 'revert it, or change it as the rule of its CRD asks' };
  const isLeftOver = valueAt(desired, error.path) === undefined && valueAt(after, error.path) !== undefined;
  const hint =
    'the merge keeps live fields that the manifest never set; remove them with kubectl edit, or sync once with the annotation argocd.argoproj.io/sync-options: Replace=true';
  return {
    ...error,
    hint: isLeftOver ? hint : (error.hint ?? `correct the manifest; if it is valid by itself, ${hint}`),
  };
}

function rejectedFor(refusals: readonly Refusal[], change: Change, object: KubeObject, hint?: string): Change {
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
    hint: masker.text(hint ?? refusals[0]!.hint ?? usualFix(object)),
  };
}

function usualFix(object: KubeObject): string {
  if (isPartial(object)) return "revert it, or ask the object's owner to make the change";
  if (isHook(object)) return 'add BeforeHookCreation to its argocd.argoproj.io/hook-delete-policy, or use generateName';
  return canBeRecreated(object)
    ? 'revert it, rename the object, or have it deleted and created again with the annotation argocd.argoproj.io/sync-options: Force=true,Replace=true'
    : 'revert it; Argo CD never creates this kind anew, as all that it holds would be deleted';
}
