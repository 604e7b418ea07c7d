// The cases that need a controller, which the real Argo CD of test/e2e/argocd lacks, and those of its settings.
import { test } from 'uvu';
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
  widget,
  widgetDefinition,
  withOptions,
} from '../../scripts/differential/argocd/manifests.ts';
import { diff } from '../../src/index.ts';
import { scratch } from '../support/scratch.js';

const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });
const inShop = (it) => ({ ...it, metadata: { namespace: 'shop', ...it.metadata } });
const tracked = (it) => annotated(it, { 'argocd.argoproj.io/tracking-id': `web:/${it.kind}:shop/${it.metadata.name}` });
const wave = (it, number) => annotated(it, { 'argocd.argoproj.io/sync-wave': String(number) });
const settings = (data, name = 'argocd-cm') => configMap(name, data, { metadata: { namespace: 'argocd' } });
const app = (spec, metadata) =>
  application({ destination: { namespace: 'shop' }, ...spec }, { name: 'web', ...metadata });

function run(desired, live = [], { files, ...options } = {}) {
  const cwd = scratch({ 'desired.json': list(desired), 'live.json': list([app(), ...live].map(inShop)), ...files });
  return diff({ cwd, path: 'desired.json', live: 'live.json', app: 'web', namespace: 'shop', ...options });
}

const fromKey = (key) => ({ env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'theme', key } } }] });
const fromSecret = { envFrom: [{ secretRef: { name: 'db' } }] };
const external = object('external-secrets.io/v1', 'ExternalSecret', 'vault', { spec: { target: { name: 'db' } } });
const mounting = deployment(
  'api',
  {},
  { spec: { template: { spec: { volumes: [{ name: 'a', persistentVolumeClaim: { claimName: 'data' } }] } } } },
);
const autoscaler = (minReplicas) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'api', {
    spec: { minReplicas, maxReplicas: 9, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'api' } },
  });
const route = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'api', { spec: { parentRefs: [{ name: 'edge' }] } });
const expiring = job('seed', {}, { spec: { ttlSecondsAfterFinished: 60 } });
const aggregated = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'all', {
  aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: 'all' } }] },
  rules: [],
});
const kept = tracked(withOptions(configMap('old'), 'Prune=false'));

const step = { type: 'object', properties: { retries: { type: 'integer', default: 3 } } };
const widgets = JSON.parse(
  JSON.stringify([
    widgetDefinition({ steps: { type: 'array', items: step } }),
    widget('it', { steps: [{ retries: null }] }),
  ]).replaceAll('$NAME', 'shop'),
);

const WAITS = 'sync-waits';
const STAYS = 'stays-out-of-sync';

for (const [title, desired, live, expected] of [
  [
    'a hook reads a key that the sync adds later',
    [hook(job('seed', fromKey('size')), 'PreSync'), configMap('theme', { size: '1' })],
    [configMap('theme')],
    [WAITS],
  ],
  [
    'a hook reads a key that is live',
    [hook(job('seed', fromKey('colour')), 'PreSync'), configMap('theme')],
    [configMap('theme')],
    [],
  ],
  [
    'a hook reads the Secret of a later ExternalSecret',
    [hook(job('seed', fromSecret), 'PreSync'), external],
    [],
    [WAITS],
  ],
  ['that ExternalSecret is live', [hook(job('seed', fromSecret), 'PreSync'), external], [external], []],
  ['a PostSync hook comes after every wave', [hook(job('seed', fromSecret), 'PostSync'), wave(external, 9)], [], []],
  [
    'a test hook does not run',
    [annotated(job('seed', fromSecret), { 'helm.sh/hook': 'test' }), wave(external, 9)],
    [],
    [],
  ],
  [
    'a workload without replicas needs nothing',
    [deployment('api', fromSecret, { spec: { replicas: 0 } }), wave(external, 1)],
    [],
    [],
  ],
  [
    'an autoscaler comes before its target',
    [autoscaler(1), wave(deployment('api'), 1)],
    [],
    [WAITS, 'replicas-autoscaled'],
  ],
  [
    'a paused Deployment holds up a wave',
    [deployment('api', {}, { spec: { paused: true } }), wave(configMap('theme'), 1)],
    [],
    [WAITS],
  ],
  [
    'the last wave is not waited for',
    [wave(deployment('api', {}, { spec: { paused: true } }), 1), configMap('theme')],
    [],
    [],
  ],
  ['a pruned claim is still mounted', [mounting], [tracked(claim('data'))], [WAITS]],
  ['replicas lie outside the range of an autoscaler', [deployment('api'), autoscaler(3)], [], [STAYS]],
  ['replicas lie inside it', [deployment('api'), autoscaler(2)], [], ['replicas-autoscaled']],
  ['a null in a list gives way to a default', widgets, [], [STAYS]],
  ['a Job expires', [expiring], [], [STAYS]],
  ['a hook expires', [hook(expiring, 'Sync')], [], []],
  ['a route without its CRD is applied server-side', [withOptions(route, 'ServerSideApply=true')], [], [STAYS]],
  [
    'every diff is server-side',
    [withOptions(route, 'ServerSideApply=true')],
    [settings({ 'controller.diff.server.side': 'true' }, 'argocd-cmd-params-cm')],
    [],
  ],
  [
    'aggregated roles are ignored',
    [aggregated],
    [settings({ 'resource.compareoptions': 'ignoreAggregatedRoles: true' })],
    [],
  ],
  [
    'the older key ignores their rules',
    [aggregated],
    [settings({ 'resource.customizations': '"*/ClusterRole": {ignoreDifferences: "jsonPointers: [/rules]"}' })],
    [],
  ],
  ['the rule is skipped', [annotated(aggregated, { 'keelson/skip-rules': STAYS })], [], []],
  ['an object is left behind', [], [kept], [STAYS]],
  [
    'it is marked as extraneous',
    [],
    [annotated(kept, { 'argocd.argoproj.io/compare-options': 'IgnoreExtraneous' })],
    [],
  ],
]) {
  test(title, async () => {
    const { findings } = await run(desired, live);
    assert.equal(
      findings.map(({ rule }) => rule),
      expected,
    );
  });
}

