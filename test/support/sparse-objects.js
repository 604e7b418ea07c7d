// One object of each commonly committed kind, which leaves to the server all that it can.
export const object = (apiVersion, kind, body, metadata) => ({ apiVersion, kind, metadata: { ...metadata }, ...body });

const labels = { app: 'web' };
const container = { name: 'api', image: 'api:1' };
const template = (spec) => ({ metadata: { labels }, spec: { containers: [container], ...spec } });
export const workload = (kind, pod, spec) =>
  object('apps/v1', kind, { spec: { selector: { matchLabels: labels }, template: template(pod), ...spec } });
export const service = (spec) =>
  object('v1', 'Service', { spec: { selector: labels, ports: [{ port: 80 }], ...spec } });

const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '0.5Gi' } } };
const fieldRef = { fieldPath: 'metadata.name' };
const richPod = {
  serviceAccountName: 'web',
  hostNetwork: false,
  automountServiceAccountToken: false,
  nodeSelector: {},
  affinity: {},
  tolerations: [{ key: '', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 0 }],
  initContainers: [
    { name: 'untagged', image: 'localhost:5000/init' },
    { name: 'latest', image: 'init:latest', args: [], workingDir: '' },
    { name: 'digest', image: `init@sha256:${'a'.repeat(64)}`, tty: false, securityContext: { runAsUser: 0 } },
  ],
  containers: [
    {
      ...container,
      ports: [{ containerPort: 80, hostPort: 0 }],
      env: [
        { name: 'EMPTY', value: '' },
        { name: 'POD', valueFrom: { fieldRef } },
        { name: 'CPU', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
      ],
      resources: { limits: { cpu: 0.5, memory: '1024Mi' }, requests: null },
      livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 0, timeoutSeconds: 0 },
      readinessProbe: { grpc: { port: 80 } },
      lifecycle: { preStop: { httpGet: { port: 80 } } },
    },
  ],
  volumes: [
    { name: 'bare' },
    { name: 'map', configMap: { name: 'a', optional: false } },
    { name: 'secret', secret: { secretName: 'a' } },
    { name: 'host', hostPath: { path: '/data' } },
    { name: 'down', downwardAPI: { items: [{ path: 'name', fieldRef }] } },
    { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
    { name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim } } },
  ],
};
const jobSpec = { template: template({ restartPolicy: 'Never' }) };
const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const rule = { apiGroups: ['none.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['things'] };
const webhook = {
  name: 'a.example.com',
  clientConfig: { service: { name: 'absent', namespace: 'default' } },
  rules: [rule],
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
};
const [ADMISSION, NETWORKING, RBAC] = ['admissionregistration', 'networking', 'rbac.authorization'].map(
  (group) => `${group}.k8s.io/v1`,
);
const binding = {
  roleRef: { kind: 'ClusterRole', name: 'none' },
  subjects: [
    { kind: 'User', name: 'a' },
    { kind: 'ServiceAccount', name: 'a', namespace: 'default', apiGroup: '' },
  ],
};

export const sparseObjects = {
  deployment: workload('Deployment', richPod, { paused: false, revisionHistoryLimit: 0 }),
  recreate: workload('Deployment', {}, { strategy: { type: 'Recreate' } }),
  daemonset: workload('DaemonSet'),
  replicaset: workload('ReplicaSet'),
  statefulset: workload('StatefulSet', {}, { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] }),
  'statefulset-rolling': workload('StatefulSet', {}, { updateStrategy: { type: 'RollingUpdate' } }),
  controller: object('v1', 'ReplicationController', { spec: { template: template() } }),
  pod: object('v1', 'Pod', {
    spec: { ...richPod, hostNetwork: true, tolerations: [{ key: 'a', operator: 'Exists' }] },
  }),
  job: object('batch/v1', 'Job', { spec: jobSpec }),
  'job-parallel': object('batch/v1', 'Job', { spec: { ...jobSpec, parallelism: 2 } }),
  cronjob: object('batch/v1', 'CronJob', { spec: { schedule: '@daily', jobTemplate: { spec: jobSpec } } }),
  'autoscaler-v1': object('autoscaling/v1', 'HorizontalPodAutoscaler', { spec: { scaleTargetRef, maxReplicas: 2 } }),
  autoscaler: object('autoscaling/v2', 'HorizontalPodAutoscaler', {
    spec: { scaleTargetRef, maxReplicas: 2, behavior: { scaleDown: { stabilizationWindowSeconds: 0 } } },
  }),
  budget: object('policy/v1', 'PodDisruptionBudget', { spec: { maxUnavailable: 0, selector: {} } }),
  service: service({ clusterIP: '', sessionAffinity: 'ClientIP', publishNotReadyAddresses: false }),
  balancer: service({ type: 'LoadBalancer', externalTrafficPolicy: 'Local' }),
  ingress: object(NETWORKING, 'Ingress', {
    spec: { defaultBackend: { service: { name: 'a', port: { number: 80 } } } },
  }),
  'ingress-class': object(NETWORKING, 'IngressClass', {
    spec: { controller: 'example.com/a', parameters: { kind: 'A', name: 'a' } },
  }),
  'network-policy': object(NETWORKING, 'NetworkPolicy', {
    spec: { podSelector: {}, ingress: [{}], egress: [{ to: [{ podSelector: {} }], ports: [{ port: 53 }] }] },
  }),
  namespace: object('v1', 'Namespace'),
  account: object('v1', 'ServiceAccount', { automountServiceAccountToken: false, secrets: [] }),
  map: object('v1', 'ConfigMap', { data: { empty: '' }, binaryData: {}, immutable: false }),
  secret: object('v1', 'Secret', { data: { a: 'YQ==', b: 'YWJj\nZA==' }, stringData: { a: 'é' } }),
  quota: object('v1', 'ResourceQuota', { spec: { hard: { 'count/leases.example.com': 1000 } } }),
  limits: object('v1', 'LimitRange', {
    spec: { limits: [{ type: 'Container', max: { 'ephemeral-storage': '1Gi' } }] },
  }),
  claim: object('v1', 'PersistentVolumeClaim', { spec: { ...claim, storageClassName: '' } }),
  volume: object('v1', 'PersistentVolume', {
    spec: { accessModes: claim.accessModes, capacity: { storage: '1000M' }, hostPath: { path: '/data' } },
  }),
  'storage-class': object('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a' }),
  driver: object('storage.k8s.io/v1', 'CSIDriver', { spec: {} }),
  priority: object('scheduling.k8s.io/v1', 'PriorityClass', { value: 0, globalDefault: false }),
  runtime: object('node.k8s.io/v1', 'RuntimeClass', { handler: 'a', overhead: { podFixed: { cpu: '0.25' } } }),
  role: object(RBAC, 'Role', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'], resourceNames: [] }] }),
  'cluster-role': object(RBAC, 'ClusterRole', { rules: [] }),
  binding: object(RBAC, 'RoleBinding', binding),
  'cluster-binding': object(RBAC, 'ClusterRoleBinding', binding),
  mutating: object(ADMISSION, 'MutatingWebhookConfiguration', { webhooks: [webhook] }),
  validating: object(ADMISSION, 'ValidatingWebhookConfiguration', { webhooks: [webhook] }),
  policy: object(ADMISSION, 'ValidatingAdmissionPolicy', {
    spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'true', message: '' }] },
  }),
  'policy-binding': object(ADMISSION, 'ValidatingAdmissionPolicyBinding', {
    spec: { policyName: 'absent', validationActions: ['Warn'], matchResources: {} },
  }),
  level: object('flowcontrol.apiserver.k8s.io/v1', 'PriorityLevelConfiguration', {
    spec: { type: 'Limited', limited: { limitResponse: { type: 'Queue', queuing: {} } } },
  }),
  devices: object('resource.k8s.io/v1', 'ResourceClaimTemplate', {
    spec: { spec: { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu' } }] } } },
  }),
};

const text = { type: 'string' };
const port = { type: 'object', required: ['name'], properties: { name: text, protocol: { ...text, default: 'TCP' } } };
const widgetSpec = {
  engine: { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'engine is fixed' }] },
  size: { type: 'integer', default: 1 },
  paused: { type: 'boolean', nullable: false },
  options: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  selector: { type: 'object', additionalProperties: text, 'x-kubernetes-map-type': 'atomic' },
  tags: { type: 'array', items: { ...text, description: '' }, 'x-kubernetes-list-type': 'set' },
  ports: { type: 'array', items: port, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] },
};
const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties: widgetSpec } } };

export const widget = (spec) => object('example.com/v1', 'Widget', { spec });
export const widgetCrd = object(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      preserveUnknownFields: false,
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, deprecated: false, schema: { openAPIV3Schema } }],
    },
  },
  { name: 'widgets.example.com' },
);
