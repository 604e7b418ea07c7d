// The CRDs that a change writes. They end the versions that they no longer serve, whatever the cluster serves now.
import { asRespected, ignoredFields } from '../diff/ignored.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import { definedKind, isCrd } from '../schema/crd.ts';
import { respectsIgnored, type SyncPolicy } from '../sync/application.ts';
import { runsInSync } from '../sync/hooks.ts';
import { isHook } from '../sync/options.ts';
import { mapsAt, textAt } from '../util/field-path.ts';
import { flatMap } from '../util/group.ts';
import type { RenderedApp } from '../workspace/rendered.ts';

/** By `Kind.group`, the apiVersions of the CRDs that these parts write, or that come with them. `desired` are the objects that are sent. */
export function servedVersionsOf(
  parts: readonly RenderedApp[],
  desired: readonly KubeObject[],
  live: readonly KubeObject[] = [],
  policy?: SyncPolicy,
): Map<string, string[]> {
  const crds = [...flatMap(parts, (it) => it.incomingCrds ?? []), ...writtenCrds(desired, live, policy)];
  const served = new Map<string, string[]>();
  for (const crd of crds) {
    const versions = mapsAt(crd, 'spec', 'versions');
    // A partial CRD leaves its versions as they are.
    if (versions.length === 0) continue;
    const [kind, group] = [definedKind(crd), textAt(crd, 'spec', 'group')];
    const own = versions.filter((it) => it.served !== false).map((it) => `${group}/${textAt(it, 'name')}`);
    served.set(kind, [...new Set([...(served.get(kind) ?? []), ...own])]);
  }
  return served;
}

/** Those that other apps write for an app with these objects. Its own copy of one counts instead. */
export function crdsOfOthers(crds: readonly KubeObject[], objects: readonly KubeObject[]): KubeObject[] {
  const own = objects.filter(isCrd).map(definedKind);
  return writtenCrds(crds, []).filter((crd) => !own.includes(definedKind(crd)));
}

function writtenCrds(desired: readonly KubeObject[], live: readonly KubeObject[], policy?: SyncPolicy): KubeObject[] {
  const crds = desired.filter((it) => isCrd(it) && (!isHook(it) || runsInSync(it)));
  if (crds.length === 0 || (policy && !respectsIgnored(policy))) return crds;
  const stored = byIdentity(live.filter(isCrd));
  return crds.map((crd) => {
    const old = stored.get(identityOf(crd));
    return old ? asRespected(crd, old, ignoredFields(crd, old, undefined, policy), undefined) : crd;
  });
}
