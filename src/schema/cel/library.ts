import { celFunc, celMethod, CelScalar, mapType, type CelFunc, type CelValue } from '@bufbuild/cel';
import { compareQuantities, inUnitsOf, parseQuantity, quantityOf, type Quantity } from '../../manifest/quantity.ts';
import { isRequestUri } from '../formats.ts';
import { contentOf, opaque } from './values.ts';

const { BOOL, DYN, STRING } = CelScalar;
const OPAQUE = mapType(DYN, DYN);

/** Beyond this power of ten, sums are not worked out. */
const MAX_EXPONENT = 1000;

/** Methods of an opaque type, which take its content and up to one argument. */
function methods<T>(
  read: (value: CelValue) => T,
  table: Record<string, (self: T, argument: CelValue) => CelValue>,
): CelFunc[] {
  return Object.entries(table).map(([name, method]) =>
    method.length > 1
      ? celMethod(name, OPAQUE, [DYN], DYN, function (argument) {
          return method(read(this), argument);
        })
      : celMethod(name, OPAQUE, [], DYN, function () {
          return method(read(this), null);
        }),
  );
}

function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`the value is not ${what}`);
  return value;
}

function fromQuantity({ coefficient, exponent }: Quantity): CelValue {
  return opaque('quantity', `${coefficient}e${exponent}`);
}

function toQuantity(value: CelValue): Quantity {
  return parseQuantity(typeof value === 'bigint' ? value : (contentOf('quantity', value) as string))!;
}

function sum(a: Quantity, b: Quantity, sign: bigint): CelValue {
  if (Math.max(a.exponent, b.exponent) > MAX_EXPONENT)
    throw new Error('found no matching overload for so large a quantity');
  const exponent = Math.min(a.exponent, b.exponent);
  return fromQuantity(quantityOf(inUnitsOf(a, exponent) + sign * inUnitsOf(b, exponent), exponent, a.format));
}

function wholeNumber(quantity: Quantity): bigint | undefined {
  const count = quantity.exponent >= 0 && quantity.exponent < 19 ? inUnitsOf(quantity, 0) : undefined;
  return count !== undefined && count === BigInt.asIntN(64, count) ? count : undefined;
}

function urlParts(value: CelValue): Record<'scheme' | 'host' | 'hostname' | 'port', string> {
  const [, scheme = '', authority = ''] = /^(?:([^:/]+):(?:\/\/([^/?#]*))?)?/.exec(contentOf('url', value) as string)!;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const [, hostname = '', port = ''] = /^\[?(.*?)\]?(?::(\d*))?$/s.exec(host)!;
  return { scheme: scheme.toLowerCase(), host, hostname, port };
}

/** Kubernetes' quantities and URLs. */
export const LIBRARY: CelFunc[] = [
  celFunc('isQuantity', [STRING], BOOL, (text) => text === text.trim() && parseQuantity(text) !== undefined),
  celFunc('quantity', [STRING], DYN, (text) =>
    fromQuantity(required(text === text.trim() ? parseQuantity(text) : undefined, 'a quantity')),
  ),
  ...methods(toQuantity, {
    compareTo: (self, other) => BigInt(compareQuantities(self, toQuantity(other))),
    isLessThan: (self, other) => compareQuantities(self, toQuantity(other)) < 0,
    isGreaterThan: (self, other) => compareQuantities(self, toQuantity(other)) > 0,
    add: (self, other) => sum(self, toQuantity(other), 1n),
    sub: (self, other) => sum(self, toQuantity(other), -1n),
    isInteger: (self) => wholeNumber(self) !== undefined,
    asInteger: (self) => required(wholeNumber(self), 'an integer'),
    asApproximateFloat: (self) => Number(`${self.coefficient}e${self.exponent}`),
  }),
  celFunc('isURL', [STRING], BOOL, isRequestUri),
  celFunc('url', [STRING], DYN, (text) => opaque('url', required(isRequestUri(text) ? text : undefined, 'a URL'))),
  ...methods(urlParts, {
    getScheme: (url) => url.scheme,
    getHost: (url) => url.host,
    getHostname: (url) => url.hostname,
    getPort: (url) => url.port,
  }),
];
