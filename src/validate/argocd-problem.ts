import type { Problem } from '../findings/finding.ts';
import type { FieldPath } from '../util/field-path.ts';
import type { Json } from '../util/json.ts';

export function invalid(path: FieldPath, message: string, hint?: string): Problem {
  return { rule: 'application-spec', path, part: 'key', message, ...(hint !== undefined && { hint }) };
}

export function asWarning(problem: Problem): Problem {
  return { ...problem, severity: 'warning' };
}

export function isFilled(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(isFilled) : Boolean(value);
}
