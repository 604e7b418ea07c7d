import { celFunc, CelScalar, mapType, type CelFunc, type CelValue } from '@bufbuild/cel';
import {
  formatAddress,
  isMappedIPv4,
  networkContains,
  nthAddress,
  parseAddress,
  parseNetwork,
  type Address,
  type Network,
} from '../kube/network.ts';
import { contentOf, isOpaque, methods, opaque, required } from './opaque.ts';

const { BOOL, DYN, STRING } = CelScalar;

const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
/** In IPv6 the scope is the fourth digit, whatever the flags before it. */
const LINK_LOCAL_MULTICAST = ['224.0.0.0/24', ...Array.from('0123456789abcdef', (flags) => `ff${flags}2::/16`)];
const NOT_GLOBAL = [...LOOPBACK, ...LINK_LOCAL, '224.0.0.0/4', 'ff00::/8', '255.255.255.255/32'];

/** Kubernetes refuses an IPv4 address that is written as IPv6. */
function unmapped<T extends Address>(address: T | undefined): T | undefined {
  return address && isMappedIPv4(address) ? undefined : address;
}

function toAddress(value: CelValue): Address {
  const text = typeof value === 'string' ? value : (contentOf('ip', value) as string);
  return required(unmapped(parseAddress(text)), 'an IP address');
}

function toNetwork(value: CelValue): Network {
  const text = typeof value === 'string' ? value : (contentOf('cidr', value) as string);
  return required(unmapped(parseNetwork(text)), 'a CIDR');
}

function fromAddress(address: Address): CelValue {
  return opaque('ip', formatAddress(address));
}

function fromNetwork(network: Network): CelValue {
  return opaque('cidr', `${formatAddress(network)}/${network.prefix}`);
}

function isIn(ranges: readonly string[], address: Address): boolean {
  return ranges.some((range) => networkContains(parseNetwork(range)!, address));
}

/** Kubernetes' IP addresses and CIDRs. */
export const NETWORK: CelFunc[] = [
  celFunc('isIP', [STRING], BOOL, (text) => unmapped(parseAddress(text)) !== undefined),
  celFunc('ip', [STRING], DYN, (text) => fromAddress(toAddress(text))),
  celFunc('ip.isCanonical', [STRING], BOOL, (text) => formatAddress(toAddress(text)) === text),
  ...methods(toAddress, {
    family: (address) => BigInt(address.family),
    isUnspecified: (address) => address.bits === 0n,
    isLoopback: (address) => isIn(LOOPBACK, address),
    isLinkLocalUnicast: (address) => isIn(LINK_LOCAL, address),
    isLinkLocalMulticast: (address) => isIn(LINK_LOCAL_MULTICAST, address),
    isGlobalUnicast: (address) => address.bits !== 0n && !isIn(NOT_GLOBAL, address),
  }),
  celFunc('isCIDR', [STRING], BOOL, (text) => unmapped(parseNetwork(text)) !== undefined),
  celFunc('cidr', [STRING], DYN, (text) => fromNetwork(toNetwork(text))),
  ...methods(toNetwork, {
    ip: fromAddress,
    prefixLength: (network) => BigInt(network.prefix),
    masked: (network) => fromNetwork({ ...network, ...nthAddress(network, 0n) }),
    containsIP: (network, address) => networkContains(network, toAddress(address)),
    containsCIDR: (network, inner) => networkContains(network, toNetwork(inner)),
  }),
  celFunc('string', [mapType(DYN, DYN)], DYN, (value) => contentOf(isOpaque('ip', value) ? 'ip' : 'cidr', value)),
];
