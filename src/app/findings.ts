import { asInputError, errorAt, InputError, type Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { FileError } from '../util/errors.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';

export function invalidAt(span: Span, rule: RuleId, message: string, hint?: string): InputError {
  return new InputError([errorAt(locationOf(span), rule, message, hint)]);
}

/** The findings in an error about the input; any other error is rethrown. A bad path is reported at `span`, which named it. */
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
