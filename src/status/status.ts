import type { Cluster } from '../cluster/cluster.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Assessment, Health } from './assessment.ts';
import { healthOf } from './health.ts';
import { obstacleOf } from './pod-health.ts';
import { readPods, type Pods } from './pods.ts';
import { compareRunning, type Running, type StaleContainer } from './running.ts';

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

export async function statusOf(
  desired: KubeObject,
  live: KubeObject | undefined,
  cluster: Cluster,
): Promise<ObjectStatus> {
  const { apiVersion, kind, metadata } = desired;
  const object = { apiVersion, kind, namespace: (live ?? desired).metadata.namespace || null, name: metadata.name! };
  if (!live) {
    const isServed = await cluster.resourceInAnyVersion(apiVersion, kind);
    const reason = isServed ? 'it does not exist' : `the cluster does not serve ${kind} in ${apiVersion}`;
    return { ...object, ready: false, health: 'Missing', reason, upToDate: null, staleContainers: [] };
  }
  const assessment = healthOf(live);
  const pods = await readPods(cluster, live);
  const running = compareRunning(desired, live, pods?.pods ?? []);
  const lag = running && lagOf(running, pods);
  const isHealthy = assessment === undefined || assessment.health === 'Healthy';
  const fault = isHealthy ? lag : faultOf(assessment, kind === 'Pod' ? undefined : pods, running);
  return {
    ...object,
    ready: fault === undefined,
    health: assessment?.health ?? null,
    reason: fault ?? assessment?.reason ?? 'exists',
    upToDate: running ? lag === undefined : null,
    staleContainers: running?.stale ?? [],
  };
}

/** How what runs is behind what was rendered. */
function lagOf({ unsynced, stale }: Running, pods: Pods | undefined): string | undefined {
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
function faultOf({ reason }: Assessment, pods: Pods | undefined, running: Running | undefined): string {
  const stuck = pods?.pods.find(obstacleOf);
  const cause = stuck && `pod ${stuck.metadata.name}: ${obstacleOf(stuck)}`;
  return [reason, cause, running?.unsynced && `not synced: ${running.unsynced}`].filter(Boolean).join('; ');
}
