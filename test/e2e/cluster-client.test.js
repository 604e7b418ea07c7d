import { gzipSync } from 'node:zlib';
import * as assert from 'uvu/assert';
import { readLive } from '../../src/live/counterparts.ts';
import { readPolicies } from '../../src/live/policies.ts';
import { noAnswer, withClient } from '../support/client.js';
import { clusterSuite, eventually, ownCrdFiles } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';

const CROWD = 520;
const object = (apiVersion, kind, name, namespace) => ({ apiVersion, kind, metadata: { name, namespace } });
const configMap = (name, namespace = 'crowd') => object('v1', 'ConfigMap', name, namespace);
const numbered = (count, from = 0) => Array.from({ length: count }, (_, n) => configMap(`map-${1000 + from + n}`));
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
const listCrowd = async (client, options) =>
  client.list(await client.resource('v1', 'ConfigMap'), { namespace: 'crowd', ...options });

const test = clusterSuite('the cluster client', async (cluster) => {
  await cluster.installCrds(ownCrdFiles);
  cluster.apply([
    object('v1', 'Namespace', 'crowd'),
    { ...configMap('settings', 'default'), data: { a: 'ü' } },
    { ...object('cert-manager.io/v1', 'Issuer', 'ca', 'default'), spec: { selfSigned: {} } },
  ]);
  const create = (map, n) => {
    const metadata = { ...map.metadata, labels: { tens: String(n % 10 === 0) } };
    return cluster.request('POST', '/api/v1/namespaces/crowd/configmaps', { metadata, data: { a: 'b' } });
  };
  for (let from = 0; from < CROWD; from += 10) await Promise.all(numbered(10, from).map(create));
});

/** A test whose client reaches the server through a proxy, as the reader unless it asks to be admin. */
function scenario(title, run, { user = 'reader', timeoutMs } = {}) {
  test(title, async ({ cluster }) => {
    const proxy = await startFaultProxy(cluster, { user: { token: cluster.tokens[user] } });
    const sent = (pattern) => proxy.requests.filter(({ url }) => pattern.test(url));
    const options = { kubeconfig: proxy.kubeconfig, timeoutMs };
    await withClient(options, (client) => run({ client, cluster, proxy, sent })).finally(proxy.close);
  });
}

scenario('tells its version, identity and kinds, from two discovery requests', async ({ client, cluster, sent }) => {
  assert.is(await client.version(), (await cluster.request('GET', '/version')).body.gitVersion);
  assert.is(
    await client.identity(),
    cluster.kubectl(['get', 'ns', 'kube-system', '-ojsonpath={.metadata.uid}']).stdout,
  );
  const { plural, namespaced } = await client.resource('networking.k8s.io/v1', 'IngressClass');
  assert.equal([plural, namespaced], ['ingressclasses', false]);
  assert.is(await client.resource('apps/v1beta1', 'Deployment'), undefined);
  assert.is(await client.resource('apps/v1', 'Scale'), undefined);
  assert.is(sent(/^\/apis/).length + sent(/^\/api(\/v1)?$/).length, 2);
});

scenario('finds the listable kinds that kubectl finds, with or without aggregated discovery', async (context) => {
  const { client, cluster, proxy } = context;
  const served = await client.listableResources();
  const names = served.resources.map(({ plural, apiVersion }) =>
    [plural, ...apiVersion.split('/').slice(0, -1)].join('.'),
  );
  assert.equal(
    names.sort(),
    cluster.kubectl(['api-resources', '--verbs=list', '-oname']).stdout.trim().split('\n').sort(),
  );

  proxy.fail(/^\/apis?$/, (_, request, forward) => {
    request.headers.accept = 'application/json';
    forward();
  });
  const plain = await withClient({ kubeconfig: proxy.kubeconfig }, (other) => other.listableResources());
  const describe = ({ resources }) => resources.map((it) => `${it.apiVersion} ${it.kind} ${it.namespaced}`).sort();
  assert.equal(describe(plain), describe(served));
  assert.is(context.sent(/^\/apis\/apps\/v1$/).length, 1);
});

