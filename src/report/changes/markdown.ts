import type { Action, Change } from '../../diff/change.ts';
import type { Finding } from '../../findings/finding.ts';
import type { AppReport, AppsReport } from '../../review/app-report.ts';
import { code, codeBlock, inertProse, table, tableRow } from '../markdown.ts';
import { count } from '../style.ts';
import { firstOf } from '../../util/group.ts';
import { sourceOf, type Blocker } from './blockers.ts';
import {
  describeApp,
  describeAffected,
  describeGroup,
  describeAppChange,
  digestOf,
  hasNoDetails,
  SIGNS,
  usersOf,
  type Digest,
  type AppState,
  type Title,
} from './digest.ts';
import { fit, type Section } from './fit.ts';
import type { ChangeGroup } from './groups.ts';
import type { ImageChange } from './images.ts';
import { firstLines, type FieldView } from './lines.ts';

/** A comment on GitHub holds 65,536 characters. The rest is left for whatever posts it to add a marker and a link. */
const ROOM = 65_000;
const LONGEST_TEXT = 1000;
const CUT = '\n**This report was shortened to fit a comment.** `-o html` shows all of it.\n';

/** How many names of one list, and how many lines of one change or one whole object, are shown. */
interface Detail {
  names: number;
  lines: number;
  content: number;
}

const FULL: Detail = { names: 10, lines: Infinity, content: 200 };
const BRIEF: Detail = { names: 3, lines: 30, content: 30 };
/** A longer object is folded, and so is any that is deleted. */
const UNFOLDED_LINES = 20;
const UNFOLDED_NOTES = 5;

/** For a pull request, where the top is read first: the summary, what blocks, and then the rest. */
export function changesMarkdown(report: AppsReport, title: Title = 'Review'): string {
  const digest = digestOf(report, title);
  const summary = `**${digest.summary}**\n`;
  const room = ROOM - summary.length - CUT.length;
  const full = fit(sectionsOf(digest, FULL), room);
  if (!full.isCut) return summary + full.text;
  const brief = fit(sectionsOf(digest, BRIEF), room);
  return (
    summary + CUT + (brief.isCut ? fit(sectionsOf(digestOf(withLessContent(report), title), BRIEF), room) : brief).text
  );
}

/** Before any change is cut, whole objects give way to their names, unless they bring a privilege. */
function withLessContent(report: AppsReport): AppsReport {
  const shorten = ({ content, ...change }: Change): Change =>
    content && change.risks.includes('privilege') ? { ...change, content } : change;
  return { ...report, apps: report.apps.map((app) => ({ ...app, changes: app.changes.map(shorten) })) };
}

function sectionsOf(digest: Digest, detail: Detail): Section[] {
  const { title, blockers, skipped, privileges, images, groups, omitted, warnings, apps } = digest;
  const rows = title === 'Diff' ? [] : [...apps].flatMap(([outcome, group]) => group.map((it) => appRow(it, outcome)));
  const outcomes = [...apps].map(([outcome, group]) => `${group.length} ${outcome}`).join(', ');
  const head = table(['app', 'outcome', 'add', 'change', 'remove', 'rejected', 'risks'], []);
  const blockerBlocks = blockers.map((it) => blockerBlock(it, title, detail));
  const skippedBlocks = skipped.map((it) => skippedBlock(it, detail));
  const changeBlocks = groups.map((it) => groupBlock(it, title, detail));
  return [
    section('What blocks', 'blocking problem', blockerBlocks),
    ...scopeSections(digest, detail),
    foldedIfLong(section('Skipped', 'reason', skippedBlocks)),
    section(
      'New privileges',
      'privilege',
      privileges.map((it) => privilegeBlock(it, title, detail)),
    ),
    {
      open: `\n### Images\n\n${table(['image', 'from', 'to', 'in'], [])}`,
      close: '',
      blocks: images.map((it) => imageRow(it, title)),
      noun: 'image',
    },
    section('Changes', 'change', [...(omitted ? [`\n${words(omitted)}\n`] : []), ...changeBlocks]),
    foldedIfLong(section('Warnings', 'warning', warnings.map(warningBlock))),
    {
      open: `\n<details><summary>Apps: ${outcomes}</summary>\n\n${head}`,
      close: '\n</details>\n',
      blocks: rows,
      noun: 'app',
    },
  ];
}

/** What the review left out and what it rests on. */
function scopeSections({ unreviewed, assumptions, repositoryFile: file }: Digest, detail: Detail): Section[] {
  const unreviewedBlocks = unreviewed.map(
    ({ reason, names }) => `\n- ${list(names.map(named), detail)}: ${words(reason)}\n`,
  );
  const fileBlocks = file
    ? [
        `\n${named(file.name)} decides what is reviewed.\n\n${codeBlock('diff', fewer(file.fields.flatMap(fieldLines), detail))}`,
      ]
    : [];
  return [
    section('Not reviewed', 'reason', unreviewedBlocks),
    section('The repository file changes', 'change', fileBlocks),
    {
      open: `\n<details><summary>This rests on ${count(assumptions.length, 'assumption')}</summary>\n\n`,
      close: '\n</details>\n',
      blocks: assumptions.map((it) => `- Assumed: ${words(it)}\n`),
      noun: 'assumption',
    },
  ];
}

