import { isError } from '../findings/finding.ts';
import { HIDDEN } from '../secrets/masker.ts';
import type { CoverageResult } from '../testing/coverage.ts';
import type { Failure } from '../testing/expect.ts';
import type { CaseResult, TestResult } from '../testing/runner.ts';
import { groupBy } from '../util/group.ts';
import type { Json } from '../util/json.ts';
import { writeYaml } from '../yaml/write.ts';
import { findingLine, findingsText, skippedText } from './findings-text.ts';
import { resultJson } from './json.ts';
import { columns, count, escapeMarkup, painter, type Paint } from './style.ts';

/** A line for each file, then each failed case, and the summary last. */
export function testText(result: TestResult, paint: Paint): string {
  const { cases, written, removed, coverage } = result;
  const files = Array.from(
    groupBy(cases, ({ file }) => file),
    ([file, own]) =>
      `${own.every((it) => it.passed) ? paint('ok  ', 'green') : paint('FAIL', 'red')} ${paint(file)} (${count(own.length, 'case')})`,
  );
  const warnings = new Set(cases.filter((it) => it.passed).flatMap((it) => it.findings.map(findingLine)));
  const paragraphs = [
    files,
    ...cases
      .filter((it) => !it.passed)
      .map((it) => [`${paint('FAIL', 'red')} ${paint(titleOf(it), 'bold')}`, ...caseLines(it, paint)]),
    linesOf(findingsText(result.findings, paint)),
    [...warnings].map((line) => paint(line)),
    linesOf(skippedText(result.skipped, paint)),
    [
      ...written.map((file) => `${paint('written', 'green')} ${paint(file)}`),
      ...removed.map((file) => `${paint('removed', 'red')} ${paint(file)}`),
    ],
    coverage ? coverageLines(coverage).map((line) => paint(line)) : [],
    [paint(summaryOf(result), 'bold')],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

export function testJson(result: TestResult): object {
  return resultJson({ ...result, cases: result.cases.map((it) => resultJson(it)) });
}

/** A test suite for each file. A file whose cases could not run has an error for each of its mistakes. */
export function testJunit({ cases, findings, skipped, coverage }: TestResult): string {
  const plain = painter(false);
  const block = (lines: readonly string[]): string => lines.map(escapeMarkup).join('\n');
  const entries = [
    ...cases.map((it) => {
      const message = escapeMarkup(it.failures[0]?.message ?? it.findings.find(isError)?.message ?? '');
      const details = block(caseLines(it, plain));
      const body = it.passed
        ? details && `<system-out>${details}</system-out>`
        : `<failure message="${message}">${details}</failure>`;
      return { file: it.file, name: titleOf(it), body };
    }),
    ...findings.map((it) => ({
      file: it.file,
      name: `${it.rule} at ${it.line}:${it.column}`,
      body: `<error message="${escapeMarkup(it.message)}">${escapeMarkup(findingLine(it))}</error>`,
    })),
    ...skipped.map(({ file = 'keelson', object, reason }) => ({
      file,
      name: object ? `${object}: ${reason}` : reason,
      body: `<skipped message="${escapeMarkup(reason)}"/>`,
    })),
  ];
  const counts = (some: typeof entries): string => {
    const total = (tag: string): number => some.filter(({ body }) => body.startsWith(`<${tag}`)).length;
    return `tests="${some.length}" failures="${total('failure')}" errors="${total('error')}" skipped="${total('skipped')}"`;
  };
  const suites = [...groupBy(entries, ({ file }) => escapeMarkup(file))].flatMap(([file, own]) => [
    `  <testsuite name="${file}" ${counts(own)}>`,
    ...own.map(
      ({ name, body }) =>
        `    <testcase classname="${file}" file="${file}" name="${escapeMarkup(name)}">${body}</testcase>`,
    ),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="keelson test" ${counts(entries)}>`,
    ...suites,
    ...(coverage
      ? [
          `  <testsuite name="coverage" ${counts([])}><system-out>${block(coverageLines(coverage))}</system-out></testsuite>`,
        ]
      : []),
    '</testsuites>\n',
  ].join('\n');
}

function titleOf({ name, environment }: CaseResult): string {
  return environment === null ? name : `${name} (${environment})`;
}

function caseLines({ file, failures, findings }: CaseResult, paint: Paint): string[] {
  const lines = [...failures.flatMap((it) => failureLines(it, file, paint)), ...linesOf(findingsText(findings, paint))];
  return lines.map((line) => line && `  ${line}`);
}

function failureLines(failure: Failure, file: string, paint: Paint): string[] {
  const { message, line, expected, got, writtenAt, hint } = failure;
  const labelled = (label: string, lines: readonly string[]): string[] =>
    lines.map((text, index) => `  ${paint((index === 0 ? `${label}:` : '').padEnd(11), 'blue')} ${paint(text)}`);
  return [
    paint(`${file}:${line}: ${message}`),
    ...(expected === undefined ? [] : labelled('expected', valueLines(expected))),
    ...('got' in failure ? labelled('got', valueLines(got)) : []),
    ...(writtenAt
      ? labelled('written at', [`${writtenAt.file}:${writtenAt.line}`, ...(writtenAt.code ? [writtenAt.code] : [])])
      : []),
    ...(hint ? labelled('help', [hint]) : []),
  ];
}

function valueLines(value: Json | undefined): string[] {
  if (value === undefined) return ['(not set)'];
  return value === HIDDEN ? [HIDDEN] : linesOf(writeYaml(value));
}

function coverageLines({ branches, missed }: CoverageResult): string[] {
  const rows = missed.map(({ file, line, condition, when }) => [`${file}:${line}`, `never ${when}:`, condition]);
  return [...columns(rows), `Coverage: ${branches - missed.length} of ${count(branches, 'branch', 'branches')} taken.`];
}

function summaryOf({ cases, findings }: TestResult): string {
  const failed = cases.filter((it) => !it.passed).length;
  const errors = findings.length > 0 ? ` ${count(findings.length, 'error')} kept others from running.` : '';
  return `Tested ${count(cases.length, 'case')}: ${cases.length - failed} passed, ${failed} failed.${errors}`;
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.trimEnd().split('\n');
}
