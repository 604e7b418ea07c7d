// Changes to keelson's own files that leave every object as it is, and take a check away.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, branchOf, configMap, reasonsOf, remarksOf, reviewChange } from '../support/review.js';

const crd = (type, description) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'bots.a.test' },
  spec: {
    group: 'a.test',
    scope: 'Namespaced',
    names: { kind: 'Bot', plural: 'bots' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { size: { type, description } } } },
      },
    ],
  },
});
const app = (more) => ({
  'web/keelson.yaml': { version: 1, namespace: 'shop', components: { a: { manifests: ['./a'] } }, ...more },
});
const BOT = { 'web/a/bot.json': { apiVersion: 'a.test/v1', kind: 'Bot', metadata: { name: 'a' }, size: 1 } };
const WITH_CRD = { ...BOT, ...app({ crds: ['./crds'] }), 'web/crds/bot.json': crd('integer') };
const WITH_VALUES = {
  'template/values.yaml': 'size: 1',
  'template/a.yaml.hbs': configMap('a', '"{{values.size}}"'),
  ...app({ components: { a: { template: '../template' } } }),
  'sites/east.yaml': 'a: {size: 2}',
  'web.json': application('web', {
    path: 'web',
    plugin: { name: 'keelson', parameters: [{ name: 'values', array: ['../sites/east.yaml'] }] },
  }),
};

test('an object that loses its CRD is named, and one that never had one is not', async () => {
  assert.match(reasonsOf(await reviewChange(WITH_CRD, app())), 'no schema for a.test/v1');
  assert.match(reasonsOf(await reviewChange(WITH_CRD, { 'web/crds/bot.json': crd('intger') })), 'cannot be used');
  const edited = { ...app(), 'web/a/b.yaml': configMap('b') };
  assert.match(reasonsOf(await reviewChange(WITH_CRD, edited)), 'no schema for a.test/v1');
  assert.is(reasonsOf(await reviewChange({ ...BOT, ...app() }, app({ allowEmpty: true }))), '');
});

test('an upgrade to a version without schemas is named', async () => {
  const declared = (kubeVersion) => ({
    'keelson.repo.yaml': { version: 1, instances: { a: { kubeVersion, roots: [{ path: 'web/a' }] } } },
  });
  for (const at of [(kubeVersion) => app({ kubeVersion }), declared]) {
    const files = { 'web/a/a.yaml': configMap('a'), ...at('1.33') };
    assert.match(reasonsOf(await reviewChange(files, at('1.99'))), 'no schemas for Kubernetes 1.99');
    assert.is(reasonsOf(await reviewChange(files, at('1.34'))), '');
  }
});

test("a template's file that no app reads, and YAML beside the plugin's values, are not reviewed", async () => {
  const change = { 'sites/east.yml': 'a: {size: 3}', 'web/b.yaml.hbs': configMap('b') };
  const { unreviewed } = await reviewChange(WITH_VALUES, { ...change, 'tools/a.yaml.hbs': 'a: {{b}}' });
  assert.equal(
    unreviewed.map(({ file }) => file),
    Object.keys(change),
  );
});

test('the hook names the values that only an Application gives', async () => {
  const repo = branchOf({ ...WITH_VALUES, 'other.yaml': 'a: 1' });
  assert.match(
    await remarksOf(repo, 'validate', '--changed', 'sites/east.yaml', 'other.yaml'),
    /^skipped sites\/east.yaml: values that web.json gives to a plugin[^\n]*$/,
  );
});

test('apps validate says which of two different CRDs it used', async () => {
  const remarks = (type) => {
    const apps = ['one', 'two', 'web/a'].map((path, at) => [`${at}.json`, application(`app${at}`, { path })]);
    const files = {
      ...BOT,
      ...Object.fromEntries(apps),
      'one/a.json': crd(type, 'Older.'),
      'two/a.json': crd('integer'),
    };
    return remarksOf(branchOf(files), 'apps', 'validate');
  };
  assert.match(
    await remarks('string'),
    'Bot.a.test was checked against the CRD of app1, and not the other one of app0',
  );
  assert.not.match(await remarks('integer'), 'was checked against');
});

test('a CRD that an app installs outranks an older copy in --crds, with all its versions', async () => {
  const onlyV2 = crd('integer');
  onlyV2.spec.versions[0].name = 'v2';
  const unserved = crd('integer');
  unserved.spec.versions[0].served = false;
  const apps = { 'one.json': application('one', { path: 'one' }), 'web.json': application('web', { path: 'web/a' }) };
  const old = ['--crds', 'old/a.json'];
  for (const [installed, expected] of [
    [crd('string'), 'must be a string'],
    [onlyV2, 'does not serve a.test/v1'],
    [unserved, 'does not serve a.test/v1'],
  ]) {
    const repo = branchOf({ ...BOT, ...apps, 'one/a.json': installed, 'old/a.json': crd('integer') });
    assert.match(await remarksOf(repo, 'apps', 'validate', ...old), expected);
    assert.match(await remarksOf(repo, 'validate', 'one', 'web/a', ...old), expected);
  }
  const files = { ...apps, 'web/a/a.yaml': configMap('a'), 'one/a.json': crd('string'), 'old/a.json': crd('integer') };
  assert.is((await reviewChange(files, BOT, ...old)).code, 3);
});

test('a test file outside tests is named', async () => {
  const cases = '- name: a\n  expect: [{object: ConfigMap/a, field: data.key, equals: "1"}]\n';
  const repo = branchOf({ ...WITH_VALUES, 'template/tests/a.test.yaml': cases, 'template/spec/b.test.yaml': cases });
  assert.match(
    await remarksOf(repo, 'test', 'template'),
    'template/spec/b.test.yaml: it is not in a folder named tests',
  );
});

test("an app among another's manifests is named", async () => {
  const repo = branchOf({ ...app(), 'web/a/a.yaml': configMap('a'), 'web/a/b/keelson.yaml': 'version: 1' });
  assert.match(await remarksOf(repo, 'validate', '.'), "web/a/b/keelson.yaml: it lies in another app's folder");
});

test.run();
