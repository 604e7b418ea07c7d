import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { clusterSuite, crdFiles } from '../support/cluster.js';
import { ETCD_TLS, renderControlPlane } from '../support/control-plane.js';
import { makeCa } from '../support/pki.js';

const sometimes = (fields) => fc.record(fields, { requiredKeys: [] });
const oneOf = fc.constantFrom;
const awkwardText = oneOf('no', '0644', '1e3', 'a: b', '$(x)', '---\n');

const etcd = fc
  .subarray(['/events', '/secrets', 'apps/replicasets', 'coordination.k8s.io/leases'])
  .map((resources) => ({
    dataStores: { default: { endpoints: ['a:2379', 'b:2379'], tls: ETCD_TLS }, other: { endpoints: ['c:2379'] } },
    dataStoreOverrides: resources.map((resource) => ({ resource, dataStore: 'other' })),
  }));
const basicAuth = { secretName: 'db' };
const kine = fc
  .tuple(
    oneOf('PostgreSQL', 'MySQL', 'NATS'),
    oneOf({ basicAuth }, { tls: ETCD_TLS }, { basicAuth, tls: { ca: ETCD_TLS.ca } }, { basicAuth, tls: ETCD_TLS }),
  )
  .map(([driver, access]) => ({ dataStores: { default: { driver, endpoints: ['db:1234'], ...access } } }));

const exposure = fc
  .tuple(
    oneOf(
      {},
      { type: 'NodePort' },
      { type: 'LoadBalancer', loadBalancerClass: 'example.com/lb', loadBalancerSourceRanges: ['192.0.2.0/24'] },
    ),
    oneOf(
      { advertiseAddress: '192.0.2.10', host: 'blue.example.com', certSANs: ['*.example.com'] },
      { advertiseAddress: '2001:db8::1', serviceCIDRs: ['fd00:1::/108', '10.96.0.0/16'], podCIDRs: ['fd00:2::/56'] },
    ),
    fc.boolean(),
  )
  .map(([service, network, enabled]) => ({
    service,
    network: { ...network, port: 30443 },
    konnectivity: { enabled, port: 30132 },
  }));

const mount = { name: 'scratch', mountPath: '/scratch' };
const additions = oneOf(
  {},
  {
    additionalVolumes: [{ name: 'scratch', emptyDir: {} }],
    additionalInitContainers: [{ name: 'prepare', image: 'prepare:1', volumeMounts: [mount] }],
    additionalContainers: [{ name: 'ship', image: 'ship:1', ports: [{ containerPort: 9000 }], volumeMounts: [mount] }],
    apiServer: {
      volumeMounts: [mount],
      extraArgs: { 'audit-log-path': '/scratch/log' },
      env: [{ name: 'A', value: 'b' }],
    },
    scheduler: { probes: { liveness: { tcpSocket: { port: 10259 } } } },
  },
);

const settings = sometimes({
  name: oneOf('a', 'b'.repeat(63)),
  version: oneOf('1.29.0', 'v1.33.5', 'v1.36.0-rc.1'),
  registry: oneOf('example.com:5000/k8s'),
  replicas: fc.nat(3),
  restart: awkwardText,
  labels: oneOf({ team: 'no' }),
  podAnnotations: fc.record({ note: awkwardText }),
  selectorLabels: oneOf({ plane: '1' }),
  strategy: oneOf({ type: 'Recreate' }, { rollingUpdate: { maxSurge: 1 } }),
  imagePullSecrets: oneOf([], ['pull']),
  tolerations: oneOf([{ operator: 'Exists' }]),
  topologySpreadConstraints: oneOf([]),
  pki: fc.record({
    certManager: fc.record({ enabled: oneOf(true), admin: fc.boolean(), algorithm: oneOf('RSA', 'ECDSA') }),
    ca: oneOf({}, { secretName: 'our-ca' }),
    scheduler: oneOf({}, { secretName: 'scheduler', kubeconfigFile: 'config' }),
  }),
});

const spread = fc
  .sample(fc.tuple(fc.oneof(etcd, kine), exposure, additions, settings), { seed: 6443, numRuns: 24 })
  .map((parts) => Object.assign({}, ...parts));

const test = clusterSuite('the control-plane template', async (cluster) => {
  await cluster.installCrds(crdFiles.filter((file) => file.includes('cert-manager')));
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'tenants', labels } });
});

/** Nothing is stored, so the cases can share names and ports. A warning, such as Pod Security's, is a failure. */
function assertAccepted(cluster, objects) {
  const { stdout, stderr } = cluster.apply(objects, ['--server-side', '--dry-run=server', '--validate=strict']);
  assert.is(stderr, '');
  assert.is(stdout.trimEnd().split('\n').length, objects.length);
}

test('the server accepts a spread of control planes, as restricted pods', async ({ cluster }) => {
  const objects = [];
  for (const values of spread) objects.push(...(await renderControlPlane(values)).objects);
  for (const part of [
    'mysql://',
    'postgres://',
    'nats://',
    'servers-overrides',
    'kine-certs',
    'proxy-server',
    'Issuer',
  ]) {
    assert.match(JSON.stringify(objects), part);
  }
  // Many cases share an object, and the server need judge it only once.
  assertAccepted(cluster, [...new Map(objects.map((it) => [JSON.stringify(it), it])).values()]);
});

test("the server accepts a tenant's objects", async ({ cluster }) => {
  const { objects } = await renderControlPlane({
    output: 'tenant',
    network: { advertiseAddress: '192.0.2.10', serviceCIDRs: ['127.77.0.0/16'] },
    konnectivity: { enabled: true },
    tenant: { join: { caCertificate: makeCa().cert } },
  });
  assertAccepted(cluster, objects);
});

test.run();
