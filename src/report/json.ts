import type { Finding } from '../manifest/finding.ts';
import { stringifyJson } from '../manifest/json-text.ts';

export function jsonReport(report: object): string {
  return `${stringifyJson(report, 2)}\n`;
}

/** A finding as scripts read it: every field is there, null if it does not apply. */
export function findingJson({ severity, rule, file, line, column, object, field, message, hint }: Finding): object {
  return {
    severity,
    rule,
    file,
    line,
    column,
    object: object ?? null,
    field: field ?? null,
    message,
    hint: hint ?? null,
  };
}
