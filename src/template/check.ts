import { closedMap, type Schema } from '../schema/schema.ts';
import { firstOf } from '../util/group.ts';
import { didYouMean, nearest } from '../util/suggest.ts';
import type { Span } from '../yaml/sourced.ts';
import type { Body, Call, Expression, PartialCall, Path, Program, Section, Statement } from './ast.ts';
import type { Findings } from './error.ts';
import type { Helper } from './helpers/helper.ts';
import { HELPERS, hintForUnknownHelper } from './helpers/index.ts';
import { Budget, checkLimit } from './limits.ts';
import { partialFile } from './partials.ts';
import { findName, namesIn, outward, ROOTS, startOf, TOP, withContext, withName, type Scope } from './scope.ts';
import { ANY, elementOf, fieldNamesOf, fieldOf, SCALAR } from './expression-schema.ts';
import { describe } from './value.ts';

const LOOP_FIELDS = ['index', 'key', 'first', 'last'];

const FACTS: Record<string, Schema> = {
  app: closedMap({ name: SCALAR, namespace: SCALAR, environment: SCALAR }),
  cluster: closedMap({ version: SCALAR }),
};

/** Checking a statement costs more than running it, and a partial is checked again for each call. */
const STEPS_PER_STATEMENT = 20;

/** Checks every name, helper and partial, in every branch, without running anything. Returns the helpers in use. */
export function checkProgram(program: Program, values: Schema, findings: Findings): ReadonlySet<Helper> {
  return new Checker(program, values, findings).run();
}

class Checker {
  readonly #program: Program;
  readonly #values: Schema;
  readonly #findings: Findings;
  readonly #budget = new Budget();
  readonly #helpers = new Set<Helper>();
  /** For each partial, the names that its calls pass. One that a call leaves out is unset there. */
  readonly #parameters = new Map<string, Set<string>>();
  readonly #called = new Set<string>();
  readonly #calling: string[] = [];

  constructor(program: Program, values: Schema, findings: Findings) {
    this.#program = program;
    this.#values = values;
    this.#findings = findings;
  }

  run(): ReadonlySet<Helper> {
    const { files, partials } = this.#program;
    for (const body of files) this.#collectParameters(body);
    for (const { body } of partials.values()) this.#collectParameters(body);
    for (const body of files) this.#body(body, TOP);
    for (const [name, { body }] of partials) {
      if (!this.#called.has(name)) this.#body(body, enterLoop(TOP, ANY));
    }
    return this.#helpers;
  }

  #collectParameters(body: Body): void {
    for (const statement of body) {
      if ('body' in statement) this.#collectParameters(statement.body);
      if ('otherwise' in statement) this.#collectParameters(statement.otherwise);
      if (statement.kind !== 'partial') continue;
      const names = this.#parameters.get(statement.name) ?? new Set();
      for (const { name } of statement.bindings) names.add(name);
      this.#parameters.set(statement.name, names);
    }
  }

