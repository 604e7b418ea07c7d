import { edited } from './rule-cases.js';

export const route = (edits) =>
  edited(
    {
      apiVersion: 'route.openshift.io/v1',
      kind: 'Route',
      metadata: { name: 'web' },
      spec: { host: 'web.example.com', to: { kind: 'Service', name: 'web' } },
    },
    edits,
  );

const set = (path, ...values) => values.map((value) => ({ [`spec.${path}`]: value }));
const passthrough = (more) => ({ 'spec.tls': { termination: 'passthrough' }, ...more });
const backends = (count) => Array.from({ length: count }, (_, index) => ({ kind: 'Service', name: `other-${index}` }));
const remove = (name) => ({ name, action: { type: 'Delete' } });
const removals = (count) => Array.from({ length: count }, (_, index) => remove(`x-${index}`));
const headers = (...lists) => set('httpHeaders.actions.request', ...lists);
const longHost = `${'a'.repeat(64)}.example.com`;

/**
 * Edits of a valid Route. OpenShift and the CRD agree on `refused` and `accepted`; `onlyOpenShift` holds those that
 * OpenShift refuses or accepts and the CRD does not.
 */
export const ROUTE_CASES = {
  'route-host': {
    refused: [
      ...set('host', 'a_b.example.com', '*.example.com', longHost),
      ...set('subdomain', 'a_b'),
      ...set('wildcardPolicy', 'All'),
      { 'spec.host': undefined, 'spec.wildcardPolicy': 'Subdomain' },
    ],
    accepted: [...set('host', undefined, longHost.slice(1)), ...set('wildcardPolicy', 'Subdomain')],
    onlyOpenShift: {
      refused: set('host', 'Web.example.com'),
      accepted: [
        ...set('host', ''),
        {
          'spec.host': longHost,
          'metadata.annotations': { 'route.openshift.io/allow-non-dns-compliant-host': 'true' },
        },
      ],
    },
  },
  'route-path': {
    refused: [...set('path', 'api'), passthrough({ 'spec.path': '/' })],
    accepted: set('path', '/a%20b'),
    onlyOpenShift: { refused: set('path', '/a b', '/a#b') },
  },
  'route-backend': {
    refused: [
      ...set('to', undefined),
      ...set('to.name', ''),
      ...set('to.kind', 'Deployment'),
      ...set('to.weight', -1, 257),
      ...set('alternateBackends', backends(4), [{ kind: 'Service' }]),
      ...set('port', {}, { targetPort: 0 }, { targetPort: '' }),
    ],
    accepted: [
      ...set('to.weight', 0, 256),
      ...set('to.kind', undefined),
      ...set('alternateBackends', backends(3)),
      ...set('port.targetPort', 'http', 70000),
    ],
  },
  'route-tls': {
    refused: [
      ...set(
        'tls',
        { termination: 'none' },
        { termination: 'edge', destinationCACertificate: 'a' },
        { termination: 'edge', insecureEdgeTerminationPolicy: 'Deny' },
        { termination: 'edge', certificate: 'a', externalCertificate: { name: 'a' } },
      ),
      passthrough({ 'spec.tls.key': 'a' }),
      passthrough({ 'spec.tls.insecureEdgeTerminationPolicy': 'Allow' }),
    ],
    accepted: [
      ...set('tls', { termination: 'reencrypt' }, { termination: 'edge', insecureEdgeTerminationPolicy: 'Allow' }),
      passthrough({ 'spec.tls.insecureEdgeTerminationPolicy': 'Redirect' }),
    ],
    onlyOpenShift: {
      refused: [passthrough({ 'spec.tls.externalCertificate.name': 'a' })],
      accepted: set('tls', {}, { termination: 'Edge' }),
    },
  },
  'route-headers': {
    refused: [
      ...headers(
        removals(21),
        [remove('a'), remove('a')],
        [remove('Cookie')],
        [remove('a b')],
        [{ name: 'a', action: { type: 'Set' } }],
        [{ name: 'a', action: { type: 'Add' } }],
        [{ name: 'a', action: { type: 'Delete', set: { value: 'a' } } }],
      ),
      passthrough(headers(removals(1))[0]),
    ],
    accepted: headers(removals(20), [{ name: 'a', action: { type: 'Set', set: { value: 'a' } } }]),
  },
};