scenario('lists in pages, by label, and metadata alone', async ({ client, sent }) => {
  const all = await listCrowd(client);
  assert.equal(namesOf(all), namesOf(numbered(CROWD)));
  assert.equal([all[0].apiVersion, all[0].kind, all[0].data], ['v1', 'ConfigMap', { a: 'b' }]);
  assert.is(sent(/configmaps/).length, 2);
  const some = await listCrowd(client, { labelSelector: 'tens in (true)', metadataOnly: true });
  assert.is(some.length, CROWD / 10);
  assert.equal(some[0], { apiVersion: 'v1', kind: 'ConfigMap', metadata: all[0].metadata });
});

scenario('keeps 64-bit integers exact', async ({ client, cluster }) => {
  const body =
    '{"apiVersion":"cert-manager.io/v1","kind":"Issuer","metadata":{"name":"big"},"spec":{"n":9007199254740993}}';
  await cluster.request('POST', '/apis/cert-manager.io/v1/namespaces/default/issuers', body);
  const [live] = await readLive(client, [JSON.parse(body)]);
  assert.is(live.spec.n, 9007199254740993n);
});

scenario('reads live counterparts; a missing object, namespace or kind is absent', async ({ client }) => {
  const live = await readLive(client, [
    object('v1', 'ConfigMap', 'settings'),
    configMap('settings', 'default'),
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'system:discovery', 'ignored'),
    ...['missing', '..', 'a/b', 'settings?x', undefined].map((name) => configMap(name, 'default')),
    ...namesOf(numbered(20)).map((name) => configMap(name, 'not-yet')),
    object('example.test/v1', 'Widget', 'a'),
  ]);
  assert.equal(namesOf(live), ['settings', 'system:discovery']);
  assert.equal(live[0].data, { a: 'ü' });
  assert.is(live[0].metadata.managedFields[0].manager, 'kubectl-client-side-apply');
});

scenario('an object is found when its wanted version is not served', async ({ client }) => {
  const [live] = await readLive(client, [object('cert-manager.io/v2', 'Issuer', 'ca')]);
  assert.is(live.apiVersion, 'cert-manager.io/v1');
});

scenario('gets a few by name, lists many, and stops a list that is mostly of others', async (context) => {
  const { client, proxy, sent } = context;
  const cost = async (wanted) => {
    proxy.requests.length = 0;
    assert.equal(namesOf(await readLive(client, wanted)), namesOf(wanted));
    return {
      lists: sent(/configmaps\?/).map(({ url }) => /limit=(\d+)/.exec(url)[1]),
      gets: sent(/configmaps\//).length,
    };
  };
  assert.equal(await cost(numbered(5)), { lists: [], gets: 5 });
  assert.equal(await cost(numbered(200, 300)), { lists: ['500', '300'], gets: 0 });
  assert.equal(await cost(numbered(10, 35)), { lists: ['40'], gets: 5 });
});

scenario('without the right to list it gets each one, over a few kept connections', async ({ client, proxy }) => {
  proxy.fail(/configmaps\?/, faults.status(403));
  assert.is((await readLive(client, numbered(100))).length, 100);
  assert.ok(proxy.connections <= 16, `${proxy.connections} connections`);
});

for (const [title, fault, message, status] of [
  ['403', faults.status(403), /cannot get configmaps map-1000 in namespace crowd: forbidden for context test/, 403],
  ['a lasting 429', faults.status(429, { headers: { 'retry-after': '0' } }), /too busy/, 429],
  ['a lasting 500', faults.status(500), /failed \(HTTP 500\): a fault for the test/, 500],
  ["a gateway's 404", faults.page(404), /HTTP 404/, 404],
  ['a login page', faults.page(200), /does not answer as a Kubernetes API server does/],
  ['a connection that is always cut', faults.cut, /cannot reach https:\/\/127.0.0.1/],
]) {
  scenario(`${String(title)} is no answer, not an absence`, async ({ client, proxy }) => {
    proxy.fail(/configmaps/, fault);
    const error = await noAnswer(() => readLive(client, numbered(1)), message);
    assert.is(error.status, status);
  });
}

for (const [title, fault] of [
  ['429', faults.status(429, { headers: { 'retry-after': '0' } })],
  ['500', faults.status(500)],
  ['cut connection', faults.cut],
  ['expired page token', faults.status(410, { reason: 'Expired' })],
]) {
  scenario(`a passing ${String(title)} leaves a list whole, with nothing twice`, async ({ client, proxy, sent }) => {
    proxy.fail(/continue=/, fault, 2);
    assert.equal(namesOf(await listCrowd(client)), namesOf(numbered(CROWD)));
    assert.is(sent(/continue=/).length, 3);
  });
}

scenario('a token that always expires is no answer', async ({ client, proxy }) => {
  proxy.fail(/continue=/, faults.status(410, { reason: 'Expired' }));
  await noAnswer(() => listCrowd(client, { metadataOnly: true }), /HTTP 410/);
});

scenario(
  'a hang is no answer, before a reply or in the middle of one',
  async ({ client, proxy }) => {
    proxy.fail(/version/, faults.hang);
    proxy.fail(/kube-system/, (response) => response.write('{'));
    await noAnswer(() => client.version(), /no answer for 0.3 s/);
    await noAnswer(() => client.identity(), /no answer for 0.3 s/);
  },
  { timeoutMs: 300 },
);

scenario(
  'a reply that drips has a deadline',
  async ({ client, proxy }) => {
    proxy.fail(/version/, (response) => {
      const drip = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(drip));
    });
    await noAnswer(() => client.version(), /its reply did not end in 2 s/);
  },
  { timeoutMs: 500 },
);

