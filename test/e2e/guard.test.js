import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { edited } from '../support/rule-cases.js';
import { scratch } from '../support/scratch.js';

const labels = { app: 'live-only-value' };
const DEPLOYED = {
  set: {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: {
      name: 'db',
      labels: { 'app.kubernetes.io/version': '3.6.1' },
      annotations: { 'keelson/no-downgrade': 'true' },
    },
    spec: {
      serviceName: 'live-only-name',
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'db', image: 'db' }] } },
    },
  },
  claim: {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: {
      name: 'data',
      annotations: { 'argocd.argoproj.io/tracking-id': 'store:/PersistentVolumeClaim:default/data' },
    },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  },
};
const DOWNGRADE = { 'set.metadata.labels[app.kubernetes.io/version]': '3.5.7' };
const IMMUTABLE = { 'set.spec.serviceName': 'other' };

const test = clusterSuite('the live guard', async (cluster) => {
  cluster.apply(Object.values(DEPLOYED));
  const identity = (await cluster.request('GET', '/api/v1/namespaces/kube-system')).body.metadata.uid;

  async function generate(edits, { lock = identity, app = {}, settings = {}, parameters = null, env = {} } = {}) {
    const cwd = scratch({
      'keelson.yaml': { version: 1, components: { all: { manifests: ['all.json'] } }, context: 'admin', ...app },
      'all.json': { apiVersion: 'v1', kind: 'List', items: Object.values(edited(DEPLOYED, edits)) },
      ...(lock && { 'keelson.lock': { version: 1, environments: { default: { identity: lock } } } }),
    });
    const guard = {
      kubeconfig: cluster.kubeconfig,
      projects: { shop: [{ context: 'reader', namespaces: ['default'] }] },
      ...settings,
    };
    const variables = {
      KEELSON_GUARD: join(scratch({ 'guard.yaml': guard }), 'guard.yaml'),
      ARGOCD_APP_NAME: 'store',
      ARGOCD_APP_NAMESPACE: 'default',
      ARGOCD_APP_PROJECT_NAME: 'shop',
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
      ...env,
    };
    const result = await keelson(['argocd', 'generate'], { cwd, env: variables });
    assert.is(result.stdout, result.code === 0 ? (await keelson(['render', '--no-validate'], { cwd })).stdout : '');
    assert.not.match(result.stderr, /live-only|3\.6\.1/);
    return result;
  }
  return { generate };
});

for (const [title, edits, options, code, message = ''] of [
  ['passes an ordinary change', { 'set.spec.replicas': 3 }, {}, 0],
  ['stops a rejection', IMMUTABLE, {}, 1, 'StatefulSet default/db: the server would reject it'],
  ['stops a downgrade', DOWNGRADE, {}, 1, 'blocking risk downgrade'],
  [
    'stops the pruning of a claim',
    { claim: undefined },
    {},
    1,
    'PersistentVolumeClaim default/data: blocking risk data-loss',
  ],
  [
    'passes what the app allows',
    DOWNGRADE,
    { app: { allow: [{ risk: 'downgrade', object: 'StatefulSet/db', to: '3.5.7' }] } },
    0,
  ],
  [
    'passes what the parameter allows',
    { ...DOWNGRADE, ...IMMUTABLE },
    { parameters: [{ name: 'allow', string: 'downgrade, rejected' }] },
    0,
  ],
  [
    'is as lenient as validate=false',
    { 'claim.novelty': 1 },
    {
      parameters: [
        { name: 'validate', string: 'false' },
        { name: 'allow', string: 'data-loss' },
      ],
    },
    0,
  ],
  ['stops a missing lock', {}, { lock: null }, 1, 'run keelson lock'],
  ['stops a foreign lock', {}, { lock: 'elsewhere' }, 1, 'a cluster that the project shop may not read'],
  [
    'refuses a namespace that was not granted',
    { 'claim.metadata.namespace': 'kube-system' },
    {},
    2,
    'may not read the namespace',
  ],
  [
    'leaves a project alone that is not mapped',
    DOWNGRADE,
    { env: { ARGOCD_APP_PROJECT_NAME: 'constructor' } },
    0,
    'not set up',
  ],
  ['needs to know the project', {}, { env: { ARGOCD_APP_PROJECT_NAME: undefined } }, 2, 'ARGOCD_APP_PROJECT_NAME'],
  [
    'is off unless the administrator turns it on',
    DOWNGRADE,
    { env: { KEELSON_GUARD: undefined, ARGOCD_ENV_KEELSON_GUARD: 'guard.yaml' } },
    0,
  ],
  ['takes no settings from the checkout', {}, { env: { KEELSON_GUARD: 'guard.yaml' } }, 2, 'absolute path'],
]) {
  test(title, async ({ generate }) => {
    const result = await generate(edits, options);
    assert.is(result.code, code, result.stderr);
    assert.match(result.stderr, message);
  });
}

test('reads as the granted user, and no cluster-scoped object that a manifest passes off as namespaced', async ({
  cluster,
  generate,
}) => {
  const start = cluster.auditLog().length;
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'admin', namespace: 'default' },
  };
  assert.is((await generate({ role })).code, 0);
  const requests = cluster.auditLog().slice(start);
  assert.equal([...new Set(requests.map(({ user, verb }) => `${user.username} ${verb}`))].sort(), [
    'reader get',
    'reader list',
  ]);
  assert.not.ok(requests.some(({ requestURI }) => requestURI.includes('clusterroles')));
  assert.not.ok(requests.some(({ verb, objectRef }) => verb === 'list' && objectRef.namespace !== 'default'));
});

test('a cluster that fails stops the render, unless the administrator lets it pass; one that hangs meets the deadline', async ({
  cluster,
  generate,
}) => {
  const proxy = await startFaultProxy(cluster);
  const context = cluster.kubectl(['--kubeconfig', proxy.kubeconfig, 'config', 'current-context']).stdout.trim();
  const settings = { kubeconfig: proxy.kubeconfig, projects: { shop: [{ context, namespaces: ['*'] }] } };
  try {
    assert.is((await generate(DOWNGRADE, { settings })).code, 1);
    proxy.fail(/kube-system$/, faults.hang, 1);
    assert.match((await generate({}, { settings, env: { KEELSON_TIMEOUT: '1' } })).stderr, 'gave up after 1 s');
  } finally {
    proxy.close();
  }
  const failed = await generate({}, { settings });
  assert.equal([failed.code, /cannot be reached/.test(failed.stderr)], [2, true]);
  assert.is((await generate({}, { settings: { ...settings, whenUnreachable: 'pass' } })).code, 0);
});

test("a context that the kubeconfig lacks does not give away the others' names", async ({ generate }) => {
  const { code, stderr } = await generate(
    {},
    { settings: { projects: { shop: [{ context: 'gone', namespaces: ['*'] }] } } },
  );
  assert.is(code, 2);
  assert.match(stderr, 'no context "gone"');
  assert.not.match(stderr, 'reader');
});

test('without validation, an invalid object passes and an immutable field does not', async ({ generate }) => {
  const parameters = [{ name: 'validate', string: 'false' }];
  assert.is((await generate({ 'set.spec.replicas': -1 }, { parameters })).code, 0);
  assert.is((await generate(IMMUTABLE, { parameters })).code, 1);
});

test.run();
