import type { Problem } from '../../manifest/finding.ts';
import { isObject, type Json } from '../../manifest/json.ts';
import { groupKindOf } from '../../manifest/object.ts';
import { typeName } from '../../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { Field, type Complaint, type Subject } from './field.ts';
import type { Check, Outcome, Rule } from './rule.ts';

interface RuleCheck {
  rule: Rule;
  check: Check;
}

/** The checks on one field, and those on the fields below it. */
interface Checks {
  here: RuleCheck[];
  below: Map<string, Checks>;
}

/** One place in the objects of a kind, with all the checks that apply there. Its children are worked out as objects show them. */
class Place {
  readonly checks: readonly RuleCheck[];
  /** Nothing is checked here or below. */
  readonly isIdle: boolean;
  readonly #sources: readonly Checks[];
  readonly #schema: Schema | undefined;
  readonly #types: Checks;
  readonly #children = new Map<string, Place>();

  constructor(inherited: readonly Checks[], schema: Schema | undefined, types: Checks) {
    const ofType = schema?.definition === undefined ? undefined : types.below.get(typeName(schema));
    this.#sources = ofType ? [...inherited, ofType] : inherited;
    this.#schema = schema;
    this.#types = types;
    this.checks = this.#sources.flatMap(({ here }) => here);
    this.isIdle = this.#sources.length === 0 && !schema?.properties && !schema?.items?.properties;
  }

  item(): Place {
    return this.#children.get('[]') ?? this.#add('[]', ['[]'], this.#schema?.items);
  }

  entry(key: string): Place {
    const known = this.#children.get(key);
    if (known && key !== '[]') return known;
    const isNamed =
      Object.hasOwn(this.#schema?.properties ?? {}, key) ||
      this.#sources.some(({ below }) => key !== '[]' && below.has(key));
    // The server drops the status of an object that it is sent.
    const schema = key === 'status' ? undefined : childSchema(this.#schema, key);
    if (isNamed) return this.#add(key, key === '*' ? [key] : [key, '*'], schema);
    return this.#children.get('*') ?? this.#add('*', ['*'], schema);
  }

  #add(name: string, steps: readonly string[], schema: Schema | undefined): Place {
    const inherited = this.#sources.flatMap(({ below }) => steps.flatMap((step) => below.get(step) ?? []));
    const child = new Place(inherited, schema, this.#types);
    this.#children.set(name, child);
    return child;
  }
}

/** Rules arranged by type and field, so that an object pays only for the fields that it has. */
export class RuleSet {
  readonly #types: Checks = { here: [], below: new Map() };
  readonly #roots = new Map<Schema | string, Place>();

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
    const visit = (place: Place, value: Json, parent?: Field, step?: string | number): void => {
      const isCollection = typeof value === 'object';
      if (value === null || place.isIdle || (!isCollection && place.checks.length === 0)) return;
      const field = new Field(value, subject, parent, step);
      if (!valuesOnly || !isCollection)
        for (const { rule, check } of place.checks) collect(check(field), rule, problems);
      if (Array.isArray(value)) value.forEach((item, index) => visit(place.item(), item, field, index));
      else if (isObject(value)) for (const key in value) visit(place.entry(key), value[key]!, field, key);
    };
    visit(this.#rootOf(groupKindOf(subject.object), schema), subject.object);
    return problems;
  }

  #rootOf(groupKind: string, schema: Schema | undefined): Place {
    const key = schema ?? groupKind;
    if (!this.#roots.has(key)) {
      const inherited = ['Object', groupKind].flatMap((type) => this.#types.below.get(type) ?? []);
      this.#roots.set(key, new Place(inherited, schema, this.#types));
    }
    return this.#roots.get(key)!;
  }
}

export function parsePlace(place: string): { type: string; steps: string[] } {
  const [type, path] = place.split(' ') as [string, string?];
  return { type, steps: path?.match(/\[\]|[^.[]+/g) ?? [] };
}

function branch(checks: Checks, step: string): Checks {
  if (!checks.below.has(step)) checks.below.set(step, { here: [], below: new Map() });
  return checks.below.get(step)!;
}

function collect(outcome: Outcome, rule: Rule, problems: Problem[]): void {
  if (!outcome) return;
  if (Array.isArray(outcome)) for (const each of outcome) collect(each, rule, problems);
  else problems.push({ rule: rule.id, ...(rule.severity && { severity: rule.severity }), ...(outcome as Complaint) });
}
