import type { Finding } from '../findings/finding.ts';
import { nodeAt, sourced, withNodeAt, type Sourced } from '../yaml/sourced.ts';
import type { Call, Expression, Path, Value } from './ast.ts';
import { unknownFact, type TemplateContext } from './context.ts';
import { Fault } from './faults.ts';
import { Arguments, type Host } from './helpers/arguments.ts';
import { HELPERS } from './helpers/index.ts';
import { Budget } from './limits.ts';
import { outward, startOf, type Scope } from './scope.ts';
import type { SecretTrail } from './secrets.ts';
import { childOf } from './value.ts';

const STEPS_PER_CALL = 4;

/** Gives expressions their values, for one render. The template has passed its check, so every name resolves. */
export class Evaluator implements Host {
  readonly context: TemplateContext;
  readonly budget: Budget;
  readonly #values: Sourced;
  readonly #secrets: SecretTrail;
  /** The stand-ins for values that the lock lacks; then those again, with the maps and lists that hold one. */
  readonly #unknown = new Map<Value, () => Finding>();
  readonly #incomplete = new Map<Value, () => Finding>();

  constructor(context: TemplateContext, secrets: SecretTrail) {
    this.#secrets = secrets;
    this.context = context;
    this.budget = new Budget(context.outputSize);
    let values: Sourced = context.values;
    for (const it of context.unknown) {
      const standIn = sourced(null, nodeAt(values, ...it.path) ?? values);
      values = withNodeAt(values, it.path, standIn);
      this.#unknown.set(standIn, () => it.finding());
    }
    for (const it of context.unknown) {
      for (let depth = 0; depth <= it.path.length; depth++)
        this.#incomplete.set(nodeAt(values, ...it.path.slice(0, depth)), () => it.finding());
    }
    this.#values = values;
  }

  /** The value, to test, loop over or take a field of: its parts need not be known yet. */
  evaluate(expression: Expression, scope: Scope<Value>): Value {
    this.budget.spend('steps', expression.kind === 'call' ? STEPS_PER_CALL : 1, expression);
    if (expression.kind === 'literal') return expression.value;
    if (expression.kind === 'call') return this.#known(this.#call(expression, scope));
    return expression.from === 'loop' ? loopField(expression, scope) : this.#path(expression, scope);
  }

  /** The value, to use in its entirety. */
  requireWhole(value: Value): Value {
    const finding = this.#incomplete.size > 0 && this.#incomplete.get(value);
    if (finding) throw new Fault(finding());
    return value;
  }

  #known(value: Value): Value {
    const finding = value?.value === null ? this.#unknown.get(value) : undefined;
    if (finding) throw new Fault(finding());
    return value;
  }

  #call(call: Call, scope: Scope<Value>): Value {
    const args = new Arguments(call, scope, this);
    const result = HELPERS.get(call.name)!.run(args);
    if (result === undefined) return undefined;
    const node = typeof result === 'object' ? result : sourced(result, call);
    this.budget.admit(node.value, call);
    this.#secrets.noteCall(call.name, args.read, node);
    return node;
  }

  #path(path: Path, scope: Scope<Value>): Value {
    const start = startOf(scope, path);
    if (start === 'root' && path.steps[0] !== 'values') return this.#fact(path);
    let value = start === 'root' ? this.#values : this.#known(start?.value);
    for (let index = start === 'root' ? 1 : (start?.skip ?? 0); index < path.steps.length; index++) {
      value = this.#known(childOf(value, path.steps[index]!));
    }
    return value;
  }

  #fact(path: Path): Value {
    const { app, cluster, component } = this.context;
    const field = path.steps[1];
    if (field === 'environment') return app.environment === undefined ? undefined : sourced(app.environment, path);
    if (field === 'name' && app.name === '') throw unknownFact(field, path);
    if (field !== 'namespace' && field !== 'version') return sourced(field === 'name' ? app.name : component, path);
    const fact = field === 'namespace' ? app.namespace : cluster.version();
    if (fact === undefined) throw unknownFact(field, path);
    return sourced(fact, path);
  }
}

function loopField(path: Path, scope: Scope<Value>): Sourced {
  const { key, index, count } = outward(scope.loop, path.up)!;
  const fields = { key, index, first: index === 0, last: index === count - 1 };
  return sourced(fields[path.steps[0] as keyof typeof fields], path);
}
