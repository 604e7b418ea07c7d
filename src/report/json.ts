import type { Finding, Skipped } from '../findings/finding.ts';
import { stringifyJson } from '../yaml/json-text.ts';

export function jsonReport(report: object): string {
  return `${stringifyJson(report, 2)}\n`;
}

/** A command's result as scripts read it. */
export function resultJson<T extends { findings?: Finding[]; skipped?: Skipped[] }>(result: T): object {
  const { findings, skipped } = result;
  return {
    ...result,
    ...(findings && { findings: findings.map(findingJson) }),
    ...(skipped && { skipped: skipped.map(({ ref: _ref, ...shown }) => shown) }),
  };
}

/** Every field but `environment`, `apps` and `inBase` is there, null if it does not apply. */
function findingJson(finding: Finding): object {
  const { severity, rule, file, line, column, object, field, environment, message, hint } = finding;
  return {
    severity,
    rule,
    file,
    line,
    column,
    object: object ?? null,
    field: field ?? null,
    ...(environment !== undefined && { environment }),
    ...(finding.apps && { apps: finding.apps }),
    message,
    hint: hint ?? null,
    ...(finding.inBase && { inBase: true }),
  };
}
