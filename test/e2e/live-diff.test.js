// Snapshots, dry runs and a faulty network share one API server, as it takes long to start.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite, eventually, ownCrdFiles } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { makeCertificate } from '../support/pki.js';
import { scratch, writeFiles } from '../support/scratch.js';

const PASSWORD = 'correct-horse-battery';
const FOREIGN = 'made-by-an-operator';
const CHECKSUM = createHash('sha256').update(PASSWORD).digest('hex');
const { cert, key } = makeCertificate({ sans: ['127.0.0.1'] });
const base64 = (text) => Buffer.from(text).toString('base64');

const object = (apiVersion, kind, name, fields, namespace = 'shop') => ({
  apiVersion,
  kind,
  metadata: { name, namespace: namespace ?? undefined },
  ...fields,
});
const namespace = (name) => object('v1', 'Namespace', name, {}, null);
const configMap = (name, data, inside) => object('v1', 'ConfigMap', name, { data }, inside);
const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });
const annotated = (it, annotations) => ({
  ...it,
  metadata: { ...it.metadata, annotations: { ...it.metadata.annotations, ...annotations } },
});
const tracked = (it) =>
  annotated(it, {
    'argocd.argoproj.io/tracking-id': `shop-east:${it.apiVersion.replace(/\/?v1$/, '')}/${it.kind}:shop/${it.metadata.name}`,
  });

function web({ image = 'web:1', password = PASSWORD, replicas = 1 } = {}) {
  const env = [
    { name: 'MODE', value: 'fast' },
    { name: 'URL', value: `postgres://web:${password}@db` },
  ];
  return object('apps/v1', 'Deployment', 'web', {
    spec: {
      replicas,
      selector: { matchLabels: { app: 'web' } },
      template: {
        metadata: { labels: { app: 'web' }, annotations: { 'checksum/secret': CHECKSUM } },
        spec: { containers: [{ name: 'web', image, env, args: [`--password=${password}`] }] },
      },
    },
  });
}

const SHOP = {
  web: web(),
  db: { ...secret('db', { password: PASSWORD }), data: { pin: base64('731') } },
  settings: configMap('settings', { mode: 'fast', copied: FOREIGN }),
  route: object('route.openshift.io/v1', 'Route', 'web', {
    spec: {
      host: 'web.test',
      to: { kind: 'Service', name: 'web' },
      tls: { termination: 'edge', certificate: cert, key },
    },
  }),
};

/** The folder of an app that renders these objects. */
function app(objects, name = 'shop') {
  return scratch({
    'keelson.yaml': { version: 1, name, components: { all: { manifests: ['all.json'] } }, environments: { east: {} } },
    'all.json': { apiVersion: 'v1', kind: 'List', items: Object.values(objects) },
  });
}

const actionsOf = ({ changes }) =>
  changes
    .filter(({ action }) => action !== 'unchanged')
    .map(({ action, kind, name, fields }) => [action, kind, name, ...fields.map(({ path }) => path)].join(' '));
const skipsOf = ({ skipped }) => skipped.map((it) => [it.object, it.reason].filter(Boolean).join(': ')).join('\n');
const against = ({ kubeconfig }, context) => ['--kubeconfig', kubeconfig, ...(context ? ['--context', context] : [])];
const diff = (cwd, flags) => keelsonJson(['diff', '--env', 'east', ...flags], { cwd });
const sentSince = (cluster, start) =>
  cluster
    .auditLog()
    .slice(start)
    .filter(({ userAgent }) => userAgent === 'keelson');
const isRead = ({ verb }) => verb === 'get' || verb === 'list';

