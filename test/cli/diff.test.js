import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';

const object = (kind, name, fields) => ({ apiVersion: 'v1', kind, metadata: { name, namespace: 'shop' }, ...fields });
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const ARGS = ['diff', 'desired.json', '--live', 'live.json'];

function applied(live) {
  return {
    ...live,
    metadata: {
      ...live.metadata,
      annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(live) },
    },
  };
}

const cwd = scratch({
  'desired.json': list(
    object('ConfigMap', 'new'),
    object('ConfigMap', 'web', { data: { mode: 'fast' } }),
    object('ConfigMap', 'same'),
  ),
  'live.json': list(
    applied(object('ConfigMap', 'web', { data: { mode: 'slow', old: 'x' } })),
    object('ConfigMap', 'same'),
  ),
});

test('differences exit 1, unless --no-exit-code', async () => {
  const { code, report } = await keelsonJson(ARGS, { cwd });
  assert.is(code, 1);
  assert.equal(
    report.changes.map(({ name, action }) => `${action} ${name}`),
    ['create new', 'update web', 'unchanged same'],
  );
  assert.is((await keelson([...ARGS, '--no-exit-code'], { cwd })).code, 0);
});

test('the text names the object, then the field', async () => {
  assert.is(
    (await keelson(ARGS, { cwd })).stdout,
    text`
      + ConfigMap shop/new
      ~ ConfigMap shop/web
          data.mode
            - slow
            + fast
          data.old
            - x

      Diff: 1 to add, 1 to change, 0 to remove, 1 unchanged.
    `,
  );
});

test("a Secret's values are hidden, also in an object that repeats them", async () => {
  const both = (password) => [
    object('Secret', 'db', { data: { password: btoa(password) } }),
    object('ConfigMap', 'web', { data: { url: `db://u:${password}@db` } }),
  ];
  const files = {
    'desired.json': list(...both('new-password')),
    'live.json': list(...both('old-password').map(applied)),
  };
  for (const format of ['text', 'json', 'markdown', 'html']) {
    const { stdout } = await keelson([...ARGS, '-o', format], { cwd: scratch(files) });
    assert.match(stdout, 'data.password');
    assert.match(stdout, 'data.url');
    for (const secret of ['new-password', 'old-password'])
      assert.not.ok(stdout.includes(secret) || stdout.includes(btoa(secret)));
  }
});

test('an invalid object is rejected, and input that cannot be read is no answer', async () => {
  const run = (desired) => keelson(ARGS, { cwd: scratch({ 'desired.json': desired, 'live.json': list() }) });
  assert.is((await run(object('ConfigMap', 'a', { dta: {} }))).code, 3);
  assert.is((await run('{"kind": ')).code, 2);
});

test('a document holds the findings, and says so when there is no answer', async () => {
  for (const format of ['markdown', 'html']) {
    const run = (files) => keelson([...ARGS, '-o', format], { cwd: scratch({ 'live.json': list(), ...files }) });
    const invalid = await run({ 'desired.json': object('ConfigMap', 'a', { dta: {} }) });
    assert.equal([invalid.code, invalid.stderr], [3, '']);
    assert.match(invalid.stdout, /1 rejected[^]*desired\.json:\d/);
    for (const { code, stdout } of [await run({ 'desired.json': '{"kind": ' }), await run({})]) {
      assert.is(code, 2);
      assert.match(stdout, /1 app failed[^]*desired\.json/);
    }
  }
});

test('an invalid object does not reject one of the same name in another API group', async () => {
  const core = object('Service', 'web', { spec: { ports: [{ port: 99999 }] } });
  const knative = { ...object('Service', 'web'), apiVersion: 'serving.knative.dev/v1' };
  const folder = scratch({ 'desired.json': list(core, knative), 'live.json': object('ConfigMap', 'other') });
  const { report } = await keelsonJson(ARGS, { cwd: folder });
  assert.equal(
    report.changes.map(({ apiVersion, action }) => `${apiVersion} ${action}`),
    ['v1 rejected', 'serving.knative.dev/v1 create'],
  );
});

test.run();
