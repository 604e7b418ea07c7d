import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { diff } from '../../src/index.ts';
import { builtIn, fixture } from '../support/built-in.js';
import { ROOT } from '../support/cli.js';
import { clusterSuite, crdFiles } from '../support/cluster.js';
import { makeCertificate } from '../support/pki.js';
import { acceptedSpread, awkwardText, kindsOf, someOf } from '../support/spread.js';

const test = clusterSuite('the operator template on a real server', (cluster) => cluster.installCrds());

const AS_ARGOCD = ['--server-side', '--force-conflicts', '--field-manager=argocd-controller'];
const oneOf = fc.constantFrom;
const flag = fc.boolean();
const labels = fc.dictionary(oneOf('team', 'example.com/tier'), oneOf('no', '0644', ''));
const annotations = fc.dictionary(oneOf('note', 'example.com/owner'), awkwardText);

function roleValues() {
  const rules = oneOf([], [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }]);
  const probe = oneOf({ exec: { command: ['true'] } }, { tcpSocket: { port: 1 } });
  const source = oneOf({ fieldRef: { fieldPath: 'metadata.name' } }, { secretKeyRef: { name: 'a', key: 'b' } });
  const optional = {
    replicas: oneOf(0, 1, 3),
    strategy: oneOf({ type: 'Recreate' }, { rollingUpdate: { maxSurge: '50%' } }),
    command: fc.array(awkwardText, { maxLength: 2 }),
    args: fc.array(awkwardText, { maxLength: 2 }),
    env: fc.dictionary(oneOf('A', 'NO'), fc.oneof(awkwardText, source)),
    envFrom: oneOf([{ secretRef: { name: 'a' } }]),
    ports: oneOf(
      [],
      [
        { name: 'no', port: 1 },
        { name: 'webhook', port: 65535, servicePort: 443 },
      ],
    ),
    service: someOf({}, { create: flag, annotations }),
    probes: someOf({}, { defaults: flag, port: oneOf(1, 65535), startup: probe, readiness: probe, liveness: probe }),
    resources: oneOf({ requests: { memory: '2Gi' } }, { limits: { memory: '64Mi' } }),
    securityContext: oneOf(null, { readOnlyRootFilesystem: true }),
    podSecurityContext: oneOf(null, { runAsUser: 1000 }),
    initContainers: oneOf([{ name: 'migrate' }]),
    sidecars: oneOf([{ name: 'proxy', image: 'proxy:1', securityContext: { runAsUser: 1 } }]),
    volumes: oneOf([{ name: 'cache', emptyDir: {} }]),
    volumeMounts: oneOf([], [{ name: 'cache', mountPath: '/cache' }]),
    podSpec: oneOf({ nodeSelector: { pool: '' } }, { topologySpreadConstraints: [] }),
    restartOn: awkwardText,
    restartedAt: oneOf('2026-03-01T09:00:00Z'),
    rbac: someOf({}, { rules, clusterRules: rules, clusterRole: oneOf('view', 'system:auth-delegator') }),
    serviceAccount: someOf({}, { annotations }),
    annotations,
    podLabels: labels,
    podAnnotations: annotations,
  };
  return someOf({}, optional, 0.4);
}

function operatorValues() {
  // The server has the CRDs already, so this copy of one takes another group.
  const crd = readFileSync(
    crdFiles.find((file) => file.includes('clusters.aro')),
    'utf8',
  );
  const secret = oneOf(
    {},
    { type: 'example.com/token', stringData: { '.token': 'not: a secret', empty: '' } },
    { certificates: { 'ca.crt': makeCertificate().cert }, restartOnRenewal: ['main'] },
  );
  const required = {
    image: oneOf('operator', 'localhost:5000/team/operator'),
    version: oneOf('1.10', 'latest', 'v'.repeat(63)),
    roles: someOf({ main: roleValues() }, { 0: roleValues() }),
  };
  return someOf(required, {
    name: oneOf('no', '1e3', 'n'.repeat(58)),
    namespace: oneOf('ops', '123'),
    digest: oneOf(`sha256:${'0'.repeat(64)}`),
    imagePullPolicy: oneOf('Always'),
    noDowngrade: flag,
    common: roleValues(),
    defaultResources: oneOf(null),
    crds: oneOf([parse(crd.replaceAll('aro.openshift.io', 'example.com'))]),
    keepCrds: flag,
    clusterObject: someOf(
      { apiVersion: oneOf('aro.openshift.io/v1alpha1'), kind: oneOf('Cluster') },
      {
        annotations,
        spec: someOf({}, { domain: awkwardText, operatorflags: annotations }),
        choose: oneOf({ location: { from: [{ region: 'no' }], prefer: 'default', field: 'region' } }),
      },
    ),
    credentialsRequest: someOf(
      { secretName: oneOf('cloud'), providerSpec: oneOf({ kind: 'AWSProviderSpec' }) },
      {
        roles: oneOf(['main']),
        cloudTokenPath: oneOf('/token'),
        finalizers: oneOf(['a.example.com/b']),
        labels,
        annotations,
      },
    ),
    upgradeableTo: oneOf('4.16', '4.17.0-rc.1'),
    secrets: fc.dictionary(oneOf('tls.v1', 's'.repeat(63)), secret),
    selectorLabel: oneOf('app'),
    versionLabel: oneOf('version'),
    labels,
    syncWave: oneOf(-1, 5),
  });
}

