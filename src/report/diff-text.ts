import type { Action, Change, FieldChange } from '../diff/change.ts';
import type { Json } from '../manifest/json.ts';
import { writeYaml } from '../manifest/yaml/write.ts';
import type { DiffResult } from '../pipeline/diff.ts';
import { skippedText } from './findings-text.ts';
import { count, type Colour, type Paint } from './style.ts';

const MARKS: Record<Action, [sign: string, colour: Colour]> = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  delete: ['-', 'red'],
  unchanged: [' ', 'dim'],
  kept: ['=', 'dim'],
  rejected: ['!', 'red'],
};

/** Each object that differs, field by field, and then one line that sums up. */
export function diffText({ changes, skipped }: DiffResult, paint: Paint): string {
  const body = changes.filter(({ action }) => action !== 'unchanged').flatMap((change) => changeLines(change, paint));
  const total = (...actions: Action[]): number => changes.filter(({ action }) => actions.includes(action)).length;
  const summary = `Diff: ${total('create')} to add, ${total('update')} to change, ${total('delete')} to remove, ${total('unchanged', 'kept')} unchanged.`;
  const refused =
    total('rejected') > 0 ? `${paint(`${count(total('rejected'), 'change')} will be refused.`, 'red')}\n` : '';
  return `${body.map((line) => `${line}\n`).join('')}${body.length > 0 ? '\n' : ''}${skippedText(skipped, paint)}${paint(summary, 'bold')}\n${refused}`;
}

function changeLines({ action, kind, namespace, name, reason, fields }: Change, paint: Paint): string[] {
  const [sign, colour] = MARKS[action];
  return [
    paint(`${sign} ${kind} ${namespace ? `${namespace}/` : ''}${name}`, colour),
    ...(reason ? [paint(`    ${action}: ${reason}`, colour)] : []),
    ...fields.flatMap((field) => fieldLines(field, paint)),
  ];
}

function fieldLines({ path, from, to, hidden }: FieldChange, paint: Paint): string[] {
  if (hidden) return [`    ${paint(path)}  ${paint('changed (value hidden)', 'dim')}`];
  const side = (sign: string, colour: Colour, value: Json | undefined): string[] =>
    value === undefined
      ? []
      : writeYaml([value])
          .replace(/^../gm, '')
          .trimEnd()
          .split('\n')
          .map((line) => paint(`      ${sign} ${line}`, colour));
  return [`    ${paint(path)}`, ...side('-', 'red', from), ...side('+', 'green', to)];
}
