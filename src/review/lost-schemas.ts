// A change can leave an app's objects as they are, and take away what they were checked against.
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf } from '../kube/object.ts';
import { definedKind } from '../schema/crd.ts';
import { groupBy } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import type { RenderedApp } from '../workspace/rendered.ts';

/** Matches what is skipped for want of the schemas of a new `kubeVersion`, or of a CRD that the app was given before. */
export function lostSchemaMatcher(
  base: RenderedApp | undefined,
  head: RenderedApp | undefined,
): (it: Skipped) => boolean {
  if (!base || !head) return () => false;
  const isUpgrade = base.facts.kubeVersion !== head.facts.kubeVersion;
  const [before, after] = [groupBy(base.crds, definedKind), groupBy(head.crds, definedKind)];
  return ({ ref, file, object }) => {
    if (!ref) return isUpgrade && !file && !object;
    return !isEqual(before.get(groupKindOf(ref)), after.get(groupKindOf(ref)));
  };
}
