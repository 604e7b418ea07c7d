// Scenarios as in sync-scenarios.js, on either side of each rule about what an update may change.
import { object, service, widget, workload } from './sparse-objects.js';
import { edit } from './sync-scenarios.js';

/** One kind of object, made from two sets of fields. */
const from = (make, first, second, drift) => edit(make(first), make(second), drift);
const withStatus = (status, scenario) => ({ ...scenario, status });
const maker = (apiVersion, kind, base) => (fields) => object(apiVersion, kind, { ...base, ...fields });
const specMaker = (apiVersion, kind, base) => (fields) => object(apiVersion, kind, { spec: { ...base, ...fields } });

const containers = [{ name: 'api', image: 'api:1' }];
const newImage = { containers: [{ name: 'api', image: 'api:2' }] };
const size = (storage) => ({ resources: { requests: { storage } } });
const claimSpec = { accessModes: ['ReadWriteOnce'], ...size('2Gi') };
const claimsOf = (storage) => ({
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: { ...claimSpec, ...size(storage) } }],
});
const bound = { phase: 'Bound', capacity: { storage: '1Gi' } };
const growing = (storage) => ({ storageClassName: 'growing', ...size(storage) });
const template = (spec) => ({ template: { spec: { restartPolicy: 'Never', containers, ...spec } } });
const inZone = { nodeSelector: { zone: 'a' } };
const indexed = (completions, parallelism) => ({ completionMode: 'Indexed', completions, parallelism });
const gated = { schedulingGates: [{ name: 'wait' }] };
const tolerating = (...keys) => ({ tolerations: keys.map((key) => ({ key, operator: 'Exists' })) });
const onNode = (name) => ({
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: name, operator: 'Exists' }] }] } },
});
const anySelector = { selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } };
const balancer = (loadBalancerClass) => ({ type: 'LoadBalancer', loadBalancerClass });
const roleRef = (name) => ({ roleRef: { kind: 'ClusterRole', name } });

const [deployment, daemonSet, replicaSet, statefulSet] = ['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'].map(
  (kind) => (spec) => workload(kind, {}, spec),
);
const job = specMaker('batch/v1', 'Job', template());
const pod = specMaker('v1', 'Pod', { containers });
const claim = specMaker('v1', 'PersistentVolumeClaim', claimSpec);
const volume = specMaker('v1', 'PersistentVolume', {
  accessModes: ['ReadWriteOnce'],
  capacity: { storage: '1Gi' },
  csi: { driver: 'a', volumeHandle: 'a' },
});
const storageClass = maker('storage.k8s.io/v1', 'StorageClass', { provisioner: 'a' });
const attributes = maker('storage.k8s.io/v1', 'VolumeAttributesClass', { driverName: 'a' });
const attachment = specMaker('storage.k8s.io/v1', 'VolumeAttachment', {
  attacher: 'a',
  source: { persistentVolumeName: 'a' },
});
const driver = specMaker('storage.k8s.io/v1', 'CSIDriver', {});
const map = maker('v1', 'ConfigMap', { data: { a: '1' } });
const secret = maker('v1', 'Secret', { stringData: { a: '1' } });
const binding = maker('rbac.authorization.k8s.io/v1', 'RoleBinding', {});
const priority = maker('scheduling.k8s.io/v1', 'PriorityClass', { value: 1 });
const runtime = maker('node.k8s.io/v1', 'RuntimeClass', {});
const ingressClass = specMaker('networking.k8s.io/v1', 'IngressClass', {});
const quota = specMaker('v1', 'ResourceQuota', { hard: { pods: '1' } });
const node = specMaker('v1', 'Node', {});
const deviceClaim = (deviceClassName) =>
  object('resource.k8s.io/v1', 'ResourceClaimTemplate', {
    spec: { spec: { devices: { requests: [{ name: 'a', exactly: { deviceClassName } }] } } },
  });

