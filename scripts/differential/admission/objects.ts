// Objects that are valid by themselves, and that lie near the limits which the generated policies set.
import type { KubeObject } from '../../../src/kube/object.ts';
import { jsonMerge, type JsonObject } from '../../../src/util/json.ts';
import type { Choices } from './choices.ts';

/** In rising order, some in two spellings. */
export const AMOUNTS = {
  cpu: ['50m', '100m', '0.25', '500m', '1', '1000m', '2'],
  memory: ['64Mi', '128Mi', '250M', '512Mi', '1Gi', '1024Mi', '2G'],
  'ephemeral-storage': ['100Mi', '500Mi', '1G', '1Gi', '2Gi', '2048Mi', '5Gi'],
};
export const STORAGE = ['1Gi', '5G', '5Gi', '20Gi'];
export const PRIORITY_CLASSES = ['high', 'low'];

const HARDENED = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
};

const SECURITY_CONTEXTS: JsonObject[] = [
  ...[true, false, null].map((runAsNonRoot) => ({ runAsNonRoot })),
  ...[0, 1000].map((runAsUser) => ({ runAsUser })),
  ...['RuntimeDefault', 'Unconfined'].flatMap((type): JsonObject[] => [
    { seccompProfile: { type } },
    { appArmorProfile: { type } },
  ]),
  { seccompProfile: { type: 'Localhost', localhostProfile: 'audit.json' } },
  { seccompProfile: null },
  ...['container_t', 'container_engine_t', 'spc_t'].map((type) => ({ seLinuxOptions: { type } })),
  ...['user', 'role', 'level'].map((key) => ({ seLinuxOptions: { [key]: 's0' } })),
];

const CONTAINER_EDITS: JsonObject[] = [
  ...SECURITY_CONTEXTS.map((securityContext) => ({ securityContext })),
  ...['NET_BIND_SERVICE', 'CHOWN', 'NET_RAW', 'chown'].map((it) => ({
    securityContext: { capabilities: { add: [it] } },
  })),
  ...[['all'], ['NET_RAW'], null].map((drop) => ({ securityContext: { capabilities: { drop } } })),
  ...[true, null].map((allowPrivilegeEscalation) => ({ securityContext: { allowPrivilegeEscalation } })),
  ...[true, false].map((privileged) => ({ securityContext: { privileged, allowPrivilegeEscalation: privileged } })),
  { securityContext: { procMount: 'Default', readOnlyRootFilesystem: true } },
  { securityContext: null },
];

/** Init containers have no probes, and two containers cannot share a host port. */
const MAIN_EDITS: JsonObject[] = [
  ...[0, 8080].map((hostPort) => ({ ports: [{ containerPort: 8080, hostPort }] })),
  { ports: [{ containerPort: 8080 }] },
  ...['', '127.0.0.1'].map((host) => ({ readinessProbe: { httpGet: { port: 8080, host } } })),
  { livenessProbe: { tcpSocket: { port: 8080, host: 'db' } } },
  { lifecycle: { preStop: { httpGet: { port: 8080, host: 'db' } } } },
];

const SYSCTLS =
  'kernel.shm_rmid_forced net.ipv4.ip_local_reserved_ports net.ipv4.tcp_fin_timeout net.ipv4.tcp_rmem kernel.msgmax';
const AFFINITY = { topologyKey: 'zone', labelSelector: {} };

const VOLUMES: JsonObject[] = [
  { hostPath: { path: '/var' } },
  { nfs: { server: 'nfs', path: '/' } },
  { emptyDir: {} },
  { secret: { secretName: 'a' } },
  {},
];

const SPEC_EDITS: JsonObject[] = [
  ...SECURITY_CONTEXTS.map((securityContext) => ({ securityContext })),
  ...SYSCTLS.split(' ').map((name) => ({ securityContext: { sysctls: [{ name, value: '1' }] } })),
  ...['hostNetwork', 'hostPID', 'hostIPC'].map((key) => ({ [key]: true })),
  { hostUsers: false },
  ...VOLUMES.map((source) => ({ volumes: [{ name: 'files', ...source }] })),
  ...PRIORITY_CLASSES.map((priorityClassName) => ({ priorityClassName })),
  ...[AFFINITY, { ...AFFINITY, namespaces: ['other'] }].map((term) => ({
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
  })),
  { tolerations: [{ operator: 'Exists' }] },
];

const ANNOTATIONS: JsonObject[] = [
  { owner: 'shop' },
  { 'seccomp.security.alpha.kubernetes.io/pod': 'unconfined' },
  { 'seccomp.security.alpha.kubernetes.io/pod': 'runtime/default' },
];

function resources(choose: Choices): JsonObject {
  const [requests, limits]: [JsonObject, JsonObject] = [{}, {}];
  for (const [name, amounts] of Object.entries(AMOUNTS)) {
    const [low, high] = [choose.one(0, 1, 2, 3, 4), choose.one(1, 2, 3, 4, 5, 6)].sort((a, b) => a - b);
    const percent = name === 'ephemeral-storage' ? 15 : 70;
    if (choose.chance(percent)) requests[name] = amounts[low!]!;
    if (choose.chance(percent)) limits[name] = amounts[high!]!;
  }
  if (choose.chance(5)) limits['example.com/gpu'] = choose.one(1, 2);
  return choose.chance(12) ? {} : { resources: { requests, limits } };
}

