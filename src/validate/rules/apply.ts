import type { Problem } from '../../manifest/finding.ts';
import { groupKindOf } from '../../manifest/object.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { Field, type Subject } from './field.ts';
import type { Check, Outcome, Rule } from './rule.ts';

/** The checks on one field, and those on the fields below it. */
interface Checks {
  here: { rule: Rule; check: Check }[];
  below: Map<string, Checks>;
}

/** Rules arranged by type and field, so that an object pays only for the fields that it has. */
export class RuleSet {
  readonly #types: Checks = { here: [], below: new Map() };
  readonly #bySchema = new Map<Schema, Checks | undefined>();

  constructor(rules: readonly Rule[]) {
    for (const rule of rules) {
      for (const [place, check] of Object.entries(rule.checks)) {
        const { type, steps } = parsePlace(place);
        [type, ...steps].reduce(branch, this.#types).here.push({ rule, check });
      }
    }
  }

  /** With `valuesOnly`, a check sees one value at a time: the rest of a partial object is someone else's. */
  check(subject: Subject, schema: Schema | undefined, valuesOnly: boolean): Problem[] {
    const problems: Problem[] = [];
    const run = (field: Field, checks: Checks | undefined): void => {
      if (!checks || !field.isSet) return;
      if (!valuesOnly || typeof field.value !== 'object') {
        for (const { rule, check } of checks.here) collect(check(field), rule, problems);
      }
      for (const [step, deeper] of checks.below) {
        if (step === '[]' || step === '*')
          for (const child of step === '*' ? field.entries : field.items) run(child, deeper);
        else run(field.at(step), deeper);
      }
    };
    const walk = (field: Field, type: Schema | undefined): void => {
      if (!type || !field.isSet) return;
      run(field, this.#checksOn(type));
      if (typeof field.value !== 'object') return;
      for (const child of type.items ? field.items : field.entries) {
        // The server drops the status of an object that it is sent.
        if (child.step !== 'status') walk(child, childSchema(type, child.step));
      }
    };
    const root = new Field(subject.object, subject);
    run(root, this.#types.below.get('Object'));
    run(root, this.#types.below.get(groupKindOf(subject.object)));
    walk(root, schema);
    return problems;
  }

  #checksOn(schema: Schema): Checks | undefined {
    if (schema.definition === undefined) return undefined;
    if (!this.#bySchema.has(schema)) this.#bySchema.set(schema, this.#types.below.get(typeName(schema.definition)));
    return this.#bySchema.get(schema);
  }
}

export function parsePlace(place: string): { type: string; steps: string[] } {
  const [type, path] = place.split(' ') as [string, string?];
  return { type, steps: path?.match(/\[\]|[^.[]+/g) ?? [] };
}

export function typeName(definition: string): string {
  return definition.split('.').slice(-3).join('.');
}

function branch(checks: Checks, step: string): Checks {
  if (!checks.below.has(step)) checks.below.set(step, { here: [], below: new Map() });
  return checks.below.get(step)!;
}

function collect(outcome: Outcome, rule: Rule, problems: Problem[]): void {
  if (!outcome) return;
  if ('path' in outcome)
    problems.push({ rule: rule.id, ...(rule.severity && { severity: rule.severity }), ...outcome });
  else for (const each of outcome) collect(each, rule, problems);
}
