import { impliedNamespace } from '../diff/namespace.ts';
import { isLeftBySync, synced, type SyncSettings } from '../diff/synced.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import { fixedState, type LiveState } from '../live/state.ts';
import { isPartial } from '../sync/ownership.ts';
import type { Tracking } from '../sync/tracking.ts';

/** A cluster in which the base was synced, and nothing happened since. `ofOtherApps` are live objects. */
export function baseState(
  base: readonly KubeObject[],
  head: readonly KubeObject[],
  tracking: Tracking,
  settings: Record<'base' | 'head', SyncSettings>,
  ofOtherApps: readonly KubeObject[],
): LiveState {
  const rendered = new Set(base.map(identityOf));
  // A partial object amends one that someone else made.
  const foreign = head.filter((object) => isPartial(object) && !rendered.has(identityOf(object))).map(nameOf);
  const inHead = byIdentity(head);
  const objects = [...base.filter(isLeftBySync), ...foreign].map((object) =>
    synced(object, inHead.get(identityOf(object)) ?? object, tracking, settings.base, settings.head),
  );
  objects.push(...ofOtherApps);
  const namespace = impliedNamespace(settings.head.policy, head);
  if (!namespace) return fixedState(objects);
  const earlier = impliedNamespace(settings.base.policy, base);
  const first = earlier?.metadata.name === namespace.metadata.name ? earlier! : nameOf(namespace);
  return fixedState([synced(first, namespace, undefined, settings.base, settings.head), ...objects]);
}

function nameOf({ apiVersion, kind, metadata: { name = '', namespace } }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } };
}
