// What a rejection says, and the cases that test/e2e/diff-prediction.test.js cannot play on one server.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diffObjects } from '../../scripts/lib/evaluate.ts';
import { LAST_APPLIED } from '../../src/kube/last-applied.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { object, widget, widgetCrd, workload } from '../support/sparse-objects.js';
import { allowed, byMethod, refused } from '../support/transition-scenarios.js';

const named = (it, annotations) => ({
  ...it,
  metadata: { name: 'web', ...it.metadata, annotations: { ...it.metadata.annotations, ...annotations } },
});
const applied = (it) => named(it, { [LAST_APPLIED]: JSON.stringify(it) });

function diff(desired, live, { version = '1.34', crds = [widgetCrd], ...options } = {}) {
  return diffObjects(desired, live, { catalog: loadCatalog(version).withCrds(crds), serverSide: false, ...options });
}

async function sync({ first, second, status }, { annotations, ...options } = {}) {
  const live = first ? [{ ...applied(first), ...(status && { status }) }] : [];
  return (await diff([named(second, annotations)], live, options)).changes[0];
}

test('names the field, the cause and the way out, and still shows the change', async () => {
  const { action, reason, hint, fields } = await sync(refused['stateful-set-claims']);
  assert.is(action, 'rejected');
  assert.is(reason, 'spec.volumeClaimTemplates[0].spec.resources.requests.storage: it is immutable');
  assert.match(hint, '--cascade=orphan');
  assert.equal(
    fields.map(({ from, to }) => [from, to]),
    [['1Gi', '2Gi']],
  );
  assert.is((await sync(refused['widget-engine'])).reason, 'spec.engine: engine is fixed');
});

test('one rejection hides no other object', async () => {
  const pairs = [refused['job-image'], allowed['pod-image'], refused['binding-role']];
  const { changes } = await diff(
    pairs.map((it) => named(it.second)),
    pairs.map((it) => applied(it.first)),
  );
  assert.equal(
    changes.map(({ action }) => action),
    ['rejected', 'update', 'rejected'],
  );
});

test('an object that is deleted and created again may change freely, but not one that is replaced', async () => {
  const withOptions = (options) =>
    sync(refused['job-image'], { annotations: { 'argocd.argoproj.io/sync-options': options } });
  assert.is((await withOptions('Force=true,Replace=true')).action, 'update');
  assert.is((await withOptions('Replace=true')).action, 'rejected');
});

test('never suggests deleting a claim, and leaves its growth to the StorageClass', async () => {
  assert.not.match((await sync(refused['claim-modes'])).hint, /Force|delete/);
  assert.match((await sync(allowed['claim-grown'])).notes[0], 'StorageClass growing has allowVolumeExpansion');
});

test('follows the version of the cluster', async () => {
  const since = { 'driver-pod-info': 30, 'stateful-set-history': 33, 'claim-growth-reduced': 32 };
  for (const [name, minor] of Object.entries(since)) {
    assert.is((await sync(allowed[name], { version: `1.${minor - 1}` })).action, 'rejected', name);
    assert.is((await sync(allowed[name], { version: `1.${minor}` })).action, 'update', name);
  }
});

test("quotes none of a Secret's values", async () => {
  const secret = (password) => object('v1', 'Secret', { immutable: true, stringData: { password } });
  const change = await sync({ first: secret('old-value'), second: secret('new-value') });
  assert.is(change.reason, 'data.password: the live object has immutable: true');
  assert.not.match(JSON.stringify(change), new RegExp(`-value|${btoa('old-value')}|${btoa('new-value')}`));
});

test('an invalid merge passes where its rule is lowered or skipped, or was broken before', async () => {
  const replicas = (count, rest) => workload('Deployment', {}, { replicas: count, ...rest });
  const scenario = { first: replicas(1), second: replicas('two') };
  assert.is((await sync(scenario)).action, 'rejected');
  assert.is((await sync(scenario, { levels: { 'wrong-type': 'warning' } })).action, 'update');
  assert.is((await sync(scenario, { annotations: { 'keelson/skip-rules': 'wrong-type' } })).action, 'update');
  const waiting = (count, minReadySeconds) => replicas(count, { minReadySeconds });
  assert.is((await sync({ first: waiting(1, -1), second: waiting(2, -1) })).action, 'update');
  assert.is((await sync({ first: waiting(1, -1), second: waiting(2, -2) })).action, 'rejected');
});

test('a custom resource may keep a wrong value since Kubernetes 1.30, but not get another', async () => {
  const first = widget({ engine: 1 });
  assert.is((await sync({ first, second: widget({ engine: 1, size: 7 }) })).action, 'update');
  assert.is((await sync({ first, second: widget({ engine: 1, size: 7 }) }, { version: '1.29' })).action, 'rejected');
  assert.is((await sync({ first, second: widget({ engine: 2 }) })).action, 'rejected');
});

test('an object too large to copy cannot be created client-side', async () => {
  const { second } = byMethod['too-large-to-copy'];
  assert.match((await sync({ second })).hint, 'ServerSideApply=true');
  assert.is((await sync({ second }, { serverSide: true })).action, 'create');
});

test('a partial object needs the rest to exist', async () => {
  const second = object('apps/v1', 'Deployment', { spec: { replicas: 2 } });
  const options = { annotations: { 'keelson/partial': 'true' }, serverSide: true };
  assert.match((await sync({ second }, options)).hint, 'the rest does not exist');
  const { changes } = await diff([named(second, options.annotations)], [named(workload('Deployment'))], options);
  assert.is(changes[0].action, 'update');
});

test('an established CRD keeps its scope and its stored versions', async () => {
  const status = { conditions: [{ type: 'Established', status: 'True' }], storedVersions: ['v1'] };
  const versions = [{ ...widgetCrd.spec.versions[0], name: 'v2' }];
  const second = { ...widgetCrd, spec: { ...widgetCrd.spec, scope: 'Cluster', versions } };
  const { reason } = await sync({ first: widgetCrd, second, status });
  assert.is(reason, 'spec.scope: it is immutable; spec.versions: objects may still be stored as v1');
});

test('a field behind a feature gate is left out, unless the live object shows the gate to be on', async () => {
  const stopping = (lifecycle) =>
    workload('Deployment', { os: { name: 'linux' }, containers: [{ name: 'api', image: 'api:1', lifecycle }] });
  const desired = [named(stopping({ stopSignal: 'SIGINT' }))];
  const dropped = await diff(desired, [applied(stopping({}))]);
  assert.is(dropped.changes[0].action, 'unchanged');
  assert.match(dropped.skipped[0].reason, 'lifecycle.stopSignal is left out');
  assert.is((await diff(desired, [applied(stopping({ stopSignal: 'SIGHUP' }))])).changes[0].fields[0].to, 'SIGINT');
});

test.run();
