import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { errorsOf } from '../support/apps.js';

const TLS = 'tls: {ca: {secretName: etcd}, client: {secretName: etcd}}';
const MAIN = `default: {endpoints: ["a:2379"], ${TLS}}`;
const SQL = 'driver: PostgreSQL, endpoints: ["db:5432"], basicAuth: {secretName: db}';
const REQUIRED = {
  version: 'v1.34.3',
  network: '{advertiseAddress: 192.0.2.10}',
  dataStoreSchema: 'blue',
  dataStores: `{${MAIN}, events: {endpoints: ["b:2379"]}, sql: {${SQL}}}`,
};

const network = (more) => ({ network: `{advertiseAddress: 192.0.2.10, ${more}}` });
const stores = (more) => ({ dataStores: `{${MAIN}, ${more}}` });
const override = (resource, store) => ({ dataStoreOverrides: `[{resource: ${resource}, dataStore: ${store}}]` });
const EVENTS = override('/events', 'events');

/** These values, each as YAML, give one error, which says `message` and points just after the `»`. */
function refuses(what, message, values) {
  test(`refuses ${what}`, async () => {
    const lines = [
      'version: 1\nnamespace: tenants\ncomponents:\n  blue:\n    template: control-plane\n    values:',
      ...Object.entries({ ...REQUIRED, ...values }).map(([key, value]) => `      ${key}: ${value}`),
    ].join('\n');
    const before = lines.slice(0, lines.indexOf('»')).split('\n');
    const errors = await errorsOf({ 'keelson.yaml': lines.replace('»', '') });
    assert.is(errors.length, 1, errors.join('\n'));
    assert.is(errors[0].split(' ')[0], `keelson.yaml:${before.length}:${before.at(-1).length + 1}`, errors[0]);
    assert.match(errors[0], message);
  });
}

for (const [key, right] of [
  ['events.k8s.io/events', '/events'],
  ['events', '/events'],
  ['core/pods', '/pods'],
  ['/ConfigMap', '/configmaps'],
  ['leases.coordination.k8s.io', 'coordination.k8s.io/leases'],
  ['apps/v1/deployments', 'apps/deployments'],
]) {
  refuses(`the override key ${key}`, `; write ${right}`, override(`»${key}`, 'events'));
}
for (const key of ['/pods/status', '/*', 'apps/*', 'example.com/widgets', '/cm', 'apps/', '']) {
  refuses(`the override key "${key}"`, 'name one built-in resource', override(`»"${key}"`, 'events'));
}
refuses('an override of what the version does not serve', 'from Kubernetes 1.34 on', {
  version: 'v1.33.5',
  ...override('»resource.k8s.io/resourceslices', 'events'),
});
refuses('a repeated override key', 'has an override already', {
  dataStoreOverrides: '[{resource: /events, dataStore: events}, {resource: »/events, dataStore: events}]',
});
refuses('an unknown override store', 'there is no store event', override('/events', '»event'));
refuses('an override store that is not etcd', 'sql is PostgreSQL', override('/events', '»sql'));
refuses('an override to the main store', 'is the main store', override('/events', '»default'));
refuses('overrides beside kine', 'need etcd as the main store', {
  dataStore: 'sql',
  dataStoreOverrides: `»${EVENTS.dataStoreOverrides}`,
});
refuses('one etcd as two stores', 'listed already', { ...EVENTS, ...stores('events: {endpoints: [»"a:2379"]}') });
refuses("an override store's own CA", 'one CA file for all stores', {
  ...EVENTS,
  ...stores('events: {endpoints: ["b:2379"], tls: {ca: »{secretName: other}}}'),
});
refuses("an override store's own client certificate", 'one client certificate for all stores', {
  ...EVENTS,
  ...stores('events: {endpoints: ["b:2379"], tls: {ca: {secretName: etcd}, client: »{secretName: other}}}'),
});
refuses(
  "a store's own prefix",
  'one key prefix for all stores',
  stores('events: {endpoints: ["b:2379"], prefix: »/b}'),
);

