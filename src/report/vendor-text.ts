import { describePackage } from '../app/package-address.ts';
import { groupBy } from '../util/group.ts';
import type { VendoredCopy, VendorResult } from '../vendor/vendor.ts';
import type { Paint } from './style.ts';

const FIXED = { current: 'current', missing: 'added', edited: 'restored', moved: 'updated', unused: 'removed' };

export function isOutstanding({ status, fixed }: VendoredCopy): boolean {
  return status !== 'current' && !fixed;
}

/** Each copy that was not current, and what became of it. */
export function vendorReport({ copies }: VendorResult, paint: Paint): string {
  const changed = copies.filter(({ status }) => status !== 'current');
  const counts = [...groupBy(changed, outcomeOf)].map(([outcome, some]) => `${some.length} ${outcome}`);
  const summary = `Vendor: ${[...counts, `${copies.length - changed.length} up to date`].join(', ')}.`;
  const lines = changed.flatMap((copy) => [
    paint(`${outcomeOf(copy)} ${copy.path}`, isOutstanding(copy) ? 'red' : 'bold'),
    ...detailsOf(copy).map((line) => `  ${paint(line)}`),
  ]);
  const canFix = changed.some((copy) => isOutstanding(copy) && copy.status !== 'moved');
  const advice = canFix ? ' Run keelson vendor, and commit the result.' : '';
  return `${[...lines, paint(summary, 'bold') + advice].join('\n')}\n`;
}

function outcomeOf({ status, fixed }: VendoredCopy): string {
  return fixed ? FIXED[status] : status;
}

function detailsOf({ source, status, fixed, pinned, published }: VendoredCopy): string[] {
  if (!source) return [];
  if (status !== 'moved') return [describePackage(source), ...(published ? [`pinned at ${published}`] : [])];
  const advice = fixed ? [] : ['the copy was left as it is; to follow the move, run keelson vendor --update'];
  return [describePackage(source), `was ${pinned}`, `now ${published}`, ...advice];
}
