// A change that many objects share is shown once.
import type { Action, Change, Risk } from '../../diff/change.ts';
import type { AppReport } from '../../review/app-report.ts';
import { groupBy } from '../../util/group.ts';
import { groupAlike } from './alike.ts';
import { viewContent, viewField, type FieldView, type Line } from './lines.ts';

/** One object of one app. */
export interface AppChange {
  app: AppReport;
  change: Change;
}

export interface Remark {
  label: string;
  text: string;
}

export interface ChangeGroup {
  action: Action;
  members: AppChange[];
  risks: Risk[];
  remarks: Remark[];
  fields: FieldView[];
  /** The object that is created or deleted. */
  content: Line[];
  /** The text has a placeholder for each object's own name. */
  byName: boolean;
}

/** An object's change, with the fields that are not yet in a group. */
interface Entry extends AppChange {
  fields: FieldView[];
  content: Line[];
}

const ORDER: readonly Action[] = ['rejected', 'delete', 'create', 'update', 'kept', 'unchanged'];
/** A changed field gets a group of its own if it would otherwise be repeated in this many groups. */
const SHARED_FIELD_THRESHOLD = 4;

/** The most severe action comes first. An unchanged object is left out, unless it has a risk or a note. */
export function groupChanges(members: readonly AppChange[]): ChangeGroup[] {
  const entries = members
    .filter(({ change }) => change.action !== 'unchanged' || change.risks.length > 0 || change.notes?.length)
    .map((member) => ({ ...member, fields: member.change.fields.map(viewField), content: viewContent(member.change) }));
  const { shared, reported } = sharedFields(entries);
  const rest = entries.flatMap((entry) => {
    const fields = entry.fields.filter((field) => !reported.has(field));
    const isReported = fields.length === 0 && entry.fields.length > 0;
    return isReported && remarksOf(entry.change).length + entry.change.risks.length === 0 ? [] : { ...entry, fields };
  });
  return [...shared, ...groupByWholeChange(rest)].sort((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
}

function groupByWholeChange(entries: readonly Entry[]): (ChangeGroup & { members: Entry[] })[] {
  return groupAlike(entries, {
    nameOf: ({ change }) => change.name,
    contentOf: ({ change, fields, content }, rewrite) => ({
      action: change.action,
      risks: change.risks,
      remarks: remarksOf(change).map(({ label, text }) => ({ label, text: rewrite(text) })),
      fields: fields.map((field) => rewriteField(field, rewrite)),
      content: content.map(({ sign, text }) => ({ sign, text: rewrite(text) })),
    }),
  }).map(({ items, content, byName }) => ({ ...content, members: items, byName }));
}

/** Fields that recur in objects whose other changes differ, such as a chart's version label. */
function sharedFields(entries: readonly Entry[]): { shared: ChangeGroup[]; reported: Set<FieldView> } {
  const updates = groupByWholeChange(entries.filter(({ change }) => change.action === 'update'));
  const uses = updates
    .flatMap(({ members }, group) => members.map((entry: Entry) => ({ entry, group })))
    .flatMap(({ entry, group }, owner) => entry.fields.map((field) => ({ entry, group, owner, field })));
  const recurring = groupAlike(uses, {
    nameOf: ({ entry }) => entry.change.name,
    contentOf: ({ field }, rewrite) => rewriteField(field, rewrite),
  }).filter(({ items }) => new Set(items.map(({ group }) => group)).size >= SHARED_FIELD_THRESHOLD);
  const byOwners = groupBy(recurring, ({ items }) => items.map(({ owner }) => owner).join());
  return {
    reported: new Set(recurring.flatMap(({ items }) => items.map(({ field }) => field))),
    shared: [...byOwners.values()].map((fields) => ({
      action: 'update',
      members: [...new Set(fields[0]!.items.map(({ entry }) => entry))],
      risks: [],
      remarks: [],
      content: [],
      fields: fields.map(({ content }) => content),
      byName: fields.some(({ byName }) => byName),
    })),
  };
}

function rewriteField({ path, remark, lines }: FieldView, rewrite: (text: string) => string): FieldView {
  // Outside brackets, a path's `data` or `spec` is never the object's name.
  const keyed = path.replace(/(?<==)[^\],=]+/g, rewrite);
  return { path: keyed, remark, lines: lines.map(({ sign, text }) => ({ sign, text: rewrite(text) })) };
}

function remarksOf({ action, reason, riskDetails = [], notes = [] }: Change): Remark[] {
  return [
    ...(reason ? [{ label: action, text: reason }] : []),
    ...riskDetails.map(({ risk, message, allow, blocks }) => ({
      label: allow ? `${risk} (${blocks ? 'blocks' : 'allowed'})` : risk,
      text: message,
    })),
    ...notes.map((text) => ({ label: 'note', text })),
  ];
}
