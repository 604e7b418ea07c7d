// What is reported, and where. The verdicts themselves are held to a real server by the differential test.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { writeManifests } from '../../src/kube/write.ts';
import {
  blockers,
  cpu,
  deployment,
  enforcing,
  limitRange,
  list,
  namespace,
  pod,
  policy,
  PRIVILEGED,
  quota,
  reasons,
  replicaPolicy,
  settings,
  webhook,
} from '../support/admission.js';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const brief = ({ findings }) => findings.map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);
const CONTAINER = 'spec.template.spec.containers[0]';

async function validate(...objects) {
  return (await keelsonJson(['validate', '-'], { input: writeManifests(objects.flat()) })).report;
}

async function diff(live, desired, ...flags) {
  const cwd = scratch({ 'live.json': list(...live), 'new.json': list(...desired) });
  const { code, report } = await keelsonJson(['diff', 'new.json', '--live', 'live.json', ...flags], { cwd });
  return { code, ...report };
}

const skipping = (rule) => ({ annotations: { 'keelson/skip-rules': rule } });
const unsafe = namespace({
  'pod-security.kubernetes.io/warn': 'baseline',
  'pod-security.kubernetes.io/audit': 'baseline',
});
const twoContainers = deployment();
twoContainers.spec.template.spec.containers.push({ name: 'proxy', image: 'proxy:latest' });
const hook = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { generateName: 'migrate-', namespace: 'shop' },
  spec: { template: { spec: { ...pod().spec, restartPolicy: 'Never' } } },
};
const nodePortService = (port) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { type: 'NodePort', ports: [{ port: 80, ...port }] },
});
const lowNodePorts = policy('services', 'object.spec.ports.all(p, p.nodePort < 32000)');
const defaultClass = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'fast', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'example.com/disk',
};
const annotatedClaim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data', namespace: 'shop', annotations: { 'volume.beta.kubernetes.io/storage-class': 'slow' } },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};

