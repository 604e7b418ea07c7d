import { posix } from 'node:path';
import { isDifference } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import { UNKNOWN_DEFAULTS } from '../diff/uncertainty.ts';
import { isAboutLostText } from '../evaluation/baseline.ts';
import { InputError, isError, type Finding, type Skipped } from '../findings/finding.ts';
import { refKey } from '../kube/reference.ts';
import { asRenderError, tryToRender, type DeployedApp, type RenderError } from '../repository/deployed-app.ts';
import { whyUnfollowed } from '../repository/parents.ts';
import type { Masker } from '../secrets/masker.ts';
import { KUSTOMIZATION_NAMES } from '../sources/kustomize/kustomization.ts';
import { FileError, Unsupported } from '../util/errors.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { isDefinedBy } from './affected-by-crds.ts';
import type { AppReport } from './app-report.ts';
import { predictAppSync, type ReviewContext } from './app-sync.ts';
import {
  applicationChange,
  applicationSetChange,
  editsSettings,
  editsSources,
  withReplacement,
} from './application-change.ts';
import { definesApps } from './child-secrets.ts';
import { withDetails } from './details.ts';
import { caveatsOf, mayHideChange, withoutUnsureDeletions } from './partial-render.ts';
import { assumedFacts, asWarning, nonBlocking } from './guesses.ts';
import { isUntouched } from './idle-edits.ts';
import { lostSchemaMatcher } from './lost-schemas.ts';
import { withoutNondeterministicFields } from './nondeterministic.ts';
import { withoutOldNamelessObjects } from './nameless.ts';
import { unseenRevisions } from './other-branches.ts';
import { labelOf, latest, type Pair } from './pairs.ts';
import { removedUnknownSet } from './set-changes.ts';
import { fileChanges } from './unrendered.ts';
import { isReadBy } from './unreviewed.ts';

/** `report` is absent where the change turns out to make no difference, or nothing can be said of the app. */
export interface AppReview {
  report?: AppReport;
  skipped: Skipped[];
  /** Its objects were not judged. */
  isSkipped?: true;
  /** A file that it reads or one of its sources was edited, and it renders the same objects. */
  isUnaffected?: true;
  assumptions?: string[];
}

/** Undefined on a side that lacks the app. */
export type Renders = Record<'base' | 'head', RenderedApp | RenderError | undefined>;

const AS_ON_BASE = 'nor does the base';
const JUDGED_ANEW = 'the change edits its project, or a policy or CRD that may apply to it';
const NO_BASE = 'the base does not render, so there is nothing to compare with';

export async function renderSides({ base, head }: Pair, runs: ReviewContext['runs']): Promise<Renders> {
  const [before, after] = await Promise.all([render(base, runs.base), render(head, runs.head)]);
  return { base: before, head: after };
}

export async function reviewApp(pair: Pair, renders: Renders, context: ReviewContext): Promise<AppReview> {
  // A broken definition that is gone needs no report: the apps below it are reviewed by themselves.
  if (!pair.head && pair.base!.placeholderFor)
    return { skipped: removedUnknownSet(pair, context.across.deployments.head) };
  const { guess } = latest(pair);
  const review = await judge(pair, renders, context);
  const report = review.report && guess ? nonBlocking(review.report, guess) : review.report;
  const skipped = review.skipped.map((it) => ({
    ...it,
    ...(!it.ref && it.object === pair.name && { object: labelOf(pair) }),
    reason: context.runs.head.masker.name(it.reason),
  }));
  return { ...review, ...(report && { report }), skipped, assumptions: assumedFacts(renders.head) };
}

async function judge(pair: Pair, { base, head }: Renders, context: ReviewContext): Promise<AppReview> {
  const unjudged = reportWithoutRender(pair, context.runs.head.masker);
  const outline = {
    ...unjudged,
    changes: withReplacement(unjudged.changes, pair, context.across.removals.whyReplaced(pair)),
  };
  const about = skipsOf(outline);
  const newest = head ?? base;
  if (newest instanceof Unsupported)
    return unrendered(
      pair,
      isUnedited(pair, context) ? `${JUDGED_ANEW}, but ${newest.message}` : newest.message,
      context,
    );
  try {
    if (head instanceof Error) throw head;
    if (!(base instanceof Error)) return await reviewRenders(pair, base, head, outline, context);
    if (!head) return { report: outline, skipped: [about(NO_BASE)] };
    const { report = outline, skipped } = await reviewRenders(pair, undefined, head, outline, context);
    return { report, skipped: context.liveState ? skipped : [about(NO_BASE), ...skipped] };
  } catch (thrown) {
    const fault = asRenderError(thrown);
    const { error, findings } = errorReport(fault, context.runs.head);
    const whyNot = fault === head && isInRepository(fault, pair.head!, context) ? whyNoError(pair, base) : undefined;
    if (whyNot === undefined) return { report: { ...outline, error, findings }, skipped: [] };
    // What cannot be synced on either side is not affected by another app's change.
    if (whyNot === AS_ON_BASE && isUnedited(pair, context)) return { skipped: [] };
    const review = unrendered(pair, `it does not render (${whyNot}): ${error}`, context);
    if (whyNot === AS_ON_BASE || findings.length === 0) return review;
    const warnings = findings.map((finding) => asWarning(finding, whyNot));
    return { ...review, report: { ...(review.report ?? outline), findings: warnings } };
  }
}

