import type { Cluster } from '../../cluster/cluster.ts';
import { describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { clusterState, type LiveState } from '../../live/state.ts';
import { NoAnswerError } from '../../util/errors.ts';
import type { Grant } from './guard-settings.ts';

/** As much of a cluster as a project may read. Its cluster-scoped objects, other than its own namespaces, go unchecked. */
export function grantedState(cluster: Cluster, { namespaces }: Grant, destination: string): LiveState {
  if (namespaces.includes('*')) return { ...clusterState(cluster), namespace: destination };

  async function isGranted(object: KubeObject): Promise<boolean> {
    const { apiVersion, kind, metadata } = object;
    // The cluster says what is namespaced: a manifest could name a namespace to reach a cluster-scoped object.
    const resource = await cluster.resourceInAnyVersion(apiVersion, kind);
    if (!resource) return true;
    if (!resource.namespaced) return groupKindOf(object) === 'Namespace' && namespaces.includes(metadata.name ?? '');
    if (namespaces.includes(metadata.namespace ?? '')) return true;
    throw new NoAnswerError(
      `the live guard may not read the namespace of ${describeObject(object)} for this project`,
      "ask the sidecar's administrator",
    );
  }

  return {
    namespace: destination,
    async read(wanted, apps) {
      const verdicts = await Promise.all(wanted.map(isGranted));
      // Read whether rendered or not, since pruning one loses data.
      const own = namespaces.map((name): KubeObject => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
      const view = await clusterState(cluster, namespaces).read(
        [...wanted.filter((_, index) => verdicts[index]), ...own],
        apps,
      );
      return { ...view, unknown: new Set(wanted.filter((_, index) => !verdicts[index])) };
    },
  };
}
