import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { healthOf } from '../../src/status/health.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { scratch } from '../support/scratch.js';

const when = (...list) => ({
  conditions: list.map((it) => it.split(' ')).map(([type, status, reason]) => ({ type, status, reason })),
});
const seen = (status) => ({ observedGeneration: 2, ...status });
const two = { replicas: 2 };
const rolling = (partition) => ({ ...two, updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition } } });
const onDelete = { ...two, updateStrategy: { type: 'OnDelete' } };
const always = { restartPolicy: 'Always' };
const waiting = (reason) => ({ containerStatuses: [{ name: 'app', state: { waiting: { reason } } }] });
const day = (number) => `2026-01-0${number}T00:00:00Z`;
const ran = (scheduled, succeeded) => ({ lastScheduleTime: day(scheduled), lastSuccessfulTime: day(succeeded) });
const reported = (observedGeneration, ...list) => ({
  parentRef: { name: 'edge' },
  conditions: when(...list).conditions.map((it) => ({ ...it, observedGeneration })),
});

const ISSUERS = [
  ['Progressing', {}, when('Ready Unknown')],
  ['Degraded', {}, when('Ready False')],
  ['Healthy', {}, when('Ready True')],
];
const ROUTES = [
  ['Progressing', {}, { parents: [] }],
  ['Degraded', {}, { parents: [reported(2, 'Accepted True'), reported(2, 'Accepted False')] }],
  ['Degraded', {}, { parents: [reported(2, 'Accepted True', 'ResolvedRefs False')] }],
  ['Progressing', {}, { parents: [reported(2, 'Accepted True', 'Programmed Unknown')] }],
  ['Healthy', {}, { parents: [reported(2, 'Accepted True', 'ResolvedRefs True')] }],
];

