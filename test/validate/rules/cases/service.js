// These are only ever sent as dry runs, so nothing is routed to their addresses.
import { edited, specMaker } from '../../../support/rule-cases.js';

const service = specMaker('v1', 'Service', { selector: { app: 'web' }, ports: [{ port: 80 }] });
const ports = (...list) => service({ type: 'NodePort', ports: list });
const balancer = (edits) => service({ type: 'LoadBalancer', ...edits });
const external = (edits) => service({ type: 'ExternalName', externalName: 'db.example', ports: undefined, ...edits });
const annotated = (object, annotations) => edited(object, { 'metadata.annotations': annotations });
const ranges = (text) => ({ 'service.beta.kubernetes.io/load-balancer-source-ranges': text });
const topology = (mode, hints) =>
  annotated(service(), {
    'service.kubernetes.io/topology-mode': mode,
    'service.kubernetes.io/topology-aware-hints': hints,
  });
const metadata = { name: 'web' };
const subset = (edits) => ({
  apiVersion: 'v1',
  kind: 'Endpoints',
  metadata,
  subsets: [edited({ addresses: [{ ip: '192.0.2.1' }], ports: [{ port: 80 }] }, edits)],
});
const endpoint = { addresses: ['192.0.2.1'] };
const slice = (edits) =>
  edited(
    { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType: 'IPv4', endpoints: [endpoint] },
    edits,
  );
const addressed = (addressType, ...addresses) => slice({ addressType, endpoints: [{ addresses }] });
const zones = (...names) => slice({ 'endpoints[0].hints.forZones': names.map((name) => ({ name })) });

