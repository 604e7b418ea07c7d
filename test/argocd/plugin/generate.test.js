import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { ECHO, echoApp } from '../../support/apps.js';
import { builtKeelson, keelson } from '../../support/cli.js';
import { scratch, writeFiles } from '../../support/scratch.js';

const ENVIRONMENTS = 'environments: {east: {}, west: {components: {web: {values: {replicas: 2}}}}}';
const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const plain = (manifests, rest = '') => ({
  'app/keelson.yaml': `version: 1\ncomponents: {all: {manifests: [all.yaml]}}\n${rest}`,
  'app/all.yaml': manifests,
});
const echo = (values, rest) => ({ ...ECHO, 'app/keelson.yaml': echoApp(values, rest).replace('./echo', '../echo') });

/** The app's folder in a checkout as the cmp-server unpacks it, beside another tenant's. */
function checkout(files) {
  const top = scratch({ '_cmp_server/other/values.yaml': 'web: {name: theirs}' });
  return join(writeFiles(join(top, '_cmp_server/ours'), files), 'app');
}

const plugin = (command, cwd, parameters, env) =>
  keelson(['argocd', command], { cwd, env: { ARGOCD_APP_PARAMETERS: JSON.stringify(parameters), ...env } });
const generate = plugin.bind(null, 'generate');

test('the parameters give the bytes that the flags do', async () => {
  const cwd = checkout({ ...echo('{}', ENVIRONMENTS), 'shared.yaml': 'web: {debug: true}' });
  const parameters = [
    { name: 'env', string: 'west', array: [], map: {} },
    { name: 'values', string: '', array: ['../shared.yaml'] },
    { name: 'set', map: { 'web.name': 'a=b', 'web.labels[a.b/c]': '' } },
    { name: 'allow' },
  ];
  const { stdout } = await generate(cwd, parameters);
  const flags = ['--env', 'west', '--values', '../shared.yaml', '--set', 'web.name=a=b', '--set', 'web.labels[a.b/c]='];
  assert.is(stdout, (await keelson(['render', ...flags], { cwd })).stdout);
  assert.equal(parse(stdout).spec, { name: 'a=b', replicas: 2, debug: true, labels: { 'a.b/c': '' } });
});

test("Argo CD's variables change the output only where the app asks for that", async () => {
  const template =
    'apiVersion: example.com/v1\nkind: Echo\nmetadata: {name: a}\nspec: [{{cluster.version}}, {{hasApi "x.io/v1"}}]\n';
  const apis = Array.from({ length: 2500 }, (_, index) => `g${index}.example.com/v1/Kind`);
  const env = {
    KUBE_VERSION: '1.31.2',
    KUBE_API_VERSIONS: [...apis, 'x.io/v1'].join(),
    ARGOCD_APP_NAMESPACE: 'theirs',
  };
  const facts = async (rest, variables) => {
    const cwd = checkout({
      ...echo('{}', `kubeVersion: "1.33"\napiVersions: []\n${rest}`),
      'echo/echo.yaml.hbs': template,
    });
    const { metadata, spec } = parse((await generate(cwd, null, variables)).stdout);
    return [metadata.namespace, ...spec];
  };
  assert.equal(await facts('', env), [undefined, '1.33', false]);
  assert.equal(await facts('clusterFacts: argocd', env), ['theirs', '1.31.2', true]);
  assert.equal(await facts('clusterFacts: argocd', { KUBE_VERSION: '', KUBE_API_VERSIONS: '' }), [
    undefined,
    '1.33',
    false,
  ]);
});

test("with no version stated, validation uses Argo CD's, with or without a patch number", async () => {
  const cwd = checkout(plain('apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: a}\nspec: {}\n'));
  for (const [KUBE_VERSION, code] of [
    ['1.34', 0],
    ['1.30', 1],
    ['1.30.4', 1],
    ['1.99.0', 0],
  ]) {
    assert.is((await generate(cwd, undefined, { KUBE_VERSION })).code, code, KUBE_VERSION);
  }
});

for (const [parameters, cause] of [
  [null, /needs the plugin parameter env \(choose one of east, west\)/],
  [[{ name: 'env', string: 'eats' }], /did you mean east/],
  [[{ name: 'evn', string: 'east' }], /unknown plugin parameter evn \(did you mean env/],
  [[{ name: 'env', array: ['east', 'west'] }], /more than one value/],
  [[{ name: 'env', map: { a: 'b' } }], /does not take a map/],
  [[{ name: 'validate', string: 'no' }], /use true, false/],
  [[{ name: 'allow', array: ['everything'] }], /use downgrade/],
  [{ env: 'east' }, /must be a list/],
  ...['../../other/values.yaml', 'link.yaml'].map((string) => [
    [
      { name: 'env', string: 'east' },
      { name: 'values', string },
    ],
    /outside the repository/,
  ]),
  [
    [
      { name: 'env', string: 'east' },
      { name: 'values', string: '/values.yaml' },
    ],
    /absolute path/,
  ],
]) {
  test(`refuses the parameters ${JSON.stringify(parameters)}`, async () => {
    const cwd = checkout(echo('{}', ENVIRONMENTS));
    symlinkSync('../../other/values.yaml', join(cwd, 'link.yaml'));
    const { code, stdout, stderr } = await generate(cwd, parameters);
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, cause);
  });
}

