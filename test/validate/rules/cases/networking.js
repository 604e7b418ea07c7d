import { edited, specMaker } from '../../../support/rule-cases.js';

const backend = { service: { name: 'web', port: { number: 80 } } };
const ingress = specMaker('networking.k8s.io/v1', 'Ingress', { defaultBackend: backend });
const backed = (edits) => ingress({ defaultBackend: edited(backend, edits) });
const resource = (edits) => ingress({ defaultBackend: { resource: { kind: 'Bucket', name: 'web', ...edits } } });
const route = (pathType, path, edits) => ingress({ 'rules[0].http.paths': [{ pathType, path, backend, ...edits }] });
const host = (name) => ingress({ rules: [{ host: name }] });
const tls = (entry) => ingress({ tls: [entry] });
const classed = (annotation) =>
  edited(ingress({ ingressClassName: 'a' }), { 'metadata.annotations': { 'kubernetes.io/ingress.class': annotation } });
const ingressClass = specMaker('networking.k8s.io/v1', 'IngressClass', { controller: 'example.com/ingress' });
const parameters = (edits) => ingressClass({ parameters: { kind: 'Settings', name: 'web', ...edits } });
const policy = specMaker('networking.k8s.io/v1', 'NetworkPolicy', { podSelector: {} });
const port = (entry) => policy({ 'ingress[0].ports': [entry] });
const peer = (entry) => policy({ 'egress[0].to': [entry] });
const block = (cidr, ...except) => peer({ ipBlock: { cidr, except } });

export const cases = {
  'ingress-backend': {
    refused: [
      ingress({ defaultBackend: undefined }),
      route('Prefix', '/', { backend: {} }),
      ...[
        { service: undefined },
        { resource: { kind: 'Bucket', name: 'web' } },

        { 'service.name': 'web.shop' },
        { 'service.name': '1web' },
        { 'service.port': undefined },
        { 'service.port.name': 'http' },
        { 'service.port.number': 65_536 },
        { 'service.port': { name: '80' } },
      ].map(backed),
      ...[{ apiGroup: 'example.com/v1' }, { apiGroup: '' }, { kind: 'a/b' }, { name: 'a/b' }].map(resource),
    ],
    accepted: [backed({ 'service.port': { name: 'http', number: 0 } }), resource({ apiGroup: 'example.com' })],
  },
  'ingress-host': {
    refused: [
      ...['192.0.2.1', 'Web.example', 'web.example:80', 'web.example.', '*', 'a.*.example', '*a.example'].map(host),
      ...['', 'a_b.example'].map((name) => tls({ hosts: [name] })),
    ],
    accepted: [host(''), host('*.example'), tls({ hosts: ['*.web.example', '192.0.2.1'] })],
  },
  'ingress-path': {
    refused: [
      ingress({ 'rules[0].http.paths': [] }),
      ...[undefined, 'api', '/a//b', '/a/./b', '/a/..', '/a%2Fb'].map((path) => route('Prefix', path)),
      route('Exact', '/.'),
      route('ImplementationSpecific', 'api'),
    ],
    accepted: [
      route('Prefix', '/.well-known/(.*)'),
      route('ImplementationSpecific'),
      route('ImplementationSpecific', '/a//b'),
    ],
  },
  'ingress-secret': { refused: [tls({ secretName: 'shop/web' })], accepted: [tls({ secretName: '' })] },
  'ingress-class': {
    refused: [
      ingress({ ingressClassName: 'Nginx' }),
      ingress({ ingressClassName: '' }),
      classed('b'),
      ...[undefined, 'nginx', `example.com/${'a'.repeat(239)}`].map((controller) => ingressClass({ controller })),
      ...[
        { name: 'a/b' },
        { scope: 'Global' },
        { scope: 'Namespace' },
        { namespace: 'shop' },
        { scope: 'Namespace', namespace: 'A' },
      ].map(parameters),
    ],
    accepted: [classed('a'), parameters({}), parameters({ scope: 'Namespace', namespace: 'shop' })],
  },
  'network-policy-port': {
    refused: [
      { port: 0 },
      { port: '80' },
      { port: 'a_b' },
      { endPort: 80 },
      { port: 'http', endPort: 80 },
      { port: 81, endPort: 80 },
      { port: 80, endPort: 65_536 },
    ].map(port),
    accepted: [{}, { port: 'http' }, { port: 80, endPort: 80 }].map(port),
  },
  'network-policy-peer': {
    refused: [
      peer({}),
      peer({ podSelector: {}, ipBlock: { cidr: '10.0.0.0/8' } }),
      ...['10.0.0.1', '10.0.0.0/33'].map((cidr) => block(cidr)),
      ...['10.0.0.1', '10.0.0.0/8', '11.0.0.0/16', 'fd00::/64'].map((except) => block('10.0.0.0/8', except)),
    ],
    accepted: [
      peer({ podSelector: {}, namespaceSelector: {} }),
      block('010.0.0.1/8', '10.0.0.0/9'),
      block('::/0', 'fd00::/8'),
    ],
  },
  'network-policy-types': {
    refused: [policy({ policyTypes: ['Ingress', 'Egress', 'Egress'] }), policy({ policyTypes: [null] })],
    accepted: [policy({ policyTypes: ['Egress', 'Egress'] })],
  },
};
