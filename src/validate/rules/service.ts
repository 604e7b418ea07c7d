// Upstream: ValidateServiceCreate and ValidateServiceClusterIPsRelatedFields.
import { addressIn, addressRange, hasPort, ipAddress, namedIfSeveral, reachableAddress } from './addresses.ts';
import {
  all,
  between,
  duplicatesBy,
  forbidden,
  maxItems,
  oneOf,
  portNumberOrName,
  required,
  since,
  unique,
} from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, dnsSubdomain, validKeys, labelValue, validName, qualifiedName } from './names.ts';
import { on, rule, type Check, type Rule } from './rule.ts';

const SERVICE = 'core.v1.ServiceSpec';
const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';

const typeOf = (spec: Field): string => spec.at('type').text;
const hasNodePorts = (spec: Field): boolean => ['NodePort', 'LoadBalancer'].includes(typeOf(spec));
const isHeadless = (spec: Field): boolean => spec.at('clusterIP').text === 'None';
const onlyLoadBalancer = forbidden('unless type is LoadBalancer', 'remove it, or set type: LoadBalancer');

/** No two ports have the same number under `key` and the same protocol. */
function distinct(key: string): Check {
  const idOf = (port: Field): string => (port.has(key) ? `${port.at(key).number}/${port.at('protocol').text}` : '');
  return ({ items }) =>
    duplicatesBy(items, idOf).map((port) => port.at(key).problem(`${key} ${idOf(port)} appears more than once`));
}

const healthCheckOnItsOwnPort: Check = (spec) => {
  const check = spec.at('healthCheckNodePort');
  const isTaken = check.isSet && spec.at('ports').items.some((port) => port.at('nodePort').number === check.number);
  return isTaken && check.problem(`${check.number} is also a nodePort`, 'choose another port, or leave it out');
};

/** The same check on several fields, which are mostly all unset. */
function onFields(keys: readonly string[], check: Check): Check {
  return (parent) => keys.some((key) => parent.has(key)) && keys.map((key) => check(parent.at(key)));
}

const noNodePort = onFields(['nodePort'], forbidden('when type is ClusterIP', 'remove it, or set type: NodePort'));
const noAddresses = onFields(
  ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'],
  forbidden('when type is ExternalName'),
);
const noBalancerSettings = onFields(
  ['loadBalancerSourceRanges', 'loadBalancerClass', 'allocateLoadBalancerNodePorts'],
  onlyLoadBalancer,
);
const noExternalPolicy = onFields(
  ['externalTrafficPolicy'],
  forbidden('unless type is NodePort or LoadBalancer, or there are externalIPs'),
);
const noHealthCheck = onFields(
  ['healthCheckNodePort'],
  forbidden('unless type is LoadBalancer and externalTrafficPolicy is Local'),
);

const fieldsOfItsType: Check = (spec) => {
  const type = typeOf(spec);
  const isExternal = hasNodePorts(spec) || (type === 'ClusterIP' && spec.has('externalIPs'));
  const isLocalBalancer = type === 'LoadBalancer' && spec.at('externalTrafficPolicy').text === 'Local';
  return [
    type === 'ClusterIP' && spec.at('ports').items.map(noNodePort),
    type === 'ExternalName' && noAddresses(spec),
    type !== 'LoadBalancer' && noBalancerSettings(spec),
    !isExternal && noExternalPolicy(spec),
    !isLocalBalancer && noHealthCheck(spec),
    hasNodePorts(spec) &&
      isHeadless(spec) &&
      spec.at('clusterIP').problem(`a ${type} Service cannot be headless`, 'remove clusterIP, or set type: ClusterIP'),
  ];
};

const clusterAddresses: Check = (spec) => {
  if (!spec.has('clusterIP') && !spec.has('clusterIPs')) return false;
  const [first, list] = [spec.at('clusterIP'), spec.at('clusterIPs')];
  if (list.isSet && list.items[0]?.text !== first.text)
    return list.problem('clusterIP must be set, and be the first of clusterIPs');
  if (isHeadless(spec)) return list.items.length > 1 && list.problem('a headless Service has no other clusterIPs');
  const addresses = list.isSet ? list.items : [first];
  const families = spec.at('ipFamilies').items;
  return addresses.map((field, index) => {
    const family = addressIn(field)?.family;
    if (family === undefined) return ipAddress(field);
    if (index > 0 && family === addressIn(first)?.family)
      return field.problem('clusterIPs has one address of each family');
    const stated = families[index]?.text ?? `IPv${family}`;
    return stated !== `IPv${family}` && field.problem(`${field.text} is not ${stated}, as ipFamilies says it is`);
  });
};

