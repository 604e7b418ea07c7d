// Admission against a real server: a short run of `npm run differential:admission`, and policies read from the cluster.
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import {
  compareAdmission,
  describeDisagreements,
  refusalsByCause,
  summarize,
} from '../../scripts/differential/admission/compare.ts';
import { install, untilInForce } from '../../scripts/differential/admission/server.ts';
import {
  blockers,
  cpu,
  deployment,
  enforcing,
  list,
  namespace,
  policy,
  PRIVILEGED,
  quota,
  reasons,
  replicaPolicy,
  settings,
  webhook,
} from '../support/admission.js';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { application, branchOf, reviewOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const RBAC = 'rbac.authorization.k8s.io';
const IN_SHOP = { matchResources: { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'shop' } } } };
const FOR_ADMIN_ONLY = "object.metadata.name != 'secret' || request.userInfo.username != 'admin'";

const test = clusterSuite('admission', async (cluster) => {
  await install(cluster, [
    enforcing('baseline'),
    namespace({}, 'legacy'),
    deployment(PRIVILEGED, {}, { namespace: 'legacy' }),
    settings({ most: '3' }),
    quota({ cpu: '4' }, { cpu: '2' }),
    ...replicaPolicy(IN_SHOP),
    ...policy('configmaps', FOR_ADMIN_ONLY, {}, IN_SHOP, 'on-user'),
    webhook('Validating', 'ingresses'),
  ]);
  await untilInForce(cluster, 'shop');
  const run = (command, objects, ...flags) => [
    [command, 'all.json', ...flags],
    { cwd: scratch({ 'all.json': list(objects) }) },
  ];
  const reader = ['--kubeconfig', cluster.kubeconfig, '--context', 'reader'];
  return { run, reader };
});

const verdictOf = ({ changes }) => changes[0].reason ?? blockers(changes).join();
const CASES = [
  [deployment(cpu('1')), /^$/],
  [deployment({ ...cpu('1'), ...PRIVILEGED }), /Pod Security .* will refuse its pods/],
  [deployment(cpu('1'), { replicas: 3 }), /3 pods need 3 more of cpu, and 2 of 4 is in use/],
  [deployment(cpu('10m'), { replicas: 4 }), /ValidatingAdmissionPolicy rules refuses it: at most 3/],
];

test('read rights are enough, and a snapshot gives the same verdicts', async ({ run, reader }) => {
  const { stdout } = await keelson(...run('snapshot', deployment(), ...reader));
  assert.not.match(stdout, 'token-in-url');
  const snapshot = join(scratch({ 'snapshot.yaml': stdout }), 'snapshot.yaml');
  for (const [object, verdict] of CASES) {
    for (const flags of [reader, ['--live', snapshot]])
      assert.match(verdictOf((await keelsonJson(...run('diff', object, ...flags))).report), verdict);
    const { findings } = (await keelsonJson(...run('validate', object, '--policies', snapshot))).report;
    assert.match(findings[0]?.message.replace('objects to', 'will refuse') ?? '', verdict);
  }
});

test("a stricter level meets the cluster's other workloads", async ({ run, reader }) => {
  const { code, report } = await keelsonJson(...run('diff', enforcing('baseline', 'legacy'), ...reader));
  assert.is(code, 3);
  assert.match(verdictOf(report), 'Namespace/legacy: Deployment legacy/web: Pod Security');
});

test("a parameter that leaves its binding's selector meets the cluster's workloads", async ({
  cluster,
  run,
  reader,
}) => {
  const parameter = (use) => ({ ...settings({}), metadata: { name: 'settings', namespace: 'mill', labels: { use } } });
  const paramRef = { selector: { matchLabels: { use: 'yes' } }, parameterNotFoundAction: 'Deny' };
  const matchResources = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'mill' } } };
  await install(cluster, [
    namespace({}, 'mill'),
    parameter('yes'),
    deployment({}, {}, { namespace: 'mill' }),
    ...policy(
      'pods',
      'true',
      { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
      { paramRef, matchResources },
      'mill',
    ),
  ]);
  const { report } = await keelsonJson(...run('diff', parameter('no'), ...reader));
  assert.match(verdictOf(report), /Deployment mill\/web: .* does not exist/);
});

test('a new binding meets a workload whose namespace lacks its parameter', async ({ cluster, run, reader }) => {
  await install(cluster, [namespace({}, 'barn'), deployment({}, {}, { namespace: 'barn' })]);
  const binding = {
    paramRef: { name: 'settings', parameterNotFoundAction: 'Deny' },
    matchResources: { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'barn' } } },
  };
  const added = policy('pods', 'true', { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }, binding, 'barn');
  const { report } = await keelsonJson(...run('diff', added, ...reader));
  assert.match(blockers(report.changes).join(), /Deployment barn\/web: .* does not exist/);
});

