// What is wrong with an Application, an ApplicationSet or an AppProject that no app's render shows.
import { posix } from 'node:path';
import { isDifference, type Change } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import { applyBaseline, Baseline } from '../evaluation/baseline.ts';
import { evaluate } from '../evaluation/evaluate.ts';
import { placedAt } from '../evaluation/argocd/refusals.ts';
import { isError, withoutExcerpt, type Finding } from '../findings/finding.ts';
import { groupOf, type Manifest } from '../kube/object.ts';
import type { Output } from '../kube/output.ts';
import { readManifests } from '../kube/read.ts';
import { about } from '../kube/reference.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import { handAppliedSlips } from '../repository/hand-applied.ts';
import { syncOptionsIn } from '../sync/deletion.ts';
import { syncOptionsOf } from '../sync/options.ts';
import { formatPath, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { objectsOf, renderFiles } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { AcrossApps } from './across-apps.ts';
import type { AppReport } from './app-report.ts';
import { nonBlocking } from './guesses.ts';
import type { Pair } from './pairs.ts';
import { applicationOf, isGenerated, type Removals } from './removals.ts';
import { setChanges } from './set-changes.ts';

/** A report for each changed file that is applied by hand, and has new faults in Argo CD's kinds or an edit that no app shows. */
export async function reviewHandApplied(
  changed: readonly string[],
  across: AcrossApps,
  run: Run,
): Promise<AppReport[]> {
  const { deployments, projects } = across;
  const { base, head } = deployments;
  const reports: AppReport[] = [];
  const slips = handAppliedSlips(head);
  const readBase = memoised((file: string) => definitionsIn(file, base));
  for (const file of changed) {
    const app = head.apps.find((it) => it.definedIn === file && !it.parent && !it.placeholderFor && applicationOf(it));
    const isProject = head.fileIndex.mentions.projects.includes(file) && projects.head.looseFiles.includes(file);
    if (!app && !isProject && !slips.has(file)) continue;
    const [before, after] = [readBase(file), definitionsIn(file, head)];
    const findings = await newFindings(before, after, run);
    const changes = setChanges(file, after, readBase, across.pairs).map((change) => masked(change, run.masker));
    if (changes.length === 0 && findings.every(({ inBase }) => inBase)) continue;
    const report = { name: file, path: file, environment: null, changes, findings, error: null };
    const guess = app ? app.guess : 'no app deploys this file';
    reports.push(guess && (app || !isBesideApplication(file, head)) ? nonBlocking(report, guess) : report);
  }
  return reports;
}

/** What is wrong with the Application or ApplicationSet of an app that no parent renders. A set is judged once. */
export async function handAppliedFindings(
  app: DeployedApp,
  deployment: Deployment,
  judgedFiles: Set<string>,
  run: Run,
): Promise<Finding[]> {
  if (app.parent || app.placeholderFor || !applicationOf(app)) return [];
  let definitions = [app.plan.application!];
  if (isGenerated(app)) {
    if (judgedFiles.has(app.definedIn)) return [];
    judgedFiles.add(app.definedIn);
    definitions = definitionsIn(app.definedIn, deployment).manifests.filter(
      ({ value }) => value.kind === 'ApplicationSet',
    );
  }
  const findings = await newFindings(only([]), only(definitions), run);
  return app.guess ? findings.map((it) => ({ ...it, severity: 'warning' })) : findings;
}

export function isBesideApplication(file: string, { apps }: Deployment): boolean {
  return apps.some((it) => !it.parent && applicationOf(it) && posix.dirname(it.definedIn) === posix.dirname(file));
}

/** What is newly wrong with an Application that an ApplicationSet makes. Its fields are judged in the template. */
export async function generatedFindings({ base, head }: Pick<Pair, 'base' | 'head'>, run: Run): Promise<Finding[]> {
  const generated = (app: DeployedApp | undefined): Manifest[] =>
    app?.plan.application && isGenerated(app) ? [app.plan.application] : [];
  const [before, after] = [generated(base), generated(head)];
  if (after.length === 0 || isEqual(before[0]?.value, after[0]!.value)) return [];
  const findings = await newFindings(only(before), only(after), run);
  return findings.filter(({ rule, field }) => rule === 'application-spec' || field?.startsWith('metadata'));
}

/** The parts of a change to an Application that do not reach the cluster. */
export function lostChanges(pair: Pair, removals: Removals): Finding[] {
  const [before, after] = [applicationOf(pair.base), applicationOf(pair.head)];
  if (!before || !after || isEqual(before.spec, after.spec)) return [];
  const warning = (path: FieldPath, message: string, hint: string): Finding => ({
    ...placedAt(pair.head!.plan.application!, { rule: 'lost-change', severity: 'warning', path, message, hint }),
    ...about(after),
  });
  if (removals.frozenBy(pair)) {
    const message = "its ApplicationSet's applicationsSync forbids updates, so the Application stays as it is";
    return [warning(['spec'], message, 'use create-update, or edit the Application by hand')];
  }
  const parent = isGenerated(pair.head!) ? undefined : applicationOf(pair.head!.parent);
  if (!parent || [...syncOptionsIn(parent), ...syncOptionsOf(after)].some(isWrittenWhole)) return [];
  // A patch replaces a list whole, so the nulls in `sources` survive.
  const path = ['spec', 'source', 'helm', 'valuesObject'];
  return nullsIn(valueAt(after, path), path)
    .filter((it) => valueAt(before, it) !== null)
    .map((it) =>
      warning(
        it,
        `a client-side apply drops the null in ${formatPath(it.slice(path.length))}, so the chart's default stays`,
        'write it in helm.values or a values file',
      ),
    );
}

/** Where a set may not update an app and no file of that app changed, the app goes on as it is. */
export function withoutLostChanges(
  changes: Change[],
  pair: Pair,
  changed: readonly string[],
  removals: Removals,
): Change[] {
  if (!removals.frozenBy(pair) || changed.some((file) => pair.base!.plan.dependencies?.includes(file))) return changes;
  const reason = 'its Application is not updated';
  return changes.map((it) => {
    const { apiVersion, kind, namespace, name, fields } = it;
    return isDifference(it) ? { apiVersion, kind, namespace, name, action: 'kept', risks: [], reason, fields } : it;
  });
}

function isWrittenWhole(option: string): boolean {
  return option === 'ServerSideApply=true' || option === 'Replace=true';
}

function nullsIn(value: Json | undefined, path: FieldPath): FieldPath[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    child === null ? [[...path, key]] : nullsIn(child, [...path, key]),
  );
}

