// Every kind of file, in every form that people save it in.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { readGuardSettings } from '../../src/argocd/plugin/guard-settings.ts';
import { suiteNeeding } from '../support/binaries.js';
import { builtKeelson, keelson, keelsonJson } from '../support/cli.js';
import { application, branchOf, configMap, reviewOf } from '../support/review.js';
import { scratch, text } from '../support/scratch.js';
import { echoChart, withTool } from '../support/tools.js';

const FILES = {
  'keelson.yaml': text`
    version: 1
    name: shop
    namespace: shop
    crds: [./crds]
    components:
      web:
        template: ./web
        values:
          shared: {$yaml: shared.data}
          note: {$file: note.txt}
          locked: {$live: {kind: ConfigMap, name: facts, key: zone}}
      plain:
        manifests: [./plain]`,
  'keelson.lock': text`
    version: 1
    environments:
      default:
        live:
          - {kind: ConfigMap, namespace: shop, name: facts, key: zone, value: east}`,
  'shared.data': 'city: Zürich\nsize: large\n',
  'note.txt': 'café\nthé\n',
  'given.yaml': 'web:\n  given: é\n',
  'web/values.schema.yaml': 'type: object\nadditionalProperties: true\n',
  'web/_data.hbs': 'note: {{values.note}}\nlocked: {{values.locked}}\n',
  'web/map.yaml.hbs': text`
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: web}
    data:
      <<: {{values.shared}}
      given: {{values.given}}
      {{> data}}`,
  'plain/widget.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\nspec: {size: 2}\n',
  'crds/widget.yaml': text`
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Widget, plural: widgets}
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer} } } } }`,
  'live/default.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\ndata: {city: Genève}\n',
};
const NAMES = Object.keys(FILES);
const YAML = NAMES.filter((name) => !/\.txt$|_data/.test(name));
const DATA = YAML.filter((name) => !name.endsWith('.hbs'));
const OBJECTS = NAMES.filter((name) => /^(plain|crds|live)\//.test(name));
const FOUND = YAML.filter((name) => /\/|keelson.yaml/.test(name));

const utf16 = (content) => Buffer.from(`\ufeff${content.replaceAll('\n', '\r\n')}`, 'utf16le');
const FORMS = {
  CRLF: [NAMES, (it) => it.replaceAll('\n', '\r\n')],
  'byte-order mark': [NAMES, (it) => `\ufeff${it}`],
  'UTF-16': [NAMES, utf16],
  'UTF-16, big-endian': [NAMES, (it) => utf16(it).swap16()],
  'no last line break': [YAML, (it) => it.trimEnd()],
  'empty documents': [YAML, (it) => `---\n# nothing\n---\n${it}---\n\n---\n# end\n`],
  '%YAML 1.1': [YAML, (it) => `%YAML 1.1\n---\n${it}...\n`],
  '%YAML 1.2 and %TAG': [YAML, (it) => `# saved\n%YAML 1.2\n%TAG !e! tag:example.com,2000:\n\n---\n${it}`],
  'a merge key': [DATA, (it) => `<<: &all\n${it.replace(/^(?=.)/gm, '  ')}`],
  JSON: [DATA, (it) => JSON.stringify(parse(it), null, '\t')],
  'a List': [OBJECTS, (it) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(it)] })],
  '.yml': [FOUND, (it) => it, (name) => name.replace('.yaml', '.yml')],
  'upper case': [
    [...FOUND, 'web/_data.hbs'],
    (it) => it,
    (name) => name.replace(/\.(yaml|hbs).*/, (it) => it.toUpperCase()),
  ],
};

function changed(names, change, rename = (name) => name) {
  const files = Object.entries(FILES).map(([name, it]) =>
    names.includes(name) ? [rename(name), change(it)] : [name, it],
  );
  return scratch(Object.fromEntries(files));
}

const FLAGS = ['--values', 'given.yaml'];
const resultIn = async (cwd) => [
  await keelson(['render', '--strict', ...FLAGS], { cwd }),
  await keelson(['diff', '--live', 'live', '-o', 'json', ...FLAGS], { cwd }),
];
const expected = await resultIn(scratch(FILES));

test('the plain form uses every file', () => {
  assert.equal([expected[0].stderr, expected[1].code], ['', 1]);
  for (const word of ['Zürich', 'thé', 'east', 'given: é', 'Widget']) assert.match(expected[0].stdout, word);
  assert.match(expected[1].stdout, 'Genève');
});

for (const [form, how] of Object.entries(FORMS))
  test(`the result is the same with ${form}`, async () => assert.equal(await resultIn(changed(...how)), expected));

