import type { ObjectRef } from '../findings/finding.ts';
import { describeObject, groupKindOf, type KubeObject } from './object.ts';

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  return {
    apiVersion,
    kind,
    namespace: metadata.namespace ?? null,
    name: metadata.name ?? metadata.generateName ?? '',
  };
}

/** Equal for references to one object, in whichever API version. */
export function refKey(ref: ObjectRef): string {
  return `${groupKindOf(ref)}/${ref.namespace ?? ''}/${ref.name}`;
}

/** `Deployment shop/web`, as reports name an object. */
export function describeRef({ kind, namespace, name }: ObjectRef): string {
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}

/** The fields by which a finding or a skip names its object. A cluster-scoped one's reference has no namespace. */
export function about(object: KubeObject, isNamespaced = true): { object: string; ref: ObjectRef } {
  return { object: describeObject(object), ref: { ...refOf(object), ...(!isNamespaced && { namespace: null }) } };
}
