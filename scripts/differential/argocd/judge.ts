// Holds keelson's predictions against what Argo CD did.
import type { Change } from '../../../src/diff/change.ts';
import type { KubeObject } from '../../../src/kube/object.ts';
import { mapsAt } from '../../../src/util/field-path.ts';
import type { JsonObject } from '../../../src/util/json.ts';
import { ALLOCATED, changedPointers, content, overlaps } from '../sync/judge.ts';
import type { Prediction } from './ask.ts';
import type { Played } from './play.ts';
import { keyOf, type Effect, type Outcome, type Question } from './scenario.ts';
import { statusOf } from './sync.ts';

export interface Miss {
  question: Question;
  message: string;
  /** An object was deleted or recreated, and keelson did not say so. */
  isLoss: boolean;
}

interface Write {
  effect: Effect;
  pointers: string[];
}

export function outcomeOf(played: Played): Outcome {
  const { syncs } = played;
  const [results, statuses] = [syncs.map(({ result }) => result), syncs.map((it) => statusOf(it.application))];
  return {
    result: (['Failed', 'Waits'] as const).find((it) => results.includes(it)) ?? 'Succeeded',
    objects: Object.fromEntries([...writesOf(played)].map(([key, { effect }]) => [key, effect])),
    status: (['Unknown', 'OutOfSync'] as const).find((it) => statuses.includes(it)) ?? 'Synced',
  };
}

export function missesOf(played: Played): Miss[] {
  return (Object.entries(played.predictions) as [Question, Prediction][]).flatMap(([question, prediction]) =>
    compare(played, prediction, question === 'review --offline').map((miss) => ({ question, ...miss })),
  );
}

function compare(played: Played, prediction: Prediction, isOffline: boolean): Omit<Miss, 'question'>[] {
  const { result, status } = outcomeOf(played);
  const warns = (id: string | undefined): boolean => prediction.findings.some(({ rule }) => rule === id);
  const failures = failuresIn(prediction);
  const said = failures.length > 0 ? 'Failed' : warns('sync-waits') ? 'Waits' : 'Succeeded';
  const isExcused = isOffline && warns(played.scenario.offlineWarns);
  const misses = [];
  if (said !== result && !isExcused) {
    const messages = played.syncs.map(({ message }) => message);
    misses.push(`said ${said} (${failures.join('; ')}), but it was ${result} (${messages.join('; ')})`);
  }
  if (said === 'Succeeded' && result === said && !isExcused) {
    const unsettled = warns('stays-out-of-sync');
    if (unsettled ? status === 'Synced' : !keepsAllThatDiffers(played, prediction))
      misses.push(`said ${unsettled ? 'OutOfSync' : 'Synced'}, but it was ${status}`);
  }

  const writes = writesOf(played);
  // Whether an Application's own namespace exists is not in the repository.
  if (isOffline && writes.get('Namespace/$NAME')?.effect === 'create') writes.delete('Namespace/$NAME');
  const changes = new Map<string, Change>();
  // An object that moves between apps is listed by both.
  for (const change of prediction.changes) {
    const key = keyOf(change.kind, change.namespace, change.name);
    if (!changes.has(key) || effectOf(change)) changes.set(key, change);
  }
  const objects = [...new Set([...writes.keys(), ...changes.keys()])].flatMap((key) => {
    const [write, change] = [writes.get(key), changes.get(key)];
    // A predicted deletion that was a recreation is a miss, but it has warned of the loss.
    const isLoss =
      ['delete', 'recreate'].includes(write?.effect ?? '') && ![write?.effect, 'delete'].includes(effectOf(change));
    // How far a sync gets before it fails is not predicted, but what it destroys on the way must be.
    const matters =
      (said === 'Succeeded' && result === said) ||
      (isLoss && prediction.errors.length === 0 && change?.action !== 'rejected');
    const difference = matters && differenceOf(change, write);
    return difference ? { message: `${key}: ${difference}`, isLoss } : [];
  });
  return [...misses.map((message) => ({ message, isLoss: false })), ...objects];
}

