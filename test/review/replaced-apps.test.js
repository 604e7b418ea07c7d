// Changes that have Argo CD delete an Application, although the head still has one of its name.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, configMap, reasonsOf, reviewChange } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const finalizers = ['resources-finalizer.argocd.argoproj.io'];

function app(name, path, metadata, more) {
  const written = application(name, { path }, { syncPolicy: { automated: { prune: true } }, ...more });
  return { ...written, metadata: { ...written.metadata, finalizers, ...metadata } };
}

function set(name, more) {
  const { spec, ...rest } = app(name, 'db', { finalizers: undefined }, more);
  const template = { metadata: { name: 'db' }, spec };
  return { ...rest, kind: 'ApplicationSet', spec: { generators: [{ list: { elements: [{ a: 'b' }] } }], template } };
}

const claim = (annotations) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data', annotations },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
const protectedBy = (option) => claim({ 'argocd.argoproj.io/sync-options': option });

const FILES = {
  'keelson.repo.yaml': { version: 1, instances: { a: { roots: [{ path: 'root' }] } } },
  'root/parent.json': app('parent', 'parent'),
  'parent/a.yaml': configMap('a'),
  'db/claim.json': claim(),
  'db/a.yaml': configMap('db'),
  'web/a.yaml': configMap('web'),
};
const WITH_SET = { 'parent/set.json': set('a') };
const WITH_APP = { 'parent/db.json': app('db', 'db') };
const ELSEWHERE = { destination: { name: 'east', namespace: 'shop' } };

async function losesClaim(base, change, ...flags) {
  const { apps } = await reviewChange({ ...FILES, ...base }, change, ...flags);
  assert.ok(apps.length > 0 && apps.every(({ error }) => !error));
  return apps.flatMap(({ changes }) => changes).some((it) => it.name === 'data' && it.risks.includes('data-loss'));
}

test('a set that leaves its parent takes its apps along, unless the parent leaves it', async () => {
  assert.ok(await losesClaim(WITH_SET, { 'parent/set.json': null, 'root/set.json': set('a') }));
  const kept = set('a');
  kept.metadata.annotations = { 'argocd.argoproj.io/sync-options': 'Prune=false' };
  assert.not(await losesClaim({ 'parent/set.json': kept }, { 'parent/set.json': null, 'root/set.json': kept }));
});

test('a set that moves between parents is judged, and not skipped', async () => {
  const files = { ...FILES, ...WITH_SET, 'root/web.json': app('web', 'web') };
  const { code, skipped } = await reviewChange(files, { 'parent/set.json': null, 'web/set.json': set('a') });
  assert.equal([code, skipped], [3, []]);
});

test('a move to another cluster loses data only if the set is renamed too', async () => {
  assert.ok(await losesClaim(WITH_SET, { 'parent/set.json': set('b', ELSEWHERE) }));
  assert.not(await losesClaim(WITH_SET, { 'parent/set.json': set('a', ELSEWHERE) }));
});

test("Prune=false does not save what a renamed set's app drops", async () => {
  const base = { ...WITH_SET, 'db/claim.json': protectedBy('Prune=false') };
  assert.ok(await losesClaim(base, { 'parent/set.json': set('b'), 'db/claim.json': null }));
  assert.not(await losesClaim(base, { 'db/claim.json': null }));
  const both = { ...WITH_SET, 'db/claim.json': protectedBy('Prune=false,Delete=false') };
  assert.not(await losesClaim(both, { 'parent/set.json': set('b'), 'db/claim.json': null }));
});

test('of two copies of an Application, the last decides', async () => {
  assert.ok(await losesClaim(WITH_APP, { 'parent/web.json': app('db', 'web') }));
  assert.not(await losesClaim(WITH_APP, { 'parent/copy.json': app('db', 'web') }));
  const twice = { ...FILES, ...WITH_APP, 'parent/web.json': app('db', 'web') };
  const { unreviewed } = await reviewChange(twice, { 'db/claim.json': null });
  assert.match(unreviewed[0].reason, 'only apps that a later copy overrides read it');
  const byHand = { 'root/db.json': app('db', 'db'), 'root/web.json': app('db', 'web') };
  assert.ok(await losesClaim(byHand, { 'db/claim.json': null }));
});

test('an Application in another namespace is another Application', async () => {
  const within = (namespace) => ({
    'root/parent.json': app('parent', 'parent', { namespace: 'gitops' }),
    'parent/db.json': app('db', 'db', { namespace }),
  });
  assert.ok(await losesClaim(within('gitops'), within('team')));
});

test('a root that prunes its own Application puts all at risk, if that has the finalizer', async () => {
  const self = (metadata) => ({ ...WITH_APP, 'root/self.json': app('root', 'root', metadata) });
  assert.ok(await losesClaim(self(), { 'root/self.json': null }));
  assert.match((await reviewChange({ ...FILES, ...self() }, { 'root/self.json': null })).stdout, 'hangs in deletion');
  for (const metadata of [
    { finalizers: undefined },
    { annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false' } },
  ])
    assert.not(await losesClaim(self(metadata), { 'root/self.json': null }));
});

test('with live state, the finalizer in the cluster decides', async () => {
  const tracked = claim({ 'argocd.argoproj.io/tracking-id': 'db:/PersistentVolumeClaim:shop/data' });
  const dump = (metadata) => {
    const items = [app('db', 'db', metadata), { ...tracked, metadata: { ...tracked.metadata, namespace: 'shop' } }];
    return join(scratch({ 'live.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) }), 'live.json');
  };
  const bare = { finalizers: undefined };
  for (const [inGit, live, isLost] of [
    [bare, {}, true],
    [{}, { ...bare, uid: '1' }, false],
    [{}, bare, true],
    [bare, bare, false],
  ]) {
    const changes = {
      removed: { 'parent/db.json': null },
      renamed: { 'parent/db.json': app('store', 'db', inGit) },
      'taken over': { 'parent/db.json': null, 'parent/set.json': set('a') },
    };
    for (const [name, change] of Object.entries(changes)) {
      const base = { 'parent/db.json': app('db', 'db', inGit) };
      assert.is(await losesClaim(base, change, '--live', dump(live)), isLost, `${name}: ${JSON.stringify(live)}`);
    }
  }
});

test('a live Application that cannot be read is named', async () => {
  const report = await reviewChange({ ...FILES, ...WITH_APP }, { 'parent/db.json': null }, '--cluster');
  assert.match(reasonsOf(report), 'its live Application was not read, so the finalizers in git count');
});

test.run();
