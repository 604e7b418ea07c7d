// Runs the rendered API server, controller manager and scheduler against two etcds, changing only paths and addresses.
import { execFileSync } from 'node:child_process';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { freePorts, startDaemons } from '../../scripts/lib/daemons.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { eventually } from '../support/cluster.js';
import { ETCD_TLS, renderControlPlane } from '../support/control-plane.js';
import { commandOf, issueCertificates } from '../support/control-plane-pod.js';
import { makeCa, makeCertificate } from '../support/pki.js';
import { scratch } from '../support/scratch.js';

const PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
const LOOPBACK = '--bind-address=127.0.0.1';

const test = suiteNeeding('a rendered control plane', 'etcd', 'etcdctl', ...PROGRAMS);

const etcdCa = makeCa();
const etcdServer = makeCertificate({ issuer: etcdCa, sans: ['127.0.0.1'], usages: ['serverAuth', 'clientAuth'] });
const etcdClient = makeCertificate({ issuer: etcdCa, usages: ['clientAuth'] });
const running = [];

function start(...commands) {
  running.push(startDaemons(scratch(), commands));
  return running.at(-1);
}

async function startEtcd() {
  const [port, peerPort] = await freePorts(2);
  const [url, peerUrl] = [`https://127.0.0.1:${port}`, `http://127.0.0.1:${peerPort}`];
  const { stop } = start([
    binary('etcd'),
    `--data-dir=${join(scratch(), 'data')}`,
    '--unsafe-no-fsync',
    '--client-cert-auth',
    `--trusted-ca-file=${etcdCa.certFile}`,
    `--cert-file=${etcdServer.certFile}`,
    `--key-file=${etcdServer.keyFile}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ]);
  const access = [
    '--endpoints',
    url,
    '--cacert',
    etcdCa.certFile,
    '--cert',
    etcdClient.certFile,
    '--key',
    etcdClient.keyFile,
  ];
  const read = () =>
    JSON.parse(execFileSync(binary('etcdctl'), [...access, 'get', '', '--prefix', '--keys-only', '-w', 'json']));
  return {
    endpoints: [`127.0.0.1:${port}`],
    keys: () => read().kvs.map(({ key }) => atob(key)),
    revision: () => read().header.revision,
    stop,
  };
}

async function send({ body, ...options }) {
  const response = await new Promise((resolve, reject) => {
    httpsRequest({ host: '127.0.0.1', ...options }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
  const reply = await text(response);
  const isJson = response.headers['content-type'] === 'application/json';
  return { status: response.statusCode, body: isJson ? JSON.parse(reply) : reply };
}

/** Renders a control plane with `resources` in the store `other`, runs `programs`, and waits for their own probes. */
async function boot({ main, other, resources, programs, dataStoreSchema }) {
  const [port, managerPort, schedulerPort] = await freePorts(3);
  const values = {
    network: { advertiseAddress: '192.0.2.10', port, serviceCIDRs: ['127.77.0.0/16'], podCIDRs: ['127.78.0.0/16'] },
    dataStoreSchema,
    dataStores: { default: { endpoints: main.endpoints, tls: ETCD_TLS }, other: { endpoints: other.endpoints } },
    dataStoreOverrides: resources.map((resource) => ({ resource, dataStore: 'other' })),
    pki: { certManager: { enabled: true, admin: true, algorithm: 'ECDSA' } },
    konnectivity: { enabled: true },
  };
  const plane = await renderControlPlane(values);
  const issued = issueCertificates(plane.objects);
  const secrets = Object.fromEntries(
    Object.entries({ ...issued, 'etcd-client': etcdClient }).map(([name, { cert, key }]) => [
      name,
      { 'tls.crt': cert, 'tls.key': key },
    ]),
  );
  secrets['etcd-client']['ca.crt'] = etcdCa.cert;

  const ca = issued['blue-ca'].cert;
  const ports = { 'kube-apiserver': port, 'kube-controller-manager': managerPort, 'kube-scheduler': schedulerPort };
  const relocation = {
    // The reconciler refuses to publish a loopback address.
    'kube-apiserver': ['--advertise-address=127.0.0.1', '--endpoint-reconciler-type=none'],
    'kube-controller-manager': [`--secure-port=${managerPort}`, `--flex-volume-plugin-dir=${scratch()}`],
    'kube-scheduler': [`--secure-port=${schedulerPort}`],
  };

  /** As the kubelet probes: with no credentials, and whatever the certificate. */
  const probe = (name, kind) =>
    send({ port: ports[name], path: plane.container(name)[kind].httpGet.path, rejectUnauthorized: false }).then(
      ({ status }) => status,
      () => undefined,
    );

  for (const name of programs) {
    const daemon = start([...commandOf(plane, name, secrets), LOOPBACK, ...relocation[name]]);
    for (const kind of ['startupProbe', 'livenessProbe', 'readinessProbe']) {
      await eventually(`${name} passes its ${kind}`, async () => {
        assert.not(daemon.haveExited(), daemon.logs());
        return (await probe(name, kind)) === 200;
      });
    }
  }

  const { cert, key } = issued['blue-admin-certificate'];
  return {
    values,
    ca,
    probe,
    request: (path, options) => send({ port, ca, path, ...options }),
    asAdmin: (path, options) => send({ port, ca, cert, key, path, ...options }),
  };
}

async function create(plane, object) {
  const { apiVersion, kind, metadata } = object;
  const within = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${within}/${kind.toLowerCase()}s`;
  const { status, body } = await plane.asAdmin(path, { method: 'POST', body: object });
  assert.is(status, 201, body.message);
}

/** What the server can list, each as `group/plural`. */
async function listableResources(plane) {
  const { groups } = (await plane.asAdmin('/apis')).body;
  const found = [];
  for (const name of ['', ...groups.map((group) => group.name)]) {
    const { resources } = (await plane.asAdmin(name ? `/apis/${name}/v1` : '/api/v1')).body;
    found.push(...resources.filter(({ verbs }) => verbs.includes('list')).map((it) => `${name}/${it.name}`));
  }
  return found;
}

test.after(() => Promise.all(running.map((it) => it.stop())));

test('boots, and each probe passes', async (context) => {
  const [main, other] = [await startEtcd(), await startEtcd()];
  const resources = ['/events', 'apps/replicasets'];
  const plane = await boot({ main, other, resources, programs: PROGRAMS, dataStoreSchema: 'blue' });
  Object.assign(context, { main, other, plane });
  assert.is((await plane.request('/api/v1/secrets')).status, 403);
});

test('the controller manager makes a pod, and the scheduler looks for a node', async ({ plane }) => {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
  await create(plane, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'default' },
    spec: { selector: { matchLabels: labels }, template },
  });
  await eventually('the pod is found unschedulable', async () => {
    const { body } = await plane.asAdmin('/api/v1/namespaces/default/events');
    return body.items.some((it) => it.reason === 'FailedScheduling');
  });
});

