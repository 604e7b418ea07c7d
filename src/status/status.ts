import type { Cluster } from '../cluster/cluster.ts';
import { labelledLines, linesLost } from '../diff/masked.ts';
import { emptySkip } from '../evaluation/evaluate.ts';
import type { Finding, Skipped } from '../findings/finding.ts';
import { byIdentity, counterpartIn, groupOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { readLive } from '../live/counterparts.ts';
import { loadCatalog } from '../schema/catalog.ts';
import type { Masker } from '../secrets/masker.ts';
import { isHook } from '../sync/options.ts';
import { objectsOf, withNamespace, type RenderedApp } from '../workspace/rendered.ts';
import { conditionOf, withMessage, type Health, type HealthStatus } from './health-status.ts';
import { healthOf } from './health.ts';
import { whyPodIsStuck } from './pod-health.ts';
import { readPods, type Pods } from './pods.ts';
import { compareRunning, isScaledOtherwise, lacksImage, type Rollout, type StaleContainer } from './running.ts';

export interface ObjectStatus {
  apiVersion: string;
  kind: string;
  namespace: string | null;
  name: string;
  ready: boolean;
  /** Null for a kind that has no health rule: it is ready once it exists. */
  health: Health | null;
  reason: string;
  /** Whether the rendered pod template is live and every pod runs its images. Null where there is no live template. */
  upToDate: boolean | null;
  staleContainers: StaleContainer[];
}

export interface StatusResult {
  ready: boolean;
  objects: ObjectStatus[];
  /** What is not waited for, or only until it exists. */
  skipped: Skipped[];
  /** The render's warnings. */
  findings: Finding[];
}

export type Readiness = Omit<StatusResult, 'findings'>;

const OTHER_SCALE = 'its live replicas are not the rendered ones, which are not waited for: an autoscaler may set them';

export async function readStatus(all: readonly RenderedApp[], cluster: Cluster, masker: Masker): Promise<Readiness> {
  const wanted = all
    .flatMap((app) => objectsOf(withNamespace(app, app.facts.namespace ?? cluster.namespace)))
    .filter((object) => !skipReason(object));
  const live = byIdentity(await readLive(cluster, wanted));
  for (const object of live.values()) masker.addObject(object);
  for (const object of masker.hasWriteOnly ? wanted : [])
    masker.addFormer(linesLost(labelledLines(counterpartIn(live, object)?.spec, '', masker), object));
  const objects = await Promise.all(wanted.map((object) => statusOf(object, counterpartIn(live, object), cluster)));
  return {
    ready: objects.every(({ ready }) => ready),
    objects: objects.map((it) => masked(it, masker)),
    skipped: [
      ...all.flatMap(emptySkip),
      ...all
        .flatMap(objectsOf)
        .filter(skipReason)
        .map((it) => ({ ...about(it), reason: skipReason(it)! })),
      ...wanted
        .filter(lacksImage)
        .map((it) => ({ ...about(it), reason: 'a container or its image is missing, so what runs was not compared' })),
      ...wanted
        .filter((it) => isScaledOtherwise(it, counterpartIn(live, it)))
        .map((it) => ({ ...about(it), reason: OTHER_SCALE })),
      ...wanted
        .filter((it, index) => objects[index]!.health === null && mayHaveRuleInArgocd(it))
        .map((it) => ({ ...about(it), reason: 'keelson has no health rule for its kind, and Argo CD may have one' })),
    ],
  };
}

/** keelson has all of Argo CD's rules for built-in kinds. */
function mayHaveRuleInArgocd({ apiVersion }: KubeObject): boolean {
  return !loadCatalog().isBuiltInGroup(groupOf(apiVersion));
}

function skipReason(object: KubeObject): string | undefined {
  if (isHook(object)) return 'hooks are not waited for';
  return object.metadata.name ? undefined : 'an object without a name cannot be looked up';
}

function masked(object: ObjectStatus, masker: Masker): ObjectStatus {
  const staleContainers = object.staleContainers.map((it) => ({
    ...it,
    desired: masker.text(it.desired),
    running: it.running && masker.text(it.running),
  }));
  return { ...object, reason: masker.message(object.reason), staleContainers };
}

async function statusOf(desired: KubeObject, live: KubeObject | undefined, cluster: Cluster): Promise<ObjectStatus> {
  const { apiVersion, kind, metadata } = desired;
  const object = { apiVersion, kind, namespace: (live ?? desired).metadata.namespace || null, name: metadata.name! };
  if (!live) {
    const isServed = await cluster.resourceInAnyVersion(apiVersion, kind);
    const reason = isServed ? 'it does not exist' : `the cluster does not serve ${kind} in ${apiVersion}`;
    return { ...object, ready: false, health: 'Missing', reason, upToDate: null, staleContainers: [] };
  }
  const healthStatus = healthOf(live);
  const pods = await readPods(cluster, live);
  const running = compareRunning(desired, live, pods?.pods ?? []);
  const outdated = running && whyOutdated(running, pods);
  const isHealthy = healthStatus === undefined || healthStatus.health === 'Healthy';
  const problem = isHealthy ? outdated : whyUnhealthy(healthStatus, kind === 'Pod' ? undefined : pods, running);
  return {
    ...object,
    ready: problem === undefined,
    health: healthStatus?.health ?? null,
    reason: problem ?? healthStatus?.reason ?? withoutRule(live),
    upToDate: running ? outdated === undefined : null,
    staleContainers: running?.stale ?? [],
  };
}

function withoutRule({ status }: KubeObject): string {
  const reason = 'exists; its kind has no health rule';
  const unready = conditionOf(status, 'Ready', 'False');
  return unready ? withMessage(`${reason}, but it says that it is not ready`, unready) : reason;
}

/** How the live template or the pods differ from what was rendered. */
function whyOutdated({ unsynced, stale }: Rollout, pods: Pods | undefined): string | undefined {
  if (unsynced) return `not synced: ${unsynced}`;
  const [first] = stale;
  if (first) {
    const { pod, container, running, desired } = first;
    const others = new Set(stale.map((it) => it.pod)).size - 1;
    const what = running ? `runs ${running} as ${container}, not ${desired}` : `has no container ${container}`;
    return `pod ${pod} ${what}${others > 0 ? ` (and ${others} more)` : ''}`;
  }
  return pods && pods.pods.length < pods.wanted ? `${pods.pods.length}/${pods.wanted} pods exist` : undefined;
}

/** Why an object is not healthy, with the cause if one of its pods shows it. */
function whyUnhealthy({ reason }: HealthStatus, pods: Pods | undefined, running: Rollout | undefined): string {
  const stuck = pods?.pods.find(whyPodIsStuck);
  const cause = stuck && `pod ${stuck.metadata.name}: ${whyPodIsStuck(stuck)}`;
  return [reason, cause, running?.unsynced && `not synced: ${running.unsynced}`].filter(Boolean).join('; ');
}
