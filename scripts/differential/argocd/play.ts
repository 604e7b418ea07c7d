// Plays a scenario on a real Argo CD, and records what keelson said beforehand and what then happened.
import { randomBytes } from 'node:crypto';
import { groupOf, identityOf, type KubeObject } from '../../../src/kube/object.ts';
import { mapsAt, textAt, textsAt } from '../../../src/util/field-path.ts';
import type { ArgoCd } from '../../lib/argocd.ts';
import { ObjectClient, Refusal, until } from '../../lib/object-client.ts';
import { ask, keelson, type Prediction } from './ask.ts';
import { object } from './manifests.ts';
import { Repository } from './repository.ts';
import { keyOf, replaced, type Files, type Question, type Scenario } from './scenario.ts';
import { ARGOPROJ, isAutomatic, named, refresh, syncAll, untilReconciled, type Sync } from './sync.ts';

/** With `$NAME` and `$REPO` put back, so that it reads like the scenario. */
export interface Played {
  scenario: Scenario;
  predictions: Partial<Record<Question, Prediction>>;
  /** The scenario's objects on each side of the second sync. */
  before: KubeObject[];
  after: KubeObject[];
  syncs: Sync[];
}

const QUESTIONS: Question[] = ['diff', 'review --cluster', 'review --offline'];
const AT_ONCE = 4;
const PAUSE = 'argocd.argoproj.io/skip-reconcile';
const HOOK_FINALIZER = 'argocd.argoproj.io/hook-finalizer';
const REFRESH = { metadata: { annotations: { 'argocd.argoproj.io/refresh': 'normal' } } };
const SETTINGS = object('v1', 'ConfigMap', 'argocd-cm', { metadata: { namespace: 'argocd' } });

/** Starts them all, a few at a time. Those with settings come last, one by one. */
export function playAll(argocd: ArgoCd, scenarios: readonly Scenario[]): Map<Scenario, Promise<Played>> {
  const client = new ObjectClient(argocd);
  const plays = new Map<Scenario, Promise<Played>>();
  const running = new Set<Promise<unknown>>();
  let turn: Promise<unknown> = Promise.resolve();
  for (const scenario of scenarios.toSorted((a, b) => Number(!!a.settings) - Number(!!b.settings))) {
    const room = turn.then(async () => {
      while (running.size >= (scenario.settings ? 1 : AT_ONCE)) await Promise.race(running);
    });
    const played = room.then(() => play(argocd, client, scenario));
    const over: Promise<unknown> = played.catch(() => {}).finally(() => running.delete(over));
    turn = room.then(() => running.add(over));
    plays.set(scenario, played);
  }
  return plays;
}

async function play(argocd: ArgoCd, client: ObjectClient, given: Scenario): Promise<Played> {
  const name = `s${randomBytes(4).toString('hex')}`;
  const repository = new Repository();
  const scenario = replaced(given, { $NAME: name, $REPO: repository.url });
  const stage = { argocd, client, repository, scenario, name };
  try {
    await syncFirst(stage);
    return replaced(await syncSecond(stage), { [name]: '$NAME', [repository.url]: '$REPO' });
  } finally {
    await clearAway(stage);
  }
}

interface Stage {
  argocd: ArgoCd;
  client: ObjectClient;
  repository: Repository;
  scenario: Scenario;
  name: string;
}

