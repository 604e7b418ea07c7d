import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtIn, byKind, fixture } from '../support/built-in.js';
import { makeCertificate } from '../support/pki.js';

const operator = builtIn('operator', { kubeVersion: '1.34' });
const BASE = { image: 'localhost:5000/team/operator', version: '1.10', roles: { main: {} } };
const WAVE = 'argocd.argoproj.io/sync-wave';
const OPTIONS = 'argocd.argoproj.io/sync-options';
const NAMESPACE = 'openshift-azure-operator';

const objects = async (values) => byKind(await operator.objects({ ...BASE, ...values }));
const named = (all) => Object.fromEntries(all.map((it) => [`${it.kind} ${it.metadata.name}`, it]));
const aro = named(await fixture('aro'));
const aroWith = async (...set) => named(await fixture('aro', { set: set.map((it) => `aro-operator.${it}`) }));
const fromCredentials = (name) => ({
  name,
  valueFrom: { secretKeyRef: { name: 'azure-cloud-credentials', key: name.toLowerCase() } },
});

function crd(scope, annotations) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com', annotations, creationTimestamp: null },
    spec: { group: 'example.com', names: { kind: 'Widget', plural: 'widgets' }, scope, versions },
    status: { storedVersions: [] },
  };
}

test("the aro fixture has ARO's objects, each in its wave", () => {
  const kept = 'Prune=false,Delete=false';
  const last = 'PruneLast=true';
  assert.equal(
    Object.entries(aro).map(([id, { metadata: it }]) => [
      id,
      it.namespace,
      it.annotations[WAVE],
      it.annotations[OPTIONS],
    ]),
    [
      [`Namespace ${NAMESPACE}`, undefined, '-1', kept],
      ['CustomResourceDefinition clusters.aro.openshift.io', undefined, '-1', `ServerSideApply=true,${kept}`],
      [
        'CustomResourceDefinition previewfeatures.preview.aro.openshift.io',
        undefined,
        '-1',
        `ServerSideApply=true,${kept}`,
      ],
      ['ServiceAccount aro-operator-master', NAMESPACE, '-1', last],
      ['ClusterRoleBinding aro-operator-master', undefined, '-1', last],
      ['ServiceAccount aro-operator-worker', NAMESPACE, '-1', last],
      ['ClusterRole aro-operator-worker', undefined, '-1', last],
      ['ClusterRoleBinding aro-operator-worker', undefined, '-1', last],
      ['Secret cluster', NAMESPACE, '-1', last],
      [`CredentialsRequest ${NAMESPACE}`, 'openshift-cloud-credential-operator', '-1', last],
      ['Service aro-operator-master', NAMESPACE, '0', last],
      ['Deployment aro-operator-master', NAMESPACE, '0', last],
      ['Deployment aro-operator-worker', NAMESPACE, '0', last],
      ['Cluster cluster', undefined, '1', undefined],
    ],
  );
});

for (const role of ['master', 'worker']) {
  test(`ARO's ${role} has its Deployment and its rights`, () => {
    const name = `aro-operator-${role}`;
    const { metadata, spec } = aro[`Deployment ${name}`];
    const container = {
      name: 'aro-operator',
      image: 'registry.example.com/aro:v20240701.00',
      command: ['aro'],
      args: ['operator', role],
      livenessProbe: { httpGet: { path: '/healthz/ready', port: 8080 } },
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, runAsNonRoot: true },
      ...(role === 'master' && {
        ports: [{ name: 'http', containerPort: 8080 }],
        env: ['AZURE_CLIENT_ID', 'AZURE_CLIENT_SECRET', 'AZURE_TENANT_ID'].map(fromCredentials),
      }),
    };
    assert.equal(metadata.labels, { app: name, version: 'v20240701.00' });
    assert.equal(spec, {
      replicas: 1,
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          containers: [container],
          serviceAccountName: name,
          priorityClassName: 'system-cluster-critical',
          nodeSelector: { [`node-role.kubernetes.io/${role}`]: '' },
          tolerations: ['NoExecute', 'NoSchedule'].map((effect) => ({ operator: 'Exists', effect })),
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        },
      },
    });
    const { roleRef, subjects } = aro[`ClusterRoleBinding ${name}`];
    assert.is(roleRef.name, role === 'master' ? 'cluster-admin' : name);
    assert.equal(subjects, [{ kind: 'ServiceAccount', namespace: NAMESPACE, name }]);
  });
}

