import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diffObjects } from '../../../scripts/lib/evaluate.ts';
import { risksOfUpdate } from '../../../src/diff/risks/risks.ts';
import { describeStore, kineStore } from '../../../src/diff/risks/store.ts';
import { directionOf } from '../../../src/diff/risks/versions.ts';
import { LAST_APPLIED } from '../../../src/kube/last-applied.ts';
import { loadCatalog } from '../../../src/schema/catalog.ts';
import { TRACKING_ID } from '../../../src/sync/tracking.ts';

const DIGEST = `@sha256:${'a'.repeat(64)}`;
const GUARD = { 'keelson/no-downgrade': 'true' };

const object = (apiVersion, kind, metadata, rest) => ({
  apiVersion,
  kind,
  metadata: { name: 'x', ...metadata },
  ...rest,
});
const deployment = (containers, metadata) =>
  object('apps/v1', 'Deployment', metadata, { spec: { template: { spec: { containers } } } });
const labelled = (version, annotations) => ({ labels: { 'app.kubernetes.io/version': version }, annotations });
const server = (...args) => ({ name: 'api', image: 'registry.k8s.io/kube-apiserver:v1.34.1', args });
const statefulSet = (spec, metadata) =>
  object('apps/v1', 'StatefulSet', metadata, { spec: { volumeClaimTemplates: [{}], ...spec } });
const retention = (when) => ({ persistentVolumeClaimRetentionPolicy: { [when]: 'Delete' } });

const summary = ({ risk, blocks, allow }) => (blocks ? `${risk}!${allow.to ?? ''}` : risk);
const risks = (before, after, cause) =>
  risksOfUpdate({ before, after }, cause)
    .filter(({ risk }) => risk !== 'restart')
    .map(summary);

test('tags have an order only where they are versions', () => {
  const rising = [
    ['1.9', 'v1.10'],
    ['2.9.6', '2.9.6.1'],
    ['1.25-alpine', '1.26-bookworm'],
    ['1.25-alpine3.9', '1.25-alpine3.19'],
    ['3.0-beta2', '3.0-rc1'],
    ['1.0.0-rc.1', '1.0.0'],
    ['3.5.7-0', '3.5.7-1'],
    ['1.2.3-fedcba9', '1.2.4-0123abc'],
    ['1.2.3_b9', '1.2.4_b1'],
    ['20250131', '20250201'],
    ['16', '17'],
  ];
  for (const [a, b] of rising) assert.equal([directionOf(a, b), directionOf(b, a)], ['upgrade', 'downgrade'], a);
  const unordered = [
    ['v1.2', '1.2.0'],
    ['latest', '1.2'],
    ['1234567', '7654321'],
    ['abc1234', 'def5678'],
    ['1.2.3-1234567', '1.2.3-7654321'],
    ['1.25-alpine', '1.25'],
    ['1.25-alpine', '1.25-bookworm'],
    ['1.2.3+a', '1.2.3+b'],
  ];
  for (const [a, b] of unordered) assert.equal([directionOf(a, b), directionOf(b, a)], [undefined, undefined], a);
});

test('images are compared within one container and one repository', () => {
  const running = (images) => deployment(Object.entries(images).map(([name, image]) => ({ name, image })));
  const cases = [
    [{ a: 'hub:5000/a:2' }, { a: 'hub:5000/a:1' }, ['downgrade']],
    [{ a: 'hub:5000/a' }, { a: 'hub:5001/a' }, []],
    [{ a: 'nginx:1' }, { a: `docker.io/library/nginx:2${DIGEST}` }, ['upgrade']],
    [{ a: 'a:1' }, { a: `a${DIGEST}` }, []],
    [{ a: 'a:1' }, { a: 'b:2' }, []],
    [{ a: 'a:1', b: 'a:2' }, { b: 'a:2', a: 'a:1', c: 'a:3' }, []],
    [{ a: 'a:1', b: 'b:2' }, { a: 'a:2', b: 'b:1' }, ['upgrade', 'downgrade']],
  ];
  for (const [from, to, expected] of cases) assert.equal(risks(running(from), running(to)), expected, to.a);
});

test('only a fall of the label blocks, under a guard on either side', () => {
  const at = (version, annotations, tag = 1) =>
    deployment([{ name: 'a', image: `a:${tag}` }], labelled(version, annotations));
  assert.equal(risks(at('2'), at('1')), ['downgrade']);
  assert.equal(risks(at('2', GUARD), at('1')), ['downgrade!1']);
  assert.equal(risks(at('2'), at('1', GUARD)), ['downgrade!1']);
  assert.equal(risks(at('1', GUARD), at('2', GUARD)), ['upgrade']);
  assert.equal(risks(at('1', GUARD, 2), at('1', GUARD, 1)), ['downgrade']);
});

