import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { editorSchema } from '../../scripts/lib/editor-schema.ts';
import { echoApp, errorsOf } from '../support/apps.js';

const component = (body) => `version: 1\ncomponents:\n  web: ${body}\n`;

for (const [name, appFile, expected, options] of [
  ['an unknown key', `${echoApp()}namspace: a`, /^keelson\.yaml:6:1 unknown-field.*did you mean namespace/],
  ['a misspelt source', component('{tempalte: route}'), /^keelson\.yaml:3:9 unknown-field.*did you mean template/],
  ['no source', component('{enabled: true}'), /^keelson\.yaml:3:3 component: component web has no source/],
  ['two sources', component('{template: route, manifests: [a]}'), /has both template and manifests/],
  ['an unknown template', component('{template: ruote}'), /^keelson\.yaml:3:19 unknown-template.*did you mean route/],
  ['a later template version', component('{template: route@9}'), /needs a newer keelson/],
  ['a missing template folder', component('{template: ./gone}'), /^keelson\.yaml:3:19 path/],
  ['a manifests path with no files', component('{manifests: [./notes]}'), /notes holds no YAML or JSON file/],
  ['values for plain manifests', component('{manifests: [./map.yaml], values: {a: 1}}'), /take no values/],
  ['a duplicate key', `${echoApp()}version: 1`, /^keelson\.yaml:6:1 duplicate-key/],
  ['a tab', 'version: 1\ncomponents:\n\tweb: {}\n', /^keelson\.yaml:3:1 yaml-syntax.*tab/],
  ['no version', 'name: a', /version/],
  ['a later format', 'version: 2\nnovelty: true', /up to version 1 \(upgrade keelson\)/],
  ['a list', '- a', /must be a map, not a list/],
  ['a version written as a number', `${echoApp()}kubeVersion: 1.30`, /^keelson\.yaml:6:14 wrong-type.*"1\.30"/],
  ['a version that is none', `${echoApp()}kubeVersion: latest`, /^keelson\.yaml:6:14 kube-version/],
  [
    'an unknown parent',
    `${echoApp()}environments: {a: {extends: eats}, east: {}}`,
    /no environment eats \(did you mean east/,
    { env: 'a' },
  ],
  [
    'a circle of environments',
    `${echoApp()}environments: {a: {extends: b}, b: {extends: a}}`,
    /a → b → a/,
    { env: 'a' },
  ],
]) {
  test(`refuses ${name}`, async () => {
    const files = {
      'keelson.yaml': appFile,
      'notes/a.txt': '',
      'map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } },
    };
    const errors = await errorsOf(files, options);
    assert.is(errors.length, 1, errors.join('\n'));
    assert.match(errors[0], expected);
  });
}

test('reports the mistakes of the app file, of values and of manifests in one run', async () => {
  const errors = await errorsOf({
    'keelson.yaml': echoApp('{replcas: 2, debug: 3}', '  plain: {manifests: [map.yaml]}\nnamspace: a'),
    'map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n',
  });
  const places = errors.map((error) => error.split(' ')[0]);
  assert.equal(places, ['keelson.yaml:5:14', 'keelson.yaml:5:33', 'keelson.yaml:7:1', 'map.yaml:4:1']);
});

test("the editors' schema is up to date, takes references and refuses unknown keys", () => {
  assert.is(
    readFileSync('schemas/keelson.schema.json', 'utf8'),
    editorSchema(),
    'run: npx tsx scripts/generate-app-schema.ts',
  );
  const accepts = new Ajv({ strict: false }).compile(JSON.parse(editorSchema()));
  assert.ok(
    accepts({ version: 1, namespace: { $yaml: 'a.yaml', field: 'b' }, environments: { a: { context: null } } }),
  );
  assert.not.ok(accepts({ version: 1, namspace: 'a' }));
});

test.run();
