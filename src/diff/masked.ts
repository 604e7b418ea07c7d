import type { Masker } from '../manifest/masker.ts';
import type { Change } from './change.ts';

/** The change as it may be shown. */
export function masked(change: Change, masker: Masker): Change {
  const fields = change.fields.map((field) => ({
    ...field,
    ...(field.from !== undefined && { from: masker.value(field.from) }),
    ...(field.to !== undefined && { to: masker.value(field.to) }),
  }));
  const { reason, hint, notes, riskDetails } = change;
  return {
    ...change,
    fields,
    reason: reason && masker.text(reason),
    ...(hint && { hint: masker.text(hint) }),
    ...(notes && { notes: notes.map((note) => masker.text(note)) }),
    ...(riskDetails && { riskDetails: riskDetails.map((it) => ({ ...it, message: masker.text(it.message) })) }),
  };
}
