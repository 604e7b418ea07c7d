import type { Finding } from '../../manifest/finding.ts';
import { describeObject } from '../../manifest/object.ts';
import { findingFor } from '../../manifest/sourced.ts';
import type { SyncPolicy } from '../../sync/application.ts';
import { unprotectedPointers } from '../../sync/ignore-differences.ts';
import { CREATE_ONCE, IGNORE, isCreateOnce, skippedRules } from '../../sync/ownership.ts';
import { atComponents } from '../check.ts';
import type { Desired } from '../desired.ts';

const RULE = 'application-mismatch';

/** A warning for each object whose annotations leave fields to others that the Application would overwrite. */
export function ownershipMismatches(desired: Desired, policy: SyncPolicy, application: string): Finding[] {
  const findings = desired.manifests.flatMap((manifest) => {
    const pointers = unprotectedPointers(manifest.value, policy);
    if (pointers.length === 0 || skippedRules(manifest.value).includes(RULE)) return [];
    const finding = findingFor(manifest, {
      rule: RULE,
      severity: 'warning',
      path: ['metadata', 'annotations', isCreateOnce(manifest.value) ? CREATE_ONCE : IGNORE],
      part: 'key',
      message: `the Application ${application} lets a sync overwrite ${pointers.join(', ')}`,
      hint: 'keelson argocd application prints the ignoreDifferences and the sync option that it needs',
    });
    return { ...finding, object: describeObject(manifest.value) };
  });
  return atComponents(findings, desired);
}
