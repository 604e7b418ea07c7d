// A node port belongs to one Service in the cluster, so the order of a sync decides whether another can take it over.
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { compareSteps, stepOf } from '../../sync/waves.ts';
import { mapsAt, valueAt } from '../../util/field-path.ts';
import type { Change } from '../change.ts';
import { isSet, type DiffOptions } from '../options.ts';
import { pruned } from '../prune.ts';

/** The node ports that a Service names, or has been given. */
export function nodePortsOf(object: KubeObject): number[] {
  if (groupKindOf(object) !== 'Service') return [];
  return [
    ...mapsAt(object, 'spec', 'ports').map(({ nodePort }) => nodePort),
    valueAt(object, ['spec', 'healthCheckNodePort']),
  ].filter((port): port is number => typeof port === 'number' && port > 0);
}

/** Argo CD prunes at the start of a wave, or with PruneLast after all waves. */
export function isPrunedBefore(leftOver: KubeObject, desired: KubeObject, options: DiffOptions): boolean {
  if (pruned(leftOver, options).action !== 'delete' || isSet('PruneLast=true', leftOver, options.policy)) return false;
  const [prune, write] = [stepOf(leftOver), stepOf(desired)];
  return !prune || !write || compareSteps(prune, write) <= 0;
}

/** The change, or its rejection if one of the `holders` has a node port that it asks for. */
export function rejectIfPortTaken(change: Change, ports: readonly number[], holders: readonly KubeObject[]): Change {
  for (const holder of holders) {
    const port = nodePortsOf(holder).find((it) => ports.includes(it));
    if (port === undefined) continue;
    return {
      ...change,
      action: 'rejected',
      reason: `the node port ${port} also belongs to the Service ${holder.metadata.name}`,
      hint: 'choose another port, or free this one in an earlier sync',
    };
  }
  return change;
}
