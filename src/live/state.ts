import type { Cluster } from '../cluster/cluster.ts';
import type { MissingPrerequisites } from '../diff/options.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import type { Bundle } from '../schema/bundle.ts';
import { loadCatalog } from '../schema/catalog.ts';
import type { Run } from '../workspace/run.ts';
import { expectIdentity, type AppAndLock, type Connections } from './connections.ts';
import type { LivePolicies } from './policies.ts';

/** A cluster, a snapshot, a file of objects or the base's render. */
export interface LiveState {
  /** For objects that name no namespace, where the app names none either. */
  readonly namespace: string;
  /** Set if it is a real one. */
  readonly cluster?: Cluster;
  /** What Argo CD would tell helm of it. A file of objects does not say. */
  capabilities?(): Promise<Capabilities>;
  /** At least the whole Applications of these apps. A snapshot keeps only their policies. */
  applications?(apps: readonly string[]): Promise<KubeObject[]>;
  /** `apps` are the names of the Applications that are being synced. */
  read(wanted: readonly KubeObject[], apps: readonly string[]): Promise<LiveView>;
}

export interface Capabilities {
  kubeVersion: string;
  apiVersions: readonly string[];
}

export interface LiveView {
  /**
   * At least: the counterparts of the wanted objects and the CRDs of their kinds; the metadata of what the apps may track;
   * their Applications, and argocd-cm. Where an object is there twice, the later is the whole one.
   */
  objects: KubeObject[];
  /** For the masker alone: custom resources that are no longer rendered, and may hold a secret. */
  secretHolders?: readonly KubeObject[];
  /** The wanted objects of which it is not known whether they exist. */
  unknown?: ReadonlySet<KubeObject>;
  missing?: MissingPrerequisites | undefined;
  /** What admission reads. Without it, that is among `objects`. */
  policies?: LivePolicies | undefined;
  skipped: Skipped[];
  kubeVersion?: string | undefined;
  /** The cluster's built-in schemas, if its version is not bundled. */
  schemas?: Bundle | undefined;
  apiVersions?: readonly string[] | undefined;
}

/** The apps' cluster, or else the saved state at the path `live`. */
export async function openLiveState(
  all: readonly AppAndLock[],
  live: string | undefined,
  connections: Connections,
  run: Run,
): Promise<LiveState> {
  if (live === undefined) return clusterState(await connections.for(all));
  const saved = await (await import('./snapshot/saved.ts')).openSaved(live, all, run);
  if (Array.isArray(saved)) {
    const skipped =
      saved.length > 0 ? [] : [{ file: live, reason: 'it holds no object, so every object shows as new' }];
    return fixedState(saved, soleNamespaceOf(saved), skipped);
  }
  expectIdentity(all, saved.identity, 'check that the snapshot is of this environment');
  return saved.state;
}

/** With `confinedTo`, the search for objects to prune stays within those namespaces. */
export function clusterState(cluster: Cluster, confinedTo?: readonly string[]): LiveState {
  return {
    cluster,
    namespace: cluster.namespace,
    async capabilities() {
      const [kubeVersion, apiVersions] = await Promise.all([cluster.version(), cluster.watchableApis()]);
      return { kubeVersion, apiVersions };
    },
    applications: async (apps) => (await (await import('./related.ts')).readArgocd(cluster, apps)).objects,
    async read(wanted, apps) {
      const [{ readLive }, related, { readSecretHolders, readTracked }] = await Promise.all([
        import('./counterparts.ts'),
        import('./related.ts'),
        import('./tracked.ts'),
      ]);
      const { readArgocd, readCrds, readMissingPrerequisites, readPortHolders, readStorageClasses } = related;
      const { readPolicies } = await import('./policies.ts');
      const namespaces = confinedTo ?? [...new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? []))];
      const custom = wanted.filter(({ apiVersion }) => !loadCatalog().isBuiltInGroup(groupOf(apiVersion)));
      const [kubeVersion, apiVersions, counterparts, crds, argocd, tracked, missing, classes, policies] =
        await Promise.all([
          cluster.version(),
          cluster.apiVersions(),
          readLive(cluster, wanted),
          readCrds(cluster, custom),
          readArgocd(cluster, apps),
          readTracked(cluster, { apps, namespaces, confined: confinedTo !== undefined }),
          readMissingPrerequisites(cluster, wanted, namespaces),
          readStorageClasses(cluster, wanted),
          readPolicies(cluster, wanted, namespaces, confinedTo !== undefined),
        ]);
      const holders = await readPortHolders(cluster, wanted, tracked.objects);
      const secretHolders = await readSecretHolders(cluster, tracked.objects, counterparts);
      const published =
        loadCatalog(kubeVersion).unbundled && (await (await import('./schemas.ts')).readSchemas(cluster));
      return {
        objects: [
          ...tracked.objects,
          ...holders,
          ...secretHolders.filter(isSecret),
          ...argocd.objects,
          ...missing.existing,
          ...crds,
          ...classes,
          ...counterparts,
        ],
        secretHolders: secretHolders.filter((it) => !isSecret(it)),
        missing,
        policies,
        skipped: [...argocd.skipped, ...tracked.skipped, ...(published?.skipped ?? [])],
        kubeVersion,
        schemas: published?.schemas,
        apiVersions,
      };
    },
  };
}

/** These objects are the whole cluster. */
export function fixedState(objects: KubeObject[], namespace = 'default', skipped: Skipped[] = []): LiveState {
  return { namespace, applications: async () => objects, read: async () => ({ objects, skipped }) };
}

/** If all saved objects are in one namespace, that is the default for objects that name none. */
function soleNamespaceOf(saved: readonly KubeObject[]): string | undefined {
  const [first, ...others] = new Set(saved.flatMap(({ metadata }) => metadata.namespace ?? []));
  return others.length === 0 ? first : undefined;
}
