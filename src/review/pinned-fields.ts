// Fields that the cluster chose while the base left them out. Only live state tells whether the head names the same value.
import type { Change } from '../diff/change.ts';
import { ignoredFields, NOTHING_IGNORED } from '../diff/ignored.ts';
import type { Skipped } from '../findings/finding.ts';
import { byIdentity, groupKindOf, identityOf, type KubeObject } from '../kube/object.ts';
import { about, refKey } from '../kube/reference.ts';
import { respectsIgnored, type SyncPolicy } from '../sync/application.ts';
import { startsWith, textAt, valueAt } from '../util/field-path.ts';

/** `before` and `after` have their namespaces. */
export function pinnedFieldSkips(
  changes: readonly Change[],
  before: readonly KubeObject[],
  after: readonly KubeObject[],
  policy: SyncPolicy | undefined,
): Skipped[] {
  const staying = changes.filter((it) => ['update', 'unchanged'].includes(it.action) && !it.risks.includes('recreate'));
  const [keys, old] = [new Set(staying.map(refKey)), byIdentity(before)];
  return after.flatMap((object) => {
    const was = keys.has(identityOf(object)) && old.get(identityOf(object));
    if (!was) return [];
    const ignored = policy && respectsIgnored(policy) ? ignoredFields(object, was, undefined, policy) : NOTHING_IGNORED;
    const unsent = ignored.selectors.flatMap((selector) => selector(object));
    return chosenByCluster(was, object)
      .filter((field) => !unsent.some((path) => startsWith(['spec', field], path)))
      .filter((field) => !valueAt(was.spec, [field]) && valueAt(object.spec, [field]))
      .map((field) => ({
        ...about(object),
        reason: `spec.${field} is now set, which the server refuses unless the cluster has chosen that very value`,
      }));
  });
}

function chosenByCluster(was: KubeObject, now: KubeObject): string[] {
  const kind = groupKindOf(was);
  if (kind === 'PersistentVolumeClaim') return ['volumeName', 'storageClassName'];
  if (kind !== 'Service' || textAt(was.spec, 'type') === 'ExternalName') return [];
  const hasHealthCheck =
    textAt(was.spec, 'type') === 'LoadBalancer' && textAt(was.spec, 'externalTrafficPolicy') === 'Local';
  return [
    'clusterIP',
    ...(hasHealthCheck ? ['healthCheckNodePort'] : []),
    // Charts often spell out IPv4, which nearly every cluster chooses.
    ...(textAt(now.spec, 'ipFamilies', 0) === 'IPv6' ? ['ipFamilies'] : []),
  ];
}
