// Edits that change no stored object, or that no render shows.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { deployment } from '../../scripts/differential/argocd/manifests.ts';
import { jsonMerge } from '../../src/util/json.ts';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, reasonsOf, reviewChange, reviewOf, runIn, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { leakIn, MARK } from '../support/secrets.js';

const test = suiteNeeding('edits without an effect', 'helm', 'kustomize');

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

test('hooks that share a generateName are told apart', async () => {
  const hooks = (...values) => ({
    'web/b.json': {
      apiVersion: 'v1',
      kind: 'List',
      items: values.map((value, at) => {
        const annotations = { 'argocd.argoproj.io/hook': at === 0 ? 'PostSync' : 'PreSync' };
        return object('v1', 'ConfigMap', { name: undefined, generateName: 'db-', annotations }, { data: { value } });
      }),
    },
  });
  const shown = async (change) =>
    (await reviewChange({ ...WEB, ...hooks('a', 'b') }, change)).apps[0].changes
      .filter(({ action }) => action !== 'unchanged')
      .map(({ reason, fields }) => [/PostSync|PreSync|stops running/.exec(reason)[0], ...fields.map(({ to }) => to)]);
  assert.equal(await shown(hooks('new', 'b')), [['PostSync', 'new']]);
  assert.equal(await shown(hooks('a')), [['stops running']]);
});

test("a field that has slipped out of a List's item is a warning", async () => {
  const list = { apiVersion: 'v1', kind: 'List', items: [object('v1', 'ConfigMap')], data: { a: 'b' } };
  assert.match((await reviewChange(WEB, { 'web/b.json': list })).apps[0].findings[0].message, 'this field is dropped');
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

test('that note stays beside an edit that counts', async () => {
  const secret = (stringData) => ({ 'web/b.json': object('v1', 'Secret', {}, { stringData }) });
  const review = await reviewChange({ ...WEB, ...secret({ a: 'a', old: MARK }) }, secret({ a: 'b' }));
  assert.equal(pathsOf(review, 'b'), ['data.a']);
  assert.equal(changeOf(review, 'b').notes, ['its manifest changes stringData.old, which by itself updates nothing']);
});

test('an ignored image is a note beside another edit of its container, and a new port is none', async () => {
  const ignoreDifferences = [
    { group: 'apps', kind: 'Deployment', jqPathExpressions: ['.spec.template.spec.containers[].image'] },
  ];
  const syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] };
  const files = {
    'web.json': application('web', { path: 'web' }, { ignoreDifferences, syncPolicy }),
    'web/b.json': deployment('b'),
  };
  const edited = deployment('b', { image: 'shop:2', env: [{ name: 'A', value: 'a' }], ports: [{ containerPort: 80 }] });
  assert.equal(changeOf(await reviewChange(files, { 'web/b.json': edited }), 'b').notes, [
    'its manifest changes spec.template.spec.containers[name=main].image, which by itself updates nothing',
  ]);
});

test('a list of clusters is idle beside an edit to a set that reads none', async () => {
  const files = (env) => ({
    ...WEB,
    ...set({ list: { elements: [{ env }] } }),
    'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'web.json' }], clusters: 'clusters.yaml' } } },
    'clusters.yaml': `- {name: east, server: "https://east", labels: {env: ${env}}}\n`,
  });
  assert.equal((await reviewChange(files('a'), files('b'))).idleFiles, ['clusters.yaml']);
});

test('a renamed set shows what else changes in it', async () => {
  const generator = { list: { elements: [{ env: 'dev' }] } };
  const { 'web.json': renamed } = set(generator, { syncPolicy: { applicationsSync: 'create-only' } });
  const review = await reviewChange(
    { ...WEB, ...set(generator) },
    { 'web.json': { ...renamed, metadata: { ...renamed.metadata, name: 'shop' } } },
  );
  assert.equal(pathsOf(review, 'shop'), ['spec.syncPolicy']);
});

test('a hand-applied Application that is renamed shows what else changes in it', async () => {
  const renamed = application('shop', { path: 'web' }, { syncPolicy: { automated: { prune: true } } });
  assert.equal(pathsOf(await reviewChange(WEB, { 'web.json': renamed }), 'shop'), ['spec.syncPolicy']);
});

