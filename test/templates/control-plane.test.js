import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { render } from '../../src/index.ts';
import { ETCD_TLS, flagValues, renderControlPlane } from '../support/control-plane.js';
import { makeCa } from '../support/pki.js';

const sorted = (texts) => [...texts].sort((a, b) => (a < b ? -1 : 1));
const names = (items) => items.map((it) => it.name ?? `${it.kind} ${it.metadata.name}`);
const filesOf = ({ projected }) =>
  projected.sources.flatMap((it) => (it.secret ?? it.configMap).items.map(({ path }) => path));
const kine = (store) => renderControlPlane({ dataStores: { default: { endpoints: ['db:1234'], ...store } } });

test("the schema's example renders built-in kinds only, with no warning", async () => {
  const { examples } = parse(readFileSync('templates/control-plane/values.schema.yaml', 'utf8'));
  const { objects, findings, find } = await renderControlPlane(examples[0]);
  assert.equal(names(objects).sort(), [
    'ConfigMap blue-config',
    'Deployment blue',
    'PodDisruptionBudget blue',
    'Service blue',
  ]);
  assert.equal(findings, []);
  const { labels, annotations } = find('Deployment', 'blue').metadata;
  assert.is(labels['app.kubernetes.io/version'], '1.34.3');
  assert.is(annotations['keelson/no-downgrade'], 'true');
});

test("the Kamaji fixture has Kamaji's selector, containers, ports and Secrets", async () => {
  const { objects } = await render({ path: 'fixtures/kamaji' });
  const [deployment, service] = ['Deployment', 'Service'].map((kind) => objects.find((it) => it.kind === kind).spec);
  const { containers, volumes } = deployment.template.spec;
  assert.equal(deployment.selector.matchLabels, { 'kamaji.clastix.io/name': 'tenant-00' });
  assert.equal(names(containers), [
    'kube-apiserver',
    'kube-controller-manager',
    'kube-scheduler',
    'konnectivity-server',
  ]);
  assert.equal(
    service.ports.map(({ name, port }) => `${name} ${port}`),
    ['kube-apiserver 6443', 'konnectivity-server 8132'],
  );
  assert.equal(volumes.find((it) => it.name === 'scheduler-pki').projected.sources.at(-1).secret, {
    name: 'tenant-00-scheduler-kubeconfig',
    items: [{ key: 'scheduler.conf', path: 'kubeconfig' }],
  });
});

test('overrides become one flag, whatever their order', async () => {
  const dataStores = {
    default: { endpoints: ['a:2379'], tls: ETCD_TLS },
    busy: { endpoints: ['b:2379', '[fd00::1]:2379'], tls: ETCD_TLS },
    calm: { endpoints: ['c:2379'] },
  };
  const overrides = [
    { resource: 'apps/replicasets', dataStore: 'calm' },
    { resource: '/events', dataStore: 'busy' },
  ];
  for (const dataStoreOverrides of [overrides, overrides.toReversed()]) {
    const { container } = await renderControlPlane({ dataStores, dataStoreOverrides });
    assert.equal(flagValues(container('kube-apiserver'), 'etcd-servers-overrides'), [
      '/events#https://b:2379;https://[fd00::1]:2379,apps/replicasets#https://c:2379',
    ]);
  }
});

test("kine's endpoint shows all but the credentials", async () => {
  const basicAuth = { secretName: 'db' };
  for (const [store, endpoint] of [
    [{ driver: 'MySQL', basicAuth }, 'mysql://$(DB_USER):$(DB_PASSWORD)@tcp(db:1234)/blue'],
    [{ driver: 'PostgreSQL', basicAuth }, 'postgres://$(DB_USER):$(DB_PASSWORD)@db:1234/blue'],
    [{ driver: 'NATS', basicAuth }, 'nats://$(DB_USER):$(DB_PASSWORD)@db:1234?bucket=blue&noEmbed'],
    [{ driver: 'PostgreSQL', tls: ETCD_TLS }, 'postgres://blue@db:1234/blue'],
    [{ driver: 'NATS', tls: ETCD_TLS }, 'nats://db:1234?bucket=blue&noEmbed'],
  ]) {
    const { container, pod } = await kine(store);
    assert.equal(flagValues(container('kine'), 'endpoint'), [endpoint]);
    assert.equal(names(container('kine').env ?? []), store.basicAuth ? ['DB_PASSWORD', 'DB_USER'] : []);
    assert.equal(names(pod.initContainers ?? []), store.tls ? ['kine-certs'] : []);
    assert.equal(
      container('kube-apiserver').args.filter((it) => it.startsWith('--etcd')),
      ['--etcd-servers=unix:///uds/kine'],
    );
  }
});

test('extra flags replace defaults, repeat, and remove', async () => {
  const extraArgs = {
    'service-account-issuer': ['https://b', 'https://a'],
    'allow-privileged': [],
    'authorization-config': '/a',
    v: 2,
  };
  const server = (await renderControlPlane({ apiServer: { extraArgs } })).container('kube-apiserver');
  assert.equal(flagValues(server, 'service-account-issuer'), ['https://b', 'https://a']);
  assert.equal(flagValues(server, 'allow-privileged'), []);
  assert.equal(flagValues(server, 'authorization-mode'), []);
  assert.equal(flagValues(server, 'v'), ['2']);
});

