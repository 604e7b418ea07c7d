// `keelson lock` on a real API server, always as the reader.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite, ownCrdFiles, startCluster } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { makeCa } from '../support/pki.js';
import { scratch, text, writeFiles } from '../support/scratch.js';
import { widgetCrd } from '../support/widget.js';

const ROUTES = 'route.openshift.io/v1';
const CA = makeCa({ subject: '/CN=first-ca' });
const object = (kind, name, rest) => ({ apiVersion: 'v1', kind, metadata: { name, namespace: 'default' }, ...rest });
const secret = (name, stringData) => object('Secret', name, { stringData });
const live = (kind, name, key) => ({ $live: { kind, name, key } });

const LEAKY = {
  query: 'https://api.example.com/?token=hunter2',
  encoded: Buffer.from('postgres://app:hunter2@db/shop').toString('base64'),
  manifest: 'kind: Secret\nstringData:\n  key: hunter2\n',
  plain: 'hunter2-plain',
};

const test = clusterSuite('lock', async (cluster) => {
  const openWidget = widgetCrd({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
  await cluster.installCrds([...ownCrdFiles, join(scratch({ 'widget.json': openWidget }), 'widget.json')]);
  cluster.apply([
    object('Widget', 'holder', { apiVersion: 'example.com/v1', spec: { manifest: secret('inner', { pin: 'x7Q' }) } }),
    secret('ca', { 'tls.crt': CA.cert, 'tls.key': CA.key, noted: `${CA.cert}hunter2-hunter2`, token: 'hunter2' }),
    object('ConfigMap', 'settings', { data: { mode: '0755', pasted: CA.key, ...LEAKY } }),
  ]);
});

/** A template that shows `value` where the cluster serves `api`. */
const TEMPLATE = {
  'probe/values.schema.yaml': `{type: object, properties: {api: {type: string, default: ${ROUTES}}, value: {}}}`,
  'probe/probe.yaml.hbs': text`
    {{#if (hasApi values.api)}}
    apiVersion: example.com/v1
    kind: Probe
    metadata:
      name: {{component}}
    spec: {{values.value}}
    {{/if}}
  `,
};
const probe = (value, api) => ({ template: '../probe', values: { value, api } });
const app = (components, rest) => ({ version: 1, namespace: 'default', context: 'reader', components, ...rest });

/** A repository whose app `web` is `settings`, and the commands to run in it. */
function repository({ kubeconfig }, settings, files) {
  const cwd = scratch({ ...TEMPLATE, 'web/keelson.yaml': settings, ...files });
  const options = { cwd, env: { KUBECONFIG: kubeconfig } };
  const read = (path = 'web/keelson.lock') => readFileSync(join(cwd, path), 'utf8');
  return {
    cwd,
    read,
    run: (...args) => keelson(args, options),
    json: (...args) => keelsonJson(args, options),
    edit: (changed) => writeFiles(cwd, { 'web/keelson.yaml': changed }),
    locked: () => parse(read()).environments,
    rendered: async () => (await keelsonJson(['render', 'web'], options)).report.items.map(({ spec }) => spec),
  };
}

function expectExit({ code, stdout, stderr }, expected, ...phrases) {
  assert.is(code, expected, stdout + stderr);
  for (const phrase of phrases) assert.match(stdout + stderr, phrase, `no ${phrase} in:\n${stdout}${stderr}`);
}

test('records what the render uses and no more, with reads alone, and the same bytes again', async ({ cluster }) => {
  const components = {
    mode: probe(live('ConfigMap', 'settings', 'mode'), `${ROUTES}/Route`),
    ca: probe(live('Secret', 'ca', 'tls.crt')),
    owner: probe({ $live: { kind: 'ClusterRole', name: 'view', field: 'metadata.uid' } }),
    notTaken: probe(live('Secret', 'absent', 'tls.crt'), 'absent.example.com/v1'),
    off: { ...probe(live('Secret', 'absent', 'tls.crt'), 'unasked.example.com/v1'), enabled: false },
  };
  const repo = repository(cluster, app(components));
  expectExit(await repo.run('lock', '--check'), 1, 'web/keelson.lock is stale');
  assert.not(existsSync(join(repo.cwd, 'web/keelson.lock')));
  expectExit(await repo.run('lock'), 0, 'wrote web/keelson.lock');

  const get = async (path) => (await cluster.request('GET', path)).body;
  const { identity, kubeVersion, apis, live: values } = repo.locked().default;
  assert.is(identity, (await get('/api/v1/namespaces/kube-system')).metadata.uid);
  assert.is(`v${kubeVersion}`, /^v[\d.]+/.exec((await get('/version')).gitVersion)[0]);
  assert.equal(apis, { 'absent.example.com/v1': false, [ROUTES]: true, [`${ROUTES}/Route`]: true });
  assert.is(values.length, 3);
  const { uid } = (await get('/apis/rbac.authorization.k8s.io/v1/clusterroles/view')).metadata;
  assert.equal(new Set(await repo.rendered()), new Set(['0755', CA.cert, uid]));

  expectExit(await repo.run('lock', '--check', '--strict'), 0, '0 files stale, 1 up to date');
  const reversed = repository(cluster, app(Object.fromEntries(Object.entries(components).reverse())));
  await reversed.run('lock');
  assert.is(reversed.read(), repo.read());

  repo.edit(app({ ca: components.ca }));
  expectExit(await repo.run('lock'), 0, 'key mode of ConfigMap default/settings\n    - 0755');
  assert.equal([repo.locked().default.live.length, repo.locked().default.apis], [1, { [ROUTES]: true }]);
  const verbs = cluster.auditLog().flatMap(({ user, verb }) => (user.username.includes('reader') ? verb : []));
  assert.equal([...new Set(verbs)], ['get']);
});

test('a rotated CA makes the check stale, and reaches the render only through a new lock', async ({ cluster }) => {
  cluster.apply(secret('rotating', { 'tls.crt': CA.cert }));
  const repo = repository(cluster, app({ web: probe(live('Secret', 'rotating', 'tls.crt')) }));
  await repo.run('lock');
  const next = makeCa({ subject: '/CN=second-ca', days: 29 });
  cluster.apply(secret('rotating', { 'tls.crt': next.cert }));

  const phrases = [/- certificate CN=first-ca, expires \d{4}-/, '+ certificate CN=second-ca', 'certificate-expiry'];
  expectExit(await repo.run('lock', '--check'), 1, ...phrases);
  const [change] = (await repo.json('lock', '--check')).report.files[0].changes;
  assert.equal([change.from, change.to, change.certificates.to[0].subject], [CA.cert, next.cert, 'CN=second-ca']);
  assert.equal(await repo.rendered(), [CA.cert]);

  expectExit(await repo.run('lock'), 0);
  assert.equal(await repo.rendered(), [next.cert]);
  expectExit(await repo.run('lock', '--check'), 0, 'CN=second-ca in key tls.crt of Secret default/rotating expires on');
  expectExit(await repo.run('lock', '--check', '--strict'), 1);

  cluster.kubectl(['delete', 'secret', 'rotating']);
  expectExit(await repo.run('lock', '--check'), 1, 'the cluster has no Secret default/rotating', 'is stale');
});

test('the route template gets its CA and its owner from the lock, and the server takes it', async ({ cluster }) => {
  const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'settings' };
  const values = {
    service: 'web',
    destinationCA: live('Secret', 'ca', 'tls.crt'),
    owner: { ...owner, namespace: 'default', uid: { $live: { ...owner, field: 'metadata.uid' } } },
  };
  const repo = repository(cluster, app({ web: { template: 'route@1', values } }));
  expectExit(await repo.run('lock'), 0);
  cluster.apply((await repo.run('render', 'web')).stdout);
  const get = async (path) => (await cluster.request('GET', path)).body;
  const [route] = (await get(`/apis/${ROUTES}/namespaces/default/routes`)).items;
  const { uid } = (await get('/api/v1/namespaces/default/configmaps/settings')).metadata;
  assert.equal([route.spec.tls.destinationCACertificate, route.metadata.ownerReferences[0].uid], [CA.cert, uid]);
  expectExit(await repo.run('diff', 'web'), 0);
});

test('a first install: the app creates the Secret that one of its components needs', async ({ cluster }) => {
  const web = probe(live('Secret', 'own-ca', 'tls.crt'));
  const settings = (enabled) => app({ ca: { manifests: ['ca.yaml'] }, web: { ...web, enabled } });
  const repo = repository(cluster, settings(true), { 'web/ca.yaml': secret('own-ca', { 'tls.crt': CA.cert }) });
  expectExit(await repo.run('lock', 'web'), 2, 'no Secret default/own-ca', 'keep web at enabled: false');

  repo.edit(settings(false));
  expectExit(await repo.run('lock', 'web'), 0);
  cluster.apply((await repo.run('render', 'web')).stdout);
  repo.edit(settings(true));
  expectExit(await repo.run('render', 'web'), 1, 'run keelson lock');
  expectExit(await repo.run('lock', 'web'), 0);
  assert.ok((await repo.rendered()).includes(CA.cert));
});

test('names every value that cannot be recorded at its line, quotes none, and writes nothing', async ({ cluster }) => {
  const cases = [
    ['kind: Secret, name: ca, key: tls.cert', 'Secret default/ca has no key tls.cert (did you mean tls.crt?)'],
    ['kind: Secret, name: ca, key: tls.key', 'holds a private key'],
    ['kind: Secret, name: ca, key: token', 'is not just certificates'],
    ['kind: Secret, name: ca, key: noted', 'is not just certificates'],
    ['kind: ConfigMap, name: settings, key: pasted', 'holds a private key'],
    ['kind: ConfigMap, name: settings, field: data', 'holds a private key'],
    ['kind: ConfigMap, name: settings, key: query', 'holds a URL with a password'],
    ['kind: ConfigMap, name: settings, key: encoded', 'holds a secret'],
    ['kind: ConfigMap, name: settings, key: manifest', 'holds a secret'],
    ['kind: Widget, name: holder, field: spec', 'holds a secret'],
    ['kind: Widget, name: holder, field: spec.manifest.stringData.pin', 'holds a secret'],
    ['kind: Namespace, name: default, field: metadata.uuid', 'has no field metadata.uuid (did you mean uid?)'],
    ['kind: Namespace, name: absent, field: metadata.uid', 'the cluster has no Namespace absent'],
    ['kind: Deploymnet, name: a, field: spec', 'has no kind Deploymnet (did you mean Deployment?)'],
    ['apiVersion: apps/v2, kind: Deployment, name: a, field: spec', '(set apiVersion to apps/v1)'],
  ];
  const lines = cases.map(([body], index) => `  c${index}: {template: ../probe, values: {value: {$live: {${body}}}}}`);
  const settings = `version: 1\nnamespace: default\ncontext: reader\ncomponents:\n${lines.join('\n')}`;
  const repo = repository(cluster, settings, { 'sound/keelson.yaml': app({ web: probe('a') }) });
  const { findings } = (await repo.json('lock', '--check')).report;
  assert.is(findings.length, cases.length);
  for (const [index, { file, line, message, hint }] of findings.entries()) {
    assert.is(`${file}:${line}`, `web/keelson.yaml:${index + 5}`);
    assert.match(`${message} (${hint})`, cases[index][1]);
  }
  const result = await repo.run('lock');
  expectExit(result, 2, 'holds a private key');
  for (const hidden of ['hunter2', CA.key.split('\n')[1]]) assert.not.match(result.stderr + result.stdout, hidden);
  for (const name of ['sound', 'web']) assert.equal(readdirSync(join(repo.cwd, name)), ['keelson.yaml']);
});

test('a value that the template marks writeOnly is not recorded, unless it is a certificate', async ({ cluster }) => {
  const schema = TEMPLATE['probe/values.schema.yaml'].replace('value: {}', 'value: {writeOnly: true}');
  const repo = repository(cluster, app({ web: probe(live('ConfigMap', 'settings', 'plain')) }), {
    'probe/values.schema.yaml': schema,
  });
  const result = await repo.run('lock', 'web');
  expectExit(result, 2, 'holds a value that is marked writeOnly');
  assert.not.match(result.stdout + result.stderr, 'hunter2');
  assert.equal(readdirSync(join(repo.cwd, 'web')), ['keelson.yaml']);

  repo.edit(app({ web: probe(live('Secret', 'ca', 'tls.crt')) }));
  expectExit(await repo.run('lock', 'web'), 0);
});

test('environments are locked through their own contexts, kept, and dropped once removed', async ({ cluster }) => {
  const settings = (environments) => app({ web: probe('a') }, { context: undefined, environments });
  const repo = repository(cluster, settings({ east: { context: 'reader' }, west: {} }));
  expectExit(await repo.run('lock'), 2, 'no context is set for west of web');
  expectExit(await repo.run('lock', '--context', 'reader'), 2, 'would lock east, west from one cluster');
  expectExit(await repo.run('lock', '--env', 'wets'), 2, 'did you mean west?');
  await repo.run('lock', '--env', 'west', '--context', 'reader');
  await repo.run('lock', '--env', 'east');
  assert.equal(Object.keys(repo.locked()), ['east', 'west']);

  repo.edit(settings({ east: { context: 'reader' }, north: { context: 'nowhere' } }));
  expectExit(await repo.run('lock'), 2, 'nowhere');
  assert.equal(Object.keys(repo.locked()), ['east', 'west']);
  await repo.run('lock', '--env', 'east');
  assert.equal(Object.keys(repo.locked()), ['east']);
});

test('failed discovery is not recorded as absence', async ({ cluster }) => {
  const proxy = await startFaultProxy(cluster);
  try {
    const repo = repository(proxy, app({ web: probe('a', `${ROUTES}/Route`) }, { context: undefined }));
    // Plain discovery, in which each API is asked for its kinds.
    proxy.fail(/^\/apis$/, (_, request, forward) => {
      request.headers.accept = 'application/json';
      forward();
    });
    proxy.fail(/^\/apis\/route/, faults.page(404));
    expectExit(await repo.run('lock'), 2, `cannot find out what ${ROUTES} serves`);
    assert.equal(readdirSync(join(repo.cwd, 'web')), ['keelson.yaml']);
  } finally {
    proxy.close();
  }
});

test('saved CRDs are stable files, by which the app is then validated offline', async ({ cluster }) => {
  const route = { ...object('Route', 'web', { spec: { to: { name: 'web' }, hots: 'a' } }), apiVersion: ROUTES };
  const settings = app({ route: { manifests: ['route.yaml'] }, web: probe('a') }, { crds: ['./crds'] });
  const repo = repository(cluster, settings, { 'web/route.yaml': route });
  const save = ['lock', 'web', '--save-crds', 'web/crds'];
  expectExit(await repo.run(...save), 0, 'no CRD defines Probe.example.com');
  const file = 'web/crds/routes.route.openshift.io.yaml';
  const { metadata, status } = parse(repo.read(file));
  assert.equal([metadata, status], [{ name: 'routes.route.openshift.io' }, undefined]);
  expectExit(await repo.run('validate', 'web'), 1, 'hots');
  expectExit(await repo.run(...save, '--check'), 0, '2 up to date');
  writeFiles(repo.cwd, { [file]: repo.read(file).replace('Namespaced', 'Cluster') });
  expectExit(await repo.run(...save, '--check'), 1, `${file} is stale`);
  expectExit(await repo.run('lock', 'web', '--save-crds', '../crds'), 2, 'is outside the repository');
});

test('of two runs that read the same lock, the second to finish refuses and loses nothing', async ({ cluster }) => {
  const proxy = await startFaultProxy(cluster);
  const environments = { east: {}, west: {} };
  const repo = repository(cluster, app({ a: probe('x', 'v1') }, { environments }));
  const paused = new Promise((resolve) => proxy.fail(/kube-system/, (_, __, forward) => resolve(forward), 1));
  const lockEast = () => repo.run('lock', '--env', 'east', '--kubeconfig', proxy.kubeconfig, '--context', 'test');
  const east = lockEast();
  const resume = await paused;
  expectExit(await repo.run('lock', '--env', 'west'), 0);
  resume();
  expectExit(await east, 2, 'web/keelson.lock changed while the cluster was read', 'run keelson lock again');
  assert.equal(Object.keys(repo.locked()), ['west']);

  writeFiles(repo.cwd, { 'web/.keelson-writing': '' });
  expectExit(await lockEast(), 2, 'another run of keelson is writing in web');
  rmSync(join(repo.cwd, 'web/.keelson-writing'));
  expectExit(await lockEast(), 0);
  assert.equal(Object.keys(repo.locked()), ['east', 'west']);
  assert.equal(readdirSync(join(repo.cwd, 'web')).sort(), ['keelson.lock', 'keelson.yaml']);
  proxy.close();
});

test("the render's warnings are passed on", async ({ cluster }) => {
  const repo = repository(cluster, app({ plain: { manifests: ['a.yaml'] } }), { 'web/a.yaml': '' });
  expectExit(await repo.run('lock', '--strict'), 1, 'warning', 'web/a.yaml');
});

test('a rebuilt cluster is refused until it is accepted', async ({ cluster }) => {
  const settings = app({ web: probe(live('Secret', 'ca', 'tls.crt')) });
  const old = repository(cluster, settings);
  await old.run('lock');
  await cluster.stop();
  const rebuilt = await startCluster();
  try {
    const repo = repository(rebuilt, settings, { 'web/keelson.lock': old.read() });
    for (const command of [['lock'], ['lock', '--check'], ['diff']]) {
      expectExit(await repo.run(...command, 'web'), 2, 'not the cluster that web/keelson.lock', '--accept-cluster');
    }
    assert.is(repo.read(), old.read());
    expectExit(await repo.run('lock', '--accept-cluster'), 0, 'default: identity');
    assert.equal(repo.locked().default.apis, { [ROUTES]: false });
    assert.is(repo.locked().default.live, undefined);
    expectExit(await repo.run('lock', '--check'), 0);
  } finally {
    await rebuilt.stop();
  }
});

test.run();
