import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtIn, byKind, fixture } from '../support/built-in.js';

const statefulset = builtIn('statefulset');
const BASE = { image: 'localhost:5000/team/store', version: '2.9.6.1' };
const objects = async (values) => byKind(await statefulset.objects({ ...BASE, ...values }));
const pod = async (values) => (await objects(values)).StatefulSet.spec.template;

const JUJU_SCHEMES = {
  current: [{ 'app.kubernetes.io/name': 'controller' }, { 'app.kubernetes.io/managed-by': 'juju' }, 'juju.is/version'],
  legacy: [{ 'juju-app': 'controller' }, {}, 'juju-version'],
};
for (const [scheme, [selector, managedBy, versionKey]] of Object.entries(JUJU_SCHEMES)) {
  test(`the juju fixture has Juju's controller, with ${scheme} labels`, async () => {
    const set = [`controller.legacy.enabled=${scheme === 'legacy'}`];
    const { StatefulSet, ServiceAccount, ClusterRoleBinding, Service, ...others } = byKind(
      await fixture('juju', { set }),
    );
    const labels = { ...selector, ...managedBy, 'model.juju.is/disable-webhook': 'true' };
    const { template, volumeClaimTemplates, ...spec } = StatefulSet.spec;
    assert.equal(others, {});

    assert.equal(spec, { replicas: 1, serviceName: 'controller-service', selector: { matchLabels: selector } });
    for (const { metadata } of [StatefulSet, template]) {
      assert.equal(metadata.labels, { ...labels, 'app.kubernetes.io/version': '2.9.6.1' });
      assert.is(metadata.annotations[versionKey], '2.9.6.1');
    }
    assert.equal(
      template.spec.containers.map(({ name, image }) => `${name} ${image}`),
      ['mongodb jujusolutions/juju-db:4.4', 'api-server jujusolutions/jujud-operator:2.9.6.1'],
    );
    assert.equal(
      volumeClaimTemplates.map((claim) => [claim.metadata, claim.spec]),
      [[{ name: 'storage' }, { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '20Gi' } } }]],
    );
    assert.equal([Service.metadata.name, Service.spec.selector], ['controller-service', selector]);

    assert.is(template.spec.serviceAccountName, 'controller');
    assert.equal(
      [template.spec.automountServiceAccountToken, ServiceAccount.automountServiceAccountToken],
      [true, true],
    );
    assert.equal(ServiceAccount.metadata.labels, labels);
    assert.equal(ClusterRoleBinding.metadata, {
      name: 'controller-prod',
      labels: { 'model.juju.is/name': 'controller' },
      annotations: { 'argocd.argoproj.io/sync-wave': '-1' },
    });
    assert.is(ClusterRoleBinding.roleRef.name, 'cluster-admin');
    assert.equal(ClusterRoleBinding.subjects, [
      { kind: 'ServiceAccount', namespace: 'controller-prod', name: 'controller' },
    ]);
  });
}

test('by default there are no rights and no token, a headless Service and a guard against downgrades', async () => {
  const { StatefulSet, Service, ServiceAccount, ...others } = await objects();
  assert.equal(others, {});
  assert.is(ServiceAccount.automountServiceAccountToken, false);
  assert.is(StatefulSet.spec.template.spec.automountServiceAccountToken, false);
  assert.is(Service.spec.clusterIP, 'None');
  assert.equal(StatefulSet.metadata.annotations, {
    'app.kubernetes.io/version': '2.9.6.1',
    'keelson/no-downgrade': 'true',
  });
});

test('the version tags each image that has no tag of its own', async () => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const initContainers = [
    { name: 'a' },
    { name: 'b', repository: '[::1]:5000/tools' },
    { name: 'c', image: `tools@${digest}` },
  ];
  const { spec } = await pod({ initContainers, sidecars: [{ name: 'd', image: 'proxy:1' }] });
  assert.equal(
    [...spec.initContainers, ...spec.containers].map(({ image }) => image),
    [`${BASE.image}:2.9.6.1`, '[::1]:5000/tools:2.9.6.1', `tools@${digest}`, 'proxy:1', `${BASE.image}:2.9.6.1`],
  );
  assert.is((await pod({ digest })).spec.containers[0].image, `${BASE.image}:2.9.6.1@${digest}`);
});

test('an upgrade changes nothing immutable, and no other object', async () => {
  const values = { ...statefulset.example, replicas: 3, rbac: { clusterRole: 'view' } };
  const rest = async (version) => {
    const { StatefulSet, ...others } = await objects({ ...values, version });
    return [others, { ...StatefulSet.spec, template: undefined }];
  };
  assert.equal(await rest('3.0-beta1'), await rest('3.0.0'));
});

