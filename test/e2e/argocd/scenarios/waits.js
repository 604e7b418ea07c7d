import * as assert from 'uvu/assert';
import {
  annotated,
  application,
  claim,
  configMap,
  deployment,
  hook,
  job,
  object,
} from '../../../../scripts/differential/argocd/manifests.ts';

const wave = (manifest, number) => annotated(manifest, { 'argocd.argoproj.io/sync-wave': String(number) });
const podOf = (spec) => ({ spec: { template: { spec } } });
const reading = (name, optional) => ({ envFrom: [{ configMapRef: { name, ...(optional && { optional }) } }] });
const start = (spec) => ({ 'argocd/app.yaml': application(spec), 'app/theme.yaml': configMap('theme') });

/** Every question must warn of exactly these objects. */
const warnsOf =
  (...names) =>
  ({ predictions }) => {
    for (const { findings } of Object.values(predictions))
      assert.equal(
        findings.filter(({ rule }) => rule === 'sync-waits').map(({ object }) => object.split(/[ /]/).at(-1)),
        names,
      );
  };

export default [
  {
    name: 'a Helm pre-upgrade hook runs as an account of the Sync phase',
    a: start(),
    b: {
      'app/seed.yaml': [
        annotated(job('seed', {}, podOf({ serviceAccountName: 'seeder' })), { 'helm.sh/hook': 'pre-upgrade' }),
        object('v1', 'ServiceAccount', 'seeder'),
      ],
    },
    expect: { result: 'Waits', objects: { 'Job/seed': 'create' }, status: 'OutOfSync' },
    check: warnsOf('seed'),
  },
  {
    name: 'a wave mounts a Secret of a later one',
    a: start(),
    b: {
      'app/api.yaml': [
        wave(deployment('api', {}, podOf({ volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] })), -2),
        object('v1', 'Secret', 'tls'),
      ],
    },
    expect: { result: 'Waits', objects: { 'Deployment/api': 'create' }, status: 'OutOfSync' },
    check: warnsOf('api'),
  },
  {
    name: 'what exists already, or is optional, holds nothing up',
    a: start(),
    b: {
      'app/api.yaml': [
        hook(job('seed', reading('theme')), 'PreSync'),
        deployment('api', reading('flags', true)),
        wave(configMap('flags'), 1),
      ],
    },
    expect: { objects: { 'Job/seed': 'create', 'Deployment/api': 'create', 'ConfigMap/flags': 'create' } },
  },
  {
    name: 'a claim binds to a consumer of a later wave',
    a: {
      ...start(),
      'app/class.yaml': object('storage.k8s.io/v1', 'StorageClass', '$NAME', {
        provisioner: 'disk.example.com',
        volumeBindingMode: 'WaitForFirstConsumer',
      }),
    },
    b: {
      'app/api.yaml': [
        wave(claim('uploads', { spec: { storageClassName: '$NAME' } }), -1),
        deployment('api', {}, podOf({ volumes: [{ name: 'files', persistentVolumeClaim: { claimName: 'uploads' } }] })),
      ],
    },
    expect: { result: 'Waits', objects: { 'PersistentVolumeClaim/uploads': 'create' }, status: 'OutOfSync' },
    check: warnsOf('uploads'),
  },
  {
    name: 'the Application wants each prune confirmed',
    a: { ...start({ syncPolicy: { syncOptions: ['Prune=confirm'] } }), 'app/flags.yaml': configMap('flags') },
    b: { 'app/flags.yaml': null },
    expect: { result: 'Waits', status: 'OutOfSync' },
    check: warnsOf('flags'),
  },
  {
    name: 'a hook needs what has been pruned',
    a: { ...start(), 'app/flags.yaml': configMap('flags') },
    b: { 'app/flags.yaml': hook(job('report', reading('flags')), 'PostSync') },
    expect: { result: 'Waits', objects: { 'ConfigMap/flags': 'delete', 'Job/report': 'create' } },
    check: warnsOf('report'),
  },
  {
    name: 'PruneLast waits for the last wave',
    a: { ...start({ syncPolicy: { syncOptions: ['PruneLast=true'] } }), 'app/old.yaml': configMap('flags') },
    b: { 'app/old.yaml': null, 'app/api.yaml': deployment('api', {}, { spec: { paused: true } }) },
    expect: { result: 'Waits', objects: { 'Deployment/api': 'create' }, status: 'OutOfSync' },
    check: warnsOf('api'),
  },
];
