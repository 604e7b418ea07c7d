import { spawnSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN, keelson } from '../support/cli.js';
import { application, branchOf, configMap, URL } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const appWith = (second) =>
  scratch({
    'keelson.yaml': 'version: 1\nname: shop\nnamespace: shop\ncomponents:\n  web: {manifests: [./m]}\n',
    'm/a.yaml': configMap('a'),
    'm/b.yaml': second,
    'empty.yaml': '',
  });

for (const args of [
  ['render', '--values', '-'],
  ['validate', '--crds', '-'],
  ['diff', '--live', '-'],
]) {
  test(`${args.join(' ')} refuses the empty output of a command that failed`, async () => {
    const { code, stdout, stderr } = await keelson(args, { cwd: appWith(configMap('b')), input: '\n' });
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, 'standard input is empty');
  });
}

test('an empty process substitution is refused too, but not an empty values file', async () => {
  const cwd = appWith(configMap('b'));
  const { status, stderr } = spawnSync('bash', ['-c', '"$0" "$1" render --values <(false)', process.execPath, BIN], {
    cwd,
    encoding: 'utf8',
  });
  assert.is(status, 2);
  assert.match(stderr, /\/dev\/fd\/\d+ is empty/);
  assert.is((await keelson(['render', '--values', 'empty.yaml'], { cwd })).code, 0);
});

for (const args of [
  ['render', '--values'],
  ['validate', '--values'],
  ['diff', '--live', 'm/a.yaml', '--no-exit-code', '--values'],
  ['why', '.', 'ConfigMap/a', 'data.key', '--values'],
  ['argocd', 'application', '--repo', 'https://git.example.com/a', '--values'],
  ['render', '--crds'],
  ['validate', '--policies'],
]) {
  test(`${args.join(' ')} names an empty file`, async () => {
    const { code, stdout, stderr } = await keelson([...args, 'empty.yaml'], { cwd: appWith(configMap('b')) });
    assert.is(code, 0, stderr);
    assert.match(stdout + stderr, /skipped: it (is empty|holds no complete CRD) \(empty\.yaml\)/);
  });
}

const QUOTA = 'apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: a, namespace: shop}\nspec: {hard: {pods: "1"}}\n';

for (const [flag, text, reason] of [
  ['--values', '{}', undefined],
  [
    '--crds',
    'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}',
    /no complete CRD/,
  ],
  ['--policies', QUOTA, undefined],
  ['--policies', QUOTA.replace(', namespace: shop', ''), /names no namespace/],
  ['--policies', '# nothing\n', /it is empty/],
  ['--policies', QUOTA.replace('hard', 'hrad'), /line 4 .*hrad/],
  ['--policies', QUOTA.replace('Quota', 'Qouta'), /line 2 .*ResourceQouta/],
]) {
  test(`${flag} with ${JSON.stringify(text)} ${reason ? 'fails' : 'passes'} a strict validation`, async () => {
    const cwd = appWith(configMap('b'));
    const given = `${scratch({ 'given.yaml': text })}/given.yaml`;
    const { code, stdout } = await keelson(['validate', '--strict', flag, given], { cwd });
    assert.is(code, reason ? 1 : 0, stdout);
    assert.match(stdout, reason ?? '0 skipped');
  });
}

test('--namespace places a quota that names none', async () => {
  const pod = 'apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a}]}\n';
  const quota = QUOTA.replace(', namespace: shop', '').replace('pods', 'requests.cpu');
  const cwd = scratch({ 'pod.yaml': pod, 'quota.yaml': quota });
  const { stdout } = await keelson(['validate', 'pod.yaml', '-n', 'shop', '--policies', 'quota.yaml'], { cwd });
  assert.match(stdout, /ResourceQuota shop\/a[^]*0 skipped/);
});

