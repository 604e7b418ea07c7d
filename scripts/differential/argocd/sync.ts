// Drives Argo CD through its Application objects, as its own API server does.
import { annotationOf, type KubeObject } from '../../../src/kube/object.ts';
import { mapsAt, textAt, textsAt, valueAt } from '../../../src/util/field-path.ts';
import type { Json, JsonObject } from '../../../src/util/json.ts';
import { Refusal, until, type ObjectClient } from '../../lib/object-client.ts';
import type { Outcome } from './scenario.ts';
import { makeHealthy } from './workloads.ts';

export const ARGOPROJ = 'argoproj.io/v1alpha1';
const TOUCH_EVERY_MS = 3000;

export interface Sync {
  /** As it is afterwards. */
  application: KubeObject;
  result: Outcome['result'];
  message: string;
}

/** Syncs every Application with `name` in its own, those that a sync or an ApplicationSet makes included. */
export async function syncAll(client: ObjectClient, name: string): Promise<Sync[]> {
  const syncs = new Map<string | undefined, Sync>();
  for (;;) {
    for (const set of await named(client, 'ApplicationSet', name)) {
      if (syncs.has(set.metadata.uid)) continue;
      syncs.set(set.metadata.uid, await generate(client, set));
    }
    const applications = await untilReconciled(client, name, 'deleted Applications are gone', async () => {
      const all = await named(client, 'Application', name);
      return all.every(({ metadata }) => !metadata.deletionTimestamp) && all;
    });
    const next = applications.find(({ metadata }) => !syncs.has(metadata.uid));
    if (!next) return [...syncs.values()];
    syncs.set(next.metadata.uid, await sync(client, next));
  }
}

export async function named(client: ObjectClient, kind: string, name: string): Promise<KubeObject[]> {
  return (await client.list(ARGOPROJ, kind, 'argocd')).filter(({ metadata }) => metadata.name!.includes(name));
}

/**
 * Waits for Argo CD to act on the Applications with `name` in their own, and touches them meanwhile.
 * The controller copies the reply to each of its patches into its cache. A late reply replaces a newer version there,
 * so that a refresh, a sync or a deletion goes unseen until the next watch event.
 */
export function untilReconciled<T>(
  client: ObjectClient,
  name: string,
  what: string,
  check: () => Promise<T | false | undefined>,
): Promise<T> {
  let touchedAt = performance.now();
  return until(what, async () => {
    if (performance.now() - touchedAt > TOUCH_EVERY_MS) {
      touchedAt = performance.now();
      // Under `status`, it is no drift for a parent app or an ApplicationSet.
      for (const it of await named(client, 'Application', name))
        await client.patch(it, { status: { touchedAt } }).catch(unlessDeleted);
    }
    return check();
  });
}

/** Has Argo CD compare the Application again, and gives it as it then is. */
export async function refresh(
  client: ObjectClient,
  application: KubeObject,
  depth: 'normal' | 'hard' = 'normal',
): Promise<KubeObject> {
  const key = 'argocd.argoproj.io/refresh';
  await client.patch(application, { metadata: { annotations: { [key]: depth } } });
  const name = application.metadata.name!;
  return untilReconciled(client, name, `${name} is refreshed`, async () => {
    const now = (await client.get(application))!;
    return annotationOf(now, key) === undefined && now;
  });
}

export function statusOf(application: KubeObject): string {
  return textAt(application, 'status', 'sync', 'status');
}

export function isAutomatic(application: KubeObject): boolean {
  const automated = valueAt(application, ['spec', 'syncPolicy', 'automated']);
  return automated !== undefined && valueAt(automated, ['enabled']) !== false;
}

