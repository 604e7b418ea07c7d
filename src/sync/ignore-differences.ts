// Argo CD does not know the ownership annotations: an Application has to repeat them as ignoreDifferences.
import type { Problem } from '../findings/finding.ts';
import { groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import { toPointer } from '../util/field-path.ts';
import { respectsIgnored, rulesFor, type IgnoreRule, type SyncPolicy } from './application.ts';
import { CREATE_ONCE, IGNORE, ignoredPointers, isCreateOnce, skippedRules } from './ownership.ts';

const RULE = 'application-mismatch';
const IDENTITY = new Set(['apiVersion', 'kind', 'metadata', 'status']);

/** The JSON Pointers that an object's annotations leave to others. */
export function pointersLeftToOthers(object: KubeObject): string[] {
  if (!isCreateOnce(object)) return ignoredPointers(object);
  const content = Object.keys(object).filter((key) => !IDENTITY.has(key));
  const stored = content.map((key) => (key === 'stringData' && isSecret(object) ? 'data' : key));
  return ['/metadata/annotations', '/metadata/labels', ...[...new Set(stored)].sort().map((key) => toPointer([key]))];
}

export function ignoreDifferencesFor(objects: readonly KubeObject[]): IgnoreRule[] {
  return objects.flatMap((object) => {
    const { apiVersion, kind, metadata } = object;
    const jsonPointers = pointersLeftToOthers(object);
    if (jsonPointers.length === 0) return [];
    const group = groupOf(apiVersion);
    const { name, namespace } = metadata;
    return { ...(group && { group }), kind, ...(name && { name }), ...(namespace && { namespace }), jsonPointers };
  });
}

/** The fields left to others that a sync under this policy would still overwrite. */
function unprotectedPointers(object: KubeObject, policy: SyncPolicy): string[] {
  const wanted = pointersLeftToOthers(object);
  if (wanted.length === 0 || !respectsIgnored(policy)) return wanted;
  const ignored = rulesFor(object, policy).flatMap((rule) => rule.jsonPointers ?? []);
  return wanted.filter((pointer) => !ignored.some((it) => `${pointer}/`.startsWith(`${it}/`)));
}

/** A warning if the object's annotations leave fields to others that its Application would overwrite. */
export function ownershipProblems(object: KubeObject, application: string, policy: SyncPolicy): Problem[] {
  const pointers = unprotectedPointers(object, policy);
  if (pointers.length === 0 || skippedRules(object).includes(RULE)) return [];
  return [
    {
      rule: RULE,
      severity: 'warning',
      path: ['metadata', 'annotations', isCreateOnce(object) ? CREATE_ONCE : IGNORE],
      part: 'key',
      message: `the Application ${application} lets a sync overwrite ${pointers.join(', ')}`,
      hint: 'keelson argocd application prints the ignoreDifferences and the sync option that it needs',
    },
  ];
}
