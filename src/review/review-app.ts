import { Unsupported } from '../argocd/unsupported.ts';
import { isDifference } from '../diff/change.ts';
import { InputError, isError, type Skipped } from '../findings/finding.ts';
import { refKey } from '../kube/reference.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { AppReport } from './app-report.ts';
import { verdict, type ReviewContext } from './app-sync.ts';
import { applicationChange } from './application-change.ts';
import { withDetails } from './details.ts';
import type { Pair } from './pairs.ts';
import { asFault, tryToRender, type Fault } from './target.ts';
import { steadied } from './unstable.ts';

/** `report` is absent where the change turns out to make no difference, or nothing can be said of the app. */
export interface AppReview {
  report?: AppReport;
  skipped: Skipped[];
}

const NO_BASE = 'the base does not render, so there is nothing to compare with';

export async function judge(pair: Pair, court: ReviewContext): Promise<AppReview> {
  // That something broken is gone says nothing: the apps that it hid are compared in their own right.
  if (!pair.head && pair.base!.hides) return { skipped: [] };
  const outline = outlineOf(pair);
  const about = (reason: string): Skipped => ({ file: outline.path, object: outline.name, reason });
  const [base, head] = await Promise.all([
    pair.base && tryToRender(pair.base.plan, court.runs.base),
    pair.head && tryToRender(pair.head.plan, court.runs.head),
  ]);
  const latest = head ?? base;
  if (latest instanceof Unsupported) {
    const isNews = outline.status !== undefined || outline.changes.length > 0;
    return { ...(isNews && { report: outline }), skipped: [about(latest.message)] };
  }
  try {
    if (head instanceof Error) throw head;
    if (!(base instanceof Error)) return await judgeRenders(pair, base, head, outline, court);
    if (!head) return { report: outline, skipped: [about(NO_BASE)] };
    const { report = outline, skipped } = await judgeRenders(pair, undefined, head, outline, court);
    return { report, skipped: court.liveState ? skipped : [about(NO_BASE), ...skipped] };
  } catch (error) {
    return { report: { ...outline, ...explanation(asFault(error), court.runs.head) }, skipped: [] };
  }
}

/** What is known of an app without rendering it. */
function outlineOf(pair: Pair): AppReport {
  const { name, base, head } = pair;
  const { path, environment = null, hides } = (head ?? base)!;
  const report = { name, path, environment, changes: applicationChange(pair), findings: [], error: null };
  return (base && head) || hides ? report : { ...report, status: head ? 'added' : 'removed' };
}

async function judgeRenders(
  pair: Pair,
  rendered: RenderedApp | undefined,
  head: RenderedApp | undefined,
  outline: AppReport,
  court: ReviewContext,
): Promise<AppReview> {
  const { base = rendered, skipped: unstable = [] } =
    (rendered && head && (await ignoreNondeterministicFields(pair, rendered, head, court))) ?? {};
  const { changes, findings, skipped } = await verdict(pair, base, head, court);
  const isSame = base && head && rendersSame(base, head) && outline.changes.length === 0;
  const isEmpty = head?.manifests.length === 0 && !head.app && !changes.some(isDifference);
  if (isEmpty) skipped.push({ file: outline.path, object: outline.name, reason: 'it renders no object' });
  if (isSame && findings.every(({ inBase }) => inBase)) return { skipped: head.manifests.length === 0 ? skipped : [] };

  const shown = base && head ? withDetails(changes, base, head, court.runs.head) : changes;
  const report = { ...outline, changes: [...outline.changes, ...shown], findings };
  if (court.liveState) return { report, skipped };
  // What cannot be checked about an object that stays as it is says nothing about the change.
  const untouched = new Set(shown.filter(({ action }) => action === 'unchanged').map(refKey));
  return { report, skipped: [...unstable, ...skipped.filter(({ ref }) => !ref || !untouched.has(refKey(ref)))] };
}

function rendersSame(a: RenderedApp, b: RenderedApp): boolean {
  return isEqual(objectsOf(a), objectsOf(b));
}

/** Renders a chart again to tell what the change does from what differs by chance. Undefined if nothing does. */
async function ignoreNondeterministicFields(
  pair: Pair,
  base: RenderedApp,
  head: RenderedApp,
  { runs }: ReviewContext,
): Promise<ReturnType<typeof steadied> | undefined> {
  const hasChart = pair.head!.plan.hasChart || head.origins?.some(({ type }) => type === 'helm');
  if (!hasChart || rendersSame(base, head)) return undefined;
  const headAgain = await tryToRender(pair.head!.plan, runs.head);
  if (headAgain instanceof Error || rendersSame(head, headAgain)) return undefined;
  const baseAgain = await tryToRender(pair.base!.plan, runs.base);
  return baseAgain instanceof Error ? undefined : steadied([base, baseAgain], [head, headAgain]);
}

function explanation(fault: Fault, run: Run): Pick<AppReport, 'error' | 'findings'> {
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
