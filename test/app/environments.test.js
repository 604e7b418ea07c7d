import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { findingsText } from '../../src/report/findings-text.ts';
import { findingJson } from '../../src/report/json.ts';
import { ECHO, echoApp, errorsOf, valuesOf } from '../support/apps.js';
import { scratch } from '../support/scratch.js';

const withWest = (west, values = '{}') => ({
  'keelson.yaml': echoApp(values, `environments:\n  east: {}\n  west: ${west}\n`),
});

for (const [name, west, env, expected] of [
  ['an unknown key elsewhere', '{contxt: a}', 'east', /^keelson\.yaml:8:10 unknown-field.*did you mean context/],
  ['a wrong type elsewhere', '{components: {web: {enabled: 3}}}', 'east', /^keelson\.yaml:8:38 wrong-type/],
  ['an unknown parent elsewhere', '{extends: eats}', 'east', /^keelson\.yaml:8:19 extends.*did you mean east/],
  ['a misspelt key that is null', '{namspace: null}', 'west', /unknown-field.*did you mean namespace/],
  ['removing a misspelt component', '{components: {wbe: null}}', 'west', /no component wbe.*did you mean web/],
  ['disabling a misspelt component', '{components: {wbe: {enabled: false}}}', 'west', /did you mean web/],
  ['an API without its version', '{apiVersions: [route.openshift.io]}', 'west', /8:24 .*does not name an API/],
]) {
  test(`refuses ${name}`, async () => {
    const errors = await errorsOf(withWest(west), { env });
    assert.is(errors.length, 1);
    assert.match(errors[0], expected);
  });
}

test("a render does not read another environment's files", async () => {
  for (const west of ['{$yaml: gone.yaml}', '{context: {$file: gone}, argocd: {$yaml: gone.yaml, field: a}}'])
    assert.is((await valuesOf(withWest(west), { env: 'east' })).name, 'world');
});

test('a broken reference does not hide an unknown key', async () => {
  const errors = await errorsOf({ 'keelson.yaml': echoApp('{$yaml: gone.yaml}', 'nmae: a') });
  assert.match(errors.join('\n'), /path: gone\.yaml does not exist\n.*did you mean name/);
});

test('validate names the environment, unless a finding is in all of them', async () => {
  const cwd = scratch({ ...ECHO, ...withWest('{components: {web: {values: {replicas: x}}}}', '{debug: 1}') });
  const { findings } = await validate({ cwd });
  assert.equal(
    findings.map(findingJson).map(({ field, environment }) => [field, environment]),
    [
      ['debug', undefined],
      ['replicas', 'west'],
    ],
  );
  assert.match(findingsText(findings, String), 'note: replicas, in environment west');
});

test('a long enum is cut short, and still suggests', async () => {
  const zones = Array.from({ length: 30 }, (_, index) => `zone${index}`).join(', ');
  const [error] = await errorsOf({
    'keelson.yaml': echoApp('{zone: zoen29}'),
    'echo/values.schema.yaml': `properties: {zone: {enum: [${zones}]}}`,
  });
  assert.match(error, /zone7 or one of 22 others, not "zoen29" \(did you mean zone29/);
});

test.run();