test('every object of a spread of values is accepted', async ({ cluster }) => {
  const objects = await acceptedSpread(cluster, { template: 'operator', values: operatorValues(), runs: 30 });
  assert.equal(
    kindsOf(objects).join(' '),
    'CloudCredential Cluster ClusterRole ClusterRoleBinding CredentialsRequest CustomResourceDefinition Deployment ' +
      'PodDisruptionBudget Role RoleBinding Secret Service ServiceAccount',
  );
});

test('the example applies to a new cluster, and meets the restricted pod security standard', async ({ cluster }) => {
  const operator = builtIn('operator');
  const namespaceObject = { create: true, labels: { 'pod-security.kubernetes.io/warn': 'restricted' } };
  const applied = async (values) => cluster.apply(await operator.objects(values), AS_ARGOCD).stderr;
  await applied(operator.example);
  assert.is(await applied({ ...operator.example, name: 'safe', namespaceObject }), '');
  const common = { podSecurityContext: null };
  assert.match(
    await applied({ ...operator.example, name: 'lax', namespaceObject, common }),
    'would violate PodSecurity',
  );
});

test('ARO installs, settles, upgrades and restarts one role', async ({ cluster }) => {
  cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'openshift-cloud-credential-operator' } });
  // Without its stand-in CRDs, so that the server's own judge the Cluster.
  const withoutCrds = ['aro-operator.crds=[]'];
  const crds = ['fixtures/aro/crds'];
  cluster.apply(await fixture('aro', { set: withoutCrds, crds }), AS_ARGOCD);

  const changed = async (...more) => {
    const set = [...withoutCrds, ...more.map((it) => `aro-operator.${it}`)];
    const { kubeconfig } = cluster;
    const { changes } = await diff({ cwd: ROOT, path: 'fixtures/aro', kubeconfig, serverSide: true, set, crds });
    return changes.filter(({ action }) => action !== 'unchanged').map((it) => `${it.action} ${it.kind} ${it.name}`);
  };
  const [master, worker] = ['master', 'worker'].map((role) => `update Deployment aro-operator-${role}`);
  assert.equal(await changed(), []);
  assert.equal(await changed('version=v20240801.00'), [master, worker]);
  assert.equal(await changed('roles.master.restartedAt=2026-03-01T09:00:00Z'), [master]);
  assert.equal(await changed('secrets.cluster.stringData[gcskey.pem]=renewed-key'), ['update Secret cluster']);
});

test("the upgrade annotation leaves the rest of the cluster's CloudCredential alone", async ({ cluster }) => {
  const metadata = { name: 'cluster', annotations: { theirs: 'kept' } };
  const path = '/apis/operator.openshift.io/v1/cloudcredentials';
  await cluster.request('POST', path, {
    apiVersion: 'operator.openshift.io/v1',
    kind: 'CloudCredential',
    metadata,
    spec: { credentialsMode: 'Manual' },
  });
  const objects = await fixture('aro', { values: ['fixtures/aro/workload-identity.yaml'] });
  cluster.apply(
    objects.filter(({ kind }) => kind === 'CloudCredential'),
    AS_ARGOCD,
  );

  const { body } = await cluster.request('GET', `${path}/cluster`);
  const { theirs, 'cloudcredential.openshift.io/upgradeable-to': version } = body.metadata.annotations;
  assert.equal([theirs, version, body.spec.credentialsMode], ['kept', '4.16.0', 'Manual']);
});

test.run();
