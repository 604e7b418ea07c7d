// What is being deleted will not stay as it is, whatever a sync writes. The state is temporary, so it is only named.
import type { Write } from '../diff/write.ts';
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { isHook } from '../sync/options.ts';

const ITSELF = 'it is being deleted, and a later sync creates it anew';
const ITS_NAMESPACE = 'its namespace is being deleted, and until that is gone the server refuses to create it';

export function terminatingSkips(writes: readonly Write[], liveObjects: readonly KubeObject[]): Skipped[] {
  const namespaces = new Set(
    liveObjects.filter((it) => isTerminating(it) && groupKindOf(it) === 'Namespace').map((it) => it.metadata.name),
  );
  return writes.flatMap(({ desired, live }) => {
    if (!live) return namespaces.has(desired.metadata.namespace) ? { ...about(desired), reason: ITS_NAMESPACE } : [];
    return isTerminating(live) && !isHook(live) ? { ...about(desired), reason: ITSELF } : [];
  });
}

function isTerminating({ metadata }: KubeObject): boolean {
  return Boolean(metadata.deletionTimestamp);
}
