// Argo CD never prunes what has an owner, and infers some owners that Kubernetes does not record (resolveResourceReferences).
import { annotationOf, groupKindOf, type KubeObject } from '../kube/object.ts';
import { mapsAt, valueAt } from '../util/field-path.ts';
import { mapsIn } from '../util/json.ts';

/** A StatefulSet names its claims `TEMPLATE-SET-ORDINAL`. */
const ORDINAL = /-\d+$/;

export function hasOwner(object: KubeObject): boolean {
  const isToken = groupKindOf(object) === 'Secret' && annotationOf(object, 'kubernetes.io/service-account.uid');
  return Boolean(isToken) || mapsIn(object.metadata.ownerReferences).length > 0;
}

export function looksLikeClaimOfSet(object: KubeObject): boolean {
  return groupKindOf(object) === 'PersistentVolumeClaim' && ORDINAL.test(object.metadata.name ?? '');
}

/** Tells whether an object is a claim of one of the `live` StatefulSets. A set known only by its metadata may have any template. */
export function statefulSetClaimMatcher(live: readonly KubeObject[]): (object: KubeObject) => boolean {
  const sets = new Map(
    live
      .filter((object) => groupKindOf(object) === 'StatefulSet.apps')
      .map((set) => [`${set.metadata.namespace}/${set.metadata.name}`, set]),
  );
  return (object) => {
    if (!looksLikeClaimOfSet(object)) return false;
    const stem = object.metadata.name!.replace(ORDINAL, '');
    return [...stem.matchAll(/-/g)].some(({ index }) => {
      const set = sets.get(`${object.metadata.namespace}/${stem.slice(index + 1)}`);
      return set !== undefined && (set.spec === undefined || templatesOf(set).includes(stem.slice(0, index)));
    });
  };
}

function templatesOf({ spec }: KubeObject): unknown[] {
  return mapsAt(spec, 'volumeClaimTemplates').map((template) => valueAt(template, ['metadata', 'name']));
}
