// A Namespace, with a random set of the policies that may judge what is in it.
import type { KubeObject } from '../../../src/kube/object.ts';
import type { JsonObject } from '../../../src/util/json.ts';
import type { Choices } from './choices.ts';
import { AMOUNTS, STORAGE } from './objects.ts';

const ADMISSION = 'admissionregistration.k8s.io/v1';
const VERSIONS = ['latest', ...[0, 7, 8, 18, 19, 22, 23, 26, 27, 29, 31, 32, 33, 34, 99].map((minor) => `v1.${minor}`)];

export function generatePolicies(choose: Choices, namespace: string): KubeObject[] {
  const kinds = choose.several(2, ['pod security', 'limits', 'quota', 'policy', 'policy']);
  const levels = ['baseline', 'baseline', 'restricted', 'restricted', 'privileged'];
  const labels = {
    scenario: namespace,
    ...choose.fields(60, { stage: ['prod', 'dev'] }),
    ...choose.fields(kinds.includes('pod security') ? 100 : 0, { 'pod-security.kubernetes.io/enforce': levels }),
    ...choose.fields(60, { 'pod-security.kubernetes.io/enforce-version': VERSIONS }),
    ...choose.fields(15, { 'pod-security.kubernetes.io/warn': levels, 'pod-security.kubernetes.io/audit': levels }),
  };
  const core = (kind: string, body: JsonObject): KubeObject => ({
    apiVersion: 'v1',
    kind,
    metadata: { name: 'limits', namespace },
    ...body,
  });
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } },
    ...(kinds.includes('policy') ? validatingPolicy(choose, namespace) : []),
    ...(kinds.includes('limits') ? [core('LimitRange', limitRange(choose))] : []),
    ...(kinds.includes('quota') ? [core('ResourceQuota', quota(choose))] : []),
  ];
}

function limitRange(choose: Choices): JsonObject {
  /** Each field takes its amounts from its own stretch of the scale, so that they are in order. */
  const limit = (type: string, steps: Record<string, number[]>): JsonObject => {
    const amounts = (positions: number[]): JsonObject =>
      choose.fields(60, {
        cpu: positions.map((at) => AMOUNTS.cpu[at]!),
        memory: positions.map((at) => AMOUNTS.memory[at]!),
      });
    const fields = Object.entries(steps).map(([field, positions]) => [field, [amounts(positions)]]);
    return { type, ...choose.fields(50, Object.fromEntries(fields)) };
  };
  const ratio = choose.fields(25, { maxLimitRequestRatio: [{ cpu: '2' }, { cpu: '4' }, { memory: '2500m' }] });
  const limits = [
    { ...limit('Container', { min: [0, 1], defaultRequest: [1, 2], default: [3, 4], max: [4, 6] }), ...ratio },
    { ...limit('Pod', { min: [0, 1], max: [4, 6] }), ...ratio },
    {
      type: 'PersistentVolumeClaim',
      max: { storage: choose.one(...STORAGE.slice(1)) },
      ...choose.fields(50, { min: [{ storage: '2Gi' }] }),
    },
  ];
  return { spec: { limits: choose.several(3, limits) } };
}

/** Each resource's limit, and the usages to choose from. */
const COMPUTE: Record<string, string[]> = {
  cpu: ['4', '0', '3500m'],
  memory: ['4Gi', '0', '3584Mi'],
  'requests.cpu': ['2', '1', '1750m', '3'],
  'requests.memory': ['2Gi', '1Gi', '1920Mi'],
  'limits.cpu': ['4', '2', '3'],
  'limits.memory': ['4G', '0', '3G'],
  pods: ['10', '9', '10'],
};
const OTHERS: Record<string, string[]> = {
  'requests.ephemeral-storage': ['1Gi', '0', '900Mi'],
  'limits.ephemeral-storage': ['2Gi', '0', '1Gi'],
  'requests.example.com/gpu': ['1', '0', '1'],
  'requests.storage': ['10Gi', '0', '5Gi'],
  'fast.storageclass.storage.k8s.io/requests.storage': ['5G', '0', '1Gi'],
  ...Object.fromEntries(
    `count/pods count/deployments.apps count/replicasets.apps count/jobs.batch count/cronjobs.batch secrets services
    services.nodeports services.loadbalancers persistentvolumeclaims slow.storageclass.storage.k8s.io/persistentvolumeclaims`
      .split(/\s+/)
      .map((name) => [name, ['2', '1', '2']]),
  ),
};

const byPriority = (operator: string, ...values: string[]): JsonObject => ({
  scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] },
});
const SCOPES: JsonObject[] = [
  ...['Terminating', 'NotTerminating', 'BestEffort', 'NotBestEffort', 'CrossNamespacePodAffinity'].map((it) => ({
    scopes: [it],
  })),
  byPriority('In', 'high'),
  byPriority('NotIn', 'high'),
  byPriority('Exists'),
  byPriority('DoesNotExist'),
];

