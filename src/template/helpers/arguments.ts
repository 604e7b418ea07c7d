import { describeType, isObject, type Json } from '../../util/json.ts';
import { itemsOf, sourced, sourcedList, type Entry, type Sourced } from '../../yaml/sourced.ts';
import type { Call, Expression, TemplateValue } from '../ast.ts';
import type { TemplateContext } from '../context.ts';
import { errorIn, type StatementError } from '../error.ts';
import { checkLimit, type Budget } from '../limits.ts';
import type { Scope } from '../scope.ts';
import { describe, isNumber, isSet, sortedEntries, textOf } from '../value.ts';

export interface HelperHost {
  readonly context: TemplateContext;
  readonly budget: Budget;
  evaluate(expression: Expression, scope: Scope<TemplateValue>): TemplateValue;
  requireComplete(value: TemplateValue): TemplateValue;
}

const CHARACTERS_PER_STEP = 16;
const STEPS_PER_ITEM = 10;

/**
 * A helper's arguments. Each is evaluated when it is asked for, so a fallback that is not needed is never touched.
 * Read each only once: reading checks its type, and charges its size to the render's budget.
 */
export class Arguments {
  readonly call: Call;
  readonly host: HelperHost;
  /** The arguments that the helper has asked for. */
  readonly read: TemplateValue[] = [];
  readonly #scope: Scope<TemplateValue>;

  constructor(call: Call, scope: Scope<TemplateValue>, host: HelperHost) {
    this.call = call;
    this.host = host;
    this.#scope = scope;
  }

  get count(): number {
    return this.call.args.length;
  }

  /** Reads every argument from `first` on. */
  all<T>(read: (index: number) => T, first = 0): T[] {
    return Array.from({ length: this.count - first }, (_, index) => read(first + index));
  }

  /** For a helper that only tests it or returns it. */
  peek(index: number): TemplateValue {
    const value = this.host.evaluate(this.call.args[index]!, this.#scope);
    this.read.push(value);
    return value;
  }

  /** For a helper that puts it into a new value, so it may contain no unknown `$live` value. */
  whole(index: number): TemplateValue {
    return this.host.requireComplete(this.peek(index));
  }

  /** For a helper that reads all of it, so its size is charged too. */
  deep(index: number): TemplateValue {
    const node = this.whole(index);
    if (node) this.reserve(this.host.budget.sizeOf(node.value));
    return node;
  }

  option(name: string): TemplateValue {
    const option = this.call.options.find((it) => it.name === name);
    return option && this.host.evaluate(option.value, this.#scope);
  }

  text(index: number): string {
    return this.textOf(this.peek(index), index);
  }

  /** The text of the argument at `index`, or of a part of it. */
  textOf(node: TemplateValue, index: number): string {
    const text = textOf(node, this.call.args[index]!);
    this.reserve(text.length);
    return text;
  }

  /** Text in some format. If `parse` refuses it, the error is where the value was written. */
  parsed<T>(index: number, what: string, parse: (text: string) => T | undefined): T {
    const node = this.peek(index);
    const result = parse(this.textOf(node, index));
    if (result === undefined)
      throw errorIn(node!, 'invalid-value', `${this.call.name} needs ${what}, and this is not one`);
    return result;
  }

  number(index: number): number | bigint {
    const node = this.peek(index);
    if (!isNumber(node?.value)) throw this.wrongType(index, node, 'a number');
    return node.value;
  }

  /** A whole number that is not negative. */
  size(index: number): number {
    const node = this.peek(index);
    const value = node?.value;
    if (typeof value === 'number' && Number.isInteger(value) && value >= 0) return value;
    if (!isNumber(value)) throw this.wrongType(index, node, 'a number');
    throw errorIn(node!, 'invalid-value', `${this.call.name} needs a whole number, 0 or more`);
  }

  /** A list's items; none if it is unset. */
  list(index: number, hint?: string): readonly Sourced[] {
    const node = this.deep(index);
    if (isSet(node) && !Array.isArray(node.value)) throw this.wrongType(index, node, 'a list', hint);
    const items = itemsOf(node);
    this.host.budget.spend('steps', items.length * STEPS_PER_ITEM, this.call);
    return items;
  }

  /** A map's entries in key order; none if it is unset. */
  map(index: number, read: 'deep' | 'peek' = 'deep'): [string, Entry][] {
    const node = this[read](index);
    if (isSet(node) && !isObject(node.value)) throw this.wrongType(index, node, 'a map');
    const entries = sortedEntries(node);
    this.host.budget.spend('steps', entries.length * STEPS_PER_ITEM, this.call);
    return entries;
  }

  /** Charges text of this length to the budget, before it is read or built. */
  reserve(characters: number): void {
    checkLimit('valueSize', characters, this.call);
    this.host.budget.spend('steps', characters / CHARACTERS_PER_STEP, this.call);
  }

  computed(value: Json): Sourced {
    return sourced(value, this.call);
  }

  listOf(items: readonly Sourced[]): Sourced {
    return sourcedList(items, this.call);
  }

  wrongType(index: number, node: TemplateValue, wanted: string, hint?: string): StatementError {
    const at = this.call.args[index]!;
    const message = `${this.call.name} needs ${wanted}, and ${describe(at)} is ${describeType(node?.value)}`;
    return errorIn(at, 'wrong-type', message, hint);
  }
}