for (const [title, objects, expected] of [
  [
    'a refused object is an error',
    [enforcing('baseline'), pod(PRIVILEGED)],
    ['error pod-security spec.containers[0].securityContext.privileged'],
  ],
  [
    'refused pods are a warning',
    [enforcing('baseline'), deployment(PRIVILEGED)],
    [`warning pods-refused ${CONTAINER}.securityContext.privileged`],
  ],
  [
    'warn and audit give one warning',
    [unsafe, deployment(PRIVILEGED)],
    [`warning pod-security ${CONTAINER}.securityContext.privileged`],
  ],
  ["another namespace's level does not apply", [enforcing('baseline', 'other'), pod(PRIVILEGED)], []],
  ['an object may skip a rule', [enforcing('baseline'), deployment(PRIVILEGED, {}, skipping('pods-refused'))], []],
  [
    'a default limit is below the request',
    [limitRange({ default: { cpu: '500m' } }), deployment(cpu('1'))],
    [`warning pods-refused ${CONTAINER}.resources.requests.cpu`],
  ],
  [
    'a policy points at the field that it failed on',
    [policy('pods', "object.spec.containers.all(c, !c.image.endsWith(':latest'))"), twoContainers],
    ['warning pods-refused spec.template.spec.containers[1].image'],
  ],
  [
    'a ReplicaSet has only the labels of the template',
    [policy('replicasets', "object.metadata.labels.team != ''"), deployment({}, {}, { labels: { team: 'a' } })],
    ['warning pods-refused spec.template.metadata.labels.team'],
  ],
  ['a pod has its service account', [policy('pods', "object.spec.serviceAccountName == 'default'"), deployment()], []],
  [
    'a policy sees a generated name',
    [policy('jobs', "object.metadata.name.startsWith('migrate-') && request.name != ''"), hook],
    [],
  ],
  [
    "a Job's template has the server's labels",
    [policy('jobs', "'job-name' in object.spec.template.metadata.labels"), hook],
    [],
  ],
  [
    "a pod's name comes from its owner's",
    [policy('pods', "object.metadata.generateName.startsWith('web-')"), deployment()],
    [],
  ],
  [
    "a pod's name is cut to 63 characters",
    [policy('pods', 'size(object.metadata.name) == 63'), deployment({}, {}, { name: 'a'.repeat(60) })],
    [],
  ],
  [
    'an assigned field is not judged through a variable',
    [
      policy('services', "variables.spec.clusterIP != 'None'", {
        variables: [{ name: 'spec', expression: 'object.spec' }],
      }),
      nodePortService(),
    ],
    [],
  ],
  [
    'a DaemonSet always has an annotation',
    [policy('daemonsets', "!('debug' in object.metadata.annotations)"), { ...deployment(), kind: 'DaemonSet' }],
    [],
  ],
  [
    'a field that the server fills in is judged where it is stated',
    [
      policy('services', "object.spec.clusterIP != '10.0.0.9'"),
      { ...nodePortService(), spec: { clusterIP: '10.0.0.9', ports: [{ port: 80 }] } },
    ],
    ['error validating-policy spec.clusterIP'],
  ],
  [
    'a named port compared with a number fails the expression',
    [policy('services', 'object.spec.ports.all(p, p.targetPort > 1024)'), nodePortService({ targetPort: 'http' })],
    ['error validating-policy spec.ports[0].targetPort'],
  ],
  [
    "a default limit is above the pod's own",
    [
      limitRange({ default: { cpu: '1' }, defaultRequest: { cpu: '100m' } }),
      { ...pod(), spec: { ...pod().spec, resources: { limits: { cpu: '500m' } } } },
    ],
    ['error limit-range spec.containers[0].resources.limits.cpu'],
  ],
  ['a node port that the server will choose is not judged', [lowNodePorts, nodePortService()], []],
  [
    'a stated node port is judged',
    [lowNodePorts, nodePortService({ nodePort: 32001 })],
    ['error validating-policy spec.ports[0].nodePort'],
  ],
  [
    'a class in the old annotation takes the place of the default',
    [policy('persistentvolumeclaims', '!has(object.spec.storageClassName)'), defaultClass, annotatedClaim],
    [],
  ],
  [
    'objects share a quota',
    [quota({ configmaps: 1 }), settings({}, 'a'), settings({}, 'b')],
    ['error resource-quota metadata.name'],
  ],
  [
    'only some replicas fit',
    [quota({ cpu: 2 }), deployment(cpu('1'), { replicas: 3 })],
    [`warning resource-quota ${CONTAINER}.resources.requests.cpu`],
  ],
  [
    'no room is left for a rolling update',
    [quota({ pods: 2 }), deployment({}, { replicas: 2 })],
    ['warning resource-quota spec.template.metadata.name'],
  ],
  [
    'a mutating webhook may mend the object',
    [webhook('Mutating', 'pods'), enforcing('baseline'), pod(PRIVILEGED)],
    ['warning pod-security spec.containers[0].securityContext.privileged'],
  ],
]) {
  test(title, async () => assert.equal(brief(await validate(...objects)), expected));
}

test('a finding names the policy, and has its message', async () => {
  const { findings } = await validate(replicaPolicy(), settings({ most: '2' }), deployment({}, { replicas: 3 }));
  assert.equal(
    findings.map(({ field, message }) => [field, message]),
    [['spec.replicas', 'ValidatingAdmissionPolicy rules refuses it: at most 2']],
  );
});

