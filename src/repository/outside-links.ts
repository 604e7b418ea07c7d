// Argo CD's CheckOutOfBoundsSymlinks, which looks at the whole repository before it renders any app.
import { posix } from 'node:path';
import type { Skipped } from '../findings/finding.ts';
import type { Revision } from './revision.ts';

const REASON =
  'this link leads out of the repository, so Argo CD refuses every app in it, unless it runs with --allow-oob-symlinks';

export function outsideLinks({ storage }: Revision): Skipped[] {
  return [...storage.files].flatMap(([file, { kind }]) => {
    if (kind !== 'link') return [];
    const target = storage.target(file);
    const isOutside = posix.isAbsolute(target) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(file), target));
    return isOutside ? { file: storage.display(file), reason: REASON } : [];
  });
}