/** No controller runs, so the status is made up too. */
function quota(choose: Choices): JsonObject {
  const scope = choose.chance(35) ? choose.one(...SCOPES) : undefined;
  const isBestEffort = Array.isArray(scope?.scopes) && scope.scopes[0] === 'BestEffort';
  const chosen = [
    ...choose.several(
      2,
      Object.entries(COMPUTE).filter(([name]) => !isBestEffort || name === 'pods'),
    ),
    ...(scope ? [] : choose.several(6, Object.entries(OTHERS))),
  ];
  const hard = Object.fromEntries(chosen.map(([name, [limit]]) => [name, limit!]));
  const used = Object.fromEntries(chosen.map(([name, [, ...usages]]) => [name, choose.one(...usages)]));
  return { spec: { hard, ...scope }, status: { hard, used } };
}

const FOR_ANY = [
  "has(object.metadata.labels) && 'team' in object.metadata.labels",
  "object.metadata.labels['team'] != 'search'",
  "object.metadata.?labels.?team.orValue('none').matches('^[a-z]+$')",
  "!has(object.metadata.labels.tier) || object.metadata.labels.tier == 'web'",
  "!object.metadata.name.startsWith('tmp-')",
  "request.operation == 'CREATE' && oldObject == null && request.namespace == object.metadata.namespace",
  "request.resource.resource != 'services' || object.spec.type == 'ClusterIP'",
  "request.kind.kind != 'Secret' || (object.type == 'Opaque' && !has(object.stringData) && has(object.data))",
  "object.kind != 'PersistentVolumeClaim' || quantity(object.spec.resources.requests.storage).isLessThan(quantity('5Gi'))",
  "namespaceObject.metadata.labels.stage != 'prod' || object.metadata.?labels.?tier.hasValue()",
  "namespaceObject.metadata.labels['kubernetes.io/metadata.name'] == request.namespace",
  '!has(object.spec.replicas) || object.spec.replicas >= 2',
];
const FOR_PODS = [
  "variables.all.all(c, c.image.startsWith('registry.example.com/'))",
  "!variables.spec.containers.exists(c, c.image.endsWith(':latest') || !c.image.contains(':'))",
  "variables.all.all(c, c.imagePullPolicy != 'Always')",
  'variables.spec.containers.all(c, has(c.resources.limits))',
  "variables.all.all(c, has(c.resources) && has(c.resources.requests) && 'cpu' in c.resources.requests)",
  "variables.spec.containers.all(c, quantity(c.resources.limits.memory).compareTo(quantity('1Gi')) <= 0)",
  "variables.spec.containers.all(c, c.resources.?limits.?cpu.orValue('1') in ['1', '250m', '500m'])",
  'variables.all.all(c, !has(c.securityContext.privileged) || !c.securityContext.privileged)',
  'variables.all.all(c, c.?securityContext.?runAsNonRoot.orValue(variables.spec.securityContext.?runAsNonRoot.orValue(false)))',
  '!has(variables.spec.hostNetwork) && !has(variables.spec.hostPID)',
  'variables.spec.?volumes.orValue([]).all(v, !has(v.hostPath))',
  'variables.spec.containers.all(c, !has(c.ports) || c.ports.all(p, !has(p.hostPort) && p.protocol == "TCP"))',
  'variables.spec.containers.exists_one(c, has(c.readinessProbe) && c.readinessProbe.periodSeconds == 10)',
  "size(variables.all.map(c, c.name).filter(n, n != 'main')) < 2",
  'variables.spec.?tolerations.orValue([]).size() != 2',
  'variables.spec.terminationGracePeriodSeconds == 30 && variables.spec.restartPolicy == "Always"',
];
const WITH_PARAMETER = [
  'object.?spec.?replicas.orValue(1) <= int(params.data.maxReplicas)',
  "params == null || object.metadata.?labels.?team.orValue('') in params.data.teams.split(',')",
];
const CONDITIONS = [
  "!object.metadata.name.startsWith('tmp-')",
  "object.metadata.labels.tier == 'web'",
  "request.kind.kind != 'Job'",
  'namespaceObject == null',
];
const VARIABLES = [
  {
    name: 'spec',
    expression: `object.kind == 'Pod' ? object.spec :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec`,
  },
  { name: 'all', expression: 'variables.spec.containers + variables.spec.?initContainers.orValue([])' },
];

