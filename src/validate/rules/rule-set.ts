import type { Problem } from '../../findings/finding.ts';
import { groupKindOf } from '../../kube/object.ts';
import { typeName } from '../../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { append } from '../../util/group.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { Field, type Violation, type RuleContext } from './field.ts';
import type { Check, Violations, Rule } from './rule.ts';

interface BoundCheck {
  rule: Rule;
  target: string;
  check: Check;
}

/** The checks on one field, and those on the fields below it. */
interface CheckTree {
  here: BoundCheck[];
  below: Map<string, CheckTree>;
}

type Visitor = (bound: BoundCheck, field: Field) => void;

type ChecksOfType = (type: string) => CheckTree | undefined;

/** One field of a kind, with all the checks that apply to it. Its children are built when an object first has them. */
class FieldNode {
  readonly #checks: readonly BoundCheck[];
  /** Nothing is checked here or below. */
  readonly #hasNoChecks: boolean;
  readonly #sources: readonly CheckTree[];
  readonly #schema: Schema | undefined;
  readonly #types: ChecksOfType;
  readonly #named = new Map<string, FieldNode>();
  #item: FieldNode | undefined;
  #other: FieldNode | undefined;

  constructor(inherited: readonly CheckTree[], schema: Schema | undefined, types: ChecksOfType) {
    const ofType = schema?.definition === undefined ? undefined : types(typeName(schema));
    this.#sources = ofType ? [...inherited, ofType] : inherited;
    this.#schema = schema;
    this.#types = types;
    this.#checks = this.#sources.flatMap(({ here }) => here);
    this.#hasNoChecks = this.#sources.length === 0 && !schema?.properties && !schema?.items?.properties;
  }

  /** Calls `visitor` for each check on this value and on the values below it. */
  visit(field: Field, visitor: Visitor): void {
    const { value, context } = field;
    for (let index = 0; index < this.#checks.length; index++) visitor(this.#checks[index]!, field);
    if (Array.isArray(value)) {
      const node = (this.#item ??= this.#child(['[]'], this.#schema?.items));
      for (let index = 0; index < value.length; index++)
        if (node.#needsVisit(value[index]!)) node.visit(new Field(value[index], context, field, index), visitor);
    } else if (typeof value === 'object') {
      for (const key in value) {
        const node = this.#named.get(key) ?? this.#entry(key);
        const child = (value as JsonObject)[key]!;
        if (node.#needsVisit(child)) node.visit(new Field(child, context, field, key), visitor);
      }
    }
  }

  #needsVisit(value: Json): boolean {
    return typeof value === 'object' ? value !== null && !this.#hasNoChecks : this.#checks.length > 0;
  }

  #entry(key: string): FieldNode {
    if (!this.#isNamed(key)) return (this.#other ??= this.#child(['*'], childSchema(this.#schema, key)));
    // The server drops the status of an object that it is sent.
    const schema = key === 'status' ? undefined : childSchema(this.#schema, key);
    return this.#named.set(key, this.#child([key, '*'], schema)).get(key)!;
  }

  /** Whether the schema or a check names this key. */
  #isNamed(key: string): boolean {
    if (this.#schema?.properties && Object.hasOwn(this.#schema.properties, key)) return true;
    for (const { below } of this.#sources) if (below.has(key)) return key !== '[]' && key !== '*';
    return false;
  }

  #child(steps: readonly string[], schema: Schema | undefined): FieldNode {
    const inherited: CheckTree[] = [];
    for (const { below } of this.#sources)
      for (const step of steps) if (below.has(step)) inherited.push(below.get(step)!);
    return new FieldNode(inherited, schema, this.#types);
  }
}

/** Rules arranged by type and field, so that only the checks on an object's own fields run. */
export class RuleSet {
  readonly #types: ChecksOfType;
  readonly #roots = new Map<Schema | string, FieldNode>();

  constructor(rules: readonly Rule[]) {
    const byType = new Map<string, BoundCheck[]>();
    for (const rule of rules)
      for (const { targets, check } of rule.checks)
        for (const target of targets) append(byType, typeIn(target), { rule, target, check });
    // A run uses few of the types, so each tree is built on demand.
    this.#types = memoised((type) => (byType.has(type) ? buildTree(byType.get(type)!) : undefined));
  }

  /** With `valuesOnly`, only checks on scalars run: a partial object lacks fields that another manager sets. */
  check(context: RuleContext, schema: Schema | undefined, valuesOnly: boolean): Problem[] {
    const problems: Problem[] = [];
    this.#rootOf(context, schema).visit(new Field(context.object, context), ({ rule, check }, field) => {
      const violations = !(valuesOnly && typeof field.value === 'object') && check(field);
      if (violations) collect(violations, rule, problems);
    });
    return problems;
  }

  #rootOf({ object }: RuleContext, schema: Schema | undefined): FieldNode {
    const key = schema ?? groupKindOf(object);
    let root = this.#roots.get(key);
    if (!root) {
      const inherited = ['Object', groupKindOf(object)].flatMap((type) => this.#types(type) ?? []);
      this.#roots.set(key, (root = new FieldNode(inherited, schema, this.#types)));
    }
    return root;
  }
}

function buildTree(bound: readonly BoundCheck[]): CheckTree {
  const root: CheckTree = { here: [], below: new Map() };
  for (const it of bound) parseTarget(it.target).steps.reduce(branch, root).here.push(it);
  return root;
}

export function parseTarget(target: string): { type: string; steps: string[] } {
  const type = typeIn(target);
  return { type, steps: target.slice(type.length + 1).match(/\[\]|[^.[]+/g) ?? [] };
}

function typeIn(target: string): string {
  const space = target.indexOf(' ');
  return space < 0 ? target : target.slice(0, space);
}

function branch(checks: CheckTree, step: string): CheckTree {
  if (!checks.below.has(step)) checks.below.set(step, { here: [], below: new Map() });
  return checks.below.get(step)!;
}

function collect(violations: Violations, rule: Rule, problems: Problem[]): void {
  if (!Array.isArray(violations))
    problems.push({ rule: rule.id, ...(rule.severity && { severity: rule.severity }), ...(violations as Violation) });
  else
    for (let index = 0; index < violations.length; index++)
      if (violations[index]) collect(violations[index], rule, problems);
}