export const refused = {
  'deployment-selector': from(deployment, {}, anySelector),
  'daemon-set-selector': from(daemonSet, {}, anySelector),
  'replica-set-selector': from(replicaSet, {}, anySelector),
  'stateful-set-service': from(statefulSet, { serviceName: 'a' }, { serviceName: 'b' }),
  'stateful-set-policy-dropped': from(statefulSet, { podManagementPolicy: 'Parallel' }, {}),
  'stateful-set-claims': from(statefulSet, claimsOf('1Gi'), claimsOf('2Gi')),
  'job-image': from(job, {}, template(newImage)),
  'job-placement': from(job, {}, template(inZone)),
  'job-completions': from(job, {}, { completions: 2 }),
  'job-indexed-completions': from(job, indexed(2, 2), indexed(3, 2)),
  'job-suspended-image': from(job, { suspend: true }, { suspend: true, ...template(newImage) }),
  'pod-command': from(pod, {}, { containers: [{ ...containers[0], args: ['a'] }] }),
  'pod-container-added': from(pod, {}, { containers: [...containers, { name: 'b', image: 'b' }] }),
  'pod-deadline-raised': from(pod, { activeDeadlineSeconds: 5 }, { activeDeadlineSeconds: 6 }),
  'pod-toleration-removed': from(pod, tolerating('a', 'b'), tolerating('a')),
  'pod-gate-added': from(pod, {}, gated),
  'pod-placement': from(pod, {}, inZone),
  'pod-gated-placement-changed': from(pod, { ...gated, ...inZone }, { ...gated, nodeSelector: { zone: 'b' } }),
  'service-headless': from(service, {}, { clusterIP: 'None' }),
  'service-headless-exposed': from(service, { clusterIP: 'None' }, { type: 'NodePort' }),
  'service-balancer-class': from(service, balancer('a.io/a'), balancer('a.io/b')),
  'claim-modes': from(claim, {}, { accessModes: ['ReadWriteMany'] }),
  'claim-class': from(claim, { storageClassName: 'a' }, { storageClassName: 'b' }),
  'claim-unbound-grown': from(claim, growing('2Gi'), growing('3Gi')),
  'claim-classless-grown': withStatus(bound, from(claim, {}, size('3Gi'))),
  'claim-shrunk': withStatus(bound, from(claim, growing('2Gi'), growing('1Gi'))),
  'volume-source': from(volume, {}, { csi: { driver: 'a', volumeHandle: 'b' } }),
  'volume-affinity': from(volume, onNode('a'), onNode('b')),
  'storage-class-parameters': from(storageClass, {}, { parameters: { a: '1' } }),
  'storage-class-reclaim-dropped': from(storageClass, { reclaimPolicy: 'Retain' }, {}),
  'attributes-parameters': from(attributes, { parameters: { a: '1' } }, { parameters: { a: '2' } }),
  'attachment-node': from(attachment, { nodeName: 'a' }, { nodeName: 'b' }),
  'driver-attach': from(driver, {}, { attachRequired: false }),
  'map-sealed': from(map, { immutable: true }, { immutable: true, data: { a: '2' } }),
  'map-unsealed': from(map, { immutable: true }, {}),
  'secret-sealed': from(secret, { immutable: true }, { immutable: true, stringData: { a: '2' } }),
  'secret-type': from(secret, {}, { type: 'a.io/a' }),
  'binding-role': from(binding, roleRef('a'), roleRef('b')),
  'priority-value': from(priority, {}, { value: 2 }),
  'priority-preemption': from(priority, {}, { preemptionPolicy: 'Never' }),
  'runtime-handler': from(runtime, { handler: 'a' }, { handler: 'b' }),
  'ingress-class-controller': from(ingressClass, { controller: 'a.io/a' }, { controller: 'a.io/b' }),
  'quota-scopes': from(quota, {}, { scopes: ['BestEffort'] }),
  'node-provider': from(node, { providerID: 'a' }, { providerID: 'b' }),
  'device-claim': from(deviceClaim, 'a', 'b'),
  'widget-engine': from(widget, { engine: 'a' }, { engine: 'b' }),
  'merged-limit-below-request': edit(
    deployment(),
    workload('Deployment', { containers: [{ ...containers[0], resources: { limits: { cpu: '1' } } }] }),
    { spec: { template: { spec: { containers: [{ name: 'api', resources: { requests: { cpu: '2' } } }] } } } },
  ),
};

export const allowed = {
  'stateful-set-history': from(statefulSet, {}, { revisionHistoryLimit: 2, minReadySeconds: 1 }),
  'stateful-set-claims-respelled': from(statefulSet, claimsOf('1Gi'), claimsOf('1073741824')),
  'job-limits': from(job, {}, { parallelism: 2, completions: 1, backoffLimit: 1, suspend: true }),
  'job-indexed-scaled': from(job, indexed(2, 2), indexed(3, 3)),
  'job-suspended-placement': from(job, { suspend: true }, template(inZone)),
  'pod-image': from(pod, {}, newImage),
  'pod-deadline-lowered': from(pod, { activeDeadlineSeconds: 5 }, { activeDeadlineSeconds: 4 }),
  'pod-toleration-added': from(pod, tolerating('a'), tolerating('a', 'b')),
  'pod-gated-placement': from(pod, gated, inZone),
  'service-becomes-balancer': from(service, {}, balancer('a.io/a')),
  'claim-given-class': from(claim, {}, { storageClassName: 'a' }),
  'claim-given-volume': from(claim, {}, { volumeName: 'a' }),
  'claim-grown': withStatus(bound, from(claim, growing('2Gi'), growing('3Gi'))),
  'claim-growth-reduced': withStatus(bound, from(claim, growing('3Gi'), growing('2Gi'))),
  'volume-given-affinity': from(volume, {}, { ...onNode('a'), capacity: { storage: '2Gi' } }),
  'storage-class-expansion': from(storageClass, {}, { allowVolumeExpansion: true, mountOptions: ['ro'] }),
  'driver-pod-info': from(driver, {}, { podInfoOnMount: true, fsGroupPolicy: 'File' }),
  'map-sealed-with-change': from(map, {}, { immutable: true, data: { a: '2' } }),
  'quota-scopes-reordered': from(
    quota,
    { scopes: ['BestEffort', 'Terminating'] },
    { scopes: ['Terminating', 'BestEffort'] },
  ),
  'node-given-provider': from(node, {}, { providerID: 'a' }),
  'widget-given-engine': from(widget, {}, { engine: 'a' }),
};

export const byMethod = {
  'just-small-enough': from(map, {}, { data: { a: 'a'.repeat(261_000) } }),
  'too-large-to-copy': from(map, {}, { data: { a: 'a'.repeat(262_144) } }),
  'too-large-once-escaped': from(map, {}, { data: { a: '<'.repeat(50_000) } }),
  'widget-map-emptied': from(widget, { options: { a: 1 } }, { options: {} }),
  'widget-null': from(widget, {}, { engine: null }),
};
