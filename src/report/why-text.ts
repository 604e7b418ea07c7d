import { HIDDEN } from '../secrets/masker.ts';
import { isObject, type Json } from '../util/json.ts';
import type { WhyResult, WhyStep } from '../why/why.ts';
import { writeJson } from '../yaml/json-text.ts';
import { writeYaml } from '../yaml/write.ts';
import { columns, type Paint } from './style.ts';

const WRITERS: Partial<Record<WhyStep['by'], string>> = { manifests: 'manifest', helm: 'chart' };
const LONGEST_VALUE = 80;

/** The field, the lines that wrote it, and those that set each value behind it. */
export function whyText({ object, field, value, writes, values, candidates, notes }: WhyResult, paint: Paint): string {
  const section = (heading: string, steps: readonly WhyStep[]): string[] => [
    paint(heading, 'bold'),
    ...columns(steps.map(cellsOf)).map((row, index) => `  ${paint(row, steps[index]!.overridden ? 'dim' : undefined)}`),
    ...(steps.length === 0 ? ['  nothing sets it'] : []),
  ];
  const content = value === undefined ? ['(not set)'] : writeYaml(value).trimEnd().split('\n');
  const paragraphs = [
    [paint(`${object}, ${field}`, 'bold'), ...content.map((line) => `  ${paint(line)}`)],
    section('written by', writes),
    ...values.map(({ name, settings }) => section(`from ${name}`, settings)),
    ...(candidates.length > 0 ? [section('also in', candidates)] : []),
    ...notes.map((note) => [`${paint('note', 'blue')}: ${paint(note)}`]),
  ];
  return paragraphs.map((lines) => `${lines.join('\n')}\n`).join('\n');
}

function cellsOf({ by, environment, file, line, code, value, overridden }: WhyStep): string[] {
  const who = environment === undefined ? (WRITERS[by] ?? by) : `environment ${environment}`;
  return [who, by === '--set' ? file : `${file}:${line}`, code ?? describe(value), overridden ? '(overridden)' : ''];
}

function describe(value: Json): string {
  if (typeof value === 'object') return value === null ? 'unset' : isObject(value) ? 'a map' : 'a list';
  const text = value === HIDDEN ? value : writeJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}
