import type { RuleId } from '../../findings/rules.ts';
import type { Violation, Field } from './field.ts';

/** Anything false means that all is well, so that a check can read `isWrong && field.problem(…)`. */
export type Outcome = Violation | false | undefined | readonly Outcome[];

export type Check = (field: Field) => Outcome;

export interface Rule {
  readonly id: RuleId;
  /** For a rule that not every server enforces. */
  readonly severity?: 'warning';
  /**
   * Each key says where its check runs: on every value of a type (`core.v1.Probe`), or on a field below it, if that is
   * set (`core.v1.Container ports[].name`; `[]` is each item and `*` each value of a map). A type is named by the last
   * three parts of its definition; a custom kind is `Route.route.openshift.io`, and every object is an `Object`.
   */
  readonly checks: Readonly<Record<string, Check>>;
  /** Checks that need a heavy module, loaded once an object of one of these kinds (`Kind.group`) turns up. */
  readonly deferred?: { readonly kinds: readonly string[]; load(): Promise<Rule['checks']> };
}

/** The same check in several places: `...on(['apps.v1.DeploymentSpec replicas', …], atLeast(0))`. */
export function on(places: readonly string[], check: Check): Record<string, Check> {
  return Object.fromEntries(places.map((place) => [place, check]));
}
