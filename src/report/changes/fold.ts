// A change that many objects share is told once.
import type { Action, Change, Risk } from '../../diff/change.ts';
import type { AppReport } from '../../review/app-report.ts';
import { groupBy } from '../../util/group.ts';
import { groupAlike } from './alike.ts';
import { viewField, type FieldView } from './lines.ts';

/** One object of one app. */
export interface Subject {
  app: AppReport;
  change: Change;
}

export interface Remark {
  label: string;
  text: string;
}

export interface Fold {
  action: Action;
  subjects: Subject[];
  risks: Risk[];
  remarks: Remark[];
  fields: FieldView[];
  /** The text has a stand-in for each object's own name. */
  byName: boolean;
}

/** What is yet to be told of one object. */
interface Entry extends Subject {
  fields: FieldView[];
}

const ORDER: readonly Action[] = ['rejected', 'delete', 'create', 'update', 'kept', 'unchanged'];
/** A field is told apart from its objects' other changes if it would otherwise be told this often. */
const OFTEN = 4;

/** What hurts most comes first. An unchanged object is left out, unless something is said about it. */
export function foldChanges(subjects: readonly Subject[]): Fold[] {
  const entries = subjects
    .filter(({ change }) => change.action !== 'unchanged' || change.risks.length > 0 || change.notes?.length)
    .map((subject) => ({ ...subject, fields: subject.change.fields.map(viewField) }));
  const { shared, told } = sharedFields(entries);
  const rest = entries.flatMap((entry) => {
    const fields = entry.fields.filter((field) => !told.has(field));
    const isTold = fields.length === 0 && entry.fields.length > 0;
    return isTold && remarksOf(entry.change).length + entry.change.risks.length === 0 ? [] : { ...entry, fields };
  });
  return [...shared, ...foldWhole(rest)].sort((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
}

function foldWhole(entries: readonly Entry[]): (Fold & { subjects: Entry[] })[] {
  return groupAlike(entries, {
    nameOf: ({ change }) => change.name,
    contentOf: ({ change, fields }, rewrite) => ({
      action: change.action,
      risks: change.risks,
      remarks: remarksOf(change).map(({ label, text }) => ({ label, text: rewrite(text) })),
      fields: fields.map((field) => rewriteField(field, rewrite)),
    }),
  }).map(({ items, content, byName }) => ({ ...content, subjects: items, byName }));
}

/** Fields that recur in objects whose other changes differ, such as a chart's version label. */
function sharedFields(entries: readonly Entry[]): { shared: Fold[]; told: Set<FieldView> } {
  const updates = foldWhole(entries.filter(({ change }) => change.action === 'update'));
  const uses = updates
    .flatMap(({ subjects }, fold) => subjects.map((entry: Entry) => ({ entry, fold })))
    .flatMap(({ entry, fold }, owner) => entry.fields.map((field) => ({ entry, fold, owner, field })));
  const recurring = groupAlike(uses, {
    nameOf: ({ entry }) => entry.change.name,
    contentOf: ({ field }, rewrite) => rewriteField(field, rewrite),
  }).filter(({ items }) => new Set(items.map(({ fold }) => fold)).size >= OFTEN);
  const byOwners = groupBy(recurring, ({ items }) => items.map(({ owner }) => owner).join());
  return {
    told: new Set(recurring.flatMap(({ items }) => items.map(({ field }) => field))),
    shared: [...byOwners.values()].map((fields) => ({
      action: 'update',
      subjects: [...new Set(fields[0]!.items.map(({ entry }) => entry))],
      risks: [],
      remarks: [],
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
