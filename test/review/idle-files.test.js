// Files that lie where an app looks, and that it does not use.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { changesReport } from '../../src/report/changes/index.ts';
import { suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap, reasonsOf, remarksOf, reviewChange } from '../support/review.js';

const test = suiteNeeding('files that an app passes over', 'helm', 'kustomize');

const web = (source) => ({ 'web.json': application('web', { path: 'web', ...source }) });
const unreviewed = async (files, change) => (await reviewChange(files, change)).unreviewed.map(({ file }) => file);
const chart = (value) => ({
  ...web({ helm: { valueFiles: ['values-prod.yaml'] } }),
  'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'web/values-prod.yaml': 'a: prod\n',
  'web/templates/a.yaml': configMap('a', `{{ ${value} | quote }}`),
});
const IN_CHART = {
  'web/values-prod.yaml': 'a: new\n',
  'web/values-stage.yaml': 'a: [\n',
  'web/b.yaml': configMap('b'),
};

for (const [value, expected] of [
  ['.Values.a', ['web/b.yaml', 'web/values-stage.yaml']],
  ['tpl .Values.a .', ['web/b.yaml', 'web/values-stage.yaml']],
  ['.Files.Get .Values.a', ['web/values-stage.yaml']],
  ['.Files.Get (printf "values-%s.yaml" .Values.a)', []],
])
  test(`in a chart that prints ${value}`, async () => assert.equal(await unreviewed(chart(value), IN_CHART), expected));

test('a chart that may read any file hides none beside another source, or under kustomize', async () => {
  const files = chart('tpl .Values.a .');
  const sources = [{ path: 'web', helm: { valueFiles: ['values-prod.yaml'] } }, { path: 'more' }];
  const beside = { ...files, 'web.json': application('web', sources), 'more/c.yaml': configMap('c') };
  assert.equal(await unreviewed(beside, IN_CHART), ['web/b.yaml', 'web/values-stage.yaml']);
  const inflated = {
    ...files,
    'web.json': application('web', { path: '.' }),
    'kustomization.yaml': JSON.stringify({
      resources: ['web/c.yaml'],
      helmGlobals: { chartHome: '.' },
      helmCharts: [{ name: 'web', valuesFile: 'web/values-prod.yaml' }],
    }),
    'web/c.yaml': configMap('c'),
  };
  const change = { ...IN_CHART, 'web/c.yaml': configMap('c', 'new') };
  assert.equal(await unreviewed(inflated, change), ['web/b.yaml', 'web/values-stage.yaml']);
});

test('a manifest that is named as a partial is a warning, unless a template includes it', async () => {
  const messagesFor = async (value) => {
    const { apps } = await reviewChange(chart(value), { 'web/templates/_b.yaml': configMap('b') });
    return apps.flatMap(({ findings }) => findings.map(({ message }) => message));
  };
  assert.equal(await messagesFor('1'), ['helm does not render a template whose name starts with an underscore']);
  for (const name of ['"_b.yaml"', 'printf "templates/_%s.yaml" "b"']) assert.equal(await messagesFor(name), []);
});

test('an old warning returns when the part that has no effect is edited', async () => {
  const sources = [{ path: 'a' }, { path: 'b' }];
  for (const [filesWith, expected] of [
    [(it) => ({ 'web.json': application('web', sources, { source: { repoURL: it } }) }), 'ignores source beside'],
    [(it) => ({ 'a/a.yaml': configMap('a', it), 'b/a.yaml': configMap('a') }), 'a later source also has'],
    [(it) => ({ 'a/.argocd-source.yaml': `targetRevision: ${it}\n` }), 'ignores the field targetRevision'],
  ]) {
    const files = {
      'web.json': application('web', sources),
      'a/c.yaml': configMap('c'),
      'b/d.yaml': configMap('d'),
      ...filesWith('old'),
    };
    const other = { 'b/d.yaml': configMap('d', 'new') };
    assert.match((await reviewChange(files, { ...other, ...filesWith('new') })).stdout, expected);
    assert.not.match((await reviewChange(files, other)).stdout, expected);
  }
});