function edited(choose: Choices, object: JsonObject, percent: number, edits: readonly JsonObject[]): JsonObject {
  return choose.chance(percent) ? jsonMerge(object, choose.one(...edits)) : object;
}

function container(choose: Choices, name: string, securityContext: JsonObject): JsonObject {
  const image = choose.one(
    'registry.example.com/api:1.4',
    'registry.example.com/api:1.4',
    'registry.example.com/api',
    'busybox:latest',
  );
  return edited(choose, { name, image, securityContext, ...resources(choose) }, 30, CONTAINER_EDITS);
}

function claimSpec(choose: Choices): JsonObject {
  const resources = { requests: { storage: choose.one(...STORAGE) } };
  return { accessModes: ['ReadWriteOnce'], resources, ...choose.fields(60, { storageClassName: ['fast', 'slow'] }) };
}

function podTemplate(choose: Choices, fixed: JsonObject): JsonObject {
  const { runAsNonRoot, seccompProfile, ...ofContainer } = HARDENED;
  const isInherited = choose.chance(40);
  const make = (name: string): JsonObject => container(choose, name, isInherited ? ofContainer : HARDENED);
  const init = (name: string): JsonObject => ({ ...make(name), ...choose.fields(40, { restartPolicy: ['Always'] }) });
  const ephemeral = { name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claimSpec(choose) } } };
  const spec = {
    containers: [edited(choose, make('main'), 25, MAIN_EDITS), ...(choose.chance(25) ? [make('proxy')] : [])],
    ...(choose.chance(25) && { initContainers: choose.several(2, ['wait', 'agent']).map(init) }),
    ...(isInherited && { securityContext: { runAsNonRoot, seccompProfile } }),
    ...choose.fields(6, { volumes: [[ephemeral]], resources: [{ limits: { cpu: '8', memory: '8Gi' } }] }),
    ...fixed,
  };
  const metadata = { labels: { ...labels(choose), app: 'api' }, ...choose.fields(15, { annotations: ANNOTATIONS }) };
  return { metadata, spec: edited(choose, spec, 45, SPEC_EDITS) };
}

function labels(choose: Choices): JsonObject {
  return choose.fields(70, { team: ['shop', 'Shop', 'search'], tier: ['web', 'batch'] });
}

function workloadSpec(choose: Choices, more: JsonObject): JsonObject {
  return { selector: { matchLabels: { app: 'api' } }, template: podTemplate(choose, {}), ...more };
}

const deadline = (choose: Choices): JsonObject => choose.fields(40, { activeDeadlineSeconds: [600] });
const replicas = (choose: Choices): JsonObject => choose.fields(80, { replicas: [1, 2, 3, 8] });
const jobSpec = (choose: Choices): JsonObject => ({
  template: podTemplate(choose, { restartPolicy: 'Never', ...deadline(choose) }),
});

/** By `API_VERSION KIND`. */
const BODIES: Record<string, (choose: Choices) => JsonObject> = {
  'v1 Pod': (choose) => podTemplate(choose, deadline(choose)),
  'apps/v1 Deployment': (choose) => ({ spec: workloadSpec(choose, replicas(choose)) }),
  'apps/v1 DaemonSet': (choose) => ({ spec: workloadSpec(choose, {}) }),
  'apps/v1 StatefulSet': (choose) => {
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claimSpec(choose) }];
    return { spec: workloadSpec(choose, { serviceName: 'api', volumeClaimTemplates, ...replicas(choose) }) };
  },
  'batch/v1 Job': (choose) => ({ spec: jobSpec(choose) }),
  'batch/v1 CronJob': (choose) => ({ spec: { schedule: '0 * * * *', jobTemplate: { spec: jobSpec(choose) } } }),
  'v1 PersistentVolumeClaim': (choose) => ({ spec: claimSpec(choose) }),
  'v1 Service': (choose) => {
    const type = choose.one('ClusterIP', 'NodePort', 'LoadBalancer');
    const ports = choose.several(2, [80, 443]).map((port) => ({ name: `port-${port}`, port }));
    return {
      spec: {
        type,
        ports,
        ...choose.fields(type === 'LoadBalancer' ? 40 : 0, { allocateLoadBalancerNodePorts: [false] }),
      },
    };
  },
  'v1 Secret': (choose) => choose.fields(70, { stringData: [{ key: 'not-a-real-secret' }], immutable: [true] }),
};

export function generateObject(choose: Choices, namespace: string): KubeObject {
  const type = choose.one(...Object.keys(BODIES), 'v1 Pod', 'v1 Pod', 'apps/v1 Deployment', 'apps/v1 Deployment');
  const [apiVersion, kind] = type.split(' ') as [string, string];
  const { metadata = choose.fields(85, { labels: [labels(choose)] }), ...body } = BODIES[type]!(choose);
  const name = choose.one('api', 'api', 'tmp-api');
  return { apiVersion, kind, metadata: { ...(metadata as JsonObject), name, namespace }, ...body };
}
