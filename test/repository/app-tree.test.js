// Roots whose folder an Application also deploys.
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, runIn } from '../support/review.js';

const test = suiteNeeding('a root and an Application with one source', 'helm');

const CHART = 'apiVersion: v2\nname: chart\nversion: 1.0.0\n';
const PRINTS_OBJECTS = '{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}\n';
const APPS = { 'apps/Chart.yaml': CHART, 'apps/templates/all.yaml': PRINTS_OBJECTS, 'web/a.yaml': configMap('a') };
const web = application('web', { path: 'web' });

async function namesIn(roots, files) {
  const repo = branchOf({ ...files, 'keelson.repo.yaml': { version: 1, instances: { a: { roots } } } });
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

test.run();
