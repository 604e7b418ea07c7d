import { specMaker } from '../../../support/rule-cases.js';

const MIB = 1024 * 1024;
const configMap = (fields) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, ...fields });
const secret = (fields) => ({ ...configMap(fields), kind: 'Secret' });
const typed = (type, stringData) => secret({ type: `kubernetes.io/${type}`, stringData });
const token = (annotations) => ({ ...typed('service-account-token'), metadata: { name: 'web', annotations } });
const quota = specMaker('v1', 'ResourceQuota', {});
const hard = (limits) => quota({ hard: limits });
const scoped = (scopes, limits) => quota({ scopes, hard: limits });
const selecting = (scopeName, operator, values) =>
  quota({ hard: { cpu: 1 }, 'scopeSelector.matchExpressions': [{ scopeName, operator, values }] });
const limitRange = specMaker('v1', 'LimitRange', {});
const limit = (item) => limitRange({ limits: [{ type: 'Container', ...item }] });
const bounds = (amounts, resource = 'cpu') =>
  limit(Object.fromEntries(Object.entries(amounts).map(([key, amount]) => [key, { [resource]: amount }])));

export const cases = {
  'data-key': {
    refused: [
      ...['a/b', 'a b', '..a', '.', 'a'.repeat(254)].map((key) => configMap({ data: { [key]: '' } })),
      configMap({ binaryData: { 'a:b': '' } }),
      configMap({ data: { a: '' }, binaryData: { a: '' } }),
      secret({ data: { 'a/b': '' } }),
      secret({ stringData: { 'a/b': '' } }),
    ],
    accepted: [configMap({ data: { '.A_b-c..d': '' } }), secret({ data: { a: '' }, stringData: { a: '' } })],
  },
  'data-size': {
    refused: [
      configMap({ data: { a: 'é'.repeat(MIB / 2) }, binaryData: { b: 'YQ==' } }),
      secret({ stringData: { a: 'a'.repeat(MIB + 1) } }),
    ],
    accepted: [configMap({ data: { a: 'a'.repeat(MIB) } }), secret({ stringData: { a: 'a'.repeat(MIB) } })],
  },
  'secret-type': {
    refused: [
      typed('tls', { 'tls.crt': '' }),
      typed('tls', { 'tls.key': '' }),
      typed('basic-auth', { user: 'a' }),
      typed('ssh-auth'),
      typed('ssh-auth', { 'ssh-privatekey': '' }),
      typed('dockercfg', { '.dockerconfigjson': '{}' }),
      ...['', '[]', '{'].map((json) => typed('dockerconfigjson', { '.dockerconfigjson': json })),
      token(),
    ],
    accepted: [
      typed('tls', { 'tls.crt': '', 'tls.key': '' }),
      typed('basic-auth', { password: '' }),
      typed('ssh-auth', { 'ssh-privatekey': 'a' }),
      typed('dockercfg', { '.dockercfg': 'null' }),
      typed('dockerconfigjson', { '.dockerconfigjson': '{}\n' }),
      typed('unknown'),
      token({ 'kubernetes.io/service-account.name': 'web' }),
    ],
  },
  'quota-resource': {
    refused: [
      { deployments: 1 },
      { storage: 1 },
      { 'limits.storage': 1 },
      { 'a/b/c': 1 },
      { cpu: -1 },
      { pods: '1.5' },
      { 'count/jobs.batch': '500m' },
    ].map(hard),
    accepted: [
      hard({
        cpu: '500m',
        pods: '1k',
        'count/jobs.batch': 0,
        'requests.hugepages-2Mi': '1Gi',
        'requests.example.com/gpu': '0.5',
      }),
    ],
  },
  'quota-scope': {
    refused: [
      scoped(['']),
      scoped(['BestEffort', 'NotBestEffort']),
      scoped(['NotTerminating', 'Terminating']),
      scoped(['BestEffort'], { cpu: 1 }),
      scoped(['Terminating'], { services: 1 }),
      scoped(['PriorityClass'], { 'requests.ephemeral-storage': 1 }),
      scoped(['VolumeAttributesClass'], { pods: 1 }),
      selecting('BestEffort', 'Exists'),
      selecting('Terminating', 'DoesNotExist'),
      selecting('PriorityClass', 'In'),
      selecting('PriorityClass', 'Exists', ['high']),
    ],
    accepted: [
      scoped(['BestEffort', 'Terminating'], { pods: 1, 'count/jobs.batch': 1 }),
      selecting('PriorityClass', 'In', ['high']),
    ],
  },
  'limit-range-type': {
    refused: [
      limitRange({ limits: [null] }),
      limitRange({ limits: [{ type: 'Pod' }, { type: 'Pod' }] }),
      ...[
        { type: 'container' },
        { type: 'a/b/c' },
        { max: { storage: 1 } },
        { type: 'Pod', default: { cpu: 1 } },
        { type: 'Pod', defaultRequest: { cpu: 1 } },
        { type: 'PersistentVolumeClaim' },
        { type: 'PersistentVolumeClaim', max: { storage: 1, disk: 1 } },
      ].map(limit),
    ],
    accepted: [
      { type: 'example.com/Image', max: { storage: 1 } },
      { type: 'PersistentVolumeClaim', min: { storage: 1 } },
    ].map(limit),
  },
  'limit-range-order': {
    refused: [
      bounds({ min: 2, max: 1 }),
      bounds({ min: 2, defaultRequest: 1 }),
      bounds({ defaultRequest: 2, default: '1999m' }),
      bounds({ default: 2, max: 1 }),
      bounds({ maxLimitRequestRatio: '0.5' }),
      bounds({ min: 1, max: 2, maxLimitRequestRatio: 3 }),
      bounds({ defaultRequest: 1, default: 2 }, 'example.com/gpu'),
    ],
    accepted: [
      bounds({ min: '500m', defaultRequest: '0.5', default: 1, max: 1, maxLimitRequestRatio: 2 }),
      bounds({ min: 0, max: 1, maxLimitRequestRatio: 9 }),
    ],
  },
};