const kyverno = { apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', metadata: { name: 'require-team' } };
const onUser = "request.userInfo.username == 'admin'";
const thousand = `[${Array.from({ length: 1000 }, (_, index) => index).join()}]`;

for (const [objects, reason] of [
  [policy('deployments', onUser), 'ValidatingAdmissionPolicy rules was not evaluated: it depends on the user'],
  [
    policy('deployments', 'false', { matchConditions: [{ name: 'user', expression: onUser }] }),
    'it depends on the user',
  ],
  [policy('deployments', "request.?userInfo.?username.orValue('') != ''"), 'it depends on the user'],
  [policy('deployments', 'has(request.userInfo)'), 'it depends on the user'],
  [policy('deployments', "'status' in object"), 'it reads status'],
  [policy('deployments', "[object].all(o, o['metadata']['uid'] != '')"), 'it reads metadata.uid'],
  [[namespace(), ...policy('deployments', "namespaceObject.status.phase == 'Active'")], 'it reads status'],
  [policy('deployments', 'has(namespaceObject.metadata.labels)'), 'the Namespace shop is not known'],
  [policy('deployments', "authorizer.group('').resource('pods').check('get').allowed()"), 'it depends on the user'],
  [policy('deployments', 'object.metadata.generation == 1'), 'it reads metadata.generation, which the server fills in'],
  [
    policy('deployments', `${thousand}.all(a, ${thousand}.all(b, a + b >= 0))`),
    "rules was not evaluated: it is past CEL's cost limit",
  ],
  [
    policy('deployments', 'false', {}, { matchResources: { namespaceSelector: { matchLabels: { a: 'b' } } } }),
    'the Namespace shop is not known',
  ],
  [replicaPolicy(), 'its parameter, the ConfigMap settings, is not known'],
  [[replicaPolicy()[1]], 'it is not known, though a binding names it'],
  [[webhook('Validating', 'pods')], 'ValidatingWebhookConfiguration hook was not evaluated'],
  [[kyverno], 'Kyverno (require-team) was not evaluated'],
]) {
  test(`what cannot be evaluated is named once: ${reason}`, async () => {
    const report = await validate(objects, deployment(), deployment({}, {}, { name: 'api' }));
    assert.equal(brief(report), []);
    const named = reasons(report).filter((it) => it.includes('not evaluated'));
    assert.is(named.length, 1);
    assert.match(named[0], reason);
  });
}

test('what has no say is not named', async () => {
  const excused = policy('deployments', `object.spec.replicas == 1 || ${onUser}`);
  assert.equal(reasons(await validate(excused, webhook('Validating', 'services'), deployment())), []);
});

for (const unknown of ['object.status.replicas > 0', "authorizer.group('').resource('pods').check('get').allowed()"]) {
  test(`an expression that does not need ${unknown} is judged`, async () => {
    const either = policy('deployments', `${unknown} || object.spec.replicas == 1`);
    const both = policy('deployments', `${unknown} && object.spec.replicas == 2`, {}, {}, 'both');
    const report = await validate(either, both, deployment());
    assert.equal([brief(report), reasons(report)], [['error validating-policy spec.replicas'], []]);
  });
}

test('an object that states no namespace is not taken to have none', async () => {
  const named = policy('deployments', "has(object.metadata.namespace) && object.metadata.namespace != 'default'");
  const report = await validate(named, { ...deployment(), metadata: { name: 'web' } });
  assert.equal(brief(report), []);
  assert.match(reasons(report).join(), 'an object states no namespace');
});

test("one file's policies judge another only through --policies", async () => {
  const cwd = scratch({ 'prod/namespace.json': enforcing('baseline'), 'dev/pod.json': pod(PRIVILEGED) });
  assert.is((await keelson(['validate', '.'], { cwd })).code, 0);
  assert.is((await keelson(['validate', 'dev', '--policies', 'prod'], { cwd })).code, 1);
});

test('a render only warns', async () => {
  const cwd = scratch({ 'all.json': list(enforcing('baseline'), pod(PRIVILEGED)) });
  const { code, stderr } = await keelson(['render', 'all.json'], { cwd });
  assert.is(code, 0);
  assert.match(stderr, 'warning[pod-security]');
});

test('refused pods block a sync only if they were not refused before', async () => {
  const changed = deployment({ ...PRIVILEGED, image: 'web:2' });
  const fresh = await diff([enforcing('baseline'), deployment()], [changed]);
  assert.is(fresh.code, 3);
  assert.match(blockers(fresh.changes)[0], /^Deployment\/web: Pod Security \(enforce: baseline:latest\)/);
  assert.is((await diff([enforcing('baseline'), deployment()], [changed], '--allow', 'pods-refused')).code, 1);
  assert.is((await diff([enforcing('baseline'), deployment(PRIVILEGED)], [changed])).code, 1);
});

test('an update is judged with its old object, and what is not written fails nothing', async () => {
  const live = [
    policy('deployments', 'oldObject != null && object.spec.replicas > oldObject.spec.replicas'),
    deployment({}, { replicas: 2 }),
  ];
  const codeFor = async (replicas) => (await diff(live, [deployment({}, { replicas })])).code;
  assert.equal([await codeFor(3), await codeFor(2), await codeFor(1)], [1, 0, 3]);
});

test('a changed policy meets the live workloads', async () => {
  const { changes } = await diff([namespace(), deployment(PRIVILEGED)], [enforcing('baseline')]);
  assert.match(blockers(changes).join(), /^Namespace\/shop: Deployment shop\/web: Pod Security/);
});

const rolling = (maxUnavailable) => ({ replicas: 2, strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable } } });
for (const [title, used, spec, image, expected] of [
  ['a replica that fits', '3', { replicas: 3 }, 'web:1', undefined],
  ['a replica too many', '3', { replicas: 4 }, 'web:1', 'blocks'],
  ['an update with room for its surge', '3', rolling(0), 'web:2', undefined],
  ['an update that cannot start', '4', rolling(0), 'web:2', 'blocks'],
  ['an update that ends a pod first', '4', rolling(1), 'web:2', 'warns'],
  ['an update that recreates', '4', { replicas: 2, strategy: { type: 'Recreate' } }, 'web:2', undefined],
]) {
  test(`a quota with known usage, and ${title}`, async () => {
    const live = [quota({ cpu: '4' }, { cpu: used }), deployment(cpu('1'), { ...spec, replicas: 2 })];
    const { changes, findings } = await diff(live, [deployment({ ...cpu('1'), image }, spec)]);
    assert.is(blockers(changes).length > 0 ? 'blocks' : findings[0] && 'warns', expected);
  });
}