test('probes connect to the first TCP port, unless given or turned off', async () => {
  const ports = [
    { name: 'gossip', port: 1, protocol: 'UDP' },
    { name: 'api', port: 2 },
  ];
  const readiness = { exec: { command: ['ready'] } };
  const [given] = (await pod({ ports, probes: { readiness } })).spec.containers;
  assert.equal([given.startupProbe.tcpSocket, given.livenessProbe.tcpSocket], [{ port: 'api' }, { port: 'api' }]);
  assert.equal(given.readinessProbe, readiness);
  const [off] = (await pod({ ports, probes: { defaults: false } })).spec.containers;
  assert.not(off.startupProbe ?? off.readinessProbe ?? off.livenessProbe);
});

test('resources replace the default, and a security context is merged over it', async () => {
  const resources = { requests: { memory: '4Gi' } };
  const [sidecar, main] = (await pod({ resources, sidecars: [{ name: 'a', securityContext: { runAsUser: 1 } }] })).spec
    .containers;
  assert.equal(main.resources, resources);
  assert.equal(sidecar.resources, { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '512Mi' } });
  assert.equal(sidecar.securityContext, {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    runAsUser: 1,
  });
});

test('variables are strings or sources', async () => {
  const source = { secretKeyRef: { name: 'store', key: 'password' } };
  const [{ env }] = (await pod({ env: { B: source, A: 'no' } })).spec.containers;
  assert.equal(env, [
    { name: 'A', value: 'no' },
    { name: 'B', valueFrom: source },
  ]);
});

test('the pods change with restartOn, and only with it', async () => {
  assert.equal(await pod({ restartOn: 1, replicas: 3 }), await pod({ restartOn: 1 }));
  assert.not.equal(await pod({ restartOn: 1 }), await pod({ restartOn: 2 }));
});

test('more than one pod gets a disruption budget, and an autoscaler owns the replicas', async () => {
  const budget = {
    maxUnavailable: 1,
    unhealthyPodEvictionPolicy: 'AlwaysAllow',
    selector: { matchLabels: { 'app.kubernetes.io/name': 'web' } },
  };
  assert.equal((await objects({ replicas: 3 })).PodDisruptionBudget.spec, budget);
  assert.not((await objects({ replicas: 3, disruptionBudget: { enabled: false } })).PodDisruptionBudget);
  const { StatefulSet, PodDisruptionBudget } = await objects({ autoscaled: true });
  assert.equal(
    [StatefulSet.metadata.annotations['keelson/ignore'], PodDisruptionBudget.spec],
    ['/spec/replicas', budget],
  );
});

test('a binding is named after its role, or else can be replaced', async () => {
  const metadata = async (binding) =>
    (await objects({ rbac: { clusterRole: 'view', binding } })).ClusterRoleBinding.metadata;
  assert.is((await metadata()).name, 'shop:web:view');
  const { annotations } = await metadata({ name: 'old', replace: true });
  assert.is(annotations['argocd.argoproj.io/sync-options'], 'Force=true,Replace=true');
});

const REFUSALS = {
  [`name: →${'n'.repeat(53)}`]: 'over 52 characters',
  'sidecars: [{name: a, image: →localhost:5000/proxy}]': 'needs a tag or a digest',
  'sidecars: [{name: a, image: proxy:1, repository: →proxy}]': 'cannot both be set',
  'initContainers: [{name: a, repository: →tools:1}]': 'remove the tag',
  'initContainers: [{name: →web}]': 'container named web',
  'ports: [{name: a, port: 1}, {name: →a, port: 2}]': 'port named a',
  'ports: [{name: a, port: 1}, {name: b, port: →1}]': 'TCP port 1',
  'service: {headless: →false}': 'needs ports',
  'storage: {data: {size: 1Gi}}, volumes: [{name: →data, emptyDir: {}}]': 'volume named data',
  'storage: {data: {size: →20GB}}': 'quantity',
  'volumeMounts: [{name: →data, mountPath: /a}]': 'no volume data',
  'sidecars: [{name: a, volumeMounts: [{name: →data, mountPath: /a}]}]': 'no volume data',
  'storage: {a: {size: 1Gi, mountPath: /a}, b: {size: 1Gi, mountPath: →/a}}': 'mounted at /a',
  'disruptionBudget: {maxUnavailable: →0}': 'at least 1',
  'rbac: {binding: →{name: old}}': 'no effect',
  'podLabels: {→app.kubernetes.io/name: other}': 'from another value',
  'labels: {→app.kubernetes.io/version: "2"}': 'from another value',
  'podSpec: {→containers: []}': 'from another value',
  'podSpec: {→nodeSelectr: {}}': 'unknown field',
  'podSpec: {topologySpreadConstraints: →[{topologyKey: zone}]}': 'spreadOver',
};
for (const [values, message] of Object.entries(REFUSALS)) {
  test(`refuses ${values}`, () => statefulset.refuses(`{image: store, version: v1, ${values}}`, message));
}
test('refuses a tag in image', () =>
  statefulset.refuses('{image: →localhost:5000/store:1, version: v1}', 'remove the tag'));
test('refuses a version that YAML reads as a number', () =>
  statefulset.refuses('{image: store, version: →3.10}', 'a string'));

test.run();
