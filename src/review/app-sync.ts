import { nameNodeOf } from '../argocd/sources/spec.ts';
import { isDifference } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import { synced as leftBySync, type SyncSettings } from '../diff/synced.ts';
import { applyBaseline, Baseline } from '../evaluation/baseline.ts';
import { clusterContexts } from '../evaluation/context.ts';
import { type DiffResult, evaluateSyncs } from '../evaluation/sync.ts';
import type { SyncOptions } from '../evaluation/sync-options.ts';
import { crdsOfOthers } from '../evaluation/written-crds.ts';
import type { Finding } from '../findings/finding.ts';
import { applySeverities } from '../findings/severities.ts';
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import type { LiveState } from '../live/state.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { evaluateApp } from '../repository/evaluate-app.ts';
import { policyUnder, settingsFrom } from '../sync/settings.ts';
import { trackingFor } from '../sync/tracking.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, withNamespace, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { locationOf } from '../yaml/sourced.ts';
import { applicationSidesOf, type AcrossApps } from './across-apps.ts';
import { isDefinedBy } from './affected-by-crds.ts';
import { changeOnRename, changesCluster } from './application-change.ts';
import { baseState } from './base-state.ts';
import { learningLiveValues } from './child-secrets.ts';
import { generatedFindings, lostChanges, withoutLostChanges } from './definitions.ts';
import { hiddenChange, stalePaths } from './generate-paths.ts';
import { movesOf, withArrivals } from './moves.ts';
import { latest, type Pair } from './pairs.ts';
import { pinnedFieldSkips } from './pinned-fields.ts';
import { missingPrerequisites, withOtherApps } from './prerequisites.ts';
import type { Revisions } from './unrendered.ts';

export interface ReviewContext {
  runs: { base: Run; head: Run };
  revisions: Revisions;
  across: AcrossApps;
  changed: readonly string[];
  options: SyncOptions;
  /** Real live state for an app; without it, the base's render stands in. */
  liveState: ((desired: RenderedApp) => Promise<LiveState>) | undefined;
}