const emptyCore = { kind: 'APIGroupDiscoveryList', items: [{ metadata: {}, versions: [{ version: 'v1' }] }] };
const noResources = { kind: 'APIResourceList', resources: [] };
for (const [lack, apiVersion, replies] of [
  ['any version', 'v1', { '/api': { kind: 'APIVersions', versions: [] } }],
  ['the core group', 'apps/v1', { '/api': { kind: 'APIGroupDiscoveryList', items: [] } }],
  ['core kinds', 'v1', { '/api': emptyCore, '/api/v1': noResources }],
  ['any other group', 'apps/v1', { '/apis': { kind: 'APIGroupList', groups: [] } }],
]) {
  scenario(`discovery without ${lack} is no answer`, async ({ client, proxy }) => {
    for (const [path, body] of Object.entries(replies)) {
      proxy.fail(new RegExp(`^${path}$`), (response) => response.end(JSON.stringify(body)));
    }
    await noAnswer(() => client.resourceInAnyVersion(apiVersion, 'Any'), /does not answer as a Kubernetes API server/);
  });
}

scenario(
  'where a gateway lists only the core API, the policies that are not known are named',
  async ({ client, proxy }) => {
    proxy.fail(/^\/apis$/, (response) => response.end(JSON.stringify({ kind: 'APIGroupList', groups: [] })));
    const { gaps } = await readPolicies(client, [], ['default'], false);
    assert.match(gaps.join(), /could not be read: .*ValidatingAdmissionPolicy/);
  },
);

scenario('a reply may be compressed, but not without bound', async ({ client, proxy, sent }) => {
  const compressed = (bytes) => (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bytes);
  proxy.fail(/version/, compressed(gzipSync('{"gitVersion": "v1.2.3"}')), 1);
  assert.is(await client.version(), 'v1.2.3');
  assert.is(sent(/version/)[0].headers['accept-encoding'], 'gzip');
  proxy.fail(/version/, compressed(Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20))))));
  await noAnswer(() => client.version(), /larger than \d+ MiB/);
});

scenario('closing abandons the requests that are under way or waiting', async ({ client, proxy }) => {
  proxy.fail(/version/, () => client.close());
  const outcomes = await Promise.allSettled(Array.from({ length: 100 }, () => client.version()));
  assert.ok(outcomes.every(({ status }) => status === 'rejected'));
  assert.ok(proxy.requests.length <= 16);
});