export const cases = {
  'service-port': {
    refused: [
      ports(null),
      ports(),
      ...[-1, 65_536].map((port) => ports({ port })),
      ...[65_536, -1, '8080', 'a-very-long-port-name', 'HTTP'].map((targetPort) => ports({ port: 80, targetPort })),
      ports({ port: 80, appProtocol: 'a b' }),
      ports({ name: 'a', port: 80 }, { name: 'b', port: 80 }),
      ports({ name: 'a', port: 80, nodePort: 30_080 }, { name: 'b', port: 81, nodePort: 30_080 }),
    ],
    accepted: [
      service({ clusterIP: 'None', ports: [] }),
      ...[0, '', 'http'].map((targetPort) => ports({ port: 65_535, targetPort, appProtocol: 'kubernetes.io/h2c' })),
      ports({ name: 'a', port: 53, nodePort: 30_053 }, { name: 'b', port: 53, nodePort: 30_053, protocol: 'UDP' }),
    ],
  },
  'service-port-name': {
    refused: [
      ports({ port: 80 }, { name: 'b', port: 81 }),
      ports({ name: 'a', port: 80 }, { name: 'a', port: 81 }),
      ports({ name: 'a_b', port: 80 }),
    ],
    accepted: [ports({ name: 'a-very-long-port-name', port: 80 }, { name: '81', port: 81 })],
  },
  'health-check-port': {
    forReal: true,
    refused: [balancer({ externalTrafficPolicy: 'Local', healthCheckNodePort: 30_090, 'ports[0].nodePort': 30_090 })],
    accepted: [balancer({ externalTrafficPolicy: 'Local', healthCheckNodePort: 30_091, 'ports[0].nodePort': 30_092 })],
  },
  'node-port-range': {
    forReal: true,
    refused: [
      ...[29_999, 32_768].map((nodePort) => ports({ port: 80, nodePort })),
      balancer({ externalTrafficPolicy: 'Local', healthCheckNodePort: 80 }),
    ],
    accepted: [0, 30_000, 32_767].map((nodePort) => ports({ port: 80, nodePort })),
  },
  'service-type': {
    refused: [
      ...[
        { 'ports[0].nodePort': 30_080 },
        { loadBalancerSourceRanges: ['192.0.2.0/24'] },
        { loadBalancerClass: 'example.com/lb' },
        { allocateLoadBalancerNodePorts: false },
        { externalTrafficPolicy: 'Cluster' },
        { type: 'NodePort', clusterIP: 'None' },
      ].map(service),
      ...[{ clusterIP: 'None' }, { healthCheckNodePort: 30_080 }].map(balancer),
      ...[{ clusterIP: 'None' }, { ipFamilies: ['IPv4'] }, { ipFamilyPolicy: 'SingleStack' }].map(external),
    ],
    accepted: [
      service({ externalIPs: ['192.0.2.1'], externalTrafficPolicy: 'Local' }),
      service({ externalName: 'Not A Host', loadBalancerIP: 'none', externalTrafficPolicy: '' }),
      balancer({ externalTrafficPolicy: 'Local', healthCheckNodePort: 30_080, loadBalancerClass: 'example.com/lb' }),
      external({ internalTrafficPolicy: 'Local', clusterIP: '' }),
    ],
  },
  'service-selector': {
    refused: [{ 'a b': 'c' }, { app: 'a b' }].map((selector) => service({ selector })),
    accepted: [service({ selector: { 'example.com/app': '' } })],
  },
  'external-name': {
    refused: [undefined, 'db.example:5432', 'DB.example'].map((externalName) => external({ externalName })),
    accepted: [external({ externalName: 'db.example.' })],
  },
  'service-address': {
    refused: [
      ...[
        { clusterIP: 'none' },
        { clusterIPs: ['None'] },
        { clusterIP: 'None', clusterIPs: ['None', '10.0.0.9'] },
        { clusterIP: '10.0.0.9', clusterIPs: ['10.0.0.8'] },
        { clusterIP: '10.0.0.9', clusterIPs: ['10.0.0.9', '10.0.0.8'], ipFamilyPolicy: 'PreferDualStack' },
        { clusterIP: '10.0.0.9', clusterIPs: ['10.0.0.9', 'fd00::1', 'fd00::2'] },
        { clusterIP: '10.0.0.9', ipFamilies: ['IPv6'] },
        { ipFamilies: ['IPv4', 'IPv4'], ipFamilyPolicy: 'PreferDualStack' },
        { ipFamilies: ['IPv4', 'IPv6'], ipFamilyPolicy: 'SingleStack' },
        { ipFamilies: ['IPv4', 'IPv6'] },
        { ipFamilies: [''] },
      ].map(service),
      ...['web', '0.0.0.0', '127.0.0.1', '::1', 'fe80::1', '192.0.2.0/24'].map((ip) => service({ externalIPs: [ip] })),
      balancer({ loadBalancerSourceRanges: ['192.0.2.1'] }),
    ],
    accepted: [
      service({ clusterIP: 'None', clusterIPs: ['None'], ipFamilies: ['IPv4'] }),
      service({ clusterIP: 'None', selector: undefined, ipFamilies: ['IPv4', 'IPv6'] }),
      service({ externalIPs: ['192.000.002.001', '2001:db8::1'] }),
      balancer({ loadBalancerSourceRanges: [' 192.0.2.1/24 ', '0.0.0.0/0', '::/0'] }),
    ],
  },
  'service-traffic': {
    refused: [
      ...[0, 86_401].map((timeoutSeconds) =>
        service({ sessionAffinity: 'ClientIP', 'sessionAffinityConfig.clientIP': { timeoutSeconds } }),
      ),
      balancer({ loadBalancerClass: 'a b' }),
      service({ trafficDistribution: 'Nearest' }),
      annotated(service(), ranges('192.0.2.0/24')),
      annotated(balancer(), ranges('192.0.2.0/24,all')),
      topology('Auto', 'Disabled'),
    ],
    accepted: [
      service({ 'sessionAffinityConfig.clientIP.timeoutSeconds': 0, trafficDistribution: 'PreferSameNode' }),
      annotated(balancer(), ranges('192.0.2.0/24, 2001:db8::/32')),
      topology('Auto', 'Auto'),
    ],
  },
  'endpoint-address': {
    refused: [
      subset({ addresses: [null] }),
      subset({ addresses: [] }),
      ...[{ ip: 'db.example' }, { ip: '127.0.0.1' }, { hostname: 'a.b' }, { nodeName: 'A' }].map((edits) =>
        subset({ addresses: [{ ip: '192.0.2.1', ...edits }] }),
      ),
      addressed('IPv4'),
      addressed('IPv4', '2001:db8::1'),
      addressed('IPv6', '192.0.2.1'),
      addressed('IPv4', '127.0.0.1'),
      addressed('FQDN', 'db'),
      addressed('IPv4', ...Array.from({ length: 101 }, (_, index) => `192.0.2.${index}`)),
      slice({ endpoints: Array(1001).fill(endpoint) }),
      slice({ 'endpoints[0].hostname': 'a.b' }),
      slice({ 'endpoints[0].nodeName': 'A' }),
      zones('a', 'a'),
      zones('a b'),
      zones(...'abcdefghi'.split('')),
    ],
    accepted: [
      subset({ addresses: [], notReadyAddresses: [{ ip: '192.0.2.1' }] }),
      addressed('IPv6', '2001:db8::1'),
      addressed('FQDN', 'db.example.'),
      zones(...'abcdefgh'.split('')),
    ],
  },
  'endpoint-port': {
    refused: [
      ...[
        [{ port: -1 }],
        [{ port: 80 }, { port: 81 }],
        [{ port: 80, name: 'A' }],
        [{ port: 80, appProtocol: 'a b' }],
      ].map((ports) => subset({ ports })),
      ...[[{ port: 80 }, { port: 81 }], [{ name: 'a' }, { name: 'a' }], [{ name: 'A' }], [{ appProtocol: 'a b' }]].map(
        (ports) => slice({ ports }),
      ),
    ],
    accepted: [subset({ ports: [] }), slice({ ports: [{ name: '', port: 80 }, { name: 'a' }] })],
  },
};
