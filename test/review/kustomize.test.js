import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { chartServer } from '../support/chart-server.js';
import { gitServer } from '../support/git-server.js';
import { application, branchOf, configMap, reasonsOf, remarksOf, reviewChange, reviewOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { chartYaml } from '../support/tools.js';

const test = suiteNeeding('review of kustomizations', 'kustomize', 'helm', 'curl');

const web = (kustomize) => ({ 'argocd/web.json': application('web', { path: 'web', kustomize }) });
const kustomization = (content) => ({ 'web/kustomization.yaml': content });
const LOCAL = { ...web(), 'web/map.yaml': configMap('web'), ...kustomization({ resources: ['map.yaml'] }) };
const EDIT = { 'web/map.yaml': configMap('web', 'new') };
const withOptions = (options) => ({
  'argocd/cm.json': {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'argocd-cm' },
    data: { 'kustomize.buildOptions': options },
  },
});
const LIFTED = withOptions('--load-restrictor LoadRestrictionsNone --enable-helm');
const base = (value, more = []) => ({
  'app/kustomization.yaml': { resources: ['map.yaml', ...more] },
  'app/map.yaml': configMap('remote', value),
});
const chart = (folder, version = '1.0.0', key = '{{ .Values.key }}') => ({
  [`${folder}Chart.yaml`]: chartYaml('db').replace('1.0.0', version),
  [`${folder}values.yaml`]: 'key: default',
  [`${folder}templates/map.yaml`]: configMap('db', key),
});
const newValues = ({ apps }) =>
  apps.flatMap(({ changes }) => changes.flatMap(({ fields }) => fields.map(({ to }) => to)));

let server, upstream;
test.before(async () => {
  server = await gitServer();
  upstream = server.add('upstream', base('old'), base('new'));
});
test.before.each(() => void (server.requests.length = 0));
const remoteAt = (ref, rest) => kustomization({ resources: ['map.yaml', `${upstream.url}/app?ref=${ref}`], ...rest });

test('build variables are expanded in labels, and in annotations only on request', async () => {
  const edits = {
    commonLabels: { app: '$ARGOCD_APP_NAME' },
    commonAnnotations: { path: '${ARGOCD_APP_SOURCE_PATH}-x' },
  };
  assert.ok(newValues(await reviewChange(LOCAL, web(edits))).includes('${ARGOCD_APP_SOURCE_PATH}-x'));
  const expanded = newValues(await reviewChange(LOCAL, web({ ...edits, commonAnnotationsEnvsubst: true })));
  assert.ok(expanded.includes('web-x') && expanded.includes('web'));
});

test('an optional component is used once it exists', async () => {
  const files = { ...LOCAL, ...web({ components: ['../part'], ignoreMissingComponents: true }) };
  const part = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', commonAnnotations: { a: 'b' } };
  assert.equal((await reviewChange(files, { 'part/kustomization.yaml': part })).summary, ['web: update ConfigMap/web']);
});

test('a remote base is fetched, and so is one that it builds on', async () => {
  const inner = server.add('inner', {
    'kustomization.yaml': { resources: ['map.yaml'] },
    'map.yaml': configMap('inner'),
  });
  const outer = server.add('outer', base('old', [inner.url]));
  const bump = await reviewChange({ ...LOCAL, ...remoteAt('v1.0.0') }, remoteAt('v2.0.0'));
  assert.equal([bump.summary, bump.skipped], [['web: update ConfigMap/remote'], []]);
  const resources = [`${outer.url}.git//app?ref=v1.0.0`];
  const labelled = await reviewChange(
    { ...web(), ...kustomization({ resources }) },
    kustomization({ resources, commonAnnotations: { a: 'b' } }),
  );
  assert.equal(labelled.summary, ['web: update ConfigMap/inner, update ConfigMap/remote']);
});

test('a remote base cannot read outside its own repository', async () => {
  const { url } = server.add('climber', { 'kustomization.yaml': { resources: ['../repository/web/map.yaml'] } });
  const { apps } = await reviewChange(
    { ...LOCAL, ...LIFTED },
    kustomization({ resources: [url] }),
    '--allow-fetch',
    url,
  );
  assert.match(apps[0].error, 'is outside the repository');
});

