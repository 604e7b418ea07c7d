// Edits that change no stored object, or that no render shows.
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, reasonsOf, reviewChange, runIn, URL } from '../support/review.js';
import { leakIn, MARK } from '../support/secrets.js';

const test = suiteNeeding('edits without an effect', 'helm');

const WEB = { 'web.json': application('web', { path: 'web' }), 'web/a.yaml': configMap('a') };
const object = (apiVersion, kind, metadata, rest) => ({
  apiVersion,
  kind,
  metadata: { name: 'b', ...metadata },
  ...rest,
});
const changeOf = ({ apps }, name) => apps.flatMap(({ changes }) => changes).find((it) => it.name === name);
const pathsOf = (review, name) => changeOf(review, name).fields.map(({ path }) => path);
const unreviewedIn = ({ unreviewed }) => unreviewed.map(({ file }) => file);

test('a removed object that Argo CD never prunes is kept', async () => {
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'a', uid: 'a' }];
  for (const [removed, reason] of [
    [object('v1', 'ConfigMap', { annotations: { 'helm.sh/hook': 'pre-upgrade' } }), 'this hook stops running'],
    [object('v1', 'ConfigMap', { ownerReferences }), 'what has an owner'],
    [object('v1', 'Endpoints'), 'this kind'],
    [object('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), 'this kind'],
  ]) {
    const change = changeOf(await reviewChange({ ...WEB, 'web/b.json': removed }, { 'web/b.json': null }), 'b');
    assert.is(change.action, 'kept');
    assert.match(change.reason, reason);
  }
});

test('a new apiVersion is said, and is skipped where it has no schema', async () => {
  const widget = (version, size) => ({ 'web/b.json': object(`a.test/${version}`, 'Widget', {}, { spec: { size } }) });
  for (const size of [1, 2]) {
    const review = await reviewChange({ ...WEB, ...widget('v1', 1) }, widget('v2', size));
    assert.equal(changeOf(review, 'b').notes, ['its manifest changes from a.test/v1 to a.test/v2']);
    assert.match(reasonsOf(review), 'no schema for a.test/v2');
  }
});

test('an edit that leaves the stored object as it is, is a note without values', async () => {
  const secret = (stringData) => ({ 'web/b.json': object('v1', 'Secret', {}, { stringData }) });
  const review = await reviewChange({ ...WEB, ...secret({ a: 'a', old: MARK }) }, secret({ a: 'a' }));
  assert.equal(changeOf(review, 'b').notes, ['its manifest changes stringData.old, which by itself updates nothing']);
  assert.is(changeOf(review, 'a').notes, undefined);
  assert.is(leakIn(review.stdout), undefined);
});

test('an edit behind an API that the cluster may have is not taken for no change', async () => {
  const template = (value) => ({
    'web/templates/b.yaml': `{{ if .Capabilities.APIVersions.Has "a.test/v1" }}\n${configMap('b', value)}{{ end }}`,
  });
  const files = {
    'web.json': WEB['web.json'],
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'web/templates/a.yaml': configMap('a'),
    ...template('old'),
  };
  const assumed = async (change, ...flags) =>
    (await reviewChange(files, change, ...flags)).assumptions.filter((it) => it.startsWith('a chart asks')).join();
  assert.match(await assumed({ ...template('new'), 'web/templates/a.yaml': configMap('a', 'new') }), 'which APIs');
  assert.is(await assumed(template('new'), '--api-versions', 'b.test/v1'), '');

  const asking = (what) => ({ 'web/templates/b.yaml': `{{ if ${what} }}{{ end }}` });
  assert.match(await assumed(asking('has "a.test/v1" .Capabilities.APIVersions')), 'which APIs');
  assert.is(await assumed(asking('.Capabilities.APIVersions.Has "apps/v1"')), '');
  assert.match(await assumed(asking('.Capabilities.KubeVersion.Minor')), "the cluster's version");
  assert.is(await assumed(asking('.Capabilities.KubeVersion.Minor'), '--kube-version', '1.33'), '');
  assert.match((await runIn(branchOf(files), 'apps', 'validate')).report.assumptions.join(), 'which APIs');
});

test('a container that repeats an old error has a new one', async () => {
  const pod = (...names) => {
    const containers = names.map((name) => ({ name, image: 'a', imagePullPolicy: 'Sometimes' }));
    return { 'web/b.json': object('v1', 'Pod', {}, { spec: { containers } }) };
  };
  const { code, apps } = await reviewChange({ ...WEB, ...pod('a') }, pod('a', 'b'));
  assert.equal([code, apps[0].findings.map(({ severity }) => severity).sort()], [3, ['error', 'warning']]);
});

function set(generator, more) {
  const { spec, ...rest } = WEB['web.json'];
  const template = { metadata: { name: 'web', labels: { env: '{{env}}' } }, spec };
  return { 'web.json': { ...rest, kind: 'ApplicationSet', spec: { generators: [generator], template, ...more } } };
}

