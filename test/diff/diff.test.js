import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diffObjects } from '../../scripts/lib/evaluate.ts';
import { LAST_APPLIED } from '../../src/kube/last-applied.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { object, service, workload } from '../support/sparse-objects.js';

const catalog = loadCatalog('1.34');
const withMetadata = (it, metadata) => ({ ...it, metadata: { ...it.metadata, ...metadata } });
const named = (it) => withMetadata(it, { name: 'web', namespace: 'shop' });
const applied = (it) =>
  withMetadata(named(it), { annotations: { ...it.metadata.annotations, [LAST_APPLIED]: JSON.stringify(named(it)) } });
const diff = (desired, live, serverSide = false) => diffObjects(desired, live, { catalog, serverSide });
const running = (fields) => workload('Deployment', { containers: [{ name: 'api', image: 'api:1', ...fields }] });
const env = (...names) => running({ env: names.map((name) => ({ name })) });
const map = (metadata) => object('v1', 'ConfigMap', {}, metadata);
const [API_POINTER, API_PATH] = ['/spec/template/spec/containers/0', 'spec.template.spec.containers[name=api]'];

/** The changed fields, which must not depend on the way of applying. */
async function fields(before, after) {
  const [client, server] = await Promise.all([false, true].map((it) => diff([named(after)], [applied(before)], it)));
  assert.equal(server.changes, client.changes);
  return client.changes[0].fields;
}

test('lists every object in the desired order', async () => {
  const desired = [named(service()), named(object('v1', 'Namespace')), named(map())];
  const { changes } = await diff(desired, [named(map()), named(running())]);
  const change = { apiVersion: 'v1', namespace: 'shop', name: 'web', risks: [], reason: null, fields: [] };
  assert.equal(changes, [
    { ...change, kind: 'Service', action: 'create', content: desired[0] },
    {
      ...change,
      kind: 'Namespace',
      namespace: null,
      action: 'create',
      content: { ...desired[1], metadata: { name: 'web' } },
    },
    { ...change, kind: 'ConfigMap', action: 'unchanged' },
  ]);
});

test('matches a cluster-scoped object of an unknown kind, and says that its defaults are unknown', async () => {
  const gadget = (size) => object('example.com/v1', 'Gadget', { spec: { size } }, { name: 'web' });
  const { changes, skipped } = await diff([named(gadget(2))], [gadget(1)]);
  assert.is(changes[0].namespace, null);
  assert.equal(changes[0].fields, [{ pointer: '/spec/size', path: 'spec.size', from: 1, to: 2 }]);
  assert.match(skipped[0].reason, 'no schema for example.com/v1');
});

test('an insertion is one change, in a list with keys or without', async () => {
  assert.equal(await fields(env('A', 'C'), env('A', 'B', 'C')), [
    { pointer: `${API_POINTER}/env/1`, path: `${API_PATH}.env[name=B]`, to: { name: 'B' } },
  ]);
  assert.equal(await fields(running({ args: ['a', 'c'] }), running({ args: ['a', 'b', 'c'] })), [
    { pointer: `${API_POINTER}/args/1`, path: `${API_PATH}.args[1]`, to: 'b' },
  ]);
});

test('shows a removal, a reordering and a fall back to a default', async () => {
  assert.equal(await fields(env('A'), running()), [
    { pointer: `${API_POINTER}/env/0`, path: `${API_PATH}.env[name=A]`, from: { name: 'A' } },
  ]);
  assert.equal(await fields(env('A', 'B'), env('B', 'A')), [
    { pointer: `${API_POINTER}/env`, path: `${API_PATH}.env`, from: ['name=A', 'name=B'], to: ['name=B', 'name=A'] },
  ]);
  assert.equal(await fields(workload('Deployment', {}, { replicas: 3 }), running()), [
    { pointer: '/spec/replicas', path: 'spec.replicas', from: 3, to: 1 },
  ]);
});

test('names a port by protocol only where its number is not enough', async () => {
  const paths = async (others) => {
    const serving = (targetPort) => service({ ports: [{ port: 53, targetPort }, ...others] });
    return (await fields(serving(1), serving(2))).map((field) => field.path);
  };
  assert.equal(await paths([]), ['spec.ports[port=53].targetPort']);
  assert.equal(await paths([{ port: 53, protocol: 'UDP' }]), ['spec.ports[port=53,protocol=TCP].targetPort']);
});

