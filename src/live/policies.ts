// Reads what admission depends on. What may not be read is named, and is never taken for absent.
import type { Cluster } from '../cluster/cluster.ts';
import type { Resource } from '../cluster/discovery.ts';
import { unlessRefused } from '../cluster/errors.ts';
import { isPathSegment } from '../cluster/paths.ts';
import { groupKindOf, groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import { unmetKey } from '../kube/selector.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isObject } from '../util/json.ts';
import {
  engineOf,
  isPolicy,
  parameterKey,
  Policies,
  VALIDATING_BINDING,
  VALIDATING_POLICY,
} from '../validate/admission/policies.ts';
import type { PartialRead } from './related.ts';

/** Live workloads, with the policies and parameters of their namespaces. */
export type WorkloadsRead = PartialRead & Partial<Pick<LivePolicies, 'complete'>>;

export interface LivePolicies {
  /** Policies, their parameters, and the Namespaces of the wanted objects. */
  objects: KubeObject[];
  /** The parameters that were looked for, by `parameterKey`. */
  complete: string[];
  /** What could not be read. */
  gaps: string[];
  /** The workloads that a changed policy will meet, in these namespaces or else in all. A snapshot has none. */
  workloads?(namespaces: readonly string[] | undefined): Promise<WorkloadsRead>;
}

const ADMISSION = 'admissionregistration.k8s.io/v1';
const IN_NAMESPACES = ['v1 LimitRange', 'v1 ResourceQuota'];
const CLUSTER_WIDE = [
  'ValidatingAdmissionPolicy',
  'ValidatingAdmissionPolicyBinding',
  'MutatingAdmissionPolicy',
  'MutatingAdmissionPolicyBinding',
  'ValidatingWebhookConfiguration',
  'MutatingWebhookConfiguration',
].map((kind) => `${ADMISSION} ${kind}`);
/** One of each may be the default, which a policy then sees in a claim or a pod. */
const CLASSES = ['storage.k8s.io/v1 StorageClass', 'scheduling.k8s.io/v1 PriorityClass'];
const WORKLOADS = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => `apps/v1 ${kind}`),
  'batch/v1 CronJob',
  'v1 ReplicationController',
  'argoproj.io/v1alpha1 Rollout',
];

/** With `confined`, nothing outside the namespaces is read. */
export async function readPolicies(
  cluster: Cluster,
  wanted: readonly KubeObject[],
  namespaces: readonly string[],
  confined: boolean,
): Promise<LivePolicies> {
  const reader = new Reader(cluster);
  const [local, global] = await Promise.all([
    reader.localPolicies(namespaces),
    confined ? [] : reader.clusterPolicies(),
  ]);
  const known = new Policies([...local, ...global, ...wanted.filter(isPolicy)]);
  const seesDefaults = !confined && known.list('ResourceQuota').length + known.list(VALIDATING_BINDING).length > 0;
  const [classes, parameters] = await Promise.all([
    reader.list(seesDefaults ? CLASSES : []),
    confined ? [] : reader.parameters(known, namespaces),
  ]);

  async function workloads(within: readonly string[] | undefined): Promise<WorkloadsRead> {
    const more = new Reader(cluster);
    const found = (await more.list(WORKLOADS, within)).filter(({ metadata }) => !metadata.ownerReferences);
    const further = [...new Set(found.map(({ metadata }) => metadata.namespace!))].filter(
      (it) => !namespaces.includes(it),
    );
    const around = await Promise.all([more.localPolicies(further), more.parameters(known, further)]);
    return {
      objects: [...found, ...around.flat()],
      complete: [...more.complete],
      skipped: more.gaps('the changed policies were not held against').map((reason) => ({ reason })),
    };
  }
  return {
    objects: [...local, ...global, ...classes, ...parameters],
    complete: [...reader.complete].sort(),
    gaps: reader.gaps('admission was checked without'),
    ...(!confined && { workloads }),
  };
}

/** Kept for each connection, since a review needs the same lists for every app. */
const answers = new WeakMap<Cluster, Map<string, Promise<KubeObject[] | undefined>>>();

