import type { Cluster } from '../cluster/cluster.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, valueAt } from '../util/field-path.ts';
import { isObject, own, type Json } from '../util/json.ts';
import { countAt } from './health-status.ts';

/** The kinds that keep pods running, and where each says how many. */
const POD_COUNTS: Record<string, string[]> = {
  'DaemonSet.apps': ['status', 'desiredNumberScheduled'],
  'Deployment.apps': ['spec', 'replicas'],
  'ReplicaSet.apps': ['spec', 'replicas'],
  'StatefulSet.apps': ['spec', 'replicas'],
};

export interface Pods {
  wanted: number;
  /** Includes terminating pods, which still run, but not those that have ended, such as evicted ones. */
  pods: KubeObject[];
}

/** A workload's own pods: another's may well match its selector. Undefined for a kind that keeps none running. */
export async function readPods(cluster: Cluster, live: KubeObject): Promise<Pods | undefined> {
  const kind = groupKindOf(live);
  if (kind === 'Pod') return { wanted: 0, pods: [live].filter(isAlive) };
  const count = own(POD_COUNTS, kind);
  if (!count) return undefined;

  const scope = { namespace: live.metadata.namespace!, labelSelector: selectorText(valueAt(live.spec, ['selector'])) };
  const list = async (apiVersion: string, listed: string, metadataOnly: boolean): Promise<KubeObject[]> =>
    cluster.list((await cluster.resource(apiVersion, listed))!, { ...scope, metadataOnly });
  const [pods, replicaSets] = await Promise.all([
    list('v1', 'Pod', false),
    kind === 'Deployment.apps' ? list('apps/v1', 'ReplicaSet', true) : undefined,
  ]);
  const controllers = replicaSets ? controlledBy([live], replicaSets) : [live];
  return { wanted: countAt(live, ...count), pods: controlledBy(controllers, pods).filter(isAlive) };
}

function isAlive({ status }: KubeObject): boolean {
  return !['Succeeded', 'Failed'].includes(textAt(status, 'phase'));
}

function controlledBy(controllers: readonly KubeObject[], objects: readonly KubeObject[]): KubeObject[] {
  const uids = new Set(controllers.map(({ metadata }) => metadata.uid));
  return objects.filter(({ metadata }) =>
    mapsAt(metadata, 'ownerReferences').some((owner) => owner.controller === true && uids.has(textAt(owner, 'uid'))),
  );
}

/** A label selector as a query writes it. */
function selectorText(selector: Json | undefined): string {
  const labels = valueAt(selector, ['matchLabels']);
  const equalities = Object.keys(isObject(labels) ? labels : {}).map((key) => `${key}=${textAt(labels, key)}`);
  const expressions = mapsAt(selector, 'matchExpressions').map((expression) => {
    const [key, operator] = [textAt(expression, 'key'), textAt(expression, 'operator')];
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${(expression.values as string[]).join(',')})`;
  });
  return [...equalities, ...expressions].join(',');
}