test('guard settings and Applications are read in those forms too', async () => {
  const settings = 'kubeconfig: /kubeconfig\nprojects: {}\n';
  const app = Object.entries(application('shop', { path: 'shop' })).map(
    ([key, it]) => `${key}: ${JSON.stringify(it)}\n`,
  );
  const forms = Object.values(FORMS).filter(([names]) => names.includes('keelson.lock'));
  const apps = forms.map(([, change], index) => [
    `apps/${index}.YML`,
    change(app.join('').replace('shop', `app${index}`)),
  ]);
  const repo = branchOf({ ...Object.fromEntries(apps), 'shop/a.yaml': configMap('a') });
  repo.commit({ 'shop/a.yaml': configMap('a', 'new') });
  assert.equal(
    (await reviewOf(repo)).summary,
    forms.map((_, index) => `app${index}: update ConfigMap/a`),
  );
  for (const [, change] of forms)
    assert.equal(await readGuardSettings(join(scratch({ file: change(settings) }), 'file')), parse(settings));
});

test('paths may hold spaces and accents, and neither locale nor time zone shows', async () => {
  for (const form of ['NFC', 'NFD']) {
    const folder = 'mes données'.normalize(form);
    const cwd = scratch(Object.fromEntries(NAMES.map((name) => [`${folder}/${name}`, FILES[name]])));
    const env = { LC_ALL: 'tr_TR.UTF-8', TZ: 'Asia/Kathmandu' };
    const args = ['render', folder, '--values', '-'];
    assert.equal(builtKeelson(args, { cwd, env, input: utf16(FILES['given.yaml']) }), expected[0]);
  }
});

const secondLine = (line) => (it) => it.replace('\n', `\n${line}\n`);
const FAULTS = {
  'Latin-1': [NAMES, (it) => Buffer.from(secondLine('# é')(it.replace(/[^\n -~]/g, '')), 'latin1'), 2, /not UTF-8/],
  'UTF-16 without a mark': [NAMES, (it) => Buffer.from(it, 'utf16le'), 1, /not UTF-8/],
  'CR alone': [NAMES, (it) => it.replaceAll('\n', '\r'), 1, /carriage return/],
  'a merge conflict': [NAMES, secondLine('<<<<<<< HEAD\n=======\n>>>>>>> other'), 2, /merge conflict/],
  'a non-breaking space': [YAML, secondLine('\u00a0\u00a0a: b'), 2, /non-breaking space/],
};

for (const [fault, [names, change, line, cause]] of Object.entries(FAULTS)) {
  test(`${fault} is pointed at`, async () => {
    for (const name of names) {
      const cwd = changed([name], change);
      const paths = name.startsWith('live') ? [['live'], [name]] : [FLAGS];
      for (const args of paths) {
        const { code, report } = await keelsonJson(['validate', ...args], { cwd });
        const found = report.findings.find(({ message }) => cause.test(message));
        assert.equal([code, found?.file, found?.line], [1, name, line], `${name}: ${JSON.stringify(report)}`);
      }
    }
  });
}

const helmTest = suiteNeeding('numbers', 'helm');

helmTest('a number never loses its zero in silence', async () => {
  const app = (web, rest = '') => `version: 1\nnamespace: shop\ncomponents:\n  web: {${web}}\n${rest}`;
  const tagged = (tag = '"1"') => `template: ./web, values: {image: {tag: ${tag}}}`;
  const using = (expression) => ({ 'web/map.yaml.hbs': configMap('web', expression) });
  const cases = [
    [{ 'keelson.yaml': app(tagged(), 'kubeVersion: 1.10') }],
    [{ 'keelson.yaml': app(tagged(), 'allow: [{risk: downgrade, object: Pod/a, to: 1.10}]') }],
    [{ 'keelson.lock': 'version: 1\nenvironments: {default: {kubeVersion: 1.10}}' }],
    [{ 'keelson.yaml': app(tagged('1.10')) }],
    [{ 'keelson.yaml': app(tagged('1.10')), ...using('{{values.image.tag}}') }],
    [{ 'keelson.yaml': app(tagged('1.10')), ...using('{{upper values.image.tag}}') }],
    [{ 'keelson.yaml': app(tagged('1.10')), ...using('{{toYaml values.image}}') }],
    [{ 'keelson.yaml': app(tagged('1.10')), ...using('{{toJson values.image}}') }],
    [{ 'keelson.yaml': app(tagged('{$yaml: tag.yaml}')), 'tag.yaml': '1.10' }],
    [{ 'given.yaml': 'web: {image: {tag: 1.10}}' }, FLAGS],
    [{}, ['--set', 'web.image={tag: 1.10}']],
    [{ 'keelson.yaml': app('helm: {chart: ./chart}, values: {tag: 1.10}'), ...echoChart('chart', 'echo') }],
  ];
  const base = {
    'keelson.yaml': app(tagged()),
    'web/values.schema.yaml': 'properties: {image: {type: object}}',
    ...using('web:{{values.image.tag}}'),
  };
  const env = withTool('helm').variables;
  for (const [files, flags = []] of cases) {
    const { code, stdout, stderr } = await keelson(['render', ...flags], { cwd: scratch({ ...base, ...files }), env });
    assert.ok(code === 1 && /quote|"1\.10"/.test(stderr), `${JSON.stringify(files)}\n${stdout}${stderr}`);
  }
  assert.match((await keelson(['render', '--set', 'web.image.tag=1.10'], { cwd: scratch(base) })).stdout, 'web:1.10');
});

test.run();
helmTest.run();
