import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { diff } from '../../src/index.ts';
import { builtIn, byKind, fixture } from '../support/built-in.js';
import { ROOT } from '../support/cli.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { makeCa, makeCertificate } from '../support/pki.js';
import { acceptedSpread, awkwardText, kindsOf, someOf } from '../support/spread.js';

const test = clusterSuite('route, apiservice and statefulset on a real server', (cluster) => cluster.installCrds());

const oneOf = fc.constantFrom;
const flag = fc.boolean();
const between = (min, max) => fc.oneof(oneOf(min, max), fc.integer({ min, max }));
const name = oneOf('web', 'no', 'x1e3', 'a-b', 'n'.repeat(52));
const labels = fc.dictionary(oneOf('team', 'example.com/tier'), oneOf('no', '0644', ''));
const annotations = fc.dictionary(oneOf('note', 'example.com/owner'), awkwardText);
const common = { namespace: oneOf('shop', '123'), labels, annotations, syncWave: between(-3, 3) };

function routeValues() {
  const ca = makeCa();
  const { cert, key } = makeCertificate({ issuer: ca });
  const headers = someOf(
    {},
    { set: oneOf({ 'X-Team': 'no' }, { A: '%[ssl_c_der,base64]' }), delete: oneOf(['Via'], []) },
  );
  const optional = {
    ...common,
    name: oneOf('shop.public', '0'),
    port: fc.oneof(between(1, 65535), oneOf('https')),
    host: oneOf('shop.example.com', `${'h'.repeat(63)}.example.com`, `${'h'.repeat(64)}.example.com`),
    subdomain: oneOf('shop'),
    wildcard: flag,
    path: oneOf('/', '/api/v1'),
    insecurePolicy: oneOf('None', 'Redirect', 'Allow'),
    certificateSecret: oneOf('shop-tls'),
    certificate: oneOf({ cert, key }, { cert, key, ca: ca.cert }),
    timeout: oneOf('30s', '500', '24d'),
    tunnelTimeout: oneOf('1h'),
    weight: between(0, 256),
    alternateBackends: fc.array(someOf({ service: name, weight: between(0, 256) }), { maxLength: 3 }),
    requestHeaders: headers,
    responseHeaders: headers,
    createOnce: flag,
    owner: oneOf({ namespace: 'default', name: 'web', uid: '0b0e7c1e-52a4-4f0c-9c53-6d1f2a7e8b90' }),
  };
  const tls = oneOf(
    { destinationCA: ca.cert },
    { serviceCA: true },
    { termination: 'edge' },
    { termination: 'passthrough' },
  );
  return fc.tuple(tls, someOf({ service: name }, optional, 0.25)).map((parts) => Object.assign({}, ...parts));
}

test('route: every Route is accepted', async ({ cluster }) => {
  const app = { apiVersions: ['route.openshift.io/v1'] };
  const objects = await acceptedSpread(cluster, { template: 'route', app, values: routeValues() });
  assert.equal(kindsOf(objects), ['Role', 'RoleBinding', 'Route']);
  assert.is(new Set(objects.flatMap(({ spec }) => spec?.tls.termination ?? [])).size, 3);
});

test('route: every Ingress is accepted', async ({ cluster }) => {
  const ingress = someOf({ enabled: oneOf(true) }, { className: name, servicePort: oneOf(8443, 'web'), annotations });
  const values = fc
    .tuple(routeValues(), ingress)
    .map(([it, fallback]) => ({ host: 'example.com', ...JSON.parse(JSON.stringify(it)), ingress: fallback }));
  const objects = await acceptedSpread(cluster, { template: 'route', app: { apiVersions: [] }, values, runs: 10 });
  assert.equal(kindsOf(objects), ['Ingress']);
});