for (const endpoint of ['https://b:2379', 'b:2379,c:2379', 'b:2379;c:2379', 'b#c:2379', 'b', 'b:70000']) {
  refuses(`the endpoint ${endpoint}`, 'must be one host:port', stores(`events: {endpoints: [»"${endpoint}"]}`));
}
refuses('an unknown main store', 'there is no store main', { dataStore: '»main' });
refuses('stores without a default', 'set dataStore to one of sql', { dataStores: `»{sql: {${SQL}}}` });
refuses('etcd without TLS', 'needs tls.ca and tls.client', { dataStores: '{default: »{endpoints: ["a:2379"]}}' });
refuses(
  'etcd with a password',
  'cannot give etcd a password',
  stores('b: {endpoints: ["b:1"], basicAuth: »{secretName: b}}'),
);
refuses('kine without credentials', 'needs basicAuth or tls', stores('b: »{driver: NATS, endpoints: ["b:1"]}'));
refuses(
  'a second endpoint for kine',
  'would be ignored',
  stores(`b: {driver: MySQL, endpoints: ["b:1", »"c:1"], ${TLS}}`),
);

refuses('a managed API server flag', '--etcd-prefix is managed', { apiServer: '{extraArgs: {»etcd-prefix: /x}}' });
refuses('overrides as a flag', 'is managed', { apiServer: '{extraArgs: {»etcd-servers-overrides: x}}' });
refuses('a managed flag in another spelling', "a flag's name", { apiServer: '{extraArgs: {»etcd_prefix: /x}}' });
refuses('a managed controller flag', 'is managed', { controllerManager: '{extraArgs: {»cluster-cidr: 10.0.0.0/8}}' });
refuses('a managed scheduler flag', 'is managed', { scheduler: '{extraArgs: {»secure-port: 1}}' });
refuses('a managed kine flag', 'is managed', { dataStore: 'sql', kine: '{extraArgs: {»endpoint: x}}' });
refuses('a managed Konnectivity flag', 'is managed', {
  konnectivity: '{enabled: true, server: {extraArgs: {»mode: x}}}',
});
refuses('a flag that fails the probes', 'probes are anonymous', { apiServer: '{extraArgs: {anonymous-auth: »false}}' });
refuses('an unknown admission plugin', 'did you mean NodeRestriction', { admissionPlugins: '[»NodeRestrictions]' });

refuses('a built-in container name', "kine is the template's own", {
  additionalContainers: '[{name: »kine, image: a}]',
});
refuses('a container name used twice', 'a is used twice', {
  additionalInitContainers: '[{name: a, image: a}]',
  additionalContainers: '[{name: »a, image: a}]',
});
refuses('a built-in volume name', "the template's own", {
  additionalVolumes: '[{name: »scheduler-pki, emptyDir: {}}]',
});
refuses('a volume name used twice', 'used twice', { additionalVolumes: '[{name: a}, {name: »a}]' });
refuses('two projected files at one path', 'two files at p', {
  additionalVolumes: `[{name: a, projected: {sources: [
        {secret: {name: s, items: [{key: k, path: p}]}}, {configMap: {name: c, items: [{key: k, path: »p}]}}]}}]`,
});
refuses('a mount with no volume', 'there is no volume a', { scheduler: '{volumeMounts: [{name: »a, mountPath: /a}]}' });
refuses('a mount of a volume that is not rendered', 'there is no volume kine-socket', {
  additionalContainers: '[{name: a, image: a, volumeMounts: [{name: »kine-socket, mountPath: /a}]}]',
});
refuses('a mount over the certificates', 'keeps /etc/kubernetes/pki', {
  additionalVolumes: '[{name: a}]',
  apiServer: '{volumeMounts: [{name: a, mountPath: »/etc/kubernetes/pki/etcd}]}',
});
refuses('two mounts at one path', 'two mounts at /a', {
  additionalVolumes: '[{name: a}]',
  apiServer: '{volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: »/a}]}',
});
refuses("the scheduler's port", 'port 10259 is taken', network('port: »10259'));
refuses("the API server's port for agents", 'port 6443 is taken', { konnectivity: '{enabled: true, port: »6443}' });
refuses("the agents' port for the API server", 'port 8132 is taken', {
  konnectivity: '{enabled: true}',
  ...network('port: »8132'),
});
refuses("kine's metrics port", 'port 8080 is taken', {
  dataStore: 'sql',
  additionalContainers: '[{name: a, image: a, ports: [{containerPort: »8080}]}]',
});

