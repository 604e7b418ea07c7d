import { parseAddress, withoutLeadingZeros } from '../kube/network.ts';

/** A `format` that the API server checks in custom resources, with kube-openapi's `strfmt`. */
export interface Format {
  /** Completes "must be …". */
  readonly description: string;
  test(text: string): boolean;
}

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';

const FORMATS = new Map<string, Format>([
  ['byte', { description: 'base64', test: (text) => text.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(text) }],
  ['password', { description: 'a string', test: () => true }],
  ['date', { description: 'a date such as 2030-01-31', test: isDate }],
  ['datetime', { description: 'a time such as 2030-01-31T12:00:00Z', test: isDateTime }],
  ['duration', { description: 'a duration such as 1h30m', test: (text) => parseDuration(text) !== undefined }],
  ['uri', { description: 'an absolute URI or path', test: isRequestUri }],
  ['email', matching('an email address', /^(?:[^<>@]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@(),;:]+@[^\s<>@(),;:]+)$/)],
  ['hostname', { description: 'a host name', test: isHostname }],
  ['ipv4', { description: 'an IPv4 address', test: (text) => text.includes('.') && addressBits(text) !== undefined }],
  ['ipv6', { description: 'an IPv6 address', test: (text) => parseAddress(text)?.family === 6 }],
  ['cidr', { description: 'a CIDR such as 10.0.0.0/16', test: isCidr }],
  ['mac', { description: 'a MAC address', test: isMac }],
  ['uuid', uuid('a UUID', '[0-9a-f]', '[0-9a-f]')],
  ['uuid3', uuid('a version 3 UUID', '3', '[0-9a-f]')],
  ['uuid4', uuid('a version 4 UUID', '4', '[89ab]')],
  ['uuid5', uuid('a version 5 UUID', '5', '[89ab]')],
  ['bsonobjectid', matching('a BSON object id', /^[0-9a-f]{24}$/i)],
  ['isbn', { description: 'an ISBN', test: (text) => isIsbn10(text) || isIsbn13(text) }],
  ['isbn10', { description: 'an ISBN of 10 digits', test: isIsbn10 }],
  ['isbn13', { description: 'an ISBN of 13 digits', test: isIsbn13 }],
  ['creditcard', { description: 'a credit card number', test: isCardNumber }],
  ['ssn', matching('a social security number', /^\d{3}[- ]\d{2}[- ]\d{4}$/)],
  ['hexcolor', matching('a colour such as #ff8800', /^#?(?:[0-9a-f]{3}){1,2}$/i)],
  ['rgbcolor', { description: 'a colour such as rgb(255,136,0)', test: isRgbColor }],
  ['k8sshortname', matching('a lower-case DNS label', new RegExp(`^(?=.{1,63}$)${LABEL}$`))],
  ['k8slongname', matching('a lower-case DNS name', new RegExp(`^(?=.{1,253}$)${LABEL}(?:\\.${LABEL})*$`))],
]);

/** The server ignores dashes in a format's name, and formats that it does not know. */
export function formatNamed(name: string): Format | undefined {
  return FORMATS.get(name.replaceAll('-', ''));
}

export function formatNames(): string[] {
  return [...FORMATS.keys()];
}

const SECOND = 1e9;
const GO_UNITS: Record<string, number> = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: SECOND,
  m: 60 * SECOND,
  h: 3600 * SECOND,
};
const WORD_UNITS: [RegExp, number][] = [
  [/^(?:ns$|nano)/, 1],
  [/^(?:[u\u00b5]s$|micro)/, 1e3],
  [/^(?:ms$|milli)/, 1e6],
  [/^(?:s$|sec)/, SECOND],
  [/^(?:m$|min)/, 60 * SECOND],
  [/^(?:hr?$|hour)/, 3600 * SECOND],
  [/^(?:d$|day)/, 86_400 * SECOND],
  [/^(?:wk?$|week)/, 604_800 * SECOND],
];

