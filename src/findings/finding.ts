import { EncodingError } from '../files/decode.ts';
import type { Location } from '../files/source-text.ts';
import type { FieldPath } from '../util/field-path.ts';
import type { RuleId } from './rules.ts';

/** The most findings to report. Hundreds of thousands would fill the heap. */
export const MAX_FINDINGS = 1000;

export type Severity = 'error' | 'warning';

/** Names one object. Findings, changes and skips are matched by it, never by the text that a report shows. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  namespace: string | null;
  name: string;
}

/** Something wrong with the input, at the line that its author must edit. */
export interface Finding extends Location {
  severity: Severity;
  rule: RuleId;
  /** The object that it is about, as `Deployment shop/web`. */
  object?: string;
  ref?: ObjectRef;
  field?: string;
  /** Set where it arises in only some of an app's environments. */
  environment?: string;
  /** In `apps validate` and `apps render`: the apps in which it arises. */
  apps?: string[];
  message: string;
  hint?: string;
  /** In a review: the base had this error too, so it is lowered to a warning and fails nothing. */
  inBase?: true;
}

/** Something wrong with a value, found by code that does not know where the value was written. */
export interface Problem {
  rule: RuleId;
  path: FieldPath;
  message: string;
  hint?: string;
  /** An error unless stated. */
  severity?: Severity;
  /** Which half of `key: value` to mark; the value unless stated. */
  part?: 'key' | 'value';
}

/** The result of validating one object. */
export interface CheckResult {
  problems: Problem[];
  /** A reason for each part that could not be checked. */
  skipped: string[];
}

/** Something that could not be checked. It is reported, never passed in silence. */
export interface Skipped {
  file?: string;
  object?: string;
  ref?: ObjectRef;
  reason: string;
  /** It is an app whose render failed, which fails the run. */
  failed?: true;
}

/** The input is invalid; `findings` holds everything that was found, warnings too. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly code = 'invalid-input';
  readonly findings: readonly Finding[];

  constructor(findings: readonly Finding[]) {
    super(
      findings
        .filter(isError)
        .map((it) => `${it.file}:${it.line}:${it.column}: ${it.message}`)
        .join('\n'),
    );
    this.findings = findings;
  }
}

/** An `InputError` for a file that is not text. Any other error stays as it is. */
export function asInputError(error: unknown): unknown {
  if (!(error instanceof EncodingError)) return error;
  return new InputError([errorAt(error.location, 'encoding', error.fault, error.hint)]);
}

export function errorAt(location: Location, rule: RuleId, message: string, hint?: string): Finding {
  return { severity: 'error', rule, ...location, message, ...(hint !== undefined && { hint }) };
}

export function warningAt(location: Location, rule: RuleId, message: string, hint?: string): Finding {
  return { ...errorAt(location, rule, message, hint), severity: 'warning' };
}

export function isError(finding: Finding): boolean {
  return finding.severity === 'error';
}

/** Sorts the findings of one file from its top down. */
export function byPosition(a: Location, b: Location): number {
  return a.line - b.line || a.column - b.column;
}

/** For a line that may hold a secret which no masker knows. */
export function withoutExcerpt<T extends Location>(located: T): Omit<T, 'excerpt'> {
  const { excerpt: _excerpt, ...rest } = located;
  return rest;
}
