// What a snapshot keeps of a cluster's admission.
import type { Skipped } from '../../findings/finding.ts';
import { LAST_APPLIED } from '../../kube/last-applied.ts';
import { byIdentity, describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { HIDDEN, type Masker } from '../../secrets/masker.ts';
import { mapsAt } from '../../util/field-path.ts';
import { engineOf } from '../../validate/admission/policies.ts';
import { writeJson } from '../../yaml/json-text.ts';
import type { LivePolicies } from '../policies.ts';
import type { Snapshot } from './file.ts';
import { withoutSecrets } from './hide.ts';

/** An object with a secret in its rules or data is left out, since it would judge wrongly without that value. */
export function savedPolicies(live: LivePolicies, masker: Masker): Required<Snapshot>['policies'] {
  const all = [...byIdentity(live.objects).values()].map((object) => ({
    ...withoutSecrets(essentialsOf(object), undefined, undefined, masker),
    ...(object.kind === 'ResourceQuota' && object.status && { status: object.status }),
  }));
  const hidden = all.filter(({ metadata: _metadata, ...content }) => writeJson(content).includes(HIDDEN));
  return {
    objects: all.filter((it) => !hidden.includes(it)),
    complete: live.complete.filter((key) => !hidden.some((it) => key.startsWith(`${groupKindOf(it)}/`))),
    gaps: [
      ...live.gaps,
      ...hidden.map((it) => `admission was checked without ${describeObject(it)}, which holds a secret`),
    ],
  };
}

/** A webhook's address, and a provisioner's parameters, may hold credentials. */
function essentialsOf(object: KubeObject): KubeObject {
  const { apiVersion, kind } = object;
  const { managedFields: _fields, ...metadata } = object.metadata;
  const { [LAST_APPLIED]: _copy, ...annotations } = metadata.annotations ?? {};
  if (metadata.annotations) metadata.annotations = annotations;
  if (engineOf(object) || kind === 'StorageClass') return { apiVersion, kind, metadata };
  const webhooks = mapsAt(object, 'webhooks').map(({ clientConfig: _address, ...webhook }) => webhook);
  return { ...object, metadata, ...(webhooks.length > 0 && { webhooks }) };
}

export function policyGaps({ policies, covers }: Snapshot, wanted: readonly KubeObject[]): Skipped[] {
  if (!policies) return [{ reason: "the snapshot is too old to hold the cluster's admission policies; take it again" }];
  const namespaces = new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? []));
  const others = [...namespaces].filter((it) => !covers.namespaces.includes(it));
  const existing = others.filter((it) => covers.clusterScoped.Namespace?.includes(it) ?? true);
  return existing.length > 0 ? [{ reason: `the snapshot lacks the admission policies of ${existing.join(', ')}` }] : [];
}