test('review --cluster --dry-run asks the server about a rule on the user', async ({ cluster }) => {
  const repo = branchOf({ 'argocd/web.json': application('web', { path: 'web' }), 'web/a.json': settings({}, 'a') });
  repo.write({ 'web/secret.json': settings({}, 'secret') });
  const flags = ['--cluster', '--kubeconfig', cluster.kubeconfig];
  const offline = await reviewOf(repo, ...flags);
  assert.equal(
    [offline.code, reasons(offline)],
    [0, ['ValidatingAdmissionPolicy on-user was not evaluated: it depends on the user']],
  );
  const asked = await reviewOf(repo, ...flags, '--dry-run');
  assert.equal([asked.code, reasons(asked)], [3, []]);
});

test('--dry-run asks the server about a hook that is not there', async ({ cluster, run, reader }) => {
  for (const [phase, expected] of [
    ['PreSync', 3],
    ['PostDelete', 0],
  ]) {
    const hook = settings({}, 'secret');
    hook.metadata.annotations = {
      'argocd.argoproj.io/hook': phase,
      'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded',
    };
    const { code } = await keelson(...run('diff', hook, '--kubeconfig', cluster.kubeconfig, '--dry-run'));
    assert.is(code, expected);
    const { report } = await keelsonJson(...run('diff', hook, ...reader, '--dry-run'));
    assert.is(reasons(report).join().includes('no dry run: the server answered HTTP 403'), expected === 3);
  }
});

test('what is being deleted is named, and what would be created in it', async ({ cluster, run, reader }) => {
  await install(cluster, [namespace({}, 'old')]);
  await cluster.request('DELETE', '/api/v1/namespaces/old');
  const map = { ...settings({}), metadata: { name: 'a', namespace: 'old' } };
  assert.is((await cluster.request('POST', '/api/v1/namespaces/old/configmaps', map)).status, 403);
  for (const [object, reason] of [
    [namespace({}, 'old'), /^it is being deleted/],
    [map, /^its namespace is being deleted/],
  ])
    assert.match(reasons((await keelsonJson(...run('diff', object, ...reader))).report).join(), reason);
});

test('the guard vetoes nothing for admission', async ({ cluster }) => {
  const identity = (await cluster.request('GET', '/api/v1/namespaces/kube-system')).body.metadata.uid;
  const cwd = scratch({
    'keelson.yaml': { version: 1, components: { all: { manifests: ['all.json'] } } },
    'all.json': deployment({ ...cpu('1'), ...PRIVILEGED }),
    'keelson.lock': { version: 1, environments: { default: { identity } } },
    'guard.yaml': { kubeconfig: cluster.kubeconfig, projects: { shop: [{ context: 'reader', namespaces: ['shop'] }] } },
  });
  const env = { KEELSON_GUARD: join(cwd, 'guard.yaml'), ARGOCD_APP_NAME: 'web', ARGOCD_APP_PROJECT_NAME: 'shop' };
  const { code, stderr } = await keelson(['argocd', 'generate'], { cwd, env });
  assert.is(code, 0);
  assert.match(stderr, 'admission objects to it or its pods');
});

test('what is forbidden is named, and a parameter that may not be read is not taken for missing', async ({
  cluster,
  run,
  reader,
}) => {
  const rules = [
    { apiGroups: ['apps', 'admissionregistration.k8s.io'], resources: ['*'], verbs: ['get', 'list'] },
    { apiGroups: [''], resources: ['namespaces'], verbs: ['get', 'list'] },
  ];
  await cluster.request('PUT', `/apis/${RBAC}/v1/clusterroles/reader`, { metadata: { name: 'reader' }, rules });
  const asReader = () => cluster.request('GET', '/api/v1/configmaps', undefined, { 'impersonate-user': 'reader' });
  await eventually('the rights are gone', async () => (await asReader()).status === 403);
  const { code, report } = await keelsonJson(...run('diff', deployment({}, { replicas: 9 }), ...reader));
  assert.is(code, 1);
  assert.match(
    reasons(report)[0],
    /^admission was checked without what could not be read: ConfigMap, LimitRange, .*ResourceQuota/,
  );
  assert.match(reasons(report)[1], 'its parameter, the ConfigMap settings, is not known');

  const { stdout } = await keelson(...run('snapshot', deployment(), ...reader));
  const live = ['--live', join(scratch({ 'snapshot.yaml': stdout }), 'snapshot.yaml')];
  assert.equal(reasons((await keelsonJson(...run('diff', deployment(), ...live))).report), reasons(report));

  const validated = async (object) => {
    const cwd = scratch({ 'a.json': object });
    return reasons((await keelsonJson(['validate', 'a.json', '--policies', live[1]], { cwd })).report).join('\n');
  };
  assert.match(await validated(deployment()), reasons(report)[0]);
  const elsewhere = { ...deployment(), metadata: { name: 'a', namespace: 'kube-public' } };
  assert.match(await validated(elsewhere), 'the snapshot lacks the admission policies of kube-public');
});

test('under generated policies, keelson and the server agree', async ({ cluster }) => {
  const trials = await compareAdmission(cluster, 1, 250);
  assert.equal(describeDisagreements(trials), []);
  const { validation: _invalid, ...byPolicy } = refusalsByCause(trials);
  assert.ok(
    Object.values(byPolicy).every((count) => count >= 5),
    summarize(trials),
  );
  assert.ok(trials.filter(({ server }) => !server.refuses).length > 100, summarize(trials));
});

test.run();
