import { build } from 'esbuild';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT } from './support/cli.js';
import { repository } from './support/git.js';
import { scratch } from './support/scratch.js';

const library = await import('keelson');

test('importing the built library loads no package, and few of its own files', async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['dist/lib/index.js'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    metafile: true,
    write: false,
    plugins: [
      {
        name: 'static',
        setup: (it) =>
          it.onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : null)),
      },
    ],
  });
  const loaded = Object.keys(metafile.inputs);
  assert.ok(loaded.length < 10 && loaded.every((file) => file.startsWith('dist/lib/')), loaded.join());
});

test('the built library reviews a branch', async () => {
  const map = (value) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data: { value } });
  const repo = repository({
    'web/keelson.yaml': { version: 1, namespace: 'shop', components: { map: { manifests: ['./map.json'] } } },
    'web/map.json': map('old'),
  });
  repo.write({ 'web/map.json': map('new') });
  const { apps } = await library.review({ cwd: repo.path, base: 'HEAD' });
  assert.equal(
    apps.map(({ name, changes }) => [name, changes[0].fields[0].to]),
    [['web', 'new']],
  );
});

const app = () =>
  scratch({
    'keelson.yaml': { version: 1, namespace: 'shop', components: { web: { template: './web' } } },
    'web/values.schema.yaml': {
      type: 'object',
      additionalProperties: false,
      properties: {
        text: { type: 'string', default: 'default' },
        count: { type: 'integer', default: 1 },
        password: { type: 'string', writeOnly: true, maxLength: 8 },
      },
    },
    'web/map.yaml.hbs':
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  text: {{values.text}}\n  count: "{{values.count}}"\n',
    'file.yaml': { web: { text: 'from a file', count: 2 } },
  });
const failureOf = (promise) =>
  promise.then(
    () => assert.unreachable('it did not throw'),
    (error) => error,
  );

test('inline values are layered with files and set, and text stays text', async () => {
  const cwd = app();
  const dataWith = async (options) => (await library.render({ cwd, ...options })).objects[0].data;
  for (const text of ['off', '1.10', 'a: b\n---\n"c" \\ \u007f\u0085\u2028 😀'])
    assert.equal(await dataWith({ values: { web: { text, count: undefined } } }), { text, count: '1' });
  assert.equal(await dataWith({ values: ['file.yaml', { web: { count: 3 } }] }), { text: 'from a file', count: '3' });
  assert.is((await dataWith({ values: [{ web: { count: 3 } }, 'file.yaml'] })).count, '2');
  assert.is((await dataWith({ values: { web: { count: 3 } }, set: ['web.count=4'] })).count, '4');
});

test('a finding about inline values says where, and shows no secret', async () => {
  const values = ['file.yaml', { web: { count: 'three', password: 'far-too-long-a-password' } }];
  const { code, findings } = await failureOf(library.render({ cwd: app(), values }));
  assert.is(code, 'invalid-input');
  assert.equal(
    findings.map(({ file, line }) => `${file}:${line}`),
    ['values[1]:3', 'values[1]:4'],
  );
  assert.is(findings[0].excerpt.text, '    "count": "three",');
  assert.not.match(JSON.stringify(findings), 'far-too-long');
});

const cycle = { web: {} };
cycle.web.self = cycle;
for (const [name, options, message] of [
  ['render', { kubeversion: '1.31' }, 'render has no option kubeversion; did you mean kubeVersion?'],
  ['validate', { path: 'apps' }, 'validate has no option path; did you mean paths?'],
  ['lock', { dryRun: true }, 'lock has no option dryRun'],
  ['render', { constructor: 1 }, 'render has no option constructor'],
  ['render', 'apps/web', 'render takes an object of options'],
  ['render', { kubeVersion: 1.3 }, 'kubeVersion of render must be a string'],
  ['render', { set: 'web.count=3' }, 'must be an array in which each item is a string'],
  ['render', { set: ['count'] }, 'takes COMPONENT.KEY=VALUE'],
  ['render', { values: 'file.yaml' }, 'must be an object of JSON data'],
  ['render', { values: { web: { count: NaN } } }, 'must be an object of JSON data'],
  ['render', { values: { web: new Map() } }, 'must be an object of JSON data'],
  ['render', { values: cycle }, 'must be an object of JSON data'],
  ['validate', { rules: { 'unknown-field': 'warn' } }, 'to warning or off'],
  ['diff', { allow: ['dataloss'] }, 'data-loss'],
  ['diff', { live: 'file.yaml', dryRun: true }, 'stands in for one'],
  ['status', { waitMs: '5m' }, 'a number of milliseconds'],
  ['lock', { check: true, acceptCluster: true }, 'cannot be combined'],
  ['review', {}, 'review needs the option base'],
  ['review', { base: 'main', shard: { index: 0, count: 2 } }, 'an index from 1 to count'],
]) {
  test(`${name} refuses a wrong option: ${message}`, async () => {
    const isolated = typeof options === 'string' ? options : { cwd: app(), variables: {}, ...options };
    const error = await failureOf(library[name](isolated));
    assert.instance(error, library.NoAnswerError);
    assert.is(error.code, 'invalid-option');
    assert.match(error.message, message);
  });
}

test("unset options, shared ones, another function's and the sidecar's are accepted", async () => {
  const options = {
    cwd: app(),
    live: 'live.yaml',
    env: undefined,
    path: null,
    context: 'east',
    argocdFacts: {},
    confined: true,
  };
  assert.is((await library.render(options)).objects.length, 1);
  assert.is((await failureOf(library.render({ ...options, values: ['../outside.yaml'] }))).code, 'file');
});

test("a secret that spells an error's code does not hide the code", async () => {
  const error = await failureOf(library.diff({ cwd: app(), values: { web: { password: 'file' } }, live: 'missing' }));
  assert.is(error.code, 'file');
});

test.run();