class Reader {
  readonly complete = new Set<string>();
  readonly #cluster: Cluster;
  readonly #refused = new Set<string>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    if (!answers.has(cluster)) answers.set(cluster, new Map());
  }

  gaps(consequence: string): string[] {
    const kinds = [...this.#refused].sort().join(', ');
    return kinds ? [`${consequence} what could not be read: ${kinds}`] : [];
  }

  /** Each type is `API_VERSION KIND`. One that the cluster does not serve has no objects. */
  async list(types: readonly string[], namespaces?: readonly string[]): Promise<KubeObject[]> {
    const lists = types.flatMap((type) =>
      (namespaces ?? [undefined]).map(async (namespace) => {
        const resource = await this.#resource(...(type.split(' ') as [string, string]));
        return (resource && (await this.#read(resource, namespace))) ?? [];
      }),
    );
    return (await Promise.all(lists)).flat();
  }

  async localPolicies(all: readonly string[]): Promise<KubeObject[]> {
    const names = all.filter((name) => typeof name === 'string' && isPathSegment(name));
    const resource = await this.#resource('v1', 'Namespace');
    const namespaces = names.map(async (name) => (resource && (await this.#read(resource, undefined, name))) ?? []);
    return (await Promise.all([...namespaces, this.list(IN_NAMESPACES, names)])).flat();
  }

  async clusterPolicies(): Promise<KubeObject[]> {
    const hasEngine = (await this.#cluster.apiVersions()).some((it) => /(kyverno\.io|gatekeeper\.sh)\//.test(it));
    const engines = hasEngine ? (await this.#cluster.listableResources()).resources.filter(engineOf) : [];
    return this.list([...CLUSTER_WIDE, ...engines.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`)]);
  }

  /** What the bindings refer to for objects in these namespaces. A Secret is not read for this. */
  async parameters(known: Policies, namespaces: readonly string[]): Promise<KubeObject[]> {
    const reads = known.list(VALIDATING_BINDING).map(async (binding) => {
      const policy = known.get(VALIDATING_POLICY, textAt(binding, 'spec', 'policyName'));
      const [type, ref] = [valueAt(policy, ['spec', 'paramKind']), valueAt(binding, ['spec', 'paramRef'])];
      if (!isObject(type) || !isObject(ref) || isSecret(type)) return [];
      const resource = await this.#resource(textAt(type, 'apiVersion'), textAt(type, 'kind'));
      if (!resource) return [];
      const stated = textAt(ref, 'namespace');
      const places = resource.namespaced ? (stated ? [stated] : namespaces).filter(isPathSegment) : [undefined];
      const found = places.map(async (namespace) => {
        const objects = await this.#read(resource, namespace, textAt(ref, 'name') || undefined);
        if (objects) this.complete.add(parameterKey(groupKindOf(resource), namespace ?? '', ref));
        return objects?.filter(({ metadata }) => unmetKey(ref.selector, metadata.labels) === undefined) ?? [];
      });
      return (await Promise.all(found)).flat();
    });
    return (await Promise.all(reads)).flat();
  }

  async #resource(apiVersion: string, kind: string): Promise<Resource | undefined> {
    // A gateway that lists only the core API does not say whether the kind is served.
    const isListed = !groupOf(apiVersion) || (await this.#cluster.apiVersions()).some(groupOf);
    const answer = isListed
      ? await unlessRefused(this.#cluster.resourceInAnyVersion(apiVersion, kind).then((it) => ({ it })))
      : undefined;
    if (!answer) this.#refused.add(kind);
    return answer?.it;
  }

  /** The one object with that name, or else all. Undefined if the server would not say. */
  async #read(resource: Resource, namespace: string | undefined, name?: string): Promise<KubeObject[] | undefined> {
    const cache = answers.get(this.#cluster)!;
    const key = `${groupKindOf(resource)}/${namespace}/${name}`;
    if (!cache.has(key)) {
      const read =
        name === undefined
          ? this.#cluster.list(resource, { namespace })
          : this.#cluster.get(resource, name, namespace).then((object) => (object ? [object] : []));
      cache.set(key, unlessRefused(read));
    }
    const objects = await cache.get(key);
    if (!objects) this.#refused.add(resource.kind);
    return objects;
  }
}