async function syncFirst(stage: Stage): Promise<void> {
  const { argocd, client, repository, scenario, name } = stage;
  if (scenario.settings) await client.patch(SETTINGS, { data: scenario.settings });
  if (scenario.namespace !== false) await client.apply(object('v1', 'Namespace', name));
  await client.applyAll((scenario.existing ?? []).map((it) => placed(it, name)));
  for (const { kind, metadata } of scenario.existing ?? []) {
    const group = kind === 'CustomResourceDefinition' && metadata.name!.replace(/^[^.]*\./, '');
    if (group)
      await until(`${group} is served`, async () =>
        (await client.kinds()).some((it) => groupOf(it.apiVersion) === group),
      );
  }
  if (scenario.registered !== false) await client.apply(registration(stage));
  await repository.init();
  repository.write(scenario.a);
  for (const folder of scenario.lock ?? []) {
    const { code, stderr } = await keelson(['lock', folder], repository.path, argocd);
    if (code !== 0) throw new Error(`keelson lock failed: ${stderr}`);
  }
  await writeApplication(stage, scenario.a);
  await repository.merge();
  await client.applyAll(appliedByHand(scenario.a));
  const failed = (await syncAll(client, name)).find(({ result }) => result !== 'Succeeded');
  if (failed) throw new Error(`the first sync did not succeed: ${failed.message}`);
  if (/HookSucceeded|hook-succeeded/.test(JSON.stringify(scenario.a))) await afterDeletions(stage, []);

  for (const drift of scenario.drift ?? []) {
    if ('kind' in drift) await client.apply(placed(drift, name));
    else {
      const target = (await objectsOf(stage, drift)).find(({ kind, metadata }) =>
        [keyOf(kind, null, metadata.name), keyOf(kind, metadata.namespace, metadata.name)].includes(drift.object),
      );
      if (!target) throw new Error(`there is no ${drift.object} to patch`);
      await client.patch(target, drift.patch, drift.subresource);
    }
  }
  if (scenario.drift) for (const it of await named(client, 'Application', name)) await refresh(client, it);
}

async function syncSecond(stage: Stage): Promise<Played> {
  const { argocd, client, repository, scenario, name } = stage;
  const questions = scenario.ask ?? QUESTIONS;
  const predictions: Played['predictions'] = {};
  repository.write(scenario.b);
  await writeApplication(stage, scenario.b);
  for (const question of questions.filter((it) => it !== 'diff'))
    predictions[question] = await ask(question, name, repository.path, argocd);
  const known = [predictions, await named(client, 'Application', name)];
  const before = await objectsOf(stage, known);

  // `diff` reads the Application in the cluster, which must not sync until the commit is there too.
  const [first, second] = [appliedByHand(scenario.a), appliedByHand({ ...scenario.a, ...scenario.b })];
  const paused = (await named(client, 'Application', name)).filter(isAutomatic);
  for (const it of paused) await client.patch(it, { metadata: { annotations: { [PAUSE]: 'true' } } });
  const refusals = await applyByHand(client, second);
  if (questions.includes('diff')) predictions.diff = await ask('diff', name, repository.path, argocd);
  await repository.merge();
  for (const it of paused) await client.patch(it, { metadata: { annotations: { [PAUSE]: null } } });

  for (const dropped of first.filter((it) => !second.map(identityOf).includes(identityOf(it)))) {
    await client.delete(dropped);
    await untilReconciled(client, name, `${dropped.metadata.name} is gone`, async () => {
      // Argo CD would otherwise notice only minutes later that a Namespace has gone.
      if (dropped.kind === 'Application') await client.patch(dropped, REFRESH).catch(() => {});
      return !(await client.get(dropped));
    });
    const isOwned = (it: KubeObject): boolean =>
      mapsAt(it, 'metadata', 'ownerReferences').some((owner) => owner.name === dropped.metadata.name);
    const areGone = async (): Promise<boolean> => !(await named(client, 'Application', name)).some(isOwned);
    await untilReconciled(client, name, 'its Applications are gone', areGone);
  }
  const syncs = [...refusals, ...(await syncAll(client, name))];
  if (scenario.rendersAgain) for (const it of syncs) it.application = await refresh(client, it.application, 'hard');
  const after = await afterDeletions(stage, [known, predictions, syncs]);
  // A Namespace outlasts the sync that prunes it, and keeps the app OutOfSync until it is gone.
  const namespaces = (objects: KubeObject[]): number => objects.filter(({ kind }) => kind === 'Namespace').length;
  for (const it of namespaces(after) < namespaces(before) ? syncs : [])
    if (it.application.kind === 'Application') it.application = await refreshUntilCurrent(client, it.application);
  return { scenario, predictions, before, after, syncs };
}

/** Argo CD's cache may still hold a Namespace that has gone, or what was in it. */
function refreshUntilCurrent(client: ObjectClient, application: KubeObject): Promise<KubeObject> {
  return until('Argo CD has seen the Namespace go', async () => {
    const refreshed = await refresh(client, application);
    const existing = (await client.list('v1', 'Namespace')).map(({ metadata }) => metadata.name);
    const namespaces = mapsAt(refreshed, 'status', 'resources')
      .filter(({ requiresPruning }) => requiresPruning)
      .map((it) => textAt(it, it.kind === 'Namespace' ? 'name' : 'namespace'));
    return namespaces.every((it) => it === '' || existing.includes(it)) && refreshed;
  });
}

