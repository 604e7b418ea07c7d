import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { keelson, keelsonJson, ROOT } from '../support/cli.js';
import { repository } from '../support/git.js';
import { scratch } from '../support/scratch.js';

const ENC = 'ENC[AES256_GCM,data:AAAA,iv:BBBB,tag:CCCC,type:str]';
const sops = { mac: ENC, version: '3.9.0' };
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: ENC } };
const FILES = {
  ...ECHO,
  'keelson.yaml': echoApp(),
  'enc.yaml': `user: clear\npassword: ${ENC}\nsops: ${JSON.stringify(sops)}\n`,
  'enc.json': { password: ENC, sops },
  'enc.env': `PASSWORD=${ENC}\nsops_mac=${ENC}\nsops_version=3.9.0\n`,
};
const app = (values) => ({ 'keelson.yaml': echoApp(values) });
const component = (web) => ({ 'keelson.yaml': { version: 1, namespace: 'a', components: { web } } });
const render = (files, args = [], env = {}) =>
  keelson(['render', ...args], { cwd: scratch({ ...FILES, ...files }), env });

function assertWarnsOnce({ code, stderr }, place) {
  assert.is(code, 0, stderr);
  assert.is(stderr.match(/warning\[sops-encrypted\]/g)?.length, 1, stderr);
  assert.match(stderr, `--> ${place}`);
}

for (const [name, place, files, args] of [
  ['a field of a YAML file', 'enc.yaml:2:11', app('{password: {$yaml: enc.yaml, field: password}}')],
  ['a JSON file', 'enc.json:', app('{anything: [{$yaml: enc.json}]}')],
  ['a dotenv file', 'keelson.yaml:5:', app('{password: {$file: enc.env}}')],
  ['the app file', 'keelson.yaml:5:', app(`{password: "${ENC}"}`)],
  [
    "a template's default, which it encodes",
    'own/values.yaml:1:11',
    {
      ...component({ template: './own' }),
      'own/values.yaml': `password: ${ENC}\n`,
      'own/a.yaml.hbs':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: {{urlEncode values.password}}',
    },
  ],
  ['--set', '--set web.password', {}, ['--set', `web.password=${ENC}`]],
  ['--values', 'v.yaml:', { 'v.yaml': { web: { password: ENC } } }, ['--values', 'v.yaml']],
  ['a manifest', 's.yaml:', { 's.yaml': secret }, ['s.yaml', '--no-validate']],
  [
    'base64',
    's.yaml:',
    { ...component({ manifests: ['s.yaml'] }), 's.yaml': { ...secret, stringData: {}, data: { a: btoa(ENC) } } },
  ],
])
  test(`ciphertext from ${name} is a warning`, async () => assertWarnsOnce(await render(files, args), place));

test('the warning counts further ciphertext, so that a review finds more of it new', async () => {
  const { stderr } = await render({ 's.yaml': { ...secret, stringData: { a: ENC, b: ENC } } }, ['s.yaml']);
  assert.match(stderr, 'stringData.a holds SOPS ciphertext, like 1 more');
});

test('ciphertext is found where it is percent-encoded, or in base64 amid other text', async () => {
  for (const password of [encodeURIComponent(ENC), ...['', 'a', 'ab'].map((user) => btoa(`${user}:${ENC}`))])
    assertWarnsOnce(await render({ 's.yaml': { ...secret, stringData: { password } } }, ['s.yaml']), 's.yaml:');
});

for (const [name, files, args] of [
  ['an app file', { 'keelson.yaml': { version: ENC, sops } }],
  ['a values file', {}, ['--values', 'enc.yaml']],
  ['a dotenv file of values', {}, ['--values', 'enc.env']],
  ['a Secret', { 's.yaml': { ...secret, sops } }, ['s.yaml']],
  ['a wholly encrypted manifest', { 's.yaml': { ...secret, apiVersion: ENC, kind: ENC, sops } }, ['s.yaml']],
  ['a file among manifests', component({ manifests: ['enc.json'] })],
])
  test(`${name} that SOPS wrote is called that`, async () => {
    const { code, stdout, stderr } = await render(files, args);
    assert.equal([code, stdout], [1, '']);
    assert.match(stderr, 'this file is encrypted with SOPS');
  });

