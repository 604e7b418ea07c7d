// keelson as Argo CD's plugin, under the Applications that `keelson argocd application` prints.
import * as assert from 'uvu/assert';
import {
  annotated,
  application,
  claim,
  configMap,
  deployment,
  hook,
  keelsonApp,
  object,
  widget,
  widgetDefinition,
  withOptions,
} from '../../../../scripts/differential/argocd/manifests.ts';

const [red, blue] = ['red', 'blue'].map((colour) => configMap('theme', { colour }));
const THEME = { 'ConfigMap/theme': 'update' };
const PLUGIN = { source: { plugin: { name: 'keelson' } } };
const LIVE = ['diff', 'review --cluster'];

const beside = (first, second = first, settings = {}) => ({
  a: keelsonApp([red, ...first], settings),
  b: { 'app/all.yaml': [blue, ...second] },
  application: [],
});
const once = (manifest) => annotated(manifest, { 'keelson/create-once': 'true' });
const ignoring = (manifest, pointers) => annotated(manifest, { 'keelson/ignore': pointers });
const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });
const rotate = (name) => ({ object: `Secret/${name}`, patch: { stringData: { token: 'chosen by hand' } } });
const find = (objects, name) => objects.find(({ metadata }) => metadata.name === name);

const ROUTES = widgetDefinition({
  routes: {
    type: 'array',
    items: { type: 'object', properties: { host: { type: 'string' }, weight: { type: 'integer' } } },
  },
});
const routing = (host) => widget('edge', { routes: [{ host, weight: 1 }] });

const guarded = (first, second, risk) => ({
  ...beside(first, second, { argocd: { project: 'guarded' } }),
  lock: ['app'],
  ask: [],
  expect: { result: 'Failed', status: 'Unknown' },
  check: ({ syncs }) => assert.match(syncs[0].message, risk),
});
const BRACES = '{{{ fail "x" }} `{{';
const LOSS = 'PersistentVolumeClaim $NAME/uploads: blocking risk data-loss';