test('apiservice: every object is accepted', async ({ cluster }) => {
  const trust = oneOf(
    { caBundle: makeCa().cert },
    { injectCAFrom: 'api' },
    { serviceCA: true },
    { insecureSkipTLSVerify: true },
  );
  const required = {
    group: oneOf('metrics.k8s.io', 'example.com', 'local'),
    versions: fc.subarray(['v1', 'v2beta1', 'no'], { minLength: 1 }),
    service: name,
  };
  const optional = {
    ...common,
    port: between(1, 65535),
    groupPriorityMinimum: between(1, 20000),
    versionPriority: between(1, 1000),
    versionPriorities: someOf({}, { v1: between(1, 1000) }),
    release: someOf({}, { version: oneOf('v1.2.0', '1.10'), registry: awkwardText, identifier: awkwardText }),
    rbac: someOf({ serviceAccount: name }, { admission: flag }),
  };
  const values = fc.tuple(trust, someOf(required, optional)).map((parts) => Object.assign({}, ...parts));
  const objects = await acceptedSpread(cluster, { template: 'apiservice', values, runs: 15 });
  assert.equal(kindsOf(objects), ['APIService', 'ClusterRole', 'ClusterRoleBinding', 'RoleBinding']);
});

test('statefulset: every object is accepted', async ({ cluster }) => {
  const mounts = fc.subarray(['data', 'tmp'].map((volume) => ({ name: volume, mountPath: `/mnt/${volume}` })));
  const container = someOf(
    { name: oneOf('setup', 'proxy', 'metrics', 'web') },
    {
      image: oneOf('busybox:1.37'),
      repository: oneOf('localhost:5000/tools'),
      volumeMounts: mounts,
      securityContext: oneOf({ runAsUser: 1 }),
    },
    0.25,
  );
  const port = someOf(
    { name: oneOf('http', 'peer', '2-a'), port: between(1, 65535) },
    { protocol: oneOf('UDP', 'SCTP') },
  );
  const rules = oneOf([], [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }]);
  const binding = someOf({}, { name: oneOf('legacy'), labels, replace: flag });
  const claim = someOf(
    { size: oneOf('1Gi', '500M') },
    {
      mountPath: oneOf('/data'),
      labels,
      annotations,
      storageClassName: oneOf('', 'fast'),
      accessMode: oneOf('ReadWriteOncePod'),
    },
  );
  const required = {
    image: oneOf('store', 'localhost:5000/team/store'),
    version: oneOf('1.10', '2.9.6.1', '3.0-beta1', 'no'),
  };
  const optional = {
    ...common,
    name,
    digest: oneOf(`sha256:${'0'.repeat(64)}`),
    replicas: between(0, 5),
    autoscaled: flag,
    noDowngrade: flag,
    containerName: name,
    imagePullPolicy: oneOf('Always'),
    args: fc.array(awkwardText, { maxLength: 3 }),
    env: fc.dictionary(oneOf('A', 'NO'), fc.oneof(awkwardText, oneOf({ fieldRef: { fieldPath: 'metadata.name' } }))),
    ports: fc.array(port, { maxLength: 3 }),
    probes: someOf({}, { defaults: flag, readiness: oneOf({ exec: { command: ['true'] } }) }),
    resources: oneOf({}, { requests: { memory: '4Gi' } }),
    securityContext: oneOf(null, { readOnlyRootFilesystem: true }),
    podSecurityContext: oneOf(null, { fsGroup: 1000 }),
    initContainers: fc.array(container, { maxLength: 2 }),
    sidecars: fc.array(container, { maxLength: 2 }),
    storage: fc.dictionary(oneOf('data', 'logs'), claim),
    claimRetention: oneOf({ whenScaled: 'Delete' }),
    volumes: oneOf([], [{ name: 'tmp', emptyDir: {} }]),
    volumeMounts: mounts,
    spreadOver: oneOf([], ['topology.kubernetes.io/zone', 'kubernetes.io/hostname']),
    podSpec: oneOf({ nodeSelector: { disk: 'ssd' }, terminationGracePeriodSeconds: 120 }),
    restartOn: awkwardText,
    podManagementPolicy: oneOf('Parallel'),
    updateStrategy: oneOf({ type: 'OnDelete' }),
    disruptionBudget: someOf({}, { enabled: flag, maxUnavailable: oneOf(2, '1%', '100%') }),
    service: someOf({}, { create: flag, name, headless: flag, publishNotReadyAddresses: flag, annotations }),
    serviceAccount: someOf({}, { create: flag, name, automount: flag, annotations }),
    rbac: someOf({}, { rules, clusterRules: rules, clusterRole: oneOf('view'), binding }),
    managedBy: oneOf('argocd'),
    legacy: someOf({ enabled: flag }),
    podLabels: labels,
    podAnnotations: annotations,
  };
  const objects = await acceptedSpread(cluster, { template: 'statefulset', values: someOf(required, optional, 0.4) });
  const rbac = ['ClusterRole', 'ClusterRoleBinding', 'PodDisruptionBudget', 'Role', 'RoleBinding'];
  assert.equal(kindsOf(objects), [...rbac, 'Service', 'ServiceAccount', 'StatefulSet']);
});