const test = clusterSuite('diff against a live cluster', async (cluster) => {
  await cluster.installCrds(ownCrdFiles.filter((file) => /\/(applications|routes)\./.test(file)));
  const source = { repoURL: 'https://git.test/shop', helm: { values: 'token: helm-only-token' } };
  const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }];
  const syncPolicy = { syncOptions: ['RespectIgnoreDifferences=true'] };
  const spec = { project: 'default', destination: { name: 'east' }, source, ignoreDifferences, syncPolicy };
  cluster.apply([
    ...['shop', 'argocd', 'tenants', 'full'].map(namespace),
    ...Object.values({ ...SHOP, web: web({ replicas: 5 }) }).map(tracked),
    tracked(secret('old', { password: 'left-over-password' })),
    secret('generated', { token: FOREIGN }),
    configMap('theirs', {}),
    configMap(
      'argocd-cm',
      { 'application.resourceTrackingMethod': 'annotation', 'oidc.config': 'oidc-secret' },
      'argocd',
    ),
    object('argoproj.io/v1alpha1', 'Application', 'shop-east', { spec }, 'argocd'),
  ]);
  const taken = await keelson(['snapshot', '--env', 'east', ...against(cluster, 'reader')], { cwd: app(SHOP) });
  assert.is(taken.code, 0, taken.stderr);
  return { snapshot: taken.stdout, live: ['--live', scratch({ 'east.yaml': taken.stdout })] };
});

test('a snapshot holds no secret, no digest of one and no timestamp', ({ snapshot }) => {
  const secrets = [PASSWORD, FOREIGN, 'left-over-password', 'helm-only-token', 'oidc-secret', key.split('\n')[1]];
  for (const text of [...secrets, ...secrets.map(base64), base64('731'), '"731"', CHECKSUM])
    assert.not.match(snapshot, text);
  assert.not.match(snapshot, /\d{4}-\d\d-\d\dT\d\d:/);
  assert.match(snapshot, cert.split('\n')[1]);
  assert.match(snapshot, 'managedFields');
});

test('a snapshot is the same each time, and hides the value that a new secret replaces', async ({
  cluster,
  snapshot,
}) => {
  const take = (objects) => keelson(['snapshot', '-e', 'east', ...against(cluster, 'reader')], { cwd: app(objects) });
  assert.is((await take(SHOP)).stdout, snapshot);
  const db = secret('db', { password: 'the-next-password' });
  const { stdout } = await take({ db, theirs: configMap('settings', { mode: 'the-next-password' }) });
  assert.match(stdout, 'mode: (hidden)');
  assert.not.match(stdout, 'fast');
});

const EDITED = {
  ...SHOP,
  web: web({ image: 'web:2' }),
  db: secret('db', { password: PASSWORD, user: 'someone-new' }),
  account: object('v1', 'ServiceAccount', 'web'),
  fresh: namespace('fresh'),
  inFresh: configMap('first', {}, 'fresh'),
};
const EDITS = [
  'update Deployment web spec.template.spec.containers[name=web].image',
  'update Secret db data.pin data.user',
  'create ServiceAccount web',
  'create Namespace fresh',
  'create ConfigMap first',
  'delete Secret old',
];

test('a diff against a snapshot agrees with the cluster, and names what it could not compare', async ({
  cluster,
  live,
}) => {
  const cwd = app(EDITED);
  const [saved, real] = [await diff(cwd, live), await diff(cwd, against(cluster, 'reader'))];
  assert.equal(actionsOf(saved.report), EDITS);
  // Of what may be pruned, a snapshot keeps only the name and the tracking marks.
  const comparable = ({ changes }) => changes.map((it) => (it.action === 'delete' ? { ...it, content: null } : it));
  assert.equal(comparable(saved.report), comparable(real.report));
  assert.equal(real.report.changes.at(-1).content.stringData, { password: '(hidden)' });
  const skips = skipsOf(saved.report);
  assert.match(skips, /Secret shop\/db: .* not compared: data.password$/m);
  assert.match(skips, /Deployment shop\/web: .*checksum\/secret.*args\[0\].*env\[1\].value$/m);
  assert.match(skips, /Route shop\/web: .* spec.tls.key$/m);
});