test('a file is downloaded only from a server that the base uses', async () => {
  const [old, next] = ['old', 'new'].map((it) => server.addFile(`/${it}/install.yaml`, configMap('remote', it)));
  const using = (url) =>
    kustomization({
      resources: [url],
      configMapGenerator: [{ name: 'text', files: [`text=${url}`], options: { disableNameSuffixHash: true } }],
    });
  const bump = await reviewChange({ ...web(), ...using(old) }, using(next));
  assert.equal(bump.summary, ['web: update ConfigMap/remote, update ConfigMap/text']);
  server.requests.length = 0;
  assert.match(reasonsOf(await reviewChange(LOCAL, using(next))), 'the base does not use it');
  assert.equal(server.requests, []);
});

test('offline, what is local is reviewed, and the patches of what is not are named', async () => {
  const patches = {
    patches: [{ path: 'patch.yaml' }],
    patchesStrategicMerge: [configMap('remote.v2')],
    replicas: [{ name: 'server', count: 2 }],
    configMapGenerator: [{ name: 'settings', behavior: 'merge', literals: ['a=b'] }],
  };
  const patch = (value) => ({ 'web/patch.yaml': `${configMap('remote')}---\n${configMap('web', value)}` });
  const result = await reviewChange(
    { ...LOCAL, ...remoteAt('v1.0.0', patches), ...patch('a') },
    patch('b'),
    '--offline',
  );
  assert.equal(
    [result.code, result.summary, newValues(result), server.requests],
    [0, ['web: update ConfigMap/web'], ['b'], []],
  );
  assert.match(reasonsOf(result), 'at v1.0.0 cannot be fetched: --offline forbids it');
  assert.match(reasonsOf(result), 'the patches of ConfigMap/settings, ConfigMap/remote.v2, ConfigMap/remote, server');
});

test('what one kustomization cannot fetch is one skip, and a new version of it shows as an edit', async () => {
  const at = (version) =>
    kustomization({ resources: ['map.yaml', ...[...'abcdef'].map((it) => `${upstream.url}/${version}/${it}.yaml`)] });
  const result = await reviewChange({ ...LOCAL, ...at('v1') }, at('v2'), '--offline');
  assert.equal([result.summary, result.skipped.length], [['web: update File/web/kustomization.yaml'], 1]);
  assert.match(reasonsOf(result), /v2\/c.yaml, and 3 more cannot be fetched/);
});

test('an app that takes a value from what is missing is skipped whole', async () => {
  const replacements = [
    {
      source: { name: 'remote', fieldPath: 'data.key' },
      targets: [{ select: { name: 'web' }, fieldPaths: ['data.key'] }],
    },
  ];
  const result = await reviewChange({ ...LOCAL, ...remoteAt('v1.0.0', { replacements }) }, EDIT, '--offline');
  assert.equal([result.code, result.summary], [0, []]);
  assert.match(reasonsOf(result), 'the rest does not build without it');
});

test('a patch that cannot be fetched skips the app, however often its kustomization is used', async () => {
  const files = {
    ...LOCAL,
    ...kustomization({ resources: ['map.yaml', '../a', '../b'] }),
    'a/kustomization.yaml': { resources: ['../shared'], namePrefix: 'a-' },
    'b/kustomization.yaml': { resources: ['../shared'], namePrefix: 'b-' },
    'shared/kustomization.yaml': {
      resources: ['map.yaml'],
      patches: [{ path: server.addFile('/patch.yaml', configMap('shared')) }],
    },
    'shared/map.yaml': configMap('shared'),
  };
  const result = await reviewChange(files, EDIT, '--offline');
  assert.equal([result.code, result.summary, server.requests], [0, [], []]);
  assert.match(reasonsOf(result), 'patch.yaml cannot be fetched');
});

