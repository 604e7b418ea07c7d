import {
  formatAddress,
  networkContains,
  networksOverlap,
  nthAddress,
  parseAddress,
  parseNetwork,
  type Address,
  type Network,
} from '../../kube/network.ts';
import { closedMap } from '../../schema/schema.ts';
import { errorIn } from '../error.ts';
import { SCALAR } from '../expression-schema.ts';
import type { Arguments } from './arguments.ts';
import { helper, type Helper } from './helper.ts';

export const networkHelpers: Record<string, Helper> = {
  isIP: helper('text', (args) => parseAddress(args.text(0)) !== undefined),
  isCIDR: helper('text', (args) => parseNetwork(args.text(0)) !== undefined),
  ipFamily: helper('address', (args) => addressOrRange(args, 0).family),
  parseCIDR: helper(
    'cidr',
    (args) => {
      const it = range(args, 0);
      return args.computed({ address: formatAddress(nthAddress(it, 0n)!), prefix: it.prefix, family: it.family });
    },
    { returns: () => closedMap({ address: SCALAR, prefix: SCALAR, family: SCALAR }) },
  ),
  cidrContains: helper('cidr address', (args) => networkContains(range(args, 0), addressOrRange(args, 1))),
  cidrOverlaps: helper('a b', (args) => networksOverlap(range(args, 0), range(args, 1))),
  cidrHost: helper('cidr index', (args) => {
    const address = nthAddress(range(args, 0), BigInt(args.size(1)));
    if (!address) throw errorIn(args.call, 'invalid-value', 'the range is too small to hold this address');
    return formatAddress(address);
  }),
};

function range(args: Arguments, index: number): Network {
  return args.parsed(index, 'a CIDR range such as 10.96.0.0/16', parseNetwork);
}

function addressOrRange(args: Arguments, index: number): Address | Network {
  return args.parsed(index, 'an IP address or a CIDR range', (text) => parseAddress(text) ?? parseNetwork(text));
}
