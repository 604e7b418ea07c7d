// The evaluation with live state, for diff, review and the guard.
import { changeOf, type Change } from '../diff/change.ts';
import type { Deletions } from '../diff/options.ts';
import { withNamespaceContents } from '../diff/prune.ts';
import { withStatedDataLoss } from '../diff/risks/deletion.ts';
import { inFailedSync } from '../diff/classify.ts';
import { SyncPrediction } from '../diff/sync-prediction.ts';
import { masked } from '../diff/masked.ts';
import type { BlockingRisk } from '../diff/risks/blocking.ts';
import type { Location } from '../files/source-text.ts';
import type { Skipped } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import { identityOf, type KubeObject } from '../kube/object.ts';
import { about, refKey } from '../kube/reference.ts';
import type { LiveState, LiveView } from '../live/state.ts';
import { readForSyncs, type Sync } from '../live/syncs.ts';
import { findApplication } from '../sync/application.ts';
import { isInCluster } from '../sync/project.ts';
import { exclusionMatcher, policyUnder, settingsFrom, type SettingKeys } from '../sync/settings.ts';
import { trackingFor, type TrackingMethod } from '../sync/tracking.ts';
import { flatMap } from '../util/group.ts';
import type { ClusterContext } from '../validate/context.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { applyAllowances } from './allow.ts';
import { applyBaseline, type Baseline } from './baseline.ts';
import { clusterContexts } from './context.ts';
import type { Attempt } from './dry-run.ts';
import { evaluateRendered, joinVerdicts, type Verdict } from './evaluate.ts';
import { Gate, type Submissions } from './gate.ts';
import { outcomeCheck } from './outcome.ts';
import { admissionOfSync, givenPolicies } from './policies.ts';
import { placeOfApp, pruneWarnings } from './prune-warnings.ts';
import { rejectRefused } from './refusals.ts';

export interface SyncOptions {
  /** The Application's name, by which its objects are tracked. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
  /** Predicts a forced server-side apply instead of a client-side one. */
  serverSide?: boolean | undefined;
  /** How Argo CD tracks objects, where argocd-cm cannot be read. By default, what the live objects show. */
  tracking?: TrackingMethod | undefined;
  /** Blocking risks that are permitted for every object, in this run. */
  allow?: readonly BlockingRisk[] | undefined;
  /** Also asks the server about each write, where the live state is a real cluster. */
  dryRun?: boolean | undefined;
}

/** A review also knows the repository before and after the change. */
interface ReviewedSyncOptions extends SyncOptions {
  /** The Application as it will be after the change, which decides instead of the live one. */
  application?: KubeObject | undefined;
  /** What the repository says of Argo CD's settings. */
  settings?: SettingKeys | undefined;
  /** Where the Application is written. */
  definedAt?: Location | undefined;
  /** Argo CD runs no sync of the app: it is removed, or it is applied by hand. */
  isNotSynced?: boolean | undefined;
  baseline?: Baseline | undefined;
  submissions?: Submissions | undefined;
  deletions?: Deletions | undefined;
  /** More kinds whose deletion is `data-loss`, as `Kind.group`. */
  dataLossKinds?: readonly string[] | undefined;
  /** The policies that other apps installed on the cluster before the change. */
  earlierPolicies?: readonly KubeObject[] | undefined;
  /** For the plugin's guard, which leaves to Argo CD what that refuses by itself. */
  isRender?: boolean | undefined;
  /** Leaves out each change's `content`, which takes time to mask. */
  withoutContent?: boolean | undefined;
}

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
    const context = { ...contextOf(sync.parts), isRender: options.isRender };
    results.push(await evaluateSync(sync, view, context, await gateOf(sync, view, state, options), options, run));
  }

  const attempts = flatMap(results, (it) => it.attempts);
  const dryRun =
    options.dryRun && state.cluster
      ? await (await import('./dry-run.ts')).dryRunWrites(attempts, state.cluster, run.masker)
      : undefined;
  const { findings, skipped } = joinVerdicts(results);
  const changes = flatMap(results, (it) => it.changes).map((it) => dryRun?.changes.get(it) ?? it);
  if (options.withoutContent) for (const change of changes) delete change.content;
  return {
    changes: changes.map((it) => masked(it, run.masker)),
    skipped: [
      ...view.skipped,
      ...(view.policies?.gaps ?? []).map((reason) => ({ reason })),
      ...skipped,
      ...flatMap(results, (it) => it.inexact),
      ...(dryRun?.skipped ?? []),
    ].map((it) => ({ ...it, reason: run.masker.text(it.reason) })),
    findings: run.report(findings),
  };
}

/** Undefined without an Application. */
async function gateOf(
  { name, parts }: Sync,
  { objects }: LiveView,
  { cluster }: LiveState,
  { application: stated, submissions, settings, isRender }: ReviewedSyncOptions,
): Promise<Gate | undefined> {
  const live = name === undefined ? undefined : findApplication(objects, name);
  const application = stated ? submissions?.head.application.value : live;
  if (!application || isRender) return undefined;
  // Another cluster's projects are those of another Argo CD.
  const isHome = live !== undefined || isInCluster(application);
  const projects = cluster && isHome ? await (await import('../live/projects.ts')).readProjects(cluster) : undefined;
  return new Gate(application, parts, projects, settingsFrom(objects, settings), submissions);
}

const EXCLUDED = 'Argo CD is set to leave its kind alone, so no sync applies it';

interface SyncResult extends DiffResult {
  /** Why a change is missing, or may be wrong. */
  inexact: Skipped[];
  attempts: Attempt[];
}