test('an object is called removed only if it cannot have moved into what is missing', async () => {
  const remote = `${upstream.url}/app?ref=v1.0.0`;
  const files = { ...LOCAL, 'web/kept.yaml': configMap('kept') };
  const after = kustomization({ resources: ['kept.yaml', remote] });
  const moved = await reviewChange(
    { ...files, ...kustomization({ resources: ['kept.yaml', 'map.yaml'] }) },
    after,
    '--offline',
  );
  assert.not.match(moved.summary.join(), 'delete');
  assert.match(reasonsOf(moved), 'ConfigMap/web may be removed');
  const gone = await reviewChange(
    { ...files, ...kustomization({ resources: ['kept.yaml', 'map.yaml', remote] }) },
    after,
    '--offline',
  );
  assert.equal(gone.summary, ['web: delete ConfigMap/web']);
});

test('a plugin is never run, whatever the options; the rest of its app is reviewed', async () => {
  const mark = join(scratch(), 'ran');
  const exec = `exec: {path: touch, args: ["${mark}"]}`;
  const files = {
    ...LOCAL,
    ...withOptions(`--enable-alpha-plugins --enable-exec --helm-command touch --output ${mark}`),
    ...kustomization({ resources: ['map.yaml'], generators: ['ksops.yaml'] }),
    'web/ksops.yaml': {
      apiVersion: 'viaduct.ai/v1',
      kind: 'ksops',
      metadata: { name: 'secrets', annotations: { 'config.kubernetes.io/function': exec } },
      files: ['../secret.enc'],
    },
    'secret.enc': 'one',
  };
  const edited = await reviewChange(files, EDIT);
  assert.equal([edited.code, edited.summary], [0, ['web: update ConfigMap/web']]);
  for (const result of [edited, await reviewChange(files, { 'secret.enc': 'two' })])
    assert.is(reasonsOf(result), 'web/ksops.yaml: the kustomize plugin ksops secrets is not run');
  const transformed = await reviewChange(
    files,
    kustomization({ resources: ['map.yaml'], transformers: ['ksops.yaml'] }),
  );
  assert.match(reasonsOf(transformed), 'this plugin would run a program');
  assert.not(existsSync(mark));
});

test('a lifted load restrictor reaches the whole repository, and no further', async () => {
  const shared = { ...kustomization({ resources: ['../map.yaml'] }), 'map.yaml': configMap('web', 'new') };
  assert.equal((await reviewChange({ ...LOCAL, ...LIFTED }, shared)).summary, ['web: update ConfigMap/web']);
  assert.match((await reviewChange(LOCAL, shared)).apps[0].error, 'is not in or below');

  const outside = join(scratch({ 'map.yaml': configMap('web', 'outside-the-repository') }), 'map.yaml');
  const climb = `${'/..'.repeat(20)}${outside}`;
  for (const content of [
    { resources: [outside] },
    { resources: [`.${climb}`] },
    { resources: ['link.yaml'] },
    { resources: ['map.yaml'], patchesStrategicMerge: [`{${climb}`] },
  ]) {
    const repo = branchOf({ ...LOCAL, ...LIFTED });
    repo.write(kustomization(content));
    symlinkSync(outside, join(repo.path, 'web/link.yaml'));
    const { stdout } = await reviewOf(repo);
    assert.match(stdout, /absolute path|outside the repository|take this text for a path/);
    assert.not.match(stdout, 'outside-the-repository');
  }
});

test("a local chart is inflated for the cluster's version, unless Argo CD's options leave helm out", async () => {
  const files = {
    ...web({ kubeVersion: '1.31.0' }),
    ...chart('web/charts/db/', '1.0.0', '{{ .Values.key }}-{{ .Capabilities.KubeVersion.Minor }}'),
  };
  const using = (key) => kustomization({ helmCharts: [{ name: 'db', releaseName: 'db', valuesInline: { key } }] });
  assert.equal(newValues(await reviewChange({ ...files, ...using('a') }, using('b'))), ['b-31']);
  const disabled = await reviewChange({ ...files, ...LOCAL, ...withOptions('--enable-alpha-plugins') }, using('b'));
  assert.match(disabled.apps[0].error, 'must specify --enable-helm');
});

