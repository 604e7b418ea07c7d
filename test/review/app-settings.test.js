// Changes to how an app is synced, where its objects render as before.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, configMap, reasonsOf, reviewChange, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const declared = (more) => ({
  'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'root.json' }], ...more } } },
});
const FILES = {
  ...declared(),
  'root.json': application('root', { path: 'apps' }),
  'apps/web.json': application('web', { path: 'web' }),
  'web/a.yaml': configMap('a'),
};
const web = (more, metadata) => {
  const app = application('web', { path: 'web' }, more);
  return { 'apps/web.json': { ...app, metadata: { ...app.metadata, ...metadata } } };
};
const syncing = (...syncOptions) => web({ syncPolicy: { automated: { prune: true }, syncOptions } });
const rulesIn = ({ apps }) => apps.flatMap(({ findings }) => findings.map(({ rule }) => rule));

test("a child's prune is shown when only its sync policy changes", async () => {
  const annotations = { 'argocd.argoproj.io/tracking-id': 'web:/ConfigMap:shop/old' };
  const old = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'old', namespace: 'shop', annotations } };
  const live = join(scratch({ 'live.json': old }), 'live.json');
  const { summary } = await reviewChange({ ...FILES, ...syncing('Prune=false') }, syncing(), '--live', live);
  assert.match(summary.join('\n'), /^web: .*delete ConfigMap\/old/m);
});

test('Replace=true warns of a Job that the next sync cannot replace', async () => {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a:1' }] } };
  const job = { 'web/job.json': { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'a' }, spec: { template } } };
  assert.equal(rulesIn(await reviewChange({ ...FILES, ...job, ...syncing() }, syncing('Replace=true'))), [
    'next-sync-fails',
  ]);
  const commented = { 'web/a.yaml': `# a\n${configMap('a')}` };
  assert.equal(rulesIn(await reviewChange({ ...FILES, ...job, ...syncing('Replace=true') }, commented)), []);
});

test('a recreated Application is named if it takes its objects along', async () => {
  const annotations = { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' };
  for (const [finalizers, expected] of [
    [['resources-finalizer.argocd.argoproj.io'], /may delete all that it deploys/],
    [undefined, /^$/],
  ]) {
    const review = await reviewChange({ ...FILES, ...web({}, { finalizers }) }, web({}, { finalizers, annotations }));
    assert.match(reasonsOf(review), expected);
  }
});

test('an Application that a set generates too is named', async () => {
  const { spec, ...rest } = application('web', { path: 'other' });
  const set = (name) => ({
    'other/a.yaml': configMap('b'),
    'apps/set.json': {
      ...rest,
      kind: 'ApplicationSet',
      spec: { generators: [{ list: { elements: [{}] } }], template: { metadata: { name }, spec } },
    },
  });
  assert.match(reasonsOf(await reviewChange(FILES, set('web'))), 'the Application web comes from both');
  assert.not.match(reasonsOf(await reviewChange(FILES, set('other'))), 'comes from both');
});

test("a move from a cluster's name to another's server leaves the objects behind", async () => {
  const files = {
    ...FILES,
    ...declared({ clusters: 'clusters.yaml' }),
    'clusters.yaml': [{ name: 'east', server: 'https://east.test' }],
  };
  const at = (cluster) => web({ destination: { ...cluster, namespace: 'shop' } });
  const moves = async (name, server) =>
    (await reviewChange({ ...files, ...at({ name }) }, at({ server }))).stdout.includes('moves to another cluster');
  assert.ok(await moves('east', 'https://west.test'));
  assert.not(await moves('east', 'https://east.test/'));
  assert.not(await moves('unknown', 'https://west.test'));
});

test('a project that leaves its namespace has its apps judged', async () => {
  const project = (namespace) => ({
    'apps/project.json': {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AppProject',
      metadata: { name: 'team', namespace },
      spec: { sourceRepos: [URL], destinations: [{ name: '*', server: '*', namespace: '*' }] },
    },
  });
  const review = await reviewChange({ ...FILES, ...web({ project: 'team' }), ...project('argocd') }, project('shop'));
  assert.is(review.code, 3);
});

test.run();
