import { casesOf, joined, pod, podSpec } from '../../../support/pod-cases.js';

const term = { topologyKey: 'zone', labelSelector: { matchLabels: { app: 'web' } } };
const preferred = (weight) =>
  podSpec({
    'affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution': [{ weight, podAffinityTerm: term }],
  });
const apart = (fields) =>
  podSpec({ 'affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution': [{ ...term, ...fields }] });
const spread = (list) =>
  podSpec({
    topologySpreadConstraints: list.map((it) => ({ ...term, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...it })),
  });
const anyway = { whenUnsatisfiable: 'ScheduleAnyway' };
const times = (count, item) => Array.from({ length: count }, () => item);
const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io';
const SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const COST = 'controller.kubernetes.io/pod-deletion-cost';

export const cases = {
  toleration: casesOf(
    (it) => podSpec({ tolerations: [it] }),
    [
      {},
      { effect: 'NoSchedule' },
      { key: 'a b' },
      { key: 'a', value: 'b c' },
      { key: 'a', operator: 'Exists', value: 'b' },
      { key: 'a', tolerationSeconds: 0 },
    ],
    [{ operator: 'Exists' }, { key: 'a', effect: 'NoExecute', tolerationSeconds: -1 }],
  ),
  affinity: joined(
    casesOf(preferred, [-1, 101], [1, 100]),
    casesOf(
      apart,
      [
        { topologyKey: 'a b' },
        { namespaces: ['A'] },
        { matchLabelKeys: ['a b'] },
        { labelSelector: undefined, mismatchLabelKeys: ['a'] },
        { matchLabelKeys: ['a'], mismatchLabelKeys: ['a'] },
      ],
      [{ matchLabelKeys: ['a'], mismatchLabelKeys: ['b'] }],
    ),
  ),
  'topology-spread': casesOf(
    spread,
    [
      [{ maxSkew: -1 }],
      [{ minDomains: 0 }],
      [{ minDomains: 1, ...anyway }],
      [{}, {}],
      [{ labelSelector: undefined, matchLabelKeys: ['a'] }],
    ],
    [[{ minDomains: 1 }, anyway], [{ topologyKey: 'a b', matchLabelKeys: ['a'] }]],
  ),
  'pod-gate': joined(
    casesOf(
      podSpec,
      [
        { readinessGates: [{ conditionType: 'a b' }] },
        { schedulingGates: [{ name: 'a b' }] },
        { schedulingGates: times(2, { name: 'a' }) },
      ],
      [{ schedulingGates: [{ name: 'a.io/b' }], nodeName: 'a' }],
    ),
    { refused: [pod({ 'spec.schedulingGates': [{ name: 'a' }], 'spec.nodeName': 'a' })] },
  ),
  'pod-reference': casesOf(
    podSpec,
    [
      { serviceAccountName: 'A' },
      { serviceAccount: 'A' },
      { nodeName: 'a_b' },
      { priorityClassName: 'A' },
      { runtimeClassName: '' },
    ],
    [{ serviceAccountName: '', schedulerName: 'A b', imagePullSecrets: [{ name: 'A' }, {}] }],
  ),
  'pod-deadline': casesOf((activeDeadlineSeconds) => podSpec({ activeDeadlineSeconds }), [0, 2 ** 31], [1]),
  'pod-hostname': casesOf(podSpec, [{ hostname: 'a.b' }, { subdomain: 'A' }], [{ hostname: '1', subdomain: '' }]),
  'host-alias': casesOf(
    (alias) => podSpec({ hostAliases: [alias] }),
    [{ ip: 'localhost' }, { ip: '::1', hostnames: ['A'] }],
    [{ ip: '127.0.0.01', hostnames: ['a.b'] }],
  ),
  'dns-config': joined(
    casesOf(
      (dnsConfig) => podSpec({ dnsPolicy: 'None', dnsConfig }),
      [undefined, { searches: ['a'] }],
      [{ nameservers: ['::1'] }],
    ),
    casesOf(
      (dnsConfig) => podSpec({ dnsConfig }),
      [
        { nameservers: times(4, '::1') },
        { nameservers: ['a'] },
        { searches: times(33, 'a') },
        { searches: times(32, 'a'.repeat(64)) },
        { searches: ['A'] },
        { searches: ['a_'] },
        { options: [{ value: '1' }] },
      ],
      [{ nameservers: times(3, '::1'), searches: times(32, 'a'.repeat(63)) }, { searches: ['.', 'a.', '_a.b_c'] }],
    ),
  ),
  'pod-annotation': casesOf(
    (annotations) => podSpec({}, { annotations }),
    [
      { [`${APP_ARMOR}/other`]: 'unconfined' },
      { [`${APP_ARMOR}/web`]: 'default' },
      { [SECCOMP]: 'default' },
      { [SECCOMP]: 'localhost/../a' },
      { [COST]: '+1' },
      { [COST]: '2147483648' },
    ],
    [{ [`${APP_ARMOR}/web`]: 'localhost/a', [SECCOMP]: 'runtime/default', [COST]: '-1' }],
  ),
};