test('a remote chart is fetched, as helmCharts or as a generator', async () => {
  const charts = await chartServer();
  await charts.publish(chart('', '1.0.0', 'one'), chart('', '2.0.0', 'two'));
  const settings = (version) => ({ name: 'db', releaseName: 'db', repo: charts.url, version });
  const listed = (version) => kustomization({ resources: ['map.yaml'], helmCharts: [settings(version)] });
  const generated = (version) => ({
    ...kustomization({ resources: ['map.yaml'], generators: ['db.yaml'] }),
    'web/db.yaml': {
      apiVersion: 'builtin',
      kind: 'HelmChartInflationGenerator',
      metadata: { name: 'db' },
      ...settings(version),
    },
  });
  for (const using of [listed, generated]) {
    const change = [
      { ...LOCAL, ...using('1.0.0') },
      { ...using('2.0.0'), ...EDIT },
    ];
    assert.equal(newValues(await reviewChange(...change)), ['two', 'new']);
    charts.requests.length = 0;
    const offline = await reviewChange(...change, '--offline');
    assert.equal([newValues(offline), charts.requests], [['2.0.0', 'new'], []]);
    assert.match(reasonsOf(offline), 'the chart db 2.0.0 cannot be fetched');
  }
});

for (const [settings, refusal, files] of [
  [{ releaseName: '--post-renderer=touch' }, 'for more than a name'],
  [{ ReleaseName: '--post-renderer=touch' }, 'for more than a name'],
  [{ name: '../../../db' }, 'for more than a name'],
  [{ nameTemplate: '{{ env "PATH" }}' }, 'for more than a name'],
  [{ additionalValuesFiles: ['a,/values.yaml'] }, 'for a list of files', { 'web/a,/values.yaml': 'a: 1' }],
  [{ valuesFile: '../../values.yaml' }, 'outside the repository'],
  [{}, 'values.schema.json', { 'web/charts/db/values.schema.json': { $ref: 'file:///schema.json' } }],
]) {
  test(`helm is not run with ${JSON.stringify(files ?? settings)}`, async () => {
    const change = {
      ...chart('web/charts/db/'),
      ...files,
      ...kustomization({ helmCharts: [{ name: 'db', ...settings }] }),
    };
    const { stdout, summary } = await reviewChange({ ...LOCAL, ...LIFTED }, change);
    assert.match(stdout, refusal);
    assert.not.match(summary.join(), 'ConfigMap/db');
  });
}

test("a failed chart's error hides its secrets", async () => {
  const helmCharts = [{ name: 'db', releaseName: 'db', debug: true, valuesInline: { password: 'hunter2-hunter2' } }];
  const change = {
    ...chart('web/charts/db/', '1.0.0', '{{ fail .Values.password }}'),
    ...kustomization({ helmCharts }),
  };
  const { apps, stdout } = await reviewChange(LOCAL, change);
  assert.match(apps[0].error, 'db/templates/map.yaml');
  assert.not.match(stdout, 'hunter2');
});

test('an emptied resource is a warning', async () => {
  const files = {
    'web.json': application('web', { path: 'web' }),
    'web/kustomization.yaml': 'resources: [a.yaml, b.yaml]\n',
    'web/a.yaml': configMap('a'),
    'web/b.yaml': configMap('b'),
  };
  const { stdout } = await reviewChange(files, { 'web/b.yaml': '\n' });
  assert.match(stdout, 'this file holds no object');
});

test('what is fetched gets the warnings of a local file', async () => {
  const pointer = server.addFile('/pointer.json', 'version https://git-lfs.github.com/spec/v1\n');
  const { url } = server.add('emptied', { ...base('old', ['more.yaml']), 'app/more.yaml': '' });
  const resources = [server.addFile('/empty.yaml', ''), server.addFile('/whole.yaml', configMap('a')), `${url}/app`];
  const text = `resources:\n${resources.map((it) => `- ${it}\n`).join('')}configMapGenerator: [{name: b, files: ["b=${pointer}"]}]`;
  const remarks = await remarksOf(branchOf({ ...web(), ...kustomization(text) }), 'apps', 'validate');
  assert.is(remarks.split('\n').length, 3, remarks);
  assert.match(remarks, 'warning web/kustomization.yaml:2: in what this address serves, this file holds no object');
  assert.match(remarks, /kustomization.yaml:5: .*Git LFS pointer/);
  assert.match(remarks, /emptied.*app.more.yaml:1: this file holds no object/);
});

test.run();
