import { errorIn } from '../error.ts';
import { isNumber } from '../value.ts';
import type { Arguments } from './arguments.ts';
import { helper, type Helper } from './helper.ts';

type Numeric = number | bigint;

interface Operation {
  integers(a: bigint, b: bigint): bigint;
  fractions(a: number, b: number): number;
}

export const numberHelpers: Record<string, Helper> = {
  lt: helper('a b', (args) => args.number(0) < args.number(1)),
  le: helper('a b', (args) => args.number(0) <= args.number(1)),
  gt: helper('a b', (args) => args.number(0) > args.number(1)),
  ge: helper('a b', (args) => args.number(0) >= args.number(1)),
  add: arithmetic('a b…', { integers: (a, b) => a + b, fractions: (a, b) => a + b }),
  sub: arithmetic('a b', { integers: (a, b) => a - b, fractions: (a, b) => a - b }),
  mul: arithmetic('a b…', { integers: (a, b) => a * b, fractions: (a, b) => a * b }),
  div: division({ integers: (a, b) => a / b, fractions: (a, b) => Math.trunc(a / b) }),
  mod: division({ integers: (a, b) => a % b, fractions: (a, b) => a % b }),
  min: helper('a b…', (args) => numbers(args).reduce((a, b) => (b < a ? b : a))),
  max: helper('a b…', (args) => numbers(args).reduce((a, b) => (b > a ? b : a))),
  floor: rounding(Math.floor),
  ceil: rounding(Math.ceil),
  toNumber: helper('value', toNumber),
};

function numbers(args: Arguments): Numeric[] {
  return args.all((index) => args.number(index));
}

function arithmetic(usage: string, operation: Operation): Helper {
  return helper(usage, (args) => numbers(args).reduce((a, b) => apply(operation, a, b, args)));
}

function division(operation: Operation): Helper {
  return helper('a b', (args) => {
    const [a, b] = [args.number(0), args.number(1)];
    if (b === 0) throw errorIn(args.call, 'invalid-value', 'this divides by zero');
    return apply(operation, a, b, args);
  });
}

function rounding(round: (value: number) => number): Helper {
  return helper('number', (args) => {
    const value = args.number(0);
    return typeof value === 'bigint' ? value : inRange(round(value), args);
  });
}

/** Whole numbers are exact over the API server's whole range. */
function apply(operation: Operation, a: Numeric, b: Numeric, args: Arguments): Numeric {
  const areWhole = [a, b].every((it) => typeof it === 'bigint' || Number.isInteger(it));
  return inRange(areWhole ? operation.integers(BigInt(a), BigInt(b)) : operation.fractions(Number(a), Number(b)), args);
}

function inRange(value: Numeric, args: Arguments): Numeric {
  const fits = typeof value === 'bigint' ? BigInt.asIntN(64, value) === value : Number.isFinite(value);
  if (!fits) throw errorIn(args.call, 'invalid-value', 'the result does not fit in 64 bits');
  // Adding zero turns -0 into 0.
  return typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? value : Number(value) + 0;
}

function toNumber(args: Arguments): Numeric {
  const node = args.peek(0);
  if (isNumber(node?.value)) return node.value;
  const text = args.textOf(node, 0);
  if (/^-?\d{1,30}$/.test(text)) return inRange(BigInt(text), args);
  if (/^-?\d+\.\d+$/.test(text)) return inRange(Number(text), args);
  throw errorIn(node!, 'invalid-value', 'toNumber needs a decimal number, and this is not one');
}
