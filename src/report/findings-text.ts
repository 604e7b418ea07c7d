import type { ValidateResult } from '../evaluation/validate.ts';
import { isError, MAX_FINDINGS, type Finding, type Skipped } from '../findings/finding.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { count, type Paint, printable } from './style.ts';

const EXCERPT_WIDTH = 120;

/** Findings as a compiler prints them: the cause, the marked source line, the next step. */
export function findingsText(findings: readonly Finding[], paint: Paint): string {
  const left = findings.length - MAX_FINDINGS;
  const shown =
    left > 0 ? findings.toSorted((a, b) => Number(isError(b)) - Number(isError(a))).slice(0, MAX_FINDINGS) : findings;
  const text = shown.map((finding) => `${findingLines(finding, paint).join('\n')}\n\n`).join('');
  return left > 0 ? `${text}… and ${count(left, 'more finding')}\n\n` : text;
}

/** One line for each finding, for where space is short. */
export function findingLine(finding: Finding): string {
  const { file, line, column, rule, message, hint, severity, object, environment } = finding;
  const about = (environment ? `in environment ${environment}: ` : '') + (object ? `${object}: ` : '');
  return printable(`${file}:${line}:${column}: ${severity}[${rule}]: ${about}${message}${hint ? ` (${hint})` : ''}`);
}

/** The object, field, environment and apps that a finding is about; empty if it has none. */
export function noteOn({ object, field, environment, apps }: Finding): string {
  const inApps = apps && `in ${apps.length === 1 ? 'app' : 'apps'} ${firstOf(apps, 3, String).join(', ')}`;
  return [object, field, environment && `in environment ${environment}`, inApps].filter(Boolean).join(', ');
}

/** One line for each reason. */
export function skippedText(skipped: readonly Skipped[], paint: Paint): string {
  return [...groupBy(skipped, ({ reason }) => reason)]
    .map(([reason, group]) => {
      const names = group.flatMap(({ object, file }) => (object ?? file) || []);
      const others = names.length > 3 ? ` and ${names.length - 3} more` : '';
      const about = names.length > 0 ? ` (${names.slice(0, 3).join(', ')}${others})` : '';
      return `${paint('skipped', 'yellow')}: ${paint(reason + about)}\n`;
    })
    .join('');
}

/** A paragraph, or nothing. */
export function assumptionsText(assumptions: readonly string[], paint: Paint): string {
  const lines = assumptions.map((it) => `${paint('assumed', 'blue')}: ${paint(it)}\n`);
  return lines.length > 0 ? `${lines.join('')}\n` : '';
}

export function validationText(result: ValidateResult, paint: Paint): string {
  return `${assumptionsText(result.assumptions ?? [], paint)}${findingsText(result.findings, paint)}${skippedText(result.skipped, paint)}${paint(validationSummary(result), 'bold')}\n`;
}

export function validationSummary({ objects, findings, skipped }: ValidateResult): string {
  const errors = findings.filter(isError).length;
  const counts = `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}, ${skipped.length} skipped`;
  return `Validated ${count(objects, 'object')}: ${counts}.`;
}

function findingLines(finding: Finding, paint: Paint): string[] {
  const { severity, rule, message, file, line, column, hint } = finding;
  const colour = isError(finding) ? 'red' : 'yellow';
  const margin = ' '.repeat(String(line).length);
  const gutter = (text: string): string => paint(text, 'blue');
  const note = noteOn(finding);
  const marked = markedExcerpt(finding);
  return [
    `${paint(`${severity}[${rule}]`, colour)}: ${paint(message, 'bold')}`,
    `${gutter(`${margin}-->`)} ${paint(`${file}:${line}:${column}`)}`,
    ...(marked
      ? [
          gutter(`${margin} |`),
          `${gutter(`${line} |`)} ${marked.text}`,
          `${gutter(`${margin} |`)} ${paint(marked.carets, colour)}`,
        ]
      : []),
    ...(note ? [`${gutter(`${margin} =`)} note: ${paint(note)}`] : []),
    ...(hint ? [`${gutter(`${margin} =`)} help: ${paint(hint)}`] : []),
  ];
}

/** The source line, cut to a window around the mark, and the carets that go under it. */
function markedExcerpt({ excerpt, column }: Finding): { text: string; carets: string } | undefined {
  if (!excerpt) return undefined;
  const start = column - 1;
  const from = start > EXCERPT_WIDTH - 20 ? start - 40 : 0;
  const to = from + EXCERPT_WIDTH;
  const show = (first: number, last: number): string =>
    printable(excerpt.text.slice(first, last)).replaceAll('\t', '→');
  const before = (from > 0 ? '…' : '') + show(from, start);
  return {
    text: before + show(start, to) + (excerpt.text.length > to ? '…' : ''),
    carets:
      ' '.repeat(before.length) + '^'.repeat(Math.max(1, show(start, Math.min(to, start + excerpt.width)).length)),
  };
}
