// Argo CD does not know the ownership annotations: an Application has to repeat them as ignoreDifferences.
import { groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import { toPointer } from '../util/field-path.ts';
import { respectsIgnored, rulesFor, type IgnoreRule, type SyncPolicy } from './application.ts';
import { ignoredPointers, isCreateOnce } from './ownership.ts';

const IDENTITY = new Set(['apiVersion', 'kind', 'metadata', 'status']);

/** The JSON Pointers that an object's annotations leave to others. */
export function surrenderedPointers(object: KubeObject): string[] {
  if (!isCreateOnce(object)) return ignoredPointers(object);
  const content = Object.keys(object).filter((key) => !IDENTITY.has(key));
  const stored = content.map((key) => (key === 'stringData' && isSecret(object) ? 'data' : key));
  return ['/metadata/annotations', '/metadata/labels', ...[...new Set(stored)].sort().map((key) => toPointer([key]))];
}

export function ignoreDifferencesFor(objects: readonly KubeObject[]): IgnoreRule[] {
  return objects.flatMap((object) => {
    const { apiVersion, kind, metadata } = object;
    const jsonPointers = surrenderedPointers(object);
    if (jsonPointers.length === 0) return [];
    const group = groupOf(apiVersion);
    const { name, namespace } = metadata;
    return { ...(group && { group }), kind, ...(name && { name }), ...(namespace && { namespace }), jsonPointers };
  });
}

/** The surrendered fields that a sync under this policy would still overwrite. */
export function unprotectedPointers(object: KubeObject, policy: SyncPolicy): string[] {
  const wanted = surrenderedPointers(object);
  if (wanted.length === 0 || !respectsIgnored(policy)) return wanted;
  const ignored = rulesFor(object, policy).flatMap((rule) => rule.jsonPointers ?? []);
  return wanted.filter((pointer) => !ignored.some((it) => `${pointer}/`.startsWith(`${it}/`)));
}