async function evaluateSync(
  { name, parts }: Sync,
  view: LiveView,
  context: ClusterContext,
  gate: Gate | undefined,
  options: ReviewedSyncOptions,
  run: Run,
): Promise<SyncResult> {
  const { objects, missing } = view;
  const { baseline, serverSide = false } = options;
  const application = options.application ?? (name === undefined ? undefined : findApplication(objects, name));
  const argocd = settingsFrom(objects, options.settings);
  const policy = application && policyUnder(argocd, application);
  const hasArgocd = name !== undefined && !options.isNotSynced && (application ?? options.settings) !== undefined;
  const isExcluded = hasArgocd ? exclusionMatcher(argocd, application) : () => false;
  const tracking = name === undefined ? undefined : trackingFor(name, objects, argocd, options.tracking);
  // Argo CD takes the last of two equal objects, with a warning. The plugin does not.
  const lowered = gate && !parts[0]!.app && { 'duplicate-object': 'warning' as const };
  const cluster = { ...context, levels: { ...lowered, ...context.levels } };
  const deletions: Deletions = {
    ...options.deletions,
    // Its finalizer may have been added in the cluster.
    removed: options.deletions?.removed && (findLiveApplication(objects, name!) ?? options.deletions.removed),
    whySpared: (object) => options.deletions?.whySpared?.(object) ?? gate?.whyHidden(object),
  };
  const settings = { catalog: cluster.catalog, serverSide, tracking, policy, missing, deletions };

  const desired = flatMap(parts, objectsOf);
  const unknown = desired.filter((object) => view.unknown?.has(object) && !isExcluded(object));
  const known = desired.filter((object) => !view.unknown?.has(object) && !isExcluded(object));
  const live = withoutUnknown(view).filter((object) => !isExcluded(object));
  const excluded = desired.filter(isExcluded);
  const sync = new SyncPrediction(known, live, settings);
  const isSynced = tracking !== undefined && !options.isNotSynced;
  const underArgocd = isSynced
    ? outcomeCheck({ parts, desired: known, live, policy, serverSide, trackingMethod: tracking.method }, cluster)
    : undefined;

  const [namespace, pruned] = [sync.namespace(), sync.prune()];
  const deleted = new Set(pruned.changes.filter(({ action }) => action === 'delete').map(refKey));
  const admission = await admissionOfSync(
    {
      desired,
      view,
      sync,
      namespace: namespace.write,
      pruned: deleted.size > 0 ? live.filter((object) => deleted.has(identityOf(object))) : [],
      given: await givenPolicies(run),
      others: flatMap(parts, (it) => it.policies ?? []),
      earlier: options.earlierPolicies ?? [],
      dryRun: options.dryRun,
    },
    { ...cluster, isRender: options.isRender },
  );

  const results = [];
  for (const part of parts)
    results.push(
      await evaluateRendered(part, cluster, {
        sync,
        baseline,
        underArgocd,
        admission: admission?.step,
        application: policy && { name: name!, policy },
      }),
    );
  const writes = flatMap(results, (it) => it.writes);
  const fails = writes.some(({ change }) => change.action === 'rejected');
  const predicted = [
    ...writes.map(({ write, change }) => (fails ? inFailedSync(write, change) : change)),
    ...namespace.changes,
    ...pruned.changes,
  ];
  const written = { namespace: namespace.changes, pruned: pruned.changes };
  const isGated = gate && !deletions.removed;
  const refusals = isGated ? await gate.refusals(written, { ...settings, live, isExcluded }, cluster.levels) : [];
  const met = await admission?.withWorkloadsMet(predicted);
  const outcome = rejectRefused(withNamespaceContents(met?.changes ?? predicted, live), refusals).map((change) =>
    withStatedDataLoss(change, options.dataLossKinds ?? []),
  );
  const allowed = applyAllowances(outcome, unknown, parts[0]!.app, options.allow ?? [], run.masker);
  const { findings, skipped } = joinVerdicts(results);
  const at = options.definedAt ?? placeOfApp(parts[0]!);
  const ofPrunes = isSynced
    ? pruneWarnings({ changes: pruned.changes, live: pruned.governed, desired: known, policy }, at)
    : [];
  const ofSync = applySeverities([...allowed.findings, ...ofPrunes], cluster.levels);
  return {
    changes: [...allowed.changes, ...excluded.map((it) => changeOf(it, 'kept', { reason: EXCLUDED }))],
    findings: [...findings, ...refusals, ...(await applyBaseline(ofSync, baseline))],
    skipped: [...skipped, ...(met?.skipped ?? [])],
    inexact: [
      ...unknown.map((object) => ({ ...about(object), reason: 'its live state was not read' })),
      ...flatMap(writes, ({ write }) => write.skipped),
      ...namespace.skipped,
      ...pruned.skipped,
      ...(gate?.skipped ?? []),
      ...excluded.map((object) => ({ ...about(object), reason: EXCLUDED })),
      ...argocd.unreadable.map((key) => ({ reason: `Argo CD's setting ${key} is malformed, and was left out` })),
    ],
    attempts: writes.map(({ write }, index) => ({ write, change: allowed.changes[index]!, options: settings })),
  };
}

/** A snapshot keeps an Application without its finalizers. */
function findLiveApplication(objects: readonly KubeObject[], name: string): KubeObject | undefined {
  const application = findApplication(objects, name);
  return application?.metadata.uid ? application : undefined;
}

/** An object that is known only by its metadata must not be pruned while it is still rendered. */
function withoutUnknown({ objects, unknown }: LiveView): KubeObject[] {
  if (!unknown?.size) return objects;
  const identities = new Set([...unknown].map(identityOf));
  return objects.filter((object) => !identities.has(identityOf(object)));
}
