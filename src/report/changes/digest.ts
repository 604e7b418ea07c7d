// What a report says, before any format says it.
import { isBlocking, isDifference, type Action } from '../../diff/change.ts';
import { isError, type Finding, type Skipped } from '../../findings/finding.ts';
import { describeRef } from '../../kube/reference.ts';
import type { AppReport, AppsReport } from '../../review/app-report.ts';
import { groupBy } from '../../util/group.ts';
import { count } from '../style.ts';
import { NAME } from './alike.ts';
import { blockersOf, type Blocker, type Culprit } from './blockers.ts';
import { foldChanges, type Fold, type Subject } from './fold.ts';

/** A review names the app beside each object. A diff has only one. */
export type Title = 'Diff' | 'Review';

const OUTCOMES = ['failed', 'blocked', 'changed', 'added', 'removed', 'unchanged'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const SIGNS: Record<Action, string> = {
  create: '+',
  update: '~',
  delete: '-',
  unchanged: '=',
  kept: '=',
  rejected: '!',
};

export interface Digest {
  title: Title;
  /** One line, with its counts in a fixed order. */
  summary: string;
  /** The worst first. */
  apps: Map<Outcome, AppReport[]>;
  blockers: Blocker[];
  folds: Fold[];
  /** Each with those that say the same of the same line. */
  warnings: Finding[][];
  skipped: { reason: string; names: string[] }[];
}

export function digestOf({ apps, skipped }: AppsReport, title: Title): Digest {
  const subjects = apps.flatMap((app) => app.changes.map((change) => ({ app, change })));
  const byOutcome = groupBy(apps, outcomeOf);
  const warnings = apps.flatMap(({ findings }) => findings).filter((finding) => !isError(finding));
  return {
    title,
    summary: summaryOf({ apps, skipped }, title),
    apps: new Map(OUTCOMES.filter((it) => byOutcome.has(it)).map((it) => [it, byOutcome.get(it)!])),
    blockers: blockersOf(apps),
    folds: foldChanges(subjects),
    warnings: [...groupBy(warnings, (it) => JSON.stringify([it.file, it.line, it.rule, it.message])).values()],
    skipped: skippedByReason(skipped),
  };
}

function outcomeOf({ error, changes, findings, status }: AppReport): Outcome {
  if (error !== null) return 'failed';
  if (changes.some(isBlocking) || findings.some(isError)) return 'blocked';
  return status ?? (changes.some(isDifference) ? 'changed' : 'unchanged');
}

function summaryOf({ apps, skipped }: AppsReport, title: Title): string {
  const changes = apps.flatMap((app) => app.changes);
  const total = (...actions: Action[]): number => changes.filter(({ action }) => actions.includes(action)).length;
  const risks = changes.flatMap(({ riskDetails = [] }) => riskDetails);
  const restarts = changes.filter((it) => it.action === 'update' && it.risks.includes('restart'));
  const counts = `${total('create')} to add, ${total('update')} to change, ${total('delete')} to remove, ${total('unchanged', 'kept')} unchanged`;
  const lifted = [
    count(apps.filter(({ error }) => error !== null).length, 'app failed', 'apps failed'),
    `${total('rejected')} rejected`,
    count(risks.filter(({ blocks }) => blocks).length, 'blocking risk'),
    count(restarts.length, 'restart'),
    `${skipped.length} skipped`,
  ].filter((text) => !text.startsWith('0 '));
  const heading = title === 'Diff' ? title : `${title} of ${count(apps.length, 'app')}`;
  return `${heading}: ${counts}${lifted.length > 0 ? `; ${lifted.join(', ')}` : ''}.`;
}

function skippedByReason(skipped: readonly Skipped[]): Digest['skipped'] {
  return [...groupBy(skipped, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    names: [...new Set(group.flatMap(({ object, file }) => object ?? file ?? []))],
  }));
}

export function describeApp({ name, environment }: AppReport): string {
  return environment === null || name.endsWith(`-${environment}`) ? name : `${name} (${environment})`;
}

/** Sets a name off from the words around it. */
type Mark = (name: string) => string;

export function describeCulprit({ app, object }: Culprit, title: Title, mark: Mark = String): string {
  if (object === undefined) return mark(describeApp(app));
  return title === 'Diff' ? mark(object) : `${mark(object)} in ${mark(describeApp(app))}`;
}

export function describeSubject({ app, change }: Subject, title: Title, mark?: Mark): string {
  return describeCulprit({ app, object: describeRef(change) }, title, mark);
}

/** The heading of a fold of several objects. */
export function describeFold({ subjects, byName }: Fold): string {
  const apps = new Set(subjects.map(({ app }) => app)).size;
  const spread = `${count(subjects.length, 'object')}${apps > 1 ? ` in ${apps} apps` : ''}`;
  return byName ? `${spread}, each with its own ${NAME}` : spread;
}

/** There is nothing to say but which objects they are. */
export function isBare({ remarks, fields }: Fold): boolean {
  return remarks.length + fields.length === 0;
}

/** The first few, and how many more there are. */
export function firstOf<T>(items: readonly T[], most: number, show: (item: T) => string): string[] {
  if (items.length <= most + 1) return items.map((item) => show(item));
  return [...items.slice(0, most).map((item) => show(item)), `and ${items.length - most} more`];
}
