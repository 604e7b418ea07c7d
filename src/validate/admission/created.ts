// What the controllers make from a workload. Each object has to pass admission by itself.
import { groupKindOf, type KubeObject, type Metadata } from '../../kube/object.ts';
import { podPathOf } from '../../kube/workload.ts';
import { mapsAt, textAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { flatMap } from '../../util/group.ts';
import { isObject, own, type Json, type JsonObject } from '../../util/json.ts';
import type { AdmissionRequest } from './request.ts';

export interface Created extends NonNullable<AdmissionRequest['created']> {
  object: KubeObject;
}

export const CREATED_TYPES = [
  { apiVersion: 'v1', kind: 'Pod' },
  { apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
  { apiVersion: 'apps/v1', kind: 'ReplicaSet' },
  { apiVersion: 'batch/v1', kind: 'Job' },
];

/** Stands for the hash or the random letters that a controller puts in a name. */
const SUFFIX = 'bcdfg';

export const jobLabels = (name: string): Record<string, string> => ({
  'batch.kubernetes.io/controller-uid': SUFFIX,
  'batch.kubernetes.io/job-name': name,
  'controller-uid': SUFFIX,
  'job-name': name,
});

/** The labels that each controller adds to its pods, from the name of their owner. */
const POD_LABELS: Record<string, (name: string) => Record<string, string>> = {
  DaemonSet: () => ({ 'controller-revision-hash': SUFFIX, 'pod-template-generation': '1' }),
  Job: jobLabels,
  StatefulSet: (name) => ({
    'apps.kubernetes.io/pod-index': '0',
    'controller-revision-hash': `${name}-${SUFFIX}`,
    'statefulset.kubernetes.io/pod-name': `${name}-0`,
  }),
};

export function isWorkload(object: KubeObject): boolean {
  return (podPathOf(object)?.length ?? 0) > 0 || groupKindOf(object) === 'Rollout.argoproj.io';
}

/** One of each kind of object that comes from this one, directly or not. */
export function createdBy(owner: KubeObject): Created[] {
  return flatMap(childrenOf(owner), (child) => [
    child,
    ...createdBy(child.object).map(({ object, noun, count, source }) => ({
      object,
      noun,
      count: count * child.count,
      source: (path: FieldPath) => child.source(source(path)),
    })),
  ]);
}

function childrenOf(owner: KubeObject): Created[] {
  if (groupKindOf(owner) === 'Pod') return ephemeralClaims(owner);
  if (!isWorkload(owner) || !isObject(owner.spec)) return [];
  if (owner.kind === 'CronJob') return [fromTemplate(owner, 'batch/v1', 'Job', ['spec', 'jobTemplate'], 1)];
  if (!isObject(owner.spec.template)) return [];
  if (owner.kind === 'Deployment' || owner.kind === 'Rollout') return [replicaSetOf(owner, owner.spec)];

  const pod = fromTemplate(owner, 'v1', 'Pod', ['spec', 'template'], replicasOf(owner));
  const { metadata } = pod.object;
  metadata.generateName = `${nameOf(owner)}-`;
  metadata.name = generatedName(metadata.generateName);
  metadata.labels = { ...metadata.labels, ...own(POD_LABELS, owner.kind)?.(nameOf(owner)) };
  return owner.kind === 'StatefulSet' ? withClaims(pod, owner) : [pod];
}

/** A DaemonSet counts as one pod, since its nodes are not known. */
function replicasOf(owner: KubeObject): number {
  const count = (key: string, otherwise: number): number => {
    const value = valueAt(owner, ['spec', key]);
    return typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : otherwise;
  };
  return owner.kind === 'Job'
    ? Math.min(count('parallelism', 1), count('completions', Infinity))
    : count('replicas', 1);
}

/** A StatefulSet's claims outlive its pods, so it makes new ones only for further replicas. */
export function isClaimOf(existing: KubeObject, { object, created }: AdmissionRequest): boolean {
  const isKept = created?.noun === 'claims' && !object.metadata.ownerReferences;
  return isKept && created.count <= replicasOf(existing);
}

/** At most 63 characters. Upstream: SimpleNameGenerator. */
export function generatedName(prefix: string): string {
  return prefix.slice(0, 63 - SUFFIX.length) + SUFFIX;
}

function nameOf({ metadata }: KubeObject): string {
  return metadata.name ?? generatedName(metadata.generateName ?? '');
}

function fromTemplate(owner: KubeObject, apiVersion: string, kind: string, at: FieldPath, count: number): Created {
  const { labels, annotations } = (valueAt(owner, [...at, 'metadata']) ?? {}) as Metadata;
  const { namespace } = owner.metadata;
  const name = nameOf(owner);
  const metadata: Metadata = {
    name: `${name}-${SUFFIX}`,
    ownerReferences: [
      { apiVersion: owner.apiVersion, kind: owner.kind, name, uid: SUFFIX, controller: true, blockOwnerDeletion: true },
    ],
  };
  if (namespace) metadata.namespace = namespace;
  if (labels) metadata.labels = labels;
  if (annotations) metadata.annotations = annotations;
  return {
    object: { apiVersion, kind, metadata, spec: valueAt(owner, [...at, 'spec']) ?? {} },
    noun: { Pod: 'pods', PersistentVolumeClaim: 'claims' }[kind] ?? `${kind}s`,
    count,
    source: (path) => [...at, ...path],
  };
}

/** It has the labels of the pod template, and the annotations of the Deployment. */
function replicaSetOf(owner: KubeObject, { replicas = 1, selector = {}, template }: JsonObject): Created {
  const { object, noun, count, source } = fromTemplate(owner, 'apps/v1', 'ReplicaSet', ['spec', 'template'], 1);
  const { metadata } = object;
  // In Node 20, a spread that more keys follow is several times slower than Object.assign.
  const labels = (metadata.labels = Object.assign({}, metadata.labels, { 'pod-template-hash': SUFFIX }));
  metadata.annotations = Object.assign({}, owner.metadata.annotations, { 'deployment.kubernetes.io/revision': '1' });
  const pod = template as JsonObject;
  object.spec = { replicas, selector, template: { ...pod, metadata: Object.assign({}, pod.metadata, { labels }) } };
  return { object, noun, count, source: (path) => (path[1] === 'labels' ? source(path) : path) };
}

/** A StatefulSet makes the claims first. Each takes the place of a volume with its name. */
function withClaims(pod: Created, owner: KubeObject): Created[] {
  const podName = `${nameOf(owner)}-0`;
  const names = mapsAt(owner, 'spec', 'volumeClaimTemplates').map((it) => textAt(it, 'metadata', 'name'));
  const claims = names.map((name, index) => {
    const claim = fromTemplate(
      owner,
      'v1',
      'PersistentVolumeClaim',
      ['spec', 'volumeClaimTemplates', index],
      pod.count,
    );
    const { ownerReferences: _owners, ...metadata } = claim.object.metadata;
    const labels = { ...metadata.labels, ...(valueAt(owner, ['spec', 'selector', 'matchLabels']) as object) };
    claim.object.metadata = { ...metadata, name: `${name}-${podName}`, labels };
    return claim;
  });
  const volumeFor = (name: string): Json => ({ name, persistentVolumeClaim: { claimName: `${name}-${podName}` } });
  const written = new Map<string, Json>(mapsAt(pod.object, 'spec', 'volumes').map((it) => [textAt(it, 'name'), it]));
  for (const name of names) written.set(name, volumeFor(name));
  pod.object.metadata.name = podName;
  pod.object.spec = { ...(pod.object.spec as JsonObject), volumes: [...written.values()] };
  return [...claims, pod];
}

function ephemeralClaims(pod: KubeObject): Created[] {
  const volumes = mapsAt(pod, 'spec', 'volumes');
  if (!volumes.some(({ ephemeral }) => ephemeral)) return [];
  return volumes.flatMap(({ ephemeral }, index) => {
    const at = ['spec', 'volumes', index, 'ephemeral', 'volumeClaimTemplate'];
    return ephemeral ? fromTemplate(pod, 'v1', 'PersistentVolumeClaim', at, 1) : [];
  });
}
