import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { lock, status } from '../../src/index.ts';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

const test = clusterSuite('library');
const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web', namespace: 'default' } };
const optionsFor = ({ kubeconfig }) => ({
  cwd: scratch({ 'keelson.yaml': { version: 1, components: { map: { manifests: ['./map.json'] } } }, 'map.json': map }),
  kubeconfig,
  variables: {},
});
const codeOf = (promise) => promise.catch((error) => error.code);

test('lock checks, writes, and then refuses another cluster', async ({ cluster }) => {
  const options = optionsFor(cluster);
  const file = join(options.cwd, 'keelson.lock');
  const isStale = async (more) => (await lock({ ...options, ...more })).files[0].stale;
  assert.equal([await isStale({ check: true }), existsSync(file)], [true, false]);
  assert.equal([await isStale(), await isStale({ check: true })], [true, false]);

  writeFileSync(file, readFileSync(file, 'utf8').replace(/identity: .*/, 'identity: another'));
  assert.equal([await codeOf(lock(options)), await codeOf(status(options))], ['wrong-cluster', 'wrong-cluster']);
  assert.equal([await isStale({ acceptCluster: true }), await isStale({ check: true })], [true, false]);
});

test('status reports, and waits', async ({ cluster }) => {
  const options = optionsFor(cluster);
  const { ready, objects } = await status(options);
  assert.equal([ready, objects[0].health], [false, 'Missing']);
  assert.is((await status({ ...options, waitMs: 60_000, onProgress: () => cluster.apply(map) })).ready, true);
});

test('a refused request has the code cluster', async ({ cluster }) => {
  const options = optionsFor(cluster);
  const config = JSON.parse(cluster.kubectl(['config', 'view', '--minify', '--flatten', '-o', 'json']).stdout);
  config.users[0].user = { token: 'expired' };
  const kubeconfig = join(scratch({ 'config.json': config }), 'config.json');
  assert.is(await codeOf(status({ ...options, kubeconfig })), 'cluster');
});

test.run();
