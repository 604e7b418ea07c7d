// Each manifest is diffed with read rights, and then really applied.
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite, ownCrdFiles } from '../support/cluster.js';
import { edited } from '../support/rule-cases.js';
import { scratch, writeFiles } from '../support/scratch.js';

const MODES = [[], ['--server-side']];
const OPTIONS = 'metadata.annotations[argocd.argoproj.io/sync-options]';
const PARTIAL = 'metadata.annotations[keelson/partial]';

const object = (apiVersion, kind, name, fields) => ({ apiVersion, kind, metadata: { name }, ...fields });
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
const map = (name, edits = {}) => edited(object('v1', 'ConfigMap', name, { data: { a: '1' } }), edits);
const deployment = (name, spec) => object('apps/v1', 'Deployment', name, { spec });
const WHOLE = {
  selector: { matchLabels: { app: 'web' } },
  template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } },
};
const version = (name, storage) => ({ name, served: true, storage, schema: { openAPIV3Schema: { type: 'object' } } });
const crd = (group, spec) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `things.${group}`, {
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Thing', plural: 'things' },
      versions: [version('v1', true)],
      ...spec,
    },
  });
const asReader = ({ kubeconfig }) => ['--kubeconfig', kubeconfig, '--context', 'reader'];

async function diff(cluster, manifest, flags = []) {
  const cwd = scratch({ 'it.json': manifest });
  return (await keelsonJson(['diff', 'it.json', ...asReader(cluster), ...flags], { cwd })).report;
}

function isApplied(cluster, manifest, mode) {
  const flags = ['--field-manager=argocd-controller', ...mode, ...(mode.length > 0 ? ['--force-conflicts'] : [])];
  return cluster.kubectl(['apply', '-f', '-', ...flags], { input: JSON.stringify(manifest) }).code === 0;
}

const test = clusterSuite("the diff's verdicts", async (cluster) => {
  await cluster.installCrds(ownCrdFiles.filter((file) => /\/applications\./.test(file)));
});

const UID = '11111111-1111-1111-1111-111111111111';
const crds = (spec) => (name) => [crd(`${name}.test`), crd(`${name}.test`, spec)];
/** For a name: what exists, and what is synced. */
const CASES = [
  ['another uid', (name) => [map(name), map(name, { 'metadata.uid': UID })], 'rejected'],
  ['an old resourceVersion', (name) => [map(name), map(name, { 'metadata.resourceVersion': '1' })], 'rejected'],
  ['a uid on a new object', (name) => [undefined, map(name, { 'metadata.uid': UID })], 'create', 'rejected'],
  [
    'a status',
    (name) => [deployment(name, WHOLE), { ...deployment(name, WHOLE), status: { replicas: 9 } }],
    'unchanged',
  ],
  ['only a generateName', () => [undefined, { ...map('x'), metadata: { generateName: 'x-' } }], 'rejected'],
  [
    'an invalid cluster-scoped object that names a namespace',
    (name) => [
      undefined,
      { ...object('v1', 'Namespace'), metadata: { name, namespace: 'default', labels: { a: '!' } } },
    ],
    'rejected',
  ],
  ["a CRD's scope", crds({ scope: 'Cluster' }), 'rejected'],
  ["a CRD's kind", crds({ names: { kind: 'Other', plural: 'things' } }), 'rejected'],
  ['a stored version that goes', crds({ versions: [version('v2', true)] }), 'rejected'],
  ['a stored version that stays', crds({ versions: [version('v1', false), version('v2', true)] }), 'update'],
];

CASES.forEach(([title, make, ...actions], number) => {
  test(`${title}: ${actions.join(', or server-side ')}`, async ({ cluster }) => {
    for (const [index, mode] of MODES.entries()) {
      const [live, desired] = make(`case-${number}-${index}`);
      if (live) assert.ok(isApplied(cluster, live, mode));
      if (live?.spec?.group) cluster.kubectl(['wait', '--for=condition=Established', `crd/${live.metadata.name}`]);
      const [{ action }] = (await diff(cluster, desired, mode)).changes;
      assert.is(action, actions[index] ?? actions[0]);
      assert.is(isApplied(cluster, desired, mode), action !== 'rejected');
    }
  });
});

test('a manifest that is valid only once merged is a warning, unless the merge removes the rest', async ({
  cluster,
}) => {
  cluster.kubectl(['create', '-f', '-'], { input: JSON.stringify(deployment('created', WHOLE)) });
  cluster.apply(deployment('applied', WHOLE));
  for (const [name, expected] of Object.entries({ created: 'update', applied: 'rejected', absent: 'rejected' })) {
    const fragment = deployment(name, { replicas: 2 });
    const { changes, findings } = await diff(cluster, fragment);
    assert.equal([changes[0].action, findings[0].rule], [expected, 'required']);
    assert.is(isApplied(cluster, fragment, []), expected === 'update');
  }
});

