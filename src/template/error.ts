import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';
import type { ValuesSchema } from './values/schema.ts';

/** A template cannot be used. If its schema is valid, values can still be checked in the same run. */
export class TemplateError extends InputError {
  readonly values: ValuesSchema | undefined;

  constructor(findings: readonly Finding[], values: ValuesSchema | undefined) {
    super(findings);
    this.values = values;
  }
}

/** Stops the current statement or field. The others still run, so that one render reports as many errors as it can. */
export class StatementError extends Error {
  override readonly name = 'StatementError';
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
  }
}

export function errorIn(at: Span, rule: RuleId, message: string, hint?: string): StatementError {
  return new StatementError(errorAt(locationOf(at), rule, message, hint));
}

/** Stops a loop that fails on every iteration. */
const MAX_ERRORS = 1000;

/** Collects findings, without the duplicates that loops and partials would give. */
export class Findings {
  readonly #found = new Map<string, Finding>();
  #errors = 0;
  #hasFailed = false;

  add(finding: Finding): void {
    // Errors after a template's own `fail` are most likely effects of the same bad value.
    if (finding.rule === 'template-fail') this.#hasFailed = true;
    else if (this.#hasFailed) return;
    this.#found.set(`${finding.file}:${finding.line}:${finding.column}:${finding.message}`, finding);
  }

  report(at: Span, rule: RuleId, message: string, hint?: string): void {
    this.add(errorAt(locationOf(at), rule, message, hint));
  }

  /** Records a caught `StatementError`. Rethrows anything else, and ends the render if a limit was exceeded. */
  recover(error: unknown): void {
    if (!(error instanceof StatementError)) throw error;
    this.add(error.finding);
    if (error.finding.rule === 'template-limit' || ++this.#errors >= MAX_ERRORS) throw new InputError(this.all());
  }

  throwIfAny(): void {
    if (this.#found.size > 0) throw new InputError(this.all());
  }

  all(): Finding[] {
    return [...this.#found.values()];
  }
}
