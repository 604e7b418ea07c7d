// Small policies and workloads, for the tests of admission.
const API = 'admissionregistration.k8s.io/v1';

export const namespace = (labels = {}, name = 'shop') => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels },
});

export const enforcing = (level, name) => namespace({ 'pod-security.kubernetes.io/enforce': level }, name);

const inShop = (kind, name, body) => ({ apiVersion: 'v1', kind, metadata: { name, namespace: 'shop' }, ...body });

export const limitRange = (limit) =>
  inShop('LimitRange', 'limits', { spec: { limits: [{ type: 'Container', ...limit }] } });

export const quota = (hard, used) =>
  inShop('ResourceQuota', 'quota', { spec: { hard }, ...(used && { status: { hard, used } }) });

export const settings = (data, name = 'settings') => inShop('ConfigMap', name, { data });

export const PRIVILEGED = { securityContext: { privileged: true } };

export const cpu = (amount) => ({ resources: { requests: { cpu: amount } } });

const podSpec = (container) => ({ containers: [{ name: 'main', image: 'web:1', ...container }] });

export const pod = (container) => inShop('Pod', 'web', { spec: podSpec(container) });

export function deployment(container, spec, metadata) {
  const labels = { app: 'web' };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'shop', ...metadata },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(container) }, ...spec },
  };
}

export const rulesFor = (resource) => [
  { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [resource] },
];

/** A ValidatingAdmissionPolicy and its binding. */
export function policy(resource, expression, spec, binding, name = 'rules') {
  const metadata = { name };
  const validations = [typeof expression === 'string' ? { expression, message: 'no' } : expression];
  return [
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: { matchConstraints: { resourceRules: rulesFor(resource) }, validations, ...spec },
    },
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

/** Limits a Deployment's replicas to the `most` of the ConfigMap `settings`. */
export const replicaPolicy = (binding) =>
  policy(
    'deployments',
    { expression: 'object.spec.replicas <= int(params.data.most)', messageExpression: "'at most ' + params.data.most" },
    { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
    { paramRef: { name: 'settings', parameterNotFoundAction: 'Deny' }, ...binding },
  );

/** Its address is a closed port on this machine, and it fails open. */
export function webhook(type, resource) {
  const hook = {
    name: 'check.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    failurePolicy: 'Ignore',
    clientConfig: { url: 'https://127.0.0.1:1/token-in-url' },
    rules: rulesFor(resource),
  };
  return { apiVersion: API, kind: `${type}WebhookConfiguration`, metadata: { name: 'hook' }, webhooks: [hook] };
}

export const list = (...objects) => ({ apiVersion: 'v1', kind: 'List', items: objects.flat() });

export const reasons = ({ skipped }) => skipped.map(({ reason }) => reason);

/** Each blocking risk, as `Kind/name: message`. */
export const blockers = (changes) =>
  changes.flatMap(({ kind, name, riskDetails = [] }) =>
    riskDetails.filter(({ blocks }) => blocks).map(({ message }) => `${kind}/${name}: ${message}`),
  );