test('what a snapshot does not cover is skipped, and neither created nor deleted', async ({ live }) => {
  const beyond = { theirs: configMap('theirs', {}), far: configMap('far', {}, 'tenants'), old: secret('old', {}) };
  const { report } = await diff(app({ ...SHOP, ...beyond }), live);
  assert.equal(actionsOf(report), []);
  assert.is(skipsOf(report).match(/its live state was not read/g).length, 3);
  assert.match(
    skipsOf((await diff(app({ it: configMap('new', {}) }, 'other'), live)).report),
    'deletions were not checked',
  );
});

test('a diff says that it may not read argocd-cm', async ({ cluster }) => {
  const rbac = 'rbac.authorization.k8s.io';
  const roleRef = { apiGroup: rbac, kind: 'ClusterRole', name: 'reader' };
  const subjects = [{ apiGroup: rbac, kind: 'User', name: 'tenant' }];
  const grant = (inside) => cluster.apply(object(`${rbac}/v1`, 'RoleBinding', 'tenant', { roleRef, subjects }, inside));
  const config = JSON.parse(cluster.kubectl(['config', 'view', '--raw', '--minify', '-o', 'json']).stdout);
  config.users[0].user.as = 'tenant';
  const flags = against({ kubeconfig: `${scratch({ config })}/config` });
  const saysSo = async () => skipsOf((await diff(app(SHOP), flags)).report).includes('argocd-cm may not be read');
  for (const inside of ['shop', 'kube-system']) grant(inside);
  await eventually('it is named', () => saysSo().catch(() => false));
  grant('argocd');
  await eventually('it is no longer named', async () => !(await saysSo()));
});

test('one snapshot covers a folder of apps, also as JSON', async ({ cluster }) => {
  const appFile = { version: 1, components: { all: { manifests: ['all.json'] } } };
  const cwd = scratch({
    'apps/a/keelson.yaml': appFile,
    'apps/a/all.json': configMap('theirs', { a: '1' }),
    'apps/b/keelson.yaml': appFile,
    'apps/b/all.json': configMap('b', {}, 'tenants'),
  });
  const { stdout } = await keelson(['snapshot', 'apps', '-o', 'json', ...against(cluster, 'reader')], { cwd });
  writeFiles(cwd, { 'live/default.json': stdout });
  const { report } = await keelsonJson(['diff', 'apps', '--live', 'live'], { cwd });
  assert.equal([actionsOf(report), report.skipped], [['update ConfigMap theirs data.a', 'create ConfigMap b'], []]);
});

test('a snapshot that is missing, later, cut short or of another cluster is no answer', async ({ snapshot, live }) => {
  const refusal = async (flags, files = {}) => {
    const { code, stdout, stderr } = await keelson(['diff', '-e', 'east', ...flags], {
      cwd: writeFiles(app(SHOP), files),
    });
    assert.equal([code, stdout], [2, '']);
    return stderr;
  };
  const saved = (text) => ['--live', scratch({ 'east.yaml': text })];
  const lock = { version: 1, environments: { east: { identity: 'another' } } };
  assert.match(await refusal(['--live', scratch({ 'west.yaml': snapshot })]), /there is no .*east\.yaml/);
  const twice = scratch({ 'east.yaml': snapshot, 'east.yml': snapshot });
  assert.match(await refusal(['--live', twice]), 'two snapshots of one environment, east.yaml and east.yml');
  assert.match(await refusal(saved(snapshot.replace(/^version: 1$/m, 'version: 2'))), 'upgrade keelson');
  assert.match(await refusal(saved(snapshot.slice(0, snapshot.lastIndexOf('\n  - ')))), 'take the snapshot again');
  assert.match(await refusal(live, { 'keelson.lock': lock }), 'this is not the cluster that keelson.lock records');
  assert.match(await refusal([...live, '--dry-run']), '--dry-run asks a cluster');
});

