import type { Deletions } from '../../diff/options.ts';
import type { Write } from '../../diff/write.ts';
import type { Skipped } from '../../findings/finding.ts';
import { groupKindOf } from '../../kube/object.ts';
import { about } from '../../kube/reference.ts';
import { isApplication } from '../../sync/application.ts';
import { cascades } from '../../sync/deletion.ts';

const REASON = 'it is deleted and created again, which may delete all that it deploys; that loss was not judged';

/** The Applications and ApplicationSets that take their objects along when a sync recreates them. A review judges those that move. */
export function recreatedAppSkips(writes: readonly Write[], { whyDeletedFirst }: Deletions): Skipped[] {
  return writes.flatMap(({ verb, live }) => {
    if (verb !== 'recreate' || !live || whyDeletedFirst?.(live)) return [];
    const isSet = groupKindOf(live) === 'ApplicationSet.argoproj.io';
    return isSet || (isApplication(live) && cascades(live)) ? { ...about(live), reason: REASON } : [];
  });
}
