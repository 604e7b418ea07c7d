// Why a sync would not finish by itself. Argo CD waits for each hook, and for each wave but the last, without a time limit.
import type { Problem } from '../../findings/finding.ts';
import { annotationOf, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { needsOf, secretMadeFrom, type Need } from '../../sync/needs.ts';
import { isHook } from '../../sync/options.ts';
import { compareSteps, pruneSteps, stepOf, SYNC_WAVE, type Step } from '../../sync/waves.ts';
import { textAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { append, groupBy } from '../../util/group.ts';

const STORAGE_CLASS = 'StorageClass.storage.k8s.io';
const CLAIM = 'PersistentVolumeClaim';

interface Task {
  object: KubeObject;
  step: Step;
}

/** Gives the reasons why the sync of `desired` would get no further than one of them. */
export function waitFinder(
  desired: readonly KubeObject[],
  live: readonly KubeObject[],
  pruned: readonly KubeObject[],
  options: readonly string[] | undefined,
): (object: KubeObject) => Problem[] {
  const tasks = desired.flatMap((object) => {
    const step = stepOf(object);
    return step ? { object, step } : [];
  });
  tasks.sort((a, b) => compareSteps(a.step, b.step));
  const applied = tasks.map(({ step }) => step);
  const prunes = pruneSteps(pruned, applied, options);
  const steps = [...applied, ...prunes.values()].sort(compareSteps);
  const [first, last] = [steps[0]!, steps.at(-1)!];
  // A hook in the last of several steps has Argo CD wait for all of that step.
  const isLastAwaited = tasks.some(
    ({ object, step }) => isHook(object) && compareSteps(step, last) === 0 && compareSteps(first, last) < 0,
  );
  const awaited = tasks.filter(({ object, step }) => isLastAwaited || isHook(object) || compareSteps(step, last) < 0);
  if (awaited.length === 0) return () => [];

  const order = new Order(tasks, live);
  const problems = new Map(
    awaited.map((task) => [
      task.object,
      [...order.lateNeeds(task), ...order.prunedNeeds(task, prunes), ...order.lateConsumer(task), ...suspension(task)],
    ]),
  );
  return (object) => problems.get(object) ?? [];
}

/** What exists already, and which step brings the rest. */
class Order {
  readonly #tasks: readonly Task[];
  /** By kind and name, earliest first. */
  readonly #providers = new Map<string, Task[]>();
  readonly #live: Map<string, KubeObject[]>;

  constructor(tasks: readonly Task[], live: readonly KubeObject[]) {
    this.#tasks = tasks;
    // Where an object is there twice, the later is the whole one.
    this.#live = groupBy(live.toReversed(), nameOf);
    for (const task of tasks) {
      append(this.#providers, nameOf(task.object), task);
      const secret = secretMadeFrom(task.object);
      if (secret) append(this.#providers, `Secret/${secret}`, task);
    }
  }

  lateNeeds({ object, step }: Task): Problem[] {
    const problems = needsOf(object).flatMap((need) => {
      const provider = this.#providers.get(`${need.kind}/${need.name}`)?.find((it) => isWithin(it.object, need));
      if (!provider || compareSteps(provider.step, step) <= 0) return [];
      const lacking = this.#lacking(need, provider.object);
      if (!lacking) return [];
      const message = `it needs ${lacking}, which comes in ${describe(provider.step, step)}, and ${waitsFor(object, step)}`;
      return waiting(need.path, message, advance(provider, step));
    });
    return [...new Map(problems.toReversed().map((it) => [it.message, it])).values()].reverse();
  }

  /** A workload that is there already may need no new pod. */
  prunedNeeds({ object, step }: Task, prunes: ReadonlyMap<KubeObject, Step>): Problem[] {
    if (!isHook(object) && this.#findLive(object)) return [];
    const needs = needsOf(object);
    return [...prunes].flatMap(([gone, pruneStep]) => {
      const need = needs.find((it) => `${it.kind}/${it.name}` === nameOf(gone) && isWithin(gone, it));
      if (!need || this.#providers.has(nameOf(gone)) || compareSteps(pruneStep, step) > 0) return [];
      const message = `it needs ${label(gone)}, which is pruned by then, and ${waitsFor(object, step)}`;
      return waiting(need.path, message, `keep ${label(gone)}, or remove this reference`);
    });
  }

  /** A claim of a `WaitForFirstConsumer` class is Pending, and so not healthy, until a pod mounts it. */
  lateConsumer({ object: claim, step }: Task): Problem[] {
    if (groupKindOf(claim) !== CLAIM || textAt(claim, 'spec', 'volumeName') || this.#findLive(claim)) return [];
    const storageClass = this.#classOf(claim);
    if (storageClass?.volumeBindingMode !== 'WaitForFirstConsumer') return [];
    const mounts = (need: Need): boolean => `${need.kind}/${need.name}` === nameOf(claim) && isWithin(claim, need);
    const first = this.#tasks.find(({ object }) => needsOf(object).some(mounts));
    if (!first || compareSteps(first.step, step) <= 0) return [];
    return waiting(
      ['metadata', 'name'],
      `its class ${storageClass.metadata.name} binds it only once ${label(first.object)} mounts it, ` +
        `which comes in ${describe(first.step, step)}, and ${waitsFor(claim, step)}`,
      `put the claim in the same phase and wave as ${label(first.object)}`,
    );
  }

  /** What the cluster lacks until `provider` is applied, in words. A Secret that a controller makes is taken to exist with its source. */
  #lacking({ kind, name, key }: Need, provider: KubeObject): string | undefined {
    const live = this.#findLive(provider);
    if (groupKindOf(provider) !== kind) return live ? undefined : `the Secret ${name} of ${label(provider)}`;
    if (!live) return label(provider);
    return key && hasKey(provider, key) && !hasKey(live, key) ? `the key ${key} of ${label(provider)}` : undefined;
  }

  #findLive(object: KubeObject): KubeObject | undefined {
    return this.#live.get(nameOf(object))?.find((it) => isWithin(it, object.metadata));
  }

  #classOf(claim: KubeObject): KubeObject | undefined {
    const name = valueAt(claim, ['spec', 'storageClassName']) ?? undefined;
    return [...this.#tasks.map(({ object }) => object), ...[...this.#live.values()].map(([whole]) => whole!)]
      .filter((it) => groupKindOf(it) === STORAGE_CLASS)
      .find((it) =>
        name === undefined
          ? annotationOf(it, 'storageclass.kubernetes.io/is-default-class') === 'true'
          : it.metadata.name === name,
      );
  }
}

/** Argo CD calls these Suspended, and waits for Healthy. */
function suspension({ object, step }: Task): Problem[] {
  const field = { 'Deployment.apps': 'paused', 'Job.batch': 'suspend' }[groupKindOf(object)];
  if (!field || valueAt(object, ['spec', field]) !== true) return [];
  const hint = isHook(object)
    ? `remove ${field}`
    : `remove ${field}, or move it to the last wave of a sync without later hooks or prunes`;
  return waiting(['spec', field], `it is never healthy while ${field} is true, and ${waitsFor(object, step)}`, hint);
}

function waiting(path: FieldPath, message: string, hint: string): Problem[] {
  return [{ rule: 'sync-waits', severity: 'warning', path, message, hint }];
}

function waitsFor(object: KubeObject, { phase, wave }: Step): string {
  return isHook(object)
    ? `the sync waits for this ${phase} hook first`
    : `the sync waits for wave ${wave} to be healthy first`;
}

function describe(later: Step, earlier: Step): string {
  return later.phase === earlier.phase ? `wave ${later.wave}` : `the ${later.phase} phase`;
}

function advance({ object, step }: Task, needed: Step): string {
  if (step.phase === needed.phase)
    return `give ${label(object)} the annotation ${SYNC_WAVE}: "${needed.wave}", or lower`;
  return needed.phase === 'PreSync'
    ? `make ${label(object)} a PreSync hook of wave ${needed.wave} or lower, or make this a Sync hook`
    : `apply ${label(object)} in the ${needed.phase} phase, in wave ${needed.wave} or lower`;
}

/** An object without a namespace is cluster-scoped. */
function isWithin({ metadata }: KubeObject, { namespace }: { namespace?: string | undefined }): boolean {
  return !metadata.namespace || metadata.namespace === namespace;
}

function hasKey(object: KubeObject, key: string): boolean {
  return ['data', 'stringData', 'binaryData'].some((map) => valueAt(object, [map, key]) !== undefined);
}

function nameOf(object: KubeObject): string {
  return `${groupKindOf(object)}/${object.metadata.name}`;
}

function label({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.name ?? metadata.generateName}`;
}