function skipsOf({ path, name }: AppReport): (reason: string) => Skipped {
  return (reason) => ({ file: path, object: name, reason });
}

function isUnedited(pair: Pair, { across }: ReviewContext): boolean {
  return pair.base?.plan === pair.head?.plan && !across.removals.whyReplaced(pair);
}

function render(app: DeployedApp | undefined, run: Run): Promise<RenderedApp | RenderError | undefined> {
  return app && !app.rendered ? tryToRender(app.plan, run) : Promise.resolve(app?.rendered);
}

/** The fault lies in the files, and not in this machine, as a missing helm or a submodule that is not checked out does. */
function isInRepository(fault: RenderError, { plan }: DeployedApp, { changed, revisions }: ReviewContext): boolean {
  const isSubmodule = (path: string): boolean => !Object.values(revisions).some((it) => it.storage.files.has(path));
  if (changed.some((path) => isSubmodule(path) && plan.dependencies?.includes(path))) return false;
  return fault instanceof InputError || fault instanceof FileError || fault === plan.error;
}

/** Why an app that does not render fails nothing, if that is so. */
function whyNoError(pair: Pair, base: RenderedApp | RenderError | undefined): string | undefined {
  if (base instanceof Error && !(base instanceof Unsupported)) return AS_ON_BASE;
  const { guess } = latest(pair);
  return guess && `not an error, since ${guess}`;
}

/** An app that is skipped still shows how its Application and its values changed. */
function unrendered(pair: Pair, reason: string, { runs, revisions, changed }: ReviewContext): AppReview {
  const { masker } = runs.head;
  const outline = reportWithoutRender(pair, masker);
  const changes = [
    ...[...applicationChange(pair, false), ...applicationSetChange(pair)].map((change) => masked(change, masker)),
    ...(latest(pair).placeholderFor ? [] : fileChanges(pair, changed, revisions, masker)),
  ];
  const hasChanged = outline.status !== undefined || changes.length > 0;
  const skipped = [skipsOf(outline)(masker.text(reason))];
  return { ...(hasChanged && { report: { ...outline, changes } }), skipped, isSkipped: true };
}

/** What is known of an app without rendering it. */
function reportWithoutRender(pair: Pair, masker: Masker): AppReport {
  const { name, base, head } = pair;
  const { instance, path, environment = null, placeholderFor } = latest(pair);
  const report = {
    name,
    ...(instance.isDeclared && { instance: instance.name! }),
    path,
    environment,
    changes: applicationChange(pair).map((change) => masked(change, masker)),
    findings: [],
    error: null,
  };
  return (base && head) || placeholderFor ? report : { ...report, status: head ? 'added' : 'removed' };
}

