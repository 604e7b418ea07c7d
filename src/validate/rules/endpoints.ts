// Upstream: ValidateEndpoints and ValidateEndpointSlice.
import { addressIn, hasPort, namedIfSeveral, reachableAddress } from './addresses.ts';
import { all, maxItems, required, unique } from './checks.ts';
import { dnsLabel, dnsSubdomain, labelValue, validName, qualifiedName } from './names.ts';
import { fields, on, rule, type Check, type Rule } from './rule.ts';

const fullyQualified = validName((host) => {
  const name = host.replace(/\.$/, '');
  return dnsSubdomain(name) ?? (name.includes('.') ? undefined : 'must have at least two parts, as example.com has');
});

const addressesOfItsType: Check = (slice) => {
  const type = slice.at('addressType').text;
  const addresses = slice.at('endpoints').items.flatMap((endpoint) => endpoint.at('addresses').items);
  if (type === 'FQDN') return addresses.map(fullyQualified);
  if (type !== 'IPv4' && type !== 'IPv6') return required('addressType')(slice);
  return addresses.map(
    (address) =>
      reachableAddress(address) ||
      (`IPv${addressIn(address)?.family}` !== type && address.problem(`${address.text} is not an ${type} address`)),
  );
};

export const ENDPOINTS_RULES: Rule[] = [
  rule('endpoint-address', [
    on(
      'core.v1.EndpointSubset',
      (subset) =>
        !subset.at('addresses').isSet &&
        !subset.at('notReadyAddresses').isSet &&
        subset.problem('a subset needs addresses or notReadyAddresses'),
    ),
    on('core.v1.EndpointAddress', required('ip')),
    on('core.v1.EndpointAddress ip', reachableAddress),
    on('discovery.v1.EndpointSlice', addressesOfItsType),
    on('discovery.v1.EndpointSlice endpoints', maxItems(1000)),
    on('discovery.v1.Endpoint', required('addresses')),
    on('discovery.v1.Endpoint addresses', maxItems(100)),
    on(fields(['core.v1.EndpointAddress', 'discovery.v1.Endpoint'], 'hostname'), validName(dnsLabel)),
    on(fields(['core.v1.EndpointAddress', 'discovery.v1.Endpoint'], 'nodeName'), validName(dnsSubdomain)),
    on('discovery.v1.EndpointHints forZones', all(maxItems(8), unique('name'))),
    on('discovery.v1.ForZone name', validName(labelValue)),
  ]),
  rule('endpoint-port', [
    on('core.v1.EndpointSubset ports', namedIfSeveral),
    on('core.v1.EndpointPort', hasPort),
    on(
      'discovery.v1.EndpointSlice ports',
      all(unique('name'), ({ items }) =>
        items
          .filter((port) => port.at('name').text === '')
          .slice(1)
          .map((port) => port.problem('only one port can be without a name')),
      ),
    ),
    on(
      fields(['core.v1.EndpointPort', 'discovery.v1.EndpointPort'], 'name'),
      (name) => name.text !== '' && validName(dnsLabel)(name),
    ),
    on(fields(['core.v1.EndpointPort', 'discovery.v1.EndpointPort'], 'appProtocol'), validName(qualifiedName)),
  ]),
];