function failuresIn({ errors, findings, changes }: Prediction): string[] {
  return [
    ...errors,
    ...findings.filter(({ severity }) => severity === 'error').map(({ message }) => message),
    ...changes.filter(({ action }) => action === 'rejected').map(({ reason }) => reason ?? ''),
  ];
}

/** To call an object `kept` is to say that it goes on differing. */
function keepsAllThatDiffers({ syncs }: Played, { changes }: Prediction): boolean {
  return syncs
    .filter(({ application }) => application.kind === 'Application')
    .flatMap(({ application }) => mapsAt(application, 'status', 'resources'))
    .filter(({ status }) => status === 'OutOfSync')
    .every(({ kind, name }) => changes.some((it) => it.action === 'kept' && it.kind === kind && it.name === name));
}

function effectOf(change: Change | undefined): Effect | undefined {
  if (!change || change.apiVersion.startsWith('argoproj.io/')) return undefined;
  const { action, risks, fields } = change;
  if (action === 'create' || action === 'delete') return action;
  if (action !== 'update') return undefined;
  return (risks as string[]).includes('recreate') ? 'recreate' : fields.length > 0 ? 'update' : undefined;
}

function differenceOf(change: Change | undefined, write: Write | undefined): string | undefined {
  const [shown, real] = [change?.fields.map(({ pointer }) => pointer) ?? [], write?.pointers ?? []];
  if (effectOf(change) !== write?.effect)
    return `said ${effectOf(change) ?? change?.action ?? 'nothing'} (${shown.join()}), but it was ${write?.effect ?? 'left alone'} (${real.join()})`;
  if (write?.effect !== 'update') return undefined;
  const beyond = (some: string[], others: string[]): string[] =>
    some.filter((it) => !ALLOCATED.test(it) && !others.some((other) => overlaps(it, other)));
  const differences = [
    ...beyond(shown, real).map((it) => `shows ${it}`),
    ...beyond(real, shown).map((it) => `lacks ${it}`),
  ];
  return differences.join(', ') || undefined;
}

function writesOf({ before, after }: Played): Map<string, Write> {
  const byKey = (objects: KubeObject[]): Map<string, KubeObject> =>
    new Map(objects.map((it) => [keyOf(it.kind, it.metadata.namespace, it.metadata.name), it]));
  const [was, is] = [byKey(before), byKey(after)];
  const writes = new Map<string, Write>();
  for (const key of new Set([...was.keys(), ...is.keys()])) {
    const [from, to] = [was.get(key), is.get(key)];
    // A report can only call it by the start of its name.
    if (!from && to!.metadata.generateName) {
      writes.set(keyOf(to!.kind, to!.metadata.namespace, to!.metadata.generateName), {
        effect: 'create',
        pointers: [],
      });
      continue;
    }
    const pointers = from && to ? changedPointers(untracked(from), untracked(to), []) : [];
    const effect = !from ? 'create' : !to ? 'delete' : from.metadata.uid === to.metadata.uid ? 'update' : 'recreate';
    if (effect !== 'update' || pointers.length > 0) writes.set(key, { effect, pointers });
  }
  return writes;
}

/** Without the marks by which Argo CD knows its own objects, which a diff does not show. */
function untracked(object: KubeObject): JsonObject {
  const { metadata, ...rest } = content(object);
  const without = (map: Record<string, string> | null | undefined, key: RegExp): JsonObject =>
    Object.fromEntries(
      Object.entries(map ?? {}).filter(([name, value]) => !(key.test(name) && value.includes('$NAME'))),
    );
  const [labels, annotations] = [
    without(metadata.labels, /\/instance$/),
    without(metadata.annotations, /\/tracking-id$/),
  ];
  return { ...rest, metadata: { ...metadata, labels, annotations } };
}