const singleStack: Check = (spec) => {
  if (!spec.has('ipFamilies') && !spec.has('clusterIPs')) return false;
  const policy =
    spec.at('ipFamilyPolicy').text || (isHeadless(spec) && !spec.at('selector').isSet ? '' : 'SingleStack');
  return (
    policy === 'SingleStack' &&
    [spec.at('ipFamilies'), spec.at('clusterIPs')].map(
      (list) =>
        list.items.length === 2 &&
        list.problem(`a single-stack Service cannot have two ${list.name}`, 'set ipFamilyPolicy: PreferDualStack'),
    )
  );
};

const inNodePortRange: Check = (port) =>
  (port.number! < 30_000 || port.number! > 32_767) &&
  port.problem(
    `${port.name} ${port.number} is outside 30000-32767, the default range`,
    'if the cluster has another range, set rules: {node-port-range: "off"} in keelson.yaml',
  );

const annotations: Check = (written) => {
  const spec = written.parent!.parent!.at('spec');
  const ranges = written.at(SOURCE_RANGES);
  const [mode, hints] = [
    written.at('service.kubernetes.io/topology-mode'),
    written.at('service.kubernetes.io/topology-aware-hints'),
  ];
  return [
    mode.isSet &&
      hints.isSet &&
      mode.text !== hints.text &&
      hints.problem(`${hints.name} must equal ${mode.name}`, 'remove it'),
    !spec.at('loadBalancerSourceRanges').isSet &&
      ranges.text.trim() !== '' &&
      (typeOf(spec) === 'LoadBalancer'
        ? ranges.text.split(',').map((range) => addressRange(ranges, range.trim()))
        : onlyLoadBalancer(ranges)),
  ];
};

const trafficDistribution: Check = (field) =>
  oneOf('PreferClose', ...(field.context.minor >= 34 ? ['PreferSameZone', 'PreferSameNode'] : []))(field);

export const SERVICE_RULES: Rule[] = [
  rule('service-port', [
    on(
      SERVICE,
      (spec) =>
        !spec.at('ports').isSet &&
        !isHeadless(spec) &&
        typeOf(spec) !== 'ExternalName' &&
        spec
          .at('ports')
          .problem('a Service needs at least one port', 'add one, or make it headless with clusterIP: None'),
    ),
    on(`${SERVICE} ports`, all(distinct('port'), distinct('nodePort'))),
    // An unset targetPort is a copy of the port, and one error is enough.
    on('core.v1.ServicePort', (port) => hasPort(port) || portNumberOrName(port.at('targetPort'))),
    on('core.v1.ServicePort appProtocol', validName(qualifiedName)),
  ]),
  rule('service-port-name', [
    on(`${SERVICE} ports`, all(namedIfSeveral, unique('name'))),
    on('core.v1.ServicePort name', validName(dnsLabel)),
  ]),
  rule('health-check-port', [on(SERVICE, healthCheckOnItsOwnPort)]),
  // The range is a flag of the server.
  rule(
    'node-port-range',
    [
      on(
        SERVICE,
        (spec) =>
          hasNodePorts(spec) &&
          [...spec.at('ports').items.map((port) => port.at('nodePort')), spec.at('healthCheckNodePort')].map(
            inNodePortRange,
          ),
      ),
    ],
    { severity: 'warning' },
  ),
  rule('service-type', [on(SERVICE, fieldsOfItsType)]),
  rule('service-selector', [
    on(`${SERVICE} selector`, validKeys(qualifiedName)),
    on(`${SERVICE} selector.*`, validName(labelValue)),
  ]),
  rule('external-name', [
    on(
      SERVICE,
      (spec) =>
        typeOf(spec) === 'ExternalName' && [
          required('externalName')(spec),
          validName((host) => dnsSubdomain(host.replace(/\.$/, '')))(spec.at('externalName')),
        ],
    ),
  ]),
  rule('service-address', [
    on(SERVICE, all(clusterAddresses, singleStack)),
    on(`${SERVICE} clusterIPs`, maxItems(2)),
    on(`${SERVICE} ipFamilies`, unique()),
    on(`${SERVICE} ipFamilies[]`, oneOf('IPv4', 'IPv6')),
    on(`${SERVICE} externalIPs[]`, reachableAddress),
    on(`${SERVICE} loadBalancerSourceRanges[]`, (range) => addressRange(range, range.text.trim())),
  ]),
  rule('service-traffic', [
    on('core.v1.Service metadata.annotations', annotations),
    on('core.v1.ClientIPConfig timeoutSeconds', between(1, 86_400)),
    on(`${SERVICE} loadBalancerClass`, validName(qualifiedName)),
    on(`${SERVICE} trafficDistribution`, since(31, trafficDistribution)),
  ]),
];
