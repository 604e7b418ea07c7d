// The evaluation with live state, for diff, review and the guard.
import { changeOf, type Change } from '../diff/change.ts';
import { inFailedSync } from '../diff/classify.ts';
import { formerSecretsIn, masked } from '../diff/masked.ts';
import { withNamespaceContents } from '../diff/prune.ts';
import { withStatedDataLoss } from '../diff/risks/deletion.ts';
import { SyncPrediction } from '../diff/sync-prediction.ts';
import type { Skipped } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import { about, refKey } from '../kube/reference.ts';
import type { LiveState, LiveView } from '../live/state.ts';
import { readForSyncs } from '../live/syncs.ts';
import { flatMap } from '../util/group.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { applyAllowances } from './allow.ts';
import { applyBaseline } from './baseline.ts';
import { clusterContexts } from './context.ts';
import type { Attempt } from './dry-run.ts';
import { evaluateRendered, joinVerdicts, type Verdict } from './evaluate.ts';
import { checkJudges } from './judges.ts';
import { outcomeCheck } from './argocd/outcome.ts';
import { admissionOfSync, givenPolicies } from './admission/load.ts';
import { placeOfApp, pruneWarnings } from './argocd/prune-warnings.ts';
import { recreatedAppSkips } from './argocd/recreated-apps.ts';
import { rejectRefused } from './argocd/refusals.ts';
import type { ReviewedSyncOptions } from './sync-options.ts';
import { EXCLUDED, scopeOf, type SyncScope } from './sync-scope.ts';
import { terminatingSkips } from './terminating.ts';

export interface DiffResult extends Verdict {
  /** Every object, changed or not. */
  changes: Change[];
  /** Set if a schema from a catalog stood in for a CRD. */
  assumptions?: string[];
}

/** What syncing the rendered objects does to live state. The result holds no secret. */
export async function evaluateSyncs(
  rendered: readonly RenderedApp[],
  state: LiveState,
  options: ReviewedSyncOptions,
  run: Run,
): Promise<DiffResult> {
  const { syncs, view } = await readForSyncs(rendered, state, options.app, run);
  const contextOf = clusterContexts(
    flatMap(syncs, (it) => it.parts),
    run,
    view,
  );
  const results: SyncResult[] = [];
  for (const sync of syncs) {
    const scope = await scopeOf(sync, view, state, contextOf(sync.parts), options);
    results.push(await evaluateSync(scope, view, options, run));
  }

  const live = byIdentity(run.masker.hasWriteOnly ? view.objects : []);
  for (const change of flatMap(results, (it) => it.changes))
    run.masker.addFormer(formerSecretsIn(change, run.masker, live.get(refKey(change))));
  const attempts = flatMap(results, (it) => it.attempts);
  const dryRun =
    options.dryRun && state.cluster
      ? await (await import('./dry-run.ts')).dryRunWrites(attempts, state.cluster, run.masker)
      : undefined;
  const { findings, skipped } = joinVerdicts(results);
  const changes = flatMap(results, (it) => it.changes).map((it) => dryRun?.changes.get(it) ?? it);
  if (options.withoutContent) for (const change of changes) delete change.content;
  return {
    changes: changes.map((it) => masked(it, run.masker, live.get(refKey(it)))),
    skipped: [
      ...view.skipped,
      ...(view.policies?.gaps ?? []).map((reason) => ({ reason })),
      ...skipped,
      ...flatMap(results, (it) => it.inexact),
      ...(dryRun?.skipped ?? []),
    ].map((it) => ({ ...it, reason: run.masker.message(it.reason) })),
    findings: run.report(findings),
  };
}

interface SyncResult extends DiffResult {
  /** Why a change is missing, or may be wrong. */
  inexact: Skipped[];
  attempts: Attempt[];
}

