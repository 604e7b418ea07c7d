import { celFunc, celList, CelScalar, type CelFunc, type CelValue } from '@bufbuild/cel';
import { compareQuantities, inUnitsOf, parseQuantity, quantityOf, type Quantity } from '../kube/quantity.ts';
import { formatNamed, isRequestUri } from '../schema/formats.ts';
import { contentOf, isOpaque, methods, opaque, optional, required, textOf } from './opaque.ts';
import { compareSemvers } from './semver.ts';

const { BOOL, DYN, STRING } = CelScalar;

/** Beyond this power of ten, sums are not worked out. */
const MAX_EXPONENT = 1000;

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

function compare(a: CelValue, b: CelValue): number {
  return isOpaque('semver', a) ? compareSemvers(a, b) : compareQuantities(toQuantity(a), toQuantity(b));
}

/** The formats of `format.NAME()`, and what the schema keyword calls them. */
const FORMATS = new Map([
  ['dns1123Label', 'k8s-short-name'],
  ['dns1123Subdomain', 'k8s-long-name'],
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map((name) => [name, name] as const),
]);

/** Upstream: Quantity, URLs and Format in apiserver's cel/library. */
export const LIBRARY: CelFunc[] = [
  celFunc('isQuantity', [STRING], BOOL, (text) => text === text.trim() && parseQuantity(text) !== undefined),
  celFunc('quantity', [STRING], DYN, (text) =>
    fromQuantity(required(text === text.trim() ? parseQuantity(text) : undefined, 'a quantity')),
  ),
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
  celFunc('isURL', [STRING], BOOL, isRequestUri),
  celFunc('url', [STRING], DYN, (text) => opaque('url', required(isRequestUri(text) ? text : undefined, 'a URL'))),
  ...methods(urlParts, {
    getScheme: (url) => url.scheme,
    getHost: (url) => url.host,
    getHostname: (url) => url.hostname,
    getPort: (url) => url.port,
  }),
  ...Array.from(FORMATS, ([name, format]) => celFunc(`format.${name}`, [], DYN, () => opaque('format', format))),
  ...methods((value) => formatNamed(contentOf('format', value) as string)!, {
    validate: (format, text) =>
      optional(format.test(textOf(text)) ? undefined : celList([`must be ${format.description}`])),
  }),
];
