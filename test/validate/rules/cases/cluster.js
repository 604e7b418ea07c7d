import { joined, variants } from '../../../support/rule-cases.js';

const object = (group, kind, fields, name = 'example') => ({
  apiVersion: `${group}.k8s.io/v1`,
  kind,
  metadata: { name },
  ...fields,
});
const rbac = (kind, fields) => object('rbac.authorization', kind, fields);
const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
const urls = { nonResourceURLs: ['/healthz'], verbs: ['get'] };
const binding = (kind) =>
  rbac(kind, {
    roleRef: { kind: 'ClusterRole', name: 'a:b' },
    subjects: [{ kind: 'ServiceAccount', name: 'a', namespace: 'a' }],
  });
const apiService = object(
  'apiregistration',
  'APIService',
  {
    spec: {
      group: 'example.com',
      version: 'v1',
      groupPriorityMinimum: 20000,
      versionPriority: 1000,
      service: { name: 'a', namespace: 'a' },
    },
  },
  'v1.example.com',
);
const flowRule = {
  subjects: [{ kind: 'Group', group: { name: 'a' } }],
  resourceRules: [{ ...rules[0], namespaces: ['*'] }],
  nonResourceRules: [urls],
};
const flowSchema = object('flowcontrol.apiserver', 'FlowSchema', {
  spec: { priorityLevelConfiguration: { name: 'a' }, rules: [flowRule] },
});
const inRule = (path, value) => ({ [`spec.rules[0].${path}`]: value });
const account = (name, namespace) =>
  inRule('subjects[0]', { kind: 'ServiceAccount', serviceAccount: { name, namespace } });
const limited = (path, value) => ({ [`spec.limited.${path}`]: value });

export const cases = {
  'role-rule': joined(
    variants(rbac('Role', { rules }), [
      { 'rules[0].apiGroups': undefined },
      { 'rules[0].resources': [] },
      { rules: [urls] },
    ]),
    variants(rbac('ClusterRole', { rules: [urls] }), [{ 'rules[0].resources': ['pods'] }, { aggregationRule: {} }]),
  ),
  'role-ref': joined(
    variants(
      binding('RoleBinding'),
      [{ 'roleRef.apiGroup': 'rbac.authorization.k8s.io/v1' }, { 'roleRef.kind': 'role' }, { 'roleRef.name': 'a/b' }],
      [{ 'roleRef.apiGroup': '' }],
    ),
    variants(binding('ClusterRoleBinding'), [{ 'roleRef.kind': 'Role' }]),
  ),
  'binding-subject': joined(
    variants(
      binding('RoleBinding'),
      [
        { 'subjects[0].kind': 'Team' },
        { 'subjects[0].name': 'a:b' },
        { 'subjects[0].apiGroup': 'rbac.authorization.k8s.io' },
        { 'subjects[0]': { kind: 'User', name: 'a', apiGroup: 'v1' } },
      ],
      [{ 'subjects[0].namespace': undefined }, { 'subjects[0]': { kind: 'User', name: 'A b', apiGroup: '' } }],
    ),
    variants(binding('ClusterRoleBinding'), [{ 'subjects[0].namespace': undefined }]),
  ),
  'priority-class': variants(
    object('scheduling', 'PriorityClass', { value: 1e9 }),
    [
      { value: 1e9 + 1 },
      { preemptionPolicy: '' },
      { 'metadata.name': 'system-mine' },
      { 'metadata.name': 'system-node-critical' },
    ],
    [{ value: -1 }],
  ),
  'runtime-class': variants(object('node', 'RuntimeClass', { handler: 'runc', overhead: { podFixed: { cpu: 0 } } }), [
    { handler: 'run.c' },
    { 'overhead.podFixed.cpu': -1 },
    { 'overhead.podFixed.ram': 1 },
    { 'scheduling.nodeSelector': { 'a b': 'c' } },
    { 'scheduling.nodeSelector': { a: '*' } },
  ]),
  lease: variants(object('coordination', 'Lease', { spec: { leaseDurationSeconds: 1, leaseTransitions: 0 } }), [
    { 'spec.leaseDurationSeconds': 0 },
    { 'spec.leaseTransitions': -1 },
  ]),
  'apiservice-name': variants(apiService, [
    { 'metadata.name': 'example.com' },
    { 'spec.version': undefined },
    { 'spec.version': '1', 'metadata.name': '1.example.com' },
    { 'spec.group': 'A', 'metadata.name': 'v1.A' },
  ]),
  'apiservice-priority': variants(apiService, [
    { 'spec.groupPriorityMinimum': 20001 },
    { 'spec.versionPriority': 1001 },
    { 'spec.versionPriority': -1 },
  ]),
  'apiservice-backend': variants(
    apiService,
    [
      { 'spec.service.name': undefined },
      { 'spec.service.port': 0 },
      { 'spec.service': undefined, 'spec.caBundle': 'YQ==' },
      { 'spec.insecureSkipTLSVerify': true, 'spec.caBundle': 'YQ==' },
    ],
    [{ 'spec.insecureSkipTLSVerify': false, 'spec.caBundle': 'YQ==' }, { 'spec.service': undefined }],
  ),
  'flow-schema': variants(
    flowSchema,
    [
      { spec: undefined },
      inRule('nonResourceRules', [{ nonResourceURLs: ['/a'], verbs: ['GET'] }]),
      { 'spec.matchingPrecedence': 1 },
      { 'spec.matchingPrecedence': 10001 },
      { 'spec.distinguisherMethod.type': 'ByGroup' },
      { 'spec.priorityLevelConfiguration.name': 'A' },
      { 'spec.rules[0]': { subjects: flowRule.subjects } },
      inRule('subjects[0].kind', 'User'),
      inRule('subjects[0].group', {}),
      account('a'),
      account('A', 'a'),
      account('a', '*'),
      inRule('resourceRules[0].verbs', ['read']),
      inRule('resourceRules[0].verbs', ['*', 'get']),
      inRule('resourceRules[0].namespaces', []),
      inRule('resourceRules[0].namespaces', ['A']),
      inRule('nonResourceRules[0].nonResourceURLs', ['/a*']),
      inRule('nonResourceRules[0].nonResourceURLs', ['*', '/a']),
    ],
    [{ 'spec.matchingPrecedence': 2 }, account('*', 'a'), inRule('nonResourceRules[0].nonResourceURLs', ['/a/*', '/'])],
  ),
  'priority-level': variants(
    object('flowcontrol.apiserver', 'PriorityLevelConfiguration', {
      spec: { type: 'Limited', limited: { limitResponse: { type: 'Queue', queuing: {} } } },
    }),
    [
      { spec: { type: 'Exempt' } },
      { 'spec.limited': undefined },
      { 'spec.exempt': {} },
      limited('limitResponse', undefined),
      limited('limitResponse.type', 'Reject'),
      limited('limitResponse.queuing', undefined),
      limited('nominalConcurrencyShares', -1),
      limited('borrowingLimitPercent', -1),
      limited('lendablePercent', 101),
      ...[{ queues: 7 }, { handSize: 11 }, { queues: -1 }, { handSize: -1 }, { queueLengthLimit: -1 }].map((it) =>
        limited('limitResponse.queuing', it),
      ),
    ],
    [
      limited('limitResponse', { type: 'Reject' }),
      limited('limitResponse.queuing', { handSize: 10 }),
      limited('nominalConcurrencyShares', 0),
    ],
  ),
};
