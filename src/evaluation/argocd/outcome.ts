// Whether a sync finishes, and whether the app is in sync afterwards.
import type { Problem } from '../../findings/finding.ts';
import { applySeverities } from '../../findings/severities.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { SyncPolicy } from '../../sync/application.ts';
import { skippedRules } from '../../sync/ownership.ts';
import type { ClusterContext } from '../../validate/context.ts';
import type { ObjectOptions } from '../objects.ts';
import { outOfSyncCheck, type PlannedSync } from './out-of-sync.ts';
import { waitFinder } from './sync-waits.ts';

interface KnownSync extends Omit<PlannedSync, 'policy'> {
  /** Without an Application, it is not known how Argo CD compares. */
  policy: SyncPolicy | undefined;
  /** Without it, it is not known what a wave lacks. */
  live?: readonly KubeObject[] | undefined;
  /** What the sync deletes. */
  pruned?: readonly KubeObject[];
}

/** The step of an object's evaluation that adds what Argo CD makes of it. */
export function outcomeCheck(
  { policy, live, pruned = [], ...sync }: KnownSync,
  cluster: ClusterContext,
): ObjectOptions['underArgocd'] {
  const settle = policy && outOfSyncCheck({ ...sync, policy }, cluster);
  const waits = live && waitFinder(sync.desired, live, pruned, policy?.options);
  const synced = new Set(sync.desired);
  return async (object, problems) => {
    if (!synced.has(object)) return problems;
    const all = [...((await settle?.(object, problems)) ?? problems), ...(waits?.(object) ?? [])];
    const isWanted = (it: Problem): boolean => problems.includes(it) || !skippedRules(object).includes(it.rule);
    return applySeverities(all.filter(isWanted), cluster.levels);
  };
}
