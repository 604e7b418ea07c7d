import type { RuleId } from '../../findings/rules.ts';
import type { Field, Violation } from './field.ts';

/** A falsy value means no violation, so that a check can read `isWrong && field.problem(…)`. */
export type Violations = Violation | false | undefined | readonly Violations[];

export type Check = (field: Field) => Violations;

/**
 * A check and the fields that it runs on. A target is every value of a type (`core.v1.Probe`), or a field below it, if
 * that is set (`core.v1.Container ports[].name`; `[]` is each item and `*` each value of a map). A type is named by the
 * last three parts of its definition; a custom kind is `Route.route.openshift.io`, and every object is an `Object`.
 */
export interface FieldCheck {
  readonly targets: readonly string[];
  readonly check: Check;
}

interface RuleOptions {
  /** For a rule that not every server enforces. */
  readonly severity?: 'warning';
  /** Checks that need a heavy module, loaded for the first object of one of these kinds (`Kind.group`). */
  readonly deferred?: { readonly kinds: readonly string[]; load(): Promise<readonly FieldCheck[]> };
}

export interface Rule extends RuleOptions {
  readonly id: RuleId;
  /** All of them run, also where several have the same target. */
  readonly checks: readonly FieldCheck[];
}

export function rule(id: RuleId, checks: readonly FieldCheck[], options?: RuleOptions): Rule {
  return { id, checks, ...options };
}

export function on(targets: string | readonly string[], check: Check): FieldCheck {
  return { targets: typeof targets === 'string' ? [targets] : targets, check };
}

/** The targets for each of the paths below each of the types. */
export function fields(types: string | readonly string[], paths: string | readonly string[]): string[] {
  return [types].flat().flatMap((type) => [paths].flat().map((path) => `${type} ${path}`));
}