function section(heading: string, noun: string, blocks: string[]): Section {
  return { open: `\n### ${heading}\n`, close: '', blocks, noun };
}

function foldedIfLong({ open, close, blocks, noun }: Section): Section {
  if (blocks.length <= UNFOLDED_NOTES) return { open, close, blocks, noun };
  return {
    open: `${open}\n<details><summary>${count(blocks.length, noun)}</summary>\n`,
    close: `\n</details>\n${close}`,
    blocks,
    noun,
  };
}

function skippedBlock({ reason, names }: Digest['skipped'][number], detail: Detail): string {
  return `\n- Not checked: ${words(reason)}${names.length > 0 ? ` (${list(names.map(named), detail)})` : ''}\n`;
}

function privilegeBlock({ message, members }: Digest['privileges'][number], title: Title, detail: Detail): string {
  const names = members.map((it) => describeAppChange(it, title, named));
  return `\n- ${list(names, detail)}: ${words(message)}\n`;
}

function imageRow(change: ImageChange, title: Title): string {
  const { image, from, to } = change;
  const users = list(usersOf(change, title).map(named), BRIEF);
  return tableRow([named(image), from ? named(from) : 'new', to ? named(to) : 'removed', users]);
}

function blockerBlock(blocker: Blocker, title: Title, detail: Detail): string {
  const { label, affected, message, source, hint, allow } = blocker;
  const names = affected.map((it) => describeAffected(it, title, named));
  const lines = [
    `**${label}** ${list(names, detail)}`,
    ...(message.includes('\n') ? [] : [`- Why: ${words(message)}`]),
    ...(source ? [`- At: ${named(source)}`] : []),
    ...(hint ? [`- Fix: ${words(hint)}`] : []),
  ];
  const output = message.includes('\n') ? `\n${codeBlock('text', fewer(message.split('\n'), detail))}` : '';
  return `\n${lines.join('\n')}\n${output}${allow ? `\n${codeBlock('yaml', allow)}` : ''}`;
}

/** GitHub colours a `diff` block's lines by their first character, so the signs stand in the margin. */
function groupBlock(group: ChangeGroup, title: Title, detail: Detail): string {
  const { action, members, risks, remarks, fields } = group;
  const names = members.map((it) => describeAppChange(it, title, named));
  const tags = risks.map((risk) => ` · _${risk}_`).join('');
  const heading = names.length === 1 ? names[0] : inertProse(describeGroup(group));
  // Deleted objects are all named, as far as there is room.
  const isListed = names.length > 1 && (hasNoDetails(group) || action === 'delete');
  const memberList = names.length > 1 && !isListed ? `- ${list(names, detail)}\n` : '';
  const lines = [
    ...(isListed ? members.map((it) => `${SIGNS[action]} ${describeAppChange(it, title)}`) : []),
    ...fields.flatMap(fieldLines),
  ];
  return [
    `\n**${action}** ${heading}${tags}\n${memberList}`,
    ...firstOf(remarks, detail.names, ({ label, text }) => `${label === action ? 'why' : label}: ${words(text)}`).map(
      (it) => `- ${it}\n`,
    ),
    lines.length > 0 ? `\n${codeBlock('diff', fewer(lines, detail))}` : '',
    contentBlock(group, detail),
  ].join('');
}

function fieldLines({ path, remark, lines }: FieldView): string[] {
  return [
    `  ${path}${remark && `  ${remark}`}`,
    ...lines.map(({ sign, text }) => (sign === '…' ? `    … ${text}` : `${sign}   ${text}`)),
  ];
}

function contentBlock({ action, content }: ChangeGroup, detail: Detail): string {
  if (content.length === 0) return '';
  const block = codeBlock(
    'diff',
    firstLines(content, detail.content).map(({ sign, text }) => clip(`${sign} ${text}`)),
  );
  if (action !== 'delete' && content.length <= UNFOLDED_LINES) return `\n${block}`;
  return `\n<details><summary>${count(content.length, 'line')}</summary>\n\n${block}\n</details>\n`;
}

function warningBlock([first, ...more]: Finding[]): string {
  const { rule, object, message, hint } = first!;
  const about = object ? `${named(object)}${more.length > 0 ? ` and ${more.length} more` : ''}: ` : '';
  return `\n- ${named(sourceOf(first!))} ${about}${words(message)}${hint ? `; ${words(hint)}` : ''} (${code(rule)})\n`;
}

function appRow(app: AppReport, outcome: AppState): string {
  const actions: Action[] = ['create', 'update', 'delete', 'rejected'];
  const counts = actions.map((action) => String(app.changes.filter((it) => it.action === action).length || ''));
  const risks = new Set(app.changes.flatMap((it) => it.risks));
  return tableRow([named(describeApp(app)), outcome, ...counts, [...risks].join(', ')]);
}

function list(names: readonly string[], detail: Detail): string {
  return firstOf(names, detail.names, String).join(', ');
}

function named(name: string): string {
  return code(clip(name));
}

function words(text: string): string {
  return inertProse(clip(text));
}

function fewer(lines: readonly string[], detail: Detail): string[] {
  const cut = lines.length - detail.lines;
  return [...lines.slice(0, detail.lines).map(clip), ...(cut > 0 ? [`  … ${count(cut, 'line')} cut`] : [])];
}

function clip(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const start = text.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '');
  return `${start}… (${count(text.length - start.length, 'character')} cut)`;
}
