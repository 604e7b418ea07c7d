import type { Problem } from '../findings/finding.ts';
import { groupOf, type KubeObject } from '../kube/object.ts';
import { typeNameOf } from '../schema/bundle.ts';
import { clusterMinor, isOutdated, minorOf, targetVersion, type SchemaCatalog } from '../schema/catalog.ts';
import type { TypeName } from '../schema/schema.ts';
import { didYouMean } from '../util/suggest.ts';
import { describeChange, kindChange } from './versions.ts';

/** The problem with a kind that the catalog lacks. Undefined if the cluster may serve it all the same. */
export function unknownKindProblem(object: KubeObject, catalog: SchemaCatalog): Problem | undefined {
  const group = groupOf(object.apiVersion);
  // The group of a CRD always has a dot.
  const isCustom = group.includes('.') && !catalog.isBuiltInGroup(group);
  return isCustom ? unknownCustomVersion(object, catalog) : unknownBuiltIn(object, catalog);
}

function unknownCustomVersion({ apiVersion, kind }: TypeName, catalog: SchemaCatalog): Problem | undefined {
  const served = catalog
    .customKinds()
    .filter((it) => it.kind === kind && groupOf(it.apiVersion) === groupOf(apiVersion));
  return served.length > 0 ? unservedProblem({ apiVersion, kind }, apiVersionsOf(served)) : undefined;
}

export function unservedProblem({ apiVersion, kind }: TypeName, served: readonly string[]): Problem {
  const message = `the CRD of ${kind} does not serve ${apiVersion}`;
  return { rule: 'unknown-kind', path: ['apiVersion'], message, hint: useOneOf(served) };
}

function unknownBuiltIn({ apiVersion, kind }: TypeName, catalog: SchemaCatalog): Problem | undefined {
  const served = Object.keys(catalog.bundle.kinds).map(typeNameOf);
  const elsewhere = apiVersionsOf(served.filter((it) => it.kind === kind));
  const change = kindChange(apiVersion, kind, catalog);
  if (change) {
    const isRemoved = change.change === 'removed';
    if (isRemoved && clusterMinor(catalog) < minorOf(change.version)) return undefined;
    const message = `${apiVersion} ${kind} ${describeChange(change, catalog)}`;
    return { rule: isRemoved ? 'removed-api' : 'too-new', path: ['apiVersion'], message, hint: useOneOf(elsewhere) };
  }

  const isPrerelease = /\/v\d+(alpha|beta)\d+$/.test(apiVersion);
  const hint =
    useOneOf(elsewhere) ??
    didYouMean(
      kind,
      served.map((it) => it.kind),
    );
  const ifEnabled = `if the cluster enables ${apiVersion}, list it under apiVersions or --api-versions`;
  return {
    rule: 'unknown-kind',
    severity: isOutdated(catalog) ? 'warning' : 'error',
    path: [elsewhere.length === 0 && catalog.serves(apiVersion) ? 'kind' : 'apiVersion'],
    message: `Kubernetes ${catalog.isFromCluster ? targetVersion(catalog) : catalog.version} has no ${kind} in ${apiVersion}`,
    hint: isPrerelease ? [hint, ifEnabled].filter(Boolean).join('; ') : hint,
  };
}

function apiVersionsOf(kinds: readonly TypeName[]): string[] {
  return kinds.map((it) => it.apiVersion);
}

function useOneOf(apiVersions: readonly string[]): string | undefined {
  return apiVersions.length > 0 ? `use ${apiVersions.join(' or ')}` : undefined;
}
