import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster/cluster.ts';
import { ClusterError } from '../cluster/errors.ts';
import type { ObjectStatus } from './status.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;
/** However little time is left, a look at the cluster gets this long. */
const SHORTEST_LOOK_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Watch {
  connect(): Promise<Cluster>;
  look(cluster: Cluster): Promise<ObjectStatus[]>;
  /** Hears of every look after which the wait goes on. */
  report(outcome: ObjectStatus[] | ClusterError): void;
}

/** Looks until everything is ready or the time is up, and gives the last outcome: statuses, or a thrown error. */
export async function waitUntilReady(watch: Watch, timeoutMs: number): Promise<ObjectStatus[]> {
  const deadline = performance.now() + timeoutMs;
  const timeLeft = (): number => Math.max(0, deadline - performance.now());
  let connection: Promise<Cluster> | undefined;
  const disconnect = (): void => {
    void connection?.then((cluster) => cluster.close()).catch(() => {});
    connection = undefined;
  };
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const cluster = (connection ??= watch.connect());
      const look = cluster.then((it) => watch.look(it));
      const outcome = await within(Math.max(timeLeft(), SHORTEST_LOOK_MS), look).catch(keepIfPassing);
      const failed = outcome instanceof ClusterError;
      if (failed && timeLeft() === 0) throw outcome;
      if (!failed && (timeLeft() === 0 || outcome.every(({ ready }) => ready))) return outcome;
      watch.report(outcome);
      // A connection remembers which kinds the cluster serves, or that it could not find out.
      if (failed || (await lacksKind(await cluster, outcome))) disconnect();
      await sleep(Math.min(pause, timeLeft()));
    }
  } finally {
    disconnect();
  }
}

async function lacksKind(cluster: Cluster, statuses: readonly ObjectStatus[]): Promise<boolean> {
  for (const { apiVersion, kind, health } of statuses) {
    if (health === 'Missing' && !(await cluster.resourceInAnyVersion(apiVersion, kind))) return true;
  }
  return false;
}

/** Silence and the server's own trouble may pass. A refusal will not, except for a kind that is coming or going. */
function keepIfPassing(error: unknown): ClusterError {
  if (!(error instanceof ClusterError)) throw error;
  const { status } = error;
  if (status !== undefined && status < 500 && ![404, 408, 410, 429].includes(status)) throw error;
  return error;
}

async function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  const done = new AbortController();
  const expiry = sleep(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal: done.signal }).then(() => {
    throw new ClusterError('the cluster did not answer in time', 'check that it is up and reachable from here');
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    done.abort();
  }
}
