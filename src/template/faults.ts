import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import type { RuleId } from '../findings/rules.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';

/** Abandons the statement or field at hand. Its neighbours are still tried, so that one run finds all it can. */
export class Fault extends Error {
  override readonly name = 'Fault';
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
  }
}

export function fault(at: Span, rule: RuleId, message: string, hint?: string): Fault {
  return new Fault(errorAt(locationOf(at), rule, message, hint));
}

/** Enough for a person, and it stops a loop that fails each time around. */
const MAX_FAULTS = 1000;

/** Findings, each once, however often a loop or a partial meets it. */
export class Findings {
  readonly #found = new Map<string, Finding>();
  #faults = 0;
  #refused = false;

  add(finding: Finding): void {
    // What goes wrong after a template's own `fail` is most likely what that guarded against.
    if (finding.rule === 'template-fail') this.#refused = true;
    else if (this.#refused) return;
    this.#found.set(`${finding.file}:${finding.line}:${finding.column}:${finding.message}`, finding);
  }

  report(at: Span, rule: RuleId, message: string, hint?: string): void {
    this.add(errorAt(locationOf(at), rule, message, hint));
  }

  /** Records a caught `Fault`. Anything else is thrown on, and past a limit the run ends here. */
  recover(error: unknown): void {
    if (!(error instanceof Fault)) throw error;
    this.add(error.finding);
    if (error.finding.rule === 'template-limit' || ++this.#faults >= MAX_FAULTS) throw new InputError(this.all());
  }

  throwIfAny(): void {
    if (this.#found.size > 0) throw new InputError(this.all());
  }

  all(): Finding[] {
    return [...this.#found.values()];
  }
}