test('an unknown field stays an error where it stands for a required one, or is applied server-side', async () => {
  const actionOf = async (it) => (await run([it])).changes[0].action;
  assert.is(await actionOf(deployment('api', { workdir: '/' })), 'create');
  assert.is(await actionOf(deployment('api', { image: null, imgae: 'api:1' })), 'rejected');
  assert.is(await actionOf(withOptions(deployment('api', { workdir: '/' }), 'ServerSideApply=true')), 'rejected');
});

test("the repository file's settings count unless the cluster has its own, and a malformed one is named", async () => {
  const prod = { roots: [{ path: '.' }], settings: { 'resource.exclusions': '[{kinds: [ConfigMap]}]' } };
  const files = { 'keelson.repo.yaml': { version: 1, instances: { prod } } };
  assert.is((await run([configMap('theme')], [], { files })).changes[0].action, 'kept');
  const { changes, skipped } = await run([configMap('theme')], [settings({ 'resource.exclusions': 'kinds: [' })], {
    files,
  });
  assert.is(changes[0].action, 'create');
  assert.equal(skipped, [{ reason: "Argo CD's setting resource.exclusions is malformed, and was left out" }]);
});

function diffFolder(spec, files, options) {
  const cwd = scratch({ 'live.json': app(spec), ...files });
  return diff({ cwd, path: 'app', live: 'live.json', app: 'web', ...options });
}

test('a folder whose Application has a source elsewhere is read as it is, and that is said', async () => {
  const sources = [
    { repoURL: 'https://git.example.com/shop', path: 'app' },
    { repoURL: 'https://git.example.com/other', path: 'base' },
  ];
  const { changes, skipped } = await diffFolder({ sources }, { 'app/theme.json': configMap('theme') });
  assert.is(changes.length, 1);
  assert.match(skipped[0].reason, 'it was read as it is, and not as the Application web renders it');
});

test("flags outrank an Application's parameters, which cannot name a file outside the repository", async () => {
  const files = {
    'app/keelson.yaml': { version: 1, components: { page: { template: './page' } } },
    'app/page/values.schema.yaml': { type: 'object', properties: { a: { type: 'string' }, b: { type: 'string' } } },
    'app/page/page.yaml.hbs':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: page}\ndata:\n  a: {{values.a}}\n  b: {{values.b}}\n',
    'app/more.yaml': { page: { a: 'file', b: 'file' } },
  };
  const naming = (file) => ({
    source: { plugin: { name: 'keelson', parameters: [{ name: 'values', string: file }] } },
  });
  const { changes } = await diffFolder(naming('more.yaml'), files, { set: ['page.b=flag'] });
  assert.equal(changes[0].content.data, { a: 'file', b: 'flag' });
  assert.match(await diffFolder(naming('../../more.yaml'), files).catch(String), 'outside the repository');
});

test('the prune of an extraneous object says when it starts no automatic sync', async () => {
  const extra = annotated(tracked(configMap('old')), { 'argocd.argoproj.io/compare-options': 'IgnoreExtraneous' });
  const notesFor = async (colour) => {
    const live = [app({ syncPolicy: { automated: { prune: true } } }), extra, tracked(configMap('theme'))];
    const files = { 'live.json': list(live.map(inShop)) };
    const { changes } = await run([configMap('theme', { colour })], [], { files });
    return changes.find(({ action }) => action === 'delete').notes;
  };
  assert.match((await notesFor('red'))[0], 'it starts no automatic sync');
  assert.is(await notesFor('blue'), undefined);
});

test.run();
