import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, reviewOf, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const test = suiteNeeding('review of Applications', 'helm', 'kustomize');

const chart = (folder, version = '1.0.0', rest = '') => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder.split('/').at(-1)}\nversion: ${version}\n${rest}`,
  [`${folder}/values.yaml`]: 'key: chart',
  [`${folder}/templates/map.yaml`]: configMap(
    '{{ .Release.Name }}-{{ .Chart.Name }}',
    '{{ .Values.key }}-{{ .Chart.Version }}',
  ),
});

async function review(base, change, ...flags) {
  const repo = branchOf(base);
  repo.write(change);
  const result = await reviewOf(repo, ...flags);
  return {
    ...result,
    values: result.apps.flatMap(({ changes }) => changes.flatMap(({ fields }) => fields.map(({ to }) => to))),
  };
}

test('a directory source follows recurse, include and exclude, and passes over other YAML', async () => {
  const files = (value) =>
    Object.fromEntries(
      ['top', 'deep/er', 'deep/skip'].map((name) => [`plain/${name}.yaml`, configMap(name.replace('/', '-'), value)]),
    );
  const { summary, apps } = await review(
    {
      ...files('old'),
      'plain/notes.yaml': 'just: notes',
      'argocd/flat.json': application('flat', { path: 'plain' }),
      'argocd/deep.json': application('deep', {
        path: './plain/',
        directory: { recurse: true, include: '*.yaml', exclude: '{top.*,*/skip.yaml}' },
      }),
    },
    files('new'),
  );
  assert.equal(summary, ['deep: update ConfigMap/deep-er', 'flat: update ConfigMap/top']);
  assert.is(apps[0].changes[0].namespace, 'shop');
});

test('a Helm source takes its value files and parameters, and an override file beside it', async () => {
  const base = {
    ...chart('charts/web'),
    'values/web.yaml': 'key: old',
    'app.json': application('web', {
      path: 'charts/web',
      helm: { valueFiles: ['../../values/$ARGOCD_APP_NAME.yaml'] },
    }),
  };
  assert.equal((await review(base, { 'values/web.yaml': 'key: new' })).values, ['new-1.0.0']);
  const override = { 'charts/web/.argocd-source-web.yaml': 'helm: {parameters: [{name: key, value: bot}]}' };
  assert.equal((await review(base, override)).values, ['bot-1.0.0']);
});

test('a change to a base reaches its overlays, with the edits of their Applications', async () => {
  const { summary } = await review(
    {
      'base/kustomization.yaml': 'resources: [map.yaml]',
      'base/map.yaml': configMap('map'),
      'prod/kustomization.yaml': 'resources: [../base]',
      'other/kustomization.yaml': 'configMapGenerator: [{name: a}]',
      'apps.json': {
        apiVersion: 'v1',
        kind: 'List',
        items: [
          application('prod', { path: 'prod', kustomize: { namePrefix: 'p-' } }),
          application('other', { path: 'other' }),
        ],
      },
    },
    { 'base/map.yaml': configMap('map', 'new') },
  );
  assert.equal(summary, ['prod: update ConfigMap/p-map']);
});

const KEELSON = {
  ...ECHO,
  'web/keelson.yaml': echoApp('{}', 'environments: {east: {}, west: {}}').replace('./echo', '../echo'),
};
const plugin = {
  name: 'keelson',
  parameters: [
    { name: 'env', string: 'east' },
    { name: 'values', array: ['../extra.yaml'] },
  ],
};

test('an app that an Application names goes by that name, once, with its parameters', async () => {
  const base = { ...KEELSON, 'extra.yaml': 'web: {}', 'app.json': application('shop', { path: 'web', plugin }) };
  const template = { 'echo/echo.yaml.hbs': `${ECHO['echo/echo.yaml.hbs']}more: 1\n` };
  assert.equal((await review(base, template)).summary, ['shop: update Echo/web', 'web-west: update Echo/web']);
  assert.equal((await review(base, { 'extra.yaml': 'web: {name: new}' })).summary, ['shop: update Echo/web']);
});

test('an Application that no longer matches its app is reported, and an old gap only when it hides the change', async () => {
  const annotations = { 'argocd.argoproj.io/manifest-generate-paths': '.;/echo' };
  const app = (more) => application('shop', { path: 'web', plugin }, more);
  const base = { ...KEELSON, 'extra.yaml': 'web: {}', 'app.json': app() };
  const owned = ECHO['echo/echo.yaml.hbs'].replace(
    'metadata:',
    'metadata:\n  annotations: {keelson/ignore: /spec/replicas}',
  );
  const messages = async (...sides) =>
    (await review(...sides, '--env', 'east')).apps.flatMap(({ findings }) => findings.map(({ message }) => message));
  assert.equal(await messages(base, { 'app.json': app({ annotations }), 'echo/echo.yaml.hbs': owned }), [
    'the Application shop lets a sync overwrite /spec/replicas',
    'manifest-generate-paths leaves out extra.yaml, so Argo CD would miss a change there',
  ]);
  assert.equal(
    await messages({ ...base, 'app.json': app({ annotations }) }, { 'echo/echo.yaml.hbs': `${owned}more: 1\n` }),
    ['the Application shop lets a sync overwrite /spec/replicas'],
  );
  assert.equal(await messages({ ...base, 'app.json': app({ annotations }) }, { 'extra.yaml': 'web: {name: new}' }), [
    'Argo CD may not sync this change: manifest-generate-paths leaves out extra.yaml',
  ]);
});

const PARENT = {
  'root.json': application('root', { path: 'parent' }),
  'parent/Chart.yaml': 'apiVersion: v2\nname: parent\nversion: 1.0.0',
  'parent/values.yaml': 'apps: [one]',
  'parent/templates/apps.yaml': `{{ range .Values.apps }}\n---\n${JSON.stringify(application('{{ . }}', { path: '{{ . }}' }))}\n{{ end }}`,
  'one/map.yaml': configMap('one'),
  'two/map.yaml': configMap('two'),
};

test('the children of an app of apps are found, whether or not the parent changes', async () => {
  assert.equal((await review(PARENT, { 'one/map.yaml': configMap('one', 'new') })).summary, [
    'one: update ConfigMap/one',
  ]);
  assert.equal((await review(PARENT, { 'parent/values.yaml': 'apps: [two]' })).summary, [
    'one (removed): kept ConfigMap/one',
    'root: create Application/two, delete Application/one',
    'two (added): create ConfigMap/two',
  ]);
});

test('a parent or a file that breaks does not make its apps look removed', async () => {
  assert.equal((await review(PARENT, { 'parent/values.yaml': 'apps: [' })).summary, ['root: error']);
  const broken = 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [';
  const base = { 'app.yaml': JSON.stringify(application('one', { path: 'one' })), 'one/map.yaml': configMap('one') };
  assert.equal((await review(base, { 'app.yaml': broken })).summary, ['app.yaml: error']);
});

test('an Application that a kustomization changes is listed once, as changed', async () => {
  const { summary } = await review(
    {
      'root.json': application('root', { path: 'parent' }),
      'parent/kustomization.yaml': {
        resources: ['child.json'],
        patches: [{ target: { kind: 'Application' }, patch: '- {op: replace, path: /spec/source/path, value: two}' }],
      },
      'parent/child.json': application('child', { path: 'one' }),
      'one/map.yaml': configMap('one'),
      'two/map.yaml': configMap('two'),
    },
    { 'one/map.yaml': configMap('one', 'new'), 'two/map.yaml': configMap('two', 'new') },
  );
  assert.equal(summary, ['child: update ConfigMap/two']);
});

test('an ApplicationSet gains an app with a folder', async () => {
  const { metadata, spec } = application('{{.path.basename}}', { path: '{{.path.path}}' });
  const set = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: 'all' },
    spec: {
      goTemplate: true,
      generators: [{ git: { repoURL: URL, revision: 'HEAD', directories: [{ path: 'apps/*' }] } }],
      template: { metadata, spec },
    },
  };
  const { summary } = await review(
    { 'set.json': set, 'apps/one/map.yaml': configMap('one') },
    { 'apps/two/map.yaml': configMap('two') },
  );
  assert.equal(summary, ['two (added): create ConfigMap/two']);
});

test('what cannot be rendered here is listed with its reason, if the change may reach it', async () => {
  const items = [
    application('plugin', { path: 'one', plugin: { name: 'tanka' } }),
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name: 'pulls' },
      spec: { generators: [{ pullRequest: {} }], template: {} },
    },
  ];
  const { code, summary, skipped } = await review(
    {
      'apps.json': { apiVersion: 'v1', kind: 'List', items },
      'one/map.yaml': configMap('one'),
    },
    { 'one/map.yaml': configMap('one', 'new'), 'stray.yaml': configMap('stray') },
  );
  assert.equal([code, summary], [0, []]);
  const reasons = Object.fromEntries(skipped.map(({ object, reason }) => [object, reason]));
  const expected = {
    'ApplicationSet pulls': 'pullRequest',
    plugin: 'plugin tanka',
  };
  for (const [name, reason] of Object.entries(expected)) assert.match(reasons[name], reason);
});

test('charts and dependencies are fetched from a Helm repository, or the app is skipped', async () => {
  const served = scratch({ ...chart('one/db'), ...chart('two/db', '2.0.0') });
  const helm = (...args) => execFileSync(binary('helm'), args, { cwd: served, env: { HOME: served } });
  helm('package', 'one/db', 'two/db');
  helm('repo', 'index', '.');
  const server = createServer(({ url }, response) => response.end(readFileSync(join(served, url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const repoURL = `http://127.0.0.1:${server.address().port}`;
  const side = (version) => ({
    'db.json': application('db', [
      { repoURL, chart: 'db', targetRevision: version, helm: { valueFiles: ['$here/db.yaml'] } },
      { ref: 'here' },
    ]),
    'db.yaml': 'key: ours',
    'umbrella.json': application('umbrella', { path: 'umbrella' }),
    'umbrella/Chart.yaml': `apiVersion: v2\nname: umbrella\nversion: 1.0.0\ndependencies: [{name: db, version: ${version}, repository: "${repoURL}"}]`,
  });
  try {
    assert.equal((await review(side('1.0.0'), side('2.0.0'))).values, ['2.0.0', 'ours-2.0.0', 'chart-2.0.0']);
    for (const [version, cause, ...flags] of [
      ['3.0.0', /db 3.0.0 cannot be fetched/],
      ['2.0.0', /offline/, '--offline'],
    ]) {
      const { code, skipped } = await review(side('1.0.0'), side(version), ...flags);
      assert.equal([code, skipped.length], [0, 2]);
      assert.match(skipped[0].reason, cause);
    }
  } finally {
    server.close();
  }
});

test.run();
