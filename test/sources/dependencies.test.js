// If a render read a file that is not among its dependencies, a review would miss a change to that file.
import { readdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import * as assert from 'uvu/assert';
import { environmentsOf, findAppFile, readAppFile } from '../../src/app/app-file.ts';
import { planSources } from '../../src/argocd/sources/plan.ts';
import { diskTree } from '../../src/files/disk.ts';
import { FileTree } from '../../src/files/tree.ts';
import { isError } from '../../src/findings/finding.ts';
import { RemoteCharts } from '../../src/sources/resolvers/helm-repository.ts';
import { Remotes } from '../../src/sources/resolvers/remotes.ts';
import { Dependencies, dependenciesOf } from '../../src/workspace/dependencies.ts';
import { renderApp } from '../../src/workspace/rendered.ts';
import { Run } from '../../src/workspace/run.ts';
import { sourced } from '../../src/yaml/sourced.ts';
import { SHOP } from '../support/applications.js';
import { ECHO } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { repository } from '../support/git.js';
import { application, configMap, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { AT, echoChart } from '../support/tools.js';

const test = suiteNeeding('dependencies', 'helm', 'kustomize', 'jsonnet');
const newRun = () =>
  new Run({
    variables: { PATH: ['helm', 'kustomize', 'jsonnet'].map((name) => dirname(binary(name))).join(delimiter) },
  });

const MIRRORED = 'https://git.example.com/team/base';

const FILES = {
  ...SHOP,
  ...Object.fromEntries(Object.entries(ECHO).map(([path, content]) => [`own/${path}`, content])),
  'plain/a.yaml': configMap('a'),
  'plain/deep/b.yaml': configMap('b'),
  'linked/c.yaml': configMap('c'),
  'linked/notes.txt': 'for the chart and the template',
  'crds/none.yaml': configMap('not-a-crd'),
  ...echoChart('charts/web', 'web', 'dependencies: [{name: db, version: 1.0.0, repository: "file://../db"}]'),
  ...echoChart('charts/db', 'db'),
  'charts/web/.argocd-source.yaml': 'helm: {releaseName: other}',
  'values/a.yaml': 'a: 1',
  'values/more/b.yaml': 'b: 2',
  'values/note.txt': 'text',
  'values/patch.yaml': 'metadata: {labels: {patched: "yes"}}',
  'base/kustomization.yaml': 'resources: [d.yaml]\nconfigMapGenerator: [{name: e, envs: [e.env]}]',
  'base/d.yaml': configMap('d'),
  'base/e.env': 'A=b',
  'overlay/kustomization.yaml': 'resources: [../base]',
  'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [f.yaml]',
  'extra/f.yaml': configMap('f'),
  'inflated/kustomization.yaml': {
    helmGlobals: { chartHome: '../charts' },
    helmCharts: [{ name: 'db', releaseName: 'db', valuesFile: 'values.yaml' }],
  },
  'inflated/values.yaml': 'a: 1',
  'remote/kustomization.yaml': { resources: [`${MIRRORED}/app?ref=v1`, `${MIRRORED}/h.yaml`, `${URL}//base`] },
  'vendor/base/app/kustomization.yaml': 'resources: [g.yaml]',
  'vendor/base/app/g.yaml': configMap('g'),
  'vendor/base/h.yaml': configMap('h'),
  'jsonnet/main.jsonnet': "import 'map.libsonnet'",
  'lib/map.libsonnet':
    "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'i'}, data: {a: importstr '../values/note.txt'}}",
  'unread.yaml': configMap('unread'),
};

function repositoryWith(files) {
  const root = scratch({ ...FILES, ...files });
  symlinkSync('../linked/c.yaml', join(root, 'plain/c.yaml'));
  symlinkSync('../../linked/notes.txt', join(root, 'charts/web/notes.txt'));
  symlinkSync('../../linked/notes.txt', join(root, 'own/echo/notes.txt'));
  return root;
}

/** A tree, and the files that are really read from its storage, through whichever tree. */
function watched(root) {
  const { storage } = diskTree(root, root);
  const opened = new Set();
  const read = storage.read.bind(storage);
  storage.read = (path) => opened.add(path) && read(path);
  return { tree: new FileTree(storage), opened };
}

function assertCovered({ manifests, findings }, opened, dependencies) {
  assert.equal(findings.filter(isError), []);
  assert.ok(manifests.length > 0 && opened.size > 0);
  assert.equal(
    [...opened].filter((path) => !dependencies.includes(path)),
    [],
  );
  assert.not(dependencies.includes('unread.yaml'));
}

async function checkApp(root, path, environment) {
  const dependencies = await dependenciesOf({ folder: { tree: diskTree(root, root), path }, name: 'app' }, environment);
  const { tree, opened } = watched(root);
  assertCovered(await renderApp(readAppFile({ tree, path }, 'app'), environment, newRun()), opened, dependencies);
  return opened;
}

async function checkApplication(root, source) {
  const { tree, opened } = watched(root);
  const sources = await planSources({
    application: sourced(application('app', source), AT),
    name: 'app',
    rootName: 'root',
    tree,
    charts: new RemoteCharts(undefined),
    remotes: new Remotes({ offline: true }, { root: repository().path, cwd: root }),
    mirrors: { [MIRRORED]: 'vendor/base' },
    isHere: (url) => url === URL,
    isThisBranch: () => true,
  });
  const dependencies = new Dependencies(new Set(tree.reads));
  opened.clear();
  for (const each of sources) assertCovered(await each.render(newRun()), opened, dependencies);
  return opened;
}

/** Each case names a file far from its source, to show that the render does get that far. */
const COMPONENTS = [
  ['a template', 'fleet/east.yaml', { template: '../own/echo', values: { $yaml: '../fleet/east.yaml' } }],
  ['manifests', 'linked/c.yaml', { manifests: ['../plain', '../base/d.yaml'] }],
  ['a chart', 'charts/db/templates/echo.yaml', { helm: { chart: '../charts/web' } }],
  [
    'a patched kustomization',
    'base/e.env',
    { kustomize: '../overlay', patches: [{ target: { kind: 'ConfigMap' }, patch: { $yaml: '../values/patch.yaml' } }] },
  ],
];
for (const [title, farFile, component] of COMPONENTS) {
  test(`an app depends on all that it reads: ${title}`, async () => {
    const root = repositoryWith({
      'app/keelson.yaml': { version: 1, namespace: 'shop', crds: ['../crds'], components: { it: component } },
      'app/keelson.lock': { version: 1, environments: {} },
    });
    assert.ok((await checkApp(root, 'app')).has(farFile));
  });
}

const HELM = {
  valueFiles: ['../../values/a.yaml', '$values/values/more/*.yaml'],
  fileParameters: [{ name: 'note', path: '/values/note.txt' }],
};
const PARAMETERS = [
  { name: 'env', string: 'east' },
  { name: 'values', array: ['../../overrides/big.yaml'] },
];
const SOURCES = [
  ['a directory', 'linked/c.yaml', { path: 'plain', directory: { recurse: true } }],
  ['a chart', 'values/more/b.yaml', [{ path: 'charts/web', helm: HELM }, { ref: 'values' }]],
  ['a kustomization', 'extra/f.yaml', { path: 'overlay', kustomize: { components: ['../extra'] } }],
  ['a kustomization with a chart', 'charts/db/templates/echo.yaml', { path: 'inflated' }],
  ['a remote base in a mirror', 'vendor/base/app/g.yaml', { path: 'remote' }],
  ['a remote base in this repository', 'base/e.env', { path: 'remote' }],
  ['a mirror', 'vendor/base/app/g.yaml', { repoURL: MIRRORED, targetRevision: 'v1.0.0', path: 'app' }],
  ['Jsonnet', 'values/note.txt', { path: 'jsonnet', directory: { jsonnet: { libs: ['lib'] } } }],
  ['the plugin', 'overrides/size.yaml', { path: 'apps/shop', plugin: { name: 'keelson', parameters: PARAMETERS } }],
];
for (const [title, farFile, source] of SOURCES) {
  test(`an Application depends on all that it reads: ${title}`, async () => {
    assert.ok((await checkApplication(repositoryWith(), source)).has(farFile));
  });
}

test('a broken source does not hide the dependencies of the next', async () => {
  const components = { a: { helm: { chart: '../gone' } }, b: { manifests: ['/absolute', '../plain'] } };
  const root = repositoryWith({ 'app/keelson.yaml': { version: 1, components } });
  const dependencies = await dependenciesOf({ folder: { tree: diskTree(root, root), path: 'app' }, name: 'app' });
  assert.ok(dependencies.includes('gone/Chart.yaml') && dependencies.includes('linked/c.yaml'));
});

test('each fixture depends on all that it reads, as an app and through an Application', async () => {
  const root = resolve(import.meta.dirname, '../..');
  const tree = diskTree(root, root);
  const apps = readdirSync(join(root, 'fixtures'))
    .map((name) => ({ tree, path: `fixtures/${name}` }))
    .filter((folder) => tree.kind(folder.path) === 'folder' && findAppFile(folder));
  assert.ok(apps.length > 0);
  for (const folder of apps) {
    for (const environment of environmentsOf(readAppFile(folder, 'app'))) {
      await checkApp(root, folder.path, environment);
      const parameters = environment ? [{ name: 'env', string: environment }] : [];
      await checkApplication(root, { path: folder.path, plugin: { name: 'keelson', parameters } });
    }
  }
});

test.run();