/** By kind: the health, the spec and the status. */
const CASES = {
  'apps/v1 Deployment': [
    ['Suspended', { ...two, paused: true }, {}],
    ['Progressing', two, { observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2 }],
    ['Degraded', two, seen(when('Progressing False ProgressDeadlineExceeded'))],
    ['Progressing', two, seen({ replicas: 1, updatedReplicas: 1, availableReplicas: 1 })],
    ['Progressing', two, seen({ replicas: 3, updatedReplicas: 2, availableReplicas: 3 })],
    ['Progressing', two, seen({ replicas: 2, updatedReplicas: 2, availableReplicas: 1 })],
    ['Healthy', two, seen({ replicas: 2, updatedReplicas: 2, availableReplicas: 2 })],
    ['Healthy', { replicas: 0 }, seen({})],
  ],
  'apps/v1 StatefulSet': [
    ['Progressing', two, { readyReplicas: 2 }],
    ['Progressing', onDelete, seen({ readyReplicas: 1 })],
    ['Progressing', rolling(0), seen({ readyReplicas: 2, updatedReplicas: 1 })],
    ['Healthy', rolling(1), seen({ readyReplicas: 2, updatedReplicas: 1, currentRevision: 'a', updateRevision: 'b' })],
    ['Healthy', onDelete, seen({ readyReplicas: 2, currentRevision: 'a', updateRevision: 'b' })],
    ['Progressing', two, seen({ readyReplicas: 2, currentRevision: 'a', updateRevision: 'b' })],
    ['Healthy', two, seen({ readyReplicas: 2, currentRevision: 'b', updateRevision: 'b' })],
  ],
  'apps/v1 DaemonSet': [
    ['Progressing', {}, {}],
    ['Progressing', {}, seen({ desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2 })],
    ['Progressing', {}, seen({ desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1 })],
    ['Healthy', onDelete, seen({ desiredNumberScheduled: 2 })],
    ['Healthy', {}, seen({ desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 })],
  ],
  'apps/v1 ReplicaSet': [
    ['Degraded', two, seen(when('ReplicaFailure True'))],
    ['Progressing', two, seen({ availableReplicas: 1 })],
    ['Healthy', two, seen({ availableReplicas: 2 })],
  ],
  'batch/v1 Job': [
    ['Progressing', {}, when('SuccessCriteriaMet True')],
    ['Degraded', {}, when('Failed True')],
    ['Suspended', {}, when('Suspended True')],
    ['Healthy', {}, when('Complete True')],
  ],
  'v1 Pod': [
    ['Degraded', always, { phase: 'Pending', ...waiting('ErrImagePull') }],
    ['Degraded', always, { phase: 'Running', ...waiting('CrashLoopBackOff') }],
    ['Progressing', { restartPolicy: 'Never' }, { phase: 'Pending', ...waiting('ImagePullBackOff') }],
    ['Progressing', always, { phase: 'Pending', ...waiting('ContainerCreating') }],
    ['Progressing', always, { phase: 'Running', ...when('Ready False') }],
    ['Degraded', always, { phase: 'Running', containerStatuses: [{ lastState: { terminated: { exitCode: 1 } } }] }],
    ['Healthy', always, { phase: 'Running', ...when('Ready True') }],
    ['Progressing', { restartPolicy: 'OnFailure' }, { phase: 'Running', ...when('Ready True') }],
    ['Healthy', {}, { phase: 'Succeeded' }],
    ['Degraded', {}, { phase: 'Failed' }],
    ['Unknown', {}, { phase: 'Unknown' }],
  ],
  'autoscaling/v2 HorizontalPodAutoscaler': [
    ['Progressing', {}, {}],
    ['Degraded', {}, when('AbleToScale False FailedGetScale')],
    ['Healthy', {}, when('AbleToScale True ReadyForNewScale', 'ScalingActive False FailedGetResourceMetric')],
  ],
  'apiextensions.k8s.io/v1 CustomResourceDefinition': [
    ['Progressing', {}, { conditions: null }],
    ['Degraded', {}, when('NamesAccepted False', 'Established True')],
    ['Degraded', {}, when('NamesAccepted True', 'Established False')],
    ['Healthy', {}, when('NamesAccepted True', 'Established True')],
  ],
  'apiregistration.k8s.io/v1 APIService': [
    ['Progressing', {}, when('Available False')],
    ['Healthy', {}, when('Available True')],
  ],
  'route.openshift.io/v1 Route': [
    ['Progressing', {}, undefined],
    ['Progressing', {}, { ingress: [when('Admitted True'), {}] }],
    ['Degraded', {}, { ingress: [when('Admitted True'), when('Admitted False')] }],
    ['Healthy', {}, { ingress: [when('Admitted True')] }],
  ],
  'cert-manager.io/v1 Certificate': [
    ['Progressing', {}, when('Ready True', 'Issuing True')],
    ['Degraded', {}, when('Ready False')],
    ['Healthy', {}, when('Ready True')],
    ['Progressing', {}, undefined],
  ],
  'cert-manager.io/v1 Issuer': ISSUERS,
  'cert-manager.io/v1 ClusterIssuer': ISSUERS,
  'batch/v1 CronJob': [
    ['Healthy', { suspend: true }, ran(2, 1)],
    ['Healthy', {}, {}],
    ['Healthy', {}, { lastScheduleTime: day(2) }],
    ['Healthy', {}, { ...ran(2, 1), active: [{ name: 'nightly-1' }] }],
    ['Degraded', {}, ran(2, 1)],
    ['Healthy', {}, ran(2, 2)],
  ],
  'policy/v1 PodDisruptionBudget': [
    ['Progressing', {}, { disruptionsAllowed: 0 }],
    ['Healthy', {}, when('DisruptionAllowed False InsufficientPods')],
    ['Degraded', {}, when('DisruptionAllowed False SyncFailed')],
    ['Healthy', {}, when('DisruptionAllowed True SufficientPods')],
  ],
  'gateway.networking.k8s.io/v1 Gateway': [
    ['Progressing', {}, {}],
    ['Progressing', {}, when('Accepted Unknown', 'Programmed Unknown')],
    ['Degraded', {}, when('Accepted False', 'Programmed False')],
    ['Degraded', {}, { ...when('Programmed True'), listeners: [when('Accepted True'), when('ResolvedRefs False')] }],
    ['Progressing', {}, { ...when('Programmed False'), listeners: [when('ResolvedRefs False')] }],
    ['Healthy', {}, { ...when('Accepted True', 'Programmed True'), listeners: [when('Programmed True')] }],
  ],
  'gateway.networking.k8s.io/v1 HTTPRoute': [
    ...ROUTES,
    ['Progressing', {}, { parents: [reported(1, 'Accepted True')] }],
    ['Healthy', {}, { parents: [reported(1, 'Accepted False'), reported(2, 'Accepted True')] }],
  ],
  'gateway.networking.k8s.io/v1 GRPCRoute': [...ROUTES, ['Healthy', {}, { parents: [reported(1, 'Accepted True')] }]],
  'gateway.networking.k8s.io/v1 GatewayClass': [
    ['Progressing', {}, when('Accepted Unknown')],
    ['Progressing', {}, reported(1, 'Accepted True')],
    ['Degraded', {}, reported(2, 'Accepted False')],
    ['Healthy', {}, reported(2, 'Accepted True')],
  ],
  'gateway.networking.k8s.io/v1 BackendTLSPolicy': [
    ['Progressing', {}, {}],
    ['Progressing', {}, { ancestors: [reported(1, 'Accepted False'), reported(2, 'Accepted True')] }],
    ['Degraded', {}, { ancestors: [reported(2, 'Accepted True', 'ResolvedRefs Unknown')] }],
    ['Healthy', {}, { ancestors: [reported(2, 'Accepted True')] }],
  ],
  'v1 Service': [
    ['Healthy', { type: 'ClusterIP' }, {}],
    ['Progressing', { type: 'LoadBalancer' }, { loadBalancer: {} }],
  ],
  'networking.k8s.io/v1 Ingress': [
    ['Progressing', {}, {}],
    ['Healthy', {}, { loadBalancer: { ingress: [{ hostname: 'example.com' }] } }],
  ],
  'v1 PersistentVolumeClaim': [
    ['Progressing', {}, { phase: 'Pending' }],
    ['Degraded', {}, { phase: 'Lost' }],
    ['Healthy', {}, { phase: 'Bound' }],
  ],
  'example.com/v1 Deployment': [[undefined, two, {}]],
};