test("a generated Application's labels are shown and judged", async () => {
  const files = { ...WEB, ...set({ git: { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/a.yaml' }] } }) };
  const review = await reviewChange({ ...files, 'envs/a.yaml': 'env: dev' }, { 'envs/a.yaml': 'env: Team A' });
  assert.equal(pathsOf(review, 'web'), ['metadata.labels.env']);
  assert.is(review.apps[0].findings[0].rule, 'label');
});

test("an Application's annotations are shown without their secrets", async () => {
  const annotations = {
    'argocd.argoproj.io/skip-reconcile': 'true',
    'kubectl.kubernetes.io/last-applied-configuration': `{"seed": "${MARK}"}`,
    link: `https://a:${MARK}@a.test`,
  };
  const review = await reviewChange(WEB, { 'web.json': application('web', { path: 'web' }, { annotations }) });
  assert.is(pathsOf(review, 'web').length, 2);
  assert.is(leakIn(review.stdout), undefined);
});

test('a hand-applied ApplicationSet shows what its apps do not', async () => {
  const list = (env) => ({ list: { elements: [{ env }] } });
  const files = { ...WEB, ...set(list('dev')) };
  const frozen = await reviewChange(files, set(list('dev'), { syncPolicy: { applicationsSync: 'create-only' } }));
  assert.equal(pathsOf(frozen, 'web'), ['spec.syncPolicy']);
  assert.equal((await reviewChange(files, set(list('prod')))).summary, ['web: update Application/web']);

  const clusters = (env) => set({ clusters: { selector: { matchLabels: { env } }, values: { env: 'a' } } });
  const moved = await reviewChange({ ...WEB, ...clusters('dev') }, clusters('prod'));
  assert.equal(pathsOf(moved, 'web'), ['spec.generators[0].clusters.selector.matchLabels.env']);
});

test('a hand-applied definition shows what lies beside its spec', async () => {
  const changed = (it, metadata, rest) => ({
    'web.json': { ...it, metadata: { ...it.metadata, ...metadata }, ...rest },
  });
  const app = WEB['web.json'];
  assert.equal(pathsOf(await reviewChange(WEB, changed(app, { namespace: undefined })), 'web'), ['metadata.namespace']);
  const synced = await reviewChange(WEB, changed(app, {}, { operation: { sync: { prune: true } } }));
  assert.equal(pathsOf(synced, 'web'), ['operation']);

  const apps = set({ list: { elements: [{ env: 'dev' }] } });
  const finalized = changed(apps['web.json'], { finalizers: ['resources-finalizer.argocd.argoproj.io'] });
  assert.equal(pathsOf(await reviewChange({ ...WEB, ...finalized }, apps), 'web'), ['metadata.finalizers[0]']);
});

test("an edit to a generator's file that changes no Application is named", async () => {
  const files = {
    ...WEB,
    ...set({ git: { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/a.yaml' }] } }),
    'envs/a.yaml': 'env: dev',
  };
  assert.equal((await reviewChange(files, { 'envs/a.yaml': 'env: dev\nevn: prod' })).idleFiles, ['envs/a.yaml']);
  assert.is((await reviewChange(files, { 'envs/a.yaml': 'env: prod' })).idleFiles, undefined);
});

function crd(...versions) {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const spec = {
    group: 'a.test',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: versions.map((it) => ({ served: true, storage: true, schema, ...it })),
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { name: 'widgets.a.test' }, { spec });
}

test("a CRD that changes with its app's path reaches the apps that use it", async () => {
  const operator = (path) => ({ 'operator.json': application('operator', { path }) });
  const files = {
    ...WEB,
    ...operator('old'),
    'web/b.json': object('a.test/v1', 'Widget'),
    'old/crd.json': crd({ name: 'v1' }),
    'next/crd.json': crd({ name: 'v2' }, { name: 'v1', served: false, storage: false }),
    'off/crd.json': crd({ name: 'v1', served: false }),
  };
  const next = await reviewChange(files, operator('next'));
  assert.equal(
    next.apps.flatMap(({ findings }) => findings.map(({ rule }) => rule)),
    ['unknown-kind'],
  );
  assert.match(reasonsOf(await reviewChange(files, operator('off'))), 'no schema for a.test/v1');
});

test('a file that a skipped app names is not reviewed', async () => {
  const annotations = { 'argocd.argoproj.io/manifest-generate-paths': '.;/envs/*.conf' };
  for (const [source, more] of [
    [{ helm: { valueFiles: ['secrets://../envs/a.conf'] } }],
    [{ helm: { valueFiles: ['https://a.test/a'], fileParameters: [{ name: 'a', path: '/envs/a.conf' }] } }],
    [{ plugin: { name: 'vault', env: [{ name: 'ARGS', value: '--values=../envs/a.conf -q' }] } }],
    [{ plugin: { name: 'cue' } }, { annotations }],
  ]) {
    const files = {
      'web.json': application('web', { path: 'web', ...source }, more),
      'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'envs/a.conf': 'a: 1',
    };
    const review = await reviewChange(files, { 'envs/a.conf': 'a: 2', 'other/a.conf': 'a: 2' }, '--offline');
    assert.equal(unreviewedIn(review), ['envs/a.conf']);
  }
});

test('values that land beside the listed ones are not reviewed', async () => {
  const helm = { valueFiles: ['/envs/prod/web.yaml'], ignoreMissingValueFiles: true };
  const files = {
    'web.json': application('web', { path: 'web', helm }),
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  };
  const near = ['envs/prod/wbe.yaml', 'envs/production/web.yaml'];
  const change = Object.fromEntries([...near, 'ci/web.yaml'].map((file) => [file, 'a: 1']));
  assert.equal(unreviewedIn(await reviewChange(files, change)), near);
});

test.run();
