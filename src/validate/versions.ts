// What other versions of Kubernetes say about an API or a field that this one lacks.
import { readIndex } from '../schema/bundle.ts';
import { clusterMinor, loadCatalog, minorOf, targetVersion, type SchemaCatalog } from '../schema/catalog.ts';
import { childSchema, type KindSchema } from '../schema/schema.ts';
import type { FieldPath } from '../util/field-path.ts';

/** The version that first has something, or that first lacks it again. */
export interface VersionChange {
  change: 'added' | 'removed';
  version: string;
}

/** APIs that were gone before the oldest bundled version. An entry with a kind overrides the one without. */
const REMOVED_IN: Record<string, readonly string[]> = {
  '1.16': ['apps/v1beta1', 'apps/v1beta2', 'extensions/v1beta1'],
  '1.22': [
    'admissionregistration.k8s.io/v1beta1/MutatingWebhookConfiguration',
    'admissionregistration.k8s.io/v1beta1/ValidatingWebhookConfiguration',
    'apiextensions.k8s.io/v1beta1',
    'apiregistration.k8s.io/v1beta1',
    'authentication.k8s.io/v1beta1/TokenReview',
    'authorization.k8s.io/v1beta1',
    'certificates.k8s.io/v1beta1/CertificateSigningRequest',
    'coordination.k8s.io/v1beta1/Lease',
    'extensions/v1beta1/Ingress',
    'networking.k8s.io/v1beta1/Ingress',
    'networking.k8s.io/v1beta1/IngressClass',
    'rbac.authorization.k8s.io/v1beta1',
    'scheduling.k8s.io/v1beta1/PriorityClass',
    'storage.k8s.io/v1beta1/CSIDriver',
    'storage.k8s.io/v1beta1/CSINode',
    'storage.k8s.io/v1beta1/StorageClass',
    'storage.k8s.io/v1beta1/VolumeAttachment',
  ],
  '1.25': [
    'autoscaling/v2beta1',
    'batch/v1beta1',
    'discovery.k8s.io/v1beta1',
    'events.k8s.io/v1beta1',
    'node.k8s.io/v1beta1',
    'policy/v1beta1',
  ],
  '1.26': ['autoscaling/v2beta2', 'flowcontrol.apiserver.k8s.io/v1beta1'],
  '1.27': ['storage.k8s.io/v1beta1/CSIStorageCapacity'],
  '1.29': ['flowcontrol.apiserver.k8s.io/v1beta2'],
};

/** When a kind that the catalog lacks was added or removed. Undefined if no known version serves it. */
export function kindChange(apiVersion: string, kind: string, catalog: SchemaCatalog): VersionChange | undefined {
  const removedIn = (api: string): string | undefined =>
    Object.keys(REMOVED_IN).find((version) => REMOVED_IN[version]!.includes(api));
  const version = removedIn(`${apiVersion}/${kind}`) ?? removedIn(apiVersion);
  if (version !== undefined) return { change: 'removed', version };
  return changeOf(catalog, (other) => other.serves(`${apiVersion}/${kind}`));
}

/** When a field that the catalog lacks was added or removed. Undefined if no bundled version has it. */
export function fieldChange(
  { apiVersion, kind }: KindSchema,
  path: FieldPath,
  catalog: SchemaCatalog,
): VersionChange | undefined {
  return changeOf(catalog, (other) => path.reduce(childSchema, other.find(apiVersion, kind)?.schema) !== undefined);
}

function changeOf(catalog: SchemaCatalog, has: (other: SchemaCatalog) => boolean): VersionChange | undefined {
  const { versions } = readIndex();
  const present = versions.map((version) => has(loadCatalog(version)));
  const added = versions.findIndex((version, index) => present[index] && minorOf(version) >= clusterMinor(catalog));
  if (added >= 0) return { change: 'added', version: versions[added]! };
  const last = present.lastIndexOf(true);
  return last >= 0 ? { change: 'removed', version: versions[last + 1] ?? targetVersion(catalog) } : undefined;
}

/** "needs Kubernetes 1.33, but the target is 1.30", or "was removed in Kubernetes 1.25". */
export function describeChange({ change, version }: VersionChange, catalog: SchemaCatalog): string {
  return change === 'added'
    ? `needs Kubernetes ${version}, but the target is ${targetVersion(catalog)}`
    : `was removed in Kubernetes ${version}`;
}