test("names a Secret's changed keys, and shows no value", async () => {
  const secret = (body) => object('v1', 'Secret', body);
  const hidden = (key, more) => ({ pointer: `/data/${key}`, path: `data.${key}`, hidden: true, ...more });
  const both = (presence) => ['a', 'b'].map((key) => hidden(key, { presence }));
  const full = secret({ data: { a: 'YQ==', b: 'Yg==' } });
  assert.equal(await fields(full, secret({ stringData: { a: 'other', b: 'b' } })), [hidden('a')]);
  assert.equal(await fields(full, secret({})), both('removed'));
  assert.equal(await fields(secret({}), full), both('added'));
  assert.equal(await fields(secret({}), secret({ data: 'text' })), [
    { pointer: '/data', path: 'data', hidden: true, presence: 'added' },
  ]);
});

test("Argo CD's marks are no difference, but a chart's instance label is", async () => {
  const annotations = { 'argocd.argoproj.io/tracking-id': 'shop:/ConfigMap:shop/web' };
  const instance = (value) => ({ 'app.kubernetes.io/instance': value });
  assert.equal(await fields(map({ annotations }), map()), []);
  assert.equal(await fields(map({ labels: instance('shop') }), map()), []);
  assert.equal(await fields(map({ annotations, labels: instance('shop') }), map()), []);
  assert.is((await fields(map({ annotations, labels: instance('release') }), map()))[0].from, 'release');
  assert.is((await fields(map({ labels: instance('a') }), map({ labels: instance('b') })))[0].to, 'b');
});

const skips = async (...args) => (await diff(...args)).skipped.map((it) => it.reason).join();

test('says when removals cannot be seen, unless there is nothing to remove', async () => {
  const labels = { team: 'a' };
  assert.match(await skips([named(map())], [named(map({ labels }))], true), '--show-managed-fields');
  assert.is(await skips([named(map({ labels }))], [named(map({ labels }))], true), '');
  const damaged = named(map({ labels, annotations: { [LAST_APPLIED]: '{' } }));
  assert.match(await skips([named(map())], [damaged]), 'last-applied');
});

test('says when kubectl may mix up items that share a key', async () => {
  const tcp = { containerPort: 53 };
  const [one, both] = [running({ ports: [tcp] }), running({ ports: [tcp, { ...tcp, protocol: 'UDP' }] })];
  assert.match(await skips([named(both)], [applied(one)]), 'containers[0].ports share a key');
  assert.is(await skips([named(both)], [applied(one)], true), '');
  assert.is(await skips([named(both)], [applied(both)]), '');
});

test('says when the live object was read in another version', async () => {
  const scaler = (version, maxReplicas) => named(object(version, 'HorizontalPodAutoscaler', { spec: { maxReplicas } }));
  assert.match(await skips([scaler('autoscaling/v1', 3)], [scaler('autoscaling/v2', 2)]), 'read as autoscaling/v2');
});

test('marks the addresses and ports that the server will allocate', async () => {
  const allocated = async (before, after) =>
    (await fields(service(before), service(after)))
      .filter(({ to }) => to === '(allocated)')
      .map(({ pointer }) => pointer);
  const [nodePort, balancer] = ['/spec/ports/0/nodePort', { type: 'LoadBalancer' }];
  assert.equal(await allocated({}, balancer), [nodePort]);
  assert.equal(await allocated({}, { ...balancer, allocateLoadBalancerNodePorts: false }), []);
  assert.equal(await allocated(balancer, { ...balancer, externalTrafficPolicy: 'Local' }), [
    '/spec/healthCheckNodePort',
  ]);
  assert.equal(await allocated({ type: 'ExternalName' }, { type: 'NodePort' }), ['/spec/clusterIP', nodePort]);
  assert.equal(await allocated({ type: 'NodePort' }, balancer), []);
});

test('leaves its inputs as they were', async () => {
  const inputs = [
    [named(service())],
    [applied(service({ type: 'NodePort', ports: [{ port: 80, nodePort: 30_000 }] }))],
  ];
  const original = structuredClone(inputs);
  for (const serverSide of [false, true]) await diff(...inputs, serverSide);
  assert.equal(inputs, original);
});

test.run();
