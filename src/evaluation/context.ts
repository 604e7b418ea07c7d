import type { KubeObject } from '../kube/object.ts';
import type { LiveView } from '../live/state.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isCrd } from '../schema/crd.ts';
import { flatMap } from '../util/group.ts';
import { memoised } from '../util/memoised.ts';
import type { ClusterContext } from '../validate/context.ts';
import type { InputOptions } from '../workspace/options.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';

/**
 * Gives the context for some of `all` that are synced together. This is the one place that chooses a Kubernetes version
 * and schemas. CRDs rank, from the lowest: those given as schemas, the cluster's, other inputs', and the sync's own.
 */
export function clusterContexts(
  all: readonly RenderedApp[],
  { kubeVersion, argocdFacts, rules }: InputOptions,
  live?: LiveView,
): (parts: readonly RenderedApp[]) => ClusterContext {
  // Live state holds only the metadata of a CRD that no rendered object needs.
  const liveCrds = live?.objects.filter((it) => isCrd(it) && it.spec !== undefined) ?? [];
  const crdsOf = (parts: readonly RenderedApp[]): KubeObject[] =>
    flatMap([...new Set(parts.map(({ crds }) => crds)), liveCrds, ...parts.map(objectsOf)], (it) => it.filter(isCrd));
  const sharedCatalog = memoised((version: string | undefined) => loadCatalog(version).withCrds(crdsOf(all)));

  return (parts) => {
    const { app, facts } = parts[0]!;
    const version = kubeVersion ?? live?.kubeVersion ?? facts.kubeVersion ?? argocdFacts?.kubeVersion;
    return {
      catalog: sharedCatalog(version).withCrds(app ? crdsOf(parts) : flatMap(parts, objectsOf)),
      apiVersions: [...facts.servedApis(), ...(live?.apiVersions ?? argocdFacts?.apiVersions ?? [])],
      levels: { ...app?.settings.value.rules, ...rules },
    };
  };
}
