// Evaluates the common part of CEL on plain JSON, many times faster than the evaluator does on its own values.
// It gives up on everything else, and on every error, so the evaluator stays the judge of those.
import { isCelError, type CelEnv, type CelValue } from '@bufbuild/cel';
import { own } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { charge, chargeForText, SPEND } from './cost.ts';
import { argumentsOf, type Expr } from './syntax.ts';

/** JSON whose numbers are whole, an `Optional` or an `Opaque`. */
export type Plain = unknown;

/** Undefined if it gave up. */
export type Shortcut = (inputs: Record<string, Plain>) => Plain;

type Step = (inputs: Record<string, Plain>) => Plain;
type Call = Extract<Expr['exprKind'], { case: 'callExpr' }>['value'];
type Loop = Extract<Expr['exprKind'], { case: 'comprehensionExpr' }>['value'];
/** The variables of the enclosing loops. No loop runs within itself, so each needs one cell. */
type Scope = ReadonlyMap<string, { value: Plain }>;

class Optional {
  readonly value: Plain;

  constructor(value: Plain) {
    this.value = value;
  }
}

/** A library function's result that only the library can read, such as a quantity. */
class Opaque {
  readonly value: CelValue;

  constructor(value: CelValue) {
    this.value = value;
  }
}

const GAVE_UP = new Error('left to the evaluator');

function giveUp(): never {
  throw GAVE_UP;
}

const bool = (value: Plain): boolean => (typeof value === 'boolean' ? value : giveUp());
const text = (value: Plain): string => (typeof value === 'string' ? value : giveUp());
const int = (value: Plain): number => (Number.isSafeInteger(value) ? (value as number) : giveUp());
const list = (value: Plain): Plain[] => (Array.isArray(value) ? value : giveUp());
const optional = (value: Plain): Optional => (value instanceof Optional ? value : giveUp());
const scalar = (value: Plain): Plain => (typeof value === 'object' || typeof value === 'bigint' ? giveUp() : value);
const present = (value: Plain): Plain => (value === undefined ? giveUp() : value);

function map(value: Plain): Record<string, Plain> {
  return value && Object.getPrototypeOf(value) === Object.prototype ? (value as Record<string, Plain>) : giveUp();
}

/** Undefined if the map lacks it. What a plain object inherits is a function, or else its prototype. */
function entry(container: Plain, key: string): Plain {
  // `map`, inlined because this is the hottest path.
  if (!container || Object.getPrototypeOf(container) !== Object.prototype) giveUp();
  const value = (container as Record<string, Plain>)[key];
  return typeof value === 'function' || value === Object.prototype ? undefined : value;
}

/** A character beyond the first plane takes two places in a string. */
function charactersOf(value: string): ArrayLike<string> {
  return /[\ud800-\udbff]/.test(value) ? Array.from(value) : value;
}

function equal(a: Plain, b: Plain): boolean {
  if (a === null || b === null) return !(a instanceof Optional || b instanceof Optional) ? a === b : giveUp();
  return scalar(a) === scalar(b);
}

/** By name. A method's target is its first operand. */
const OPERATIONS: Record<string, (a: Plain, b: Plain) => Plain> = {
  '!_': (a) => !bool(a),
  '_==_': equal,
  '_!=_': (a, b) => !equal(a, b),
  '_<_': (a, b) => int(a) < int(b),
  '_<=_': (a, b) => int(a) <= int(b),
  '_>_': (a, b) => int(a) > int(b),
  '_>=_': (a, b) => int(a) >= int(b),
  '_+_': (a, b) => (Array.isArray(a) ? a.concat(list(b)) : typeof a === 'string' ? a + text(b) : int(int(a) + int(b))),
  '_[_]': (a, b) => present(Array.isArray(a) ? a[int(b)] : entry(a, text(b))),
  '@in': (a, b) =>
    Array.isArray(b) ? b.some((item) => equal(a, item)) : (entry(b, text(a)) ?? undefined) !== undefined,
  '@not_strictly_false': bool,
  '@optionalStep': (a, b) => {
    const container = a instanceof Optional ? a.value : a;
    return new Optional(container === undefined ? undefined : entry(container, text(b)));
  },
  [SPEND.name]: (a) => {
    if (typeof a === 'string') chargeForText(a.length);
    else if (Array.isArray(a)) charge(a.length);
    return a;
  },
  dyn: (a) => a,
  'size/1': (a) => (typeof a === 'string' ? charactersOf(a) : Array.isArray(a) ? a : Object.keys(map(a))).length,
  '.hasValue/1': (a) => optional(a).value !== undefined,
  '.value/1': (a) => present(optional(a).value),
  '.startsWith/2': (a, b) => text(a).startsWith(text(b)),
  '.endsWith/2': (a, b) => text(a).endsWith(text(b)),
  '.contains/2': (a, b) => text(a).includes(text(b)),
};
OPERATIONS['.size/1'] = OPERATIONS['size/1']!;

/** The expression must have its macros expanded and its costs metered. */
export function shortcutFor(root: Expr, env: CelEnv): Shortcut {
  const step = stepOf(root, new Map(), env);
  return (inputs) => {
    try {
      return step(inputs);
    } catch {
      return undefined;
    }
  };
}

