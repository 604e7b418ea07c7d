// The content of a report, shared by the text, Markdown and HTML formats.
import { isBlocking, isDifference, RECREATED_HOOK, type Action, type Change } from '../../diff/change.ts';
import { isError, type Finding, type Skipped } from '../../findings/finding.ts';
import { describeRef } from '../../kube/reference.ts';
import type { AppReport, AppsReport } from '../../review/app-report.ts';
import { firstOf, groupBy } from '../../util/group.ts';
import { count } from '../style.ts';
import { NAME } from './alike.ts';
import { blockersOf, type Blocker, type Affected } from './blockers.ts';
import { groupChanges, type ChangeGroup, type AppChange } from './groups.ts';
import { imageChanges, type ImageChange } from './images.ts';
import { viewField, type FieldView } from './lines.ts';
import { withoutOmitted } from './omit.ts';

/** A review names the app beside each object. A diff has only one. */
export type Title = 'Diff' | 'Review';

const APP_STATES = ['failed', 'blocked', 'changed', 'added', 'removed', 'unchanged'] as const;
export type AppState = (typeof APP_STATES)[number];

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
  apps: Map<AppState, AppReport[]>;
  unreviewed: { reason: string; names: string[] }[];
  assumptions: readonly string[];
  /** How the repository file changes. It is never left out, since it can hide apps. */
  repositoryFile: { name: string; fields: FieldView[] } | undefined;
  blockers: Blocker[];
  privileges: { message: string; members: AppChange[] }[];
  images: ImageChange[];
  groups: ChangeGroup[];
  /** What is left out of `groups`: by `omit`, and the hooks and apps that stay as they are. */
  omitted: string | undefined;
  /** Grouped by file, line and message. */
  warnings: Finding[][];
  skipped: { reason: string; names: string[] }[];
}

export function digestOf(report: AppsReport, title: Title): Digest {
  const { apps, skipped, unreviewed = [], unaffected = [], assumptions = [], repositoryFile, omit = [] } = report;
  const members = apps.flatMap((app) => app.changes.map((change) => ({ app, change })));
  const hooks = members.filter(({ change }) => isRepeatedHook(change));
  const { shown, omitted } = withoutOmitted(
    members.filter(({ change }) => !isRepeatedHook(change)),
    omit,
  );
  const byState = groupBy(apps, stateOf);
  const warnings = apps.flatMap(({ findings }) => findings).filter((finding) => !isError(finding));
  return {
    title,
    summary: summaryOf(report, title),
    apps: new Map(APP_STATES.filter((it) => byState.has(it)).map((it) => [it, byState.get(it)!])),
    unreviewed: byReason(unreviewed),
    assumptions,
    repositoryFile: repositoryFile && { name: repositoryFile.name, fields: repositoryFile.fields.map(viewField) },
    blockers: blockersOf(apps),
    privileges: privilegesOf(members),
    images: imageChanges(members),
    groups: groupChanges(shown),
    omitted:
      [omitted, hooksSentence(hooks), unaffectedSentence(unaffected), idleSentence(report.idleFiles)]
        .filter(Boolean)
        .join(' ') || undefined,
    warnings: [...groupBy(warnings, (it) => JSON.stringify([it.file, it.line, it.rule, it.message])).values()],
    skipped: byReason(skipped),
  };
}

/** Every sync deletes and creates it again, so it says nothing of this change. */
function isRepeatedHook({ action, fields, notes, riskDetails = [] }: Change): boolean {
  const [only, other] = riskDetails;
  const isHook = only?.risk === 'recreate' && only.message.startsWith(RECREATED_HOOK);
  return action === 'update' && fields.length === 0 && !notes && isHook && !other;
}

function hooksSentence(hooks: readonly AppChange[]): string | undefined {
  const names = [...new Set(hooks.map(({ change }) => `${change.kind}/${change.name}`))];
  const subject = count(hooks.length, 'unchanged hook is', 'unchanged hooks are');
  return hooks.length > 0
    ? `${subject} created again, as on every sync: ${firstOf(names, 3, String).join(', ')}.`
    : undefined;
}

/** An edit without effect is often a mistake, such as a misspelt key in a values file. */
function unaffectedSentence(apps: readonly string[]): string | undefined {
  const subject = count(apps.length, 'app has edited inputs and renders', 'apps have edited inputs and render');
  return apps.length > 0 ? `${subject} the same objects: ${firstOf(apps, 5, String).join(', ')}.` : undefined;
}

