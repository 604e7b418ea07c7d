import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { keelsonJson } from '../support/cli.js';
import { configMap } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const FLUX = 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n';
const latin1 = (text) => Buffer.from(`# é\n${text}`, 'latin1');

for (const [kustomization, other, expected] of [
  ['resouces: [a.yaml]', '{}', ['kustomization.yaml unknown-field']],
  [latin1('resources: [a.yaml]'), '{}', ['kustomization.yaml encoding']],
  ['patches: [{path: b.yaml}]', '- {op: add', ['b.yaml yaml-syntax']],
  ['patchesStrategicMerge: [b.yaml]', 'spec: [', ['b.yaml yaml-syntax']],
  ['patchesJson6902: [{path: b.yaml}]', latin1('[]'), ['b.yaml encoding']],
  ['resources: [a.yaml]\nresources: []', '{}', ['kustomization.yaml duplicate-key']],
  [`${FLUX}metadata: {name: Bad_Name}\nspec: {path: a}`, '{}', ['kustomization.yaml object-name']],
  ['Resources: [a.yaml]\nnameprefix: a', '{}', []],
  [`${FLUX}spec: {path: a}`, '{}', []],
  ['configMapGenerator: [{name: a, files: [b.yaml]}]', 'spec: [', []],
  ['resources: [b.yaml]\nconfigMapGenerator: [{name: a, files: [b.yaml]}]', configMap('B'), ['b.yaml object-name']],
  ['patches: [{path: b.yaml}]', '{% if a %}\nspec: {}\n{% endif %}', []],
]) {
  test(`a folder with ${JSON.stringify(String(kustomization))} and ${JSON.stringify(String(other))}`, async () => {
    const cwd = scratch({ 'kustomization.yaml': kustomization, 'a.yaml': configMap('a'), 'b.yaml': other });
    assert.equal(
      (await validate({ cwd })).findings.map(({ file, rule }) => `${file} ${rule}`),
      expected,
    );
  });
}

test("a kustomization's resource is validated whatever its name", async () => {
  const cwd = scratch({
    'kustomization.yaml': 'resources: [map, values.yaml]',
    map: `${configMap('a')}dta: {}\n`,
    'values.yaml': '',
  });
  const { findings, skipped } = await validate({ cwd });
  assert.equal(
    [...findings, ...skipped].map(({ file }) => file),
    ['map', 'values.yaml'],
  );
});

test('a changed patch is listed as skipped', async () => {
  const files = { 'kustomization.yaml': 'resources: [a.yaml]\npatches: [{path: b.yaml}]', 'a.yaml': configMap('a') };
  const cwd = scratch({ ...files, 'b.yaml': `${configMap('a')}dta: {}\n` });
  const { report } = await keelsonJson(['validate', '--changed', 'a.yaml', 'b.yaml'], { cwd });
  assert.equal([report.objects, report.skipped.map(({ file }) => file)], [1, ['b.yaml']]);
});

test.run();
