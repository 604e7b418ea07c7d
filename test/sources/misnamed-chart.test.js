import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, remarksOf } from '../support/review.js';

const test = suiteNeeding('a slip in the names that make a chart', 'helm');

const CHART = 'apiVersion: v2\nname: c\nversion: 1.0.0\n';
const FOLDER = 'warning c/template:1: a folder with this name is not read; did you mean templates?';

const ofApplication = (files) =>
  remarksOf(
    branchOf({ 'argo/web.yaml': application('web', { path: 'c' }), ...files }),
    'apps',
    'validate',
    '--offline',
  );

function ofComponent(files) {
  const components = { m: { manifests: ['m.yaml'] }, web: { helm: { chart: './c' } } };
  const app = { 'keelson.yaml': { version: 1, namespace: 'shop', components }, 'm.yaml': configMap('m') };
  return remarksOf(branchOf({ ...app, 'c/Chart.yaml': CHART, ...files }), 'validate');
}

for (const name of ['Chart.yml', 'chart.yaml'])
  test(`${name} is named`, async () => {
    const remarks = await ofApplication({ 'c/a.yaml': configMap('a'), [`b/${name}`]: CHART });
    assert.is(remarks, `skipped b/${name}: a file with this name is not read; did you mean Chart.yaml?`);
  });

test('settings that name a chart, and an object in chart.yaml, are no slips', async () => {
  assert.is(await ofApplication({ 'c/chart.yaml': configMap('a'), 'b/chart.yaml': 'name: c\nversion: 1.0.0' }), '');
});

test('template for templates', async () => {
  const files = { 'c/Chart.yaml': CHART, 'c/template/a.yaml': configMap('a') };
  assert.is(await ofComponent(files), FOLDER);
  assert.match(await ofApplication(files), FOLDER);
});

test('a component whose chart has no templates is a warning, and one that a condition empties is not', async () => {
  assert.match(
    await ofComponent({ 'c/tpl/a.yaml': configMap('a') }),
    /^warning keelson.yaml:\d+: web renders no object, since its chart has no templates$/,
  );
  assert.is(await ofComponent({ 'c/templates/a.yaml': `{{ if .Values.a }}${configMap('a')}{{ end }}` }), '');
});

test.run();
