import type { Action } from '../../diff/change.ts';
import type { AppsReport } from '../../review/app-report.ts';
import { assumptionsText, findingLine, skippedText } from '../findings-text.ts';
import { type Colour, columns, type Paint } from '../style.ts';
import { firstOf } from '../../util/group.ts';
import type { Blocker } from './blockers.ts';
import {
  describeAffected,
  describeApp,
  describeAppChange,
  describeGroup,
  digestOf,
  hasNoDetails,
  SIGNS,
  usersOf,
  type Digest,
  type Title,
} from './digest.ts';
import type { AppChange, ChangeGroup } from './groups.ts';
import { firstLines, type FieldView, type Line } from './lines.ts';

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
const MOST_LINES = { created: 80, deleted: 10 };

/** For a terminal, where the end is read first: what the review rests on, the changes, what was skipped, what blocks, and the summary. */
export function changesText(report: AppsReport, paint: Paint, title: Title = 'Review'): string {
  const digest = digestOf(report, title);
  const { repositoryFile: file } = digest;
  const paragraphs = [
    digest.unreviewed.flatMap(({ reason, names }) => [
      `${paint('not reviewed', 'yellow')}: ${paint(reason)}`,
      ...names.map((name) => `  ${paint(name)}`),
    ]),
    assumptionsText(digest.assumptions, paint).split('\n').slice(0, -2),
    file
      ? [
          paint(`~ ${file.name}, which decides what is reviewed`, 'yellow'),
          ...file.fields.flatMap((it) => fieldLines(it, paint)),
        ]
      : [],
    digest.groups.flatMap((group) => groupLines(group, title, paint)),
    digest.omitted ? [paint(digest.omitted, 'dim')] : [],
    ...(title === 'Review' ? [imageLines(digest, paint), privilegeLines(digest, paint)] : []),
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
    ...firstOf(affected, MOST_NAMED, (target) => describeAffected(target, title)).map(
      (name) => `${paint(label, 'red')}: ${paint(name, 'bold')}`,
    ),
    ...message.split('\n').map((line) => `  ${paint(line)}`),
    ...(source ? [`  ${paint('at:', 'blue')} ${paint(source)}`] : []),
    ...(hint ? [`  ${paint('help:', 'blue')} ${paint(hint)}${allow.length > 0 ? ':' : ''}`] : []),
    ...allow.map((line) => `    ${paint(line)}`),
  ];
}

function imageLines(digest: Digest, paint: Paint): string[] {
  const rows = digest.images.map((it) => [
    it.image,
    it.from ?? '-',
    it.to ?? '-',
    firstOf(usersOf(it, digest.title), 2, String).join(', '),
  ]);
  return rows.length === 0
    ? []
    : columns([['IMAGE', 'FROM', 'TO', 'IN'], ...rows]).map((line, index) =>
        paint(line, index === 0 ? 'bold' : undefined),
      );
}

function privilegeLines({ privileges, title }: Digest, paint: Paint): string[] {
  return privileges.map(({ message, members }) => {
    const names = firstOf(members, 2, (it) => describeAppChange(it, title));
    return `${paint('privilege', 'magenta')}: ${paint(`${names.join(', ')}: ${message}`)}`;
  });
}

function appLines({ apps }: Digest, paint: Paint): string[] {
  return [...apps].map(([outcome, group]) =>
    paint(`${group.length} ${outcome}: ${firstOf(group, 5, describeApp).join(', ')}`),
  );
}

function groupLines(group: ChangeGroup, title: Title, paint: Paint): string[] {
  const { action, members, risks, remarks, fields, content } = group;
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
    ...firstLines(content, action === 'delete' ? MOST_LINES.deleted : MOST_LINES.created).map((it) =>
      signedLine(it, paint),
    ),
  ];
}

function fieldLines({ path, remark, lines }: FieldView, paint: Paint): string[] {
  return [
    `    ${paint(path)}${remark && `  ${paint(remark, 'dim')}`}`,
    ...lines.map((line) => `  ${signedLine(line, paint)}`.trimEnd()),
  ];
}

function signedLine({ sign, text }: Line, paint: Paint): string {
  return `    ${paint(`${sign} ${text}`, LINE_COLOURS[sign])}`.trimEnd();
}