export default [
  {
    name: 'what is left to others stays theirs, in stringData too',
    ...beside(
      [
        once(secret('admin', { token: 'first value' })),
        ignoring(secret('api', { token: 'first value', user: 'ann' }), '/data/token'),
        ignoring(deployment('web'), '/spec/replicas'),
      ],
      [
        once(secret('admin', { token: 'second value' })),
        ignoring(secret('api', { token: 'first value', user: 'bob' }), '/data/token'),
        ignoring(deployment('web'), '/spec/replicas'),
      ],
    ),
    drift: [rotate('admin'), rotate('api'), { object: 'Deployment/web', patch: { spec: { replicas: 9 } } }],
    expect: { objects: { ...THEME, 'Secret/api': 'update' } },
    check: ({ after }) => assert.is(atob(find(after, 'api').data.token), 'chosen by hand'),
  },
  {
    name: 'without the plugin, stringData overrides ignored data',
    a: {
      'argocd/app.yaml': application({
        syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
        ignoreDifferences: [
          { kind: 'Secret', jsonPointers: ['/data'] },
          { kind: 'Secret', name: 'api', jsonPointers: ['/stringData'] },
        ],
      }),
      'app/theme.yaml': red,
      'app/secrets.yaml': ['admin', 'api'].map((name) => secret(name, { token: 'first value' })),
    },
    drift: [rotate('admin'), rotate('api')],
    b: { 'app/theme.yaml': blue },
    ask: LIVE,
    expect: { objects: { ...THEME, 'Secret/admin': 'update' } },
  },
  {
    name: "a sync option reaches a create-once object, and the user's annotation stays",
    ...beside(
      [annotated(once(claim('uploads')), { owner: 'shop' })],
      [withOptions(annotated(once(claim('uploads')), { owner: 'shop', added: 'later' }), 'Prune=false')],
    ),
    drift: [{ object: 'PersistentVolumeClaim/uploads', patch: { metadata: { annotations: { owner: 'sales' } } } }],
    expect: { objects: { ...THEME, 'PersistentVolumeClaim/uploads': 'update' } },
    check({ after }) {
      const { owner, added, 'argocd.argoproj.io/sync-options': options } = find(after, 'uploads').metadata.annotations;
      assert.equal([owner, added, options], ['sales', undefined, 'Prune=false']);
    },
  },
  {
    name: "an ignored field in a custom resource's list holds back its neighbour",
    existing: [ROUTES],
    a: {
      'argocd/app.yaml': application({
        ...PLUGIN,
        syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
        ignoreDifferences: [{ group: '*', kind: 'Widget', jsonPointers: ['/spec/routes/0/weight'] }],
      }),
      ...keelsonApp([routing('a.example.com')]),
    },
    b: { 'app/all.yaml': routing('b.example.com') },
    expect: { status: 'OutOfSync' },
  },
  {
    name: "a partial object leaves its owner's instance label",
    settings: { 'application.resourceTrackingMethod': 'label' },
    existing: [
      configMap('shared', { theirs: 'x' }, { metadata: { labels: { 'app.kubernetes.io/instance': 'operator' } } }),
    ],
    ...beside([], [annotated(configMap('shared', { ours: 'y' }), { 'keelson/partial': 'true' })]),
    expect: { objects: { ...THEME, 'ConfigMap/shared': 'update' } },
    check: ({ after }) =>
      assert.equal(find(after, 'shared').metadata.labels, { 'app.kubernetes.io/instance': 'operator' }),
  },
  {
    name: 'an automatic sync runs its hooks, in a repository that is not registered',
    ...beside([hook(configMap('note'), 'PreSync')]),
    application: ['--auto-sync'],
    registered: false,
    expect: { objects: { ...THEME, 'ConfigMap/note': 'recreate' } },
  },
  {
    name: 'an automatic sync empties an app that allows it',
    a: keelsonApp([red], { allowEmpty: true }),
    b: keelsonApp([red], { allowEmpty: true, components: { all: { manifests: ['all.yaml'], enabled: false } } }),
    application: ['--auto-sync'],
    expect: { objects: { 'ConfigMap/theme': 'delete' } },
  },
  {
    name: "an ApplicationSet yields each environment's Application, and users' braces stay text",
    existing: [object('v1', 'Namespace', '$NAME-west')],
    a: {
      'templates/note/values.schema.yaml': {
        type: 'object',
        properties: { data: { type: 'object', additionalProperties: { type: 'string' } } },
      },
      'templates/note/note.yaml.hbs':
        'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: note\ndata: {{values.data}}\n',
      'overrides/size.yaml': { note: { data: { size: 'small' } } },
      'app/web.yaml': ignoring(deployment('web'), '/spec/replicas'),
      'app/keelson.yaml': {
        version: 1,
        name: '$NAME',
        namespace: '$NAME',
        components: {
          note: { template: '../templates/note', values: { data: { region: 'east' } } },
          web: { manifests: ['web.yaml'] },
        },
        environments: {
          east: {},
          west: {
            namespace: '$NAME-west',
            components: { web: { enabled: false }, note: { values: { data: { region: 'west' } } } },
          },
        },
      },
    },
    b: { 'overrides/size.yaml': { note: { data: { size: 'large' } } } },
    drift: [{ object: 'Deployment/web', patch: { spec: { replicas: 9 } } }],
    application: ['--values', 'overrides/size.yaml', '--set', `note.data.text=${BRACES}`, '--set', 'note.data.on=no'],
    ask: ['review --cluster', 'review --offline'],
    expect: { objects: { 'ConfigMap/note': 'update', 'ConfigMap/$NAME-west/note': 'update' } },
    check({ after }) {
      const notes = after.filter(({ metadata }) => metadata.name === 'note').map(({ data }) => data);
      assert.equal(
        notes.sort((a, b) => a.region.localeCompare(b.region)),
        ['east', 'west'].map((region) => ({ region, size: 'large', text: BRACES, on: 'no' })),
      );
    },
  },
  {
    name: 'a render that fails prunes nothing',
    ...beside([deployment('web')], [deployment('web', { imagePullPolicy: 'Sometimes' })]),
    expect: { result: 'Failed', status: 'Unknown' },
    check: ({ syncs }) => assert.match(syncs[0].message, 'imagePullPolicy'),
  },
  {
    name: 'the guard stops a claim that becomes a hook',
    ...guarded([claim('uploads')], [hook(claim('uploads'), 'PreSync')], LOSS),
  },
  {
    name: 'the guard stops a forced claim that did not change',
    ...guarded([withOptions(claim('uploads'), 'Force=true,Replace=true')], undefined, LOSS),
  },
  {
    name: 'a chart and a kustomization are components',
    a: {
      ...keelsonApp([red], { components: { page: { helm: { chart: './page' } }, theme: { kustomize: './theme' } } }),
      'app/page/Chart.yaml': { apiVersion: 'v2', name: 'page', version: '0.1.0' },
      'app/page/values.yaml': { title: 'Shop' },
      'app/page/templates/page.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: page}\ndata: {{ toJson .Values }}\n',
      'app/theme/kustomization.yaml': { resources: ['theme.yaml'] },
      'app/theme/theme.yaml': red,
    },
    b: { 'app/page/values.yaml': { title: 'Store' }, 'app/theme/theme.yaml': blue },
    application: [],
    expect: { objects: { ...THEME, 'ConfigMap/page': 'update' } },
  },
  {
    name: 'a partial object has nothing to amend',
    ...beside(
      [],
      [
        annotated(object('apps/v1', 'Deployment', 'theirs', { spec: { replicas: 3 } }), {
          'keelson/partial': 'true',
        }),
      ],
    ),
    offlineWarns: 'missing-object',
    expect: { result: 'Failed', objects: THEME, status: 'OutOfSync' },
  },
  {
    name: 'an environment that leaves the ApplicationSet keeps its objects',
    existing: [object('v1', 'Namespace', '$NAME-west')],
    a: keelsonApp([claim('uploads')], { environments: { east: {}, west: { namespace: '$NAME-west' } } }),
    b: keelsonApp([claim('uploads')], { environments: { east: {} } }),
    application: [],
    ask: ['review --cluster', 'review --offline'],
    check: ({ after }) => assert.is(after.filter(({ kind }) => kind === 'PersistentVolumeClaim').length, 2),
  },
];
