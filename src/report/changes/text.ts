import type { Action } from '../../diff/change.ts';
import type { AppsReport } from '../../review/app-report.ts';
import { findingLine, skippedText } from '../findings-text.ts';
import type { Colour, Paint } from '../style.ts';
import type { Blocker } from './blockers.ts';
import {
  describeAffected,
  describeApp,
  describeAppChange,
  describeGroup,
  digestOf,
  firstOf,
  hasNoDetails,
  SIGNS,
  type Digest,
  type Title,
} from './digest.ts';
import type { AppChange, ChangeGroup } from './groups.ts';
import type { FieldView, Line } from './lines.ts';

const ACTION_COLOURS: Record<Action, Colour> = {
  create: 'green',
  update: 'yellow',
  delete: 'red',
  unchanged: 'dim',
  kept: 'dim',
  rejected: 'red',
};
const LINE_COLOURS: Record<Line['sign'], Colour> = { '-': 'red', '+': 'green', ' ': 'dim', '…': 'dim' };
const MOST_NAMED = 8;

/** For a terminal, where the end is read first: the changes, what was skipped, what blocks, and the summary. */
export function changesText(report: AppsReport, paint: Paint, title: Title = 'Review'): string {
  const digest = digestOf(report, title);
  const paragraphs = [
    digest.groups.flatMap((group) => groupLines(group, title, paint)),
    digest.warnings.map(([first, ...more]) =>
      paint(findingLine(first!) + (more.length > 0 ? `, and ${more.length} more like it` : '')),
    ),
    skippedText(report.skipped, paint).split('\n').slice(0, -1),
    ...digest.blockers.map((blocker) => blockerLines(blocker, title, paint)),
    [...(title === 'Review' ? appLines(digest, paint) : []), paint(digest.summary, 'bold')],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

function blockerLines(blocker: Blocker, title: Title, paint: Paint): string[] {
  const { label, affected, message, source, hint, allow = [] } = blocker;
  return [
    ...affected.map((target) => `${paint(label, 'red')}: ${paint(describeAffected(target, title), 'bold')}`),
    ...message.split('\n').map((line) => `  ${paint(line)}`),
    ...(source ? [`  ${paint('at:', 'blue')} ${paint(source)}`] : []),
    ...(hint ? [`  ${paint('help:', 'blue')} ${paint(hint)}${allow.length > 0 ? ':' : ''}`] : []),
    ...allow.map((line) => `    ${paint(line)}`),
  ];
}

function appLines({ apps }: Digest, paint: Paint): string[] {
  return [...apps].map(([outcome, group]) =>
    paint(`${group.length} ${outcome}: ${firstOf(group, 5, describeApp).join(', ')}`),
  );
}

function groupLines(group: ChangeGroup, title: Title, paint: Paint): string[] {
  const { action, members, risks, remarks, fields } = group;
  const tags = risks.length > 0 ? `  ${paint(`[${risks.join(', ')}]`, 'magenta')}` : '';
  const heading = (text: string): string => paint(`${SIGNS[action]} ${text}`, ACTION_COLOURS[action]) + tags;
  const name = (member: AppChange): string => describeAppChange(member, title);
  // Every deleted object is named.
  const names = firstOf(members, action === 'delete' ? Infinity : MOST_NAMED, name);
  const headings =
    members.length === 1 || hasNoDetails(group)
      ? members.map(name).map(heading)
      : [heading(describeGroup(group)), ...names.map((text) => `  ${paint(`| ${text}`, ACTION_COLOURS[action])}`)];
  return [
    ...headings,
    ...remarks.map(({ label, text }) => `    ${paint(`${label}:`, 'magenta')} ${paint(text)}`),
    ...fields.flatMap((field) => fieldLines(field, paint)),
  ];
}

function fieldLines({ path, remark, lines }: FieldView, paint: Paint): string[] {
  return [
    `    ${paint(path)}${remark && `  ${paint(remark, 'dim')}`}`,
    ...lines.map(({ sign, text }) => `      ${paint(`${sign} ${text}`, LINE_COLOURS[sign])}`.trimEnd()),
  ];
}
