import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, branchOf, configMap, remarksOf, reviewChange, reviewOf } from '../support/review.js';

const FILES = { 'argo/web.yaml': application('web', { path: 'web' }), 'web/a.yaml': configMap('a') };
const named = ({ unreviewed }) => unreviewed.map(({ file }) => file);

for (const content of [
  '',
  'null\n',
  '\0'.repeat(40),
  '404: Not Found',
  'Error: INSTALLATION FAILED: no such chart\n',
]) {
  test(`a file that holds ${JSON.stringify(content.slice(0, 16))} is named where a manifest is expected`, async () => {
    const change = { 'argo/new.yaml': content, 'old/a.yaml': content, 'docs/a.yaml': content, 'argo/.a.yaml': content };
    const review = await reviewChange({ ...FILES, 'old/a.yaml': configMap('a') }, change);
    assert.equal(named(review), ['argo/new.yaml', 'old/a.yaml']);
    assert.match(review.unreviewed[0].reason, 'is empty, or holds');
  });
}

test('it is named in a hidden folder of Applications', async () => {
  const files = { '.argocd/web.yaml': FILES['argo/web.yaml'], 'web/a.yaml': configMap('a') };
  assert.equal(named(await reviewChange(files, { '.argocd/db.yaml': '404: Not Found' })), ['.argocd/db.yaml']);
});

test('it is named where each Application has a folder', async () => {
  const files = { 'argo/web/app.yaml': FILES['argo/web.yaml'], 'web/a.yaml': configMap('a') };
  const change = { 'argo/db/app.yaml': '404: Not Found', 'argo/db/notes.yaml': '' };
  assert.equal(named(await reviewChange(files, change)), ['argo/db/app.yaml']);
  assert.match(await remarksOf(branchOf({ ...files, ...change }), 'apps', 'list'), /^skipped argo\/db\/app\.yaml: .*$/);
});

test('a file whose name is not UTF-8 is reviewed', async () => {
  const repo = branchOf(FILES);
  writeFileSync(Buffer.from(join(repo.path, 'web/caf\xe9.yaml'), 'latin1'), configMap('b'));
  repo.commit();
  assert.equal((await reviewOf(repo)).summary, ['web: create ConfigMap/b']);
});

for (const [slip, edit] of Object.entries({
  kind: (it) => ({ ...it, kind: 'Aplication' }),
  group: (it) => ({ ...it, apiVersion: 'argoproj.com/v1alpha1' }),
  head: ({ spec }) => ({ spec }),
  case: ({ apiVersion, kind, metadata, spec }) => ({
    ApiVersion: apiVersion,
    Kind: kind,
    Metadata: metadata,
    Spec: spec,
  }),
  name: (it) => ({ ...it, metadata: { name: 2048 } }),
  'empty name': (it) => ({ ...it, metadata: { name: null } }),
})) {
  test(`an Application with a wrong ${slip} fails the review, also below a declared root`, async () => {
    const declared = { 'keelson.repo.yaml': { version: 1, instances: { prod: { roots: [{ path: 'argo' }] } } } };
    const files = { ...FILES, 'argo/db.yaml': application('db', { path: 'web' }, { destination: { name: 'b' } }) };
    for (const base of [files, { ...files, ...declared }]) {
      const { code, summary } = await reviewChange(base, { 'argo/web.yaml': edit(FILES['argo/web.yaml']) });
      assert.equal([code, summary.includes('argo/web.yaml: error')], [2, true]);
    }
  });
}

test('an empty file that is deleted is not named, nor is a new one of comments', async () => {
  const repo = branchOf({ ...FILES, 'argo/empty.yaml': '' });
  rmSync(join(repo.path, 'argo/empty.yaml'));
  repo.write({ 'argo/later.yaml': '# to come\n' });
  assert.equal(named(await reviewOf(repo)), []);
});

for (const directory of [{}, { recurse: true }]) {
  test(`a manifest with a misspelt extension is named in a directory with ${JSON.stringify(directory)}`, async () => {
    const files = { ...FILES, 'argo/web.yaml': application('web', { path: 'web', directory }) };
    const change = Object.fromEntries(['yamll', 'ymal', 'yaml.off', 'md'].map((it) => [`web/b.${it}`, configMap('b')]));
    const review = await reviewChange(files, { ...change, 'web/pom.xml': '<project/>' });
    assert.equal(named(review), ['web/b.yamll', 'web/b.ymal']);
    assert.match(review.unreviewed[0].reason, 'did you mean .yaml?');
  });
}

test('it is not named where a kustomization lists it', async () => {
  const change = { 'web/kustomization.yaml': 'resources: [a.yaml, b.yamll]', 'web/b.yamll': configMap('b') };
  assert.equal(named(await reviewChange(FILES, change)), []);
});

test.run();
