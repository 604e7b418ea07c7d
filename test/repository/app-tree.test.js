// Apps that a walk from the roots could lose: behind an unusual parent, or beside one that looks the same.
import { execFileSync } from 'node:child_process';
import * as assert from 'uvu/assert';
import { binary, suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, reasonsOf, remarksOf, reviewChange, runIn } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const test = suiteNeeding('the tree of apps', 'helm');

const CHART = 'apiVersion: v2\nname: chart\nversion: 1.0.0\n';
const PRINTS_OBJECTS = '{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}\n';
const APPS = { 'apps/Chart.yaml': CHART, 'apps/templates/all.yaml': PRINTS_OBJECTS, 'web/a.yaml': configMap('a') };
const web = application('web', { path: 'web' });

const declaring = (...roots) => ({ 'keelson.repo.yaml': { version: 1, instances: { a: { roots } } } });

async function namesIn(roots, files) {
  const repo = branchOf({ ...files, ...declaring(...roots) });
  return (await runIn(repo, 'apps', '--offline')).report.apps.map(({ name }) => name).sort();
}

test('a child that reuses its chart for other apps leaves the root and its siblings', async () => {
  const team = application('team', { path: 'apps', helm: { valueFiles: ['team.yaml'] } });
  const files = {
    ...APPS,
    'apps/values.yaml': { objects: [web, team] },
    'apps/team.yaml': { objects: [application('db', { path: 'web' })] },
  };
  assert.equal(await namesIn([{ path: 'apps' }], files), ['apps', 'db', 'team', 'web']);
  const templates = {
    'apps/templates/own.yaml': `{{ if not .Values.isTeam }}${JSON.stringify(web)}\n---\n${JSON.stringify(team)}{{ end }}`,
  };
  const inferred = branchOf({ ...files, ...templates, 'apps/values.yaml': {}, 'apps/team.yaml': { isTeam: true } });
  assert.match((await runIn(inferred, 'apps', '--offline')).stdout, '"name": "web"');
});

test('a child that renders itself takes the root over', async () => {
  const files = { ...APPS, 'apps/values.yaml': { objects: [web, application('self', { path: 'apps' })] } };
  assert.equal(await namesIn([{ path: 'apps' }], files), ['self', 'web']);
});

test('another cluster, namespace or release is another deployment of the chart', async () => {
  const root = { path: 'tool', namespace: 'shop', helm: { releaseName: 'same' } };
  for (const [name, destination, isRootLeft] of [
    ['same', { name: 'in-cluster', namespace: 'shop' }, false],
    ['same', { name: 'spoke', namespace: 'shop' }, true],
    ['same', { name: 'in-cluster', namespace: 'other' }, true],
    ['other', { name: 'in-cluster', namespace: 'shop' }, true],
  ]) {
    const names = await namesIn([root, { path: 'app.json' }], {
      'tool/Chart.yaml': CHART,
      'tool/templates/a.yaml': configMap('a'),
      'app.json': application(name, { path: 'tool' }, { destination }),
    });
    assert.is(names.includes('tool'), isRootLeft, JSON.stringify([name, destination]));
  }
});

test("an Application in another's values is followed", async () => {
  const parent = application('parent', { path: 'apps', helm: { valuesObject: { objects: [web] } } });
  assert.ok((await namesIn([{ path: 'parent.json' }], { ...APPS, 'parent.json': parent })).includes('web'));
});

test('a parent that is pinned to a tag has children', async () => {
  const parent = application('parent', { path: 'apps', targetRevision: 'v1.0.0' });
  const repo = branchOf({
    ...APPS,
    'apps/values.yaml': { objects: [web] },
    'parent.json': parent,
    ...declaring({ path: 'parent.json' }),
  });
  repo.git('tag', 'v1.0.0');
  assert.match((await runIn(repo, 'apps', '--offline')).stdout, '"name": "web"');
});

test('a packaged subchart has children', async () => {
  const repo = branchOf({
    'apps/Chart.yaml': CHART.replace('name: chart', 'name: umbrella'),
    'parent.json': application('parent', { path: 'apps' }),
    ...declaring({ path: 'parent.json' }),
  });
  const subchart = scratch({ 'Chart.yaml': CHART, 'templates/web.json': web });
  execFileSync(binary('helm'), ['package', subchart, '--destination', 'apps/charts'], { cwd: repo.path });
  assert.match((await runIn(repo, 'apps', '--offline')).stdout, '"name": "web"');
});

