import { specMaker } from '../../../support/rule-cases.js';

const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
const [deployment, statefulSet, daemonSet, replicaSet] = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map(
  (kind) => specMaker('apps/v1', kind, { selector: { matchLabels: { app: 'web' } }, template }),
);
const controller = specMaker('v1', 'ReplicationController', { template });
const selecting = [deployment, statefulSet, daemonSet, replicaSet];
const each = (makers, edits) => makers.map((make) => make(edits));
const expression = (key, operator, values) =>
  deployment({ selector: { matchExpressions: [{ key, operator, values }] } });
const rolling = (maxSurge, maxUnavailable) => deployment({ 'strategy.rollingUpdate': { maxSurge, maxUnavailable } });
const daemons = (maxSurge, maxUnavailable) =>
  daemonSet({ 'updateStrategy.rollingUpdate': { maxSurge, maxUnavailable } });
const budget = specMaker('policy/v1', 'PodDisruptionBudget', { selector: {} });

export const cases = {
  'workload-count': {
    refused: [
      ...each([deployment, statefulSet, replicaSet, controller], { replicas: -1 }),
      ...each([...selecting, controller], { minReadySeconds: -1 }),
      ...each([deployment, daemonSet], { revisionHistoryLimit: -1 }),
      statefulSet({ 'ordinals.start': -1 }),
      statefulSet({ 'updateStrategy.rollingUpdate.partition': -1 }),
    ],
    accepted: [deployment({ replicas: 0, revisionHistoryLimit: 0 }), statefulSet({ revisionHistoryLimit: -1 })],
  },
  'workload-selector': {
    refused: [
      ...each(selecting, { selector: {} }),
      deployment({ selector: { matchLabels: {} } }),
      daemonSet({ selector: undefined }),
      controller({ 'template.metadata': undefined }),
      controller({ selector: { app: 'web' }, template: undefined }),
    ],
    accepted: each([...selecting, controller], {}),
  },
  'selector-mismatch': {
    refused: [
      ...each(selecting, { 'template.metadata.labels.app': 'api' }),
      deployment({ 'template.metadata': undefined }),
      replicaSet({ template: undefined }),
      controller({ selector: { app: 'api' } }),
      expression('app', 'In', ['api']),
      expression('app', 'NotIn', ['web']),
      expression('constructor', 'Exists'),
      expression('app', 'DoesNotExist'),
    ],
    accepted: [
      deployment({ 'template.metadata.labels.tier': 'front' }),
      expression('app', 'In', ['api', 'web']),
      expression('tier', 'NotIn', ['web']),
      expression('app', 'Exists'),
      expression('tier', 'DoesNotExist'),
    ],
  },
  'workload-restart-policy': {
    refused: [
      ...each([...selecting, controller], { 'template.spec.restartPolicy': 'OnFailure' }),
      ...each([...selecting, controller], { 'template.spec.activeDeadlineSeconds': 60 }),
    ],
  },
  'update-strategy': {
    refused: [
      deployment({ strategy: { type: 'Recreate', rollingUpdate: {} } }),
      statefulSet({ updateStrategy: { type: 'OnDelete', rollingUpdate: { partition: 1 } } }),
    ],
    accepted: [
      deployment({ strategy: { type: 'Recreate' } }),
      statefulSet({ updateStrategy: { type: 'OnDelete' } }),
      daemonSet({ updateStrategy: { type: 'OnDelete', rollingUpdate: { maxSurge: 1 } } }),
    ],
  },
  'rolling-update': {
    refused: [
      rolling(0, '0%'),
      rolling(-1, 1),
      rolling('1', 1),
      rolling(1, '101%'),
      rolling(1, '2.5%'),
      daemons(1),
      daemons(0, 0),
      daemons('101%', 0),
      daemons(0, -1),
    ],
    accepted: [rolling('200%', 0), rolling(0, '100%'), rolling(0, 101), daemons('100%', 0), daemons(0, '10%')],
  },
  'progress-deadline': {
    refused: [deployment({ minReadySeconds: 600 }), deployment({ progressDeadlineSeconds: 0 })],
    accepted: [deployment({ minReadySeconds: 599 })],
  },
  'claim-retention': {
    refused: ['whenDeleted', 'whenScaled'].map((key) =>
      statefulSet({ persistentVolumeClaimRetentionPolicy: { [key]: 'Keep' } }),
    ),
    accepted: [statefulSet({ persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } })],
  },
  'governing-service': {
    refused: [statefulSet({ serviceName: 'web.shop' })],
    accepted: [statefulSet({ serviceName: '' }), statefulSet({ serviceName: '1web' })],
  },
  'disruption-budget': {
    refused: [
      { minAvailable: 1, maxUnavailable: 0 },
      { minAvailable: -1 },
      { minAvailable: '1' },
      { maxUnavailable: '101%' },
    ].map(budget),
    accepted: [{}, { minAvailable: '100%' }, { maxUnavailable: 0 }].map(budget),
  },
};