async function generate(client: ObjectClient, set: KubeObject): Promise<Sync> {
  const key = 'argocd.argoproj.io/application-set-refresh';
  await client.patch(set, { metadata: { annotations: { [key]: 'true' } } });
  return until(`${set.metadata.name} has generated its Applications`, async () => {
    const now = (await client.get(set))!;
    // A renamed set fails until the old one's Applications are gone, and the refresh then clears that.
    const error = mapsAt(now, 'status', 'conditions').find(
      (it) => it.type === 'ErrorOccurred' && it.status === 'True' && !textAt(it, 'message').includes('already owned'),
    );
    if (!error && annotationOf(now, key) !== undefined) return undefined;
    return { application: now, result: error ? 'Failed' : 'Succeeded', message: textAt(error, 'message') } as const;
  });
}

/** An automatic Application is left to decide for itself. Any other gets a full sync that prunes. */
async function sync(client: ObjectClient, given: KubeObject): Promise<Sync> {
  if (isAutomatic(given)) await refresh(client, given);
  else {
    const syncOptions = textsAt(given, 'spec', 'syncPolicy', 'syncOptions');
    // Only a refresh makes the repo-server resolve the branch again.
    const { revision = null, revisions = null } = valueAt(await refresh(client, given), [
      'status',
      'sync',
    ]) as JsonObject;
    const operation = { sync: { revision, revisions, prune: true, syncOptions } };
    await client.patch(given, { operation, status: { operationState: null } });
  }
  const name = given.metadata.name!;
  const ending = await untilReconciled(client, name, `the sync of ${name} ends`, () => endingOf(client, given));

  let application = await refresh(client, given);
  // Argo CD compares with its cache of the cluster, which may lag behind its own writes.
  for (let again = 0; again < 3 && ending.result === 'Succeeded' && statusOf(application) !== 'Synced'; again++)
    application = await refresh(client, given);
  const error = mapsAt(application, 'status', 'conditions').find((it) => textAt(it, 'type').endsWith('Error'));
  return error && ending.result === 'Succeeded'
    ? { application, result: 'Failed', message: textAt(error, 'message') }
    : { application, ...ending };
}

async function endingOf(client: ObjectClient, given: KubeObject): Promise<Omit<Sync, 'application'> | undefined> {
  const application = (await client.get(given))!;
  const state = valueAt(application, ['status', 'operationState']);
  const [phase, message] = [textAt(state, 'phase'), textAt(state, 'message')];
  if (!application.operation) return { result: ['Failed', 'Error'].includes(phase) ? 'Failed' : 'Succeeded', message };
  if (phase !== 'Running') return undefined;
  if (message.includes('Retrying attempt')) return prunedTwice(state) ? undefined : { result: 'Failed', message };
  if (/^waiting for pruning confirmation|blocked by sync window/i.test(message)) return { result: 'Waits', message };
  if (!message.startsWith('waiting for')) return undefined;
  const awaited = mapsAt(state, 'syncResult', 'resources').filter(({ hookPhase }) => hookPhase === 'Running');
  const willFinish = await Promise.all(awaited.map((resource) => letFinish(client, resource)));
  return willFinish.includes(false) ? { result: 'Waits', message } : undefined;
}

/** While its cache lags, Argo CD may prune an object that is already gone. Its retry then succeeds. */
function prunedTwice(state: Json | undefined): boolean {
  const [, plural, name] = /reason: (\S+) "([^"]+)" not found\. Retrying/.exec(textAt(state, 'message')) ?? [];
  const isFailed = (it: JsonObject): boolean => it.name === name && it.status === 'SyncFailed';
  return plural !== 'namespaces' && mapsAt(state, 'syncResult', 'resources').some(isFailed);
}

async function letFinish(client: ObjectClient, resource: JsonObject): Promise<boolean> {
  const [group, version, kind, namespace, name] = ['group', 'version', 'kind', 'namespace', 'name'].map((key) =>
    textAt(resource, key),
  ) as [string, string, string, string, string];
  const object = await client.get({
    apiVersion: group ? `${group}/${version}` : version,
    kind,
    metadata: { namespace, name },
  });
  if (!object || object.metadata.deletionTimestamp) return true;
  return makeHealthy(client, object).catch(unlessDeleted);
}

/** Argo CD may delete an object between a read and a write. */
function unlessDeleted(error: unknown): true {
  if (error instanceof Refusal && error.status === 404) return true;
  throw error;
}
