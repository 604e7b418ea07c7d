// Stands in for the controllers and nodes that the cluster lacks, since a wave or a hook waits for what they report.
import type { KubeObject } from '../../../src/kube/object.ts';
import { podPathOf } from '../../../src/kube/workload.ts';
import { mapsAt, textAt, valueAt } from '../../../src/util/field-path.ts';
import type { JsonObject } from '../../../src/util/json.ts';
import type { ObjectClient } from '../../lib/object-client.ts';

/** Gives an object the status that it would reach. False if it would never get there as things stand. */
export async function makeHealthy(client: ObjectClient, object: KubeObject): Promise<boolean> {
  for (const needed of needsOf(object)) if (!(await client.get(needed))) return false;
  if (object.kind === 'PersistentVolumeClaim' && (await lacksConsumer(client, object))) return false;
  if (valueAt(object, ['spec', 'paused']) === true) return false;
  const status = healthyStatus(object);
  if (status) await client.patch(object, { status }, 'status');
  return true;
}

/** What a pod cannot start without. */
function needsOf(workload: KubeObject): KubeObject[] {
  const path = podPathOf(workload);
  if (!path) return [];
  const pod = valueAt(workload, [...path, 'spec']);
  const containers = [...mapsAt(pod, 'containers'), ...mapsAt(pod, 'initContainers')];
  const sources = [
    ...mapsAt(pod, 'volumes'),
    ...containers.flatMap((it) => mapsAt(it, 'envFrom')),
    ...containers.flatMap((it) => mapsAt(it, 'env').map(({ valueFrom }) => valueFrom)),
  ];
  const named = (kind: string, key: string, ...fields: string[]): string[][] =>
    sources
      .flatMap((source) => fields.map((field) => valueAt(source, [field])))
      .filter((reference) => valueAt(reference, ['optional']) !== true)
      .map((reference) => [kind, textAt(reference, key)]);
  return [
    ...named('ConfigMap', 'name', 'configMap', 'configMapRef', 'configMapKeyRef'),
    ...named('Secret', 'name', 'secretRef', 'secretKeyRef'),
    ...named('Secret', 'secretName', 'secret'),
    ...named('PersistentVolumeClaim', 'claimName', 'persistentVolumeClaim'),
    ['ServiceAccount', textAt(pod, 'serviceAccountName').replace(/^default$/, '')],
  ].flatMap(([kind, name]) =>
    name ? { apiVersion: 'v1', kind: kind!, metadata: { name, namespace: workload.metadata.namespace! } } : [],
  );
}

async function lacksConsumer(client: ObjectClient, claim: KubeObject): Promise<boolean> {
  const name = textAt(claim, 'spec', 'storageClassName');
  const storageClass =
    name && (await client.get({ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name } }));
  if (!storageClass || storageClass.volumeBindingMode !== 'WaitForFirstConsumer') return false;
  const { namespace } = claim.metadata;
  const workloads = await Promise.all([
    client.list('apps/v1', 'Deployment', namespace),
    client.list('apps/v1', 'StatefulSet', namespace),
    client.list('batch/v1', 'Job', namespace),
  ]);
  const needs = workloads.flat().flatMap(needsOf);
  return !needs.some(({ kind, metadata }) => kind === claim.kind && metadata.name === claim.metadata.name);
}

function healthyStatus(object: KubeObject): JsonObject | undefined {
  const observedGeneration = object.metadata.generation ?? 1;
  const replicas = valueAt(object, ['spec', 'replicas']) ?? 1;
  const ready = {
    observedGeneration,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: replicas,
    availableReplicas: replicas,
  };
  const now = textAt(object, 'metadata', 'creationTimestamp');
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  return {
    Deployment: ready,
    StatefulSet: { ...ready, currentReplicas: replicas },
    DaemonSet: { observedGeneration },
    PodDisruptionBudget: { observedGeneration, conditions: [] },
    Job: { startTime: now, completionTime: now, succeeded: 1, conditions },
    Pod: { phase: 'Succeeded' },
    PersistentVolumeClaim: { phase: 'Bound' },
  }[object.kind];
}
