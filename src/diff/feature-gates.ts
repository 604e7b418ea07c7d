import type { KubeObject } from '../kube/object.ts';
import { typeName } from '../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { formatPath, valueAt, type FieldPath } from '../util/field-path.ts';
import { clone, isObject, own, type Json } from '../util/json.ts';

const NOT_YET = Infinity;

/** Fields that a schema has before their feature gate is on by default, and the minor version from which it is. */
const ON_SINCE: Readonly<Record<string, Record<string, number>>> = {
  'core.v1.PodSpec': { hostUsers: 33, resourceClaims: 34, resources: 34, hostnameOverride: NOT_YET },
  'core.v1.PodSecurityContext': { seLinuxChangePolicy: 33, supplementalGroupsPolicy: 33 },
  'core.v1.PodAffinityTerm': { matchLabelKeys: 31, mismatchLabelKeys: 31 },
  'core.v1.Container': { resizePolicy: 33, restartPolicyRules: NOT_YET },
  'core.v1.ResourceRequirements': { claims: 34 },
  'core.v1.Lifecycle': { stopSignal: NOT_YET },
  'core.v1.EnvVarSource': { fileKeyRef: NOT_YET },
  'core.v1.Volume': { image: NOT_YET },
  'core.v1.VolumeMount': { recursiveReadOnly: 31 },
  'core.v1.VolumeProjection': { clusterTrustBundle: NOT_YET, podCertificate: NOT_YET },
  'core.v1.ServiceSpec': { trafficDistribution: 31 },
  'core.v1.PersistentVolumeClaimSpec': { volumeAttributesClassName: 34 },
  'core.v1.PersistentVolumeSpec': { volumeAttributesClassName: 34 },
  'apps.v1.RollingUpdateStatefulSetStrategy': { maxUnavailable: NOT_YET },
  'batch.v1.JobSpec': { successPolicy: 31, managedBy: 32 },
  'autoscaling.v2.HPAScalingRules': { tolerance: NOT_YET },
  'coordination.v1.LeaseSpec': { strategy: NOT_YET, preferredHolder: NOT_YET },
  'storage.v1.CSIDriverSpec': { nodeAllocatableUpdatePeriodSeconds: NOT_YET },
};

interface Gated {
  /** As `core.v1.Lifecycle.stopSignal`. */
  field: string;
  path: FieldPath;
}

/** The desired object without the fields that the server drops by default (dropDisabledFields). A live object that has such a field shows its gate to be on. */
export function withoutGatedFields(
  desired: KubeObject,
  live: KubeObject,
  schema: Schema | undefined,
  minor: number,
): { accepted: KubeObject; reasons: string[] } {
  const dropped = gatedIn(desired, schema, minor, []);
  if (dropped.length === 0) return { accepted: desired, reasons: [] };
  const inUse = new Set(gatedIn(live, schema, minor, []).map(({ field }) => field));
  const accepted = clone(desired);
  const reasons: string[] = [];
  for (const { field, path } of dropped) {
    const parent = valueAt(accepted, path.slice(0, -1));
    if (inUse.has(field) || !isObject(parent)) continue;
    delete parent[path.at(-1)!];
    reasons.push(`${formatPath(path)} is left out, as the server drops it unless its feature gate is switched on`);
  }
  return { accepted, reasons };
}

/** The fields that are set although their gate is off by default, each before those inside it. */
function gatedIn(value: Json, type: Schema | undefined, minor: number, path: FieldPath, found: Gated[] = []): Gated[] {
  if (type === undefined) return found;
  if (Array.isArray(value)) value.forEach((item, index) => gatedIn(item, type.items, minor, [...path, index], found));
  if (!isObject(value)) return found;
  const gates = own(ON_SINCE, typeName(type));
  for (const key in value) {
    const child = value[key]!;
    if (child === null) continue;
    if (gates && minor < (own(gates, key) ?? 0))
      found.push({ field: `${typeName(type)}.${key}`, path: [...path, key] });
    if (typeof child === 'object') gatedIn(child, childSchema(type, key), minor, [...path, key], found);
  }
  return found;
}