refuses('a host name to advertise', 'must be an IP address', { network: '{advertiseAddress: »api.example.com}' });
refuses('a loopback address to advertise', 'nodes can reach', { network: '{advertiseAddress: »127.0.0.1}' });
refuses('an address of the other family', 'same IP family', { network: '{advertiseAddress: »"2001:db8::1"}' });
refuses('a range that is none', 'must be a CIDR', network('serviceCIDRs: [»10.96.0.0/33]'));
refuses('two ranges of one family', 'one IPv4 and one IPv6', network('serviceCIDRs: [10.96.0.0/16, »10.97.0.0/16]'));
refuses('a Service range that is too small', '8 addresses or more', network('serviceCIDRs: [»10.96.0.0/30]'));
refuses('a Service range that is too large for the version', 'at most a /12', {
  version: 'v1.32.0',
  ...network('serviceCIDRs: [»10.0.0.0/11]'),
});
refuses('a pod range over the Services', 'overlaps', network('podCIDRs: [»10.0.0.0/8]'));
refuses('a Service range within the pods', 'overlaps', network('serviceCIDRs: [»10.244.1.0/24]'));
refuses("a pod range under one node's share", 'smaller than the /24', network('podCIDRs: [»10.244.0.0/25]'));
refuses('an IPv6 pod range that is too large', 'at most a /48', network('podCIDRs: [10.244.0.0/16, »"fd00::/40"]'));
refuses('a DNS address outside the range', 'outside the Service range', network('dnsServiceIPs: [»10.97.0.10]'));
refuses("the kubernetes Service's address for DNS", 'kubernetes Service', network('dnsServiceIPs: [»10.96.0.1]'));
refuses('a range too small for the default DNS address', 'set dnsServiceIPs', {
  output: 'tenant',
  tenant: '{join: {enabled: false}}',
  ...network('serviceCIDRs: [»10.96.0.0/29]'),
});
refuses('a bad name for the certificate', 'IP address or a lower-case DNS name', network('certSANs: [»"https://a"]'));
refuses('a node port out of range', '30000-32767', { service: '{type: »NodePort}' });
refuses('a load balancer option without one', 'needs service.type LoadBalancer', {
  service: '{»loadBalancerClass: a}',
});

refuses('a name that no Service can have', 'must be a DNS label', { name: '»0blue' });
refuses('a version without a patch', 'such as v1.34.3', { version: '»v1.34' });
refuses('a version from the future', 'up to 1.36', { version: '»v1.37.0' });
refuses('keys that cert-manager does not write', 'cert-manager writes tls.crt', {
  pki: '{certManager: {enabled: true}, scheduler: »{certFile: a.crt}}',
});
refuses('an admin certificate without cert-manager', 'needs pki.certManager.enabled', {
  pki: '{certManager: {admin: »true}}',
});
refuses('a tenant without the CA', 'tenant.join.caCertificate', { output: '»tenant' });
refuses('a CA that is no certificate', 'must hold PEM', { output: 'tenant', tenant: '{join: {caCertificate: »a}}' });

test('reports several refusals in one run', async () => {
  const values = {
    version: 'v1.34.3',
    network: { advertiseAddress: 'api.example.com' },
    dataStoreSchema: 'blue',
    dataStores: { default: { endpoints: ['https://a:2379'] } },
    apiServer: { extraArgs: { 'secure-port': 1 } },
  };
  const app = { version: 1, namespace: 'tenants', components: { blue: { template: 'control-plane', values } } };
  assert.is((await errorsOf({ 'keelson.yaml': app })).length, 4);
});

test.run();
