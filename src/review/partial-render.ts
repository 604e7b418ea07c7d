// What a review can say of an app that was rendered without some part of it.
import type { Change } from '../diff/change.ts';
import { refKey, refOf } from '../kube/reference.ts';
import type { Caveats, Omission } from '../sources/source.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';

const MAX_NAMED = 5;
const MAX_ADDRESSES = 3;

/** Why the comparison of two renders may not be the whole of the change. `isSame` if they gave the same objects. */
export function caveatsOf(base: Caveats | undefined, head: Caveats | undefined, isSame: boolean): string[] {
  const [before, after] = [base?.omissions ?? [], head?.omissions ?? []];
  // Where a file's version was raised, the old one need not be named as well.
  const omissions = [...after, ...before.filter(({ file }) => !after.some((it) => it.file === file))];
  const moved = isSame ? (head?.unversioned?.filter((address) => !base?.unversioned?.includes(address)) ?? []) : [];
  return [
    ...[...groupBy(omissions, ({ file }) => file)].flatMap(([file, own]) => joined(own).map((it) => `${file}: ${it}`)),
    ...moved.map((address) => `${address} is read from its mirror, which did not change with it`),
  ];
}

/** One reason for all that cannot be fetched for one cause. */
function joined(omissions: readonly Omission[]): string[] {
  const parts = [...new Set(omissions.map(({ reason }) => reason))].map((it) => it.split(/(?= cannot be fetched: )/));
  return [...groupBy(parts, ([what, cause]) => cause ?? what).values()].map((alike) =>
    [firstOf(alike, MAX_ADDRESSES, ([what]) => what!).join(', '), ...alike[0]!.slice(1)].join(''),
  );
}

/** Whether the change may lie in what was left out: a part has another address, or nothing else has changed. */
export function mayHideChange(base: Caveats | undefined, head: Caveats | undefined, isSame: boolean): boolean {
  const [before, after] = [base, head].map((side) => side?.omissions?.map(({ reason }) => reason) ?? []);
  return !isEqual(before!, after!) || (isSame && after!.length > 0);
}

/** The part that only the head had to do without. It may hold what the head seems to lack. */
export function newlyLeftOut(base: Caveats | undefined, head: Caveats | undefined): Omission | undefined {
  return head?.omissions?.find(({ reason }) => !base?.omissions?.some((it) => it.reason === reason));
}

/**
 * An object that the head seems to lack may come from a part that was left out. It is known to be gone only if the
 * base rendered it without that same part.
 */
export function withoutUnsureDeletions(
  changes: Change[],
  base: RenderedApp | undefined,
  head: RenderedApp | undefined,
): { changes: Change[]; caveats: string[] } {
  const omissions = head?.omissions ?? [];
  if (omissions.length === 0) return { changes, caveats: [] };
  const lacksSameParts = base && !newlyLeftOut(base, head);
  const known = new Set(
    [...objectsOf(head!), ...(lacksSameParts ? objectsOf(base) : [])].map((it) => refKey(refOf(it))),
  );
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