test('an API server may go only to the next minor version, however it is started', () => {
  const skew = (container, from, to, image = (tag) => `example.com/k8s:${tag}`) => {
    const at = (version) => deployment([{ name: 'a', image: image(version), ...container }], labelled(version));
    return risks(at(from), at(to)).filter((it) => it.startsWith('version-skew'));
  };
  const direct = { command: ['/usr/local/bin/kube-apiserver'] };
  const blocked = ['version-skew!v1.34.0'];
  assert.equal(skew(direct, 'v1.33.9', 'v1.34.0'), []);
  assert.equal(skew(direct, 'v1.34.9', 'v1.34.0'), []);
  assert.equal(skew(direct, 'v1.32.9', 'v1.34.0'), blocked);
  assert.equal(skew(direct, 'v1.35.0', 'v1.34.0'), blocked);
  assert.equal(
    skew(direct, 'v1.35.0', 'v1.34.0', () => `k8s${DIGEST}`),
    blocked,
  );
  assert.equal(
    skew({}, 'v1.35.0', 'v1.34.0', (tag) => `k8s/kube-apiserver-amd64:${tag}`),
    blocked,
  );
  assert.equal(
    skew({ command: ['sh', '-c', 'exec kube-apiserver \\\n --etcd-servers=a'] }, '1.32', 'v1.34.0'),
    blocked,
  );
  assert.equal(skew({ command: ['wait-for', 'kube-apiserver'] }, 'v1.32.0', 'v1.34.0'), []);
});

test('data moves when a resource is served from another store', () => {
  const [A, B] = ['--etcd-servers=https://a:1,https://b:1', '--etcd-servers=https://c:1'];
  const events = (urls) => `--etcd-servers-overrides=/events#${urls}`;
  const cases = [
    [[A], ['--etcd-servers', 'https://b:1,https://c:1'], []],
    [[A], ['--etcd-servers=http://a:1'], []],
    [[A], [B], ['etcd://c:1']],
    [[A], [A, '--etcd-prefix=/registry/'], []],
    [[A], [A, '--etcd-prefix=/blue'], ['prefix=/blue']],
    [[A], [A, events('https://e:1')], ['/events=etcd://e:1']],
    [[A], [A, events('https://a:1')], []],
    [[A, events('https://e:1')], [A], ['/events=etcd://a:1,b:1']],
    [[A, events('https://e:1')], [A, events('https://f:1')], ['/events=etcd://f:1']],
    [[A, events('https://e:1')], [A, events('https://f:1;https://e:1')], []],
    [[A, '--etcd-servers-overrides=/*#e:1'], [A, '--etcd-servers-overrides=/*#e:1,/pods#e:1'], []],
    [[A], [A, '--service-cluster-ip-range=10.0.0.1/24'], []],
    [[A], [A, '--service-cluster-ip-range=10.96.0.0/16'], ['services=10.96.0.0/16']],
  ];
  for (const [from, to, ends] of cases) {
    const expected = ends.map((end) => `data-loss!${end}`);
    assert.equal(risks(deployment([server(...from)]), deployment([server(...to)])), expected, to.join(' '));
  }
});

test('a store is seen through a variable, and through kine', () => {
  const stated = (value) => deployment([{ ...server('--etcd-servers=$(URL)'), env: [{ name: 'URL', value }] }]);
  assert.equal(risks(stated('https://a:1'), stated('https://b:1')), ['data-loss!etcd://b:1']);
  const kine = (value) => deployment([{ name: 'k', image: 'rancher/kine', env: [{ name: 'KINE_ENDPOINT', value }] }]);
  assert.equal(risks(kine('postgres://a:old@db/x'), kine('postgresql://b:new@db/x?sslmode=require')), []);
  assert.equal(risks(kine('postgres://db/x'), kine('postgres://db/y')), ['data-loss!postgres://db/y']);
});