test("ARO's other objects have their content", () => {
  assert.is(aro[`Namespace ${NAMESPACE}`].metadata.annotations['openshift.io/node-selector'], '');
  assert.equal(aro['ClusterRole aro-operator-worker'].rules, [
    { apiGroups: ['aro.openshift.io'], resources: ['clusters'], verbs: ['get', 'list', 'watch'] },
    { apiGroups: ['aro.openshift.io'], resources: ['clusters/status'], verbs: ['get', 'patch', 'update'] },
  ]);
  assert.equal(aro['Service aro-operator-master'].spec, {
    selector: { app: 'aro-operator-master' },
    ports: [{ name: 'http', port: 8080, targetPort: 8080 }],
  });
  const { type, data } = aro['Secret cluster'];
  assert.equal([type, Object.keys(data)], [undefined, ['.dockerconfigjson', 'gcscert.pem', 'gcskey.pem']]);
  assert.is(atob(data['.dockerconfigjson']), '{"auths": {}}');

  const { metadata, spec } = aro[`CredentialsRequest ${NAMESPACE}`];
  assert.equal(metadata.labels, { 'controller-tools.k8s.io': '1.0' });
  assert.equal(metadata.finalizers, ['cloudcredential.openshift.io/deprovision']);
  assert.is(metadata.annotations['exclude.release.openshift.io/internal-openshift-hosted'], 'true');
  assert.is(metadata.annotations['include.release.openshift.io/self-managed-high-availability'], 'true');
  assert.equal(spec, {
    providerSpec: {
      apiVersion: 'cloudcredential.openshift.io/v1',
      kind: 'AzureProviderSpec',
      roleBindings: [{ role: 'Contributor' }],
    },
    secretRef: { name: 'azure-cloud-credentials', namespace: NAMESPACE },
    serviceAccountNames: ['aro-operator-master'],
  });
});

test('the ingress address comes from the default profile, else from the first', async () => {
  assert.is(aro['Cluster cluster'].spec.ingressIP, '203.0.113.10');
  const renamed = await aroWith('clusterObject.choose.ingressIP.from[1].name=public');
  assert.is(renamed['Cluster cluster'].spec.ingressIP, '10.0.2.253');
});

test('under workload identity the master has a token, and the upgrade annotation is a partial object', async () => {
  const all = named(await fixture('aro', { values: ['fixtures/aro/workload-identity.yaml'] }));
  const { containers, volumes } = all['Deployment aro-operator-master'].spec.template.spec;
  assert.equal(containers[0].env, [
    fromCredentials('AZURE_CLIENT_ID'),
    { name: 'AZURE_FEDERATED_TOKEN_FILE', value: `${containers[0].volumeMounts[0].mountPath}/token` },
    fromCredentials('AZURE_TENANT_ID'),
  ]);
  assert.is(volumes[0].projected.sources[0].serviceAccountToken.audience, 'openshift');
  assert.equal(all['CloudCredential cluster'].metadata, {
    name: 'cluster',
    annotations: {
      'cloudcredential.openshift.io/upgradeable-to': '4.16.0',
      'keelson/partial': 'true',
      [OPTIONS]: 'ServerSideApply=true,Prune=false,Delete=false',
      [WAVE]: '1',
    },
  });
});

test('an OpenShift before 4.11 gets no security contexts, and development its variable', async () => {
  const all = await aroWith(
    'common.securityContext=null',
    'common.podSecurityContext=null',
    'common.env.RP_MODE=development',
  );
  const { securityContext, containers } = all['Deployment aro-operator-worker'].spec.template.spec;
  assert.equal([securityContext, containers[0].securityContext], [undefined, undefined]);
  assert.equal(containers[0].env, [{ name: 'RP_MODE', value: 'development' }]);
});

test('by default a role has probes, resources, a restricted context and no rights', async () => {
  const { Deployment, ServiceAccount, ...others } = await objects();
  assert.equal([others, ServiceAccount.metadata.name], [{}, 'web-main']);
  const { containers, securityContext } = Deployment.spec.template.spec;
  const [{ startupProbe, readinessProbe, livenessProbe, ...container }] = containers;
  assert.equal(
    [startupProbe, readinessProbe, livenessProbe].map(({ httpGet }) => `${httpGet.port}${httpGet.path}`),
    ['8081/healthz', '8081/readyz', '8081/healthz'],
  );
  assert.equal(container, {
    name: 'web',
    image: 'localhost:5000/team/operator:1.10',
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '512Mi' } },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  });
  assert.equal(securityContext, { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
});

