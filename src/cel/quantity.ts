import { celFunc, CelScalar, type CelFunc, type CelMap, type CelValue } from '@bufbuild/cel';
import { compareQuantities, inUnitsOf, parseQuantity, quantityOf, type Quantity } from '../kube/quantity.ts';
import { contentOf, isOpaque, methods, opaque, required } from './opaque.ts';
import { compareSemvers } from './semver.ts';

const { BOOL, DYN, INT, STRING } = CelScalar;

/** Beyond this power of ten, sums are not worked out. */
const MAX_EXPONENT = 1000;

/** Kept beside the values, since `1000m` equals `1` although only one of them is an integer to the server. */
const quantities = new WeakMap<CelMap, Quantity>();

function fromQuantity(quantity: Quantity): CelValue {
  const value = opaque('quantity', `${quantity.coefficient}e${quantity.exponent}`);
  quantities.set(value, quantity);
  return value;
}

function toQuantity(value: CelValue): Quantity {
  if (typeof value === 'bigint') return { ...quantityOf(value, 0, 'exponent'), scale: 0 };
  contentOf('quantity', value);
  return quantities.get(value as CelMap)!;
}

function parse(text: string): Quantity | undefined {
  return text === text.trim() ? parseQuantity(text) : undefined;
}

function sum(a: Quantity, b: Quantity, sign: bigint): CelValue {
  if (Math.max(a.exponent, b.exponent) > MAX_EXPONENT)
    throw new Error('found no matching overload for so large a quantity');
  const exponent = Math.min(a.exponent, b.exponent);
  const total = quantityOf(inUnitsOf(a, exponent) + sign * inUnitsOf(b, exponent), exponent, a.format);
  return fromQuantity({ ...total, scale: scaleOfSum(a, b) });
}

/** Upstream: `int64Amount.Add`. */
function scaleOfSum(a: Quantity, b: Quantity): number | undefined {
  if (a.scale === undefined || b.scale === undefined) return undefined;
  if (b.coefficient === 0n) return a.scale;
  return a.coefficient === 0n ? b.scale : Math.min(a.scale, b.scale);
}

/** Upstream: `Quantity.AsInt64`, which goes by how the amount is held. */
function wholeNumber(quantity: Quantity): bigint | undefined {
  const count = (quantity.scale ?? -1) >= 0 && quantity.exponent < 19 ? inUnitsOf(quantity, 0) : undefined;
  return count !== undefined && count === BigInt.asIntN(64, count) ? count : undefined;
}

function compare(a: CelValue, b: CelValue): number {
  return isOpaque('semver', a) ? compareSemvers(a, b) : compareQuantities(toQuantity(a), toQuantity(b));
}

/** Upstream: Quantity in apiserver's cel/library. Semantic versions share the comparisons' names. */
export const QUANTITY: CelFunc[] = [
  celFunc('isQuantity', [STRING], BOOL, (text) => parse(text) !== undefined),
  celFunc('quantity', [STRING], DYN, (text) => fromQuantity(required(parse(text), 'a quantity'))),
  celFunc('sign', [DYN], INT, (value) => BigInt(Math.sign(Number(toQuantity(value).coefficient)))),
  ...methods((value) => value, {
    compareTo: (self, other) => BigInt(compare(self, other)),
    isLessThan: (self, other) => compare(self, other) < 0,
    isGreaterThan: (self, other) => compare(self, other) > 0,
  }),
  ...methods(toQuantity, {
    add: (self, other) => sum(self, toQuantity(other), 1n),
    sub: (self, other) => sum(self, toQuantity(other), -1n),
    isInteger: (self) => wholeNumber(self) !== undefined,
    asInteger: (self) => required(wholeNumber(self), 'an integer'),
    asApproximateFloat: (self) => Number(`${self.coefficient}e${self.exponent}`),
  }),
];
