import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { keelsonJson } from '../support/cli.js';
import { application, branchOf, configMap, reasonsOf, reviewChange, reviewOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const test = suiteNeeding('review of Jsonnet', 'jsonnet');

const web = (jsonnet) => ({ 'argocd/web.json': application('web', { path: 'web', directory: { jsonnet } }) });
const mapOf = (code) => `{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'web'}, data: {key: ${code}}}`;
const PLAIN = { ...web(), 'web/main.jsonnet': mapOf("'old'") };

test('an error does not quote a string or a password in the code', async () => {
  for (const fields of [
    "conn 'swordfish'",
    'password: swordfish',
    "a: error 'in ' + {stringData: {conn: 'swordfish'}}",
    "a: error 'in ' + {dsn: 'swordfish'}",
    "a: error 'in ' + std.manifestJson({a: 'swordfish'})",
    "a: error 'in ' + std.manifestYamlDoc({a: 'swordfish'})",
    "a: error 'in ' + [1, 'swordfish']",
    "local password = 'swordfish', a: error password",
    "token:: 'swordfish', a: error self.token",
    "a: error 'in ' + [{name: 'a', value: 'sword' + 'fish'}]",
    'local password = |||\n  swordfish\n|||, a: error password',
    "a: error importstr 'a.txt'",
    "a: import 'a.txt'",
    'a: std.base64(swordfish)',
    `a: std.parseJson('{"a": "sword' + 'fish')`,
    "a: std.base64Decode('swordfish')",
  ]) {
    const { stdout } = await reviewChange(PLAIN, {
      'web/main.jsonnet': `{\n  ${fields}\n}`,
      'web/a.txt': 'swordfish\n',
    });
    assert.match(stdout, /jsonnet failed: .*\(hidden\)/);
    assert.not.match(stdout, 'swordfish');
  }
});

test("a password in a variable's code stays hidden in the objects", async () => {
  for (const code of ['"@"', "{password:: '@'}.password", "local token = @'@'; token"]) {
    const given = (text) =>
      web({ tlas: [{ name: 'dbPassword', code: true, value: code.replace(/@(?=["'](?!@))/, text) }] });
    const files = { ...given('Swordfish1'), 'web/main.jsonnet': `function(dbPassword) ${mapOf('dbPassword')}` };
    const { stdout, summary } = await reviewChange(files, given('Swordfish2'));
    assert.match(summary.join(), 'update ConfigMap/web');
    assert.not.match(stdout, 'Swordfish');
  }
});

test('a program that is not UTF-8, gives null or has a slip in its extension is named', async () => {
  const { apps, unreviewed } = await reviewChange(PLAIN, {
    'web/main.jsonnet': Buffer.from(mapOf("'café'"), 'latin1'),
    'web/none.jsonnet': 'null',
    'web/slip.jsonet': "import 'a.libsonnet'",
  });
  assert.equal(
    [...apps[0].findings, ...unreviewed].map(({ file }) => file),
    ['web/main.jsonnet', 'web/none.jsonnet', 'web/slip.jsonet'],
  );
});

test('variables, arguments and libraries reach the code, as in Argo CD', async () => {
  const files = {
    ...web({
      libs: ['first', 'last'],
      extVars: [{ name: 'app', value: '$ARGOCD_APP_NAME' }],
      tlas: [{ name: 'count', value: '1 + 1', code: true }],
    }),
    'web/main.jsonnet': `function(count) [${mapOf("'%s %d %s' % [std.extVar('app'), count, import 'word.libsonnet']")}]`,
    'web/plain.yaml': configMap('plain'),
    'first/word.libsonnet': "'first'",
    'last/word.libsonnet': "'old'",
  };
  const { apps } = await reviewChange(files, { 'last/word.libsonnet': "'new'" });
  assert.equal(apps[0].changes.map(({ name, fields }) => [name, ...fields.map(({ to }) => to)]).sort(), [
    ['plain'],
    ['web', 'web 2 new'],
  ]);
  const shadowed = await reviewChange(files, { 'web/word.libsonnet': "'nearer'" });
  assert.equal(shadowed.summary, ['web: update ConfigMap/web']);
});

test('a Git LFS pointer that the code imports is a warning', async () => {
  const files = { ...web(), 'web/main.jsonnet': mapOf("importstr 'a.txt'"), 'web/a.txt': 'a' };
  const { stdout } = await reviewChange(files, { 'web/a.txt': 'version https://git-lfs.github.com/spec/v1\n' });
  assert.match(stdout, 'this file is a Git LFS pointer');
});

test('an error keeps the name of a missing import, and a list of choices', async () => {
  for (const [code, shown] of [
    ["import 'missing.libsonnet'", '"missing.libsonnet"'],
    ["error 'not in [dev, prod]'", '[dev, prod]'],
  ])
    assert.match((await reviewChange(PLAIN, { 'web/main.jsonnet': mapOf(code) })).apps[0].error, shown);
});

test('an error names its file and line', async () => {
  const { code, apps } = await reviewChange(PLAIN, { 'web/main.jsonnet': `\n${mapOf("error 'no key'")}` });
  assert.is(code, 2);
  assert.match(apps[0].error, /no key.* web\/main\.jsonnet:2:/);
});

test('no import leaves the repository', async () => {
  const outside = join(scratch({ text: 'outside-the-repository' }), 'text');
  const code = (expression) => ({ 'web/main.jsonnet': mapOf(expression) });
  for (const change of [
    code(`importstr '${outside}'`),
    code(`importstr /* ' */ # "\n @"${outside}"`),
    code(`importstr "${outside.replaceAll('/', '\\u002f')}"`),
    code(`importstr '${'../'.repeat(20)}${outside}'`),
    code("importstr 'link'"),
    { ...code("import 'inner.txt'"), 'web/inner.txt': `importstr '${outside}'` },
    { ...code("std.extVar('a')"), ...web({ extVars: [{ name: 'a', value: `importstr '${outside}'`, code: true }] }) },
    { ...code("importstr 'text'"), ...web({ libs: [`${'../'.repeat(20)}${dirname(outside)}`] }) },
  ]) {
    const repo = branchOf(PLAIN);
    repo.write(change);
    if (change['web/main.jsonnet'].includes("'link'")) symlinkSync(outside, join(repo.path, 'web/link'));
    const { apps, stdout } = await reviewOf(repo);
    assert.match(apps[0].error, 'outside the repository');
    assert.not.match(stdout, 'outside-the-repository');
  }
});

test('Applications that are written in Jsonnet are found', async () => {
  const files = {
    'argocd/root.json': application('root', { path: 'apps' }),
    'apps/all.jsonnet': `[${JSON.stringify(application('web', { path: 'web' }))}]`,
    'web/map.yaml': configMap('web'),
  };
  const { summary, skipped } = await reviewChange(files, { 'web/map.yaml': configMap('web', 'new') });
  assert.equal([summary, skipped], [['web: update ConfigMap/web'], []]);
});

test('without jsonnet, the app is skipped', async () => {
  const repo = branchOf(PLAIN);
  repo.write({ 'web/main.jsonnet': mapOf("'new'") });
  const { code, report } = await keelsonJson(['review', '--base', 'main'], {
    cwd: repo.path,
    env: { PATH: scratch() },
  });
  assert.equal([code, reasonsOf(report)], [0, 'its source is Jsonnet, and jsonnet is not on PATH']);
});

test('Jsonnet of Applications that no app runs is taken to be applied by hand', async () => {
  const files = {
    'lib/argo.libsonnet': `{ web: ${JSON.stringify(application('web', { path: 'web' }))} }`,
    'root.jsonnet': "[(import 'lib/argo.libsonnet').web]",
    'web/map.yaml': configMap('web'),
  };
  const { summary, skipped, assumptions } = await reviewChange(files, { 'web/map.yaml': configMap('web', 'new') });
  assert.equal([summary, skipped], [['web: update ConfigMap/web'], []]);
  assert.match(assumptions.join(), 'applied by hand: root.jsonnet');
});

test.run();