test("no part of a kine endpoint's credentials is kept", () => {
  for (const password of [
    'hunter2',
    'hun@ter2',
    'hun/ter2',
    'hun?ter=2',
    'h@un?ter=2',
    'hun&key=ter2',
    '$(PASSWORD)',
  ]) {
    const described = (endpoint) => describeStore(kineStore(endpoint.replace('%', () => password)));
    assert.is(described('mysql://root:%@tcp(db:3306)/blue?tls=true'), 'mysql://db:3306/blue');
    assert.is(described('nats://root:%@db:4222?noEmbed&bucket=blue'), 'nats://db:4222?bucket=blue');
    assert.is(described('postgres://db:5432/blue?user=root&password=%'), 'postgres://db:5432/blue');
    assert.is(described('postgres://root@[::1]:5432/blue?password=%'), 'postgres://[::1]:5432/blue');
  }
});

test('fewer pods lose data only where the retention policy deletes claims', () => {
  const at = (replicas, spec = retention('whenScaled')) => statefulSet({ replicas, ...spec });
  assert.equal(risks(at(3), at(2)), ['data-loss!replicas=2']);
  assert.equal(risks(at(3), at(3, { ...retention('whenScaled'), ordinals: { start: 1 } })), [
    'data-loss!replicas=3,start=1',
  ]);
  assert.equal(risks(at(2), at(3)), []);
  assert.equal(risks(at(3), at(2, retention('whenDeleted'))), []);
  assert.equal(risks(at(3), at(2, { ...retention('whenScaled'), volumeClaimTemplates: [] })), []);
});

test('a claim that is deleted and created again loses its data', () => {
  const claim = object('v1', 'PersistentVolumeClaim');
  assert.equal(risks(claim, claim, 'it is forced'), ['recreate', 'data-loss!']);
  assert.equal(risks(claim, claim), []);
});

const tracking = { app: 'shop', method: 'annotation', labelKey: 'app.kubernetes.io/instance' };
const diff = (desired, live, options = { tracking }) =>
  diffObjects(desired, live, { catalog: loadCatalog('1.34'), serverSide: false, ...options });
const tracked = (it, app = 'shop') => {
  const id = `${app}:${it.apiVersion.replace(/\/?v1$/, '')}/${it.kind}:ns/x`;
  return { ...it, metadata: { ...it.metadata, annotations: { ...it.metadata.annotations, [TRACKING_ID]: id } } };
};

test('what a pruned object takes with it', async () => {
  const deleting = statefulSet(retention('whenDeleted'));
  const metadataOnly = (annotations) => object('apps/v1', 'StatefulSet', { annotations });
  const cases = [
    [object('v1', 'Namespace'), ['data-loss']],
    [object('v1', 'PersistentVolume'), ['data-loss']],
    [object('v1', 'PersistentVolumeClaim'), ['data-loss']],
    [object('v1', 'PersistentVolumeClaim', { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } }), []],
    [object('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), ['data-loss']],
    [object('example.com/v1', 'Namespace'), []],
    [deleting, ['data-loss']],
    [statefulSet(), []],
    [metadataOnly({ [LAST_APPLIED]: JSON.stringify(deleting) }), ['data-loss']],
    [metadataOnly(), [], 1],
  ];
  for (const [live, expected, skips = 0] of cases) {
    const { changes, skipped } = await diff([], [tracked(live)]);
    assert.equal([changes[0].risks, skipped.length], [expected, skips], JSON.stringify(live));
  }
});

test('an object that the app does not track is adopted, changed or not', async () => {
  const map = object('v1', 'ConfigMap', { namespace: 'ns' });
  const changeTo = async (desired, live, options) => (await diff([desired], [live], options)).changes[0];
  const { action, risks: found } = await changeTo(map, map);
  assert.equal([action, found], ['unchanged', ['adopt']]);
  assert.match((await changeTo(map, tracked(map, 'blog'))).riskDetails[0].message, 'for the app blog');
  assert.equal((await changeTo(map, tracked(map))).risks, []);
  assert.equal((await changeTo(map, map, {})).risks, []);
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
  assert.equal((await changeTo(crd, crd)).risks, []);
});

test('a change to the pod template restarts, unless the kind does not roll', () => {
  const restarts = (kind, apiVersion, spec) => {
    const before = { ...deployment([{ name: 'a' }]), kind, apiVersion };
    return risksOfUpdate({ before, after: { ...before, spec: { ...before.spec, ...spec } } }).map(summary);
  };
  assert.equal(restarts('DaemonSet', 'apps/v1', { template: {} }), ['restart']);
  assert.equal(restarts('Deployment', 'apps/v1', { replicas: 2 }), []);
  assert.equal(restarts('ReplicaSet', 'apps/v1', { template: {} }), []);
});

test.run();
