import { formatPath, type FieldPath } from '../manifest/field-path.ts';
import { isObject, own, put, type Json, type JsonObject } from '../manifest/json.ts';
import type { KubeObject } from '../manifest/object.ts';
import { typeName } from '../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../schema/schema.ts';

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

/** Asked about each gated field, as `core.v1.Lifecycle.stopSignal`. */
type Keeps = (field: string, path: FieldPath) => boolean;

/** The desired object less what the server drops by default. A live object that has such a field shows its gate to be on. */
export function withoutGatedFields(
  desired: KubeObject,
  live: KubeObject,
  schema: Schema | undefined,
  minor: number,
): { accepted: KubeObject; doubts: string[] } {
  const filter = (value: Json, type: Schema | undefined, path: FieldPath, keeps: Keeps): Json => {
    if (type === undefined) return value;
    if (Array.isArray(value)) return value.map((item, index) => filter(item, type.items, [...path, index], keeps));
    if (!isObject(value)) return value;
    const name = typeName(type);
    const kept: JsonObject = {};
    for (const [key, child] of Object.entries(value)) {
      const isOn = child === null || minor >= (own(own(ON_SINCE, name), key) ?? 0);
      if (isOn || keeps(`${name}.${key}`, [...path, key]))
        put(kept, key, filter(child, childSchema(type, key), [...path, key], keeps));
    }
    return kept;
  };

  const inUse = new Set<string>();
  filter(live, schema, [], (field) => Boolean(inUse.add(field)));
  const doubts: string[] = [];
  const accepted = filter(desired, schema, [], (field, path) => {
    if (inUse.has(field)) return true;
    doubts.push(`${formatPath(path)} is left out, as the server drops it unless its feature gate is switched on`);
    return false;
  });
  return { accepted: accepted as KubeObject, doubts };
}