for (const [type, cases] of Object.entries(CASES)) {
  test(type, () => {
    const [apiVersion, kind] = type.split(' ');
    const metadata = { generation: 2 };
    assert.equal(
      cases.map(([, spec, status]) => healthOf({ apiVersion, kind, metadata, spec, status })?.health),
      cases.map(([health]) => health),
    );
  });
}

test('whatever is being deleted is progressing', () => {
  const metadata = { deletionTimestamp: '2020-01-01T00:00:00Z' };
  assert.is(healthOf({ apiVersion: 'v1', kind: 'ConfigMap', metadata }).health, 'Progressing');
});

test.run();

const judged = suiteNeeding("Argo CD's health scripts", 'argocd');
/** The kinds for which Argo CD 3.4 has a script. Its command line does not run the rules that are written in Go. */
const SCRIPTED = / (CronJob|PodDisruptionBudget|Certificate|(Cluster)?Issuer|Gateway|(HTTP|GRPC)Route)$/;

for (const [type, cases] of Object.entries(CASES).filter(([it]) => SCRIPTED.test(it))) {
  judged(type, () => {
    const [apiVersion, kind] = type.split(' ');
    for (const [health, spec, status] of cases) {
      const cwd = scratch({
        'object.yaml': { apiVersion, kind, metadata: { name: 'it', generation: 2 }, spec, status },
        'cm.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' } },
      });
      const args = 'admin settings resource-overrides health object.yaml --argocd-cm-path cm.yaml'.split(' ');
      const output = execFileSync(binary('argocd'), args, { cwd, env: { HOME: cwd }, encoding: 'utf8', stdio: 'pipe' });
      assert.match(output, `STATUS: ${health}\n`, `${JSON.stringify(status)}: ${output}`);
    }
  });
}

judged.run();
