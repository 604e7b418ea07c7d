// The README's first review: a repository with charts and overlays, and no Application.
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap, reviewOf } from '../support/review.js';

const test = suiteNeeding('charts and overlays by themselves', 'helm', 'kustomize');

const FILES = {
  'charts/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
  'charts/web/values.yaml': { colour: 'red' },
  'charts/web/values-prod.yaml': { colour: 'blue' },
  'charts/web/templates/map.yaml': configMap('{{ .Release.Name }}', '{{ .Values.colour }}'),
  'charts/common/Chart.yaml': { apiVersion: 'v2', name: 'common', version: '1.0.0', type: 'library' },
  'base/kustomization.yaml': { resources: ['map.yaml'] },
  'base/map.yaml': configMap('db'),
  'overlays/east/kustomization.yaml': { resources: ['../../base'], namespace: 'east' },
};

test('each chart and each outermost kustomization is reviewed, also after init --repo', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'charts/web/values-prod.yaml': { colour: 'green' }, 'base/map.yaml': configMap('db', 'new') });
  const inferred = await reviewOf(repo, '--offline');
  assert.equal(inferred.summary, ['charts/web: update ConfigMap/web', 'overlays/east: update ConfigMap/db']);
  assert.equal([inferred.code, inferred.unreviewed, inferred.apps[0].changes[0].namespace], [0, [], 'default']);

  repo.write({ 'base/map.yaml': configMap('Db') });
  assert.is((await reviewOf(repo, '--offline')).code, 0, 'a guess fails nothing');
  await keelson(['init', '--repo'], { cwd: repo.path, env: { PATH: process.env.PATH } });
  const declared = await reviewOf(repo, '--offline');
  assert.equal([declared.code, declared.summary[0]], [3, inferred.summary[0]]);
});

test('the first Application does not remove what was only assumed', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'argo/db.yaml': application('db', { path: 'overlays/east' }) });
  assert.equal((await reviewOf(repo, '--offline')).summary, ['db (added): create ConfigMap/db']);
});

test.run();
