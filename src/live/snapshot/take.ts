import type { Cluster } from '../../cluster/cluster.ts';
import { hasStatus } from '../../cluster/errors.ts';
import { labelledLines, linesLost } from '../../diff/masked.ts';
import { lastApplied } from '../../kube/last-applied.ts';
import { byIdentity, counterpartIn, identityOf, isSecret, type KubeObject } from '../../kube/object.ts';
import type { Bundle } from '../../schema/bundle.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { isCrd } from '../../schema/crd.ts';
import type { Masker } from '../../secrets/masker.ts';
import { findApplication } from '../../sync/application.ts';
import { COMPARE_OPTIONS } from '../../sync/options.ts';
import { hasOwner } from '../../sync/owners.ts';
import { findSettingsMaps, isKeyInUse } from '../../sync/settings.ts';
import { mentionsApp } from '../../sync/tracking.ts';
import { isObject, pick, type JsonObject } from '../../util/json.ts';
import { objectsOf, type RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';
import { clusterState } from '../state.ts';
import { readForSyncs } from '../syncs.ts';
import { readCoverage } from './coverage.ts';
import { SNAPSHOT_KIND, SNAPSHOT_VERSION, type Snapshot } from './file.ts';
import { SYNC_ANNOTATION, withoutSecrets } from './hide.ts';
import { savedPolicies } from './policies.ts';

/** `app` is the name of the Application, if it is not the default. */
export async function takeSnapshot(
  rendered: RenderedApp[],
  cluster: Cluster,
  app: string | undefined,
  run: Run,
): Promise<Snapshot> {
  const { syncs, view } = await readForSyncs(rendered, clusterState(cluster), app, run);
  const wanted = syncs.flatMap(({ parts }) => parts.flatMap(objectsOf));
  const apps = syncs.flatMap(({ name }) => name ?? []);
  const live = byIdentity(view.objects);
  const [identity, covers] = await Promise.all([cluster.identity(), readCoverage(cluster, wanted, live)]);
  await maskLiveSecrets(cluster, covers.namespaces, view.objects, run);

  const crds = view.objects.filter((object) => isCrd(object) && object.spec !== undefined);
  const catalog = loadCatalog(view.kubeVersion, view.schemas).withCrds(crds);
  const desiredFor = new Map<KubeObject, KubeObject | undefined>(
    crds.map((it) => [live.get(identityOf(it))!, undefined]),
  );
  for (const desired of wanted) {
    const counterpart = counterpartIn(live, desired);
    if (counterpart) desiredFor.set(counterpart, desired);
  }
  for (const object of desiredFor.keys()) run.masker.addObject(lastApplied(object) ?? {});
  for (const [object, desired] of run.masker.hasWriteOnly ? desiredFor : []) {
    // A writeOnly value that is no longer set is still live.
    const labelled =
      desired && !isSecret(object) ? labelledLines([object, lastApplied(object) ?? null], '', run.masker) : [];
    run.masker.addValue(linesLost(labelled, desired));
  }
  const objects = Array.from(desiredFor, ([object, desired]) =>
    withoutSecrets(object, desired, catalog.find(object.apiVersion, object.kind), run.masker),
  );
  const policies = savedPolicies(view.policies!, run.masker);
  return {
    kind: SNAPSHOT_KIND,
    version: SNAPSHOT_VERSION,
    cluster: {
      identity,
      kubeVersion: view.kubeVersion!,
      apiVersions: view.apiVersions!.toSorted(),
      namespace: cluster.namespace,
    },
    covers,
    apps: Object.fromEntries(apps.map((name) => [name, trackedBy(name, [...live.values()], run.masker)])),
    argocd: findSettingsMaps(view.objects).map((it) => ({ ...nameOf(it), data: pick(it.data, isKeyInUse) })),
    objects: sorted(objects),
    policies: { ...policies, objects: sorted(policies.objects) },
    gaps: view.skipped.map(({ reason }) => reason),
    ...(view.schemas && { schemas: view.schemas as Bundle & JsonObject }),
  };
}

/** An object may repeat a Secret that the app does not render, or a value that a Secret had when it was last applied. */
async function maskLiveSecrets(cluster: Cluster, namespaces: string[], seen: KubeObject[], run: Run): Promise<void> {
  const resource = await cluster.resource('v1', 'Secret');
  const lists = await Promise.all(
    namespaces.map(async (namespace) => {
      try {
        return resource ? await cluster.list(resource, { namespace, fieldSelector: 'type!=helm.sh/release.v1' }) : [];
      } catch (error) {
        if (hasStatus(error, 403)) return [];
        throw error;
      }
    }),
  );
  for (const secret of [...lists.flat(), ...seen.filter(isSecret)]) {
    // The rest of a service account's Secret is its namespace and the cluster's certificates.
    const isToken = secret.type === 'kubernetes.io/service-account-token';
    run.masker.addObject(isToken ? { ...secret, data: pick(secret.data, (key) => key === 'token') } : secret);
  }
}

/** The tracking labels and annotations of what the app may prune, and its Application's policy. Its source, with any Helm values, is left out. */
function trackedBy(app: string, live: KubeObject[], masker: Masker): KubeObject[] {
  const tracked = live
    .filter((object) => mentionsApp(object, app) && !hasOwner(object))
    .map((object): KubeObject => {
      const { metadata, ...type } = nameOf(object);
      const labels = pick(object.metadata.labels, (_, value) => value === app);
      const annotations = pick(object.metadata.annotations, (key) => SYNC_ANNOTATION.test(key));
      return { ...type, metadata: { ...metadata, labels, annotations } } as KubeObject;
    });
  const application = findApplication(live, app);
  if (!application) return sorted(tracked);
  const { ignoreDifferences = [], syncPolicy, destination } = application.spec as JsonObject;
  const kept = pick(syncPolicy, (key) => ['syncOptions', 'automated', 'managedNamespaceMetadata'].includes(key));
  const annotated = kept.managedNamespaceMetadata;
  if (isObject(annotated) && annotated.annotations)
    kept.managedNamespaceMetadata = { ...annotated, annotations: masker.value(annotated.annotations) };
  const spec = {
    ignoreDifferences,
    syncPolicy: kept,
    destination: pick(destination, (key) => key === 'namespace'),
  };
  const marked = tracked.find((object) => identityOf(object) === identityOf(application));
  const { metadata, ...type } = marked ?? nameOf(application);
  const compared = pick(application.metadata.annotations, (key) => key === COMPARE_OPTIONS);
  const annotations = COMPARE_OPTIONS in compared && { annotations: { ...metadata.annotations, ...compared } };
  const policy = { ...type, metadata: { ...metadata, ...annotations }, spec } as KubeObject;
  return sorted([...tracked.filter((it) => it !== marked), policy]);
}

function nameOf({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: pick(metadata, (key) => key === 'name' || key === 'namespace') };
}

function sorted(objects: KubeObject[]): KubeObject[] {
  return objects.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
}