test('an app that turns out to render Applications says that they were not followed', async () => {
  const files = (name) => ({
    'apps/Chart.yaml': CHART,
    'apps/templates/a.yaml': `apiVersion: {{ print "argo" "proj.io/v1alpha1" }}\nkind: {{ print "App" "lication" }}\nmetadata: {name: ${name}}\nspec: {{ toJson .Values.spec }}\n`,
    'apps/values.yaml': { spec: web.spec },
    'parent.json': application('parent', { path: 'apps' }),
    ...declaring({ path: 'parent.json' }),
  });
  assert.match(
    await remarksOf(branchOf(files('a')), 'apps', 'validate'),
    'Application a, whose apps were not looked for',
  );
  assert.match(reasonsOf(await reviewChange(files('a'), files('b'))), 'Application b, whose apps were not looked for');
});

test('identical Applications are one app, until one of them changes alone', async () => {
  const files = {
    'dev/web.json': web,
    'prod/web.json': web,
    'web/a.yaml': configMap('a'),
    'next/b.yaml': configMap('b'),
  };
  const summaryOf = async (change) => (await reviewChange(files, change)).summary.join('\n');
  assert.is(await summaryOf({ 'web/a.yaml': configMap('a', 'new') }), 'web: update ConfigMap/a');
  for (const file of ['dev/web.json', 'prod/web.json']) {
    assert.match(await summaryOf({ [file]: application('web', { path: 'next' }) }), 'delete ConfigMap/a');
    assert.match(await summaryOf({ [file]: null }), `web (${file}) (removed)`);
  }
});

test('an Application that goes from one group of identical ones to another is judged', async () => {
  const next = application('web', { path: 'next' });
  const files = {
    'a/web.json': next,
    'b/web.json': web,
    'c/web.json': web,
    'web/a.yaml': configMap('a'),
    'next/b.yaml': configMap('b'),
  };
  for (const file of ['b/web.json', 'c/web.json'])
    assert.match((await reviewChange(files, { [file]: next })).summary.join(), 'delete ConfigMap/a');
});

test('a second route to one file adds and removes no app', async () => {
  const files = {
    'web/a.yaml': configMap('a'),
    'argo/web.json': web,
    'boot/argo.json': application('argo', { path: 'argo' }),
  };
  const { summary } = await reviewChange(
    { ...files, ...declaring({ path: 'argo' }, { path: 'boot' }) },
    declaring({ path: 'boot' }),
  );
  assert.equal(summary, []);
});

test('a bootstrap Application that its own copy replaces is validated, and an edit to it is named', async () => {
  const root = application('root', { path: 'argo' });
  const files = { 'boot/root.json': root, 'argo/root.json': root, 'argo/web.json': web, 'web/a.yaml': configMap('a') };
  const broken = {
    'boot/root.json': application('root', { path: 'argo' }, { syncPolicy: { automated: { prune: 'yes' } } }),
  };
  assert.equal(
    (await reviewChange(files, broken)).unreviewed.map(({ file }) => file),
    ['boot/root.json'],
  );
  assert.match(await remarksOf(branchOf({ ...files, ...broken }), 'apps', 'validate'), 'error boot/root.json');
});

test('two sets that generate the very same Application are named', async () => {
  const set = (name) => ({
    ...web,
    kind: 'ApplicationSet',
    metadata: { name, namespace: 'argocd' },
    spec: { generators: [{ list: { elements: [{}] } }], template: { metadata: { name: 'web' }, spec: web.spec } },
  });
  const repo = branchOf({
    'web/a.yaml': configMap('a'),
    'sets/a.json': set('a'),
    'sets/b.json': set('b'),
    ...declaring({ path: 'sets' }),
  });
  assert.match(await remarksOf(repo, 'apps', 'validate'), 'comes from both ApplicationSet a and ApplicationSet b');
  repo.git('rm', 'keelson.repo.yaml');
  repo.write({ 'root.json': application('root', { path: 'sets' }) });
  assert.match(await remarksOf(repo, 'apps', 'validate'), 'comes from both ApplicationSet a and ApplicationSet b');
});

test.run();
