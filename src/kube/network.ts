/** An IP address as a number. */
export interface Address {
  readonly family: 4 | 6;
  readonly bits: bigint;
}

/** A CIDR range. Its address is as written, so it may have host bits set: `10.0.0.5/8`. */
export interface Network extends Address {
  readonly prefix: number;
}

const WIDTH = { 4: 32, 6: 128 } as const;

/** Reads an address as Go's `netip.ParseAddr` does, but without zones. Leading zeros in IPv4 are refused. */
export function parseAddress(text: string): Address | undefined {
  const family = text.includes(':') ? 6 : 4;
  const bits = family === 6 ? parseIPv6(text) : parseIPv4(text);
  return bits === undefined ? undefined : { family, bits };
}

export function parseNetwork(text: string): Network | undefined {
  const [, host = '', prefix] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseAddress(host);
  return address && Number(prefix) <= WIDTH[address.family] ? { ...address, prefix: Number(prefix) } : undefined;
}

/** Older API fields and formats still take `010.0.0.1` for `10.0.0.1`, as `ParseIPSloppy` does. */
export function withoutLeadingZeros(text: string): string {
  return text.replace(/(?<=^|[.:/])0+(?=[\da-f])/gi, '');
}

/** Whether it is an IPv4 address written as IPv6: `::ffff:10.0.0.1`. */
export function isMappedIPv4({ bits }: Address): boolean {
  return bits >> 32n === 0xffffn;
}

/** The canonical form: for IPv6, RFC 5952's. */
export function formatAddress({ family, bits }: Address): string {
  if (family === 4) return split(bits, 4, 8).join('.');
  if (isMappedIPv4({ family, bits })) return `::ffff:${split(bits, 4, 8).join('.')}`;
  const text = split(bits, 8, 16)
    .map((group) => group.toString(16))
    .join(':');
  const [longest] = Array.from(text.matchAll(/(?:^|:)0(?::0)+(?::|$)/g)).sort((a, b) => zeros(b[0]) - zeros(a[0]));
  return longest ? `${text.slice(0, longest.index)}::${text.slice(longest.index + longest[0].length)}` : text;
}

/** Whether an address, or the whole of another range, lies in a range. */
export function networkContains(network: Network, inner: Address | Network): boolean {
  if (network.family !== inner.family || ('prefix' in inner && inner.prefix < network.prefix)) return false;
  return network.bits >> hostBits(network) === inner.bits >> hostBits(network);
}

export function networksOverlap(a: Network, b: Network): boolean {
  return networkContains(a, b) || networkContains(b, a);
}

/** The address at `index` in a range, where 0 is the network's own. Undefined if the range is too small. */
export function nthAddress(network: Network, index: bigint): Address | undefined {
  const shift = hostBits(network);
  if (index < 0n || index >= 1n << shift) return undefined;
  return { family: network.family, bits: ((network.bits >> shift) << shift) + index };
}

function parseIPv4(text: string): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((it) => /^(0|[1-9]\d{0,2})$/.test(it) && Number(it) < 256)) return undefined;
  return octets.reduce((bits, octet) => (bits << 8n) | BigInt(octet), 0n);
}

function parseIPv6(text: string): bigint | undefined {
  const lastGroup = text.lastIndexOf(':') + 1;
  const embedded = parseIPv4(text.slice(lastGroup));
  const hex = embedded === undefined ? text : `${text.slice(0, lastGroup)}0:0`;
  const [head = [], tail, ...rest] = hex.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (rest.length > 0 || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill('0'), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((bits, group) => (bits << 16n) | BigInt(`0x${group}`), 0n) | (embedded ?? 0n);
}

function hostBits({ family, prefix }: Network): bigint {
  return BigInt(WIDTH[family] - prefix);
}

/** The lowest `count` groups of `width` bits, the highest first. */
function split(bits: bigint, count: number, width: number): bigint[] {
  return Array.from({ length: count }, (_, index) =>
    BigInt.asUintN(width, bits >> BigInt((count - 1 - index) * width)),
  );
}

function zeros(run: string): number {
  return run.replaceAll(':', '').length;
}
