import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { unmetKey } from '../../kube/selector.ts';
import { fingerprint } from '../../schema/fingerprint.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { isObject, type JsonObject } from '../../util/json.ts';

const API = 'admissionregistration.k8s.io';

export const VALIDATING_POLICY = `ValidatingAdmissionPolicy.${API}`;
export const VALIDATING_BINDING = `ValidatingAdmissionPolicyBinding.${API}`;
export const MUTATING_POLICY = `MutatingAdmissionPolicy.${API}`;
export const MUTATING_BINDING = `MutatingAdmissionPolicyBinding.${API}`;
export const VALIDATING_WEBHOOKS = `ValidatingWebhookConfiguration.${API}`;
export const MUTATING_WEBHOOKS = `MutatingWebhookConfiguration.${API}`;
export const STORAGE_CLASS = 'StorageClass.storage.k8s.io';
export const PRIORITY_CLASS = 'PriorityClass.scheduling.k8s.io';

const CORE_POLICIES = new Set(['Namespace', 'LimitRange', 'ResourceQuota']);
const EVALUATED = new Set([...CORE_POLICIES, VALIDATING_POLICY, VALIDATING_BINDING]);

/** Admission reads it to judge other objects. A Namespace counts, for its labels. */
export function isPolicy(object: KubeObject): boolean {
  const { apiVersion, kind } = object;
  return apiVersion === 'v1' ? CORE_POLICIES.has(kind) : apiVersion.startsWith(API) || engineOf(object) !== undefined;
}

/** It may be the default, which a policy then sees in a claim or a pod. */
export function isClass(object: KubeObject): boolean {
  return [STORAGE_CLASS, PRIORITY_CLASS].includes(groupKindOf(object));
}

/** keelson can work out what it decides. */
export function isEvaluated(policy: KubeObject): boolean {
  return EVALUATED.has(groupKindOf(policy));
}

/** The program whose policy this is, if it is not Kubernetes itself. */
export function engineOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string | undefined {
  if (apiVersion.includes('kyverno.io/') && /^(Cluster|\w*(Validating|Mutating))?Policy$/.test(kind)) return 'Kyverno';
  return /^(constraints|mutations)\.gatekeeper\.sh\//.test(apiVersion) ? 'Gatekeeper' : undefined;
}

/** The namespace whose objects a policy judges; undefined if it may judge any. */
export function namespaceJudgedBy(policy: KubeObject): string | undefined {
  if (!CORE_POLICIES.has(groupKindOf(policy))) return undefined;
  return (policy.kind === 'Namespace' ? policy.metadata.name : policy.metadata.namespace) ?? '';
}

/** Names what a binding's `paramRef` selects in one namespace. */
export function parameterKey(groupKind: string, namespace: string, { name, selector }: JsonObject): string {
  return `${groupKind}/${namespace}/${typeof name === 'string' && name ? name : fingerprint(selector ?? {})}`;
}

interface Origin {
  /** What the cluster holds before the sync. Without it there is no live state. */
  before?: Policies | 'same' | undefined;
  /** Other apps, which were not all rendered, may put more in the namespaces that are here. */
  hasOtherApps?: boolean;
  /** The parameters that were looked for in the cluster, by `parameterKey`. One that is not here does not exist. */
  complete?: readonly string[] | undefined;
}

/** The objects of one cluster that admission may read: policies, namespaces, and any that could be a parameter. */
export class Policies {
  readonly before: Policies | undefined;
  readonly complete: readonly string[];
  readonly #hasOtherApps: boolean;
  /** By kind, namespace and name. */
  readonly #index = new Map<string, Map<string, Map<string, KubeObject>>>();
  #references: JsonObject[] | undefined;

  /** Of two objects with one identity, the later wins. */
  constructor(objects: readonly KubeObject[], { before, complete = [], hasOtherApps = false }: Origin = {}) {
    this.before = before === 'same' ? this : before;
    this.#hasOtherApps = hasOtherApps;
    this.complete = complete;
    for (const object of objects) {
      const kind = groupKindOf(object);
      const namespace = isClusterWide(kind) ? '' : (object.metadata.namespace ?? '');
      mapIn(mapIn(this.#index, kind), namespace).set(object.metadata.name ?? '', object);
    }
  }

  get(groupKind: string, name: string, namespace = ''): KubeObject | undefined {
    return this.#index.get(groupKind)?.get(namespace)?.get(name);
  }

  /** The objects of a kind in one namespace, or else in all. */
  list(groupKind: string, namespace?: string): KubeObject[] {
    const namespaces = this.#index.get(groupKind);
    if (!namespaces) return [];
    if (namespace !== undefined) return [...(namespaces.get(namespace)?.values() ?? [])];
    return [...namespaces.values()].flatMap((names) => [...names.values()]);
  }

  /** Input that stands alone and creates a namespace is taken to hold all that is in it. */
  holdsAllOf(namespace: string): boolean {
    return !this.before && !this.#hasOtherApps && this.get('Namespace', namespace) !== undefined;
  }

  /** A binding may refer to it. */
  isParameter(object: KubeObject): boolean {
    this.#references ??= this.list(VALIDATING_BINDING).flatMap((binding) => {
      const policy = this.get(VALIDATING_POLICY, textAt(binding, 'spec', 'policyName'));
      const ref = valueAt(binding, ['spec', 'paramRef']);
      return isObject(ref) ? { ...ref, kind: textAt(policy, 'spec', 'paramKind', 'kind') } : [];
    });
    const { name, labels } = object.metadata;
    return this.#references.some(
      (ref) => ref.kind === object.kind && (ref.name ? ref.name === name : !unmetKey(ref.selector, labels)),
    );
  }

  get kinds(): string[] {
    return [...this.#index.keys()];
  }
}

/** Charts often give these a namespace, which the server drops. */
function isClusterWide(groupKind: string): boolean {
  return groupKind === 'Namespace' || groupKind.endsWith(API);
}

function mapIn<T>(maps: Map<string, Map<string, T>>, key: string): Map<string, T> {
  return maps.get(key) ?? maps.set(key, new Map()).get(key)!;
}