scenario('discovery that is refused is no answer', async ({ client, proxy }) => {
  proxy.fail(/^\/apis$/, faults.status(403));
  await noAnswer(() => readLive(client, [object('apps/v1', 'Deployment', 'web')]), /cannot list the cluster's APIs/);
});

test('the audit log shows only reads so far', ({ cluster }) => {
  const events = cluster.auditLog().filter(({ userAgent }) => userAgent === 'keelson');
  assert.equal(new Set(events.map(({ verb }) => verb)), new Set(['get', 'list']));
});

scenario(
  'a dry run gives the verdict and stores nothing',
  async ({ client, cluster, sent }) => {
    const resource = await client.resource('v1', 'ConfigMap');
    const attempt = (verb, name, data) =>
      client.dryRun(resource, {
        verb,
        fieldManager: 'test',
        object: { ...configMap(name, 'default'), data },
        ...(verb.endsWith('merge') && { patch: { data } }),
      });
    const before = cluster.kubectl(['get', 'configmaps', '-ojson']).stdout;
    assert.equal((await attempt('create', 'new', { b: 'c' })).object.data, { b: 'c' });
    for (const verb of ['apply', 'merge', 'strategic-merge']) {
      assert.equal((await attempt(verb, 'settings', { a: verb })).object.data, { a: verb });
    }
    const invalid = await attempt('apply', 'a?dryRun=#', {});
    assert.equal([invalid.accepted, invalid.status, invalid.causes[0].field], [false, 422, 'metadata.name']);
    assert.match((await attempt('apply', 'settings', { a: 1 })).message, 'expected string');
    await noAnswer(() => attempt('apply', 'settings/status', {}), /cannot be a name/);

    assert.is(cluster.kubectl(['get', 'configmaps', '-ojson']).stdout, before);
    for (const { url } of sent(/configmaps/)) assert.match(url, /&dryRun=All$/);
  },
  { user: 'admin' },
);

scenario(
  "admission's refusals and warnings are part of the verdict",
  async ({ client, cluster }) => {
    const pod = (namespace) => ({
      ...object('v1', 'Pod', 'web', namespace),
      spec: { containers: [{ name: 'a', image: 'a' }] },
    });
    const attempt = async (mode) => {
      const metadata = { name: mode, labels: { [`pod-security.kubernetes.io/${mode}`]: 'restricted' } };
      await cluster.request('POST', '/api/v1/namespaces', { metadata });
      return client.dryRun(await client.resource('v1', 'Pod'), {
        verb: 'create',
        object: pod(mode),
        fieldManager: 'test',
      });
    };
    const refused = await attempt('enforce');
    assert.equal([refused.accepted, refused.status], [false, 403]);
    assert.match((await attempt('warn')).warnings[0], 'would violate PodSecurity "restricted:latest"');
  },
  { user: 'admin' },
);

scenario('a dry run that is forbidden or fails is no verdict, and quotes no Secret', async ({ client, proxy }) => {
  const secret = { ...object('v1', 'Secret', 'db'), stringData: { password: 'hunter2' } };
  const resource = await client.resource('v1', 'Secret');
  const attempt = () => client.dryRun(resource, { verb: 'apply', object: secret, fieldManager: 'test' });
  await noAnswer(attempt, /User "reader" cannot patch/);
  proxy.fail(/secrets/, faults.status(500, { message: 'hunter2', headers: { 'retry-after': '0' } }));
  await noAnswer(attempt, /failed \(HTTP 500\)$/);
});

scenario('one broken aggregated API stops only what needs it', async ({ client, cluster }) => {
  const service = { namespace: 'default', name: 'missing' };
  const spec = { group: 'broken.test', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, service };
  cluster.apply({ ...object('apiregistration.k8s.io/v1', 'APIService', 'v1.broken.test'), spec });
  await eventually('the API is registered', async () => {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    const { body } = await cluster.request('GET', '/apis', undefined, { accept });
    return body.items.some(({ metadata }) => metadata.name === 'broken.test');
  });
  const { resources, failed } = await client.listableResources();
  assert.ok(resources.some(({ kind }) => kind === 'Deployment'));
  assert.equal(
    failed.map(({ apiVersion, error }) => [apiVersion, error.status]),
    [['broken.test/v1', 503]],
  );
  assert.is((await readLive(client, numbered(1))).length, 1);
  await noAnswer(() => readLive(client, [object('broken.test/v1', 'Widget', 'a')]), /what broken.test\/v1 serves/);
  await noAnswer(() => readLive(client, [object('broken.test/v2', 'Widget', 'a')]), /what broken.test\/v1 serves/);
});

test.run();
