import type { RuleId } from '../findings/rules.ts';
import { FileError } from '../util/errors.ts';
import { asInputError, errorAt, InputError, type Finding } from '../findings/finding.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';

export function invalidAt(span: Span, rule: RuleId, message: string, hint?: string): InputError {
  return new InputError([errorAt(locationOf(span), rule, message, hint)]);
}

/** What an error says about the input, so that a run can go on and report more. A bad path is placed at `span`, which named it. */
export function findingsIn(thrown: unknown, span: Span): readonly Finding[] {
  const error = asInputError(thrown);
  if (error instanceof InputError) return error.findings;
  if (error instanceof FileError) return [errorAt(locationOf(span), 'path', error.message, error.hint)];
  throw error;
}

/** Something wrong with a values schema itself. */
export function schemaError(span: Span, message: string, hint?: string): Finding {
  return errorAt(locationOf(span), 'invalid-schema', message, hint);
}