function stepOf({ exprKind: { case: kind, value } }: Expr, scope: Scope, env: CelEnv): Step {
  switch (kind) {
    case 'constExpr': {
      const { case: type, value: written } = value.constantKind;
      if (type === 'nullValue') return () => null;
      const constant = type === 'int64Value' ? Number(written) : written;
      return type === 'stringValue' || type === 'boolValue' || (type === 'int64Value' && Number.isSafeInteger(constant))
        ? () => constant
        : giveUp;
    }
    case 'identExpr': {
      const [{ name }, cell] = [value, scope.get(value.name)];
      return cell ? () => cell.value : (inputs) => (inputs[name] === undefined ? giveUp() : inputs[name]);
    }
    case 'selectExpr': {
      // `a.b.c` is one step.
      const fields = [value.field];
      let start = value.operand!;
      for (
        ;
        start.exprKind.case === 'selectExpr' && !start.exprKind.value.testOnly;
        start = start.exprKind.value.operand!
      )
        fields.unshift(start.exprKind.value.field);
      const [{ testOnly }, operand] = [value, stepOf(start, scope, env)];
      return (inputs) => {
        let found = operand(inputs);
        for (let index = 0; index < fields.length; index++) found = entry(found, fields[index]!);
        if (testOnly) return found === null ? giveUp() : found !== undefined;
        return found === undefined ? giveUp() : found;
      };
    }
    case 'listExpr': {
      const items = value.elements.map((item) => stepOf(item, scope, env));
      return (inputs) => items.map((item) => item(inputs));
    }
    case 'comprehensionExpr':
      return loopOf(value, scope, env);
    default:
      return kind === 'callExpr' ? callOf(value, scope, env) : giveUp;
  }
}

function loopOf(loop: Loop, scope: Scope, env: CelEnv): Step {
  const [item, accumulator] = [{ value: null as Plain }, { value: null as Plain }];
  const outer = new Map(scope).set(loop.accuVar, accumulator);
  const inner = new Map(outer).set(loop.iterVar, item);
  const [first, result] = [stepOf(loop.accuInit!, scope, env), stepOf(loop.result!, outer, env)];
  // It only binds a variable.
  if (loop.iterVar === '')
    return (inputs) => {
      accumulator.value = first(inputs);
      return result(inputs);
    };

  const range = stepOf(loop.iterRange!, scope, env);
  const itemsOf = (inputs: Record<string, Plain>): Plain[] => {
    const all = range(inputs);
    const items: Plain[] = Array.isArray(all) ? all : Object.keys(map(all));
    charge(items.length);
    return items;
  };
  // `all` ends at the first false, and `exists` at the first true.
  const ofExists = argumentsOf('_||_', loop.loopStep!);
  const operands = ofExists ?? argumentsOf('_&&_', loop.loopStep!);
  if (operands?.length === 2) {
    const [test, decisive] = [stepOf(operands[1]!, inner, env), ofExists !== undefined];
    return (inputs) => {
      const items = itemsOf(inputs);
      for (let index = 0; index < items.length; index++) {
        item.value = items[index];
        if (bool(test(inputs)) === decisive) return decisive;
      }
      return !decisive;
    };
  }

  const [goesOn, next] = [stepOf(loop.loopCondition!, outer, env), stepOf(loop.loopStep!, inner, env)];
  return (inputs) => {
    const items = itemsOf(inputs);
    accumulator.value = first(inputs);
    for (let index = 0; index < items.length && bool(goesOn(inputs)); index++) {
      item.value = items[index];
      accumulator.value = next(inputs);
    }
    return result(inputs);
  };
}

function callOf({ function: name, target, args }: Call, scope: Scope, env: CelEnv): Step {
  const operands = [...(target ? [target] : []), ...args].map((operand) => stepOf(operand, scope, env));
  const [a, b, c] = operands as [Step, Step, Step?];
  if (name === '_&&_' && !c) return (inputs) => bool(a(inputs)) && bool(b(inputs));
  if (name === '_||_' && !c) return (inputs) => bool(a(inputs)) || bool(b(inputs));
  if (name === '_?_:_') return (inputs) => (bool(a(inputs)) ? b(inputs) : c!(inputs));
  const operation = own(OPERATIONS, `${target ? '.' : ''}${name}/${operands.length}`) ?? own(OPERATIONS, name);
  if (operation) return b ? (inputs) => operation(a(inputs), b(inputs)) : (inputs) => operation(a(inputs), null);

  const overloads = env.funcs.find(name);
  const run = (...values: Plain[]): Plain => {
    const converted = values.map(toCel);
    const result = overloads?.call(0, target && converted.shift(), converted);
    if (result === undefined || isCelError(result) || typeof result === 'number') return giveUp();
    if (typeof result === 'bigint') return int(Number(result));
    return typeof result === 'object' && result !== null ? new Opaque(result) : result;
  };
  if (!a || c) return (inputs) => run(...operands.map((operand) => operand(inputs)));
  // Objects repeat the same few quantities and patterns.
  const results = memoised((last: Plain) => memoised((first: Plain) => (operands[1] ? run(first, last) : run(first))));
  return (inputs) => results(operands[1]?.(inputs))(a(inputs));
}

function toCel(value: Plain): CelValue {
  if (value instanceof Opaque) return value.value;
  return typeof value === 'number' ? BigInt(int(value)) : (scalar(value) as CelValue);
}
