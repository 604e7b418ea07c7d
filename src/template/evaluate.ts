import type { Finding } from '../findings/finding.ts';
import { nodeAt, sourced, withNodeAt, type Sourced } from '../yaml/sourced.ts';
import type { Call, Expression, Path, TemplateValue } from './ast.ts';
import { unknownFact, type TemplateContext } from './context.ts';
import { StatementError } from './error.ts';
import { Arguments, type HelperHost } from './helpers/arguments.ts';
import { HELPERS } from './helpers/index.ts';
import { Budget } from './limits.ts';
import { findName, outward, startOf, type Scope } from './scope.ts';
import type { SecretTracker } from './secrets.ts';
import type { TemplateTrace } from './trace.ts';
import { childOf } from './value.ts';

const STEPS_PER_CALL = 4;

/** Gives expressions their values, for one render. The template has passed its check, so every name resolves. */
export class Evaluator implements HelperHost {
  readonly context: TemplateContext;
  readonly budget: Budget;
  readonly trace: TemplateTrace | undefined;
  readonly #values: Sourced;
  readonly #secrets: SecretTracker;
  /** The placeholders for `$live` values that are missing from the lock. */
  readonly #unknown = new Map<TemplateValue, () => Finding>();
  /** Those placeholders, and the maps and lists that contain one. */
  readonly #incomplete = new Map<TemplateValue, () => Finding>();

  constructor(context: TemplateContext, secrets: SecretTracker) {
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
    this.trace = context.trace;
    this.trace?.noteValues(values);
  }

  /** The result may contain an unknown `$live` value, which is fine for a test, a loop or a field access. */
  evaluate(expression: Expression, scope: Scope<TemplateValue>): TemplateValue {
    return this.trace ? this.#watched(this.trace, expression, scope) : this.#evaluate(expression, scope);
  }

  /** Apart from `evaluate`, so that a plain render allocates no closure. */
  #watched(trace: TemplateTrace, expression: Expression, scope: Scope<TemplateValue>): TemplateValue {
    return trace.watch(expression, () => this.#evaluate(expression, scope));
  }

  #evaluate(expression: Expression, scope: Scope<TemplateValue>): TemplateValue {
    this.budget.spend('steps', expression.kind === 'call' ? STEPS_PER_CALL : 1, expression);
    if (expression.kind === 'literal') return expression.value;
    if (expression.kind === 'call') return this.#known(this.#call(expression, scope));
    return expression.from === 'loop' ? loopField(expression, scope) : this.#path(expression, scope);
  }

  /** Throws if the value contains an unknown `$live` value. */
  requireComplete(value: TemplateValue): TemplateValue {
    const finding = this.#incomplete.size > 0 && this.#incomplete.get(value);
    if (finding) throw new StatementError(finding());
    return value;
  }

  #known(value: TemplateValue): TemplateValue {
    const finding = value?.value === null ? this.#unknown.get(value) : undefined;
    if (finding) throw new StatementError(finding());
    return value;
  }

  #call(call: Call, scope: Scope<TemplateValue>): TemplateValue {
    const args = new Arguments(call, scope, this);
    const result = HELPERS.get(call.name)!.run(args);
    if (result === undefined) return undefined;
    const node = typeof result === 'object' ? result : sourced(result, call);
    this.budget.checkValue(node.value, call);
    this.#secrets.noteCall(call.name, args.read, node);
    return node;
  }

  #path(path: Path, scope: Scope<TemplateValue>): TemplateValue {
    const start = startOf(scope, path);
    if (start === 'root' && path.steps[0] !== 'values') return this.#fact(path);
    let value = start === 'root' ? this.#values : this.#known(start?.value);
    const skip = start === 'root' ? 1 : (start?.skip ?? 0);
    this.trace?.noteRead(value, path.steps.slice(skip), skip === 1 ? findName(scope, path.steps[0]!) : undefined);
    for (let index = skip; index < path.steps.length; index++) {
      value = this.#known(childOf(value, path.steps[index]!));
    }
    return value;
  }

  #fact(path: Path): TemplateValue {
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

function loopField(path: Path, scope: Scope<TemplateValue>): Sourced {
  const { key, index, count } = outward(scope.loop, path.up)!;
  const fields = { key, index, first: index === 0, last: index === count - 1 };
  return sourced(fields[path.steps[0] as keyof typeof fields], path);
}
