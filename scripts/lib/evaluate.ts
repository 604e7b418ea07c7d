// The evaluation of bare objects, with no app, file or cluster around them. For tests and the differential runs.
import type { Change } from '../../src/diff/change.ts';
import { SyncPrediction } from '../../src/diff/sync-prediction.ts';
import type { DiffOptions } from '../../src/diff/options.ts';
import { evaluateObjects } from '../../src/evaluation/objects.ts';
import { SourceText } from '../../src/files/source-text.ts';
import type { Skipped } from '../../src/findings/finding.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import type { ClusterContext } from '../../src/validate/context.ts';
import { sourced } from '../../src/yaml/sourced.ts';

const NOWHERE = { source: new SourceText('object.json', '{}'), start: 0, end: 2 };

export async function diffObjects(
  desired: readonly KubeObject[],
  live: readonly KubeObject[],
  options: DiffOptions & ClusterContext,
): Promise<{ changes: Change[]; skipped: Skipped[] }> {
  const sync = new SyncPrediction(desired, live, options);
  const manifests = desired.map((object) => sourced(object, NOWHERE));
  const { writes } = await evaluateObjects({ manifests }, options, { sync });
  const pruned = sync.prune();
  return {
    changes: [...writes.map(({ change }) => change), ...pruned.changes],
    skipped: [...writes.flatMap(({ write }) => write.skipped), ...pruned.skipped],
  };
}
