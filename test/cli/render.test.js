import { spawnSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { BIN, keelson, keelsonJson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const plainApp = (manifest, rest = '') => ({
  'keelson.yaml': `version: 1\ncomponents: {all: {manifests: [./all.yaml]}}\n${rest}`,
  'all.yaml': manifest,
});

test("the app's namespace goes to namespaced objects that name none, and a flag beats it", async () => {
  const others =
    '---\n{apiVersion: v1, kind: Namespace, metadata: {name: b}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: c, namespace: own}}';
  const cwd = scratch(plainApp(MAP + others, 'namespace: shop'));
  const namespaces = async (...flags) =>
    (await keelsonJson(['render', ...flags], { cwd })).report.items.map((it) => it.metadata.namespace);
  assert.equal(await namespaces(), ['shop', undefined, 'own']);
  assert.equal(await namespaces('-n', 'test'), ['test', undefined, 'own']);
});

test('invalid input prints nothing but the marked line', async () => {
  const cwd = scratch(plainApp(`${MAP}imutable: true\n`));
  const { code, stdout, stderr } = await keelson(['render'], { cwd });
  assert.equal([code, stdout], [1, '']);
  assert.is(
    stderr,
    `${text`
      error[unknown-field]: unknown field imutable
       --> all.yaml:4:1
        |
      4 | imutable: true
        | ^^^^^^^^
        = note: ConfigMap a, imutable
        = help: did you mean immutable?
    `}\n`,
  );
  assert.is((await keelson(['render', '--no-validate'], { cwd })).code, 0);
});

test('a misspelt Kubernetes field is placed in the template, or in the app file that passed it', async () => {
  const template =
    'apiVersion: v1\nkind: Service\nmetadata:\n  name: {{values.name}}\n  lables: {}\nspec: {{values.anything}}\n';
  const cwd = scratch({
    ...ECHO,
    'echo/echo.yaml.hbs': template,
    'keelson.yaml': echoApp('{anything: {ports: [{port: 80}], selecter: {}}}'),
  });
  const { stderr } = await keelson(['render'], { cwd });
  assert.equal(stderr.match(/(?<=--> ).*/g).sort(), ['echo/echo.yaml.hbs:5:3', 'keelson.yaml:5:46']);
});

test('a duplicate key in a plain manifest is a warning, which fails only with --strict', async () => {
  const input = `${MAP}data: {k: first, k: last}\n`;
  const { code, stdout, stderr } = await keelson(['render', '-'], { input });
  assert.is(code, 0);
  assert.match(stdout, 'k: last');
  assert.match(stderr, 'warning[duplicate-key]');
  const strict = await keelson(['render', '-', '--strict'], { input });
  assert.equal([strict.code, strict.stdout], [1, '']);
});

test('a folder renders its apps and loose manifests, and leaves their shared files alone', async () => {
  const cwd = scratch({
    'a/keelson.yaml': echoApp('{$yaml: ../values.yaml}').replace('./echo', '../echo'),
    ...ECHO,
    'values.yaml': 'name: x',
    'map.yml': MAP,
  });
  const { report } = await keelsonJson(['render'], { cwd });
  assert.equal(
    report.items.map(({ kind }) => kind),
    ['Echo', 'ConfigMap'],
  );
});

for (const [args, cause] of [
  [['render'], /needs --env\n.*choose one of east/],
  [['render', '--env', 'eats'], /did you mean east/],
  [['render', 'gone'], /cannot read gone: no such file/],
  [['render', '--env', 'east', '--set', 'replicas'], /COMPONENT\.KEY=VALUE/],
  [['render', '--env', 'east', '--values', 'gone.yaml'], /cannot read gone\.yaml/],
  [['render', 'all.yaml', '--set', 'a.b=c'], /--set applies to apps/],
  [['render', '--kube-verison', '1.30'], /Did you mean --kube-version/],
  [['rendr'], /Did you mean render/],
]) {
  test(`keelson ${args.join(' ')} is wrong usage`, async () => {
    const { code, stdout, stderr } = await keelson(args, { cwd: scratch(plainApp(MAP, 'environments: {east: {}}')) });
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, cause);
  });
}

test('a large output arrives whole through a slow pipe, and a closed pipe ends quietly', () => {
  const cwd = scratch({ 'big.yaml': `${MAP}data: {k: ${'x'.repeat(500_000)}}\n` });
  const pipe = (reader) =>
    spawnSync('sh', ['-c', `"$0" "$1" render big.yaml | ${reader}`, process.execPath, BIN], { cwd, encoding: 'utf8' });
  assert.is(pipe('(sleep 1; tr -cd x | wc -c)').stdout.trim(), '500000');
  assert.is(pipe('head -c 1').stderr, '');
});

test.run();