test('the overridden resources are in the second store, and all others in the first', ({ main, other }) => {
  const resourcesIn = (store) => [...new Set(store.keys().map((key) => key.split('/', 3).join('/')))];
  assert.equal(resourcesIn(other), ['/blue/events', '/blue/replicasets']);
  const rest = resourcesIn(main);
  assert.equal(
    rest.filter((it) => !it.startsWith('/blue/') || resourcesIn(other).includes(it)),
    [],
  );
  for (const resource of ['deployments', 'pods', 'leases', 'namespaces'])
    assert.ok(rest.includes(`/blue/${resource}`), resource);
});

test('with the tenant output, a bootstrap token can find the cluster and read what a node needs', async ({ plane }) => {
  const tenant = { join: { caCertificate: plane.ca }, coreDNS: { enabled: false } };
  const { objects } = await renderControlPlane({ ...plane.values, output: 'tenant', tenant });
  for (const object of objects) await create(plane, object);
  const [id, secret] = ['abcdef', '0123456789abcdef'];
  await create(plane, {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: `bootstrap-token-${id}`, namespace: 'kube-system' },
    type: 'bootstrap.kubernetes.io/token',
    stringData: {
      'token-id': id,
      'token-secret': secret,
      'usage-bootstrap-signing': 'true',
      'usage-bootstrap-authentication': 'true',
      'auth-extra-groups': 'system:bootstrappers:kubeadm:default-node-token',
    },
  });
  await eventually('anyone can read a signed cluster-info', async () => {
    const { body } = await plane.request('/api/v1/namespaces/kube-public/configmaps/cluster-info');
    return body.data?.[`jws-kubeconfig-${id}`];
  });
  const headers = { authorization: `Bearer ${id}.${secret}` };
  const statusOf = async (path) => (await plane.request(`/api/v1/namespaces/kube-system/${path}`, { headers })).status;
  await eventually(
    'the token can read the configuration',
    async () => (await statusOf('configmaps/kubelet-config')) === 200,
  );
  assert.is(await statusOf('secrets'), 403);

  for (const { roleRef } of objects.filter((it) => it.kind === 'ClusterRoleBinding')) {
    assert.is(
      (await plane.asAdmin(`/apis/${roleRef.apiGroup}/v1/clusterroles/${roleRef.name}`)).status,
      200,
      roleRef.name,
    );
  }
});

test('every override key that the template takes has an effect', async ({ plane, main: busy, other: quiet }) => {
  const served = await listableResources(plane);
  const dataStoreOverrides = served.map((resource) => ({ resource, dataStore: 'other' }));
  const { findings } = await renderControlPlane({ ...plane.values, dataStoreOverrides }).catch((error) => error);
  const refused = served.filter((resource) => findings.some(({ message }) => message.includes(` ${resource};`)));
  assert.equal(refused, [
    '/componentstatuses',
    'apiregistration.k8s.io/apiservices',
    'events.k8s.io/events',
    'apiextensions.k8s.io/customresourcedefinitions',
  ]);

  const resources = served.filter((resource) => !refused.includes(resource));
  const green = await boot({
    main: quiet,
    other: busy,
    resources,
    programs: ['kube-apiserver'],
    dataStoreSchema: 'green',
  });
  // A list carries its store's revision, and the busy store is hundreds of writes ahead.
  const threshold = (quiet.revision() + busy.revision()) / 2;
  async function isInBusyStore(resource) {
    const [group, plural] = resource.split('/');
    const { body } = await green.asAdmin(`${group ? `/apis/${group}` : '/api'}/v1/${plural}?limit=1`);
    return Number(body.metadata.resourceVersion) > threshold;
  }
  for (const resource of resources) assert.ok(await isInBusyStore(resource), resource);
  assert.not(await isInBusyStore('apiregistration.k8s.io/apiservices'));
});

test("with an override's store down, the API server is not ready but stays alive", async ({ plane, other }) => {
  await other.stop();
  await eventually('readiness fails', async () => (await plane.probe('kube-apiserver', 'readinessProbe')) === 500);
  assert.is(await plane.probe('kube-apiserver', 'livenessProbe'), 200);
});

test.run();
