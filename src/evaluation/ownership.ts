import type { Problem } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { unprotectedPointers } from '../sync/ignore-differences.ts';
import { CREATE_ONCE, IGNORE, isCreateOnce, skippedRules } from '../sync/ownership.ts';

const RULE = 'application-mismatch';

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
