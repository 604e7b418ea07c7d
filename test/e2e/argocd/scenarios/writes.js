// What a sync writes, beyond one apply for each object that changed.
import {
  annotated,
  application,
  claim,
  configMap,
  deployment,
  hook,
  job,
  roleBinding,
  withOptions,
} from '../../../../scripts/differential/argocd/manifests.ts';
import * as assert from 'uvu/assert';

const [red, blue] = ['red', 'blue'].map((colour) => configMap('theme', { colour }));
const THEME = { 'ConfigMap/theme': 'update' };
const LIVE = ['diff', 'review --cluster'];
const syncing = (syncOptions, more) => application({ syncPolicy: { syncOptions, ...more } });
const AUTOMATIC = { automated: { prune: true } };

/** The objects at each commit, beside a ConfigMap that changes so that there is something to sync. */
const beside = (app, first, second = first) => ({
  a: { 'argocd/app.yaml': app, 'app/all.yaml': [red, ...first] },
  b: { 'app/all.yaml': [blue, ...second] },
});
const switching = (from, to, first, second) => ({
  a: { 'argocd/app.yaml': from, 'app/all.yaml': first },
  b: { 'argocd/app.yaml': to, 'app/all.yaml': second },
});
const losesData = ({ predictions }) => {
  for (const { code, changes } of Object.values(predictions))
    assert.equal(
      [code, changes.find(({ kind }) => kind === 'PersistentVolumeClaim').risks],
      [3, ['recreate', 'data-loss']],
    );
};

const forced = (object) => withOptions(object, 'Force=true,Replace=true');
const inWave = (object, number) => annotated(object, { 'argocd.argoproj.io/sync-wave': String(number) });
const relabelled = (name) => deployment('other', {}, { metadata: { name } });
const newImage = { image: 'registry.example.com/shop:1.1.0' };
const scaled = [{ object: 'Deployment/web', patch: { spec: { replicas: 6 } } }];
const ignoringReplicas = (...syncOptions) =>
  application({
    syncPolicy: { syncOptions },
    ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }],
  });
const probing = (probe) => deployment('web', { readinessProbe: probe });
const managing = (labels) => syncing(['CreateNamespace=true'], { managedNamespaceMetadata: { labels } });