/** The nanoseconds in a `duration`: Go's `1h30m`, or else whatever counts such as `3 days` the text holds. */
export function parseDuration(text: string): bigint | undefined {
  if (/^[-+]?0$/.test(text)) return 0n;
  if (/^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nu\u00b5\u03bcm]?s|m|h))+$/.test(text)) {
    const parts = Array.from(
      text.matchAll(/([\d.]+)([^\d.]+)/g),
      ([, count, unit]) => Number(count) * GO_UNITS[unit!]!,
    );
    return totalOf(parts.map((part) => (text.startsWith('-') ? -part : part)));
  }
  const parts = [...text.matchAll(/(?<!\d)(\d+)\s*([a-z\u00b5]+)/gi)].flatMap(([, count, word]) =>
    WORD_UNITS.filter(([unit]) => unit.test(word!.toLowerCase())).map(([, size]) => Number(count) * size),
  );
  return parts.length > 0 ? totalOf(parts) : undefined;
}

function totalOf(parts: readonly number[]): bigint | undefined {
  return parts.every(Number.isFinite) ? parts.reduce((sum, part) => sum + BigInt(Math.round(part)), 0n) : undefined;
}

function matching(description: string, pattern: RegExp): Format {
  return { description, test: (text) => pattern.test(text) };
}

function uuid(description: string, version: string, variant: string): Format {
  const hex = '[0-9a-f]';
  return matching(
    description,
    new RegExp(`^${hex}{8}-?${hex}{4}-?${version}${hex}{3}-?${variant}${hex}{3}-?${hex}{12}$`, 'i'),
  );
}

function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[-+]\d\d:\d\d)$/.test(time);
}

/** What Go's `url.ParseRequestURI` takes. */
export function isRequestUri(text: string): boolean {
  if (/(?![\x80-\x9f])\p{Cc}/u.test(text)) return false;
  const [, scheme, rest = ''] = /^([a-z][a-z0-9+.-]*:)?([^?]*)/i.exec(text)!;
  if (!rest.startsWith('/')) return scheme !== undefined || text === '*';
  if (/%(?![0-9a-f]{2})/i.test(rest)) return false;
  if (scheme === undefined || !rest.startsWith('//')) return true;
  const authority = rest.split('/')[2]!;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  return !/[ \\^`{|}#]/.test(authority) && /^(?:\[.*\](?::\d*)?|(?!\[)(?:[^:]*|.*:\d*))$/.test(host);
}

function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const isLabel = (label: string): boolean => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label);
  return /^\p{L}{2,}$/u.test(labels.pop()!) && labels.every(isLabel);
}

function addressBits(text: string): number | undefined {
  const family = parseAddress(withoutLeadingZeros(text))?.family;
  return family && (family === 4 ? 32 : 128);
}

function isCidr(text: string): boolean {
  const [, address = '', length] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return Number(length) <= (addressBits(address) ?? -1);
}

function isMac(text: string): boolean {
  const isGrouped = /^(?:\w\w([:-])\w\w(?:\1\w\w)+|\w{4}(?:\.\w{4})+)$/.test(text);
  return isGrouped && /^(?:[0-9a-f]{12}|[0-9a-f]{16}|[0-9a-f]{40})$/i.test(text.replace(/[:.-]/g, ''));
}

function isRgbColor(text: string): boolean {
  const channels = /^rgb\((.*)\)$/s.exec(text)?.[1]!.split(',') ?? [];
  return channels.length === 3 && channels.every((it) => /^\s*(?:0|[1-9]\d*)\s*$/.test(it) && Number(it) < 256);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{9}[\dX]$/.test(digits) && checksum(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{13}$/.test(digits) && checksum(digits, (digit, index) => digit * (index % 2 ? 3 : 1)) % 10 === 0;
}

function isCardNumber(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  const issued =
    /^(?:4\d{12}(?:\d{3})?|5[1-5]\d{14}|6(?:011|5\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|(?:2131|1800|35\d{3})\d{11})$/;
  const luhn = (digit: number, index: number): number =>
    (digits.length - index) % 2 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return issued.test(digits) && checksum(digits, luhn) % 10 === 0;
}

function checksum(digits: string, weigh: (digit: number, index: number) => number): number {
  return digits.split('').reduce((sum, digit, index) => sum + weigh(digit === 'X' ? 10 : Number(digit), index), 0);
}