test('a spread fails when the server refuses an object', async ({ cluster }) => {
  const values = oneOf({ image: 'store', version: 'v1', labels: { team: 'not a label' } });
  const error = await acceptedSpread(cluster, { template: 'statefulset', values }).catch((it) => it);
  assert.match(error.message, 'is invalid');
});

function createNamespace({ request }, namespace, namespaceLabels) {
  return request('POST', '/api/v1/namespaces', { metadata: { name: namespace, labels: namespaceLabels } });
}

async function isAllowed({ request }, user, resourceAttributes) {
  const review = { spec: { user, resourceAttributes } };
  return (await request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).body.status.allowed;
}

test('statefulset: the default pod meets the restricted Pod Security Standard until a default is removed', async ({
  cluster,
}) => {
  await createNamespace(cluster, 'restricted', { 'pod-security.kubernetes.io/enforce': 'restricted' });
  const statefulset = builtIn('statefulset', { namespace: 'restricted' });
  const values = { image: 'store', version: 'v1', initContainers: [{ name: 'setup' }], sidecars: [{ name: 'proxy' }] };
  const objects = await statefulset.objects(values);
  cluster.apply(objects);
  const create = (from) => {
    const spec = { ...byKind(from).StatefulSet.spec.template.spec, serviceAccountName: 'web' };
    return cluster.request('POST', '/api/v1/namespaces/restricted/pods?dryRun=All', {
      metadata: { name: 'web-0' },
      spec,
    });
  };
  assert.is((await create(objects)).status, 201);
  assert.match(
    (await create(await statefulset.objects({ ...values, securityContext: { capabilities: null } }))).body.message,
    'violates PodSecurity',
  );
});

test('apiservice: the server gets the rights to delegate, and no others', async ({ cluster }) => {
  const apiservice = builtIn('apiservice');
  const objects = await apiservice.objects({ ...apiservice.example, rbac: { serviceAccount: 'api', admission: true } });
  cluster.apply(objects.filter(({ kind }) => kind !== 'APIService'));
  const may = (attributes) => isAllowed(cluster, 'system:serviceaccount:shop:api', attributes);
  const configMap = { verb: 'get', resource: 'configmaps', namespace: 'kube-system' };
  for (const attributes of [
    { verb: 'create', group: 'authentication.k8s.io', resource: 'tokenreviews' },
    { ...configMap, name: 'extension-apiserver-authentication' },
    { verb: 'watch', group: 'flowcontrol.apiserver.k8s.io', resource: 'flowschemas' },
  ]) {
    await eventually(`it may ${attributes.verb} ${attributes.resource}`, () => may(attributes));
  }
  assert.not(await may({ ...configMap, name: 'other' }));
});

test("each template's example applies", async ({ cluster }) => {
  await createNamespace(cluster, 'shop');
  for (const template of ['route', 'apiservice', 'statefulset']) {
    const { objects, example } = builtIn(template, { apiVersions: ['route.openshift.io/v1'] });
    assert.match(cluster.apply(await objects(example), ['--dry-run=server']).stdout, 'created');
  }
});

for (const [app, namespace] of Object.entries({ cdi: 'cdi', juju: 'controller-prod', kubevirt: 'kubevirt' })) {
  test(`the ${app} fixture applies, and then nothing differs`, async ({ cluster }) => {
    await createNamespace(cluster, namespace);
    const objects = await fixture(app);
    cluster.apply(objects);
    const { changes } = await diff({ cwd: ROOT, path: `fixtures/${app}`, kubeconfig: cluster.kubeconfig });
    assert.equal(
      changes.map(({ action }) => action),
      objects.map(() => 'unchanged'),
    );
  });
}

test.run();
