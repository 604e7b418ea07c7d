import * as assert from 'uvu/assert';
import { diffObjects } from '../../src/diff/diff.ts';
import { predict } from '../../src/diff/predict.ts';
import { fromPointer, valueAt } from '../../src/manifest/field-path.ts';
import { isEqual, isObject } from '../../src/manifest/json.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { normalForm } from '../../src/schema/normal/normal-form.ts';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';
import { sparseObjects, widget, widgetCrd } from '../support/sparse-objects.js';
import { scenarios } from '../support/sync-scenarios.js';

const catalog = loadCatalog('1.34').withCrds([widgetCrd]);
const kindOf = (object) => catalog.find(object.apiVersion, object.kind);
const FLAGS = { client: [], server: ['--server-side', '--force-conflicts', '--field-manager=argocd-controller'] };
/** How the first manifest is applied, and how the second is. */
const MODES = [
  ['client', 'client'],
  ['server', 'server'],
  ['client', 'server'],
];

/** The first server-side apply happens before the handover of fields, so here it leaves old and new side by side. */
const REFUSED_AT_HANDOVER = ['volume-swapped', 'port-renumbered'];

function scenariosFor([firstMode, secondMode]) {
  const all = Object.entries(scenarios);
  if (firstMode === secondMode) return all;
  return all.filter(([name]) => !name.startsWith('same-') && !REFUSED_AT_HANDOVER.includes(name));
}

function placed(object, name, namespace) {
  const place = kindOf(object).namespaced ? { name, namespace } : { name: `${name}-${namespace}` };
  return { ...object, metadata: { ...object.metadata, ...place } };
}

function collectionOf(object) {
  const { apiVersion, plural, namespaced } = kindOf(object);
  const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return `${base}${namespaced ? `/namespaces/${object.metadata.namespace}` : ''}/${plural}`;
}

const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

async function send(cluster, ...request) {
  const { status, body } = await cluster.request(...request);
  assert.ok(status < 300, body.message);
  return body;
}

/** Plays every scenario in a namespace of its own mode, and gives each one's object before and after the second apply. */
async function play(cluster, [firstMode, secondMode]) {
  const namespace = `${firstMode}-${secondMode}`;
  await send(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const runs = scenariosFor([firstMode, secondMode]).map(([name, { first, second, drift }]) => ({
    name,
    drift,
    first: placed(first, name, namespace),
    desired: placed(second, name, namespace),
  }));
  const applyAll = (which, mode) =>
    cluster.apply(
      runs.map((run) => run[which]),
      ['--validate=false', ...FLAGS[mode]],
    );
  applyAll('first', firstMode);
  for (const run of runs) {
    const headers = { 'content-type': `application/${kindOf(run.first).custom ? '' : 'strategic-'}merge-patch+json` };
    run.live = await send(cluster, 'PATCH', `${pathOf(run.first)}?fieldManager=other`, run.drift ?? {}, headers);
  }
  applyAll('desired', secondMode);
  for (const run of runs) run.stored = await send(cluster, 'GET', pathOf(run.first));
  return new Map(runs.map((run) => [run.name, run]));
}

/** An object without what every write may change. It owes nothing to the code under test. */
function content({ status: _status, metadata: { labels, annotations, finalizers }, ...rest }) {
  const written = Object.entries(annotations ?? {}).filter(([key]) => !/last-applied|template.generation/.test(key));
  return { ...rest, metadata: { labels, finalizers, annotations: Object.fromEntries(written) } };
}

/** Each scalar's JSON Pointer and value. */
function leaves(value, pointer = '') {
  if (!isObject(value) && !Array.isArray(value)) return [[pointer, value]];
  return Object.entries(value).flatMap(([key, it]) => leaves(it, `${pointer}/${key.replaceAll('/', '~1')}`));
}

const test = clusterSuite('predicted applies', async (cluster) => {
  await cluster.installCrds([`${scratch({ 'crd.json': widgetCrd })}/crd.json`]);
  const played = new Map();
  for (const modes of MODES) played.set(modes, await play(cluster, modes));
  return { played };
});

for (const modes of MODES) {
  for (const [name] of scenariosFor(modes)) {
    test(`${name}, applied ${modes.join('-side and then ')}-side`, async ({ played }) => {
      const { desired, live, stored } = played.get(modes).get(name);
      const [kind, serverSide] = [kindOf(desired), modes[1] === 'server'];
      assert.equal(content(predict(desired, live, kind, serverSide).after), content(normalForm(stored, kind)));

      const { changes, skipped } = await diffObjects([desired], [live], { catalog, serverSide });
      assert.is(changes[0].action, isEqual(content(live), content(stored)) ? 'unchanged' : 'update');
      assert.equal(skipped, []);
    });
  }
}

/** What the server allocates or admission adds, which no normal form can know. */
const NOT_FROM_THE_MANIFEST =
  /clusterIP|ipFamil|odePort|finalizers|controller-uid|job-name|tolerations\/[12]|^\/spec\/(priority|preemptionPolicy)$/;
const isZero = (value) => !value || value === '0';

for (const [name, sparse] of Object.entries({ ...sparseObjects, widget: widget({ ports: [{ name: 'a', odd: 1 }] }) })) {
  test(`the normal form of a sparse ${name} is what the server stores`, async ({ cluster }) => {
    const manifest = placed(sparse, name, 'default');
    const stored = content(await send(cluster, 'POST', `${collectionOf(manifest)}?dryRun=All`, manifest));
    const normal = content(normalForm(manifest, kindOf(manifest)));
    const missingFrom = (object, [pointer, value]) =>
      value !== undefined && valueAt(object, fromPointer(pointer, object)) !== value;
    // A claim template's type and status are left out of the normal form.
    const isExpected = ([pointer, value]) =>
      !isZero(value) && !NOT_FROM_THE_MANIFEST.test(pointer) && !/Templates\/0\/(apiVersion|kind|status)/.test(pointer);

    assert.equal(
      leaves(normal).filter((leaf) => missingFrom(stored, leaf)),
      [],
    );
    assert.equal(
      leaves(stored).filter((leaf) => isExpected(leaf) && missingFrom(normal, leaf)),
      [],
    );
  });
}

test('a CRD is unchanged by its own manifest, zeros in nested schemas and all', async ({ cluster }) => {
  const live = await send(cluster, 'GET', pathOf(widgetCrd));
  for (const serverSide of [false, true]) {
    assert.equal((await diffObjects([widgetCrd], [live], { catalog, serverSide })).changes[0].fields, []);
  }
});

test.run();