  #body(body: Body, outer: Scope<Schema>): Scope<Schema> {
    let scope = outer;
    for (const statement of body) {
      try {
        this.#budget.spend('steps', STEPS_PER_STATEMENT, statement);
        scope = this.#statement(statement, scope);
      } catch (error) {
        this.#findings.recover(error);
      }
    }
    return scope;
  }

  /** Returns the scope of the next statement. */
  #statement(statement: Statement, scope: Scope<Schema>): Scope<Schema> {
    switch (statement.kind) {
      case 'text':
        break;
      case 'output':
        this.#schemaOf(statement.value, scope);
        break;
      case 'fail':
        this.#schemaOf(statement.call, scope);
        break;
      case 'group':
        this.#body(statement.body, scope);
        break;
      case 'if':
        this.#schemaOf(statement.subject, scope);
        this.#body(statement.body, scope);
        this.#body(statement.otherwise, scope);
        break;
      case 'each':
      case 'with':
        this.#section(statement, scope);
        break;
      case 'let':
        return statement.bindings.reduce((it, { name, value }) => withName(it, name, this.#schemaOf(value, it)), scope);
      case 'partial':
        return this.#partial(statement, scope);
    }
    return scope;
  }

  #section({ kind, subject, names: [item, key], body, otherwise }: Section, scope: Scope<Schema>): void {
    const whole = this.#schemaOf(subject, scope);
    const schema = kind === 'each' ? elementOf(whole) : whole;
    let inner = kind === 'each' ? enterLoop(scope, schema) : withContext(scope, schema);
    if (item !== undefined) inner = withName(inner, item, schema);
    if (key !== undefined) inner = withName(inner, key, SCALAR);
    this.#body(body, inner);
    this.#body(otherwise, scope);
  }

  #partial(call: PartialCall, scope: Scope<Schema>): Scope<Schema> {
    let inner = call.context ? withContext(scope, this.#schemaOf(call.context, scope)) : scope;
    for (const { name, value } of call.bindings) inner = withName(inner, name, this.#schemaOf(value, scope));
    const partial = this.#program.partials.get(call.name);
    if (!partial) {
      const hint =
        didYouMean(call.name, this.#program.partials.keys()) ?? `it would be the file ${partialFile(call.name)}`;
      this.#findings.report(call, 'unknown-partial', `there is no partial ${call.name}`, hint);
      return scope;
    }
    if (this.#calling.includes(call.name)) return scope;
    checkLimit('partialDepth', this.#calling.length + 1, call);
    this.#called.add(call.name);
    this.#calling.push(call.name);
    const after = this.#body(partial.body, inner);
    this.#calling.pop();
    return partial.exports.reduce((it, name) => withName(it, name, findName(after, name)?.value ?? ANY), scope);
  }

  #schemaOf(expression: Expression, scope: Scope<Schema>): Schema {
    if (expression.kind === 'literal') return SCALAR;
    if (expression.kind === 'call') return this.#call(expression, scope);
    return expression.from === 'loop' ? this.#loopField(expression, scope) : this.#path(expression, scope);
  }

  #call(call: Call, scope: Scope<Schema>): Schema {
    const args = call.args.map((arg) => this.#schemaOf(arg, scope));
    const options = Object.fromEntries(call.options.map(({ name, value }) => [name, this.#schemaOf(value, scope)]));
    const helper = HELPERS.get(call.name);
    if (!helper) {
      this.#findings.report(call, 'unknown-helper', `there is no helper ${call.name}`, hintForUnknownHelper(call.name));
      return ANY;
    }
    this.#helpers.add(helper);
    const problem = helper.signature.problemWith(call);
    if (problem !== undefined) {
      this.#findings.report(call, 'helper-arguments', problem, `write (${call.name} ${helper.signature.usage})`);
      return ANY;
    }
    const field = (schema: Schema, index: number): Schema => {
      const key = call.args[index];
      const name = key?.kind === 'literal' ? key.value?.value : undefined;
      return typeof name === 'string' ? this.#field(schema, name, describe(call.args[0]!), key!) : elementOf(schema);
    };
    return helper.returns?.({ args, options, field }) ?? SCALAR;
  }

  #loopField(path: Path, scope: Scope<Schema>): Schema {
    const [name = ''] = path.steps;
    if (!LOOP_FIELDS.includes(name) || path.steps.length > 1) {
      const hint = name === 'root' ? 'values resolves at any depth, without @root' : didYouMean(name, LOOP_FIELDS);
      return this.#unknown(path, `there is no ${describe(path)}`, hint);
    }
    return outward(scope.loop, path.up) ? SCALAR : this.#unknown(path, `${describe(path)} is outside #each`);
  }

  #path(path: Path, scope: Scope<Schema>): Schema {
    const { steps } = path;
    const [head] = steps;
    const start = startOf(scope, path);
    if (start === 'root') {
      const facts = FACTS[head!];
      if (facts && steps.length === 1) {
        return this.#unknown(
          path,
          `${head} is not a value`,
          `use one of its fields: ${fieldNamesOf(facts).join(', ')}`,
        );
      }
      return this.#descend(head === 'values' ? this.#values : (facts ?? SCALAR), path, 1);
    }
    if (start && (start.skip === 1 || head === undefined || fieldOf(start.value, head))) {
      return this.#descend(start.value, path, start.skip);
    }
    if (head === undefined) return this.#unknown(path, `${describe(path)} is outside #each and #with`);
    if (this.#calling.some((partial) => this.#parameters.get(partial)?.has(head))) return ANY;
    const candidates = [...namesIn(scope), ...(start ? fieldNamesOf(start.value) : []), ...ROOTS];
    return this.#unknown(path, `there is no name ${head} here`, this.#hintFor(head, candidates, start?.value));
  }

  #hintFor(name: string, inScope: readonly string[], context: Schema | undefined): string {
    // `{{ $labels.pod }}` is meant for Prometheus or another program that runs Go templates.
    if (name.startsWith('$')) return 'a literal {{ is \\{{';
    const near = didYouMean(name, inScope);
    if (near !== undefined) return near;
    const known = fieldNamesOf(this.#values);
    const value = known.includes(name) ? name : nearest(name, known);
    if (value !== undefined) return `did you mean values.${value}?`;
    if (HELPERS.has(name)) return `to call the helper, write (${name} ${HELPERS.get(name)!.signature.usage})`;
    if (context && fieldNamesOf(context).length > 0)
      return `the fields of this are ${firstOf(fieldNamesOf(context), 8, String).join(', ')}`;
    return 'values are written as {{values.name}}, and a literal {{ is \\{{';
  }

  #descend(start: Schema, path: Path, skip: number): Schema {
    return path.steps.reduce((schema, step, index) => {
      return index < skip ? schema : this.#field(schema, step, path.steps.slice(0, index).join('.') || 'this', path);
    }, start);
  }

  #field(schema: Schema, name: string, owner: string, at: Span): Schema {
    const found = fieldOf(schema, name);
    if (found) return found;
    const hasFields = fieldNamesOf(schema).length > 0;
    const hint = name === 'length' ? `write (length ${owner})` : hasFields ? hintForField(name, schema) : undefined;
    return this.#unknown(at, `${owner} has no field ${name}`, hint);
  }

  #unknown(at: Span, message: string, hint?: string): Schema {
    this.#findings.report(at, 'unknown-name', message, hint);
    return ANY;
  }
}

function hintForField(name: string, schema: Schema): string {
  const names = fieldNamesOf(schema);
  const fallback =
    names.length <= 8 ? `it has ${names.join(', ')}` : 'if it is a new value, add it to values.yaml or the schema';
  return didYouMean(name, names) ?? fallback;
}

function enterLoop(scope: Scope<Schema>, item: Schema): Scope<Schema> {
  return withContext(scope, item, { key: 0, index: 0, count: 1, outer: scope.loop });
}