for (const [name, files, args] of [
  ['a clear field of an encrypted file', app('{name: {$yaml: enc.yaml, field: user}}')],
  ['a value that is overridden', app(`{password: "${ENC}"}`), ['--set', 'web.password=decrypted']],
  ['a rule that is off', { 'keelson.yaml': echoApp(`{password: "${ENC}"}`, 'rules: {sops-encrypted: "off"}') }],
  [
    'a SopsSecret',
    { 's.yaml': { ...secret, apiVersion: 'isindir.github.com/v1alpha3', kind: 'SopsSecret', sops } },
    ['s.yaml'],
  ],
])
  test(`${name} is no cause for a warning`, async () => {
    const { code, stderr } = await render(files, args);
    assert.is(code, 0, stderr);
    assert.not.match(stderr, 'SOPS');
  });

test('a review warns of ciphertext in what an Application deploys', async () => {
  const source = { repoURL: 'https://example.com/a', path: 'db' };
  const { path, write } = repository({
    'app.yaml': { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'db' }, spec: { source } },
    'db/s.yaml': { ...secret, stringData: {} },
  });
  write({ 'db/s.yaml': secret });
  assert.match((await keelson(['review', '--base', 'main', '-o', 'json'], { cwd: path })).stdout, 'sops-encrypted');
});

test("the manual's app is valid with each kind of credentials", async () => {
  const page = readFileSync(join(ROOT, 'docs/secrets.md'), 'utf8');
  const [appFile, ...credentials] = [...page.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, path, text]) => ({
    [path]: text,
  }));
  assert.is(credentials.length, 3);
  for (const file of credentials) {
    const { report } = await keelsonJson(['validate', 'store'], { cwd: scratch({ ...appFile, ...file }) });
    assert.equal(report.findings, []);
    assert.match(report.skipped[0].reason, 'no schema');
  }
});

test.run();

const toolTest = suiteNeeding('SOPS ciphertext through a tool', 'helm', 'kustomize');
const pathTo = (name) => ({ PATH: dirname(binary(name)) });

toolTest('a value that a chart encodes', async () => {
  const files = {
    ...component({ helm: { chart: './chart' }, values: { $yaml: 'enc.yaml' } }),
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'chart/templates/a.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: {{ b32enc .Values.password }} }',
  };
  assertWarnsOnce(await render(files, [], pathTo('helm')), 'enc.yaml:2:11');
});

toolTest("a value's warning counts the objects that hold ciphertext", async () => {
  const files = {
    ...component({ helm: { chart: './chart' }, values: { password: ENC } }),
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'chart/templates/a.yaml': secret,
    'chart/templates/b.yaml': { ...secret, metadata: { name: 'other' } },
  };
  assert.match((await render(files, [], pathTo('helm'))).stderr, 'is SOPS ciphertext; 2 objects hold some');
});

toolTest("a chart's own encrypted values, which it encodes", async () => {
  const files = {
    ...component({ helm: { chart: './chart' } }),
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'chart/values.yaml': FILES['enc.yaml'],
    'chart/templates/a.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: {{ urlquery .Values.password }}',
  };
  assertWarnsOnce(await render(files, [], pathTo('helm')), 'chart/values.yaml:2:11');
});

toolTest("a kustomization's dotenv file", async () => {
  const files = {
    ...component({ kustomize: './overlay' }),
    'overlay/kustomization.yaml': { secretGenerator: [{ name: 'db', envs: ['enc.env'] }] },
    'overlay/enc.env': FILES['enc.env'],
  };
  assertWarnsOnce(await render(files, [], pathTo('kustomize')), '');
});

toolTest.run();