test('an app that needs no assumed cluster is not dropped for its missing path', async () => {
  const { 'web.json': both } = set({ list: { elements: [{ name: 'gone' }] } });
  both.spec.generators.push({ clusters: {} });
  both.spec.template = { metadata: { name: '{{name}}' }, spec: application('', { path: '{{name}}' }).spec };
  const { report } = await runIn(branchOf({ ...WEB, 'web.json': both, 'other/a.yaml': configMap('a') }), 'apps');
  assert.ok(report.apps.some(({ name }) => name === 'gone'));
  both.spec.template.spec = application('', { path: '{{name}}{{values.below}}' }).spec;
  both.spec.generators[1] = { clusters: { values: { below: '' } } };
  assert.match(
    (await runIn(branchOf({ ...WEB, 'web.json': both }), 'apps')).stdout,
    'the source of gone needs a parameter',
  );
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
  const errorsIn = async (change, base = pod('a')) =>
    (await reviewChange({ ...WEB, ...base }, change)).apps[0].findings.filter((it) => !it.inBase).map((it) => it.field);
  assert.equal(await errorsIn(pod('b', 'a')), ['spec.containers[0].imagePullPolicy']);
  assert.equal(await errorsIn(pod('renamed')), []);

  const withPorts = (...names) => {
    const ports = names.map((name, at) => ({ name, containerPort: 80 + at, protocol: 'tcp' }));
    return { 'web/b.json': object('v1', 'Pod', {}, { spec: { containers: [{ name: 'a', image: 'a', ports }] } }) };
  };
  const second = ['spec.containers[0].ports[1].protocol'];
  assert.equal(await errorsIn(withPorts('a', 'b'), withPorts('a')), second);
  assert.equal(await errorsIn(withPorts('', ''), withPorts('')), second);
  assert.equal(await errorsIn(withPorts(''), withPorts('', '')), []);
});

const claim = (storage, more, labels) => ({
  'web/b.json': object(
    'v1',
    'PersistentVolumeClaim',
    { labels },
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...more } },
  ),
});

test('a claim of the base may grow, and not shrink', async () => {
  const files = { ...WEB, ...claim('10Gi') };
  assert.match(changeOf(await reviewChange(files, claim('1Gi')), 'b').reason, 'a claim cannot shrink');
  assert.is(changeOf(await reviewChange(files, claim('20Gi')), 'b').action, 'update');
});

test('a value for a field that the cluster has chosen is named', async () => {
  const service = (more) => ({
    'web/b.json': object('v1', 'Service', {}, { spec: { ports: [{ port: 80 }], ...more } }),
  });
  for (const [files, change, expected] of [
    [claim('1Gi'), claim('1Gi', { volumeName: 'restored' }), /^spec.volumeName is now set/],
    [claim('1Gi'), claim('1Gi', { storageClassName: 'default' }), /^spec.storageClassName is now set/],
    [service(), service({ clusterIP: '10.0.0.7' }), /^spec.clusterIP is now set/],
    [service(), service({ ipFamilies: ['IPv4'] }), /^$/],
  ])
    assert.match(reasonsOf(await reviewChange({ ...WEB, ...files }, change)), expected);
  const ignoreDifferences = [{ kind: 'Service', jsonPointers: ['/spec/clusterIP'] }];
  for (const [syncOptions, expected] of [
    [[], /^spec.clusterIP is now set/],
    [['RespectIgnoreDifferences=true'], /^$/],
  ]) {
    const app = application('web', { path: 'web' }, { ignoreDifferences, syncPolicy: { syncOptions } });
    const review = await reviewChange({ ...service(), 'web.json': app }, service({ clusterIP: '10.0.0.7' }));
    assert.match(reasonsOf(review), expected);
  }
});

test('an ignored merge key is named', async () => {
  const service = (sessionAffinity) => ({
    'web/b.json': object('v1', 'Service', {}, { spec: { ports: [{ name: 'a', port: 80 }], sessionAffinity } }),
  });
  for (const [field, expected] of [
    ['port', /^spec.ports\[0\].port is ignored, and without that merge key/],
    ['name', /^$/],
  ]) {
    const ignoreDifferences = [{ kind: 'Service', jsonPointers: [`/spec/ports/0/${field}`] }];
    const files = { ...service(), 'web.json': application('web', { path: 'web' }, { ignoreDifferences }) };
    assert.match(reasonsOf(await reviewChange(files, service('ClientIP'))), expected);
  }
});