const rule = (group: string, resources: string, more?: JsonObject): JsonObject => ({
  apiGroups: [group],
  apiVersions: ['v1'],
  operations: ['CREATE', 'UPDATE'],
  resources: resources.split(' '),
  ...more,
});
const POD_RULES = [
  rule('', 'pods'),
  rule('', 'pods/*'),
  rule('apps', 'deployments statefulsets daemonsets'),
  rule('apps', '*'),
  rule('batch', 'jobs cronjobs'),
];
const OTHER_RULES = [
  rule('', 'services secrets persistentvolumeclaims'),
  rule('*', 'deployments pods services', { apiVersions: ['*'], operations: ['*'], scope: 'Namespaced' }),
  rule('', 'pods', { operations: ['UPDATE'] }),
  rule('', 'pods', { scope: 'Cluster' }),
  rule('', 'pods/status'),
  rule('apps', 'deployments', { resourceNames: ['tmp-api'] }),
];
const OBJECT_SELECTORS: JsonObject[] = [
  { matchLabels: { tier: 'web' } },
  { matchExpressions: [{ key: 'team', operator: 'NotIn', values: ['shop'] }] },
];
const STAGES: JsonObject[][] = [
  [{ key: 'stage', operator: 'In', values: ['prod'] }],
  [{ key: 'stage', operator: 'Exists' }],
];

/** Its binding confines it to the one namespace, so that many can share a server. */
function validatingPolicy(choose: Choices, name: string): KubeObject[] {
  const [isForPods, hasParameter] = [choose.chance(55), choose.chance(35)];
  const expressions = [
    ...choose.several(2, isForPods ? FOR_PODS : FOR_ANY),
    ...(hasParameter ? [choose.one(...WITH_PARAMETER)] : []),
  ];
  const messages = {
    message: ['it is not allowed'],
    messageExpression: ["'no ' + object.kind", 'string(object.absent)'],
  };
  const policy = {
    matchConstraints: {
      resourceRules: choose.several(4, isForPods ? POD_RULES : [...POD_RULES, ...OTHER_RULES]),
      ...choose.fields(12, {
        objectSelector: OBJECT_SELECTORS,
        excludeResourceRules: [[rule('apps', 'statefulsets replicasets')]],
      }),
    },
    validations: expressions.map((expression) => ({ expression, ...choose.fields(50, messages) })),
    variables: VARIABLES.map((it) => ({ ...it, expression: `dyn(${it.expression})` })),
    ...choose.fields(50, { failurePolicy: ['Fail', 'Ignore'] }),
    ...choose.fields(30, {
      matchConditions: [choose.several(2, CONDITIONS).map((expression, at) => ({ name: `if-${at}`, expression }))],
    }),
    ...choose.fields(10, {
      auditAnnotations: [[{ key: 'team', valueExpression: 'string(object.metadata.labels.team)' }]],
    }),
    ...(hasParameter && { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }),
  };
  const paramRef = {
    ...choose.one<JsonObject>(
      { name: 'strict' },
      { name: 'loose', namespace: name },
      { name: 'absent' },
      { selector: { matchLabels: { parameter: 'yes' } } },
    ),
    parameterNotFoundAction: choose.one('Allow', 'Deny'),
  };
  const binding = {
    policyName: name,
    validationActions: choose.one(['Deny'], ['Deny'], ['Deny'], ['Deny', 'Audit'], ['Warn', 'Audit']),
    matchResources: {
      namespaceSelector: { matchLabels: { scenario: name }, ...choose.fields(20, { matchExpressions: STAGES }) },
      ...choose.fields(12, { objectSelector: OBJECT_SELECTORS, resourceRules: [[rule('', 'pods')]] }),
    },
    ...(hasParameter && choose.chance(90) && { paramRef }),
  };
  const parameter = (own: string, data: JsonObject): KubeObject => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: own, namespace: name, labels: { parameter: 'yes' } },
    data,
  });
  return [
    parameter('strict', { maxReplicas: '2', teams: 'shop' }),
    parameter('loose', { maxReplicas: '5', teams: 'shop,search,' }),
    ...boundPolicy(name, policy, binding),
  ];
}

function boundPolicy(name: string, policy: JsonObject, binding: JsonObject): KubeObject[] {
  return [
    { apiVersion: ADMISSION, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec: policy },
    { apiVersion: ADMISSION, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name }, spec: binding },
  ];
}

/** Refuses the Secret of this name with this message, once the server has compiled every policy made before it. */
export function sentinelPolicy(name: string): KubeObject[] {
  const policy = {
    matchConstraints: { resourceRules: [rule('', 'secrets', { resourceNames: [name] })] },
    paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
    validations: [{ expression: 'false', message: `${name} is in force` }],
  };
  const paramRef = { name, parameterNotFoundAction: 'Allow' };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' } },
    ...boundPolicy(name, policy, { policyName: name, validationActions: ['Deny'], paramRef }),
  ];
}