export default [
  {
    name: 'Force with Replace recreates objects that did not change',
    ...beside(syncing([], AUTOMATIC), [forced(claim('uploads')), forced(job('seed'))]),
    expect: { objects: { ...THEME, 'PersistentVolumeClaim/uploads': 'recreate', 'Job/seed': 'recreate' } },
    check: losesData,
  },
  {
    name: 'an automatic app that is in sync is left alone, though a hook has changed',
    a: beside(syncing([], AUTOMATIC), [forced(claim('uploads')), hook(job('seed'), 'Sync')]).a,
    b: { 'app/all.yaml': [red, forced(claim('uploads')), hook(job('seed', newImage), 'Sync')] },
  },
  {
    name: 'a sync by hand loses a forced claim even when nothing differs',
    a: beside(application(), [forced(claim('uploads'))]).a,
    b: { 'app/all.yaml': [forced(claim('uploads')), red] },
    expect: { objects: { 'PersistentVolumeClaim/uploads': 'recreate' } },
    check: losesData,
  },
  {
    name: 'the options still on the live object recreate it one last time',
    ...beside(application(), [forced(claim('uploads'))], [claim('uploads')]),
    expect: { objects: { ...THEME, 'PersistentVolumeClaim/uploads': 'recreate' } },
  },
  {
    name: 'ApplyOutOfSyncOnly passes over what is in sync, but not over hooks',
    ...beside(ignoringReplicas('ApplyOutOfSyncOnly=true'), [
      forced(claim('uploads')),
      deployment('web'),
      hook(configMap('note'), 'PreSync'),
    ]),
    drift: scaled,
    expect: { objects: { ...THEME, 'ConfigMap/note': 'recreate' } },
  },
  {
    name: 'ApplyOutOfSyncOnly writes a former hook only if it can see a difference',
    ...beside(
      syncing(['ApplyOutOfSyncOnly=true']),
      [configMap('applied'), withOptions(configMap('replaced'), 'Replace=true')].map((it) => hook(it, 'PreSync')),
      [configMap('applied'), withOptions(configMap('replaced'), 'Replace=true')],
    ),
    expect: { objects: { ...THEME, 'ConfigMap/applied': 'update' } },
  },
  {
    name: 'an ignored field is overwritten unless it is respected',
    ...beside(ignoringReplicas(), [deployment('web')]),
    drift: scaled,
    ask: LIVE,
    expect: { objects: { ...THEME, 'Deployment/web': 'update' } },
  },
  {
    name: "Replace drops another's key, and one that Argo CD cannot see go",
    a: {
      'argocd/app.yaml': syncing(['Replace=true']),
      'app/all.yaml': [red, configMap('limits', { cpu: '1', memory: '2' })],
    },
    drift: [{ object: 'ConfigMap/theme', patch: { data: { font: 'serif' } } }],
    b: { 'app/all.yaml': [red, configMap('limits', { cpu: '1' })] },
    ask: LIVE,
    expect: { objects: { ...THEME, 'ConfigMap/limits': 'update' } },
  },
  {
    name: 'Replace fails on a bound claim that did not change',
    ...beside(syncing(['Replace=true']), [claim('uploads')]),
    drift: [{ object: 'PersistentVolumeClaim/uploads', patch: { spec: { volumeName: 'disk-7' } } }],
    expect: { result: 'Failed', objects: THEME },
  },
  {
    name: 'Force alone recreates only what the server refuses to update',
    ...beside(
      application(),
      [deployment('web'), deployment('api')].map((it) => withOptions(it, 'Force=true')),
      [relabelled('web'), deployment('api', newImage)].map((it) => withOptions(it, 'Force=true')),
    ),
    expect: { objects: { ...THEME, 'Deployment/web': 'recreate', 'Deployment/api': 'update' } },
  },
  {
    name: 'Force fails a server-side apply',
    ...switching(
      syncing(['ServerSideApply=true']),
      syncing(['ServerSideApply=true']),
      [red],
      [withOptions(red, 'Force=true')],
    ),
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'a binding to another role is recreated',
    ...beside(application(), [roleBinding('audit', 'reader')], [roleBinding('audit', 'writer')]),
    expect: { objects: { ...THEME, 'RoleBinding/audit': 'recreate' } },
  },
  {
    name: 'hooks come and go by their delete policies',
    ...beside(application(), [
      hook(job('migrate'), 'PreSync'),
      hook(job('smoke'), 'PostSync', 'HookSucceeded'),
      hook(job('alert'), 'SyncFail'),
      hook(configMap('note'), 'Sync', 'HookFailed'),
      hook(job('report', {}, { metadata: { name: null, generateName: 'report-' } }), 'PostSync'),
      annotated(configMap('check'), { 'helm.sh/hook': 'test' }),
    ]),
    expect: { objects: { ...THEME, 'Job/migrate': 'recreate', 'Job/report-': 'create' } },
  },
  {
    name: 'a hook that is never deleted cannot change its pod',
    ...beside(
      application(),
      [hook(job('seed'), 'PreSync', 'HookFailed')],
      [hook(job('seed', newImage), 'PreSync', 'HookFailed')],
    ),
    expect: { result: 'Failed', objects: { 'Job/seed': 'delete' }, status: 'OutOfSync' },
  },
  {
    name: 'a sync that fails deletes the hooks that ask for it',
    ...beside(
      application(),
      [deployment('web'), hook(configMap('note'), 'PreSync', 'HookFailed')],
      [relabelled('web'), hook(configMap('note'), 'PreSync', 'HookFailed')],
    ),
    expect: { result: 'Failed', objects: { ...THEME, 'ConfigMap/note': 'delete' }, status: 'OutOfSync' },
  },
  {
    name: 'an object that becomes a hook is lost if the sync fails before that runs',
    ...beside(
      application(),
      [deployment('web'), configMap('note')],
      [relabelled('web'), hook(configMap('note'), 'PostSync')],
    ),
    expect: { result: 'Failed', objects: { ...THEME, 'ConfigMap/note': 'delete' }, status: 'OutOfSync' },
  },
  {
    name: 'objects that become hooks',
    ...beside(
      application(),
      [
        claim('uploads'),
        configMap('late'),
        configMap('early'),
        configMap('check'),
        configMap('skipped'),
        configMap('brief'),
      ],
      [
        annotated(claim('uploads'), { 'helm.sh/hook': 'pre-upgrade' }),
        hook(configMap('late'), 'PostSync', 'HookFailed'),
        hook(configMap('early'), 'PreSync', 'HookFailed'),
        annotated(configMap('check'), { 'helm.sh/hook': 'test' }),
        hook(configMap('skipped'), 'Skip'),
        hook(configMap('brief'), 'PreSync', 'HookSucceeded'),
      ],
    ),
    expect: {
      objects: {
        ...THEME,
        'PersistentVolumeClaim/uploads': 'recreate',
        'ConfigMap/late': 'recreate',
        'ConfigMap/early': 'update',
        'ConfigMap/check': 'delete',
        'ConfigMap/brief': 'delete',
      },
    },
    check: losesData,
  },
  {
    name: 'a new destination is created',
    a: { 'README.md': 'Nothing is deployed yet.\n' },
    b: { 'argocd/app.yaml': syncing(['CreateNamespace=true']), 'app/all.yaml': red },
    namespace: false,
    expect: { objects: { 'Namespace/$NAME': 'create', 'ConfigMap/theme': 'create' } },
  },
  {
    name: "a managed namespace's labels change",
    ...switching(managing({ team: 'shop', tier: 'gold' }), managing({ team: 'sales' }), [red], [red]),
    namespace: false,
    expect: { objects: { 'Namespace/$NAME': 'update' } },
  },
  {
    name: 'the first server-side apply cannot swap a probe',
    ...switching(
      application(),
      syncing(['ServerSideApply=true']),
      [probing({ exec: { command: ['true'] } })],
      [probing({ httpGet: { port: 80 } })],
    ),
    expect: { result: 'Failed', status: 'OutOfSync' },
  },
  {
    name: 'the first client-side apply removes nothing',
    ...switching(
      syncing(['ServerSideApply=true']),
      application(),
      [configMap('theme', { colour: 'red', font: 'serif' })],
      [blue],
    ),
    expect: { objects: THEME },
  },
  {
    name: 'an object that becomes a Sync hook is not created again once its prune has run',
    ...beside(
      application(),
      [
        withOptions(configMap('same'), 'Prune=false'),
        ...['later', 'earlier', 'twice'].map((name) => configMap(name)),
        withOptions(configMap('last'), 'PruneLast=true'),
      ],
      [
        hook(configMap('same'), 'Sync'),
        inWave(hook(configMap('later'), 'Sync', 'HookFailed'), 1),
        inWave(hook(configMap('earlier'), 'Sync', 'HookFailed'), -1),
        hook(configMap('twice'), 'Sync,PostSync'),
        hook(configMap('last'), 'Sync'),
      ],
    ),
    expect: {
      objects: {
        ...THEME,
        'ConfigMap/same': 'delete',
        'ConfigMap/later': 'delete',
        'ConfigMap/earlier': 'update',
        'ConfigMap/twice': 'recreate',
        'ConfigMap/last': 'recreate',
      },
    },
  },
  {
    name: 'a claim that stops being a hook keeps its finalizer',
    ...beside(application(), [hook(claim('uploads'), 'PreSync')], [claim('uploads')]),
    expect: { objects: { ...THEME, 'PersistentVolumeClaim/uploads': 'update' } },
  },
];