test('an edit that waits for the next sync is checked as that will write it', async () => {
  const ignoreDifferences = [{ kind: 'PersistentVolumeClaim', jsonPointers: ['/spec/resources'] }];
  const rulesOf = async (storage, ...syncOptions) => {
    const app = application('web', { path: 'web' }, { ignoreDifferences, syncPolicy: { automated: {}, syncOptions } });
    const { apps } = await reviewChange({ ...claim('10Gi'), 'web.json': app }, claim(storage));
    return apps[0].findings.map(({ rule }) => rule);
  };
  assert.equal(await rulesOf('1Gi'), ['next-sync-fails']);
  assert.equal(await rulesOf('20Gi'), []);
  assert.equal(await rulesOf('1Gi', 'RespectIgnoreDifferences=true'), []);
  assert.equal(await rulesOf('1Gi', 'ApplyOutOfSyncOnly=true'), []);
});

test('an immutable edit is named where the object was invalid on the base', async () => {
  const files = { ...WEB, ...claim('1Gi', { storageClassName: 'a' }, { v: 2 }) };
  const review = await reviewChange(files, claim('1Gi', { storageClassName: 'b' }, { v: '2' }));
  assert.is(changeOf(review, 'b').action, 'create');
  assert.match(reasonsOf(review), /taken not to exist; if it does, it is rejected: .*storageClassName/);
});

test('an ignored edit is noted against live state too', async () => {
  const ignoreDifferences = [{ kind: 'ConfigMap', jsonPointers: ['/data'] }];
  const syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] };
  const files = { ...WEB, 'web.json': application('web', { path: 'web' }, { ignoreDifferences, syncPolicy }) };
  const live = scratch({ 'live.yaml': configMap('a').replace('name: a', 'name: a\n  namespace: shop') });
  const review = await reviewChange(files, { 'web/a.yaml': configMap('a', 'new') }, '--live', join(live, 'live.yaml'));
  assert.match(changeOf(review, 'a').notes.join(), 'data.key, which by itself updates nothing');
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

