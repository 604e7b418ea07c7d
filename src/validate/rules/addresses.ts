// Addresses and ports, as the server reads them in Services, endpoints and policies.
import {
  isMappedIPv4,
  networkContains,
  parseAddress,
  parseNetwork,
  withoutLeadingZeros,
  type Address,
  type Network,
} from '../../kube/network.ts';
import { between } from './checks.ts';
import type { Field } from './field.ts';
import type { Check, Violations } from './rule.ts';

/** Unspecified, loopback and link-local: none reaches another machine. */
const LOCAL = ['0.0.0.0/32', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/24', '::/127', 'fe80::/10', 'ff02::/16'];

export function addressIn({ text }: Field): Address | undefined {
  const address = parseAddress(withoutLeadingZeros(text));
  return address && isMappedIPv4(address) ? { family: 4, bits: BigInt.asUintN(32, address.bits) } : address;
}

export function networkIn(text: string): Network | undefined {
  return parseNetwork(withoutLeadingZeros(text));
}

export const ipAddress: Check = (field) =>
  field.isSet && !addressIn(field) && field.problem(`${JSON.stringify(field.text)} is not an IP address`);

export const reachableAddress: Check = (field) => {
  const address = addressIn(field);
  if (!address) return ipAddress(field);
  return (
    LOCAL.some((range) => networkContains(parseNetwork(range)!, address)) &&
    field.problem(
      `${field.text} is an unspecified, loopback or link-local address`,
      'use one that other machines can reach',
    )
  );
};

export function addressRange(field: Field, text = field.text): Violations {
  const family = parseAddress(text)?.family;
  return (
    !networkIn(text) &&
    field.problem(
      `${JSON.stringify(text)} is not a CIDR range`,
      family ? `for that one address, write ${text}/${family === 4 ? 32 : 128}` : 'write it like 10.0.0.0/16',
    )
  );
}

/** For a struct whose `port` is required: a written 0 reads as unset. */
export const hasPort: Check = (parent) => {
  const port = parent.at('port');
  return port.isSet ? between(1, 65_535)(port) : port.problem('port must be between 1 and 65535');
};

export const namedIfSeveral: Check = ({ items }) =>
  items.length > 1 &&
  items.map(
    (port) => !port.at('name').isSet && port.at('name').problem('each port needs a name when there are several'),
  );
