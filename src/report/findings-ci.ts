// Findings in the formats that CI systems read.
import type { ValidateResult } from '../evaluation/validate.ts';
import { pathFromTop } from '../files/repository.ts';
import { isError, type Finding, type Skipped } from '../findings/finding.ts';
import { RULE_SUMMARIES } from '../findings/rules.ts';
import { findingLine, noteOn, validationSummary } from './findings-text.ts';
import { jsonReport } from './json.ts';
import { escapeMarkup, printable } from './style.ts';

/** GitHub resolves the paths of annotations and of SARIF from the repository's top, wherever the step ran. */
export function withPathsFromTop(result: ValidateResult, cwd: string): ValidateResult {
  const moved = <T extends Finding | Skipped>(it: T): T => (it.file ? { ...it, file: pathFromTop(it.file, cwd) } : it);
  return { ...result, findings: result.findings.map(moved), skipped: result.skipped.map(moved) };
}

/** SARIF 2.1.0, for code scanning. What was skipped is a notification, not a result. */
export function sarifReport({ findings, skipped }: ValidateResult, version: string): string {
  const ids = [...new Set(findings.map(({ rule }) => rule))];
  const rules = ids.map((id) => ({ id, shortDescription: { text: RULE_SUMMARIES.get(id) ?? id } }));
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: ids.indexOf(finding.rule),
    level: finding.severity,
    message: { text: sarifText(explanation(finding).join('\n')) },
    locations: [sarifLocation(finding.file, { startLine: finding.line, startColumn: finding.column })],
  }));
  const toolExecutionNotifications = skipped.map((it) => ({
    level: it.failed ? 'error' : 'note',
    message: { text: sarifText(describeSkipped(it)) },
    ...(it.file && { locations: [sarifLocation(it.file)] }),
  }));
  const run = {
    tool: { driver: { name: 'keelson', version, rules } },
    invocations: [{ executionSuccessful: !skipped.some(({ failed }) => failed), toolExecutionNotifications }],
    columnKind: 'utf16CodeUnits',
    results,
  };
  return jsonReport({ version: '2.1.0', $schema: 'https://json.schemastore.org/sarif-2.1.0.json', runs: [run] });
}

function sarifLocation(file: string, region?: object): object {
  const artifactLocation = { uri: file.split('/').map(encodeURIComponent).join('/') };
  return { physicalLocation: { artifactLocation, ...(region && { region }) } };
}

/** SARIF takes brackets for links and braces for placeholders. */
function sarifText(text: string): string {
  return text.replace(/\[(?=[^\]]*\]\()|\](?=\()/g, '\\$&').replace(/[{}]/g, '$&$&');
}

/** JUnit XML: a test case for each finding and each skip, and one for the run, so that a clean run is not an empty report. */
export function junitReport(result: ValidateResult, strict: boolean): string {
  const fails = (finding: Finding): boolean => strict || isError(finding);
  const testCase = (file: string, name: string, body = ''): string =>
    `    <testcase classname="${escapeMarkup(file)}" file="${escapeMarkup(file)}" name="${escapeMarkup(name)}">${body}</testcase>`;
  const cases = [
    ...result.findings.map((finding) => {
      const { file, line, column, rule, object, message } = finding;
      const text = escapeMarkup(findingLine(finding));
      const body = fails(finding)
        ? `<failure type="${rule}" message="${escapeMarkup(message)}">${text}</failure>`
        : `<system-out>${text}</system-out>`;
      return testCase(file, `${object ?? file}: ${rule} at ${line}:${column}`, body);
    }),
    ...result.skipped.map((it) => {
      const body = `<${it.failed ? 'error' : 'skipped'} message="${escapeMarkup(it.reason)}"/>`;
      return testCase(it.file ?? 'keelson', describeSkipped(it), body);
    }),
    testCase('keelson', validationSummary(result)),
  ];
  const errors = result.skipped.filter(({ failed }) => failed).length;
  const counts = `tests="${cases.length}" failures="${result.findings.filter(fails).length}" errors="${errors}" skipped="${result.skipped.length - errors}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="keelson" ${counts}>`,
    `  <testsuite name="keelson validate" ${counts}>`,
    ...cases,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** GitHub Actions workflow commands, which become annotations on the changed lines. */
export function githubReport(result: ValidateResult): string {
  const data = (lines: string[]): string => lines.map((line) => printable(line).replaceAll('%', '%25')).join('%0A');
  const property = (text: string): string => data([text]).replaceAll(':', '%3A').replaceAll(',', '%2C');
  const lines = [
    ...result.findings.map((finding) => {
      const { severity, file, line, column, rule } = finding;
      return `::${severity} file=${property(file)},line=${line},col=${column},title=${property(rule)}::${data(explanation(finding))}`;
    }),
    ...result.skipped.map((it) => {
      const [level, title] = it.failed ? ['error', 'failed'] : ['notice', 'skipped'];
      return `::${level} ${it.file ? `file=${property(it.file)},` : ''}title=${title}::${data([describeSkipped(it)])}`;
    }),
    validationSummary(result),
  ];
  return `${lines.join('\n')}\n`;
}

function explanation(finding: Finding): string[] {
  const { message, hint } = finding;
  const note = noteOn(finding);
  return [message, ...(note ? [`note: ${note}`] : []), ...(hint ? [`help: ${hint}`] : [])];
}

function describeSkipped({ object, reason }: Skipped): string {
  return object ? `${object}: ${reason}` : reason;
}
