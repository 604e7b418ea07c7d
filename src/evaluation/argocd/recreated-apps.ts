import type { Write } from '../../diff/write.ts';
import type { Skipped } from '../../findings/finding.ts';
import { groupKindOf } from '../../kube/object.ts';
import { about } from '../../kube/reference.ts';
import { isApplication } from '../../sync/application.ts';
import { cascades } from '../../sync/deletion.ts';

const REASON = 'it is deleted and created again, which may delete all that it deploys; that loss was not judged';

/** The Applications and ApplicationSets that take their objects along when a sync recreates them. */
export function recreatedAppSkips(writes: readonly Write[]): Skipped[] {
  return writes.flatMap(({ verb, live }) => {
    if (verb !== 'recreate' || !live) return [];
    const isSet = groupKindOf(live) === 'ApplicationSet.argoproj.io';
    return isSet || (isApplication(live) && cascades(live)) ? { ...about(live), reason: REASON } : [];
  });
}