async function reviewRenders(
  pair: Pair,
  rendered: RenderedApp | undefined,
  head: RenderedApp | undefined,
  outline: AppReport,
  context: ReviewContext,
): Promise<AppReview> {
  const [baseAgain, headAgain] = head ? await renderAgain(pair, rendered, head, context) : [];
  const { base = rendered, skipped: unstable = [] } =
    baseAgain && headAgain ? withoutNondeterministicFields([rendered!, baseAgain], [head!, headAgain]) : {};
  const [before, after] = [withSecondRender(base, baseAgain), withSecondRender(head, headAgain)];
  const prediction = await predictAppSync(pair, before, after, context);
  const { findings, skipped, ...predicted } = withoutOldNamelessObjects(prediction, base, head, context.runs.head);
  const detailed = head ? withDetails(predicted.changes, base, head, context.runs.head) : predicted.changes;
  const { changes, caveats } = withoutUnsureDeletions(detailed, rendered, head);
  const hasSameObjects = base !== undefined && head !== undefined && rendersSame(base, head);
  const edits = mayHideChange(rendered, head, hasSameObjects)
    ? fileChanges(pair, context.changed, context.revisions, context.runs.head.masker)
    : [];
  const isSame =
    hasSameObjects &&
    outline.changes.length + edits.length === 0 &&
    !(editsSettings(pair) && changes.some(isDifference)) &&
    !context.across.removals.whyReplaced(pair);
  const about = skipsOf(outline);
  const unfollowed =
    head && changes.some((it) => isDifference(it) && definesApps(it)) ? whyUnfollowed(pair.head!, head) : [];
  const revisions = unseenRevisions(pair, context.across.deployments.head);
  const omissions = [...caveatsOf(rendered, head, hasSameObjects), ...caveats, ...revisions, ...unfollowed].map(about);
  const isEmpty =
    head?.manifests.length === 0 &&
    omissions.length === 0 &&
    !head.app &&
    !isKustomized(pair, context) &&
    !changes.some(isDifference);
  if (isEmpty) skipped.push(about('it renders no object'));
  const lostItsSchema = lostSchemaMatcher(base, head);
  const isRedefined = (it: Skipped): boolean =>
    lostItsSchema(it) || Boolean(it.ref && isDefinedBy(context.across.redefined.get(pair.head), it.ref));
  // Lost text in an edited file may be why the edit has no effect.
  if (isSame && findings.every((it) => isOld(it, pair) && !isAboutLostText(it))) {
    // An app that only another's change reaches says just what kept it from being judged.
    if (pair.base?.plan === pair.head?.plan)
      return { skipped: skipped.filter((it) => (!it.file && !it.object) || isRedefined(it)) };
    // A new folder below a directory source reaches it, and changes nothing in it.
    const isEdited = editsSources(pair) || context.changed.some((file) => isReadBy(pair, file));
    if (!isEdited) return { skipped: [...omissions, ...skipped.filter(lostItsSchema)] };
    const doubts = [...omissions, ...unstable, ...(isEmpty ? skipped : skipped.filter(lostItsSchema))];
    return { skipped: doubts, ...(doubts.length === 0 && { isUnaffected: true }) };
  }

  const report = { ...outline, changes: [...outline.changes, ...edits, ...changes], findings };
  if (context.liveState) return { report, skipped: [...omissions, ...skipped] };
  // What cannot be checked about an object that stays as it is says nothing about the change.
  const untouched = new Set(changes.filter(isUntouched).map(refKey));
  // Nor has a server given the base's render any defaults.
  const matters = (it: Skipped): boolean =>
    (!it.ref || !untouched.has(refKey(it.ref)) || isRedefined(it)) && !it.reason.endsWith(UNKNOWN_DEFAULTS);
  return { report, skipped: [...omissions, ...unstable, ...skipped.filter(matters)] };
}

/** For an app that renders as before. The base is judged without a sync, so it never has what only the next one shows. */
function isOld({ inBase, rule }: Finding, pair: Pair): boolean {
  return inBase === true || (rule === 'next-sync-fails' && !editsSettings(pair));
}

/** A kustomization is empty only if it says so, while a folder or a chart may be empty by mistake. */
function isKustomized({ head }: Pair, { revisions }: ReviewContext): boolean {
  return KUSTOMIZATION_NAMES.some((name) => revisions.head.storage.files.has(posix.join(head!.path, name)));
}

function rendersSame(a: RenderedApp, b: RenderedApp): boolean {
  return isEqual(objectsOf(a), objectsOf(b));
}

/** Renders a chart's base and head again, to find the fields that differ on every render. Empty if there are none. */
async function renderAgain(
  pair: Pair,
  base: RenderedApp | undefined,
  head: RenderedApp,
  { runs }: ReviewContext,
): Promise<[base?: RenderedApp | undefined, head?: RenderedApp]> {
  const hasChart = pair.head!.plan.hasChart || head.hasChart || head.origins?.some(({ type }) => type === 'helm');
  if (!hasChart || (base && rendersSame(base, head))) return [];
  const headAgain = await tryToRender(pair.head!.plan, runs.head);
  if (headAgain instanceof Error || rendersSame(head, headAgain)) return [];
  const baseAgain = base && (await tryToRender(pair.base!.plan, runs.base));
  return [baseAgain instanceof Error ? undefined : baseAgain, headAgain];
}

function withSecondRender(first: RenderedApp | undefined, second: RenderedApp | undefined): RenderedApp | undefined {
  return first && second ? { ...first, again: objectsOf(second) } : first;
}

function errorReport(fault: RenderError, run: Run): Pick<AppReport, 'error' | 'findings'> {
  if (!(fault instanceof InputError)) {
    return {
      error: run.masker.text('hint' in fault && fault.hint ? `${fault.message} (${fault.hint})` : fault.message),
      findings: [],
    };
  }
  const findings = run.report(fault.findings);
  const { file, line, column, message } = findings.find(isError)!;
  return { error: `${file}:${line}:${column}: ${message}`, findings };
}
