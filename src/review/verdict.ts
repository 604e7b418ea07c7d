import { GENERATE_PATHS, uncoveredPaths } from '../argocd/application/generate-paths.ts';
import { describeChange, isBlocking } from '../diff/change.ts';
import { isError, type Finding } from '../manifest/finding.ts';
import { annotationOf, describeObject } from '../manifest/object.ts';
import { findingFor } from '../manifest/sourced.ts';
import { check, crdsOf } from '../pipeline/check.ts';
import { objectsOf, withNamespace, type Desired } from '../pipeline/desired.ts';
import { compare, type CompareOptions, type DiffResult } from '../pipeline/diff/compare.ts';
import { ownershipMismatches } from '../pipeline/diff/mismatch.ts';
import type { LiveState } from '../pipeline/live-state.ts';
import type { Run } from '../pipeline/run.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { policyOf } from '../sync/application.ts';
import { changesCluster } from './application-change.ts';
import { baseState } from './base-state.ts';
import type { Pair } from './pairs.ts';
import type { Target } from './target.ts';

export interface Court {
  runs: { base: Run; head: Run };
  options: CompareOptions;
  /** Real live state for an app; without it, the base's render stands in. */
  liveState: ((desired: Desired) => Promise<LiveState>) | undefined;
}

/** What a sync of the head does, and what is wrong with it that was not wrong with the base. */
export async function verdict(
  pair: Pair,
  base: Desired | undefined,
  head: Desired | undefined,
  { runs, options, liveState }: Court,
): Promise<DiffResult> {
  const { name: app, plan } = (pair.head ?? pair.base)!;
  const desired = head ?? { ...base!, manifests: [], findings: [] };
  const real = await liveState?.(desired);
  const settle = (it: Desired): Desired => withNamespace(it, it.facts.namespace ?? real?.namespace ?? 'default');
  const [before, after] = [base && settle(base), settle(desired)];
  const catalog = loadCatalog(after.facts.kubeVersion).withCrds(crdsOf(before ? [before, after] : [after]));
  const policy = plan.application && policyOf(plan.application.value);
  const { serverSide = false } = options;

  const attempt = async (
    old: readonly Finding[],
    neverSynced: ReadonlySet<string | undefined>,
  ): Promise<DiffResult> => {
    const synced = (before && !changesCluster(pair) ? objectsOf(before) : []).filter(
      (object) => !neverSynced.has(describeObject(object)),
    );
    const state = real ?? baseState(synced, objectsOf(after), app, { catalog, policy, serverSide });
    const extras = {
      app,
      application: plan.application?.value,
      reconsider: excusing(old),
      ...(!real && { tracking: 'annotation' as const }),
    };
    const result = await compare([after], state, { ...options, ...extras }, runs.head);
    return { ...result, findings: [...result.findings, ...excusing(old)(stalePaths(pair.head))] };
  };

  const first = await attempt([], new Set());
  if (!before || (first.findings.length === 0 && !first.changes.some(isBlocking))) return first;
  // Only now is the base worth validating.
  const old = await findingsOf(pair.base!, before, runs.base);
  // What the server refused on the base never reached the cluster, so mending it changes no immutable field.
  const invalid = new Set(old.filter(isError).map(({ object }) => object));
  const mended = first.changes
    .filter(({ action, fields }) => action === 'rejected' && fields.length > 0)
    .map(describeChange);
  const stillInvalid = new Set(first.findings.filter(isError).map(({ object }) => object));
  return old.length === 0
    ? first
    : attempt(old, new Set(mended.filter((object) => invalid.has(object) && !stillInvalid.has(object))));
}

async function findingsOf(target: Target, desired: Desired, run: Run): Promise<Finding[]> {
  const { application } = target.plan;
  const mismatches = application ? ownershipMismatches(desired, policyOf(application.value), target.name) : [];
  return run.report([...(await check([desired], run)).findings, ...mismatches, ...stalePaths(target)]);
}

/** A finding that the base had is the same one even if lines or list items before it have moved. */
function excusing(old: readonly Finding[]): (findings: Finding[]) => Finding[] {
  const keyOf = ({ rule, object, field, message }: Finding): string =>
    [rule, object, field?.replace(/\[\d+\]/g, ''), message].join('\n');
  const had = new Set(old.map(keyOf));
  return (findings) =>
    findings.flatMap((finding) => {
      if (!had.has(keyOf(finding))) return finding;
      return isError(finding)
        ? { ...finding, severity: 'warning', inBase: true, message: `${finding.message} (already so on the base)` }
        : [];
    });
}

function stalePaths(target: Target | undefined): Finding[] {
  const { application, reach } = target?.plan ?? {};
  const missed =
    application && reach ? uncoveredPaths(annotationOf(application.value, GENERATE_PATHS), target!.path, reach) : [];
  if (missed.length === 0) return [];
  const finding = findingFor(application!, {
    rule: 'application-mismatch',
    severity: 'warning',
    path: ['metadata', 'annotations', GENERATE_PATHS],
    message: `manifest-generate-paths leaves out ${missed.join(', ')}, so Argo CD would miss a change there`,
    hint: `add ${missed.map((path) => `/${path}`).join(';')}`,
  });
  // The line may hold a whole generator or a chart's values.
  delete finding.excerpt;
  return [{ ...finding, object: describeObject(application!.value) }];
}