test('validate=false and the administrator let invalid objects through unchanged, but never a broken render', async () => {
  const [invalid, broken] = [checkout(plain(`${MAP}dta: {}\n`)), checkout(plain(`${MAP}---\nkind: [`))];
  const { stdout } = await keelson(['render', '--no-validate'], { cwd: invalid });
  assert.is((await generate(invalid, null)).code, 1);
  for (const way of [[[{ name: 'validate', string: 'false' }]], [null, { KEELSON_VALIDATION: 'warn' }]]) {
    assert.is((await generate(invalid, ...way)).stdout, stdout);
    assert.is((await generate(broken, ...way)).code, 1);
  }
  assert.is((await generate(invalid, null, { ARGOCD_ENV_KEELSON_VALIDATION: 'warn' })).code, 1);
});

test('an empty render is an error unless the app allows it', async () => {
  const refused = await generate(checkout(plain('# nothing\n')), null);
  assert.is(refused.code, 1);
  assert.match(refused.stderr, 'would prune all of it');
  assert.equal(await generate(checkout(plain('# nothing\n', 'allowEmpty: true')), null), {
    code: 0,
    stdout: '',
    stderr: '',
  });
});

test('an error is a few plain lines', async () => {
  const fields = Array.from({ length: 30 }, (_, index) => `${'x'.repeat(900)}${index}: 1\n`).join('');
  const { stderr } = await generate(checkout(plain(MAP + fields)), null, { FORCE_COLOR: '1' });
  const lines = stderr.trimEnd().split('\n');
  assert.equal([lines.length, lines.at(-1)], [11, 'and 20 more']);
  assert.match(lines[0], /^all\.yaml:4:1: error\[unknown-field\]: ConfigMap a: unknown field x+…$/);
  assert.ok(stderr.length < 4200);
});

test('a render that holds the thread past the deadline still ends with the message', () => {
  const components = Object.fromEntries(
    Array.from({ length: 5000 }, (_, index) => [`c${index}`, { template: '../echo' }]),
  );
  const busy = '{{#each (range 900)}}{{#each (range 1000)}}{{let a=(checksum this)}}{{/each}}{{/each}}\n';
  const cwd = checkout({ ...ECHO, 'echo/echo.yaml.hbs': busy, 'app/keelson.yaml': { version: 1, components } });
  const { code, stdout, stderr } = builtKeelson(['argocd', 'generate'], { cwd, env: { KEELSON_TIMEOUT: '1.5' } });
  assert.is.not(code, 0);
  assert.is(stdout, '');
  assert.match(stderr, /^keelson gave up after 1.5 s/);
});

test('parameters announces the environments, and the values that hold for them, without secrets', async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: {{values.port}} }\n';
  const cwd = checkout({
    ...echo('{password: abc, port: hunter22, labels: {a.b/c: d}}', ENVIRONMENTS),
    'echo/secret.yaml.hbs': secret,
  });
  const announced = async (parameters) =>
    Object.fromEntries(JSON.parse((await plugin('parameters', cwd, parameters)).stdout).map((it) => [it.name, it]));
  const { env, set } = await announced(undefined);
  assert.equal([env.required, env.tooltip], [true, 'One of: east, west']);
  assert.equal(set.map, { 'web.name': 'world', 'web.labels[a.b/c]': 'd' });
  assert.is((await announced([{ name: 'env', string: 'west' }])).set.map['web.replicas'], '2');
});

test('a broken app still has its parameters announced', async () => {
  const { code, stdout, stderr } = await plugin('parameters', checkout({ 'app/keelson.yaml': 'version: [' }), null);
  assert.match(stderr, 'warning: the app does not render');
  assert.equal([code, JSON.parse(stdout).map(({ name }) => name)], [0, ['values', 'set', 'validate', 'allow']]);
});

test('what is left of an app is not printed', async () => {
  const folder = {
    'app/keelson.yaml': 'version: 1\ncomponents: {all: {manifests: [all]}}',
    'app/all/map.yaml': MAP,
  };
  const dangling = checkout(folder);
  symlinkSync('../../moved', join(dangling, 'all/shared'));
  for (const [cwd, reason] of [
    [dangling, 'all/shared links to nothing'],
    [checkout(plain(MAP + MAP.replace('name: a', 'name: b'))), 'put --- between the two objects'],
    [checkout({ 'app/keelson.yaml.orig': '', 'app/all/map.yaml': MAP }), 'holds no keelson.yaml'],
    [join(checkout(folder), '..'), 'holds no keelson.yaml'],
  ]) {
    const { code, stdout, stderr } = await generate(cwd, null);
    assert.ok(code > 0);
    assert.is(stdout, '');
    assert.match(stderr, reason);
  }
});

test.run();
