import { append } from '../manifest/group.ts';
import { groupKindOf, type KubeObject } from '../manifest/object.ts';
import { podPathOf } from '../manifest/workload.ts';
import { ignoredPointers, isCreateOnce, isPartial } from '../sync/ownership.ts';
import { Field } from './rules/field.ts';

/** The objects that are rendered together, indexed by what they refer to each other by. */
export class Neighbours {
  readonly #byName = new Map<string, Field[]>();
  readonly #podsByLabel = new Map<string, Field[]>();
  readonly #keys = new Map<Field, Set<string>>();

  constructor(objects: readonly KubeObject[]) {
    for (const object of objects.filter((it) => !isPartial(it))) {
      const root = new Field(object, { object, minor: Infinity });
      append(this.#byName, `${groupKindOf(object)}/${object.metadata.name}`, root);
      const pod = podIn(root);
      for (const label of pod?.at('metadata', 'labels').entries ?? [])
        append(this.#podsByLabel, `${label.name}=${label.text}`, pod!);
    }
  }

  get hasPods(): boolean {
    return this.#podsByLabel.size > 0;
  }

  /** The object that a field names, in the namespace of the field's own object. */
  find(groupKind: string, name: Field): Field | undefined {
    const named = this.#byName.get(`${groupKind}/${name.text}`) ?? [];
    return named.find((candidate) => shareNamespace(candidate, name));
  }

  podsSelectedBy(selector: Field): Field[] {
    const labels = selector.entries.filter(({ name }) => !CONTROLLER_LABEL.test(name));
    const [fewest = [...this.#podsByLabel.values()].flat()] = labels
      .map((label) => this.#podsByLabel.get(`${label.name}=${label.text}`) ?? [])
      .sort((a, b) => a.length - b.length);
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
    const { object } = root.subject;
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
}

/** Labels that controllers add to pods, and that no template therefore shows. */
const CONTROLLER_LABEL =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?job-name)$/;

/** The pod, or pod template, that an object describes. */
export function podIn(root: Field): Field | undefined {
  const { object } = root.subject;
  // Custom workloads, such as a Rollout, keep their pod template where a Deployment does.
  const path =
    podPathOf(object) ??
    (root.at('spec', 'template').at('spec', 'containers').isSet ? ['spec', 'template'] : undefined);
  return path?.reduce((field, key) => field.at(key), root);
}

/** An object that names no namespace may end up in any. */
function shareNamespace(a: Field, b: Field): boolean {
  const [first, second] = [a.subject.object.metadata.namespace, b.subject.object.metadata.namespace];
  return !first || !second || first === second;
}
