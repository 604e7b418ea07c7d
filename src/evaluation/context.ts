import type { KubeObject } from '../kube/object.ts';
import type { LiveView } from '../live/state.ts';
import { loadCatalog, type SchemaCatalog } from '../schema/catalog.ts';
import { isCrd } from '../schema/crd.ts';
import { flatMap } from '../util/group.ts';
import { memoised } from '../util/memoised.ts';
import type { ClusterContext } from '../validate/context.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { servedVersionsOf } from './written-crds.ts';

/**
 * Gives the context for some of `all` that are synced together. This is the one place that chooses a Kubernetes version
 * and schemas. CRDs rank, from the lowest: those given as schemas, the cluster's, other inputs', and those that the change writes.
 */
export function clusterContexts(
  all: readonly RenderedApp[],
  { options: { kubeVersion, argocdFacts, rules }, schemas: locations }: Run,
  live?: LiveView,
): (parts: readonly RenderedApp[]) => ClusterContext {
  // Live state holds only the metadata of a CRD that no rendered object needs.
  const liveCrds = live?.objects.filter((it) => isCrd(it) && it.spec !== undefined) ?? [];
  const crdsOf = (parts: readonly RenderedApp[]): KubeObject[] =>
    flatMap([...new Set(parts.map(({ crds }) => crds)), liveCrds, ...parts.map(objectsOf)], (it) => it.filter(isCrd));
  const sharedCatalog = memoised((builtIn: SchemaCatalog) => builtIn.withCrds(crdsOf(all)));
  const servedBy = memoised((parts: readonly RenderedApp[]) => servedVersionsOf(parts, flatMap(parts, objectsOf)));

  /** The bundled schemas of the version; or else the cluster's own, live or saved; or else the nearest bundled. */
  function builtInCatalog(version: string | undefined, app: RenderedApp['app']): SchemaCatalog {
    const catalog = loadCatalog(version, live?.schemas);
    if (!catalog.unbundled || catalog.isFromCluster) return catalog;
    return loadCatalog(version, locations.savedSchemas(catalog.unbundled.version, app?.file.folder));
  }

  return (parts) => {
    const { app, facts } = parts[0]!;
    const version = kubeVersion ?? live?.kubeVersion ?? facts.kubeVersion ?? argocdFacts?.kubeVersion;
    const known = sharedCatalog(builtInCatalog(version, app)).withCrds(app ? crdsOf(parts) : []);
    return {
      catalog: known.withCrds(flatMap(parts, (it) => [...(it.incomingCrds ?? []), ...objectsOf(it).filter(isCrd)])),
      // Plain files count as applied together.
      servedVersions: servedBy(app ? parts : all),
      locations,
      apiVersions: [...facts.servedApis(), ...(live?.apiVersions ?? argocdFacts?.apiVersions ?? [])],
      levels: { ...app?.settings.value.rules, ...rules },
    };
  };
}
