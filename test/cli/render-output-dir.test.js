import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { fileStems } from '../../src/workspace/output-dir/file-names.ts';
import { BIN, keelson } from '../support/cli.js';
import { scratch, writeFiles } from '../support/scratch.js';

const INDEX = '.keelson-output';
const map = (name, data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'shop' }, data });
const role = (metadata) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata });
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));

/** A working folder in which `render(objects, flags)` renders those objects to `out`. */
function workplace(files) {
  const cwd = scratch(files);
  const out = join(cwd, 'out');
  const render = (objects, flags = []) =>
    keelson(['render', '-', '--output-dir', 'out', ...flags], { cwd, input: JSON.stringify(list(...objects)) });
  return { cwd, out, render, names: () => readdirSync(out).sort() };
}

test('each object gets a file, and a namespace sorts before what it holds', async () => {
  const { out, render, names } = workplace();
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  const result = await render([map('web', { a: 'b' }), role({ name: 'reader' }), namespace]);
  assert.equal(result, { code: 0, stdout: '', stderr: 'Render: 3 files written, 0 removed, 0 unchanged.\n' });
  assert.equal(names(), [
    INDEX,
    '0_namespace_shop.yaml',
    'clusterrole.rbac.authorization.k8s.io_reader.yaml',
    'configmap_shop_web.yaml',
  ]);
  assert.equal(parse(contents(out)['configmap_shop_web.yaml']), map('web', { a: 'b' }));
});

test('names that cannot be file names are altered, the same way for good', () => {
  const device = { apiVersion: 'example.com/v1', kind: 'Aux', metadata: { name: 'a' } };
  const generated = role({ generateName: 'run-' });
  assert.equal(fileStems([role({ name: 'system:foo' }), generated, generated, device]), [
    'clusterrole.rbac.authorization.k8s.io_system-foo_9d02ad78',
    'clusterrole.rbac.authorization.k8s.io_run-_a8cc3106',
    'clusterrole.rbac.authorization.k8s.io_run-_a8cc3106__2',
    'aux-example.com_a_1d7f1ab6',
  ]);
});