function idleSentence(files: readonly string[] = []): string | undefined {
  const subject = count(files.length, 'edited file for generators changes', 'edited files for generators change');
  return files.length > 0 ? `${subject} no known Application: ${firstOf(files, 5, String).join(', ')}.` : undefined;
}

function stateOf({ error, changes, findings, status }: AppReport): AppState {
  if (error !== null) return 'failed';
  if (changes.some(isBlocking) || findings.some(isError)) return 'blocked';
  return status ?? (changes.some(isDifference) ? 'changed' : 'unchanged');
}

function summaryOf({ apps, skipped, unreviewed = [] }: AppsReport, title: Title): string {
  const changes = apps.flatMap((app) => app.changes);
  const total = (...actions: Action[]): number =>
    changes.filter((it) => actions.includes(isRepeatedHook(it) ? 'unchanged' : it.action)).length;
  const risks = changes.flatMap(({ riskDetails = [] }) => riskDetails);
  const restarts = changes.filter((it) => it.action === 'update' && it.risks.includes('restart'));
  const counts = `${total('create')} to add, ${total('update')} to change, ${total('delete')} to remove, ${total('unchanged', 'kept')} unchanged`;
  const notable = [
    count(apps.filter(({ error }) => error !== null).length, 'app failed', 'apps failed'),
    `${total('rejected')} rejected`,
    count(risks.filter(({ blocks }) => blocks).length, 'blocking risk'),
    count(changes.filter((it) => it.risks.includes('privilege')).length, 'new privilege'),
    count(restarts.length, 'restart'),
    `${skipped.length} skipped`,
    `${count(unreviewed.length, 'file')} not reviewed`,
  ].filter((text) => !text.startsWith('0 '));
  const heading = title === 'Diff' ? title : `${title} of ${count(apps.length, 'app')}`;
  return `${heading}: ${counts}${notable.length > 0 ? `; ${notable.join(', ')}` : ''}.`;
}

function privilegesOf(members: readonly AppChange[]): Digest['privileges'] {
  const all = members.flatMap((member) =>
    (member.change.riskDetails ?? [])
      .filter(({ risk }) => risk === 'privilege')
      .map(({ message }) => ({ member, message })),
  );
  return [...groupBy(all, ({ message }) => message)].map(([message, group]) => ({
    message,
    members: group.map(({ member }) => member),
  }));
}

function byReason(skipped: readonly Skipped[]): Digest['skipped'] {
  return [...groupBy(skipped, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    names: [...new Set(group.flatMap(({ object, file }) => object ?? file ?? []))],
  }));
}

export function describeApp({ name, instance, environment }: AppReport): string {
  const details = new Set([instance, name.endsWith(`-${environment}`) ? null : environment].filter(Boolean));
  return details.size > 0 ? `${name} (${[...details].join(', ')})` : name;
}

/** Formats a name, for example as code. */
type Mark = (name: string) => string;

export function describeAffected({ app, object }: Affected, title: Title, mark: Mark = String): string {
  if (object === undefined) return mark(describeApp(app));
  return title === 'Diff' ? mark(object) : `${mark(object)} in ${mark(describeApp(app))}`;
}

export function describeAppChange({ app, change }: AppChange, title: Title, mark?: Mark): string {
  return describeAffected({ app, object: describeRef(change) }, title, mark);
}

/** Where an image runs: a review names the apps, and a diff the objects. */
export function usersOf({ members }: ImageChange, title: Title): string[] {
  return [...new Set(members.map(({ app, change }) => (title === 'Diff' ? describeRef(change) : describeApp(app))))];
}

/** The heading of a group of several objects. */
export function describeGroup({ members, byName }: ChangeGroup): string {
  const apps = new Set(members.map(({ app }) => app)).size;
  const spread = `${count(members.length, 'object')}${apps > 1 ? ` in ${apps} apps` : ''}`;
  return byName ? `${spread}, each with its own ${NAME}` : spread;
}

/** The report shows only the names of its objects. */
export function hasNoDetails({ remarks, fields, content }: ChangeGroup): boolean {
  return remarks.length + fields.length + content.length === 0;
}
