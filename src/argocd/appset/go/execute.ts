import { NoAnswerError } from '../../../util/errors.ts';
import { isObject, own, type Json } from '../../../util/json.ts';
import type { Budget } from '../budget.ts';
import { call } from './functions.ts';
import type { Block, Expression, Node, Pipeline } from './parse.ts';
import { show } from './print.ts';
import { describeKind, isNil, isStringMap, isTrue, MissingField, sortedEntries, type GoValue } from './value.ts';

/** Go's `missingkey` option. */
export type MissingKey = 'default' | 'zero' | 'error';

type Jump = 'break' | 'continue' | undefined;

export function execute(nodes: readonly Node[], data: Json, missingKey: MissingKey, budget: Budget): string {
  const execution = new Execution(data, missingKey, budget);
  execution.run(nodes, data);
  return execution.output;
}

class Execution {
  output = '';
  readonly #variables: { name: string; value: GoValue }[];
  readonly #missingKey: MissingKey;
  readonly #budget: Budget;

  constructor(data: Json, missingKey: MissingKey, budget: Budget) {
    this.#variables = [{ name: '$', value: data }];
    this.#missingKey = missingKey;
    this.#budget = budget;
  }

  run(nodes: readonly Node[], dot: GoValue): Jump {
    for (const node of nodes) {
      const jump = this.#step(node, dot);
      if (jump) return jump;
    }
    return undefined;
  }

  #step(node: Node, dot: GoValue): Jump {
    if (typeof node === 'string') this.#write(node);
    else if (node.type === 'break' || node.type === 'continue') return node.type;
    else if (node.type !== 'action') return this.#scoped(() => this.#block(node, dot));
    else {
      const value = this.#evaluate(node.pipeline.value, dot);
      if (node.pipeline.variables.length > 0) this.#bind(node.pipeline, [value]);
      else this.#write(isNil(value) ? '<no value>' : show(value));
    }
    return undefined;
  }

  #write(text: string): void {
    this.#budget.spend(text);
    this.output += text;
  }

  #block({ type, pipeline, body, otherwise }: Block, dot: GoValue): Jump {
    const value = this.#evaluate(pipeline.value, dot);
    this.#bind(pipeline, [value, value]);
    if (type !== 'range')
      return isTrue(value) ? this.run(body, type === 'with' ? value : dot) : this.run(otherwise, dot);

    let isEmpty = true;
    for (const [key, item] of iterationsOf(value)) {
      isEmpty = false;
      this.#budget.spend();
      this.#bind({ ...pipeline, declares: false }, pipeline.variables.length > 1 ? [key, item] : [item]);
      if (this.#scoped(() => this.run(body, item)) === 'break') break;
    }
    return isEmpty ? this.run(otherwise, dot) : undefined;
  }

  #scoped(run: () => Jump): Jump {
    const outerVariables = this.#variables.length;
    const jump = run();
    this.#variables.length = outerVariables;
    return jump;
  }

  #bind({ variables, declares }: Pipeline, values: GoValue[]): void {
    for (const [at, name] of variables.entries()) {
      if (declares) this.#variables.push({ name, value: values[at] });
      else this.#variable(name).value = values[at];
    }
  }

  #variable(name: string): { value: GoValue } {
    const variable = this.#variables.findLast((it) => it.name === name);
    if (!variable) throw new NoAnswerError(`the variable ${name} is not defined`);
    return variable;
  }

  /** Once a nil has been through a variable or a pipeline, Go no longer tells it from a missing value. */
  #evaluate(expression: Expression, dot: GoValue): GoValue {
    this.#budget.spend();
    if (expression.type === 'constant') return expression.value;
    if (expression.type === 'dot') return dot;
    if (expression.type === 'variable') return this.#variable(expression.name).value ?? undefined;
    if (expression.type === 'field') return this.#field(this.#evaluate(expression.of, dot), expression.name);

    const { name, args, piped } = expression;
    const last = piped ? [this.#evaluate(piped, dot)] : [];
    const values: GoValue[] = [];
    for (const arg of args) {
      const value = this.#evaluate(arg, dot);
      if ((name === 'and' && !isTrue(value)) || (name === 'or' && isTrue(value))) return value ?? undefined;
      values.push(value);
    }
    values.push(...last);
    // A function may scan a whole string or list, but usually reads one key of a map.
    this.#budget.spend(values.map((value) => (isObject(value) ? null : (value ?? null))));
    const result = call(name, values);
    this.#budget.spend(result);
    return result ?? undefined;
  }

  #field(map: GoValue, name: string): GoValue {
    if (map === null) throw new NoAnswerError(`.${name} is read from nil`);
    if (map !== undefined && !isObject(map)) throw new MissingField(`.${name} is read from ${describeKind(map)}`);
    const value = own(map, name);
    if (value !== undefined) return value;
    if (this.#missingKey === 'error') throw new MissingField(`there is no key ${name}, and missingkey=error is set`);
    if (this.#missingKey === 'default' || !map) return undefined;
    return isStringMap(map) ? '' : null;
  }
}

function* iterationsOf(value: GoValue): Iterable<[GoValue, GoValue]> {
  if (isObject(value)) yield* sortedEntries(value);
  else if (Array.isArray(value)) for (const [at, item] of value.entries()) yield [BigInt(at), item];
  else if (typeof value === 'bigint') for (let at = 0n; at < value; at++) yield [at, at];
  else if (!isNil(value)) throw new NoAnswerError(`range cannot go over ${describeKind(value)}`);
}