/** A webhook on loopback for the Deployments and Secrets in a namespace. `judge` gives its part of the response. */
async function withWebhook(cluster, inside, judge, use) {
  const server = createServer({ cert, key }, async (request, response) => {
    const review = await json(request);
    const answer = { uid: review.request.uid, allowed: true, ...judge(review.request) };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion: review.apiVersion, kind: review.kind, response: answer }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const webhook = {
    name: `${inside}.keelson.test`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: base64(cert) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': inside } },
    rules: [
      {
        apiGroups: ['*'],
        apiVersions: ['v1'],
        operations: ['CREATE', 'UPDATE'],
        resources: ['deployments', 'secrets'],
      },
    ],
  };
  const hooks = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  try {
    await cluster.request('POST', hooks, { metadata: { name: inside }, webhooks: [webhook] });
    let heard = false;
    server.once('request', () => (heard = true));
    const probe = () =>
      cluster.request('POST', `/api/v1/namespaces/${inside}/secrets?dryRun=All`, { metadata: { name: 'probe' } });
    await eventually('the webhook is called', () => probe().then(() => heard));
    await use();
  } finally {
    await cluster.request('DELETE', `${hooks}/${inside}`);
    server.close().closeAllConnections();
  }
}

test('a dry run hears a webhook refuse a control plane with additional containers and volumes', async ({ cluster }) => {
  const judge = ({ object: { spec } }) =>
    spec?.template.spec.volumes.some(({ hostPath }) => hostPath) && {
      allowed: false,
      status: { message: `${spec.template.spec.containers.at(-1).name} may not mount the host` },
    };
  const tried = (...values) =>
    keelsonJson(['diff', 'fixtures/kamaji', '--dry-run', ...against(cluster), ...values]).then(({ code, report }) => ({
      code,
      refused: report.changes.filter(({ action }) => action === 'rejected'),
    }));
  const additions = {
    additionalContainers: [
      { name: 'shipper', image: 'shipper:1', volumeMounts: [{ name: 'logs', mountPath: '/logs' }] },
    ],
    additionalVolumes: [{ name: 'logs', hostPath: { path: '/var/log' } }],
  };
  await withWebhook(cluster, 'tenants', judge, async () => {
    assert.equal(await tried(), { code: 1, refused: [] });
    const { code, refused } = await tried('--values', `${scratch({ 'v.json': { 'tenant-00': additions } })}/v.json`);
    assert.equal([code, refused.map(({ kind }) => kind)], [3, ['Deployment']]);
    assert.match(refused[0].reason, /denied the request: .* may not mount the host/);
  });
});

test('a dry run sends what the sync would, masks the answer and stores nothing', async ({ cluster }) => {
  const seen = [];
  const judge = ({ object: it, dryRun }) => {
    if (it.kind === 'Deployment') seen.push([dryRun, it.spec.replicas, it.spec.template.spec.containers[0].image]);
    if (it.metadata.name === 'db') return { allowed: false, status: { message: `${PASSWORD} is weak` } };
    return { warnings: ['web is unsigned'] };
  };
  const stored = () =>
    cluster.kubectl(['get', 'namespaces,deployments,secrets,serviceaccounts', '-A', '-ojson']).stdout;
  await withWebhook(cluster, 'shop', judge, async () => {
    const [before, start] = [stored(), cluster.auditLog().length];
    for (const mode of [[], ['--server-side']]) {
      const { code, report } = await diff(app(EDITED), ['--dry-run', ...mode, ...against(cluster)]);
      const [deployment, db] = report.changes;
      assert.equal([code, deployment.action, db.action], [3, 'update', 'rejected']);
      assert.ok(deployment.notes.includes('the server warns: web is unsigned'));
      assert.match(db.reason, '(hidden) is weak');
      assert.is(skipsOf(report), 'ConfigMap fresh/first: no dry run: it needs fresh, which only this sync creates');
      assert.equal(seen.splice(0), [[true, 5, 'web:2']]);
    }
    const writes = sentSince(cluster, start).filter((event) => !isRead(event));
    assert.is(writes.length, 10);
    for (const { requestURI } of writes) assert.match(requestURI, /[?&]dryRun=All$/);
    assert.is(stored(), before);
  });
});

test('a dry run meets a quota, skips a kind that the sync defines, and needs the right to write', async ({
  cluster,
}) => {
  const [quotas, hard] = ['/api/v1/namespaces/full/resourcequotas', { configmaps: '0' }];
  const { body } = await cluster.request('POST', quotas, { metadata: { name: 'none' }, spec: { hard } });
  await cluster.request('PUT', `${quotas}/none/status`, { ...body, status: { hard, used: hard } });
  const probe = () =>
    cluster.request('POST', '/api/v1/namespaces/full/configmaps?dryRun=All', { metadata: { name: 'a' } });
  await eventually('the quota holds', async () => /exceeded/.test((await probe()).body.message));
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const spec = { group: 'keelson.test', scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.keelson.test', { spec }, null);
  const cwd = app([configMap('more', {}, 'full'), crd, object('keelson.test/v1', 'Widget', 'first')], 'other');

  // keelson's own check is off, so that only the server can refuse.
  const { code, report } = await diff(cwd, ['--dry-run', '--rules', 'resource-quota=off', ...against(cluster)]);
  assert.equal([code, ...report.changes.map(({ action }) => action)], [3, 'rejected', 'create', 'create']);
  assert.match(report.changes[0].reason, 'exceeded quota: none');
  assert.is(skipsOf(report), 'Widget shop/first: no dry run: this sync creates or changes its CRD');
  const reader = await keelson(['diff', '-e', 'east', '--dry-run', ...against(cluster, 'reader')], { cwd });
  assert.equal([reader.code, reader.stdout], [2, '']);
  assert.match(reader.stderr, 'User "reader" cannot create');
});

const now = { headers: { 'retry-after': '0' } };
/** Promises a second page, and then says that its token has expired. */
const expire = (response, request) =>
  request.url.includes('continue=')
    ? faults.status(410, { reason: 'Expired' })(response)
    : response.end(JSON.stringify({ items: [], metadata: { continue: 'next' } }));
const read = /^\/api\/v1\/namespaces\/shop\/secrets\/db/;
const discovery = /^\/apis$/;
const listing = /^\/api\/v1\/secrets\?/;
const [RIGHT, UNCHECKED, NO_ANSWER] = ['the right answer', 'a deletion that is said to be unchecked', 'exit 2'];
const EVERYWHERE = [read, discovery, listing];

/** Diffs the edited app through a proxy that shows `fault` at each of these places. */
async function diffThrough(cluster, places, fault, times) {
  const proxy = await startFaultProxy(cluster);
  for (const place of places) proxy.fail(place, fault, times);
  // Otherwise what cannot be listed across the cluster would still be found in its namespace.
  proxy.fail(/^\/api\/v1\/namespaces\/shop\/secrets\?/, faults.status(403));
  const result = await keelson(['diff', '-e', 'east', '-o', 'json', ...against(proxy)], { cwd: app(EDITED) }).finally(
    proxy.close,
  );
  assert.ok(proxy.requests.every(({ method }) => method === 'GET'));
  const asked = places.map((place) => proxy.requests.filter(({ url }) => place.test(url)).length);
  assert.not(asked.includes(0), 'the fault was never shown');
  return { ...result, asked };
}

function outcomeOf({ code, stdout }) {
  if (code === 2 && stdout === '') return NO_ANSWER;
  const report = JSON.parse(stdout);
  const isUnchecked = /deletions were not checked.*\bSecret\b/.test(skipsOf(report));
  assert.equal([code, ...actionsOf(report)], [1, ...(isUnchecked ? EDITS.slice(0, -1) : EDITS)]);
  return isUnchecked ? UNCHECKED : RIGHT;
}

for (const [title, fault, places] of [
  ['a 429', faults.status(429, now), EVERYWHERE],
  ['a 500', faults.status(500, now), EVERYWHERE],
  ['a cut connection', faults.cut, EVERYWHERE],
  ['an expired page token', expire, [listing]],
]) {
  test(`${title} that passes leaves the diff right`, async ({ cluster }) => {
    assert.is(outcomeOf(await diffThrough(cluster, places, fault, 2)), RIGHT);
  });
}

for (const [title, fault, places, expected] of [
  ['a 403', faults.status(403), EVERYWHERE, [NO_ANSWER, NO_ANSWER, UNCHECKED]],
  ['a 429', faults.status(429, now), EVERYWHERE, [NO_ANSWER, NO_ANSWER, UNCHECKED]],
  ['a 500', faults.status(500, now), EVERYWHERE, [NO_ANSWER, NO_ANSWER, UNCHECKED]],
  ['a cut connection', faults.cut, EVERYWHERE, [NO_ANSWER, NO_ANSWER, NO_ANSWER]],
  ['an expired page token', expire, [listing], [UNCHECKED]],
]) {
  test(`${title} that lasts never gives a wrong diff`, async ({ cluster }) => {
    const results = await Promise.all(places.map((place) => diffThrough(cluster, [place], fault)));
    assert.equal(results.map(outcomeOf), expected);
  });
}

test('an Application that cannot be read at first is not taken for absent', async ({ cluster }) => {
  const proxy = await startFaultProxy(cluster);
  proxy.fail(/\/applications\?fieldSelector/, faults.page(200), 1);
  const { code, stdout } = await keelson(['diff', '-e', 'east', ...against(proxy)], { cwd: app(SHOP) }).finally(
    proxy.close,
  );
  assert.equal([code, stdout], [2, '']);
});

test('a hang is no answer', async ({ cluster }) => {
  // The thirty seconds' wait for a silent server ends early, but only once a request hangs.
  const { setTimeout } = globalThis;
  const waits = [];
  const hang = () => {
    for (const giveUp of waits.splice(0)) setTimeout(giveUp, 500);
  };
  globalThis.setTimeout = (callback, delay, ...rest) => {
    if (delay === 30_000) waits.push(callback);
    return setTimeout(callback, delay, ...rest);
  };
  try {
    for (const place of EVERYWHERE) {
      const result = await diffThrough(cluster, [place], hang);
      assert.equal([outcomeOf(result), /no answer for/.test(result.stderr)], [NO_ANSWER, true]);
    }
  } finally {
    globalThis.setTimeout = setTimeout;
  }
});

test('an aggregated API with no backend is asked once, and the diff goes on', async ({ cluster }) => {
  const service = { namespace: 'default', name: 'missing' };
  const spec = { group: 'broken.test', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, service };
  cluster.apply(object('apiregistration.k8s.io/v1', 'APIService', 'v1.broken.test', { spec }, null));
  const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
  const index = () => cluster.request('GET', '/apis', undefined, { accept });
  await eventually('it is known to be broken', async () => JSON.stringify((await index()).body).includes('"Stale"'));
  const result = await diffThrough(cluster, [/broken\.test/], (_response, _request, forward) => forward());
  assert.equal([outcomeOf(result), result.asked], [RIGHT, [1]]);
  assert.match(skipsOf(JSON.parse(result.stdout)), 'could not be listed: broken.test/v1');
});

test('a default project that may not be read is not taken to permit everything', async ({ cluster }) => {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const spec = {
    group: 'argoproj.io',
    scope: 'Namespaced',
    names: { kind: 'AppProject', plural: 'appprojects' },
    versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
  };
  cluster.apply(
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'appprojects.argoproj.io', { spec }, null),
  );
  const proxy = await startFaultProxy(cluster);
  proxy.fail(/\/appprojects/, faults.status(403));
  const saysSo = async () =>
    skipsOf((await diff(app(SHOP), against(proxy))).report).includes('AppProject default may not be read');
  await eventually('it is named', saysSo).finally(proxy.close);
});

test('but for the dry runs, the server saw only reads', ({ cluster }) => {
  const others = sentSince(cluster, 0).filter(({ requestURI }) => !requestURI.endsWith('dryRun=All'));
  assert.ok(others.length > 0 && others.every(isRead));
});

test.run();
