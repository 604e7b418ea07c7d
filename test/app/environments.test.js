import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render, validate } from '../../src/index.ts';
import { findingsText } from '../../src/report/findings-text.ts';
import { resultJson } from '../../src/report/json.ts';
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
  ['components left blank', '\n    components:', 'west', /9:5 .*components is left blank/],
  ['a component left blank', '\n    components:\n      web: # enabled: false', 'west', /10:7 .*web is left blank/],
  ['a misspelt reference', '{components: {web: {values: {anything: {$yml: a}}}}}', 'west', /did you mean \$yaml/],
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

test('a file for each environment is needed only where it is used', async () => {
  const values = '{name: {$file: "${env}.txt"}}';
  const env = 'west';
  assert.is((await valuesOf(withWest('{components: {web: {values: {name: a}}}}', values), { env })).name, 'a');
  const cwd = scratch({ ...ECHO, ...withWest('{components: {web: {enabled: false}}}', values) });
  assert.equal((await render({ cwd, env })).objects, []);
  assert.match((await errorsOf(withWest('{}', values), { env }))[0], 'west.txt does not exist');
  const merged = withWest('{components: {web: {values: {name: a}}}}', '{$yaml: "${env}.yaml"}');
  assert.match((await errorsOf(merged, { env }))[0], 'west.yaml does not exist');
});

test('a values file cannot remove a map by leaving it blank', async () => {
  const files = { 'keelson.yaml': echoApp('{labels: {a: b}}'), 'v.yaml': 'web:\n  labels:\n' };
  assert.match((await errorsOf(files, { values: ['v.yaml'] }))[0], /^v\.yaml:2:3 .*labels is left blank/);
});

test('an error that comes before the schema does not quote the values beside it', async () => {
  for (const beside of ['{$file: gone}', '{$live: {kind: Secret}}']) {
    const cwd = scratch({ ...ECHO, 'keelson.yaml': echoApp(`{password: hunter22, name: ${beside}}`) });
    const { findings } = await validate({ cwd });
    assert.is(findings.length, 1);
    assert.not.match(JSON.stringify(findings), 'hunter22');
  }
});

test('a broken template does not hide a misspelt value', async () => {
  const errors = await errorsOf({ 'keelson.yaml': echoApp('{nmae: a}'), 'echo/echo.yaml.hbs': 'a: {{values.prot}}' });
  assert.match(errors.join('\n'), /did you mean name.*\n.*did you mean port/);
});

test('a broken reference does not hide an unknown key', async () => {
  const errors = await errorsOf({ 'keelson.yaml': echoApp('{$yaml: gone.yaml}', 'nmae: a') });
  assert.match(errors.join('\n'), /path: gone\.yaml does not exist\n.*did you mean name/);
});

test('validate names the environment, unless a finding is in all of them', async () => {
  const cwd = scratch({ ...ECHO, ...withWest('{components: {web: {values: {replicas: x}}}}', '{debug: 1}') });
  const { findings } = await validate({ cwd });
  assert.equal(
    resultJson({ findings }).findings.map(({ field, environment }) => [field, environment]),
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