test('any objects get distinct, portable names, which their neighbours do not change', () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom('a', 'A', ':', '-', '_', '.', '/', 'é'), minLength: 1, maxLength: 3 }),
    fc.string().map((end) => 'a'.repeat(250) + end),
  );
  const metadata = fc.record({ name, namespace: name }, { requiredKeys: ['name'] });
  const property = fc.property(fc.uniqueArray(metadata, { selector: JSON.stringify, size: 'medium' }), (all) => {
    const stems = fileStems(all.map(role));
    assert.is(new Set(stems).size, all.length);
    for (const stem of stems) assert.match(stem, /^[a-z0-9._-]{1,140}$/);
    assert.equal(
      stems,
      all.flatMap((each) => fileStems([role(each)])),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('stale files go, unchanged ones are not touched, and those of others stay', async () => {
  const { out, render, names } = workplace({ 'out/README.md': 'ours', 'out/configmap_shop_other.yaml': map('other') });
  await render([map('same'), map('edited'), map('gone')]);
  const stamp = () => ['ino', 'mtimeMs'].map((key) => statSync(join(out, 'configmap_shop_same.yaml'))[key]);
  const before = stamp();
  const { stderr } = await render([map('same'), map('edited', { a: 'b' })]);
  assert.is(stderr, 'Render: 1 file written, 1 removed, 1 unchanged.\n');
  assert.equal(names(), [INDEX, 'README.md', ...['edited', 'other', 'same'].map((it) => `configmap_shop_${it}.yaml`)]);
  assert.equal(stamp(), before);
});

test('-o json replaces the YAML files with one object a file', async () => {
  const { out, render, names } = workplace();
  await render([map('a')]);
  await render([map('a')], ['-o', 'json']);
  assert.equal(names(), [INDEX, 'configmap_shop_a.json']);
  assert.equal(JSON.parse(contents(out)['configmap_shop_a.json']), map('a'));
});

test('no file holds the words that make Argo CD skip it', async () => {
  const object = map('a', { note: 'write +argocd:skip-file-rendering to skip' });
  for (const format of ['yaml', 'json']) {
    const { out, render } = workplace();
    await render([object], ['-o', format]);
    const written = contents(out)[`configmap_shop_a.${format}`];
    assert.not.match(written, '+argocd');
    assert.equal(parse(written), object);
  }
});

test("someone else's file in the way is an error, in any case of letters, and nothing changes", async () => {
  const { cwd, out, render } = workplace();
  await render([map('gone')]);
  writeFiles(cwd, { 'out/configmap_shop_a.yaml': 'theirs', 'out/ConfigMap_shop_b.yaml': 'theirs' });
  const before = contents(out);
  const { code, stderr } = await render([map('a'), map('b'), map('c')]);
  assert.is(code, 2);
  assert.match(stderr, 'did not write: out/ConfigMap_shop_b.yaml, out/configmap_shop_a.yaml');
  assert.equal(contents(out), before);
});

test('a link under one of its names is neither written through nor removed', async () => {
  const { out, render } = workplace({ 'out/notes.txt': 'theirs' });
  await render([map('a')]);
  rmSync(join(out, 'configmap_shop_a.yaml'));
  symlinkSync('notes.txt', join(out, 'configmap_shop_a.yaml'));
  assert.is((await render([map('a')])).code, 2);
  assert.is((await render([map('b')])).code, 0);
  assert.is(contents(out)['configmap_shop_a.yaml'], 'theirs');
});

test('an index that names anything but a rendered file is refused at its line', async () => {
  for (const line of ['../keep_me.yaml', 'kustomization.yaml', '<<<<<<< HEAD']) {
    const files = { 'keep_me.yaml': '', 'out/kustomization.yaml': '', [`out/${INDEX}`]: `# index\r\n${line}\r\n` };
    const { cwd, render, names } = workplace(files);
    const { code, stderr } = await render([map('a')]);
    assert.is(code, 2);
    assert.match(stderr, `out/${INDEX}:2: this is not the name of a rendered file`);
    assert.equal([existsSync(join(cwd, 'keep_me.yaml')), names()], [true, [INDEX, 'kustomization.yaml']]);
  }
});

test('invalid input, and a write that fails, leave the folder as it was', async () => {
  const { cwd, out, render } = workplace();
  await render([map('a'), map('gone')]);
  const before = contents(out);
  assert.is((await render([map('a', { b: 'c' }), map('Not Valid')])).code, 1);
  writeFiles(cwd, { 'big.json': list(map('a', { b: 'c' }), map('big', { text: 'x'.repeat(100_000) })) });
  const limited = ['-c', 'ulimit -f 16 && exec "$@"', 'sh', process.execPath, BIN];
  const { stderr } = spawnSync('sh', [...limited, 'render', 'big.json', '--output-dir', 'out'], {
    cwd,
    encoding: 'utf8',
  });
  assert.is(stderr, 'error: cannot write out/configmap_shop_big.yaml: file too large\n');
  assert.equal(contents(out), before);
});

test('the output is no input of the next render, unless it is asked for', async () => {
  const app = {
    'web/keelson.yaml': { version: 1, components: { all: { manifests: ['./in'] } } },
    'web/in/a.json': map('a'),
  };
  for (const files of [{ 'a.json': map('a') }, app]) {
    const cwd = scratch(files);
    const { stdout } = await keelson(['render'], { cwd });
    assert.is((await keelson(['render', '--output-dir', 'rendered/east'], { cwd })).code, 0);
    assert.is((await keelson(['render'], { cwd })).stdout, stdout);
    assert.is((await keelson(['render', 'rendered/east'], { cwd })).stdout, stdout);
  }
});

test('a folder that the render reads, a file and an empty name are refused', async () => {
  const app = { version: 1, components: { all: { manifests: ['./in'] } } };
  const cwd = scratch({ 'keelson.yaml': app, 'in/a.json': map('a'), file: '' });
  const refusals = [
    ['.', '. is among the inputs'],
    ['in/out', 'in/out is among the inputs'],
    ['file', 'file is not a folder'],
    ['file/out', 'not a directory'],
    ['', 'names no folder'],
  ];
  for (const [folder, message] of refusals) {
    const { code, stderr } = await keelson(['render', '--output-dir', folder], { cwd });
    assert.equal([code, stderr.includes(message)], [2, true], stderr);
  }
  assert.is((await keelson(['render', '--output-dir', 'out'], { cwd })).code, 0);
});

test('a folder that another run is writing in is left alone', async () => {
  const { out, render } = workplace();
  await render([map('a')]);
  writeFiles(out, { '.keelson-writing': '' });
  const before = contents(out);
  const { code, stderr } = await render([map('b')]);
  assert.is(code, 2);
  assert.match(stderr, /another run of keelson is writing in out[^]*delete out\/.keelson-writing/);
  assert.equal(contents(out), before);
});

test("runs at the same time leave one run's files, all of them in the index", async () => {
  const runs = ['a', 'b', 'c'];
  const objectsOf = (run) => list(...Array.from({ length: 100 }, (_, at) => map(`${run}-${at}`)));
  const { cwd, render, names } = workplace(Object.fromEntries(runs.map((run) => [`${run}.yaml`, objectsOf(run)])));
  const start = (run) =>
    promisify(execFile)(process.execPath, [BIN, 'render', `${run}.yaml`, '--output-dir', 'out'], { cwd });
  for (const { reason } of await Promise.allSettled(runs.map(start))) {
    if (reason) assert.match(reason.stderr, 'another run of keelson is writing');
  }
  assert.is(names().length, 101);
  assert.match((await render([map('last')])).stderr, '1 file written, 100 removed');
});

test.run();
