import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { echoApp, errorsOf, valuesOf } from '../support/apps.js';
import { text } from '../support/scratch.js';

test('$file is text, whatever it looks like', async () => {
  const values = await valuesOf({
    'keelson.yaml': echoApp('{name: {$file: name.txt}}'),
    'name.txt': 'a: 1\r\n---\r\n',
  });
  assert.is(values.name, 'a: 1\n---\n');
});

test('$yaml takes a field of the file for the environment', async () => {
  const files = {
    'keelson.yaml': echoApp(
      '{name: {$yaml: "fleet/${env}.yaml", field: "hosts[1].name"}}',
      'environments: {east: {}, west: {extends: east}}',
    ),
    'fleet/west.yaml': 'hosts: [{name: a}, {name: b}]',
  };
  assert.is((await valuesOf(files, { env: 'west' })).name, 'b');
});

test('apps share environments, whose paths are relative to the shared file', async () => {
  const files = {
    'keelson.yaml': echoApp('{}', 'environments: {$yaml: fleet/all.yaml}'),
    'fleet/all.yaml': 'east: {components: {web: {values: {name: {$file: east.txt}}}}}',
    'fleet/east.txt': 'from the fleet',
  };
  assert.is((await valuesOf(files, { env: 'east' })).name, 'from the fleet');
});

test('a mistake in an included file is reported in that file', async () => {
  const errors = await errorsOf({
    'keelson.yaml': echoApp('{$yaml: shared.yaml}'),
    'shared.yaml': 'name: a\nreplicas: many\n',
  });
  assert.match(errors[0], /^shared\.yaml:2:11 wrong-type/);
});

for (const [name, reference, expected] of [
  ['a missing file', '{$file: gone.txt}', /^keelson\.yaml:5:32 path: gone\.txt does not exist/],
  ['a file outside the repository', '{$file: ../../x}', /outside the repository/],
  ['an absolute path', '{$file: /x}', /absolute path/],
  [
    'a missing field',
    '{$yaml: data.yaml, field: hosts.uplaod}',
    /has no field hosts\.uplaod \(did you mean upload\?\)/,
  ],
  ['a misspelt key', '{$yaml: data.yaml, feild: hosts}', /did you mean field/],
  ['a file that includes itself', '{$yaml: loop.yaml}', /leads back to itself/],
  ['${env} without an environment', '{$yaml: "${env}.yaml"}', /has no value here/],
  ['a Secret read by field', '{$live: {kind: Secret, name: a, field: data}}', /reads a Secret by key/],
]) {
  test(`refuses ${name}`, async () => {
    const files = { 'data.yaml': 'hosts: {upload: a}', 'loop.yaml': 'again: {$yaml: loop.yaml}' };
    const errors = await errorsOf({ ...files, 'keelson.yaml': echoApp(`{anything: ${reference}}`) });
    assert.is(errors.length, 1);
    assert.match(errors[0], expected);
  });
}

const LIVE = {
  'keelson.yaml': echoApp('{name: {$live: {kind: ConfigMap, name: facts, key: zone}}}', 'namespace: shop'),
};

test('$live comes from the lock', async () => {
  const lock = text`
    version: 1
    environments:
      default:
        live: [{kind: ConfigMap, namespace: shop, name: facts, key: zone, value: north}]
  `;
  assert.is((await valuesOf({ ...LIVE, 'keelson.lock': lock })).name, 'north');
});

test('a $live value that the lock lacks is an error only where it is used', async () => {
  assert.match(
    (await errorsOf(LIVE))[0],
    /^keelson\.yaml:5:20 not-locked: keelson\.lock has no key zone of ConfigMap shop\/facts/,
  );
  const quiet = 'apiVersion: example.com/v1\nkind: Echo\nmetadata: {name: a}\nspec: {{values.replicas}}\n';
  assert.is(await valuesOf({ ...LIVE, 'echo/echo.yaml.hbs': quiet }), 1);
});

test.run();
