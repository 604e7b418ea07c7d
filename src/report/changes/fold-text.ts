import type { Action } from '../../diff/change.ts';
import type { Colour, Paint } from '../style.ts';
import { describeFold, describeSubject, firstOf, isBare, SIGNS, type Title } from './digest.ts';
import type { Fold, Subject } from './fold.ts';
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

/** The objects, what is said of them, and then their fields. */
export function foldLines(fold: Fold, title: Title, paint: Paint): string[] {
  const { action, subjects, risks, remarks, fields } = fold;
  const tags = risks.length > 0 ? `  ${paint(`[${risks.join(', ')}]`, 'magenta')}` : '';
  const heading = (text: string): string => paint(`${SIGNS[action]} ${text}`, ACTION_COLOURS[action]) + tags;
  const name = (subject: Subject): string => describeSubject(subject, title);
  // What is deleted is never left to a count.
  const members = firstOf(subjects, action === 'delete' ? Infinity : MOST_NAMED, name);
  const headings =
    subjects.length === 1 || isBare(fold)
      ? subjects.map(name).map(heading)
      : [heading(describeFold(fold)), ...members.map((text) => `  ${paint(`| ${text}`, ACTION_COLOURS[action])}`)];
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
