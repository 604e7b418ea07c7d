// The defaults that the server sets in code (its SetDefaults_ functions), which are missing from its OpenAPI.
import { own, type Json, type JsonObject } from '../../util/json.ts';

export type Fields = Record<string, Json | undefined>;

/** Values for a type's absent fields, which may depend on the written ones. Each is normalised in its turn. */
type Defaults = Fields | ((written: JsonObject) => Fields);

const RBAC = 'rbac.authorization.k8s.io';
const FILE_MODE = { defaultMode: 0o644 };

const IMAGE = /^(?:[A-Za-z\d.-]+(?::\d+)?\/)?[a-z\d]+(?:(?:[./]|__?|-+)[a-z\d]+)*(?::\w[\w.-]*)?(?:@.+)?$/;

const when = (condition: unknown, value: Json): Json | undefined => (condition ? value : undefined);

function pullPolicyFor(image: Json | undefined): string {
  // The server finds no tag, not even an implied one, in what it cannot parse.
  return typeof image === 'string' && isLatest(image) && IMAGE.test(image) ? 'Always' : 'IfNotPresent';
}

/** Its tag is `latest`, or it has neither a tag nor a digest. */
function isLatest(image: string): boolean {
  const digest = image.indexOf('@');
  if (digest >= 0) return image.endsWith(':latest', digest);
  return image.endsWith(':latest') || image.lastIndexOf(':') <= image.lastIndexOf('/');
}

const container: Defaults = ({ image }) => ({
  imagePullPolicy: pullPolicyFor(image),
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
});

const PODS: Record<string, Defaults> = {
  'core.v1.PodSpec': {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  },
  'core.v1.Container': container,
  'core.v1.EphemeralContainer': container,
  'core.v1.Probe': { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  'core.v1.HTTPGetAction': { path: '/', scheme: 'HTTP' },
  'core.v1.ObjectFieldSelector': { apiVersion: 'v1' },
  'core.v1.Volume': ({ name: _name, ...sources }) => ({ emptyDir: when(Object.keys(sources).length === 0, {}) }),
  'core.v1.ConfigMapVolumeSource': FILE_MODE,
  'core.v1.DownwardAPIVolumeSource': FILE_MODE,
  'core.v1.ProjectedVolumeSource': FILE_MODE,
  'core.v1.SecretVolumeSource': FILE_MODE,
  'core.v1.ImageVolumeSource': ({ reference }) => ({ pullPolicy: pullPolicyFor(reference) }),
  'core.v1.ServiceAccountTokenProjection': { expirationSeconds: 3600 },
};

const rolling: Defaults = ({ type = 'RollingUpdate' }) => ({ type, rollingUpdate: when(type === 'RollingUpdate', {}) });

const WORKLOADS: Record<string, Defaults> = {
  'apps.v1.DeploymentSpec': { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  'apps.v1.DeploymentStrategy': rolling,
  'apps.v1.RollingUpdateDeployment': { maxSurge: '25%', maxUnavailable: '25%' },
  'apps.v1.DaemonSetSpec': { revisionHistoryLimit: 10 },
  'apps.v1.DaemonSetUpdateStrategy': rolling,
  'apps.v1.RollingUpdateDaemonSet': { maxSurge: 0, maxUnavailable: 1 },
  'apps.v1.StatefulSetSpec': {
    replicas: 1,
    revisionHistoryLimit: 10,
    podManagementPolicy: 'OrderedReady',
    persistentVolumeClaimRetentionPolicy: {},
  },
  'apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy': { whenDeleted: 'Retain', whenScaled: 'Retain' },
  'apps.v1.StatefulSetUpdateStrategy': ({ type }) => ({ type: 'RollingUpdate', rollingUpdate: when(!type, {}) }),
  'apps.v1.RollingUpdateStatefulSetStrategy': { partition: 0 },
  'apps.v1.ReplicaSetSpec': { replicas: 1 },
  'core.v1.ReplicationControllerSpec': { replicas: 1 },
  'batch.v1.CronJobSpec': {
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  },
  'batch.v1.PodFailurePolicyOnPodConditionsPattern': { status: 'True' },
  'autoscaling.v1.HorizontalPodAutoscalerSpec': { minReplicas: 1, targetCPUUtilizationPercentage: 80 },
  'autoscaling.v2.HorizontalPodAutoscalerSpec': {
    minReplicas: 1,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }],
  },
};

