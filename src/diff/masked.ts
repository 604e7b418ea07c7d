import { isUtf8 } from 'node:buffer';
import type { KubeObject } from '../kube/object.ts';
import { credentialsUnder } from '../secrets/credentials.ts';
import { credentialsOnLines } from '../secrets/credentials-in-text.ts';
import { HIDDEN, Masker } from '../secrets/masker.ts';
import { flagBefore } from '../secrets/parameters.ts';
import { readsAsName } from '../secrets/suspects.ts';
import { parsePath } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { isObject, type Json } from '../util/json.ts';
import type { Change, FieldChange } from './change.ts';
import { maskedContent } from './content.ts';

/** A shorter value of a Secret is often a user's or a database's name. */
export const MIN_COPY_LENGTH = 9;
/** What would turn up by chance in another line, a file's path, and a call or an index in code. */
const NO_PASSWORD = /^(.{0,5}|\d{0,7}|\/[a-z\d_.-]+(\/[\w.-]+)*|[A-Za-z_][\w.]*[([](.*[)\]]( = .*)?)?)$/;
const BASE64 = /^\s*[A-Za-z\d+/]+={0,2}$/;

/** The change as it may be shown. `live` is the object before it, if that is not rendered. */
export function masked(change: Change, masker: Masker, live?: KubeObject): Change {
  const former = new Masker();
  former.addWriteOnly(formerSecretsIn(change, masker, live));
  // What is deleted may no longer be rendered, and then only a name tells that a value is secret.
  if (change.action === 'delete' && change.content)
    former.addWriteOnly([credentialsUnder('', change.content), labelledLines(change.content, '', masker)]);
  const text = (it: string): string => masker.text(it, former);
  const isSecretKey = (step: string): boolean => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    return masker.name(key) !== key;
  };
  const fields = change.fields.map((field) => {
    const shown = {
      ...field,
      pointer: field.pointer.replace(/[^/]+/g, (step) => (isSecretKey(step) ? HIDDEN : step)),
      path: former.name(masker.name(field.path)),
      ...(field.from !== undefined && { from: isRemovedCredential(field) ? HIDDEN : masker.value(field.from, former) }),
      ...(field.to !== undefined && { to: masker.value(field.to) }),
    };
    return changesSecretToo(field, shown, masker) ? { ...shown, secretChanged: true as const } : shown;
  });
  const { hint, content, ...rest } = change;
  const { reason, notes, riskDetails } = change;
  // A suggestion would spell out a near copy of the secret, which the masker does not recognise.
  const revealsSecret = hint?.startsWith('did you mean') && reason && text(reason) !== reason;
  return {
    ...rest,
    fields,
    reason: reason && text(reason),
    // An invalid object may hold a secret where no masker expects one.
    ...(content && change.action !== 'rejected' && { content: maskedContent(content, masker, former) }),
    ...(hint && !revealsSecret && { hint: text(hint) }),
    ...(notes && { notes: notes.map(text) }),
    ...(riskDetails && { riskDetails: riskDetails.map((it) => ({ ...it, message: text(it.message) })) }),
  };
}

/** A line in which only a secret changes reads the same on both sides, so another edit of the text would seem to be all. */
function changesSecretToo({ from, to }: FieldChange, shown: FieldChange, masker: Masker): boolean {
  if (typeof from !== 'string' || typeof to !== 'string') return false;
  if (shown.from === shown.to || shown.from === from || shown.to === to) return false;
  const before = new Set(masker.secretsIn(from));
  return masker.secretsIn(to).some((it) => !before.has(it));
}

/** The old text that a change replaces with a secret. */
export function formerSecretsIn({ fields }: Change, masker: Masker, live?: KubeObject): string[] {
  const flagValues = new Set(masker.hasWriteOnly && fields.length > 0 ? valuesOfFlags(live, masker) : []);
  const displaced = masker.hasWriteOnly ? displacedInLists(fields, masker) : [];
  const inPlace = fields.flatMap((field) => [
    ...(masker.hasWriteOnly ? formerSecrets(field, flagValues, masker) : []),
    ...keptInSecret(field, masker),
    ...replacedCopies(field, masker),
    ...droppedCredentials(field, masker),
    ...(field.to === undefined && typeof field.from === 'object' ? credentialsUnder('', field.from) : []),
  ]);
  return [...inPlace, ...displaced];
}

/** A list that gets a new `writeOnly` value may also be in another order, so any text that leaves it may be the old one. */
function displacedInLists(fields: readonly FieldChange[], masker: Masker): string[] {
  const lists = groupBy(fields, ({ path }) => /^.*(?=\[\d+\])/.exec(path)?.[0]);
  lists.delete(undefined);
  return [...lists.values()].flatMap((items) => {
    const [from, to] = [items.map((it) => it.from ?? null), items.map((it) => it.to ?? null)];
    return gainsWriteOnly(from, to, masker) ? linesLost(linesIn(from), to) : [];
  });
}

function gainsWriteOnly(from: Json | undefined, to: Json | undefined, masker: Masker): boolean {
  const count = (value: Json | undefined): number => masker.countWriteOnly(linesIn(value).join('\n'));
  return count(to) > count(from);
}

