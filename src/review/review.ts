import { realpathSync } from 'node:fs';
import type { Change } from '../diff/change.ts';
import { distinctSkips } from '../evaluation/evaluate.ts';
import { readSides } from '../files/git-sides.ts';
import { workTreeOf } from '../files/git.ts';
import { InputError, isError, type Skipped } from '../findings/finding.ts';
import { findDeployments, unseenFolders, type Deployment, type RepositoryOptions } from '../repository/deployment.ts';
import { namesakesByHand } from '../repository/hand-applied.ts';
import { Revision } from '../repository/revision.ts';
import type { Masker } from '../secrets/masker.ts';
import type { JsonObject } from '../util/json.ts';
import type { CacheOptions, InputOptions, SchemaOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';
import { acrossApps } from './across-apps.ts';
import type { AppReport, AppsReport } from './app-report.ts';
import { reviewHandApplied } from './definitions.ts';
import { assumptionsOf, someOf } from './guesses.ts';
import { mergeBase } from './merge-base.ts';
import { appsAtOtherAddresses, appsOnOtherBranches } from './other-branches.ts';
import { idleInputs } from './idle-edits.ts';
import { LiveStates } from './live-states.ts';
import { isIn, labelOf, latest, pairUp, type Pair } from './pairs.ts';
import { withReplacedApart } from './removals.ts';
import { reviewAll, type WorkOptions } from './review-all.ts';
import { compareValues, fileChange } from './unrendered.ts';
import {
  filesOfSkipped,
  filesOfUnpaired,
  unreadFiles,
  withoutShownDefinitions,
  type Deployments,
} from './unreviewed.ts';

export interface ReviewOptions
  extends
    Omit<InputOptions, 'set' | 'values' | 'confined' | 'argocdFacts'>,
    WorkOptions,
    RepositoryOptions,
    SchemaOptions,
    CacheOptions {
  /** The branch that the change will be merged into. */
  base: string;
  /** This job's part of the work; `index` counts from 1. */
  shard?: { index: number; count: number } | undefined;
}

/** What the base and the head deploy, and the files in which they differ. */
export interface Sides extends Deployments {
  pairs: Pair[];
  changed: string[];
}

/** Every app that the working tree changes since it left `base`, and what a sync of each would do. */
export function review(options: ReviewOptions): Promise<AppsReport> {
  return Run.start(options, async (run) => reviewSides(await findSides(options, run), options, run));
}

export async function findSides(options: ReviewOptions, run: Run): Promise<Sides> {
  const cwd = realpathSync(run.paths.cwd);
  const root = workTreeOf(cwd);
  const storage = readSides(root, mergeBase(root, options.base), cwd, options.offline);
  const { changed } = storage;
  const revision = new Revision(storage.head);
  const revisions = [revision, new Revision(storage.base, { revision, changed })];
  const [head, base] = (await findDeployments(revisions, root, options, run)) as [Deployment, Deployment];
  run.expectEnvironment([...base.apps, ...head.apps]);
  const isChosen = isIn(options.env);
  const pairs = pairUp(base.apps.filter(isChosen), head.apps.filter(isChosen));
  return { base, head, changed, pairs: withReplacedApart(pairs, { base, head }) };
}

export async function reviewSides(sides: Sides, options: ReviewOptions, run: Run): Promise<AppsReport> {
  const live = LiveStates.open(options, run);
  try {
    return await reviewAgainst(live, sides, options, run);
  } finally {
    live?.close();
  }
}

async function reviewAgainst(
  live: LiveStates | undefined,
  { base, head, pairs, changed }: Sides,
  options: ReviewOptions,
  run: Run,
): Promise<AppsReport> {
  const { index, count } = options.shard ?? { index: 1, count: 1 };
  const across = await acrossApps(pairs, { base, head }, changed, live, run);
  const { affected } = across;
  const share = affected.filter((_, position) => position % count === index - 1);
  // What belongs to no app is said by the first job alone.
  const ofFile = index === 1 ? repositoryFileChange({ base, head }, changed) : undefined;
  const { reviews, repositoryFile } = await reviewAll(share, ofFile, across, changed, live, options, run);
  const skippedApps = new Set(share.filter((_, position) => reviews[position]!.isSkipped));
  const others = affected.filter((pair) => !skippedApps.has(pair));
  const general =
    index === 1 ? await aboutRepository(pairs, { base, head }, changed, repositoryFile, run.masker) : undefined;
  const byHand = index === 1 ? await reviewHandApplied(changed, across, run) : [];
  const shown = share.filter((pair, position) => showsApplication(pair, reviews[position]!.report));
  const unreviewed = [
    ...(general?.unreviewed ?? []),
    ...filesOfSkipped(withoutShownDefinitions(changed, shown, { base, head }), [...skippedApps], others),
    ...(index === 1 ? filesOfUnpaired(changed, base.apps.filter(isIn(options.env)), pairs) : []),
  ];
  const unaffected = share.filter((_, position) => reviews[position]!.isUnaffected).map(labelOf);
  const assumptions = [
    ...(general?.assumptions ?? []),
    ...new Set(reviews.flatMap((it) => it.assumptions ?? []).sort()),
  ];
  return run.schemas.withAssumptions({
    apps: [...reviews.flatMap(({ report }) => report ?? []), ...byHand],
    ...(unaffected.length > 0 && { unaffected }),
    ...general,
    ...(assumptions.length > 0 && { assumptions }),
    // The base's, so that a branch cannot hide its own changes.
    ...(base.file?.omit.length && { omit: base.file.omit }),
    skipped: distinctSkips([general, live, ...reviews].flatMap((it) => it?.skipped ?? [])),
    unreviewed: unreviewed.sort((a, b) => (a.file < b.file ? -1 : 1)),
  });
}

/** Where its parent does not render, an app's own report shows how its Application changed. */
function showsApplication(pair: Pair, report: AppReport | undefined): boolean {
  const { name } = latest(pair).plan.application?.value.metadata ?? {};
  return report?.changes.some((it) => it.kind === 'Application' && it.name === name) ?? false;
}

async function aboutRepository(
  pairs: readonly Pair[],
  deployments: Deployments,
  changed: readonly string[],
  repositoryFile: Change | undefined,
  masker: Masker,
): Promise<Omit<AppsReport, 'apps'>> {
  const unreviewed = await unreadFiles(changed, deployments);
  const assumptions = [
    ...assumptionsOf(deployments.head),
    ...unseenFolders(deployments.head).map(
      ({ file, reason }) => `no app is defined in ${file}, which was not read: ${reason}`,
    ),
    ...appsOnOtherBranches(deployments.head, changed),
    ...appsAtOtherAddresses(deployments.head, changed),
  ];
  // A file that no known app reads may belong to an app that could not be found, and a new root may lead nowhere.
  const concernsAll = repositoryFile !== undefined || pairs.every((pair) => latest(pair).placeholderFor);
  const unknown = pairs
    .filter((pair) => concernsAll || (unreviewed.length > 0 && !latest(pair).hasKnownInputs))
    .flatMap((pair) => unknownApps(pair, masker));
  const unnamed = pairs.filter((pair) => isUnknown(pair) && !latest(pair).hasKnownInputs).map(labelOf);
  if (unknown.length === 0 && unnamed.length > 0 && changed.length > 0)
    assumptions.push(`the change does not reach the apps that could not be found: ${someOf(unnamed)}`);
  const [before, after] = [deployments.base, deployments.head].map((it) => [...it.skipped, ...namesakesByHand(it)]);
  const known = new Set(before!.map((it) => JSON.stringify(it)));
  const added = after!.filter((it) => !known.has(JSON.stringify(it)));
  const idleFiles = idleInputs(changed, deployments, pairs);
  return {
    ...(idleFiles.length > 0 && { idleFiles }),
    skipped: [...(pairs.length > 0 ? unknown : [{ reason: 'no app or Application was found' }]), ...added],
    unreviewed,
    ...(assumptions.length > 0 && { assumptions }),
    ...(repositoryFile && { repositoryFile }),
  };
}

/** Shown, because an edit to the repository file can hide apps. */
function repositoryFileChange({ base, head }: Deployments, changed: readonly string[]): Change | undefined {
  const { name } = (head.file ?? base.file)?.document.source ?? {};
  if (name === undefined || !changed.some((file) => head.revision.storage.display(file) === name)) return undefined;
  // A base without a valid file has borrowed the head's.
  const [before, after] = [base.file === head.file ? undefined : base.file, head.file];
  const [from, to] = [before, after].map((file) => (file?.document.value ?? {}) as JsonObject);
  const fields = compareValues(from!, to!);
  return fields.length > 0 ? fileChange(name, fields, before ? (after ? 'update' : 'delete') : 'create') : undefined;
}

/** Where the change edits what hides them, their own review says so. */
function isUnknown({ base, head }: Pair): boolean {
  return Boolean(head?.plan.error && head.placeholderFor) && base?.plan === head!.plan;
}

function unknownApps(pair: Pair, masker: Masker): Skipped[] {
  if (!isUnknown(pair)) return [];
  const { path, plan } = latest(pair);
  const fault = plan.error!;
  const reason = fault instanceof InputError ? unreadable(fault) : masker.text(fault.message);
  return [{ file: path, object: labelOf(pair), reason }];
}

/** Without the finding's message, which may quote a secret. */
function unreadable({ findings }: InputError): string {
  const { rule, line } = findings.find(isError)!;
  return `it does not parse (${rule}, line ${line})`;
}