test('a file beside value files is named, whatever lists those', async () => {
  const helm = { valueFiles: ['/envs/prod.yaml'] };
  const files = { ...chart('1'), ...web(), 'envs/prod.yaml': 'a: b\n' };
  const helmCharts = [{ name: 'web', valuesFile: 'envs/prod.yaml' }];
  for (const listing of [
    { 'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'web', helm }] } } } },
    { 'web/.argocd-source.yaml': { helm } },
    { ...web({ path: '.' }), 'kustomization.yaml': { helmGlobals: { chartHome: '.' }, helmCharts } },
  ])
    assert.equal(await unreviewed({ ...files, ...listing }, { 'envs/eu.yaml': 'a: c\n' }), ['envs/eu.yaml']);
  assert.equal(await unreviewed(files, { 'envs/eu.yaml': 'a: c\n' }), []);
});

test("a pinned app's broken overrides in the checkout fail no review", async () => {
  const files = {
    ...web({ targetRevision: 'v1.0.0' }),
    'web/a.yaml': configMap('a'),
    'web/.argocd-source.yaml': 'a: [',
  };
  assert.is((await reviewChange(files, { 'ci/lint.yaml': 'a: b\n' }, '--offline')).code, 0);
});

test("a file like a generator's that it does not list is named, and so is a slip from an optional value file", async () => {
  const configMapGenerator = [{ name: 'a', files: ['boards/a.json'] }];
  const files = { ...web(), 'web/kustomization.yaml': { configMapGenerator }, 'web/boards/a.json': { title: 'a' } };
  const change = { 'web/boards/b.json': { title: 'b' }, 'web/boards/README.md': 'Boards.\n' };
  assert.equal(await unreviewed(files, change), ['web/boards/b.json']);
  const optional = {
    ...chart('1'),
    ...web({ helm: { ignoreMissingValueFiles: true, valueFiles: ['/env/prod/a.yaml'] } }),
  };
  assert.equal(await unreviewed(optional, { 'envs/prod/a.yaml': 'a: b\n' }), ['envs/prod/a.yaml']);
});

test('a file of overrides that no app reads is named', async () => {
  const files = { ...web(), 'web/kustomization.yaml': 'resources: [a.yaml]\n', 'web/a.yaml': configMap('a') };
  for (const file of ['web/.argocd-source-shop-prod.yaml', 'base/.argocd-source.yaml'])
    assert.equal(await unreviewed(files, { [file]: 'kustomize: {namePrefix: a}\n' }), [file]);
});

test('a local dependency that reads no file hides none', async () => {
  const files = {
    ...chart('tpl .Values.a .'),
    'web/Chart.yaml': {
      apiVersion: 'v2',
      name: 'web',
      version: '1.0.0',
      dependencies: [{ name: 'lib', version: '1.0.0', repository: 'file://../lib' }],
    },
    'lib/Chart.yaml': { apiVersion: 'v2', name: 'lib', version: '1.0.0' },
  };
  assert.equal(await unreviewed(files, IN_CHART), ['web/b.yaml', 'web/values-stage.yaml']);
});

test('a folder named template is a warning beside the real one, unless a template reads it', async () => {
  const outputFor = async (value) =>
    (await reviewChange(chart(value), { 'web/template/b.yaml': configMap('b') })).stdout;
  assert.match(await outputFor('.Files.Get "a.conf"'), 'did you mean templates?');
  assert.not.match(await outputFor('.Files.Get "template/b.yaml"'), 'did you mean templates?');
});

test('a new values file is a warning where a missing one is meant', async () => {
  const files = { ...chart('1'), ...web({ helm: { ignoreMissingValueFiles: true, valueFiles: ['/env/prod.yaml'] } }) };
  const { apps } = await reviewChange(files, { 'env/prod.yml': 'a: b\n' });
  assert.match(apps[0].findings[0].message, 'did you mean prod.yaml?');
});

test('an object that a later source replaces, and a source beside sources, are warnings', async () => {
  const both = application('web', [{ path: 'a' }, { path: 'b' }]);
  both.spec.source = both.spec.sources[0];
  const repo = branchOf({ 'web.json': both, 'a/a.yaml': configMap('a'), 'b/a.yaml': configMap('a') });
  const remarks = await remarksOf(repo, 'apps', 'validate');
  assert.match(remarks, 'warning a/a.yaml:1: a later source also has ConfigMap shop/a');
  assert.match(remarks, 'Argo CD ignores source beside sources');
});

test('every source keeps its objects that have no name', async () => {
  const job = 'apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}\n';
  const repo = branchOf({
    'web.json': application('web', [{ path: 'a' }, { path: 'b' }]),
    'a/a.yaml': job,
    'b/a.yaml': job,
  });
  const remarks = await remarksOf(repo, 'apps', 'validate');
  for (const file of ['a/a.yaml', 'b/a.yaml']) assert.match(remarks, `error ${file}:`);
  assert.not.match(remarks, 'a later source');
});

test('an app whose edit has no effect is named', async () => {
  const twice = { 'web.json': application('web', [{ path: 'a' }, { path: 'b' }]), 'a/a.yaml': configMap('a') };
  for (const [files, change] of [
    [chart('.Values.a'), { 'web/values-prod.yaml': 'a: prod\nreplica: 2\n' }],
    [
      { ...twice, 'b/a.yaml': configMap('b') },
      { 'web.json': application('web', [{ path: 'a' }, { path: 'b', directory: { exclude: 'aa.yaml' } }]) },
    ],
  ]) {
    const review = await reviewChange(files, change, '--strict');
    assert.equal([review.code, review.apps, review.unaffected], [0, [], ['web']]);
    for (const format of ['text', 'markdown', 'html'])
      assert.match(changesReport(review, format, 'Review', String), 'has edited inputs and renders the same objects');
  }
  assert.is((await reviewChange(chart('.Values.a'), { 'web/values-prod.yaml': 'a: b\n' })).unaffected, undefined);
});

test('a wrong path to live objects fails a review in which no app changed', async () => {
  const { code, stderr } = await keelson(['review', '--base', 'main', '--live', 'nope.yaml'], {
    cwd: branchOf(chart('.Values.a')).path,
  });
  assert.equal([code, stderr.includes('cannot read nope.yaml')], [2, true]);
});

test('an edit to the values of an app with a misspelt ref is not passed over', async () => {
  const sources = [{ path: 'web', helm: { valueFiles: ['$value/env/a.yaml'] } }, { ref: 'values' }];
  const files = { ...chart('.Values.a'), 'web.json': application('web', sources), 'env/a.yaml': 'a: b\n' };
  assert.match(reasonsOf(await reviewChange(files, { 'env/a.yaml': 'a: c\n' })), 'no source has the ref value');
});

test("a manifest that a recursive source's filter leaves out is named", async () => {
  const files = { ...web({ directory: { recurse: true, include: '*.yaml' } }), 'web/a.yaml': configMap('a') };
  const change = { 'web/more/b.yml': configMap('b'), 'web/more/c.yaml': configMap('c') };
  assert.equal(await unreviewed(files, change), ['web/more/b.yml']);
});

test('a patch that the kustomization does not list is named', async () => {
  const files = { ...web(), 'web/a.yaml': configMap('a'), 'web/kustomization.yaml': 'resources: [a.yaml]' };
  const change = {
    'web/delete.yaml': `$patch: delete\n${configMap('a')}`,
    'web/json.yaml': '- op: remove\n  path: /data\n',
    'web/notes.yaml': 'owner: shop\n',
  };
  assert.equal(await unreviewed(files, change), ['web/delete.yaml', 'web/json.yaml']);
});

test('a directory source warns of a kustomization, a null and a link to no folder', async () => {
  const repo = branchOf({
    ...web({ directory: { recurse: true } }),
    'web/a.yaml': configMap('a'),
    'web/b.yaml': 'null\n',
    'web/kustomization.yaml': 'resources: [a.yaml]\n',
  });
  symlinkSync('../nowhere', join(repo.path, 'web/shared'));
  const warned = (await remarksOf(repo, 'apps', 'validate')).match(/(?<=^warning )[^:]+/gm);
  assert.equal(warned.sort(), ['web/b.yaml', 'web/kustomization.yaml', 'web/shared']);
});

test('an app file under another plugin is rendered, with a warning', async () => {
  const remarks = (name) =>
    remarksOf(
      branchOf({
        ...web({ plugin: { name } }),
        'web/keelson.yaml': { version: 1, namespace: 'shop', components: { a: { manifests: ['a.yaml'] } } },
        'web/a.yaml': configMap('a'),
      }),
      'apps',
      'validate',
    );
  assert.match(await remarks('kelson'), /^warning web\.json.*names the plugin kelson/);
  assert.is(await remarks('keelson-v1'), '');
});

test("a template's file that is cut down to its first line is a warning", async () => {
  const files = { 'own/values.yaml': '{}', 'own/a.yaml.hbs': configMap('a'), 'own/b.yaml.hbs': '---\n' };
  const app = { version: 1, namespace: 'shop', components: { a: { template: './own' } } };
  const remarks = await remarksOf(branchOf({ ...files, 'keelson.yaml': app }), 'validate');
  assert.is(remarks, 'warning own/b.yaml.hbs:1: this file is empty');
});

test.run();