test('a Job that is created again shows only what was edited', async ({ cluster }) => {
  const template = (image) => ({
    metadata: WHOLE.template.metadata,
    spec: { restartPolicy: 'Never', containers: [{ name: 'a', image }] },
  });
  const job = (image) =>
    edited(object('batch/v1', 'Job', 'again', { spec: { template: template(image) } }), {
      [OPTIONS]: 'Force=true,Replace=true',
    });
  cluster.apply(job('a:1'));
  const [{ action, fields }] = (await diff(cluster, job('a:2'))).changes;
  assert.equal([action, ...fields.map(({ to }) => to)], ['update', 'a:2']);
});

test('a partial object says what it takes from a client-side apply', async ({ cluster }) => {
  cluster.apply(map('theirs'));
  const partial = map('theirs', { [PARTIAL]: 'true', data: { b: '2' } });
  const [{ fields, notes }] = (await diff(cluster, partial)).changes;
  assert.ok(fields.some(({ path, to }) => path === 'data.a' && to === undefined));
  assert.ok(fields.some(({ to }) => to === 'ServerSideApply=true,Prune=false,Delete=false'));
  assert.match(notes[0], 'made by a client-side apply');
  assert.ok(isApplied(cluster, partial, ['--server-side']));
  assert.is(cluster.kubectl(['get', 'configmap', 'theirs', '-ojsonpath={.data}']).stdout, '{"b":"2"}');
});

test('a first sync may bring its namespace and CRD, and otherwise the diff says what is lacking', async ({
  cluster,
}) => {
  const thing = edited(object('first.test/v1', 'Thing', 'a'), { 'metadata.namespace': 'first' });
  const { changes } = await diff(cluster, list(thing, crd('first.test'), object('v1', 'Namespace', 'first')));
  assert.equal(
    changes.map(({ action, notes }) => notes ?? action),
    ['create', 'create', 'create'],
  );

  const homeless = map('a', { 'metadata.namespace': 'first' });
  const application = (name, syncOptions) =>
    object('argoproj.io/v1alpha1', 'Application', name, {
      spec: { project: 'default', destination: {}, syncPolicy: { syncOptions } },
    });
  cluster.apply([application('creates', ['CreateNamespace=true']), application('expects', [])]);
  const synced = async (app) => (await diff(cluster, homeless, ['--app', app])).changes[0];
  const [creates, expects, unread] = [await synced('creates'), await synced('expects'), await synced('unread')];
  assert.equal(
    [creates.action, creates.notes, expects.action, unread.action],
    ['create', undefined, 'rejected', 'create'],
  );
  assert.match(unread.notes[0], 'the namespace first does not exist');
  assert.not(isApplied(cluster, homeless, []));

  const unserved = object('none.test/v1', 'Thing', 'a');
  const patient = edited(unserved, { [OPTIONS]: 'SkipDryRunOnMissingResource=true' });
  for (const [manifest, app, expected] of [
    [unserved, 'expects', 'rejected'],
    [patient, 'expects', 'create'],
    [unserved, 'unread', 'create'],
  ]) {
    const [{ action, reason, notes }] = (await diff(cluster, manifest, ['--app', app])).changes;
    assert.equal([action, /does not serve Thing/.test(reason ?? notes[0])], [expected, true]);
  }
  assert.not(isApplied(cluster, unserved, []));
});

test('a snapshot hides writeOnly values, and an allow entry beyond it is not called unused', async ({ cluster }) => {
  const appFile = (token, more) => ({
    version: 1,
    namespace: 'default',
    components: { it: { template: './t', values: { token } } },
    ...more,
  });
  const cwd = scratch({
    'keelson.yaml': appFile('the-first-token'),
    't/values.schema.json': { type: 'object', properties: { token: { type: 'string', writeOnly: true } } },
    't/map.yaml.hbs':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: tokens}\ndata:\n  url: https://{{values.token}}@db\n',
  });
  cluster.apply([map('beyond')]);
  cluster.apply((await keelson(['render'], { cwd })).stdout);
  const snapshot = async () => (await keelson(['snapshot', ...asReader(cluster)], { cwd })).stdout;
  assert.not.match(await snapshot(), 'first-token');
  writeFiles(cwd, { 'keelson.yaml': appFile('the-second-token') });
  const live = await snapshot();
  assert.match(live, 'url: (hidden)');
  assert.not.match(live, /(first|second)-token/);

  const allow = ['beyond', 'tokens'].map((name) => ({ risk: 'data-loss', object: `ConfigMap/${name}` }));
  const app = appFile('the-second-token', { allow });
  app.components.more = { manifests: ['beyond.json'] };
  writeFiles(cwd, { 'keelson.yaml': app, 'beyond.json': map('beyond'), 'live.yaml': live });
  const { findings } = (await keelsonJson(['diff', '--live', 'live.yaml'], { cwd })).report;
  assert.equal(
    findings.map(({ message }) => /ConfigMap\/\w+/.exec(message)[0]),
    ['ConfigMap/tokens'],
  );
});

test.run();