async function writeApplication({ argocd, repository, scenario }: Stage, files: Files): Promise<void> {
  if (!scenario.application) return;
  const args = ['argocd', 'application', 'app', '--repo', repository.url, '--revision', 'main', '-o', 'json'];
  const { code, stdout, stderr } = await keelson([...args, ...scenario.application], repository.path, argocd);
  if (code !== 0) throw new Error(`keelson argocd application failed: ${stderr}`);
  files['argocd/app.yaml'] = JSON.parse(stdout) as KubeObject;
  repository.write(files);
}

/** Gives those that the API server refused. */
async function applyByHand(client: ObjectClient, objects: readonly KubeObject[]): Promise<Sync[]> {
  const refusals: Sync[] = [];
  for (const application of objects) {
    await client.apply(application).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      refusals.push({ application, result: 'Failed', message: error.message });
    });
  }
  return refusals;
}

/** The scenario's objects, of every kind that it or `more` mentions. To list all kinds would take longer than the sync. */
async function objectsOf({ client, scenario, name }: Stage, more: unknown): Promise<KubeObject[]> {
  const words = new Set(`Namespace ${JSON.stringify([scenario, more])}`.match(/[A-Z]\w+/g));
  const kinds = (await client.kinds()).filter(
    ({ apiVersion, kind }) =>
      words.has(kind) &&
      apiVersion !== ARGOPROJ &&
      (!apiVersion.includes('.example.com/') || apiVersion.includes(name)),
  );
  const objects = (await Promise.all(kinds.map(({ apiVersion, kind }) => client.list(apiVersion, kind)))).flat();
  const own = objects.filter(({ metadata }) => (metadata.namespace ?? metadata.name!).includes(name));
  return own.filter((it, index) => own.findIndex(({ metadata }) => metadata.uid === it.metadata.uid) === index);
}

/** The scenario's objects, once those that the sync deleted are gone. */
function afterDeletions(stage: Stage, more: unknown): Promise<KubeObject[]> {
  return until('deletions finish', async () => {
    const objects = await objectsOf(stage, more);
    const leaving = objects.filter(({ metadata }) => metadata.deletionTimestamp);
    // When its cache lags, Argo CD deletes a hook and leaves its own finalizer on it for good.
    for (const it of leaving.filter((it) => textsAt(it, 'metadata', 'finalizers').includes(HOOK_FINALIZER)))
      await stage.client.patch(it, { metadata: { finalizers: null } }).catch(() => {});
    return leaving.length === 0 && objects;
  });
}

/** Argo CD would go on comparing the Applications. The other objects cost nothing, and help to explain a failure. */
async function clearAway({ client, repository, scenario, name }: Stage): Promise<void> {
  for (const kind of ['ApplicationSet', 'Application']) {
    for (const it of await named(client, kind, name)) {
      const hasFinalizers = Boolean(it.metadata.finalizers) || mapsAt(it, 'metadata', 'ownerReferences').length > 0;
      // The garbage collector may get there first.
      if (hasFinalizers) await client.patch(it, { metadata: { finalizers: null } }).catch(() => {});
      await client.delete(it);
    }
  }
  if (scenario.settings) await client.patch(SETTINGS, { data: null });
  repository.remove();
}

function appliedByHand(files: Files): KubeObject[] {
  const objects = Object.entries(files).flatMap(([path, content]) =>
    path.startsWith('argocd/') && content ? content : [],
  );
  const isProject = ({ kind }: KubeObject): number => Number(kind === 'AppProject');
  return (objects as KubeObject[]).sort((a, b) => isProject(b) - isProject(a));
}

function placed(it: KubeObject, namespace: string): KubeObject {
  return { ...it, metadata: { namespace, ...it.metadata } };
}

/** Argo CD heeds `manifest-generate-paths` only for a repository that it knows to be git. */
function registration({ name, repository }: Stage): KubeObject {
  return object('v1', 'Secret', name, {
    metadata: { namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
    stringData: { type: 'git', url: repository.url },
  });
}