test('what a sync frees is room for the rest of it', async () => {
  const [web, api] = ['web', 'api'].map((name) => (replicas) => deployment(cpu('1'), { replicas }, { name }));
  const { changes } = await diff([quota({ cpu: '4' }, { cpu: '4' }), web(1), api(3)], [web(3), api(1)]);
  assert.equal(blockers(changes), []);
});

const full = quota({ cpu: '3' }, { cpu: '3' });
const overfull = quota({ cpu: '2' }, { cpu: '3' });
const three = deployment(cpu('1'), { replicas: 3 });
const database = (replicas) => ({
  ...deployment(
    {},
    { replicas, serviceName: 'web', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: annotatedClaim.spec }] },
  ),
  kind: 'StatefulSet',
});
const smallClaims = limitRange({ type: 'PersistentVolumeClaim', max: { storage: '500Mi' } });
const job = {
  ...hook,
  metadata: { name: 'migrate', namespace: 'shop' },
  spec: { template: { spec: { ...pod(PRIVILEGED).spec, restartPolicy: 'Never' } } },
};

for (const [title, live, desired, blocked] of [
  ['a workload that was beyond its quota before', [overfull, three], [three], []],
  ['a policy beside such a workload', [namespace(), overfull, three], [enforcing('baseline')], []],
  ['a quota below what is in use', [full, three], [quota({ cpu: '2' })], ['ResourceQuota/quota']],
  [
    'an update of autoscaled pods that fill their quota',
    [full, three],
    [deployment({ ...cpu('1'), image: 'web:2' })],
    ['Deployment/web'],
  ],
  ['a limit below claims that exist', [database(2)], [smallClaims], []],
  ['one more claim beyond a limit', [database(2), smallClaims], [database(3)], ['StatefulSet/web']],
  ['a level above a Job that has run', [namespace(), job], [enforcing('baseline'), job], []],
  [
    'the first pods of a workload that had none',
    [enforcing('baseline'), deployment(PRIVILEGED, { replicas: 0 })],
    [deployment(PRIVILEGED, { replicas: 1 })],
    ['Deployment/web'],
  ],
]) {
  test(`${title} ${blocked.length > 0 ? 'blocks' : 'does not block'} a sync`, async () => {
    const { changes } = await diff(live, desired);
    assert.equal(
      blockers(changes).map((it) => it.split(':')[0]),
      blocked,
    );
  });
}

test.run();