/** With the parser's warnings. Its errors make the file a broken app, which is reported as such. */
function definitionsIn(file: string, { revision }: Deployment): Output {
  if (!revision.storage.files.has(file)) return only([]);
  const { manifests, findings } = readManifests(revision.tree().read(file));
  return {
    manifests: manifests.filter(({ value }) => groupOf(value.apiVersion) === 'argoproj.io'),
    findings: findings.filter((it) => !isError(it)),
  };
}

function only(manifests: Manifest[]): Output {
  return { manifests, findings: [] };
}

async function newFindings(before: Output, after: Output, run: Run): Promise<Finding[]> {
  const findingsOf = async (file: Output): Promise<Finding[]> =>
    (await evaluate(await renderFiles([file], run), run)).findings;
  const edits = { includes: () => false, before: objectsOf(before), after: objectsOf(after) };
  const baseline = new Baseline(() => findingsOf(before), false, edits);
  return withoutExcerpts(await applyBaseline(await findingsOf(after), baseline), run);
}

/** Findings as they may be shown. The secrets among a chart's values are known only to its own app's masker. */
export function withoutExcerpts(findings: readonly Finding[], run: Run): Finding[] {
  // The masker needs the excerpt to tell a key that has run into its value.
  return run.report(findings).map(withoutExcerpt);
}
