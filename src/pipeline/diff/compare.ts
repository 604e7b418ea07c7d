import type { Change } from '../../diff/change.ts';
import { masked } from '../../diff/masked.ts';
import type { Finding } from '../../manifest/finding.ts';
import { isCrd } from '../../schema/crd.ts';
import { check, type Verdict } from '../check.ts';
import type { Desired } from '../desired.ts';
import type { LiveState } from '../live-state.ts';
import type { Run } from '../run.ts';
import { readForSyncs } from '../syncs.ts';
import { compareSync, type SyncOptions } from './compare-sync.ts';
import { excuseFragments, rejectInvalid } from './invalid.ts';

export interface CompareOptions extends Omit<SyncOptions, 'application'> {
  /** The Application's name, by which its objects are tracked. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
  /** Also asks the server about each write, where the live state is a real cluster. */
  dryRun?: boolean | undefined;
}

/** What a review knows and a diff does not. */
interface Foresight extends Pick<SyncOptions, 'application'> {
  /** Changes the findings before their errors reject anything. */
  reconsider?: (findings: Finding[]) => Finding[];
}

export interface DiffResult extends Verdict {
  /** Every object, changed or not. */
  changes: Change[];
}

/** Validates what was rendered, and compares it with live state. The result holds no secret. */
export async function compare(
  rendered: readonly Desired[],
  state: LiveState,
  options: CompareOptions & Foresight,
  run: Run,
): Promise<DiffResult> {
  const { syncs, view } = await readForSyncs(rendered, state, options.app, run);
  const cluster = { ...view, crds: view.objects.filter((it) => isCrd(it) && it.spec !== undefined) };
  const parts = syncs.flatMap((sync) => sync.parts);
  const verdict = await check(parts, run, cluster);
  const results = [];
  for (const sync of syncs) results.push(await compareSync(sync, cluster, options, run));

  const invalid = await excuseFragments(verdict.findings, results, view.objects);
  const found = run.report([...invalid, ...results.flatMap((it) => it.findings)]);
  const findings = options.reconsider?.(found) ?? found;
  const predicted = rejectInvalid(
    results.flatMap((it) => it.changes),
    findings,
  );
  const { changes, skipped: unasked } =
    options.dryRun && state.cluster
      ? await (await import('./dry-run.ts')).dryRunChanges(predicted, results, view.objects, state.cluster, run.masker)
      : { changes: predicted, skipped: [] };
  const skipped = [...view.skipped, ...verdict.skipped, ...results.flatMap((it) => it.skipped), ...unasked];
  return {
    changes: changes.map((change) => masked(change, run.masker)),
    skipped: skipped.map((it) => ({ ...it, reason: run.masker.text(it.reason) })),
    findings,
  };
}