test('a hand-applied ApplicationSet that moves, is replaced or gains an app hides no edit', async () => {
  const [[file, first]] = Object.entries(
    set({ list: { elements: [{ env: 'a' }] } }, { syncPolicy: { preserveResourcesOnDeletion: true } }),
  );
  const edited = (patch) => jsonMerge(first, patch);
  const reviewed = (change, base = first) => reviewChange({ ...WEB, [file]: base }, change);

  const moved = await reviewed({
    [file]: null,
    'moved.json': edited({ spec: { syncPolicy: { applicationsSync: 'create-only' } } }),
  });
  assert.equal(pathsOf(moved, 'web'), ['spec.syncPolicy.applicationsSync']);
  const renamed = await reviewed({ [file]: edited({ metadata: { name: 'other' } }) });
  assert.match(renamed.summary.join(), 'create ApplicationSet/other');
  assert.match(
    (await reviewed({ [file]: WEB['web.json'] })).stdout,
    'deletes its Application, which is then made again',
  );

  const withApps = (...envs) => ({
    generators: [{ list: { elements: envs.map((env) => ({ env })) } }],
    template: { metadata: { name: '{{env}}' } },
  });
  const grown = edited({ spec: { ...withApps('a', 'b'), templatePatch: '{}' } });
  assert.equal(pathsOf(await reviewed({ [file]: grown }, edited({ spec: withApps('a') })), 'web'), [
    'spec.templatePatch',
  ]);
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
  const among = (env) =>
    set({ clusters: { selector: { matchExpressions: [{ key: 'env', operator: 'In', values: [env] }] } } });
  assert.is(changeOf(await reviewChange({ ...WEB, ...among('dev') }, among('prod')), 'web').fields[0].to, 'prod');
  const patched = set(
    { clusters: {} },
    { goTemplate: true, templatePatch: '{{ if eq .name "prod" }}spec: {}{{ end }}' },
  );
  const forProd = await reviewChange({ ...WEB, ...set({ clusters: {} }, { goTemplate: true }) }, patched);
  assert.match(JSON.stringify(forProd.apps), 'spec.templatePatch');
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

test("one generator's file does not excuse another", async () => {
  const git = { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/*.yaml' }] };
  for (const generator of [{ git }, { matrix: { generators: [{ list: { elements: [{ a: 'b' }] } }, { git }] } }]) {
    const files = { ...WEB, ...set(generator), 'envs/a.yaml': 'env: a', 'envs/b.yaml': 'env: b' };
    files['web.json'].spec.template.metadata.name = '{{path.filenameNormalized}}';
    const { idleFiles } = await reviewChange(files, { 'envs/a.yaml': 'env: a\nevn: c', 'envs/b.yaml': 'env: d' });
    assert.equal(idleFiles, ['envs/a.yaml']);
  }
});

test("a new file with the keys of a generator's is not reviewed where that does not look", async () => {
  const git = { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/*/config.yaml' }] };
  const files = { ...WEB, ...set({ git }), 'envs/a/config.yaml': 'env: a' };
  const review = await reviewChange(files, { 'envs/b.yaml': 'env: b', 'envs/owners.yaml': 'team: b' });
  assert.equal(unreviewedIn(review), ['envs/b.yaml']);
});

test('a new file that the selector drops is named beside an edit that counts', async () => {
  const git = { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/*.yaml' }] };
  const files = {
    ...WEB,
    ...set({ git, selector: { matchLabels: { live: 'sure' } } }),
    'envs/a.yaml': 'env: a\nlive: sure',
  };
  const { idleFiles } = await reviewChange(files, { 'envs/a.yaml': 'env: b\nlive: sure', 'envs/b.yaml': 'life: sure' });
  assert.equal(idleFiles, ['envs/b.yaml']);
});

test('an address that may be this repository is named when its folder is edited', async () => {
  const assumedFor = async (repoURL) => {
    const files = { ...WEB, 'prod.json': application('prod', { repoURL, path: 'web' }) };
    return (await reviewChange(files, { 'web/a.yaml': configMap('a', 'new') }, '--offline')).assumptions.join('\n');
  };
  assert.match(await assumedFor('ssh://git@ssh.example.com:443/team/gitops.git'), 'list it under repoURLs');
  assert.not.match(await assumedFor('https://git.example.com/team/other.git'), 'repoURLs');
});

test('a move to a revision that is only taken for the branch under review is skipped', async () => {
  const at = (targetRevision) => ({ 'web.json': application('web', { path: 'web', targetRevision }) });
  const reasonsFor = async (from, to) => reasonsOf(await reviewChange({ ...WEB, ...at(from) }, at(to)));
  assert.match(await reasonsFor('HEAD', 'release-2'), 'release-2 was taken for the branch under review');
  assert.is(await reasonsFor('HEAD', 'main'), '');
  const edit = await reviewChange({ ...WEB, ...at('release-2') }, { 'web/a.yaml': configMap('a', 'new') });
  assert.equal(edit.skipped, []);
  assert.ok(edit.assumptions.includes('the checkout stands for the targetRevision release-2'));
});

test('a set whose apps are not known is skipped if its files change, and is otherwise an assumption', async () => {
  const git = { repoURL: URL, revision: 'HEAD', files: [{ path: 'envs/{{name}}/*.yaml' }] };
  const { 'web.json': unknown } = set({
    matrix: { generators: [{ plugin: { configMapRef: { name: 'a' } } }, { git }] },
  });
  unknown.spec.template.spec = application('', { path: '{{folder}}' }).spec;
  const files = { ...WEB, 'set.json': unknown, 'envs/eu/a.yaml': 'tag: 1' };
  for (const content of ['tag: 2', null]) {
    const review = await reviewChange(files, { 'envs/eu/a.yaml': content });
    assert.equal([review.skipped.map((it) => it.object), review.idleFiles], [['ApplicationSet web'], undefined]);
  }
  const other = await reviewChange(files, { 'web/a.yaml': configMap('a', 'new') });
  assert.equal(other.skipped, []);
  assert.match(other.assumptions.join(), 'could not be found: ApplicationSet web');
});

test("a clusters generator that gives nothing without clusters is not hidden by the set's other apps", async () => {
  const { 'web.json': both } = set({ list: { elements: [{ folder: 'web', env: 'a' }] } });
  both.spec.generators.push({ clusters: { values: { a: 'b' } } });
  both.spec.template = { metadata: { name: 'a-{{folder}}' }, spec: application('', { path: '{{folder}}' }).spec };
  const { report } = await runIn(branchOf({ ...WEB, 'web.json': both }), 'apps', 'validate');
  assert.equal(report.apps.map(({ status }) => status).sort(), ['skipped', 'valid']);
});

test('a file that a chart names is not reviewed if no app renders the chart', async () => {
  const files = {
    ...WEB,
    'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'web' }] } } },
    'idle/Chart.yaml': 'name: idle',
    'idle/templates/a.yaml': '{{ .Files.Get "files/a.conf" }}',
  };
  const review = await reviewChange(files, { 'idle/files/a.conf': 'a', 'idle/hack/a.sh': 'a' });
  assert.equal(unreviewedIn(review), ['idle/files/a.conf']);
});

test('apps validate warns of an object that is too large for a client-side apply', async () => {
  const rulesUnder = async (syncOptions) => {
    const web = application('web', { path: 'web' }, { syncPolicy: { syncOptions } });
    const repo = branchOf({ 'web.json': web, 'web/a.yaml': configMap('a', 'a'.repeat(300_000)) });
    return (await runIn(repo, 'apps', 'validate')).report.findings.map(({ rule }) => rule);
  };
  assert.equal([await rulesUnder([]), await rulesUnder(['ServerSideApply=true'])], [['annotations-size'], []]);
});

test('a directory that is too large for Argo CD is a warning', async () => {
  const padded = (name) => `${configMap(name)}${`# ${'a'.repeat(1000)}\n`.repeat(5100)}`;
  const messagesOf = async (change) =>
    (await reviewChange(WEB, change)).apps[0].findings.map((it) => it.message).join();
  assert.is(await messagesOf({ 'web/b.yaml': padded('b') }), '');
  assert.match(await messagesOf({ 'web/b.yaml': padded('b'), 'web/c.yaml': padded('c') }), 'more than 10 MB');
});

test('a copied Application that keeps its name is named', async () => {
  const review = await reviewChange(WEB, {
    'web2.json': application('web', { path: 'b' }),
    'b/b.yaml': configMap('b'),
  });
  assert.match(reasonsOf(review), 'the Application web is also in web.json');
});

test("a source's version of kustomize is shown", async () => {
  const files = { ...WEB, 'web/kustomization.yaml': 'resources: [a.yaml]' };
  const review = await reviewChange(files, {
    'web.json': application('web', { path: 'web', kustomize: { version: 'v5' } }),
  });
  assert.equal(pathsOf(review, 'web'), ['spec.source.kustomize']);
});

test('a set whose apps are not known shows its metadata, and is named when it is removed', async () => {
  const { 'web.json': unknown } = set({ plugin: { configMapRef: { name: 'a' } } });
  const files = { ...WEB, 'set.json': unknown };
  const moved = await reviewChange(files, {
    'set.json': { ...unknown, metadata: { name: 'web', namespace: 'argcod' } },
  });
  assert.equal(pathsOf(moved, 'web'), ['metadata.namespace']);
  assert.match(reasonsOf(await reviewChange(files, { 'set.json': null })), 'the change removes it');
});

test("an edit to a set's generator is shown beside an edit to its app", async () => {
  const list = (more) => set({ list: { elements: [{ env: 'dev', ...more }] } });
  const review = await reviewChange(
    { ...WEB, ...list() },
    { ...list({ a: 'b' }), 'web/a.yaml': configMap('a', 'new') },
  );
  assert.equal(review.summary, ['web: update ConfigMap/a', 'web.json: update ApplicationSet/web']);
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
  const moved = { 'operator.json': null, 'crds.json': application('crds', { path: 'next' }) };
  assert.match((await reviewChange(files, moved)).stdout, 'does not serve a.test/v1');
  assert.match((await reviewChange(files, operator('off'))).stdout, 'does not serve a.test/v1');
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
    const review = await reviewChange(files, { 'envs/a.conf': 'a: 2', 'envs/b.ini': 'a: 2' }, '--offline');
    assert.equal(unreviewedIn(review), ['envs/a.conf']);
  }
});

test('a skipped app is named when a base, a library or the target of a link changes', async () => {
  const plugin = application('web', { path: 'web', plugin: { name: 'vault' } });
  const { source, ...spec } = plugin.spec;
  const hydrated = { ...plugin, spec: { ...spec, sourceHydrator: { drySource: source } } };
  const chart = (name, dependencies) => ({ apiVersion: 'v2', name, version: '1.0.0', dependencies });
  const files = { 'lib/templates/a.yaml': configMap('a'), 'lib/Chart.yaml': chart('lib') };
  const base = { 'base/kustomization.yaml': 'resources: [../lib/templates/a.yaml]' };
  for (const [app, more, links = {}] of [
    [plugin, { ...base, 'web/prod/kustomization.yaml': 'resources: [../../base]' }],
    [hydrated, { ...base, 'web/kustomization.yaml': 'resources: [../base]' }],
    [
      application('web', { path: 'web', helm: { valueFiles: ['secrets://a.yaml'] } }),
      { 'web/Chart.yaml': chart('web', [{ name: 'lib', version: '1.0.0', repository: 'file://../lib' }]) },
    ],
    [plugin, { 'web/a.txt': '' }, { a: 'a', b: '.', c: '../lib' }],
  ]) {
    const repo = branchOf({ ...files, ...more, 'web.json': app, 'lib.json': application('lib', { path: 'lib' }) });
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(repo.path, 'web', name));
    repo.git('add', '.');
    repo.git('commit', '--allow-empty', '-m', 'links');
    repo.git('branch', '-f', 'main');
    repo.write({ 'other.txt': '' });
    assert.equal((await reviewOf(repo)).skipped, []);
    repo.write({ 'lib/templates/a.yaml': configMap('a', 'new') });
    assert.equal(
      (await reviewOf(repo)).skipped.map(({ object }) => object),
      ['web'],
    );
  }
});

test("a skipped app does not show its library's values", async () => {
  const dependencies = [{ name: 'lib', version: '1.0.0', repository: 'file://../lib' }];
  const files = {
    'web.json': application('web', { path: 'web', plugin: { name: 'vault' } }),
    'web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0', dependencies },
    'lib/Chart.yaml': { apiVersion: 'v2', name: 'lib', version: '1.0.0' },
    'lib/values.yaml': 'seed: a',
  };
  const review = await reviewChange(files, { 'lib/values.yaml': `seed: ${MARK}` });
  assert.equal([unreviewedIn(review), leakIn(review.stdout)], [['lib/values.yaml'], undefined]);

  const { source, ...spec } = application('web', { path: 'lib' }).spec;
  const hydrated = { ...files['web.json'], spec: { ...spec, sourceHydrator: { drySource: source } } };
  const dry = await reviewChange({ ...files, 'web.json': hydrated }, { 'lib/values.yaml': `seed: ${MARK}` });
  assert.equal([unreviewedIn(dry), leakIn(dry.stdout)], [['lib/values.yaml'], undefined]);
});

test('what may go into a Secret is not shown for a set or a skipped app', async () => {
  const matrix = (seed) =>
    set({ matrix: { generators: [{ clusters: {} }, { list: { elements: [{ env: 'a', seed }] } }] } });
  const rotated = await reviewChange({ ...WEB, ...matrix(`${MARK}-old`) }, matrix(`${MARK}-new`));
  assert.equal(pathsOf(rotated, 'web'), ['spec.generators[0].matrix.generators[1].list.elements[0].seed']);
  assert.is(leakIn(rotated.stdout), undefined);

  const plugin = { name: 'vault', env: [{ name: 'LOGINS', value: '../values/logins.yaml' }] };
  const files = { ...WEB, 'web.json': application('web', { path: 'web', plugin }), 'values/logins.yaml': 'a: b' };
  const skipped = await reviewChange(files, { 'values/logins.yaml': `a: ${MARK}` });
  assert.equal([unreviewedIn(skipped), leakIn(skipped.stdout)], [['values/logins.yaml'], undefined]);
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