test('a probe takes changed fields, and has one handler', async () => {
  const probes = { startup: { failureThreshold: 90 }, liveness: { tcpSocket: { port: 6443 } } };
  const { startupProbe, livenessProbe } = (await renderControlPlane({ apiServer: { probes } })).container(
    'kube-apiserver',
  );
  assert.equal([startupProbe.failureThreshold, startupProbe.httpGet.path], [90, '/livez?exclude=etcd']);
  assert.equal([livenessProbe.httpGet, livenessProbe.tcpSocket], [undefined, { port: 6443 }]);
});

test("only the controller manager can read the authority's key", async () => {
  const { pod } = await renderControlPlane({ konnectivity: { enabled: true } });
  const holders = names(pod.volumes.filter((it) => it.projected && filesOf(it).includes('ca.key')));
  const readers = pod.containers.filter(({ volumeMounts }) => volumeMounts.some((it) => holders.includes(it.name)));
  assert.equal(names(readers), ['kube-controller-manager']);
});

test('additions come first, and are restricted unless they say otherwise', async () => {
  const { pod } = await renderControlPlane({
    additionalContainers: [
      { name: 'a', image: 'a' },
      { name: 'b', image: 'b', securityContext: { privileged: true } },
    ],
  });
  assert.equal(names(pod.containers).slice(0, 3), ['a', 'b', 'kube-apiserver']);
  assert.equal(pod.containers[0].securityContext.capabilities, { drop: ['ALL'] });
  assert.equal(pod.containers[1].securityContext, { privileged: true });
});

test('the pods restart with their ConfigMap, and on request', async () => {
  const annotations = async (values) =>
    (await renderControlPlane(values)).find('Deployment', 'blue').spec.template.metadata.annotations;
  const checksum = 'keelson/config-checksum';
  assert.is.not((await annotations({}))[checksum], (await annotations({ konnectivity: { enabled: true } }))[checksum]);
  assert.is((await annotations({ restart: 'new CA' }))['keelson/restart'], 'new CA');
});

test('cert-manager issues every Secret that is mounted and does not exist', async () => {
  const pki = { certManager: { enabled: true }, ca: { secretName: 'our-ca' } };
  const { objects, pod, find } = await renderControlPlane({ pki, konnectivity: { enabled: true } });
  const certificates = objects.filter((it) => it.kind === 'Certificate').map((it) => it.spec);
  const mounted = new Set(
    pod.volumes.flatMap((it) => it.projected?.sources ?? []).flatMap((it) => it.secret?.name ?? []),
  );
  assert.equal(sorted([...certificates.map((it) => it.secretName), 'our-ca', 'etcd-client']), sorted(mounted));
  assert.equal(find('Issuer', 'blue-ca').spec, { ca: { secretName: 'our-ca' } });
  assert.equal(
    sorted(certificates.filter((it) => it.privateKey.rotationPolicy === 'Never').map((it) => it.secretName)),
    ['blue-front-proxy-ca-certificate', 'blue-sa-certificate'],
  );
  assert.not.match(JSON.stringify(objects), 'system:masters');
});

test('the serving certificate names every way to the API server', async () => {
  const network = {
    advertiseAddress: '192.0.2.10',
    host: 'blue.example.com',
    certSANs: ['192.0.2.10', '*.example.org'],
  };
  const { find } = await renderControlPlane({ network, pki: { certManager: { enabled: true } } });
  const { dnsNames, ipAddresses } = find('Certificate', 'blue-api-server-certificate').spec;
  assert.equal(ipAddresses, ['127.0.0.1', '10.96.0.1', '192.0.2.10']);
  for (const name of [
    'blue.tenants.svc',
    'kubernetes.default.svc.cluster.local',
    'blue.example.com',
    '*.example.org',
  ]) {
    assert.ok(dnsNames.includes(name), name);
  }
});

test("the tenant's nodes learn the address, the CA and the DNS Service", async () => {
  const { cert } = makeCa();
  const { find, findings } = await renderControlPlane({
    output: 'tenant',
    network: { advertiseAddress: '2001:db8::1', serviceCIDRs: ['fd00:1::/108', '10.96.0.0/16'] },
    konnectivity: { enabled: true },
    tenant: { join: { caCertificate: cert } },
  });
  assert.equal(findings, []);
  assert.equal(parse(find('ConfigMap', 'cluster-info').data.kubeconfig).clusters[0].cluster, {
    server: 'https://[2001:db8::1]:6443',
    'certificate-authority-data': btoa(cert),
  });
  assert.equal(find('Service', 'kube-dns').spec.clusterIPs, ['fd00:1::10', '10.96.0.10']);
  assert.equal(parse(find('ConfigMap', 'kubelet-config').data.kubelet).clusterDNS, ['fd00:1::10', '10.96.0.10']);
  const [agent] = find('DaemonSet', 'konnectivity-agent').spec.template.spec.containers;
  assert.equal(flagValues(agent, 'proxy-server-host'), ['2001:db8::1']);
  assert.is(find('Deployment', 'blue'), undefined);
});

test.run();
