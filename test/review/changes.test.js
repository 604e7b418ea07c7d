import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { keelsonJson } from '../support/cli.js';
import { application, branchOf, configMap, reviewOf, URL } from '../support/review.js';

const test = suiteNeeding('what a review makes of a change', 'helm', 'kustomize');

const WEB = { 'web/map.yaml': configMap('web') };
const web = (more, source) => application('web', { path: 'web', ...source }, more);
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const chart = (folder, template, values = '') => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: chart\nversion: 1.0.0',
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/all.yaml`]: template,
});
const secret = (value) => `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {key: "${value}"}\n`;
const pathsIn = ({ changes }) => changes.flatMap(({ fields }) => fields.map(({ path }) => path));
const reasonsIn = ({ skipped }) => skipped.map(({ object, reason }) => `${object}: ${reason}`);

function review(base, change, ...flags) {
  const repo = branchOf(base);
  repo.write(change);
  return reviewOf(repo, '--offline', ...flags);
}

test('a change to an Application shows although its render is the same, and only once', async () => {
  const change = { 'argocd/web.json': web({ syncPolicy: { automated: { prune: true } } }) };
  const base = { ...WEB, 'argocd/web.json': web() };
  const alone = await review(base, change);
  assert.equal([alone.summary, pathsIn(alone.apps[0])], [['web: update Application/web'], ['spec.syncPolicy']]);
  const root = { 'argocd/root.json': application('root', { path: 'argocd' }) };
  assert.equal((await review({ ...base, ...root }, change)).summary, ['root: update Application/web']);
});

test("an Application's kustomize lists may be null", async () => {
  const files = { ...WEB, 'web.json': web(), 'web/kustomization.yaml': 'resources: [map.yaml]' };
  const kustomize = { namePrefix: 'b-', patches: null, components: null, replicas: null, commonAnnotations: null };
  assert.match((await review(files, { 'web.json': web({}, { kustomize }) })).summary[0], 'create ConfigMap/b-web');
});

test('a kustomize setting of the wrong type is an error of the Application', async () => {
  const files = { ...WEB, 'web.json': web(), 'web/kustomization.yaml': 'resources: [map.yaml]' };
  const { apps } = await review(files, {
    'web.json': web({}, { kustomize: { nameSuffix: 2, patches: { patch: 'a' } } }),
  });
  assert.equal(
    apps.flatMap(({ findings }) => findings.map(({ rule, field }) => `${rule} ${field}`)),
    ['wrong-type spec.source.kustomize.nameSuffix', 'wrong-type spec.source.kustomize.patches'],
  );
});

test('an app that moves is created in its new cluster or namespace', async () => {
  const moved = (destination) => review({ ...WEB, 'web.json': web() }, { 'web.json': web({ destination }) });
  const { summary, apps } = await moved({ name: 'east', namespace: 'shop' });
  assert.equal(summary, ['web: update Application/web, create ConfigMap/web']);
  assert.match(apps[0].changes[0].notes[0], 'stay behind');
  assert.equal((await moved({ name: 'in-cluster', namespace: 'other' })).summary, [
    'web: update Application/web, create ConfigMap/web, delete ConfigMap/web',
  ]);
});

test('an app that cannot be rendered still shows as added, removed or on a new revision', async () => {
  const foreign = (name, targetRevision) =>
    application(name, { repoURL: 'https://git.example.com/x', path: 'x', targetRevision });
  const { summary, code } = await review(
    { 'all.json': list(foreign('a'), foreign('b', 'v1'), foreign('same')) },
    { 'all.json': list(foreign('b', 'v2'), foreign('c'), foreign('same')) },
  );
  assert.equal([summary, code], [['a (removed): ', 'b: update Application/b', 'c (added): '], 0]);
});

test('apps of one name are all reviewed, and keep their identity when their file moves', async () => {
  const on = (name) => web({ destination: { name, namespace: 'shop' } });
  const base = { ...WEB, 'both.json': list(on('east'), on('west')) };
  assert.equal((await review(base, { 'web/map.yaml': configMap('web', 'new') })).summary, [
    'web (both.json, 1): update ConfigMap/web',
    'web (both.json, 2): update ConfigMap/web',
  ]);
  assert.equal((await review(base, { 'both.json': on('west'), 'east.json': on('east') })).summary, []);
});

test("an Application outside Argo CD's namespace is tracked as NAMESPACE_NAME, and released by its own", async () => {
  const tenant = { ...web(), metadata: { name: 'web', namespace: 'team' } };
  const annotations = { 'argocd.argoproj.io/tracking-id': 'team_web:/ConfigMap:shop/old' };
  const { summary } = await review(
    {
      ...chart('web', ''),
      'apps.json': list(tenant, application('other', { path: 'other' })),
      'live.json': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'old', namespace: 'shop', annotations } },
    },
    chart('web', configMap('{{ .Release.Name }}')),
    '--live',
    'live.json',
  );
  assert.equal(summary, ['team_web: create ConfigMap/web, delete ConfigMap/old']);
});

test('where apps follow several branches, only those of the base are judged', async () => {
  const following = (targetRevision) => application(targetRevision, { path: 'web', targetRevision });
  const change = { 'web/map.yaml': configMap('web', 'new') };
  const both = await review({ ...WEB, 'all.json': list(following('main'), following('prod')) }, change);
  assert.equal([both.summary, reasonsIn(both)], [['main: update ConfigMap/web'], []]);
  assert.equal((await review({ ...WEB, 'all.json': following('prod') }, change)).summary, [
    'prod: update ConfigMap/web',
  ]);
});

test('a chart of Applications that nothing names is taken for the root', async () => {
  const template = `{{- range .Values.apps }}\n---\n${JSON.stringify(application('{{ . }}', { path: '{{ . }}' }), null, 1)}\n{{- end }}`;
  const change = { 'web/map.yaml': configMap('web', 'new') };
  for (const apps of ['[web]', '[web, root]'])
    assert.equal((await review({ ...WEB, ...chart('root', template, `apps: ${apps}`) }, change)).summary, [
      'web: update ConfigMap/web',
    ]);
  const broken = await review({ ...WEB, ...chart('root', template, 'apps: [web]') }, { 'root/values.yaml': '[' });
  assert.equal([broken.code, broken.summary], [0, ['root: ']]);
  assert.match(reasonsIn(broken).join(), 'root: it does not render (not an error, since root is assumed');
});

test('a root that manages itself through a kustomization is listed once', async () => {
  const { summary } = await review(
    {
      ...WEB,
      'argocd/kustomization.yaml': 'resources: [root.json]\ncommonAnnotations: {team: a}',
      'argocd/root.json': application('root', { path: 'argocd' }),
      'argocd/web.json': web(),
    },
    { 'argocd/kustomization.yaml': 'resources: [root.json, web.json]\ncommonAnnotations: {team: a}' },
  );
  assert.equal(summary, ['root: create Application/web', 'web (added): create ConfigMap/web']);
});

test('a repository in which no app can be found says so', async () => {
  assert.equal((await review(WEB, {})).skipped, [{ reason: 'no app or Application was found' }]);
  const jsonnet = `{apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: {source: {repoURL: '${URL}'}}}`;
  assert.equal(reasonsIn(await review({ 'apps.libsonnet': jsonnet }, {})), [
    'apps.libsonnet: its Applications are written in Jsonnet',
  ]);
});

test('what a chart makes up on each render is no change, unless the branch makes it so', async () => {
  const random = `${secret('{{ randAlphaNum 20 }}')}---\n${configMap('test-{{ randAlpha 9 | lower }}')}---\n`;
  const files = (start, value) => ({ ...chart('web', start + configMap('web', value)), 'web.json': web() });
  const edited = await review(files(random, 'old'), files(random, 'new'));
  assert.equal(edited.summary, ['web: update ConfigMap/web']);
  assert.match(reasonsIn(edited)[0], 'Secret shop/db: its chart makes up');
  assert.equal((await review(files(random, 'old'), { 'web/README.md': '' })).summary, []);
  assert.equal((await review(files('', 'old'), files('', 'x{{ randAlpha 9 }}'))).summary, [
    'web: update ConfigMap/web',
  ]);
});

test('an edit inside a text with a random part is named as skipped', async () => {
  const files = (host) => ({ ...chart('web', configMap('web', `{{ uuidv4 }}@${host}`)), 'web.json': web() });
  assert.match(reasonsIn(await review(files('old'), files('new'))).join(), 'ConfigMap shop/web: its chart makes up');
});

test('an edited object with a random name is replaced', async () => {
  const files = (value) => ({
    ...chart('web', `${configMap('a-{{ randAlpha 9 | lower }}', value)}immutable: true\n`),
    'web.json': web(),
  });
  const { code, apps } = await review(files('old'), files('new'));
  assert.equal([code, apps[0].changes.map(({ action }) => action)], [0, ['create', 'delete']]);
});

test('an edited hook with a random name shows its fields', async () => {
  const hook = (value) =>
    configMap('a-{{ randAlpha 9 | lower }}', value).replace(
      'data:\n  key',
      '  annotations: {helm.sh/hook: pre-upgrade}\n$&',
    );
  const files = (value) => ({ ...chart('web', hook(value)), 'web.json': web() });
  assert.equal(pathsIn((await review(files('old'), files('new'))).apps[0]), ['data.key']);
});

test('a hook shows what changes in it, and objects that stay as they are make no noise', async () => {
  const hook = (name, value) =>
    configMap(name, value).replace('data:\n  key', '  annotations: {argocd.argoproj.io/hook: PreSync}\ndata:\n  key');
  const custom = { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'thing' } };
  const { summary, apps, skipped } = await review(
    {
      'web/a.yaml': hook('a'),
      'web/b.yaml': hook('b'),
      'web/thing.json': custom,
      'web.json': web({ syncPolicy: { automated: {} } }),
    },
    { 'web/a.yaml': hook('a', 'new') },
  );
  assert.equal([summary, pathsIn(apps[0]), skipped], [['web: kept ConfigMap/a'], ['data.key'], []]);
});

test("secrets among an Application's Helm values do not show in its parent", async () => {
  const files = (age) => ({
    'argocd/web.json': web({}, { helm: { values: `dsn: ${age}-s3cr3t-dsn\nsize: ${age}-size` } }),
    'argocd/db.json': application('db', {
      chart: 'db',
      helm: {
        values: `auth:\n  rootPassword: "${age}-s3cr3t-a"`,
        parameters: [{ name: 'api.token', value: `${age}-s3cr3t-b` }],
      },
    }),
  });
  const { stdout } = await review(
    {
      ...chart('web', secret('{{ .Values.dsn }}')),
      'root.json': application('root', { path: 'argocd' }),
      ...files('old'),
    },
    files('new'),
  );
  assert.not.match(stdout, 's3cr3t');
  assert.match(stdout, 'new-size');
});

test('a generated ConfigMap or Secret shows how it differs from the one that it replaces', async () => {
  const generating = (age) => ({
    'web/kustomization.yaml': `configMapGenerator: [{name: a, literals: [mode=${age}]}]\nsecretGenerator: [{name: a, literals: [pin=${age}]}]`,
  });
  const { apps } = await review({ ...generating('old'), 'web.json': web() }, generating('new'));
  assert.equal(
    apps[0].changes.filter(({ action }) => action === 'create').flatMap(({ fields }) => fields),
    [
      { pointer: '/data/mode', path: 'data.mode', from: 'old', to: 'new' },
      { pointer: '/data/pin', path: 'data.pin', hidden: true },
    ],
  );
});

test('mending the file that defines an app does not make the app look added', async () => {
  const broken = 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: [';
  const mended = await review({ ...WEB, 'web.yaml': broken }, { 'web.yaml': web() });
  assert.equal([mended.code, mended.summary], [0, ['web: create ConfigMap/web']]);
  assert.match(reasonsIn(mended)[0], 'the base does not render');
});

test('without helm, an app that needs it is an error that says so', async () => {
  const repo = branchOf({ ...chart('web', configMap('web')), 'web.json': web() });
  repo.write(chart('web', configMap('web', 'new')));
  const { code, report } = await keelsonJson(['review', '--base', 'main'], {
    cwd: repo.path,
    env: { PATH: repo.path },
  });
  assert.is(code, 2);
  assert.match(report.apps[0].error, /helm.*PATH/);
});

test('a keelson app that gains an Application is the same app', async () => {
  const base = { ...WEB, 'shop/keelson.yaml': 'version: 1\nnamespace: shop\ncomponents: {all: {manifests: [../web]}}' };
  assert.equal((await review(base, { 'store.json': application('store', { path: 'shop', plugin: {} }) })).summary, []);
});

for (const syncOptions of [[], ['ServerSideApply=true'], ['Replace=true']]) {
  test(`only what differs from the base is a change, with the sync options [${syncOptions}]`, async () => {
    const widget = (name, size) =>
      `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: ${name}}\nspec: {size: ${size}, more: {a: null}}\n`;
    const base = {
      'web.json': web({ syncPolicy: { syncOptions } }),
      'web/a.yaml': widget('a', 1),
      'web/b.yaml': widget('b', 1),
    };
    const { summary, apps } = await review(base, { 'web/b.yaml': widget('b', 2) });
    assert.equal([summary, pathsIn(apps[0])], [['web: update Widget/b'], ['spec.size']]);
  });
}

const WEB_TEXT = JSON.stringify(web());
for (const [mistake, content] of Object.entries({
  'in Latin-1': Buffer.from(`${WEB_TEXT}\n# Gr\xfc\xdfe\n`, 'latin1'),
  'cut short': WEB_TEXT.slice(0, -30),
  'with a misspelt kind': WEB_TEXT.replace('Application', 'Aplication'),
  'with a misspelt group': WEB_TEXT.replace('argoproj', 'argproj'),
  'without an apiVersion': WEB_TEXT.replace('apiVersion', 'apiversion'),
  'without a name': WEB_TEXT.replace('"name":"web",', ''),
  'without a source': WEB_TEXT.replace('source', 'sorce'),
})) {
  test(`an Application ${mistake} fails the review that brings it, and is skipped in later ones`, async () => {
    assert.equal((await review({ ...WEB, ...chart('.', '') }, { 'web.yaml': content })).summary, ['web.yaml: error']);
    const { skipped } = await review({ ...WEB, 'web.yaml': content }, { 'web/map.yaml': configMap('web', 'new') });
    assert.equal(
      skipped.map(({ file }) => file),
      ['web.yaml'],
    );
  });
}

test("a broken manifest in an app's folder is reported, also where Argo CD passes over it", async () => {
  const base = { ...WEB, 'web.json': web() };
  const added = (text) => review(base, { 'web/new.yaml': text, 'web/values.yaml': 'replicas: 1' });
  assert.equal((await added(configMap('new').replace('apiVersion', 'apiversion'))).summary, ['web: error']);
  const { findings } = (await added(configMap('new').replace('kind', 'knid'))).apps[0];
  assert.equal(
    findings.map(({ file, severity }) => `${file} ${severity}`),
    ['web/new.yaml warning'],
  );
});

test('an app that renders nothing is skipped, not unchanged', async () => {
  const result = await review({ 'web.json': web(), 'web/map.yaml': '' }, { 'web/map.yaml': '# later' });
  assert.equal(reasonsIn(result), ['web: it renders no object']);
});

test.run();