/** The lines that the old text shares with a secret in the new one. The masker does not look for a short line by itself. */
function keptInSecret({ from, to }: FieldChange, masker: Masker): string[] {
  if (typeof from !== 'string' || typeof to !== 'string' || !to.includes('\n')) return [];
  const hidden = new Set(linesLost(linesIn(to), masker.text(to)));
  const kept = hidden.size > 0 ? linesIn(masker.text(from)).filter((line) => hidden.has(line)) : [];
  // Together too, so that a whole old value is hidden as one.
  return [...kept, kept.join('\n')];
}

/** Where a line keeps all but its copy of a Secret's value, what stood there is the old value. The live Secret may not be known. */
function replacedCopies({ from, to }: FieldChange, masker: Masker): string[] {
  if (typeof from !== 'string' || typeof to !== 'string') return [];
  const [lost, gained] = [linesLost(linesIn(from), to), linesLost(linesIn(to), from)];
  return gained.slice(0, lost.length).flatMap((line, index) => {
    const [start = '', ...rest] = masker.text(line).split(HIDDEN);
    const [old, end] = [lost[index]!, rest.at(-1)];
    if (end === undefined || line.length - start.length - end.length < MIN_COPY_LENGTH) return [];
    return old.startsWith(start) && old.endsWith(end) ? old.slice(start.length, old.length - end.length) : [];
  });
}

/** Those that a text no longer names, unless it shows new ones in their place. They may still be in use. */
function droppedCredentials({ from, to = '' }: FieldChange, masker: Masker): string[] {
  if (typeof from !== 'string' || typeof to !== 'string') return [];
  const literalsIn = (text: string): Set<string> =>
    new Set(credentialsOnLines(text).filter((it) => !NO_PASSWORD.test(it) && !readsAsName(it)));
  const before = literalsIn(from);
  if (before.size === 0) return [];
  const after = literalsIn(to);
  const showsNew = [...after].some((it) => !before.has(it) && masker.text(it) === it);
  return showsNew ? [] : [...before].filter((it) => !after.has(it));
}

/** A password that moves from a variable into a Secret is not rendered any more, and is still in use. */
function isRemovedCredential({ path, from, to }: FieldChange): boolean {
  return to === undefined && typeof from !== 'object' && credentialsUnder(namesIn(path).at(-1)!, from).length > 0;
}

/** The keys on a path, and the names of its list items. A variable's name stands for its `value`. */
function namesIn(path: string): string[] {
  const steps = parsePath(path.replace(/(?<=\])\.value$/, '')) ?? [path];
  return steps.flatMap((step) => (typeof step === 'string' ? step : []));
}

/** The old value of a `writeOnly` field is not marked. It is found as the text that the new value replaces, or by the field's name. */
function formerSecrets({ path, from, to }: FieldChange, flagValues: ReadonlySet<string>, masker: Masker): string[] {
  if (gainsWriteOnly(from, to, masker)) return linesLost(linesIn(from), to);
  if (typeof from === 'string' && flagValues.has(from)) return linesIn(from);
  // The key of an entry that has left a `writeOnly` map is no longer known, but the key above it is.
  const name = namesIn(path)
    .slice(to === undefined ? -2 : -1)
    .join(' ');
  return linesLost(labelledLines(from, name, masker), to);
}

/** The items that follow the flag of a `writeOnly` value. The flag is a field of its own, and need not have changed. */
function valuesOfFlags(value: Json | undefined, masker: Masker): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = Array.isArray(value) ? value.filter((_, at) => masker.namesWriteOnly(flagBefore(value, at) ?? '')) : [];
  return [
    ...own.filter((it) => typeof it === 'string'),
    ...Object.values(value).flatMap((child) => valuesOfFlags(child, masker)),
  ];
}

/** The lines that mention a name of a `writeOnly` value, or stand under one: as a key, a variable or a flag. */
export function labelledLines(value: Json | undefined, name: string, masker: Masker): string[] {
  if (masker.namesWriteOnly(name)) return linesIn(value);
  if (Array.isArray(value)) {
    const flagAt = (index: number): string => /^-\S+$/.exec(linesIn(value[index]).at(-1) ?? '')?.[0] ?? '';
    return value.flatMap((item, index) => labelledLines(item, flagAt(index - 1), masker));
  }
  if (!isObject(value)) {
    // The value may go on below the line that names it.
    const lines = linesIn(value);
    const isLabelled = (line: string): boolean => /[\s:=>]|^-\w./.test(line) && masker.namesWriteOnly(line);
    const first = lines.findIndex((line) => isLabelled(line) || (BASE64.test(line) && isLabelled(decoded(line))));
    return first < 0 ? [] : lines.slice(first);
  }
  return Object.entries(value).flatMap(([key, child]) =>
    labelledLines(child, key === 'value' && typeof value.name === 'string' ? `name=${value.name}` : key, masker),
  );
}

/** Nothing, unless it is text: a short name turns up in noise by chance. */
function decoded(base64: string): string {
  const bytes = Buffer.from(base64, 'base64');
  return isUtf8(bytes) ? bytes.toString() : '';
}

export function linesLost(lines: readonly string[], to: Json | undefined): string[] {
  const kept = new Set(linesIn(to));
  return lines.filter((line) => !kept.has(line));
}

function linesIn(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(linesIn);
  return value === undefined || value === null ? [] : String(value).split('\n');
}
