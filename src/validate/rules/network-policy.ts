// Upstream: ValidateNetworkPolicySpec and ValidateIPBlock.
import { networkContains } from '../../kube/network.ts';
import { addressRange, networkIn } from './addresses.ts';
import { between, forbidden, maxItems, oneOf, portNumberOrName, required } from './checks.ts';
import { on, rule, type Check, type Rule } from './rule.ts';

const portRange: Check = (range) => {
  const [first, last] = [range.at('port').number, range.at('endPort')];
  return (first === undefined ? forbidden('unless port is a number') : between(first, 65_535))(last);
};

const onePeer: Check = (peer) => {
  const selectors = [peer.at('podSelector'), peer.at('namespaceSelector')];
  if (peer.at('ipBlock').isSet) return selectors.map(forbidden('beside ipBlock', 'make it a list item of its own'));
  return (
    !selectors.some(({ isSet }) => isSet) &&
    peer.problem('a peer needs podSelector, namespaceSelector or ipBlock', 'to select every pod, write podSelector: {}')
  );
};

const exceptionsInside: Check = (block) => {
  const whole = networkIn(block.at('cidr').text);
  if (!whole) return required('cidr')(block);
  return block.at('except').items.map((except) => {
    const part = networkIn(except.text);
    return (
      part &&
      !(networkContains(whole, part) && part.prefix > whole.prefix) &&
      except.problem(`${except.text} must be a smaller range inside ${block.at('cidr').text}`)
    );
  });
};

export const NETWORK_POLICY_RULES: Rule[] = [
  rule('network-policy-port', [
    on('networking.v1.NetworkPolicyPort', portRange),
    on('networking.v1.NetworkPolicyPort port', portNumberOrName),
  ]),
  rule('network-policy-peer', [
    on('networking.v1.NetworkPolicyPeer', onePeer),
    on('networking.v1.IPBlock', exceptionsInside),
    on('networking.v1.IPBlock cidr', addressRange),
    on('networking.v1.IPBlock except[]', addressRange),
  ]),
  rule('network-policy-types', [
    on('networking.v1.NetworkPolicySpec policyTypes', maxItems(2)),
    on('networking.v1.NetworkPolicySpec policyTypes[]', oneOf('Ingress', 'Egress')),
  ]),
];
