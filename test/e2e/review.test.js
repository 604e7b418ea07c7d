import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { application, branchOf, configMap, reviewOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const map = (name, data, more) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data, ...more });
const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};
const echoes = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'echoes.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Echo', plural: 'echoes' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};
const tracked = ({ metadata: { name }, ...object }) => ({
  ...object,
  metadata: {
    name,
    namespace: 'default',
    annotations: { 'argocd.argoproj.io/tracking-id': `shop-east:/${object.kind}:default/${name}` },
  },
});

const app = (items, east = {}) => ({
  'shop/keelson.yaml': {
    version: 1,
    namespace: 'default',
    components: { all: { manifests: ['all.json'] } },
    environments: { east },
  },
  'shop/all.json': { apiVersion: 'v1', kind: 'List', items },
});

function branchTo(...change) {
  const repo = branchOf(app([map('settings', { mode: 'base' }), claim]));
  repo.write(app(...change));
  return repo;
}

const test = clusterSuite('review against a cluster', (cluster) => {
  const drifted = [map('settings', { mode: 'drifted' }), map('frozen', { a: 'live' }, { immutable: true }), claim];
  cluster.apply(drifted.map(tracked), ['--server-side', '--field-manager=argocd-controller']);
  return { flags: ['--cluster', '--kubeconfig', cluster.kubeconfig] };
});

test('the cluster stands in for the base, is only read, and agrees with its snapshot', async ({ cluster, flags }) => {
  const repo = branchTo([map('settings', { mode: 'head' }), map('frozen', { a: 'head' }), claim]);
  const { code, apps, summary } = await reviewOf(repo, ...flags);
  assert.equal([code, summary], [3, ['shop-east: update ConfigMap/settings, rejected ConfigMap/frozen']]);
  assert.is(apps[0].changes[0].fields[0].from, 'drifted');

  const snapshot = await keelson(['snapshot', 'shop', '--env', 'east', ...flags.slice(1)], { cwd: repo.path });
  assert.equal((await reviewOf(repo, '--live', scratch({ 'east.yaml': snapshot.stdout }))).summary, summary);
  const sent = cluster.auditLog().filter(({ userAgent }) => userAgent === 'keelson');
  assert.equal(
    [...new Set(sent.map(({ verb }) => verb))].sort((a, b) => a.length - b.length),
    ['get', 'list'],
  );
});

test("an Application's chart sees the cluster's own version and kinds, live or in a snapshot", async ({
  cluster,
  flags,
}) => {
  cluster.apply([echoes]);
  cluster.kubectl(['wait', '--for=condition=Established', 'crd/echoes.example.com']);
  const seen = '{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.com/v1/Echo" }}';
  const repo = branchOf({
    ...app([map('settings', {})]),
    'web.json': application('web', { path: 'web' }, { destination: { name: 'in-cluster', namespace: 'default' } }),
    'web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
  });
  repo.write({ 'web/templates/map.yaml': configMap('settings', seen) });
  const valueWith = async (...more) =>
    (await reviewOf(repo, ...more)).apps[0].changes[0].fields.find(({ path }) => path === 'data.key').to;
  const { gitVersion } = JSON.parse(cluster.kubectl(['get', '--raw', '/version']).stdout);
  const expected = `${/^v[\d.]+/.exec(gitVersion)[0]} true`;
  assert.is(await valueWith(...flags), expected);
  assert.is(await valueWith(...flags, '--kube-version=1.31'), 'v1.31.0 true');
  const proxy = await startFaultProxy(cluster);
  proxy.fail(/^\/version/, faults.status(503, { headers: { 'retry-after': '0' } }), 4);
  const faulty = await reviewOf(repo, '--kubeconfig', proxy.kubeconfig).finally(proxy.close);
  assert.equal([faulty.code, faulty.summary], [2, ['web: error']]);
  const snapshot = await keelson(['snapshot', 'shop', '--env', 'east', ...flags.slice(1)], { cwd: repo.path });
  assert.is(await valueWith('--live', `${scratch({ 'all.yaml': snapshot.stdout })}/all.yaml`), expected);
});

test('a server-side apply removes a field that a client-side one would leave', async ({ flags }) => {
  const repo = branchTo([map('settings', { other: 'new' }), claim]);
  const paths = async (...more) =>
    (await reviewOf(repo, ...flags, ...more)).apps[0].changes[0].fields.map(({ path }) => path);
  assert.equal(await paths(), ['data.other']);
  assert.equal(await paths('--server-side'), ['data.mode', 'data.other']);
});

test("deleting a claim blocks until its environment allows it, through the environment's context", async ({
  flags,
}) => {
  const codeWith = async (east) => (await reviewOf(branchTo([map('settings', {})], east), ...flags)).code;
  assert.is(await codeWith({ context: 'reader' }), 3);
  assert.is(
    await codeWith({ context: 'reader', allow: [{ risk: 'data-loss', object: 'PersistentVolumeClaim/data' }] }),
    0,
  );
  assert.is(await codeWith({ context: 'missing' }), 2);
});

test.run();
