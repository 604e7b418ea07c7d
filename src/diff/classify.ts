// Turns a predicted write into the change that a report shows: its action, fields, risks and notes.
import { lastApplied } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { hookPhases } from '../sync/options.ts';
import { isCreateOnce, isPartial } from '../sync/ownership.ts';
import type { WriteErrors } from '../validate/update.ts';
import { changeOf, withNote, withRisks, type Change } from './change.ts';
import { compareFields } from './compare.ts';
import { writeMethodOf, type DiffOptions } from './options.ts';
import { rejectIfRefused } from './reject/reject.ts';
import { expansionNotes } from './reject/storage.ts';
import { risksOfUpdate } from './risks/risks.ts';
import type { Write } from './write.ts';

export function classifyWrite(write: Write, errors: WriteErrors, options: DiffOptions): Change {
  const { verb, desired, live, kind, update } = write;
  const checked = (change: Change): Change => rejectIfRefused(change, write, errors, options);
  if (verb === 'hook') {
    const reason = `a hook (${hookPhases(desired).join(', ')}), which Argo CD does not compare`;
    return changeOf(desired, 'kept', { reason });
  }
  if (!live || !update) return checked(changeOf(desired, 'create', { content: desired }));
  if (verb === 'resync') return checked(inSync(write));

  let change = changeOf(update.after, 'update', { fields: compareFields(update.before, update.after, kind?.schema) });
  if (verb === 'recreate')
    change = withNote(change, 'it has Force=true and Replace=true, so it is deleted and created again');
  change = checked(change);
  if (verb === 'update' && change.action === 'update') change = expansionNotes(update).reduce(withNote, change);
  change = withRisks(change, risksOfUpdate(update, writeMethodOf(desired, options)));
  return takesOver(desired, live) ? warnOfTakeover(change) : change;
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

function inSync({ desired, kind, update }: Write): Change {
  const { before, after } = update!;
  const fields = isCreateOnce(desired) ? compareFields(before, after, kind?.schema) : [];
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
