// The Namespace that an Application writes without rendering it (autoCreateNamespace and syncNamespace).
import type { KubeObject } from '../kube/object.ts';
import type { SyncPolicy } from '../sync/application.ts';
import { SYNC_OPTIONS } from '../sync/options.ts';

/** What `CreateNamespace=true` applies. Without managed metadata, it is applied only if it does not exist. */
export function impliedNamespace(
  policy: SyncPolicy | undefined,
  desired: Iterable<KubeObject>,
): KubeObject | undefined {
  const { namespace: name, namespaceMetadata: managed } = policy ?? {};
  if (!name || !policy!.options.includes('CreateNamespace=true')) return undefined;
  for (const { kind, metadata } of desired) if (kind === 'Namespace' && metadata.name === name) return undefined;
  const metadata = managed && {
    ...(managed.labels && { labels: managed.labels }),
    annotations: { ...managed.annotations, [SYNC_OPTIONS]: 'ServerSideApply=true' },
  };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...metadata } };
}
