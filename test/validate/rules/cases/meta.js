import { casesOf, container, joined, podSpec, workload } from '../../../support/pod-cases.js';

const long = (length) => 'a'.repeat(length);
const object = (apiVersion, kind, rest) => (metadata) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  ...rest,
});
const withName = (build) => (name) => build({ name });
const configMap = object('v1', 'ConfigMap');
const budget = object('policy/v1', 'PodDisruptionBudget');
const clusterRole = object('rbac.authorization.k8s.io/v1', 'ClusterRole');
const jobSpec = { template: container({}, { restartPolicy: 'Never' }).template };
const owner = { apiVersion: 'v1', kind: 'Secret', name: 'a', uid: '1' };
const selecting = (selector) => object('policy/v1', 'PodDisruptionBudget', { spec: { selector } })();
const requiredTerms = (nodeSelectorTerms) =>
  podSpec({ 'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution': { nodeSelectorTerms } });
const is = (key, operator, ...values) => ({ key, operator, values });

export const cases = {
  'object-name': joined(
    casesOf(withName(configMap), [undefined, '', 'Web', 'a_b', 'a-', 'a..b', long(254)], ['1.a', long(253)]),
    casesOf(withName(object('v1', 'Namespace')), ['a.b', long(64)], ['1a']),
    casesOf(withName(object('v1', 'Service', { spec: { ports: [{ port: 80 }] } })), ['1a', 'a.b'], [long(63)]),
    casesOf((name) => workload('StatefulSet', { 'metadata.name': name }), ['a.b', long(64)], [long(63)]),
    casesOf(withName(clusterRole), ['a/b', '..', 'a%'], ['system:Web_1']),
    casesOf(withName(object('v1', 'LimitRange')), ['Web'], [undefined]),
    casesOf((generateName) => budget({ generateName }), [], ['.']),
    casesOf(withName(budget), ['a/b'], ['Web_1']),
    casesOf((generateName) => configMap({ generateName }), ['Web-', 'a.'], ['web-']),
  ),
  'job-name-length': joined(
    casesOf(withName(object('batch/v1', 'Job', { spec: jobSpec })), [long(64)], [long(63)]),
    casesOf(
      withName(object('batch/v1', 'CronJob', { spec: { schedule: '@daily', jobTemplate: { spec: jobSpec } } })),
      [long(53)],
      [long(52)],
    ),
  ),
  'namespace-name': { refused: [configMap({ namespace: 'Shop' })], accepted: [clusterRole({ namespace: 'Shop' })] },
  label: joined(
    casesOf(
      (labels) => configMap({ labels }),
      [{ 'a b': 'c' }, { 'A.io/b': 'c' }, { 'a/b/c': 'd' }, { a: 'b/c' }, { a: long(64) }],
      [{ 'a.io/B_c': '', a: long(63) }],
    ),
    { refused: [podSpec({}, { labels: { a: '-' } })] },
  ),
  'annotation-key': {
    refused: [configMap({ annotations: { 'a b': '' } }), podSpec({}, { annotations: { 'a/': '' } })],
    accepted: [configMap({ annotations: { 'A.io/b': 'any text' } })],
  },
  'annotations-size': casesOf((length) => configMap({ annotations: { a: long(length) } }), [262144], [262143]),
  finalizer: joined(
    casesOf(
      (finalizers) => configMap({ finalizers }),
      [['a b/c'], ['cleanup'], ['orphan', 'foregroundDeletion']],
      [['a.io/b', 'orphan']],
    ),
    {
      refused: [object('v1', 'Namespace', { spec: { finalizers: ['cleanup'] } })()],
      accepted: [budget({ finalizers: ['cleanup'] })],
    },
  ),
  'owner-reference': casesOf(
    (changes) => configMap({ ownerReferences: changes.map((change) => ({ ...owner, ...change })) }),
    [[{ kind: 'Event' }], [{ apiVersion: 'apps/' }], [{ controller: true }, { uid: '2', controller: true }]],
    [
      [{ controller: true }, { uid: '2', controller: false }],
      [{ controller: true }, { controller: true }],
    ],
  ),
  'pod-security-label': casesOf(
    ([setting, value]) => object('v1', 'Namespace')({ labels: { [`pod-security.kubernetes.io/${setting}`]: value } }),
    [
      ['enforce', 'Restricted'],
      ['warn', ''],
      ['audit-version', '1.30'],
      ['warn-version', 'v1.30.2'],
    ],
    [
      ['enforce', 'restricted'],
      ['enforced', 'baseline'],
      ['audit-version', 'latest'],
      ['warn-version', 'v1.99'],
    ],
  ),
  'label-selector': joined(
    casesOf((matchLabels) => selecting({ matchLabels }), [{ 'a b': 'c' }, { a: '*' }], [{}]),
    casesOf(
      (it) => selecting({ matchExpressions: [it] }),
      [is('a', 'In'), is('a', 'Exists', 'b'), is('a', 'Gt', '1'), is('a b', 'Exists'), is('a', 'In', 'b c')],
      [is('a', 'NotIn', ''), is('a', 'DoesNotExist')],
    ),
  ),
  'node-selector': joined(
    { refused: [podSpec({ nodeSelector: { a: 'b c' } }), requiredTerms([])], accepted: [requiredTerms([{}])] },
    casesOf(
      (it) => requiredTerms([{ matchExpressions: [it] }]),
      [is('a', 'In'), is('a', 'Exists', 'b'), is('a', 'Gt', '1', '2'), is('a b', 'Exists'), is('a', 'In', 'b c')],
      [is('a', 'Lt', 'b')],
    ),
    casesOf(
      (it) => requiredTerms([{ matchFields: [it] }]),
      [
        is('a', 'In', 'b'),
        is('metadata.name', 'In', 'a', 'b'),
        is('metadata.name', 'Gt', '1'),
        is('metadata.name', 'In', 'A'),
      ],
      [is('metadata.name', 'NotIn', 'a')],
    ),
    {
      accepted: [
        podSpec({
          'affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution': [
            { weight: 1, preference: { matchExpressions: [is('a', 'In', 'b c')] } },
          ],
        }),
      ],
    },
  ),
};