const NETWORK: Record<string, Defaults> = {
  'core.v1.ServiceSpec': ({ type = 'ClusterIP', sessionAffinity, externalIPs }) => ({
    type,
    sessionAffinity: 'None',
    sessionAffinityConfig: when(sessionAffinity === 'ClientIP', {}),
    internalTrafficPolicy: when(type !== 'ExternalName', 'Cluster'),
    externalTrafficPolicy: when(
      type === 'NodePort' || type === 'LoadBalancer' || (type === 'ClusterIP' && externalIPs),
      'Cluster',
    ),
    allocateLoadBalancerNodePorts: when(type === 'LoadBalancer', true),
  }),
  'core.v1.SessionAffinityConfig': { clientIP: {} },
  'core.v1.ClientIPConfig': { timeoutSeconds: 10_800 },
  'core.v1.EndpointPort': { protocol: 'TCP' },
  'discovery.v1.EndpointPort': { protocol: 'TCP' },
  'networking.v1.NetworkPolicySpec': ({ egress }) => ({ policyTypes: egress ? ['Ingress', 'Egress'] : ['Ingress'] }),
  'networking.v1.NetworkPolicyPort': { protocol: 'TCP' },
  'networking.v1.IngressClassParametersReference': { scope: 'Cluster' },
};

const STORAGE: Record<string, Defaults> = {
  'core.v1.PersistentVolumeClaimSpec': { volumeMode: 'Filesystem' },
  'core.v1.PersistentVolumeSpec': { volumeMode: 'Filesystem', persistentVolumeReclaimPolicy: 'Retain' },
  'storage.v1.StorageClass': { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  'storage.v1.CSIDriverSpec': {
    attachRequired: true,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    podInfoOnMount: false,
    requiresRepublish: false,
    seLinuxMount: false,
    storageCapacity: false,
    volumeLifecycleModes: ['Persistent'],
  },
};

const MATCHING = { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} };
const WEBHOOK = { ...MATCHING, failurePolicy: 'Fail', timeoutSeconds: 10 };

const deviceRequest: Defaults = ({ allocationMode = 'ExactCount' }) => ({
  allocationMode,
  count: when(allocationMode === 'ExactCount', 1),
});

const CLUSTER: Record<string, Defaults> = {
  'core.v1.Secret': { type: 'Opaque' },
  'rbac.v1.RoleRef': { apiGroup: RBAC },
  'rbac.v1.Subject': ({ kind }) => ({ apiGroup: when(kind === 'User' || kind === 'Group', RBAC) }),
  'scheduling.v1.PriorityClass': { preemptionPolicy: 'PreemptLowerPriority' },
  'admissionregistration.v1.MutatingWebhook': { ...WEBHOOK, reinvocationPolicy: 'Never' },
  'admissionregistration.v1.ValidatingWebhook': WEBHOOK,
  'admissionregistration.v1.RuleWithOperations': { scope: '*' },
  'admissionregistration.v1.NamedRuleWithOperations': { scope: '*' },
  'admissionregistration.v1.ServiceReference': { port: 443 },
  'admissionregistration.v1.MatchResources': MATCHING,
  'admissionregistration.v1.ValidatingAdmissionPolicySpec': { failurePolicy: 'Fail' },
  'apiregistration.v1.ServiceReference': { port: 443 },
  'apiextensions.v1.ServiceReference': { port: 443 },
  'apiextensions.v1.CustomResourceDefinitionSpec': { conversion: { strategy: 'None' } },
  'apiextensions.v1.CustomResourceDefinitionNames': ({ kind }) =>
    typeof kind === 'string' ? { singular: kind.toLowerCase(), listKind: `${kind}List` } : {},
  'flowcontrol.v1.FlowSchemaSpec': { matchingPrecedence: 1000 },
  'flowcontrol.v1.LimitedPriorityLevelConfiguration': { nominalConcurrencyShares: 30, lendablePercent: 0 },
  'flowcontrol.v1.ExemptPriorityLevelConfiguration': { nominalConcurrencyShares: 0, lendablePercent: 0 },
  'flowcontrol.v1.QueuingConfiguration': { handSize: 8, queues: 64, queueLengthLimit: 50 },
  'resource.v1.ExactDeviceRequest': deviceRequest,
  'resource.v1.DeviceSubRequest': deviceRequest,
};

const DEFAULTS = { ...PODS, ...WORKLOADS, ...NETWORK, ...STORAGE, ...CLUSTER };

/** What the server puts in a struct's absent fields. */
export function defaultsOf(type: string): Defaults | undefined {
  return own(DEFAULTS, type);
}