/** What a sync of the head does, and what is wrong with it that was not wrong with the base. */
export async function predictAppSync(
  pair: Pair,
  base: RenderedApp | undefined,
  head: RenderedApp | undefined,
  { runs, revisions, across, changed, options, liveState }: ReviewContext,
): Promise<DiffResult> {
  const { name: app, plan, instance, isRoot } = latest(pair);
  const desired = head ?? { ...base!, manifests: [], findings: [] };
  const real = await liveState?.(desired);
  const inNamespace = (it: RenderedApp): RenderedApp =>
    withNamespace(it, it.facts.namespace ?? real?.namespace ?? 'default');
  const crds = await crdsOfOtherApps(pair, base, head, across);
  const withCrds = (it: RenderedApp, more: KubeObject[]): RenderedApp =>
    inNamespace(more.length > 0 ? { ...it, crds: [...it.crds, ...more] } : it);
  const objects = [base, desired].flatMap((it) => (it ? objectsOf(inNamespace(it)) : []));
  const [ofBase, ofHead] = await Promise.all(
    (['base', 'head'] as const).map(
      async (side) => pair[side] && across.policies[side].policiesFor(pair[side], objects),
    ),
  );
  const before = base && { ...withCrds(base, crds.base), policies: ofBase?.objects ?? [] };
  const incomingCrds = crdsOfOthers(across.redefined.get(pair.head) ?? [], objectsOf(desired));
  const after = { ...withCrds(desired, crds.head), incomingCrds, policies: (ofHead ?? ofBase)?.objects ?? [] };
  const cluster = clusterContexts(before ? [before, after] : [after], runs.head)([after]);
  const argocd = settingsFrom([], instance.settings);
  const tracking = trackingFor(app, [], argocd, options.tracking);
  const settingsOf = (it: DeployedApp | undefined): SyncSettings => ({
    catalog: cluster.catalog,
    serverSide: options.serverSide ?? false,
    policy: it?.plan.application && policyUnder(argocd, it.plan.application.value),
  });
  const synced = before && !changesCluster(pair) ? objectsOf(before) : [];
  const moves = await movesOf(pair, before, head && after, across);
  for (const masker of moves.existing.length > 0 ? across.maskers : [])
    if (masker !== runs.head.masker) runs.head.masker.addSecretsOf(masker);
  const earlier = withArrivals(before, after, moves);
  const baseline =
    earlier &&
    new Baseline(() => findingsOf(pair.base ?? pair.head!, earlier, options.serverSide ?? false, runs.base), !real, {
      includes: (file) => changed.some((it) => revisions.head.storage.display(it) === file),
      before: objectsOf(earlier),
      after: objectsOf(after),
    });
  const settings = { base: settingsOf(pair.base), head: settingsOf(latest(pair)) };
  const ofOtherApps = moves.existing.map(({ pair: { base: owner }, object }) => {
    const marks = trackingFor(owner!.name, [], argocd, options.tracking);
    return leftBySync(object, object, marks, settingsOf(owner), settings.head);
  });
  const gate = await applicationSidesOf(pair, before, across);
  const result = await evaluateSyncs(
    [after],
    real
      ? learningLiveValues(withOtherApps(real, pair, across.otherApps), objects, runs.head.masker)
      : baseState(synced, objectsOf(after), tracking, settings, ofOtherApps),
    {
      ...options,
      app,
      application: plan.application?.value,
      definedAt: plan.application && locationOf(nameNodeOf(plan.application)),
      isNotSynced: !head || isRoot,
      settings: instance.settings,
      baseline,
      applicationSides: gate?.applicationSides,
      earlierPolicies: (ofBase ?? ofHead)?.objects,
      deletions: moves.deletions,
      dataLossKinds: across.dataLossKinds,
      ...(!real && { tracking: tracking.method }),
    },
    runs.head,
  );
  result.skipped.push(...(ofHead?.skipped ?? []));
  if (!real) result.skipped.push(...pinnedFieldSkips(result.changes, synced, objectsOf(after), settings.head.policy));
  const hidden = result.changes.some(isDifference) ? hiddenChange(pair, changed) : [];
  const ofPaths = hidden.length > 0 ? hidden : await applyBaseline(stalePaths(pair.head), baseline);
  const evidence = { pair, otherApps: across.otherApps, changed, cluster };
  const isRefused = result.findings.some(({ rule }) => rule === 'missing-project');
  const ofRepository = [
    ...moves.findings,
    ...lostChanges(pair, across.removals),
    ...(await generatedFindings(pair, runs.head)),
    ...(isRefused || real?.cluster ? [] : (gate?.warnings ?? [])),
    ...(head && !real && (base || !pair.base) ? await missingPrerequisites(after, synced, evidence) : []),
  ];
  const findings = [...result.findings, ...ofPaths, ...runs.head.report(applySeverities(ofRepository, cluster.levels))];
  return {
    ...result,
    changes: [
      ...changeOnRename(pair, moves.existing).map((change) => masked(change, runs.head.masker)),
      ...withoutLostChanges(moves.shown(result.changes), pair, changed, across.removals),
    ],
    findings,
  };
}

/** Only for the objects that the change adds, edits or redefines, since finding a CRD may take a render of the app that holds it. */
async function crdsOfOtherApps(
  pair: Pair,
  base: RenderedApp | undefined,
  head: RenderedApp | undefined,
  { shared, redefined }: AcrossApps,
): Promise<Record<'base' | 'head', KubeObject[]>> {
  if (!head) return { base: [], head: [] };
  const old = byIdentity(base ? objectsOf(base) : []);
  const edited = objectsOf(head).filter(
    (object) => !isEqual(object, old.get(identityOf(object))) || isDefinedBy(redefined.get(pair.head), object),
  );
  const found = await shared.head.crdsFor(pair.head!, edited);
  return { head: found, base: base && found.length > 0 ? await shared.base.crdsFor(pair.base!, edited) : [] };
}

async function findingsOf(
  target: DeployedApp,
  rendered: RenderedApp,
  serverSide: boolean,
  run: Run,
): Promise<Finding[]> {
  const { findings } = await evaluateApp(target, rendered, run, serverSide);
  return [...findings, ...stalePaths(target)];
}
