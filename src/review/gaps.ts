// What a review can say of an app that was rendered without some part of it.
import type { Change } from '../diff/change.ts';
import { refKey, refOf } from '../kube/reference.ts';
import type { Caveats } from '../sources/source.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';

const MAX_NAMED = 5;

/** Why the comparison of two renders may not be the whole of the change. `isSame` if they gave the same objects. */
export function caveatsOf(base: Caveats | undefined, head: Caveats | undefined, isSame: boolean): string[] {
  const reasons = (side: Caveats | undefined): string[] =>
    side?.gaps?.map(({ file, reason }) => `${file}: ${reason}`) ?? [];
  const moved = isSame ? (head?.unversioned?.filter((address) => !base?.unversioned?.includes(address)) ?? []) : [];
  return [
    ...new Set([...reasons(head), ...reasons(base)]),
    ...moved.map((address) => `${address} is read from its mirror, which did not change with it`),
  ];
}

/**
 * An object that the head seems to lack may come from a part that was left out. It is known to be gone only if the
 * base rendered it without that same part.
 */
export function withoutUnsureDeletions(
  changes: Change[],
  base: RenderedApp | undefined,
  head: Caveats | undefined,
): { changes: Change[]; caveats: string[] } {
  const gaps = head?.gaps ?? [];
  if (gaps.length === 0) return { changes, caveats: [] };
  const hasSameGaps = base && gaps.every(({ reason }) => base.gaps?.some((it) => it.reason === reason));
  const known = new Set(hasSameGaps ? objectsOf(base).map((it) => refKey(refOf(it))) : []);
  const isUnsure = (change: Change): boolean =>
    ['delete', 'kept'].includes(change.action) && !known.has(refKey(change));
  const unsure = changes.filter(isUnsure).map(({ kind, name }) => `${kind}/${name}`);
  if (unsure.length === 0) return { changes, caveats: [] };
  const named =
    unsure.length > MAX_NAMED
      ? `${unsure.slice(0, MAX_NAMED).join(', ')} and ${unsure.length - MAX_NAMED} more`
      : unsure.join(', ');
  return {
    changes: changes.filter((it) => !isUnsure(it)),
    caveats: [`${named} may be removed, or may come from what was left out`],
  };
}
