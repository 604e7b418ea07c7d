// Turns a predicted write into the change that a report shows: its action, fields, risks and notes.
import { lastApplied } from '../kube/last-applied.ts';
import { isSecret, type KubeObject } from '../kube/object.ts';
import { hasDeletePolicy, outlivesSync, runsInSync } from '../sync/hooks.ts';
import { hookPhases, isHook } from '../sync/options.ts';
import { isCreateOnce, isPartial } from '../sync/ownership.ts';
import { compareSteps, stepOf } from '../sync/waves.ts';
import type { WriteErrors } from '../validate/update.ts';
import { changeOf, withNote, withRisks, type Change, type FieldChange } from './change.ts';
import { withAllocations } from './carry-over.ts';
import { compareFields } from './compare.ts';
import { contentOfLive } from './content.ts';
import { isForced, writeMethodOf, type DiffOptions } from './options.ts';
import { rejectIfRefused } from './reject/reject.ts';
import { expansionNotes } from './reject/storage.ts';
import { dataLossOnDeletion } from './risks/deletion.ts';
import { risksOfUpdate } from './risks/risks.ts';
import { asRecreation, type Write } from './write.ts';

export function classifyWrite(write: Write, errors: WriteErrors, options: DiffOptions): Change {
  const { verb, desired, live, update, unsent } = write;
  const checked = (change: Change): Change => rejectIfRefused(change, write, errors, options);
  if (verb === 'hook') return changeOf(desired, 'kept', { reason: whyHookIsKept(write), fields: unseenFields(unsent) });
  if (!live || !update) return checked(changeOf(desired, 'create', { content: desired }));
  if (verb === 'resync') return checked(unsent ? notReached(unsent, options) : inSync(write));

  if (write.isNeverRun)
    return deletedHook(live, 'it becomes a Sync hook, which Argo CD deletes and may then count as run');

  let change = checked(changeOf(update.after, 'update', { fields: fieldsOf(write) }));
  if (change.action === 'rejected' && verb === 'update' && isForcedApply(desired, live, options)) {
    // kubectl answers a refused patch by deleting the object (Patcher.deleteAndCreate).
    const cause = 'the server refuses to update it and it has Force=true';
    return classifyWrite(asRecreation(write, cause, options), { result: [], handover: [] }, options);
  }
  if (change.action === 'update' && verb === 'update' && change.fields.length === 0 && write.heldBack?.length) {
    const reason = isSecret(desired) ? 'its stringData is ignored' : 'its list holds an ignored field';
    return { ...change, action: 'kept', reason, fields: write.heldBack };
  }
  if (change.action === 'update' && isHook(desired) && !outlivesSync(desired))
    return deletedHook(live, 'it is a hook with the delete policy HookSucceeded');
  if (verb === 'update' && change.action === 'update') change = expansionNotes(update).reduce(withNote, change);
  if (write.difference === 'none' && !isHook(desired))
    change = withNote(change, 'Argo CD sees no difference in it, but a sync writes every object');
  change = withRisks(change, risksOfUpdate(update, write.cause));
  return takesOver(desired, live) ? warnOfTakeover(change) : change;
}

function fieldsOf({ update, kind }: Write): FieldChange[] {
  return update ? compareFields(update.before, withAllocations(update.after, update.before), kind?.schema) : [];
}

function isForcedApply(desired: KubeObject, live: KubeObject, options: DiffOptions): boolean {
  return isForced(desired, live) && writeMethodOf(desired, live, options) === 'client-side';
}

function whyHookIsKept({ desired, unsent }: Write): string {
  const hook = `a hook (${hookPhases(desired).join(', ')})`;
  if (unsent) return `${hook}, which Argo CD does not compare; it runs with the next sync`;
  return runsInSync(desired) ? `${hook}, which is deleted once it has run` : `${hook}, which a sync does not run`;
}

/** The change, given that the server refuses these objects of the sync. */
export function inFailedSync({ desired, live, isPrunedFirst }: Write, change: Change, refused: KubeObject[]): Change {
  if (isPrunedFirst && change.action === 'update' && refused.some((it) => comesBefore(it, desired)))
    return deletedHook(live!, 'it becomes a hook and is pruned, and the sync fails before that hook runs');
  if (!live || !isHook(desired) || !runsInSync(desired) || !hasDeletePolicy(desired, 'HookFailed')) return change;
  const why = 'it is a hook with the delete policy HookFailed, and the sync fails';
  return change.action === 'rejected' ? withNote(change, `${why}, so it is deleted`) : deletedHook(live, why);
}

function comesBefore(a: KubeObject, b: KubeObject): boolean {
  const [first, second] = [stepOf(a), stepOf(b)];
  return first !== undefined && second !== undefined && compareSteps(first, second) < 0;
}

function deletedHook(live: KubeObject, why: string): Change {
  const change = withNote(changeOf(live, 'delete', { content: contentOfLive(live) }), why);
  return withRisks(change, dataLossOnDeletion(live, 'deleted'));
}

function unseenFields(unsent: Write | undefined): FieldChange[] {
  return unsent?.difference === 'unseen' ? fieldsOf(unsent) : [];
}

/** An object that a sync would change, where there is no sync or it passes over what is in sync. */
function notReached(unsent: Write, { policy }: DiffOptions): Change {
  const { after } = unsent.update!;
  const isPassedOver = policy?.options.includes('ApplyOutOfSyncOnly=true');
  if (unsent.difference === 'unseen') {
    const outcome = isPassedOver ? 'ApplyOutOfSyncOnly=true passes over it' : 'it waits for the next sync';
    return changeOf(after, 'kept', {
      reason: `Argo CD does not see this change, so ${outcome}`,
      fields: fieldsOf(unsent),
    });
  }
  const change = changeOf(after, 'unchanged');
  if (isPassedOver) return change;
  const paths = fieldsOf(unsent).map(({ path }) => path);
  return withNote(
    change,
    `the next sync ${unsent.cause ? 'deletes it and creates it again' : `overwrites ${paths.join(', ')}`}`,
  );
}

/** A partial object's first server-side apply inherits whatever a client-side one set, unless that was its own. */
function takesOver(desired: KubeObject, live: KubeObject): boolean {
  return isPartial(desired) && !isPartial(live) && lastApplied(live) !== undefined;
}

function warnOfTakeover(change: Change): Change {
  if (!change.fields.some(({ to, hidden, presence }) => (hidden ? presence === 'removed' : to === undefined)))
    return change;
  const fix = 'have its owner apply it server-side first';
  const noted = withNote(
    change,
    `it was made by a client-side apply, so this partial object removes the fields that it lacks; ${fix}`,
  );
  return change.action === 'rejected' ? { ...noted, hint: fix } : noted;
}

function inSync(write: Write): Change {
  const { after } = write.update!;
  const fields = isCreateOnce(write.desired) ? fieldsOf(write) : [];
  if (fields.length === 0) return changeOf(after, 'unchanged');
  const certificates = fields.filter(({ to }) => typeof to === 'string' && to.includes('-----BEGIN CERTIFICATE-----'));
  const notes = certificates.map(
    ({ path }) => `a new certificate in ${path} is held back; turn create-once off to let it arrive`,
  );
  return changeOf(after, 'kept', {
    reason: 'it is created once, so the sync leaves it as it is',
    fields,
    ...(notes.length > 0 && { notes }),
  });
}
