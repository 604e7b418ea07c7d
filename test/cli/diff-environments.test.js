import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diff } from '../../src/index.ts';
import { keelson } from '../support/cli.js';
import { shop } from '../support/shop.js';

const outline = ({ changes }) =>
  changes.map(({ action, kind, namespace, fields }) => [
    action,
    kind,
    namespace,
    ...fields.map((it) => [it.path, it.from, it.to]),
  ]);
const configMap = (namespace, a) =>
  `---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: ${namespace}}\ndata: {a: ${a}}\n`;

test('objects pair up across namespaces, and the changes lead to --env', async () => {
  const cwd = shop();
  assert.equal(outline(await diff({ cwd, env: 'prod', againstEnv: 'staging' })), [
    ['update', 'Deployment', 'shop', ['spec.replicas', 3, 5]],
    ['create', 'ConfigMap', 'shop'],
  ]);
  const { code, stdout } = await keelson(['diff', '--env', 'staging', '--against-env', 'prod'], { cwd });
  assert.is(code, 1);
  assert.match(stdout, '- ConfigMap shop/site');
});

test("environments that differ only in the app's namespace are the same", async () => {
  const flags = ['--set', 'web.replicas=1', '--set', 'web.host=a'];
  const { code, stdout } = await keelson(['diff', '-e', 'prod', '--against-env', 'staging', ...flags], { cwd: shop() });
  assert.equal([code, stdout], [0, 'Diff: 0 to add, 0 to change, 0 to remove, 2 unchanged.\n']);
});

test('of objects with one name, those in one namespace pair first, and any other move is shown', async () => {
  const cwd = shop({
    'keelson.yaml': 'version: 1\ncomponents:\n  a: {manifests: ["${env}.yaml"]}\nenvironments: {a: {}, b: {}}\n',
    'a.yaml': configMap('one', 'p') + configMap('two', 'q'),
    'b.yaml': configMap('three', 'q') + configMap('one', 'p'),
  });
  assert.equal(outline(await diff({ cwd, env: 'b', againstEnv: 'a' })), [
    ['update', 'ConfigMap', 'three', ['metadata.namespace', 'two', 'three']],
    ['unchanged', 'ConfigMap', 'one'],
  ]);
});

test("both environments' secrets are hidden, in every format", async () => {
  const cwd = shop({
    'keelson.yaml': (it) =>
      it
        .replace('replicas: 3', 'password: first-one\n      tag: first-one')
        .replace('replicas: 5', 'password: second-one\n          tag: second-one'),
  });
  for (const format of ['text', 'json', 'markdown', 'html']) {
    const { stdout } = await keelson(['diff', '-e', 'prod', '--against-env', 'staging', '-o', format], { cwd });
    assert.match(stdout, 'stringData.password');
    assert.not.match(stdout, /first-one|second-one/);
  }
});

test('it needs two environments of the app, and takes no flag for a cluster', async () => {
  const refusals = [
    [['--against-env', 'prod'], '--against-env needs --env'],
    [['-e', 'prod', '--against-env', 'stagin'], 'did you mean staging?'],
    [['-e', 'prod', '--against-env', 'staging', '--live', 'a.yaml'], '--live'],
    [['-e', 'prod', '--against-env', 'staging', '--context', 'prod'], '--context'],
  ];
  for (const [flags, message] of refusals) {
    const { code, stderr } = await keelson(['diff', ...flags], { cwd: shop() });
    assert.equal([code, stderr.includes(message)], [2, true], stderr);
  }
});

test.run();
