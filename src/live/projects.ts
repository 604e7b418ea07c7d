import type { Cluster } from '../cluster/cluster.ts';
import { unlessRefused } from '../cluster/errors.ts';
import type { KubeObject } from '../kube/object.ts';
import { ARGOCD_NAMESPACES } from '../sync/application.ts';

/** Undefined where the cluster has no such kind. */
export type LiveProjects = KubeObject[] | 'forbidden' | undefined;

const known = new WeakMap<Cluster, Promise<LiveProjects>>();

/** All AppProjects, since one may inherit from others. They are read once for each connection. */
export function readProjects(cluster: Cluster): Promise<LiveProjects> {
  if (!known.has(cluster)) known.set(cluster, listProjects(cluster));
  return known.get(cluster)!;
}

async function listProjects(cluster: Cluster): Promise<LiveProjects> {
  const resource = await cluster.resource('argoproj.io/v1alpha1', 'AppProject');
  if (!resource) return undefined;
  const list = (namespace?: string): Promise<KubeObject[] | undefined> =>
    unlessRefused(cluster.list(resource, { namespace }));
  const projects = (await list()) ?? (await Promise.all(ARGOCD_NAMESPACES.map(list))).flatMap((it) => it ?? []);
  // Argo CD always has its default project.
  return projects.length > 0 ? projects : 'forbidden';
}
