// Named scenarios, and a short run of `npm run differential:diff`.
import * as assert from 'uvu/assert';
import { loadCorpus } from '../../scripts/differential/corpus.ts';
import { content, describeMisses, judge, summarize } from '../../scripts/differential/sync/judge.ts';
import { inventPlans } from '../../scripts/differential/sync/plans.ts';
import { play } from '../../scripts/differential/sync/play.ts';
import { collectionOf, installCrds } from '../../scripts/differential/verdicts.ts';
import { diffObjects } from '../../scripts/lib/evaluate.ts';
import { normalForm } from '../../src/schema/normal/normal-form.ts';
import { fromPointer, valueAt } from '../../src/util/field-path.ts';
import { isObject } from '../../src/util/json.ts';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';
import { sparseObjects, widget, widgetCrd } from '../support/sparse-objects.js';
import { scenarios } from '../support/sync-scenarios.js';
import { allowed, byMethod, refused } from '../support/transition-scenarios.js';

const corpus = loadCorpus();
const catalog = corpus.catalog.withCrds([widgetCrd]);
const kindOf = (object) => catalog.find(object.apiVersion, object.kind);

function plansFor(named, firstBy, secondBy) {
  return Object.entries(named).map(([title, { first, second, drift, status }]) => {
    const type = kindOf(first).custom ? 'merge' : 'strategic-merge';
    const patch = status ? { type, body: { status }, subresource: 'status' } : drift && { type, body: drift };
    return { title, first, firstBy, drift: patch, second, secondBy };
  });
}

const inBothModes = (named) => ['client', 'server'].flatMap((mode) => plansFor(named, mode, mode));

async function judged(cluster, plans, prefix) {
  const played = await play(cluster, catalog, plans, prefix);
  return Promise.all(played.map((it) => judge(it, catalog)));
}

/** Fails unless every plan is played and predicted without a doubt. Gives the titles of those that were refused. */
async function refusedAmong(cluster, plans, prefix) {
  const judgements = await judged(cluster, plans, prefix);
  assert.equal(describeMisses(judgements), []);
  assert.is(judgements.length, plans.length);
  assert.equal(
    judgements.filter(({ doubted, verdict }) => doubted || verdict === 'cluster state'),
    [],
  );
  return judgements.filter(({ verdict }) => verdict === 'rejected').map(({ title }) => title);
}

async function send(cluster, ...request) {
  const { status, body } = await cluster.request(...request);
  assert.ok(status < 300, body.message);
  return body;
}

/** Each scalar's JSON Pointer and value. */
function leaves(value, pointer = '') {
  if (!isObject(value) && !Array.isArray(value)) return [[pointer, value]];
  return Object.entries(value).flatMap(([key, it]) => leaves(it, `${pointer}/${key.replaceAll('/', '~1')}`));
}

const test = clusterSuite('predicted applies', async (cluster) => {
  await installCrds(cluster, corpus);
  await cluster.installCrds([`${scratch({ 'crd.json': widgetCrd })}/crd.json`]);
  const metadata = { name: 'growing' };
  await send(cluster, 'POST', '/apis/storage.k8s.io/v1/storageclasses', {
    metadata,
    provisioner: 'a',
    allowVolumeExpansion: true,
  });
});

test('merges are predicted in both modes', async ({ cluster }) => {
  assert.equal(await refusedAmong(cluster, inBothModes(scenarios), 'merge'), []);
});

test('a switch to server-side apply is refused where old and new fields clash', async ({ cluster }) => {
  assert.equal(await refusedAmong(cluster, plansFor(scenarios, 'client', 'server'), 'switch'), [
    'same-level (client, server)',
    'volume-swapped (client, server)',
    'port-renumbered (client, server)',
  ]);
});

test('forbidden transitions are rejected', async ({ cluster }) => {
  const plans = inBothModes(refused);
  const titles = plans.map(({ title, firstBy }) => `${title} (${firstBy}, ${firstBy})`);
  assert.equal(await refusedAmong(cluster, plans, 'refused'), titles);
});

test('the exceptions to them are not', async ({ cluster }) => {
  assert.equal(await refusedAmong(cluster, inBothModes(allowed), 'allowed'), []);
});

test('some writes are refused only for how they are sent', async ({ cluster }) => {
  assert.equal(await refusedAmong(cluster, inBothModes(byMethod), 'method'), [
    'too-large-to-copy (client, client)',
    'too-large-once-escaped (client, client)',
    'widget-map-emptied (server, server)',
    'widget-null (server, server)',
  ]);
});

test('invented edits of the corpus are predicted', async ({ cluster }) => {
  const judgements = await judged(cluster, await inventPlans(cluster, corpus, 1, 150), 'edit');
  const count = (verdict) => judgements.filter((it) => it.verdict === verdict).length;
  assert.ok(count('unchanged') > 5 && count('update') > 50 && count('rejected') > 20, summarize(judgements));
  assert.equal(describeMisses(judgements.filter(({ doubted }) => !doubted)), []);
});

/** What the server allocates or admission adds, which no normal form can know. */
const NOT_FROM_THE_MANIFEST =
  /clusterIP|ipFamil|odePort|finalizers|controller-uid|job-name|tolerations\/[12]|^\/spec\/(priority|preemptionPolicy)$/;
const isZero = (value) => !value || value === '0';

for (const [name, sparse] of Object.entries({ ...sparseObjects, widget: widget({ ports: [{ name: 'a', odd: 1 }] }) })) {
  test(`the normal form of a sparse ${name} is what the server stores`, async ({ cluster }) => {
    const manifest = { ...sparse, metadata: { ...sparse.metadata, name } };
    const stored = content(
      await send(cluster, 'POST', `${collectionOf(manifest, kindOf(manifest))}?dryRun=All`, manifest),
    );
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
  const live = await send(cluster, 'GET', `${collectionOf(widgetCrd, kindOf(widgetCrd))}/${widgetCrd.metadata.name}`);
  for (const serverSide of [false, true]) {
    assert.equal((await diffObjects([widgetCrd], [live], { catalog, serverSide })).changes[0].fields, []);
  }
});

test.run();