test('apps validate and review report a broken --policies file at its line', async () => {
  const repo = branchOf({ 'a.json': application('a', { path: 'a' }), 'a/a.yaml': configMap('a') });
  repo.write({ 'a/a.yaml': configMap('a', 'new') });
  const policies = `${scratch({ 'policies.yaml': 'apiVersion: v1\nkind: [' })}/policies.yaml`;
  for (const args of [
    ['apps', 'validate'],
    ['review', '--base', 'main'],
  ]) {
    const { code, stdout, stderr } = await keelson([...args, '--policies', policies], { cwd: repo.path });
    assert.ok(code > 0);
    assert.match(stdout + stderr, 'policies.yaml:2');
  }
});

test('a mistake in a flag fails a review, although its apps are guessed', async () => {
  const repo = branchOf({ 'a.json': application('a', { path: 'a' }), 'a/a.yaml': configMap('a') });
  for (const flag of ['--crds', '--policies', '--kube-version']) {
    const { code, stderr } = await keelson(['review', '--base', 'main', flag, 'nope'], { cwd: repo.path });
    assert.is(code, 2);
    assert.match(stderr, 'nope');
  }
});

test('apps and review say when no app has the environment that is asked for', async () => {
  const { path } = branchOf({
    'a/keelson.yaml': 'version: 1\nnamespace: a\nenvironments: {prod: {}}\ncomponents:\n  web: {manifests: [a.yaml]}\n',
    'a/a.yaml': configMap('a'),
  });
  const validate = (env) => keelson(['apps', 'validate', '--strict', '--env', env], { cwd: path });
  assert.is((await validate('prod')).code, 0);
  const { code, stdout } = await validate('prdo');
  assert.is(code, 1);
  assert.match(stdout, 'no app has an environment prdo');
  const review = await keelson(['review', '--base', 'main', '--env', 'prdo'], { cwd: path });
  assert.match(review.stdout, 'no app has an environment prdo');
});

test('an empty file of live objects is named, so that "all new" is not taken on trust', async () => {
  const args = ['diff', '--live', 'empty.yaml', '-o', 'json'];
  const { skipped } = JSON.parse((await keelson(args, { cwd: appWith(configMap('b')) })).stdout);
  assert.equal(skipped, [{ file: 'empty.yaml', reason: 'it holds no object, so every object shows as new' }]);
});

for (const text of ['', '# items: none\n---\n']) {
  test(`an app's manifest file that holds ${JSON.stringify(text)} gets a warning`, async () => {
    for (const args of [['render'], ['validate'], ['diff', '--live', 'm/a.yaml']]) {
      const { stdout, stderr } = await keelson(args, { cwd: appWith(text) });
      assert.match(stdout + stderr, /warning.*this file holds no object[^]*m\/b\.yaml/);
    }
  });
}

for (const file of ['t/b.yaml.hbs', 'text.txt', 'more.yaml']) {
  test(`an app whose ${file} is empty gets a warning`, async () => {
    const cwd = scratch({
      'keelson.yaml':
        'version: 1\nnamespace: a\ncomponents:\n  web: {template: ./t, values: {a: {$file: text.txt}, b: {$yaml: more.yaml}}}',
      't/values.yaml': 'a: x\nb: x\n',
      't/a.yaml.hbs': configMap('a'),
      't/b.yaml.hbs': configMap('b'),
      'text.txt': 'text',
      'more.yaml': 'text',
      [file]: '',
    });
    const { code, stderr } = await keelson(['render'], { cwd });
    assert.is(code, 0, stderr);
    assert.match(stderr, /warning.* is empty/);
    assert.match(stderr, file);
  });
}

test("an empty file or an error page in an Application's directory gets a warning", async () => {
  const files = { 'a/a.yaml': configMap('a'), 'a/b.yaml': '', 'a/c.yaml': '404: Not Found' };
  const { path } = branchOf({ 'a.json': application('a', { path: 'a' }), ...files });
  assert.match((await keelson(['apps', 'validate'], { cwd: path })).stdout, /a\/b\.yaml[^]*a\/c\.yaml[^]*2 warnings/);
});

test("a link to nothing in an Application's directory gets a warning", async () => {
  const { path } = branchOf({ 'a.json': application('a', { path: 'a' }), 'a/a.yaml': configMap('a') });
  symlinkSync('gone.yaml', join(path, 'a/b.yaml'));
  assert.match(
    (await keelson(['apps', 'validate'], { cwd: path })).stdout,
    /leads to no file[^]*a\/b\.yaml[^]*1 warning/,
  );
});

