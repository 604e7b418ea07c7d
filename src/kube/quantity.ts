import { memoised } from '../util/memoised.ts';

/** An amount such as `500m` or `2Gi`, exactly: `coefficient` × 10^`exponent`, with no zero at the coefficient's end. */
export interface Quantity {
  readonly coefficient: bigint;
  readonly exponent: number;
  /** The family of its suffix, which the server keeps: `Ki`, `k` or `e3`. */
  readonly format: 'binary' | 'decimal' | 'exponent';
  /** The text as written, where the server stores that untouched. */
  readonly kept?: string;
  /** The power of ten that the server counts it in, where that count is an int64: -3 for `1000m`. */
  readonly scale?: number | undefined;
}

const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const MILLI = -3;
const NANO = -9;
const MAX_INT64 = 2n ** 63n - 1n;
const SYNTAX = /^([-+]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([-+]?\d+)|([numkMGTPE]?))$/;

/** As `resource.ParseQuantity`: undefined for what it refuses. It rounds up to billionths and caps binary amounts. */
export const parseQuantity = memoised(readQuantity);

function readQuantity(value: string | number | bigint): Quantity | undefined {
  // The server trims the JSON text, in which white space other than this is escaped.
  const text = String(value).replace(/^\p{Zs}+|(?<!\p{Zs})\p{Zs}+$/gu, '');
  const match = text === '' ? null : SYNTAX.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binary, power, decimal = ''] = match;
  if (power !== undefined && BigInt(power) !== BigInt.asIntN(64, BigInt(power))) return undefined;

  const format = binary ? 'binary' : power === undefined ? 'decimal' : 'exponent';
  const kibis = BINARY_SUFFIXES.indexOf(binary ?? '');
  const scale =
    power === undefined ? NANO + 3 * DECIMAL_SUFFIXES.indexOf(decimal) : Number(BigInt.asIntN(32, BigInt(power)));
  const exponent = scale - fraction.length;
  const digits = (whole.replace(/^0+/, '') || '0') + fraction;

  // The server has a shortcut for small amounts. Only that takes a suffix with no digits, and keeps the written text.
  const isSmall = binary ? fraction === '' && digits.length + 3 * kibis <= 14 : digits.length <= 18 && exponent >= NANO;
  if (!isSmall && whole + fraction === '') return undefined;
  const looksCanonical = binary ? BigInt(digits) % 8n !== 0n : exponent % 3 === 0 && !/^0|000$/.test(digits);

  let amount = roundedUp(BigInt(digits) * 1024n ** BigInt(kibis), exponent, format, NANO);
  const largest = quantityOf(MAX_INT64, 0, format);
  if (binary && compareQuantities(amount, largest) > 0) amount = largest;
  return {
    ...amount,
    coefficient: sign === '-' ? -amount.coefficient : amount.coefficient,
    ...(isSmall && { scale: exponent }),
    ...(isSmall && looksCanonical && { kept: text }),
  };
}

export function quantityOf(coefficient: bigint, exponent: number, format: Quantity['format']): Quantity {
  if (coefficient === 0n) return { coefficient, exponent: 0, format };
  const zeros = /(?<!0)0*$/.exec(String(coefficient))![0].length;
  return { coefficient: coefficient / 10n ** BigInt(zeros), exponent: exponent + zeros, format };
}

/** -1, 0 or 1. */
export function compareQuantities(a: Quantity, b: Quantity): number {
  const sign = signOf(a.coefficient);
  if (sign !== signOf(b.coefficient)) return sign > signOf(b.coefficient) ? 1 : -1;
  // Lengths first, so that `1e999999999` is never written out.
  const longer = String(a.coefficient).length + a.exponent - (String(b.coefficient).length + b.exponent);
  if (longer !== 0) return Math.sign(longer) * sign;
  const exponent = Math.min(a.exponent, b.exponent);
  return signOf(inUnitsOf(a, exponent) - inUnitsOf(b, exponent));
}

/** How many times 10^`exponent` a quantity is; `exponent` must not exceed its own. */
export function inUnitsOf(quantity: Quantity, exponent: number): bigint {
  return quantity.coefficient * 10n ** BigInt(quantity.exponent - exponent);
}

/** The text that the server stores: `0.5` becomes `500m`, and `1024Mi` becomes `1Gi`. */
export function canonicalQuantity(quantity: Quantity): string {
  if (quantity.kept !== undefined) return quantity.kept;
  if (quantity.coefficient === 0n) return '0';
  if (quantity.format === 'binary' && quantity.exponent >= 0) {
    let count = inUnitsOf(quantity, 0);
    if (count >= 1024n || count <= -1024n) {
      let kibis = 0;
      for (; count % 1024n === 0n; kibis++) count /= 1024n;
      return `${count}${BINARY_SUFFIXES[kibis]}`;
    }
  }
  const exponent = Math.floor(quantity.exponent / 3) * 3;
  const count = inUnitsOf(quantity, exponent);
  if (quantity.format === 'exponent') return exponent === 0 ? String(count) : `${count}e${exponent}`;
  // Beyond `E` the server has no suffix, and writes none.
  return `${count}${DECIMAL_SUFFIXES[(exponent - NANO) / 3] ?? ''}`;
}

/** The server keeps lists of resources, such as a container's limits, to whole thousandths. */
export function roundedToMilli(quantity: Quantity): Quantity {
  const { coefficient, exponent, format } = quantity;
  return exponent >= MILLI || coefficient < 0n ? quantity : roundedUp(coefficient, exponent, format, MILLI);
}

function roundedUp(count: bigint, exponent: number, format: Quantity['format'], least: number): Quantity {
  if (exponent >= least) return quantityOf(count, exponent, format);
  const unit = 10n ** BigInt(Math.min(least - exponent, String(count).length));
  return quantityOf((count + unit - 1n) / unit, least, format);
}

function signOf(value: bigint): number {
  return value === 0n ? 0 : value > 0n ? 1 : -1;
}