async function evaluateSync(
  scope: SyncScope,
  view: LiveView,
  options: ReviewedSyncOptions,
  run: Run,
): Promise<SyncResult> {
  const { name, parts, cluster, settings, refusalCheck, known, unknown, live, isExcluded } = scope;
  const { policy, tracking, serverSide } = settings;
  const { baseline } = options;
  const isSynced = tracking !== undefined && !options.isNotSynced;

  // Prunes come first, since admission needs the policies that are left after them.
  const sync = new SyncPrediction(known, live, settings);
  const [namespace, pruned] = [sync.namespace(), sync.prune()];
  const deleted = deletedBy(pruned.changes, live);
  const admission = await admissionOfSync(
    {
      desired: scope.desired,
      view,
      sync,
      namespace: namespace.write,
      pruned: deleted,
      given: await givenPolicies(run),
      others: flatMap(parts, (it) => it.policies ?? []),
      earlier: options.earlierPolicies ?? [],
      dryRun: options.dryRun,
    },
    cluster,
  );

  // Each object by itself.
  const underArgocd = isSynced
    ? outcomeCheck(
        { parts, desired: known, live, pruned: deleted, policy, serverSide, trackingMethod: tracking.method },
        cluster,
      )
    : undefined;
  const steps = {
    sync,
    baseline,
    underArgocd,
    admission: admission?.step,
    application: policy && { name: name!, policy },
  };
  const results = [];
  for (const part of parts) results.push(await evaluateRendered(part, cluster, steps));
  const writes = flatMap(results, (it) => it.writes);

  // The sync as a whole.
  const refused = writes.filter(({ change }) => change.action === 'rejected').map(({ write }) => write.desired);
  const predicted = [
    ...writes.map(({ write, change }) => (refused.length > 0 ? inFailedSync(write, change, refused) : change)),
    ...namespace.changes,
    ...pruned.changes,
  ];
  const written = { namespace: namespace.changes, pruned: pruned.changes };
  const refusals =
    refusalCheck && !settings.deletions.removed
      ? await refusalCheck.refusals(written, { ...settings, live, isExcluded }, cluster.levels)
      : [];
  const admitted = await admission?.withRefusedWorkloads(predicted);
  const outcome = rejectRefused(
    withNamespaceContents(admitted?.changes ?? predicted, live, cluster.catalog),
    refusals,
  ).map((change) => withStatedDataLoss(change, options.dataLossKinds ?? []));
  const allowed = applyAllowances(outcome, unknown, parts[0]!.app, options.allow ?? [], run.masker);
  const at = options.definedAt ?? placeOfApp(parts[0]!);
  const ofPrunes = isSynced
    ? pruneWarnings({ changes: pruned.changes, live: pruned.governed, desired: known, policy }, at)
    : [];
  const warnings = await applyBaseline(applySeverities([...allowed.findings, ...ofPrunes], cluster.levels), baseline);

  const { findings, skipped } = joinVerdicts(results);
  const requests = writes.map(({ write }) => write);
  return {
    changes: [...allowed.changes, ...scope.excluded.map((it) => changeOf(it, 'kept', { reason: EXCLUDED }))],
    findings: [...findings, ...refusals, ...warnings],
    skipped: [...skipped, ...(admitted?.skipped ?? []), ...(await checkJudges(parts, run, cluster.isRender))],
    inexact: [
      ...unknown.map((object) => ({ ...about(object), reason: 'its live state was not read' })),
      ...flatMap(writes, ({ write }) => write.skipped),
      ...terminatingSkips(requests, view.objects),
      ...recreatedAppSkips(requests, settings.deletions),
      ...namespace.skipped,
      ...pruned.skipped,
      ...scope.skipped,
    ],
    attempts: writes.map(({ write }, index) => ({ write, change: allowed.changes[index]!, options: settings })),
  };
}

function deletedBy(changes: readonly Change[], live: readonly KubeObject[]): KubeObject[] {
  const deleted = new Set(changes.filter(({ action }) => action === 'delete').map(refKey));
  return deleted.size > 0 ? live.filter((object) => deleted.has(identityOf(object))) : [];
}
