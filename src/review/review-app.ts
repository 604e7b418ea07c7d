import { isDifference } from '../diff/change.ts';
import { InputError, isError, type Skipped } from '../findings/finding.ts';
import { refKey } from '../kube/reference.ts';
import { Unsupported } from '../util/errors.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { AppReport } from './app-report.ts';
import { predictAppSync, type ReviewContext } from './app-sync.ts';
import { applicationChange } from './application-change.ts';
import { withDetails } from './details.ts';
import { caveatsOf, withoutUnsureDeletions } from './gaps.ts';
import { withoutNondeterministicFields } from './nondeterministic.ts';
import type { Pair } from './pairs.ts';
import { asRenderError, tryToRender, type RenderError } from '../repository/deployed-app.ts';

/** `report` is absent where the change turns out to make no difference, or nothing can be said of the app. */
export interface AppReview {
  report?: AppReport;
  skipped: Skipped[];
}

const NO_BASE = 'the base does not render, so there is nothing to compare with';

export async function reviewApp(pair: Pair, context: ReviewContext): Promise<AppReview> {
  // A broken definition that is gone needs no report: the apps below it are reviewed by themselves.
  if (!pair.head && pair.base!.hides) return { skipped: [] };
  const outline = reportWithoutRender(pair);
  const about = (reason: string): Skipped => ({ file: outline.path, object: outline.name, reason });
  const [base, head] = await Promise.all([
    pair.base && tryToRender(pair.base.plan, context.runs.base),
    pair.head && tryToRender(pair.head.plan, context.runs.head),
  ]);
  const latest = head ?? base;
  if (latest instanceof Unsupported) {
    const hasChanged = outline.status !== undefined || outline.changes.length > 0;
    return { ...(hasChanged && { report: outline }), skipped: [about(latest.message)] };
  }
  try {
    if (head instanceof Error) throw head;
    if (!(base instanceof Error)) return await reviewRenders(pair, base, head, outline, context);
    if (!head) return { report: outline, skipped: [about(NO_BASE)] };
    const { report = outline, skipped } = await reviewRenders(pair, undefined, head, outline, context);
    return { report, skipped: context.liveState ? skipped : [about(NO_BASE), ...skipped] };
  } catch (error) {
    return { report: { ...outline, ...errorReport(asRenderError(error), context.runs.head) }, skipped: [] };
  }
}

/** What is known of an app without rendering it. */
function reportWithoutRender(pair: Pair): AppReport {
  const { name, base, head } = pair;
  const { path, environment = null, hides } = (head ?? base)!;
  const report = { name, path, environment, changes: applicationChange(pair), findings: [], error: null };
  return (base && head) || hides ? report : { ...report, status: head ? 'added' : 'removed' };
}

async function reviewRenders(
  pair: Pair,
  rendered: RenderedApp | undefined,
  head: RenderedApp | undefined,
  outline: AppReport,
  context: ReviewContext,
): Promise<AppReview> {
  const { base = rendered, skipped: unstable = [] } =
    (rendered && head && (await ignoreNondeterministicFields(pair, rendered, head, context))) ?? {};
  const { findings, skipped, ...predicted } = await predictAppSync(pair, base, head, context);
  const { changes, caveats } = withoutUnsureDeletions(predicted.changes, rendered, head);
  const isSame = base && head && rendersSame(base, head) && outline.changes.length === 0;
  const gaps = [...caveatsOf(rendered, head, isSame === true), ...caveats].map((reason) => ({
    file: outline.path,
    object: outline.name,
    reason,
  }));
  const isEmpty = head?.manifests.length === 0 && gaps.length === 0 && !head.app && !changes.some(isDifference);
  if (isEmpty) skipped.push({ file: outline.path, object: outline.name, reason: 'it renders no object' });
  if (isSame && findings.every(({ inBase }) => inBase)) return { skipped: [...gaps, ...(isEmpty ? skipped : [])] };

  const shown = head ? withDetails(changes, base, head, context.runs.head) : changes;
  const report = { ...outline, changes: [...outline.changes, ...shown], findings };
  if (context.liveState) return { report, skipped: [...gaps, ...skipped] };
  // What cannot be checked about an object that stays as it is says nothing about the change.
  const untouched = new Set(shown.filter(({ action }) => action === 'unchanged').map(refKey));
  return {
    report,
    skipped: [...gaps, ...unstable, ...skipped.filter(({ ref }) => !ref || !untouched.has(refKey(ref)))],
  };
}

function rendersSame(a: RenderedApp, b: RenderedApp): boolean {
  return isEqual(objectsOf(a), objectsOf(b));
}

/** Renders a chart again, to find the fields that differ on every render. Undefined if there are none. */
async function ignoreNondeterministicFields(
  pair: Pair,
  base: RenderedApp,
  head: RenderedApp,
  { runs }: ReviewContext,
): Promise<ReturnType<typeof withoutNondeterministicFields> | undefined> {
  const hasChart = pair.head!.plan.hasChart || head.hasChart || head.origins?.some(({ type }) => type === 'helm');
  if (!hasChart || rendersSame(base, head)) return undefined;
  const headAgain = await tryToRender(pair.head!.plan, runs.head);
  if (headAgain instanceof Error || rendersSame(head, headAgain)) return undefined;
  const baseAgain = await tryToRender(pair.base!.plan, runs.base);
  return baseAgain instanceof Error ? undefined : withoutNondeterministicFields([base, baseAgain], [head, headAgain]);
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
