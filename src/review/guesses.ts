// What keelson only guessed is said, and fails nothing.
import { withoutLogin } from '../argocd/sources/spec.ts';
import { withNote, type Change } from '../diff/change.ts';
import { isError, type Finding } from '../findings/finding.ts';
import type { Deployment } from '../repository/deployment.ts';
import { REPOSITORY_FILE } from '../repository/file-schema.ts';
import { gitSourcesOf } from '../repository/this-repository.ts';
import { unreadable } from '../repository/unreadable.ts';
import { textAt } from '../util/field-path.ts';
import { firstOf, groupBy } from '../util/group.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { AppReport } from './app-report.ts';
import { reads } from './unreviewed.ts';

const USUAL_BRANCH = /^(refs\/heads\/)?(main|master)$/;
const ITEMS_SHOWN = 4;

/** The report of an app that rests on a guess: all that would fail the review is a warning or a note. */
export function nonBlocking(report: AppReport, guess: string): AppReport {
  return {
    ...report,
    findings: report.findings.map((finding) => asWarning(finding, `not an error, since ${guess}`)),
    changes: report.changes.map((change) => unblocked(change, guess)),
  };
}

export function asWarning(finding: Finding, why: string): Finding {
  return isError(finding) ? { ...finding, severity: 'warning', message: `${finding.message} (${why})` } : finding;
}

function unblocked(change: Change, guess: string): Change {
  const { action, reason, riskDetails } = change;
  const unblocking = riskDetails
    ? { ...change, riskDetails: riskDetails.map((it) => ({ ...it, blocks: false })) }
    : change;
  if (action === 'rejected')
    return withNote({ ...unblocking, action: 'update', reason: null }, `it would be rejected, but ${guess}: ${reason}`);
  return riskDetails?.some(({ blocks }) => blocks) ? withNote(unblocking, `this would block, but ${guess}`) : change;
}

const GUESSED_FACTS = {
  kubeVersion: "a chart asks for the cluster's version, and got a default; state it with kubeVersion or --kube-version",
  apiVersions:
    'a chart asks which APIs the cluster has, and got only the built-in ones; state others with apiVersions or --api-versions',
};

/** What a chart may render otherwise in the cluster. */
export function assumedFacts(rendered: RenderedApp | Error | undefined): string[] {
  return !rendered || rendered instanceof Error ? [] : Array.from(rendered.facts.guessed, (it) => GUESSED_FACTS[it]);
}

/** What was assumed to find a revision's apps, a sentence for each kind of thing. */
export function assumptionsOf({
  inferred,
  assumedClusters,
  identity,
  fileIndex,
  revision,
  apps,
  isAssumed,
}: Deployment): string[] {
  // An app that reads such a file fails by itself.
  const isLoose = (file: string): boolean => !apps.some((app) => reads(app, file));
  const lost = (['projects', 'settings'] as const).flatMap((topic) => unreadable(topic, fileIndex, revision, isLoose));
  const { roots = [], samples = [] } = inferred ?? {};
  const pathsOf = (type: string): string[] => roots.filter((it) => it.type === type).map(({ path }) => path);
  const charts = groupBy(
    roots.filter(({ type }) => type === 'chart'),
    ({ path }) => path,
  );
  const applied = [...pathsOf('kustomization'), ...pathsOf('jsonnet'), ...pathsOf('file')];
  const clusters = [...new Set([...assumedClusters.values()].flat())];
  const branches = gitSourcesOf(apps.flatMap(({ plan }) => plan.application?.value ?? []))
    .filter((it) => identity.isHere(textAt(it, 'repoURL')))
    .map((it) => textAt(it, 'targetRevision'));
  const unusual = [...new Set(branches)].filter((it) => !USUAL_BRANCH.test(it) && isAssumed(it));
  return [
    roots.length > 0 &&
      `no ${REPOSITORY_FILE} declares the roots, so they are inferred; keelson init --repo writes one`,
    applied.length > 0 && `applied by hand: ${someOf(applied)}`,
    ...[...charts].map(
      ([path, uses]) =>
        `the chart ${path} is installed with ${uses.length > 1 ? 'each of ' : ''}${someOf(uses.map(({ valuesFile }) => valuesFile ?? 'its default values'))}`,
    ),
    samples.length > 0 && `not deployed: ${someOf(samples)}`,
    clusters.length > 0 && `no clusters are listed, so ApplicationSets run over ${someOf(clusters)}`,
    lost.length > 0 && `no AppProject or setting of Argo CD counts where ${someOf([...new Set(lost)])}`,
    unusual.length > 0 && `the checkout stands for the targetRevision ${someOf(unusual)}`,
    identity.assumedURL !== undefined && `${withoutLogin(identity.assumedURL)} is this repository`,
  ].filter((it) => it !== false);
}

export function someOf(items: readonly string[]): string {
  return firstOf(items, ITEMS_SHOWN, String).join(', ');
}