test('a digest pins the image and stays out of the labels, which the downgrade guard can read', async () => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const { metadata, spec } = (await objects({ digest, noDowngrade: true, versionLabel: 'version' })).Deployment;
  assert.is(spec.template.spec.containers[0].image, `${BASE.image}:1.10@${digest}`);
  assert.equal(metadata.labels, {
    'app.kubernetes.io/name': 'web-main',
    'app.kubernetes.io/version': '1.10',
    version: '1.10',
  });
  assert.is(metadata.annotations['keelson/no-downgrade'], 'true');
});

test('a role replaces a common probe, variable, strategy or budget whole', async () => {
  const common = {
    probes: { liveness: { tcpSocket: { port: 1 } }, port: 9000 },
    env: { A: { secretKeyRef: { name: 'a', key: 'a' } }, B: 'b' },
    strategy: { rollingUpdate: { maxSurge: 2 } },
    resources: { limits: { cpu: '1' } },
  };
  const main = {
    probes: { liveness: { exec: { command: ['true'] } } },
    env: { A: { fieldRef: { fieldPath: 'metadata.name' } } },
    strategy: { type: 'Recreate' },
    resources: { requests: { cpu: '2' } },
  };
  const { strategy, template } = (await objects({ common, roles: { main } })).Deployment.spec;
  const [{ livenessProbe, readinessProbe, env, resources }] = template.spec.containers;
  assert.equal([strategy, livenessProbe, resources], [main.strategy, main.probes.liveness, main.resources]);
  assert.equal(env, [
    { name: 'A', valueFrom: main.env.A },
    { name: 'B', value: 'b' },
  ]);
  assert.is(readinessProbe.httpGet.port, 9000);
});

test('several replicas are spread and get a disruption budget', async () => {
  const { Deployment, PodDisruptionBudget } = await objects({ roles: { main: { replicas: 2 } } });
  assert.equal(PodDisruptionBudget.spec.selector, Deployment.spec.selector);
  assert.equal(Deployment.spec.template.spec.topologySpreadConstraints[0].labelSelector, Deployment.spec.selector);
});

test('a restart reaches only the roles that ask for it', async () => {
  const [first, renewed] = [makeCertificate().cert, makeCertificate().cert];
  const pods = async ({ cert = first, password = 'first-password', a, common }) => {
    const secret = { certificates: { 'tls.crt': cert }, stringData: { password }, restartOnRenewal: ['b'] };
    const roles = { a: { restartOn: 1, ...a }, b: {}, c: {} };
    const all = named(await operator.objects({ ...BASE, common, roles, secrets: { tls: secret } }));
    return Object.keys(roles).map((role) => JSON.stringify(all[`Deployment web-${role}`].spec.template));
  };
  const before = await pods({});
  const restarted = async (change) => (await pods(change)).map((pod, index) => pod !== before[index]);
  assert.equal(await restarted({ a: { restartedAt: '2026-03-01T09:00:00Z' } }), [true, false, false]);
  assert.equal(await restarted({ a: { restartOn: 2 } }), [true, false, false]);
  assert.equal(await restarted({ common: { restartOn: 2 } }), [true, true, true]);
  assert.equal(await restarted({ cert: renewed }), [false, true, false]);
  assert.equal(await restarted({ password: 'second-password' }), [false, false, false]);
});

test('a CRD loses its status, keeps its own options, and is pruned only if asked', async () => {
  const crds = [crd('Cluster', { [OPTIONS]: 'Validate=false' })];
  const { status, metadata } = (await objects({ crds, keepCrds: false })).CustomResourceDefinition;
  assert.is(status, undefined);
  assert.equal(metadata.annotations, { [WAVE]: '-1', [OPTIONS]: 'ServerSideApply=true,PruneLast=true,Validate=false' });
});

