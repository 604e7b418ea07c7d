// Changes that reach an app whose files do not spell out what they change.
import * as assert from 'uvu/assert';
import { blockers, deployment, enforcing, namespace, PRIVILEGED } from '../support/admission.js';
import { suiteNeeding } from '../support/binaries.js';
import { application, reasonsOf, reviewChange } from '../support/review.js';

const test = suiteNeeding('computed names', 'helm', 'jsonnet');

const APPS = {
  'platform.json': application(
    'platform',
    { path: 'platform' },
    { destination: { name: 'in-cluster', namespace: 'a' } },
  ),
  'web.json': application('web', { path: 'web' }, { destination: { name: 'in-cluster', namespace: 'b' } }),
};
const chart = (template, values = '{}') => ({
  'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'web/values.yaml': values,
  'web/templates/a.yaml': template,
});

const schema = { openAPIV3Schema: { type: 'object' } };
const crd = (served, scope = 'Namespaced', annotations = {}) => ({
  'platform/crd.json': {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'bots.a.test', annotations },
    spec: {
      group: 'a.test',
      scope,
      names: { kind: 'Bot', plural: 'bots' },
      versions: [
        { name: 'v1', served, storage: false, schema },
        { name: 'v2', served: true, storage: true, schema },
      ],
    },
  },
});

test('a version ends only if its CRD is written, and a resource that leaves it in time does not change', async () => {
  const bot = (version, folder) => ({
    [`${folder}/a.json`]: { apiVersion: `a.test/${version}`, kind: 'Bot', metadata: { name: 'a' } },
  });
  const moved = await reviewChange(
    { ...APPS, ...crd(true, 'Cluster'), ...bot('v1', 'web') },
    { ...crd(false, 'Cluster'), ...bot('v2', 'web') },
  );
  assert.equal([moved.summary.at(-1), moved.skipped], ['web: ', []]);
  const own = { 'platform.json': APPS['platform.json'], ...crd(true), ...bot('v1', 'platform') };
  assert.is((await reviewChange(own, crd(false))).code, 3);
  assert.is((await reviewChange(own, crd(false, 'Namespaced', { 'argocd.argoproj.io/hook': 'Skip' }))).code, 0);
});

test('a CRD reaches resources whose apiVersion is computed', async () => {
  for (const web of [
    chart('apiVersion: {{ .Values.api }}\nkind: Bot\nmetadata: {name: a}\n', 'api: a.test/v1'),
    { 'web/a.jsonnet': "local api = 'a.test/v1'; {apiVersion: api, kind: 'Bot', metadata: {name: 'a'}}" },
  ]) {
    const { summary } = await reviewChange({ ...APPS, ...crd(true), ...web }, crd(false));
    assert.is(summary.at(-1), 'web: rejected Bot/a');
  }
});

test("a Namespace's label reaches a chart that computes its name", async () => {
  const workload = deployment(PRIVILEGED);
  const within = (name) =>
    chart(JSON.stringify({ ...workload, metadata: { name: 'a', namespace: `{{ lower \`${name}\` }}` } }));
  for (const [name, expected] of [
    ['SHOP', ['web']],
    ['OTHER', []],
  ]) {
    const files = { ...APPS, ...within(name), 'platform/a.json': namespace() };
    const { apps } = await reviewChange(files, { 'platform/a.json': enforcing('baseline') });
    assert.equal(
      apps.filter(({ changes }) => blockers(changes).length > 0).map((it) => it.name),
      expected,
    );
  }
});

test("the file that an undeployed chart's values name is not reviewed", async () => {
  const files = {
    ...chart('{{ .Files.Get .Values.conf }}', 'conf: files/a.conf'),
    'platform.json': APPS['platform.json'],
    'platform/a.json': namespace(),
  };
  const { unreviewed } = await reviewChange(files, { 'web/files/a.conf': 'a', 'web/Makefile': 'a' });
  assert.equal(
    unreviewed.map(({ file }) => file),
    ['web/files/a.conf'],
  );
});

test("the change that breaks one of Argo CD's settings names it", async () => {
  const settings = (exclusions) => ({
    'platform/a.json': {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'argocd-cm' },
      data: { 'resource.exclusions': exclusions },
    },
  });
  const files = { 'platform.json': APPS['platform.json'], ...settings('- kinds: [A]') };
  assert.match(reasonsOf(await reviewChange(files, settings('- kinds: [A, B'))), 'resource.exclusions is malformed');
  assert.is(reasonsOf(await reviewChange(files, settings('- kinds: [A, B]'))), '');
});

test.run();
