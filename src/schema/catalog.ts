import type { KubeObject } from '../kube/object.ts';
import { NoAnswerError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { linker, OBJECT_META, openBundle, readBundle, readIndex, typeNameOf } from './bundle.ts';
import type { Bundle, OpenBundle } from './bundle.ts';
import { asEnforced } from './cluster-bundle.ts';
import { isCrd, kindsOfCrd } from './crd.ts';
import type { KindSchema, Schema } from './schema.ts';

/** The kinds that a cluster serves: those of its Kubernetes version, and those of the CRDs added to it. */
export interface SchemaCatalog {
  /** The bundled minor version that is nearest to the cluster's, such as `1.34`. */
  readonly version: string;
  /** The cluster's own minor version, where it lies outside the bundle. */
  readonly unbundled?: { readonly version: string; readonly age: 'older' | 'newer' };
  /** The built-in schemas are those that the cluster published, and not those of `version`. */
  readonly isFromCluster: boolean;
  readonly bundle: OpenBundle;
  /** A built-in type, by its name in OpenAPI. */
  definition(name: string): Schema;
  find(apiVersion: string, kind: string): KindSchema | undefined;
  /** Whether `group/version` or `group/version/Kind` is built in. */
  serves(api: string): boolean;
  /** Whether the group belongs to Kubernetes itself, in any version. */
  isBuiltInGroup(group: string): boolean;
  /** The kinds that CRDs added. */
  customKinds(): KindSchema[];
  /** A catalog that also has these CRDs' kinds. Other objects are ignored, and a later CRD replaces an earlier. */
  withCrds(crds: readonly KubeObject[]): SchemaCatalog;
}

/** Groups that Kubernetes removed before the oldest bundled version. */
const FORMER_GROUPS = ['extensions'];

const catalogFor = memoised((version: string) => createCatalog(nearestBundled(version, readIndex().versions)));

const publishedCatalogs = new WeakMap<Bundle, SchemaCatalog>();

/**
 * The catalog for a version such as `1.33`, `v1.33.4` or `1.30.2-gke.1`; without one, for the newest bundled.
 * What a cluster `published` counts if it is of that version, and the version is not bundled.
 */
export function loadCatalog(kubeVersion?: string, published?: Bundle): SchemaCatalog {
  const bundled = catalogFor(kubeVersion === undefined ? readIndex().versions.at(-1)! : minorVersionOf(kubeVersion));
  const { version, unbundled } = bundled;
  if (!unbundled || published?.serverVersion !== `v${unbundled.version}`) return bundled;
  if (!publishedCatalogs.has(published))
    publishedCatalogs.set(published, createCatalog({ version, unbundled }, asEnforced(published, readBundle(version))));
  return publishedCatalogs.get(published)!;
}

export function minorVersionOf(kubeVersion: string): string {
  const [, minor] = /^v?1\.(\d+)(?:$|[.+-])/.exec(kubeVersion) ?? [];
  if (minor !== undefined) return `1.${Number(minor)}`;
  throw new NoAnswerError(`${kubeVersion} is not a Kubernetes version`, 'write it as 1.34 or v1.34.3');
}

/** 34 for `1.34`. */
export const minorOf = memoised((version: string) => Number(version.split('.')[1]));

/** The cluster's own minor version, such as `1.34`, bundled or not. */
export function targetVersion(catalog: SchemaCatalog): string {
  return (catalog.unbundled ?? catalog).version;
}

/** The same as a number: 34. */
export function clusterMinor(catalog: SchemaCatalog): number {
  return minorOf(targetVersion(catalog));
}

/** The cluster may know fields and kinds that the catalog lacks. */
export function isOutdated({ unbundled, isFromCluster }: SchemaCatalog): boolean {
  return unbundled?.age === 'newer' && !isFromCluster;
}

type Versions = Pick<SchemaCatalog, 'version' | 'unbundled'>;

function nearestBundled(wanted: string, bundled: readonly string[]): Versions {
  if (bundled.includes(wanted)) return { version: wanted };
  return minorOf(wanted) < minorOf(bundled[0]!)
    ? { version: bundled[0]!, unbundled: { version: wanted, age: 'older' } }
    : { version: bundled.at(-1)!, unbundled: { version: wanted, age: 'newer' } };
}

function createCatalog(versions: Versions, published?: OpenBundle): SchemaCatalog {
  const bundle = published ?? openBundle(versions.version);
  const link = linker(bundle);
  let apis: Set<string> | undefined;

  const builtInKinds = memoised((apiVersion: string) =>
    memoised((kind: string): KindSchema | undefined => {
      const bundled = own(bundle.kinds, `${apiVersion}/${kind}`);
      if (!bundled) return undefined;
      const { definition, ...facts } = bundled;
      return { apiVersion, kind, ...facts, custom: false, schema: link(definition) };
    }),
  );

  function withCustom(custom: ReadonlyMap<string, KindSchema>): SchemaCatalog {
    return {
      ...versions,
      isFromCluster: published !== undefined,
      bundle,
      definition: link,
      find: (apiVersion, kind) => builtInKinds(apiVersion)(kind) ?? custom.get(`${apiVersion}/${kind}`),
      serves: (api) =>
        (apis ??= new Set(Object.keys(bundle.kinds).flatMap((key) => [key, typeNameOf(key).apiVersion]))).has(api),
      isBuiltInGroup: (group) => readIndex().groups.includes(group) || FORMER_GROUPS.includes(group),
      customKinds: () => [...custom.values()],
      withCrds(crds) {
        const added = crds.filter(isCrd).flatMap((crd) => kindsOfCrd(crd, link(OBJECT_META)));
        if (added.length === 0) return this;
        return withCustom(new Map([...custom, ...added.map((it) => [`${it.apiVersion}/${it.kind}`, it] as const)]));
      },
    };
  }

  return withCustom(new Map());
}