test("the cluster object follows its CRD's scope, and skips the dry run without one", async () => {
  const clusterObject = { apiVersion: 'example.com/v1', kind: 'Widget' };
  const metadata = async (crds) => (await objects({ namespace: 'ops', crds, clusterObject })).Widget.metadata;
  assert.equal(await metadata([crd('Namespaced')]), {
    name: 'cluster',
    namespace: 'ops',
    annotations: { [WAVE]: '1' },
  });
  assert.is((await metadata([crd('Cluster')])).namespace, undefined);
  assert.is((await metadata([])).annotations[OPTIONS], 'SkipDryRunOnMissingResource=true');
});

test('prerequisites that are met change nothing', async () => {
  const met = { prerequisites: { domain: { value: 'example.com' }, zone: { value: 0 } }, minKubeVersion: '1.34' };
  assert.equal(await objects(met), await objects());
});

const top = (values) => `{image: a, version: v1, roles: {main: {}}, ${values}}`;
const role = (values) => `{image: a, version: v1, roles: {main: {${values}}}}`;
const widget = (values) => top(`clusterObject: {apiVersion: example.com/v1, kind: Widget, ${values}}`);
const request = (values) => `credentialsRequest: {providerSpec: {kind: AWSProviderSpec}, ${values}}`;
const CRD = JSON.stringify(crd('Cluster'));

const REFUSALS = [
  [top('prerequisites: {ingress profile: {value: →[]}}'), 'a prerequisite is missing: ingress profile'],
  [top('prerequisites: {→domain: {value: null}}'), 'a prerequisite is missing: domain'],
  [top('minKubeVersion: →"1.35"'), 'needs Kubernetes 1.35 or later, and the cluster has 1.34'],
  [widget('choose: {ip: {from: →[], field: ip}}'), 'nothing to choose ip from'],
  [widget('choose: {→ip: {from: null, field: ip}}'), 'nothing to choose ip from'],
  [widget('choose: {ip: {from: [{ip: a}, →{name: b, ip: ""}], prefer: b, field: ip}}'), 'chosen for ip, and has no ip'],
  [widget('spec: {ip: a}, choose: {→ip: {from: [{ip: b}], field: ip}}'), 'in spec too'],
  [top(`crds: [${CRD}], clusterObject: {apiVersion: example.com/v1, kind: Widget, namespace: →a}`), 'cluster-scoped'],
  [top(`crds: [${CRD}, ${CRD.replace('"widgets.', '→"widgets.')}]`), 'listed already'],
  ['{image: →"localhost:5000/a:1", version: v1, roles: {main: {}}}', 'remove the tag'],
  [`{image: a, version: v1, roles: {→${'r'.repeat(60)}: {}}}`, 'over 63 characters'],
  ['{name: →1a, image: a, version: v1, roles: {main: {ports: [{name: a, port: 1}]}}}', 'start with a letter'],
  [top(request('secretName: a, roles: [→mian]')), 'there is no role mian: the roles are main'],
  [top(`secrets: {a: {}}, ${request('secretName: →a')}`), 'cannot be in secrets too'],
  [top('secrets: {a: {restartOnRenewal: [→main]}}'), 'no certificates'],
  [top('secrets: {a: {certificates: {→tls.crt: junk}}}'), 'PEM certificates'],
  [top('namespaceObject: {labels: →{a: b}}'), 'no effect without namespaceObject.create'],
  [top('labels: {→app.kubernetes.io/name: a}'), 'the template sets'],
  [top('selectorLabel: →app.kubernetes.io/version'), 'a selector cannot change'],
  [role(`annotations: {→${WAVE}: "3"}`), 'the template sets'],
  [role('podSpec: {→serviceAccountName: a}'), 'the template sets'],
  [role('podLabels: {→app.kubernetes.io/name: a}'), 'the template sets'],
  [role('service: {create: →true}'), 'a Service needs ports'],
  [role('ports: [{name: a, port: 1}, {name: b, port: →1}]'), 'listed already'],
  [role('ports: [{name: a, port: 1}, {name: b, port: 2, servicePort: →1}]'), 'has a port 1 already'],
  [role('sidecars: [{name: →web}]'), 'a container named web already'],
  [role('volumeMounts: [{name: →tls, mountPath: /tls}]'), 'the role main has no volume tls'],
  [role('rbac: {binding: →{name: a}}'), 'no effect without rbac.clusterRole'],
  [role('rbac: {clusterRules: [{}], clusterRole: view, binding: {name: →web-main}}'), 'has this name already'],
];
for (const [values, message] of REFUSALS) {
  test(`refuses ${values.slice(-70)}`, () => operator.refuses(values, message));
}

test.run();
