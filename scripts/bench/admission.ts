// What admission adds to a validation: fifty policies of the kinds that public policy libraries hold, all of which pass.
import assert from 'node:assert/strict';
import type { JsonObject } from '../../src/util/json.ts';
import { writeYamlStream } from '../../src/yaml/write.ts';
import type { Bench, Figure, Row } from './bench.ts';
import { jsonOf, keelson, type Command } from './measure.ts';
import { KUBE_VERSION, manifests } from './workload.ts';

const OBJECTS = 5000;
const API = 'admissionregistration.k8s.io/v1';

export const ADMISSION_ROWS: Row[] = [{ name: 'validate-policies', measure: withPolicies }];

const IN_CONTAINERS = [
  "c.image.startsWith('registry.example.com/')",
  "!c.image.endsWith(':latest')",
  "c.image.matches(':[0-9]+[.][0-9]+')",
  "c.imagePullPolicy != 'Never'",
  "has(c.resources.limits) && 'memory' in c.resources.limits",
  "has(c.resources.requests) && 'cpu' in c.resources.requests",
  "quantity(c.resources.limits.memory).isLessThan(quantity('4Gi'))",
  '!c.?securityContext.?privileged.orValue(false)',
  '!c.?securityContext.?allowPrivilegeEscalation.orValue(false)',
  "!('SYS_ADMIN' in c.?securityContext.?capabilities.?add.orValue([]))",
  'c.?securityContext.?runAsUser.orValue(1000) != 0',
  "!has(c.securityContext) || !has(c.securityContext.procMount) || c.securityContext.procMount == 'Default'",
  '!has(c.ports) || c.ports.all(p, !has(p.hostPort))',
  '!has(c.ports) || c.ports.all(p, p.containerPort != 22)',
  "!has(c.env) || c.env.all(e, !e.name.contains('PASSWORD') || has(e.valueFrom))",
  "!has(c.command) || !c.command.exists(word, word in ['sh', 'bash'])",
  '!has(c.readinessProbe) || c.readinessProbe.periodSeconds <= 30',
  "!has(c.volumeMounts) || c.volumeMounts.all(m, m.mountPath != '/var/run/docker.sock')",
];

/** Each is about the pod spec at `SPEC`. */
const IN_PODS = [
  ...IN_CONTAINERS.map((it) => `SPEC.containers.all(c, ${it})`),
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((it) => `!has(SPEC.${it}) || !SPEC.${it}`),
  '!has(SPEC.volumes) || SPEC.volumes.all(v, !has(v.hostPath))',
  "SPEC.serviceAccountName != 'default'",
  '!has(SPEC.securityContext.sysctls)',
  '!has(SPEC.nodeName)',
  "SPEC.?priorityClassName.orValue('') != 'system-node-critical'",
];

/** By `GROUP RESOURCE`. Every second policy on pods is written for the Deployment instead. */
const EXPRESSIONS: Record<string, string[]> = {
  ' pods': IN_PODS.filter((_, index) => index % 2 === 0).map((it) => it.replaceAll('SPEC', 'object.spec')),
  'apps deployments': [
    ...IN_PODS.filter((_, index) => index % 2 === 1).map((it) => it.replaceAll('SPEC', 'object.spec.template.spec')),
    'object.spec.replicas >= 2',
    'object.spec.replicas <= 20',
    "object.spec.strategy.type == 'RollingUpdate'",
  ],
  ' services': [
    "object.spec.type != 'NodePort'",
    "object.spec.type != 'LoadBalancer'",
    '!has(object.spec.externalIPs)',
    'object.spec.ports.all(p, has(p.name))',
  ],
  ' configmaps': ["object.data.all(key, !key.contains('PASSWORD'))", 'size(object.data) < 100'],
  ' serviceaccounts': ['!has(object.secrets)'],
  'policy poddisruptionbudgets': ['object.spec.?maxUnavailable.orValue(1) != 0'],
  'networking.k8s.io ingresses': ['has(object.spec.tls)', 'has(object.spec.ingressClassName)'],
  'rbac.authorization.k8s.io roles': ["object.rules.all(r, !('*' in r.verbs))"],
  'rbac.authorization.k8s.io rolebindings': ["object.roleRef.name != 'cluster-admin'"],
  'batch cronjobs': ["object.spec.concurrencyPolicy != 'Allow'"],
  'batch jobs': ['has(object.spec.ttlSecondsAfterFinished)'],
  ' persistentvolumeclaims': ['has(object.spec.storageClassName)'],
  '* *': [
    "object.kind == 'Namespace' || 'app.kubernetes.io/name' in object.metadata.labels",
    "request.namespace != 'default'",
    'size(object.metadata.name) <= 63',
  ],
};

/** Forty-seven ValidatingAdmissionPolicies, Pod Security, a LimitRange and a ResourceQuota. */
export function policies(): JsonObject[] {
  const validating = Object.entries(EXPRESSIONS).flatMap(([target, expressions]) => {
    const [group, resource] = target.split(' ') as [string, string];
    const rule = { apiGroups: [group], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: [resource] };
    return expressions.map((expression) => ({
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression }],
    }));
  });
  assert.equal(validating.length, 47);
  const inShop = { name: 'limits', namespace: 'shop' };
  return [
    {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'shop', labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
    },
    {
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: inShop,
      spec: { limits: [{ type: 'Container', max: { cpu: '2', memory: '4Gi' } }] },
    },
    {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: inShop,
      spec: { hard: { 'requests.cpu': '1k', 'limits.memory': '2Ti' } },
    },
    ...validating.flatMap((spec, index): JsonObject[] => {
      const metadata = { name: `policy-${index}` };
      const binding = { policyName: metadata.name, validationActions: ['Deny'] };
      return [
        { apiVersion: API, kind: 'ValidatingAdmissionPolicy', metadata, spec },
        { apiVersion: API, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec: binding },
      ];
    }),
  ];
}

async function withPolicies(bench: Bench): Promise<Figure[]> {
  const texts = manifests({ objects: OBJECTS });
  const folder = bench.folder('validate-policies', {
    'one.yaml': texts.join(''),
    'refused.yaml': texts[0]!.replace('registry.example.com', 'elsewhere.example.com'),
    'policies.yaml': writeYamlStream(policies()),
  });
  const validate = (...args: string[]): Command =>
    keelson(folder, 'validate', ...args, '--kube-version', KUBE_VERSION, '-o', 'json');
  const [judged, plain] = [validate('one.yaml', '--policies', 'policies.yaml'), validate('one.yaml')];
  for (const command of [judged, plain])
    assert.deepEqual(await jsonOf(command), { objects: OBJECTS, findings: [], skipped: [] });
  // Policies that are never run would be quick too.
  const { findings } = await jsonOf<{ findings: JsonObject[] }>(
    validate('refused.yaml', '--policies', 'policies.yaml'),
  );
  assert.equal(findings[0]?.rule, 'pods-refused');
  const peer = { name: 'the same with none', command: plain, target: 2 };
  return [await bench.race('`validate`, 5,000 manifests under 50 policies', judged, peer)];
}
