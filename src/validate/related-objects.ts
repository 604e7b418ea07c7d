import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { podPathOf } from '../kube/workload.ts';
import { ignoredPointers, isCreateOnce, isPartial } from '../sync/ownership.ts';
import { append, groupBy } from '../util/group.ts';
import { isObject } from '../util/json.ts';
import { Field } from './rules/field.ts';

/** The objects that are rendered together, indexed by name and by pod label on first use. */
export class RelatedObjects {
  readonly #objects: readonly KubeObject[];
  readonly #keys = new Map<Field, Set<string>>();
  #byName: Map<string, Field[]> | undefined;
  #pods: Pods | undefined;
  #autoscalers: Map<string, Autoscaler[]> | undefined;
  #nodePorts: Map<number, Field[]> | undefined;

  constructor(objects: readonly KubeObject[]) {
    this.#objects = objects;
  }

  get hasPods(): boolean {
    return (this.#pods ??= podsIn(this.#roots())).all.length > 0;
  }

  /** The object that a field names, in the namespace of the field's own object. */
  find(groupKind: string, name: Field): Field | undefined {
    this.#byName ??= groupBy(
      this.#roots(),
      ({ context: { object } }) => `${groupKindOf(object)}/${object.metadata.name}`,
    );
    return this.#byName.get(`${groupKind}/${name.text}`)?.find((candidate) => shareNamespace(candidate, name));
  }

  podsSelectedBy(selector: Field): Field[] {
    const { all, byLabel } = (this.#pods ??= podsIn(this.#roots()));
    const labels = selector.entries.filter(({ name }) => !CONTROLLER_LABEL.test(name));
    let fewest = all;
    for (const { name, text } of labels) {
      const labelled = byLabel.get(name)?.get(text) ?? [];
      if (labelled.length < fewest.length) fewest = labelled;
    }
    return fewest.filter(
      (pod) =>
        shareNamespace(pod, selector) &&
        labels.every((label) => pod.at('metadata', 'labels', label.name).text === label.text),
    );
  }

  /** Undefined if the object is not rendered here, or someone else may add keys to it. */
  keysOf(kind: 'ConfigMap' | 'Secret', name: Field): ReadonlySet<string> | undefined {
    const root = this.find(kind, name);
    if (!root) return undefined;
    const { object } = root.context;
    if (
      isCreateOnce(object) ||
      ignoredPointers(object).length > 0 ||
      object.type === 'kubernetes.io/service-account-token'
    )
      return undefined;
    if (!this.#keys.has(root)) {
      this.#keys.set(
        root,
        new Set(['data', 'stringData', 'binaryData'].flatMap((map) => root.at(map).entries.map((key) => key.name))),
      );
    }
    // An empty one is a placeholder, such as an injector of CA bundles fills.
    return this.#keys.get(root)!.size > 0 ? this.#keys.get(root) : undefined;
  }

  /** The HorizontalPodAutoscaler, or KEDA's ScaledObject, that scales a workload. */
  autoscalerOf(workload: Field): Autoscaler | undefined {
    const all = (): Field[] => this.#roots(['HorizontalPodAutoscaler.autoscaling', 'ScaledObject.keda.sh']);
    this.#autoscalers ??= groupBy(all().map(toAutoscaler), ({ target }) => targetKey(target));
    const { kind, metadata } = workload.context.object;
    return this.#autoscalers.get(`${kind}/${metadata.name}`)?.find(({ target }) => shareNamespace(target, workload));
  }

  firstServiceOn(nodePort: number): KubeObject | undefined {
    this.#nodePorts ??= groupBy(this.#roots(['Service']).flatMap(nodePortsOf), (port) => port.number!);
    return this.#nodePorts.get(nodePort)?.[0]?.context.object;
  }

  #roots(groupKinds?: readonly string[]): Field[] {
    return this.#objects
      .filter((it) => (!groupKinds || groupKinds.includes(groupKindOf(it))) && !isPartial(it))
      .map((object) => new Field(object, { object, minor: Infinity }));
  }
}

interface Autoscaler {
  object: KubeObject;
  target: Field;
  min: number;
  max: number;
}

/** The defaults are KEDA's for a ScaledObject. */
function toAutoscaler(root: Field): Autoscaler {
  const [spec, { object }] = [root.at('spec'), root.context];
  const [min, max] =
    object.kind === 'ScaledObject'
      ? [spec.at('minReplicaCount').number ?? 0, spec.at('maxReplicaCount').number ?? 100]
      : [spec.at('minReplicas').number ?? 1, spec.at('maxReplicas').number ?? Number.NaN];
  return { object, target: spec.at('scaleTargetRef'), min, max };
}

function targetKey(target: Field): string {
  return `${target.at('kind').text || 'Deployment'}/${target.at('name').text}`;
}

/** The node ports that a Service asks for by number. */
export function nodePortsOf(service: Field): Field[] {
  const spec = service.at('spec');
  if (!['NodePort', 'LoadBalancer'].includes(spec.at('type').text)) return [];
  const ports = [...spec.at('ports').items.map((port) => port.at('nodePort')), spec.at('healthCheckNodePort')];
  return ports.filter((port) => port.number);
}

/** The pods that have labels, and an index of them by label key and value. */
interface Pods {
  all: Field[];
  byLabel: Map<string, Map<string, Field[]>>;
}

function podsIn(roots: readonly Field[]): Pods {
  const pods: Pods = { all: [], byLabel: new Map() };
  for (const root of roots) {
    const pod = podIn(root);
    const labels = pod?.at('metadata', 'labels').entries;
    if (!labels?.length) continue;
    pods.all.push(pod!);
    for (const { name, text } of labels) {
      if (!pods.byLabel.has(name)) pods.byLabel.set(name, new Map());
      append(pods.byLabel.get(name)!, text, pod!);
    }
  }
  return pods;
}

/** Labels that controllers add to pods, and that no template therefore shows. */
const CONTROLLER_LABEL =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?job-name)$/;

/** The pod, or pod template, that an object describes. */
export function podIn(root: Field): Field | undefined {
  const path = podPathOf(root.context.object);
  if (path) return path.reduce((field, key) => field.at(key), root);
  // Custom workloads, such as a Rollout, keep their pod template where a Deployment does.
  const { spec } = root.context.object;
  const template = isObject(spec) && spec.template ? root.at('spec', 'template') : undefined;
  return template?.at('spec').has('containers') ? template : undefined;
}

/** An object that names no namespace may end up in any. */
function shareNamespace(a: Field, b: Field): boolean {
  const [first, second] = [a.context.object.metadata.namespace, b.context.object.metadata.namespace];
  return !first || !second || first === second;
}
