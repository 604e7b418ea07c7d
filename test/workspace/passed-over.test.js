import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN, keelson } from '../support/cli.js';
import { application, branchOf, configMap, remarksOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const appOf = (component) => `version: 1\nnamespace: shop\ncomponents:\n  web: ${component}\n`;
const FILES = {
  'argo/web.yaml': application('web', { path: 'm', directory: { recurse: true } }),
  'm/a.yaml': configMap('a'),
  'p/a.yaml': configMap('p'),
  'apps/a/keelson.yaml': appOf('{manifests: [m]}'),
  'apps/a/m/a.yaml': configMap('b'),
  'apps/t/keelson.yaml': appOf('{template: ./web}'),
  'apps/t/web/values.yaml': '{}',
  'apps/t/web/a.yaml.hbs': configMap('c'),
  'apps/t/web/tests/a.test.yaml': '- name: renders\n  expect: [{object: Secret/a, absent: true}]\n',
};
const [APPS, REVIEW] = ['apps validate', 'review --base main'];
const MAP = configMap('new');
const CASES = '- name: a\n  fails: b\n';

async function commandsThatName(file, content, commands) {
  const repo = branchOf(FILES);
  repo.write({ [file]: content });
  const naming = [];
  for (const command of commands)
    if ((await remarksOf(repo, ...command.split(' '))).includes(` ${file}:`)) naming.push(command);
  return naming;
}

for (const [file, content, ...commands] of [
  ['apps/a/m/b.yamll', MAP, 'validate apps', 'validate --changed apps/a/m/b.yamll', APPS, REVIEW],
  ['apps/a/b.yamll', MAP, 'validate apps'],
  ['apps/t/web/b.yaml.hb', MAP, 'validate apps', REVIEW],
  ['apps/t/web/values.schema.yamll', 'required: [a]', 'validate apps', REVIEW],
  ['apps/b/keelson.yamll', appOf('{}'), 'validate apps', APPS, REVIEW],
  ['apps/b/kelson.yaml', appOf('{}'), 'validate apps', APPS, REVIEW],
  ['argo/db.yamll', application('db', { path: 'p' }), APPS, 'apps list', REVIEW],
  ['m/b.yamll', MAP, `${APPS} web`, 'diff m --live m/a.yaml'],
  ...['kustomisation.yaml', 'Kustomization.yaml', 'kustomization.yam', 'kustomizaton.yml', 'kustomization'].map(
    (name) => [`m/${name}`, 'resources: [a.yaml]', 'validate m', APPS, REVIEW],
  ),
  ...['keelson.repo.yml', 'keelson-repo.yaml', '.keelson.repo.yaml'].map((name) => [
    name,
    'version: 1',
    'validate .',
    APPS,
    REVIEW,
  ]),
  ['m/b.YAML', MAP, APPS],
  ['m/.argocd-source-wbe.yaml', '{}', APPS, REVIEW],
  ['p/b.yamll', MAP, 'validate m --policies p'],
  ...['tests/b.test.yamll', 'tests/b.yaml', 'tests/more/b.test.yaml', 'test/b.test.yaml'].map((name) => [
    `apps/t/web/${name}`,
    CASES,
    'test apps',
  ]),
]) {
  test(`${file} is named by ${commands.join(', ')}`, async () => {
    assert.equal(await commandsThatName(file, content, commands), commands);
  });
}

for (const [file, content] of [
  ['apps/a/m/b.yaml.off', MAP],
  ['apps/a/m/notes.yamll', 'a: b'],
  ['m/kustomization.yaml.off', 'resources: [a.yaml]'],
  ['m/kustomization-dev.yaml', 'resources: [a.yaml]'],
  ['m/kustomizations.yaml', MAP],
  ['keelson.prod.yaml', 'version: 1'],
  ['apps/a/keelson.local', 'a: b'],
  ['apps/t/web/tests/data.yaml', '- name: a\n  value: b\n'],
  ['m/.argocd-source-web2.yaml', '{}'],
]) {
  test(`${file} is no slip`, async () => {
    assert.equal(await commandsThatName(file, content, ['validate apps', APPS, REVIEW, 'test apps']), []);
  });
}

test("of a chart's files, only one in crds needs the right extension", async () => {
  const repo = branchOf({ ...FILES, 'c/Chart.yaml': 'name: c' });
  repo.write({ 'c/crds/a.yamll': MAP, 'c/files/a.yamll': MAP });
  assert.match(await remarksOf(repo, 'apps', 'list'), /^skipped c\/crds\/a.yamll: .*did you mean .yaml\?$/);
});

test("an unused template in an app's folder is listed until it is named", async () => {
  const repo = branchOf({ ...FILES, 'apps/t/old/values.yaml': '{}', 'apps/t/old/a.yaml.hbs': '{{#if' });
  assert.match(await remarksOf(repo, 'validate', 'apps'), /^skipped apps\/t\/old: .*does not read it.*$/);
  assert.match(await remarksOf(repo, 'validate', 'apps', 'apps/t/old'), /^error apps\/t\/old\/a.yaml.hbs:1: .*$/);
});

test('a link that cannot be followed is named only beside manifests', async () => {
  const repo = branchOf(FILES);
  symlinkSync('../gone', join(repo.path, 'm/gone'));
  for (const link of ['m/outside', 'bazel-out']) symlinkSync(scratch(), join(repo.path, link));
  for (const command of ['validate .', 'diff m --live m/a.yaml']) {
    const remarks = await remarksOf(repo, ...command.split(' '));
    assert.equal(remarks.match(/\S+(?=: it leads to nothing)/g), ['m/gone', 'm/outside']);
  }
});

/** Runs each command while a folder cannot be read. */
function runWithClosed(repo, folder, commands) {
  // Root can read anything.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) execFileSync('chown', ['-R', `${user.uid}`, repo.path]);
  chmodSync(dirname(repo.path), 0o755);
  chmodSync(join(repo.path, folder), 0);
  const results = commands.map((command) =>
    spawnSync(process.execPath, [BIN, ...command.split(' ')], {
      cwd: repo.path,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
      ...user,
    }),
  );
  chmodSync(join(repo.path, folder), 0o755);
  return results;
}

test('a folder that cannot be read is named although no app reads it, since it may hold Applications', () => {
  const repo = branchOf(FILES);
  repo.write({ 'more/api.yaml': application('api', { path: 'p' }) });
  for (const { stdout, stderr } of runWithClosed(repo, 'more', [APPS, 'apps list', 'apps render']))
    assert.match(stdout + stderr, 'cannot read more: permission denied');
});

test('an untracked folder that cannot be read fails the app that would read it', () => {
  const repo = branchOf(FILES);
  repo.write({ 'm/closed/a.yaml': MAP });
  const results = runWithClosed(repo, 'm/closed', [APPS, REVIEW]);
  for (const { status, stdout, stderr } of results) {
    assert.match(stdout + stderr, 'cannot read m/closed: permission denied');
    assert.is.not(status, 0);
  }
});

test('a submodule that is not checked out is named where its files would be read, without git', async () => {
  const repo = branchOf(FILES);
  const modules = (...paths) => paths.map((path) => `[submodule "${path}"]\n\tpath = ${path}\n`).join('');
  repo.write({
    '.gitmodules': modules('apps/a/m/sub', 'p/sub', 'p/outer', 'p/gone', '.', '../out'),
    'p/outer/.gitmodules': modules('"in ner"'),
  });
  for (const folder of ['apps/a/m/sub', 'p/sub', 'p/outer/in ner', 'p/empty']) mkdirSync(join(repo.path, folder));
  const inP = ['p/sub', 'p/outer/in ner'];
  for (const [command, named] of [
    ['validate apps', ['apps/a/m/sub']],
    ['validate p', inP],
    ['validate p --exclude p/outer', ['p/sub']],
    ['diff p --live m/a.yaml', inP],
    ['validate m --policies p', inP],
    ['validate m', null],
  ]) {
    const remarks = await remarksOf(repo, ...command.split(' '));
    assert.equal(remarks.match(/(?<=^\w+ )[^:]+(?=(:1)?: this submodule)/gm), named, command);
  }
  for (const path of ['apps/a', 'p']) {
    const { code, stderr } = await keelson(['render', path], { cwd: repo.path, env: { PATH: '' } });
    assert.is(code, 0);
    assert.match(stderr, 'this submodule is not checked out');
  }
});

test('a misnamed app keeps its vendored copy, and schema names it', async () => {
  const repo = branchOf({
    ...FILES,
    'vendor/keelson/web-v1-2e653f76/values.yaml': '{}',
    'vendor/keelson/web-v1-2e653f76.pin': '',
  });
  const copy = join(repo.path, 'vendor/keelson/web-v1-2e653f76');
  repo.write({ 'apps/b/kelson.yaml': appOf('{}') });
  for (const command of ['vendor', 'schema apps --check']) {
    const { stderr } = await keelson(command.split(' '), { cwd: repo.path });
    assert.match(stderr, 'did you mean keelson.yaml? (apps/b/kelson.yaml)');
  }
  assert.ok(existsSync(copy));
  repo.write({ 'apps/b/keelson.yaml': appOf('{manifests: [../../p]}') });
  assert.is(await remarksOf(repo, 'vendor'), '');
  assert.not(existsSync(copy));
});

test('a repository file that --config names is no slip', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'keelson.repo.yml': 'version: 1' });
  for (const command of ['validate .', APPS, REVIEW])
    assert.not.match(await remarksOf(repo, ...command.split(' '), '--config', 'keelson.repo.yml'), 'did you mean');
});

test("an API server's error is not taken for its objects", async () => {
  const repo = branchOf(FILES);
  const status = {
    kind: 'Status',
    apiVersion: 'v1',
    metadata: {},
    status: 'Failure',
    reason: 'Unauthorized',
    code: 401,
  };
  repo.write({ 'dump/a.json': JSON.stringify(status), 'm/b.yaml': MAP });
  for (const command of [
    'diff m --live dump/a.json',
    `${REVIEW} --live dump/a.json`,
    'validate m --crds dump/a.json',
    'validate m --policies dump',
    'apps list --clusters dump/a.json',
  ]) {
    const { code, stdout, stderr } = await keelson(command.split(' '), {
      cwd: repo.path,
      env: { PATH: process.env.PATH },
    });
    assert.match(stdout + stderr, "dump/a.json holds an API server's error (Unauthorized)");
    assert.is(code, 2, command);
  }
});

test.run();
