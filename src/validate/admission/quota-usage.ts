// What one object counts for in a ResourceQuota. Upstream: the evaluators in pkg/quota/v1/evaluator/core.
import { annotationOf, groupKindOf, groupOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import { mapsAt, textAt, textsAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { own, type JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { isHugePages } from '../rules/resource-names.ts';
import { amountsAt, containersIn, largestShare, ONE, podTotal, type Amounts, type Side } from './amounts.ts';
import { pluralOf } from './matching.ts';
import type { AdmissionRequest } from './request.ts';

/** These are also counted without the prefix `count/`. */
const COUNTED = ['configmaps', 'persistentvolumeclaims', 'pods', 'replicationcontrollers', 'secrets', 'services'];
const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];
const SIDES: Side[] = ['requests', 'limits'];

/** Whether a quota limits something that objects of this type use. */
export function isCounted(quota: KubeObject, request: AdmissionRequest): boolean {
  return resourcesFor(quota, request).length > 0;
}

/** What an object uses of the resources that a quota limits. Empty if the quota's scopes leave it out. */
export function usageIn(quota: KubeObject, request: AdmissionRequest): Amounts {
  const { object } = request;
  const resources = resourcesFor(quota, request);
  const usage: Amounts = new Map();
  if (resources.length === 0 || !isInScope(quota, object)) return usage;
  const amountOf = own(AMOUNTS, groupKindOf(object))?.(object);
  for (const name of resources) {
    const amount = isCount(name) ? ONE : amountOf?.(name);
    if (amount !== undefined) usage.set(name, amount);
  }
  return usage;
}

function isCount(resource: string): boolean {
  return resource.startsWith('count/') || COUNTED.includes(resource);
}

const resourcesByType = new WeakMap<KubeObject, Map<string, string[]>>();

/** Upstream: each evaluator's MatchingResources. */
function resourcesFor(quota: KubeObject, request: AdmissionRequest): string[] {
  if (!resourcesByType.has(quota)) resourcesByType.set(quota, new Map());
  const [known, type] = [resourcesByType.get(quota)!, groupKindOf(request.object)];
  if (!known.has(type)) {
    const [plural, group] = [pluralOf(request), groupOf(request.object.apiVersion)];
    const counts = group === '' ? [plural, `count/${plural}`] : [`count/${plural}.${group}`];
    const names = [...amountsAt(quota, 'spec', 'hard').keys()];
    known.set(
      type,
      names.filter((name) => (isCount(name) ? counts.includes(name) : type === userOf(name))),
    );
  }
  return known.get(type)!;
}

function userOf(resource: string): string {
  if (resource.startsWith('services.')) return 'Service';
  return resource === 'requests.storage' || resource.includes('.storageclass.') ? 'PersistentVolumeClaim' : 'Pod';
}

/** By kind, what an object uses of each resource that is no count. */
const AMOUNTS: Record<string, (object: KubeObject) => (resource: string) => bigint | undefined> = {
  Pod: podUsage,
  Service: (service) => (resource) => serviceUsage(service).get(resource),
  PersistentVolumeClaim: (claim) => (resource) => claimUsage(claim).get(resource),
};

function podUsage(pod: KubeObject): (resource: string) => bigint | undefined {
  const totals: Partial<Record<Side, Amounts>> = {};
  return (resource) => {
    const [side, name] = sideAndName(resource);
    // An extended resource can be limited only as a request.
    const isKnown = COMPUTE.includes(name) || resource.startsWith('requests.') || isHugePages(resource);
    return isKnown ? (totals[side] ??= podTotal(pod, side)).get(name) : undefined;
  };
}

/** The server gives each of its ports a node port. */
export function allocatesNodePorts(service: KubeObject): boolean {
  const type = textAt(service, 'spec', 'type');
  return (
    type === 'NodePort' ||
    (type === 'LoadBalancer' && valueAt(service, ['spec', 'allocateLoadBalancerNodePorts']) !== false)
  );
}

function serviceUsage(service: KubeObject): Amounts {
  const type = textAt(service, 'spec', 'type');
  if (type !== 'NodePort' && type !== 'LoadBalancer') return new Map();
  const allocates = allocatesNodePorts(service);
  const ports = mapsAt(service, 'spec', 'ports').filter(({ nodePort }) => allocates || nodePort);
  return new Map([
    ['services.nodeports', BigInt(ports.length) * ONE],
    ['services.loadbalancers', type === 'LoadBalancer' ? ONE : 0n],
  ]);
}

function claimUsage(claim: KubeObject): Amounts {
  const requested = amountsAt(claim, 'spec', 'resources', 'requests').get('storage') ?? 0n;
  const bytes = ((requested + ONE - 1n) / ONE) * ONE;
  const name =
    annotationOf(claim, 'volume.beta.kubernetes.io/storage-class') ?? textAt(claim, 'spec', 'storageClassName');
  return new Map([
    ['requests.storage', bytes],
    [`${name}.storageclass.storage.k8s.io/requests.storage`, bytes],
    [`${name}.storageclass.storage.k8s.io/persistentvolumeclaims`, ONE],
  ]);
}

/** The field that makes an object use a quota's resource. */
export function sourceOfUsage(object: KubeObject, resource: string): FieldPath {
  if (resource.endsWith('requests.storage')) return ['spec', 'resources', 'requests', 'storage'];
  if (resource.startsWith('services.')) return ['spec', 'type'];
  if (object.kind !== 'Pod' || resource === 'pods' || resource.startsWith('count/')) return ['metadata', 'name'];
  return largestShare(object, ...sideAndName(resource));
}

const sideAndName = memoised((resource: string): [Side, string] => [
  resource.startsWith('limits.') ? 'limits' : 'requests',
  resource.replace(/^(requests|limits)\./, ''),
]);

/** A quota on cpu or memory makes every container state its amount. Upstream: podEvaluator.Constraints. */
export function unstatedAmounts(quota: KubeObject, request: AdmissionRequest): { reason: string; path: FieldPath }[] {
  const pod = request.object;
  if (!isInScope(quota, pod) || SIDES.some((side) => valueAt(pod, ['spec', 'resources', side]))) return [];
  const required = resourcesFor(quota, request)
    .map(sideAndName)
    .filter(([, name]) => name === 'cpu' || name === 'memory');
  return containersIn(pod).flatMap(({ container, path }) => {
    const missing = required.filter((steps) => valueAt(container, ['resources', ...steps]) === undefined);
    if (missing.length === 0) return [];
    const names = [...new Set(missing.map((steps) => steps.join('.')))].join(', ');
    return {
      reason: `the container ${textAt(container, 'name')} must state ${names}`,
      path: [...path, 'resources', ...missing[0]!],
    };
  });
}

function isInScope(quota: KubeObject, object: KubeObject): boolean {
  if (!textsAt(quota, 'spec', 'scopes')[0] && !valueAt(quota, ['spec', 'scopeSelector'])) return true;
  const scopes: JsonObject[] = [
    ...textsAt(quota, 'spec', 'scopes').map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...mapsAt(quota, 'spec', 'scopeSelector', 'matchExpressions'),
  ];
  return scopes.every((scope) => matchesScope(scope, object));
}

/** Upstream: podMatchesScopeFunc and pvcMatchesScopeFunc. */
function matchesScope(scope: JsonObject, object: KubeObject): boolean {
  const selects = (key: string): boolean => {
    const name = textAt(object, 'spec', key);
    return unmetKey({ matchExpressions: [{ ...scope, key }] }, name ? { [key]: name } : {}) === undefined;
  };
  if (scope.scopeName === 'VolumeAttributesClass')
    return groupKindOf(object) === 'PersistentVolumeClaim' && selects('volumeAttributesClassName');
  if (groupKindOf(object) !== 'Pod') return false;
  switch (scope.scopeName) {
    case 'Terminating':
    case 'NotTerminating':
      return (valueAt(object, ['spec', 'activeDeadlineSeconds']) !== undefined) === (scope.scopeName === 'Terminating');
    case 'BestEffort':
    case 'NotBestEffort':
      return isBestEffort(object) === (scope.scopeName === 'BestEffort');
    case 'PriorityClass':
      return selects('priorityClassName');
    default:
      return scope.scopeName === 'CrossNamespacePodAffinity' && looksAtOtherNamespaces(object);
  }
}

function isBestEffort(pod: KubeObject): boolean {
  return SIDES.map((side) => podTotal(pod, side)).every((total) => !total.get('cpu') && !total.get('memory'));
}

function looksAtOtherNamespaces(pod: KubeObject): boolean {
  return ['podAffinity', 'podAntiAffinity']
    .flatMap((type) => [
      ...mapsAt(pod, 'spec', 'affinity', type, 'requiredDuringSchedulingIgnoredDuringExecution'),
      ...mapsAt(pod, 'spec', 'affinity', type, 'preferredDuringSchedulingIgnoredDuringExecution').map(
        (it) => it.podAffinityTerm,
      ),
    ])
    .some((term) => (valueAt(term, ['namespaces']) ?? valueAt(term, ['namespaceSelector'])) !== undefined);
}