test('apps validate reports a misspelt field of an Application that is applied by hand', async () => {
  const misspelt = application('a', { path: 'a', directory: { recursive: true } });
  const { path } = branchOf({ 'a.json': misspelt, 'a/a.yaml': configMap('a') });
  const { code, stdout } = await keelson(['apps', 'validate'], { cwd: path });
  assert.match(stdout, 'unknown field recursive');
  assert.is(code, 1);
});

for (const args of [
  ['why', '.', 'ConfigMap/a', 'data.key'],
  ['why', '.', 'ConfigMap/a', 'data.key', '-o', 'json'],
  ['argocd', 'application', '--repo', 'https://git.example.com/a'],
]) {
  test(`${args.join(' ')} passes on the render's warnings`, async () => {
    const { code, stdout, stderr } = await keelson(args, { cwd: appWith('') });
    assert.is(code, 0, stderr);
    assert.match(args.includes('json') ? stdout : stderr, 'this file holds no object');
  });
}

for (const [goTemplate, name, server, hole] of [
  [false, '{{path.basename}}', '{{server}}', '{{server}}'],
  [true, '{{.path.basename}}', '{{.server}}', '<no value>'],
]) {
  test(`an empty file of a git generator leaves ${hole} in its Application, which is an error`, async () => {
    const { metadata, spec, apiVersion } = application(
      name,
      { path: 'a' },
      { destination: { server, namespace: 'a' } },
    );
    const generators = [{ git: { repoURL: URL, revision: 'HEAD', files: [{ path: 'clusters/*/config.yaml' }] } }];
    const set = {
      apiVersion,
      kind: 'ApplicationSet',
      metadata: { name: 'set', namespace: 'argocd' },
      spec: { goTemplate, generators, template: { metadata, spec } },
    };
    const config = 'server: https://kubernetes.default.svc\n';
    const repo = branchOf({ 'set.json': set, 'a/a.yaml': configMap('a'), 'clusters/east/config.yaml': config });
    assert.is((await keelson(['apps', 'validate', '--strict'], { cwd: repo.path })).code, 0);

    repo.write({ 'clusters/east/config.yaml': '' });
    for (const args of [
      ['apps', 'validate'],
      ['review', '--base', 'main'],
    ]) {
      const { code, stdout } = await keelson(args, { cwd: repo.path });
      assert.match(stdout, `destination.server holds ${hole}`);
      assert.ok(code > 0);
    }
  });
}

test('an empty List is deliberate', async () => {
  const cwd = appWith('apiVersion: v1\nkind: List\nitems: []\n');
  assert.is((await keelson(['validate', '--strict'], { cwd })).code, 0);
});

for (const [content, code, message] of [
  ['404: Not Found', 0, 'an error page'],
  ['<!DOCTYPE html>\n<html></html>\n', 0, 'an error page'],
  ['version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n', 0, 'Git LFS pointer'],
  ['\0'.repeat(30), 1, 'not UTF-8 text'],
]) {
  test(`a file in a folder that holds ${JSON.stringify(content.slice(0, 16))} is reported`, async () => {
    const result = await keelson(['validate'], { cwd: scratch({ 'a.yaml': configMap('a'), 'b.yaml': content }) });
    assert.is(result.code, code);
    for (const part of [message, 'b.yaml']) assert.match(result.stdout + result.stderr, part);
  });
}

test('render refuses an empty pipe, and leaves the output folder as it is', async () => {
  const cwd = scratch();
  await keelson(['render', '-', '--output-dir', 'out'], { cwd, input: configMap('a') });
  const { code, stderr } = await keelson(['render', '-', '--output-dir', 'out'], { cwd, input: '' });
  assert.equal([code, stderr], [2, 'error: standard input holds no object\n']);
  assert.ok(existsSync(`${cwd}/out/configmap_a.yaml`));
});

test.run();
