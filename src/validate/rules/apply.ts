import type { Problem } from '../../findings/finding.ts';
import { groupKindOf } from '../../kube/object.ts';
import { typeName } from '../../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { append } from '../../util/group.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { Field, type Violation, type Subject } from './field.ts';
import type { Check, Violations, Rule } from './rule.ts';

interface PlacedCheck {
  rule: Rule;
  place: string;
  check: Check;
}

/** The checks on one field, and those on the fields below it. */
interface Checks {
  here: PlacedCheck[];
  below: Map<string, Checks>;
}

type Run = (placed: PlacedCheck, field: Field) => void;

type ChecksOfType = (type: string) => Checks | undefined;

/** One place in the objects of a kind, with all the checks that apply there. Its children are worked out as objects show them. */
class Place {
  readonly #checks: readonly PlacedCheck[];
  /** Nothing is checked here or below. */
  readonly #isIdle: boolean;
  readonly #sources: readonly Checks[];
  readonly #schema: Schema | undefined;
  readonly #types: ChecksOfType;
  readonly #named = new Map<string, Place>();
  #item: Place | undefined;
  #other: Place | undefined;

  constructor(inherited: readonly Checks[], schema: Schema | undefined, types: ChecksOfType) {
    const ofType = schema?.definition === undefined ? undefined : types(typeName(schema));
    this.#sources = ofType ? [...inherited, ofType] : inherited;
    this.#schema = schema;
    this.#types = types;
    this.#checks = this.#sources.flatMap(({ here }) => here);
    this.#isIdle = this.#sources.length === 0 && !schema?.properties && !schema?.items?.properties;
  }

  /** Hands over the checks on a value here, and on all that it holds. */
  visit(field: Field, run: Run): void {
    const { value, subject } = field;
    for (let index = 0; index < this.#checks.length; index++) run(this.#checks[index]!, field);
    if (Array.isArray(value)) {
      const place = (this.#item ??= this.#child(['[]'], this.#schema?.items));
      for (let index = 0; index < value.length; index++)
        if (place.#heeds(value[index]!)) place.visit(new Field(value[index], subject, field, index), run);
    } else if (typeof value === 'object') {
      for (const key in value) {
        const place = this.#named.get(key) ?? this.#entry(key);
        const child = (value as JsonObject)[key]!;
        if (place.#heeds(child)) place.visit(new Field(child, subject, field, key), run);
      }
    }
  }

  #heeds(value: Json): boolean {
    return typeof value === 'object' ? value !== null && !this.#isIdle : this.#checks.length > 0;
  }

  #entry(key: string): Place {
    if (!this.#names(key)) return (this.#other ??= this.#child(['*'], childSchema(this.#schema, key)));
    // The server drops the status of an object that it is sent.
    const schema = key === 'status' ? undefined : childSchema(this.#schema, key);
    return this.#named.set(key, this.#child([key, '*'], schema)).get(key)!;
  }

  /** Whether the schema or a check has this very key. */
  #names(key: string): boolean {
    if (this.#schema?.properties && Object.hasOwn(this.#schema.properties, key)) return true;
    for (const { below } of this.#sources) if (below.has(key)) return key !== '[]' && key !== '*';
    return false;
  }

  #child(steps: readonly string[], schema: Schema | undefined): Place {
    const inherited: Checks[] = [];
    for (const { below } of this.#sources)
      for (const step of steps) if (below.has(step)) inherited.push(below.get(step)!);
    return new Place(inherited, schema, this.#types);
  }
}

/** Rules arranged by type and field, so that an object pays only for the fields that it has. */
export class RuleSet {
  readonly #types: ChecksOfType;
  readonly #roots = new Map<Schema | string, Place>();

  constructor(rules: readonly Rule[]) {
    const byType = new Map<string, PlacedCheck[]>();
    for (const rule of rules)
      for (const { targets, check } of rule.checks)
        for (const place of targets) append(byType, typeIn(place), { rule, place, check });
    // A run meets few of the types.
    this.#types = memoised((type) => (byType.has(type) ? arrange(byType.get(type)!) : undefined));
  }

  /** With `valuesOnly`, a check sees one value at a time: the rest of a partial object is someone else's. */
  check(subject: Subject, schema: Schema | undefined, valuesOnly: boolean): Problem[] {
    const problems: Problem[] = [];
    this.forEachCheck(subject, schema, ({ rule, check }, field) => {
      const outcome = !(valuesOnly && typeof field.value === 'object') && check(field);
      if (outcome) collect(outcome, rule, problems);
    });
    return problems;
  }

  forEachCheck(subject: Subject, schema: Schema | undefined, run: Run): void {
    this.#rootOf(subject, schema).visit(new Field(subject.object, subject), run);
  }

  #rootOf({ object }: Subject, schema: Schema | undefined): Place {
    const key = schema ?? groupKindOf(object);
    let root = this.#roots.get(key);
    if (!root) {
      const inherited = ['Object', groupKindOf(object)].flatMap((type) => this.#types(type) ?? []);
      this.#roots.set(key, (root = new Place(inherited, schema, this.#types)));
    }
    return root;
  }
}

function arrange(placed: readonly PlacedCheck[]): Checks {
  const root: Checks = { here: [], below: new Map() };
  for (const it of placed) parsePlace(it.place).steps.reduce(branch, root).here.push(it);
  return root;
}

export function parsePlace(place: string): { type: string; steps: string[] } {
  const type = typeIn(place);
  return { type, steps: place.slice(type.length + 1).match(/\[\]|[^.[]+/g) ?? [] };
}

function typeIn(place: string): string {
  const space = place.indexOf(' ');
  return space < 0 ? place : place.slice(0, space);
}

function branch(checks: Checks, step: string): Checks {
  if (!checks.below.has(step)) checks.below.set(step, { here: [], below: new Map() });
  return checks.below.get(step)!;
}

function collect(outcome: Violations, rule: Rule, problems: Problem[]): void {
  if (!Array.isArray(outcome))
    problems.push({ rule: rule.id, ...(rule.severity && { severity: rule.severity }), ...(outcome as Violation) });
  else for (let index = 0; index < outcome.length; index++) if (outcome[index]) collect(outcome[index], rule, problems);
}
