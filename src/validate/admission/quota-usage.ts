// What one object counts for in a ResourceQuota. Upstream: the evaluators in pkg/quota/v1/evaluator/core.
import { annotationOf, groupKindOf, groupOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import { mapsAt, textAt, textsAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { isExtendedResource, isHugePages } from '../rules/resource-names.ts';
import { addTo, amountsAt, containersIn, largestShare, ONE, podTotal, type Amounts, type Side } from './amounts.ts';
import { pluralOf } from './matching.ts';
import type { AdmissionRequest } from './request.ts';

/** These are also counted without the prefix `count/`. */
const COUNTED = ['configmaps', 'persistentvolumeclaims', 'pods', 'replicationcontrollers', 'secrets', 'services'];
const COMPUTE = ['cpu', 'memory', 'ephemeral-storage'];
const SIDES: Side[] = ['requests', 'limits'];

/** Empty if the quota's scopes leave the object out. */
export function usageIn(quota: KubeObject, request: AdmissionRequest): Amounts {
  const { object } = request;
  if (!isInScope(quota, object)) return new Map();
  const [plural, group] = [pluralOf(request), groupOf(object.apiVersion)];
  const usage: Amounts = new Map([[`count/${plural}${group && `.${group}`}`, ONE]]);
  if (group !== '') return usage;
  if (COUNTED.includes(plural)) usage.set(plural, ONE);
  if (object.kind === 'Pod') return addTo(usage, podUsage(object));
  if (object.kind === 'Service') return addTo(usage, serviceUsage(object));
  return object.kind === 'PersistentVolumeClaim' ? addTo(usage, claimUsage(object)) : usage;
}

function podUsage(pod: KubeObject): Amounts {
  const usage: Amounts = new Map();
  for (const [name, amount] of podTotal(pod, 'requests')) {
    usage.set(`requests.${name}`, amount);
    if (!isExtendedResource(name) || isHugePages(name)) usage.set(name, amount);
  }
  for (const [name, amount] of podTotal(pod, 'limits')) if (COMPUTE.includes(name)) usage.set(`limits.${name}`, amount);
  return usage;
}

function serviceUsage(service: KubeObject): Amounts {
  const type = textAt(service, 'spec', 'type');
  if (type !== 'NodePort' && type !== 'LoadBalancer') return new Map();
  const allocates = type === 'NodePort' || valueAt(service, ['spec', 'allocateLoadBalancerNodePorts']) !== false;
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

function sideAndName(resource: string): [Side, string] {
  return [resource.startsWith('limits.') ? 'limits' : 'requests', resource.replace(/^(requests|limits)\./, '')];
}

/** A quota on cpu or memory makes every container state its amount. Upstream: podEvaluator.Constraints. */
export function unstatedAmounts(quota: KubeObject, pod: KubeObject): { reason: string; path: FieldPath }[] {
  if (!isInScope(quota, pod) || SIDES.some((side) => amountsAt(pod, 'spec', 'resources', side).size > 0)) return [];
  const required = [...amountsAt(quota, 'spec', 'hard').keys()]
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
