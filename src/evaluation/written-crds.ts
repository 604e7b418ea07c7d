// The CRDs that a change writes. They end the versions that they no longer serve, whatever the cluster serves now.
import { asRespected, ignoredFields } from '../diff/ignored.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import { isCrd } from '../schema/crd.ts';
import { respectsIgnored, type SyncPolicy } from '../sync/application.ts';
import { runsInSync } from '../sync/hooks.ts';
import { isHook } from '../sync/options.ts';

/** Those among a sync's objects, as it sends them. */
export function writtenCrds(
  desired: readonly KubeObject[],
  live: readonly KubeObject[],
  policy: SyncPolicy | undefined,
): KubeObject[] {
  const crds = desired.filter((it) => isCrd(it) && (!isHook(it) || runsInSync(it)));
  if (crds.length === 0 || (policy && !respectsIgnored(policy))) return crds;
  const stored = byIdentity(live.filter(isCrd));
  return crds.map((crd) => {
    const old = stored.get(identityOf(crd));
    return old ? asRespected(crd, old, ignoredFields(crd, old, undefined, policy), undefined) : crd;
  });
}
