// There is no controller and no kubelet here, so the tests write what those would.
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { scratch, text } from '../support/scratch.js';

const APPS = '/apis/apps/v1/namespaces/default';
const CORE = '/api/v1/namespaces/default';
const test = clusterSuite('status');

const podSpec = (tag, initTag = tag) => ({
  initContainers: [{ name: 'migrate', image: `team/migrate:${initTag}` }],
  containers: [{ name: 'app', image: `web:${tag}` }],
});

const workload = (kind, name, tag, annotations) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name },
  spec: {
    replicas: 2,
    selector: {
      matchLabels: { app: name },
      matchExpressions: [
        { key: 'app', operator: 'NotIn', values: ['x', 'y'] },
        { key: 'canary', operator: 'DoesNotExist' },
      ],
    },
    template: { metadata: { labels: { app: name }, annotations }, spec: podSpec(tag) },
  },
});
const web = (tag, annotations) => workload('Deployment', 'web', tag, annotations);
const configMap = (name, annotations) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations } });

async function send(cluster, method, path, body) {
  const headers = method === 'PATCH' ? { 'content-type': 'application/merge-patch+json' } : {};
  const reply = await cluster.request(method, path, body, headers);
  assert.ok(reply.status < 300, JSON.stringify(reply.body));
  return reply.body;
}

const ownedBy = (owner) =>
  owner && [
    {
      apiVersion: owner.apiVersion,
      kind: owner.kind,
      name: owner.metadata.name,
      uid: owner.metadata.uid,
      controller: true,
    },
  ];

async function replicaSet(cluster, name, owner) {
  const set = {
    ...workload('ReplicaSet', 'web', '1'),
    metadata: { name, labels: { app: 'web' }, ownerReferences: ownedBy(owner) },
  };
  return send(cluster, 'POST', `${APPS}/replicasets`, set);
}

async function startPod(cluster, name, owner, spec, status = {}) {
  const metadata = { name, labels: { app: name.split('-')[0] }, ownerReferences: ownedBy(owner) };
  await send(cluster, 'POST', `${CORE}/pods`, { metadata, spec });
  const reported = ({ name, image }) => ({ name, image: `docker.io/${image.includes('/') ? '' : 'library/'}${image}` });
  await send(cluster, 'PATCH', `${CORE}/pods/${name}/status`, {
    status: {
      phase: 'Running',
      initContainerStatuses: spec.initContainers.map(reported),
      containerStatuses: spec.containers.map(reported),
      ...status,
    },
  });
}

const stopPods = (cluster, ...names) =>
  Promise.all(names.map((name) => send(cluster, 'DELETE', `${CORE}/pods/${name}`)));

/** Writes the status of a finished rollout. */
async function settle(cluster, path, changes = {}) {
  const { metadata } = await send(cluster, 'GET', `${APPS}/${path}`);
  const counts = { replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2 };
  return send(cluster, 'PATCH', `${APPS}/${path}/status`, {
    status: { observedGeneration: metadata.generation, ...counts, ...changes },
  });
}

const inputOf = (objects) => ({ input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [objects].flat() }) });
const asReader = (cluster) => ['status', '-', '--kubeconfig', cluster.kubeconfig, '--context', 'reader'];

async function expectStatus(cluster, object, health, reason, ready = false) {
  const { code, report } = await keelsonJson(asReader(cluster), inputOf(object));
  const [found] = report.objects;
  assert.equal(
    [found.health, found.reason, found.ready, report.ready, code],
    [health, reason, ready, ready, ready ? 0 : 1],
  );
  return found;
}

test('install: missing, unobserved, stuck, and then ready', async (context) => {
  const { cluster } = context;
  await expectStatus(cluster, web('1'), 'Missing', 'it does not exist');
  await send(cluster, 'POST', `${APPS}/deployments`, web('1'));
  await expectStatus(cluster, web('1'), 'Progressing', 'its controller has not seen the latest change');

  context.deployment = await settle(cluster, 'deployments/web');
  await expectStatus(cluster, web('1'), 'Healthy', '0/2 pods exist');

  const set = await replicaSet(cluster, 'web-1', context.deployment);
  const stuck = [{ name: 'migrate', state: { waiting: { reason: 'ImagePullBackOff' } } }];
  await startPod(cluster, 'web-stuck', set, podSpec('1'), { phase: 'Pending', initContainerStatuses: stuck });
  await settle(cluster, 'deployments/web', { availableReplicas: 1 });
  const reason = '1/2 pods available; pod web-stuck: container migrate is in ImagePullBackOff';
  await expectStatus(cluster, web('1'), 'Progressing', reason);

  await stopPods(cluster, 'web-stuck');
  const injected = podSpec('1');
  injected.containers.unshift({ name: 'mesh', image: 'mesh:7' });
  await startPod(cluster, 'web-1a', set, injected);
  await startPod(cluster, 'web-1b', set, podSpec('1'));
  await settle(cluster, 'deployments/web');
  await expectStatus(cluster, web('1'), 'Healthy', '2/2 pods available', true);

  await startPod(cluster, 'web-evicted', set, podSpec('0'), { phase: 'Failed' });
  await startPod(cluster, 'web-stray', undefined, podSpec('0'));
  await startPod(cluster, 'web-foreign', await replicaSet(cluster, 'other'), podSpec('0'));
  await expectStatus(cluster, web('1'), 'Healthy', '2/2 pods available', true);
});

test('upgrade: healthy is not ready until every container of every pod is new', async ({ cluster, deployment }) => {
  await expectStatus(
    cluster,
    web('2'),
    'Healthy',
    'not synced: container migrate is team/migrate:1, not team/migrate:2',
  );
  await send(cluster, 'PATCH', `${APPS}/deployments/web`, web('2'));
  await settle(cluster, 'deployments/web');
  const set = await replicaSet(cluster, 'web-2', deployment);
  await stopPods(cluster, 'web-1a', 'web-1b');
  await startPod(cluster, 'web-2a', set, podSpec('2', '1'));
  await startPod(cluster, 'web-2b', set, podSpec('2'));
  const found = await expectStatus(
    cluster,
    web('2'),
    'Healthy',
    'pod web-2a runs team/migrate:1 as migrate, not team/migrate:2',
  );
  assert.is(found.upToDate, false);
  assert.equal(found.staleContainers, [
    { pod: 'web-2a', container: 'migrate', desired: 'team/migrate:2', running: 'team/migrate:1' },
  ]);

  await stopPods(cluster, 'web-2a');
  await startPod(cluster, 'web-2c', set, podSpec('2'));
  assert.is((await expectStatus(cluster, web('2'), 'Healthy', '2/2 pods available', true)).upToDate, true);
});

test('restart: the same images are not ready until the new template has rolled out', async ({ cluster }) => {
  const restarted = web('2', { 'example.com/restart': 'two' });
  await expectStatus(cluster, restarted, 'Healthy', 'not synced: the pod annotation example.com/restart differs');
  await send(cluster, 'PATCH', `${APPS}/deployments/web`, restarted);
  await settle(cluster, 'deployments/web', { replicas: 3 });
  await expectStatus(cluster, restarted, 'Progressing', 'old pods yet to stop: 1');
  await settle(cluster, 'deployments/web');
  await expectStatus(cluster, restarted, 'Healthy', '2/2 pods available', true);
});

test('the text names each object; a partition is healthy but outdated; hooks are not waited for', async ({
  cluster,
}) => {
  const db = workload('StatefulSet', 'db', '2');
  db.spec.updateStrategy = { rollingUpdate: { partition: 1 } };
  const set = await send(cluster, 'POST', `${APPS}/statefulsets`, db);
  await startPod(cluster, 'db-0', set, podSpec('1', '2'));
  await startPod(cluster, 'db-1', set, podSpec('2'));
  await settle(cluster, 'statefulsets/db', { updatedReplicas: 1 });
  const objects = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } },
    db,
    { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' } },
    configMap('before', { 'argocd.argoproj.io/hook': 'PreSync' }),
    configMap('after', { 'helm.sh/hook': 'post-install' }),
  ];
  assert.equal(await keelson(asReader(cluster), inputOf(objects)), {
    code: 1,
    stderr: '',
    stdout: text`
      ready        Namespace default       exists; its kind has no health rule
      outdated     StatefulSet default/db  pod db-0 runs web:1 as app, not web:2
      missing      Widget default/w        the cluster does not serve Widget in example.com/v1

      skipped: hooks are not waited for (ConfigMap before, ConfigMap after)
      Status: 1 of 3 objects ready.
    `,
  });
});

test('a workload whose image is misspelt or cut off is named as not compared', async ({ cluster }) => {
  const whole = JSON.stringify(web(1));
  const skips = async (input) =>
    (await keelsonJson(asReader(cluster), { input })).report.skipped.map((it) => it.reason);
  assert.equal(await skips(whole), []);
  for (const slip of [whole.replace('"image"', '"imgae"'), whole.replace('"containers"', '"contianers"')])
    assert.equal(await skips(slip), ['a container or its image is missing, so what runs was not compared']);
});

test('a custom resource without a rule is ready, and is named as unjudged', async ({ cluster }) => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await send(cluster, 'POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'queues.example.org' },
    spec: {
      group: 'example.org',
      scope: 'Namespaced',
      names: { kind: 'Queue', plural: 'queues' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
  const queue = { apiVersion: 'example.org/v1', kind: 'Queue', metadata: { name: 'mail' } };
  const status = { conditions: [{ type: 'Ready', status: 'False', message: 'no broker' }] };
  const create = () => cluster.request('POST', '/apis/example.org/v1/namespaces/default/queues', { ...queue, status });
  await eventually('the kind is served', async () => (await create()).status === 201);
  assert.is(
    (await keelson(asReader(cluster), inputOf([queue]))).stdout,
    text`
      ready        Queue default/mail  exists; its kind has no health rule, but it says that it is not ready: no broker

      skipped: keelson has no health rule for its kind, and Argo CD may have one (Queue default/mail)
      Status: 1 of 1 object ready.
    `,
  );
});

test("an autoscaler's conditions are found in either version", async ({ cluster }) => {
  const path = '/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers';
  const spec = { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };
  const scaler = { kind: 'HorizontalPodAutoscaler', metadata: { name: 'web' }, spec };
  await send(cluster, 'POST', path, scaler);
  const conditions = [{ type: 'AbleToScale', status: 'False', reason: 'FailedGetScale' }];
  await send(cluster, 'PATCH', `${path}/web/status`, { status: { conditions } });
  for (const apiVersion of ['autoscaling/v1', 'autoscaling/v2'])
    await expectStatus(cluster, { apiVersion, ...scaler }, 'Degraded', 'it cannot scale: FailedGetScale');
});

/** Waits through a fault proxy, while `meanwhile` acts on it. */
async function waitThroughProxy(cluster, objects, timeout, meanwhile) {
  const proxy = await startFaultProxy(cluster);
  const args = ['status', '-', '--kubeconfig', proxy.kubeconfig, '--wait', '--timeout', timeout];
  const looked = (pattern) => eventually('it has looked', () => proxy.requests.some(({ url }) => pattern.test(url)));
  try {
    return (await Promise.all([meanwhile(proxy, looked), keelson(args, inputOf(objects))]))[1];
  } finally {
    proxy.close();
  }
}

test('a wait outlasts connections that drop, during discovery and after it', async ({ cluster }) => {
  const { code, stdout, stderr } = await waitThroughProxy(cluster, configMap('late'), '1m', async (proxy, looked) => {
    proxy.fail(/^\/apis$/, faults.cut, 4);
    await looked(/late/);
    proxy.fail(/late/, faults.cut, 4);
    await eventually('it is past the drops', () => proxy.requests.filter(({ url }) => /late/.test(url)).length > 1);
    await send(cluster, 'POST', `${CORE}/configmaps`, configMap('late'));
  });
  assert.is(code, 0, stderr);
  assert.match(
    stderr,
    /^retrying: cannot reach .*\nmissing +ConfigMap default\/late .*\nwaiting for 1 of 1 object\nretrying: /,
  );
  assert.match(stdout, '1 of 1 object ready');
});

test('a wait sees a cluster-scoped kind that is installed meanwhile', async ({ cluster }) => {
  const gadget = { apiVersion: 'example.com/v1', kind: 'Gadget', metadata: { name: 'g' } };
  const { code, stdout } = await waitThroughProxy(cluster, gadget, '1m', async (_, looked) => {
    await looked(/^\/apis$/);
    await send(cluster, 'POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: 'gadgets.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { kind: 'Gadget', plural: 'gadgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
      },
    });
    const create = () => cluster.request('POST', '/apis/example.com/v1/gadgets', gadget);
    await eventually('the kind is served', async () => (await create()).status === 201);
  });
  assert.is(code, 0);
  assert.match(stdout, /^ready +Gadget g /);
});

test('a wait ends at once on 401 and 403', async ({ cluster }) => {
  for (const status of [401, 403]) {
    const result = await waitThroughProxy(cluster, configMap('never'), '1m', (proxy) =>
      proxy.fail(/never/, faults.status(status)),
    );
    assert.equal([result.code, result.stdout], [2, '']);
    assert.match(result.stderr, new RegExp(`^error: .*HTTP ${status}`));
  }
});

test('when the time is up, not ready is exit 1, and a cluster that fails or hangs is exit 2', async ({ cluster }) => {
  const wait = (meanwhile) => waitThroughProxy(cluster, configMap('never'), '500ms', meanwhile);
  const [absent, cut, silent] = await Promise.all([
    wait(() => {}),
    wait((proxy) => proxy.fail(/never/, faults.cut)),
    wait((proxy) => proxy.fail(/never/, faults.hang)),
  ]);
  assert.equal([absent.code, cut.code, silent.code], [1, 2, 2]);
  assert.match(absent.stderr, /not ready after 500ms\n$/);
  assert.match(silent.stderr, 'did not answer in time');
  assert.match((await keelson(['status', '--timeout', '30'])).stderr, '--timeout 30 is not a duration');
});

test('status and snapshot say that an app renders nothing, and pass on its warnings', async ({ cluster }) => {
  const cwd = scratch({
    'keelson.yaml': 'version: 1\nname: shop\nnamespace: default\ncomponents:\n  web: {manifests: [a.yaml]}\n',
    'a.yaml': '',
  });
  const flags = ['--kubeconfig', cluster.kubeconfig, '--context', 'reader'];
  for (const command of ['status', 'snapshot']) {
    const { code, stdout, stderr } = await keelson([command, ...flags], { cwd });
    assert.is(code, 0, stderr);
    assert.match(stderr, /warning.*this file holds no object[^]*a\.yaml/);
    assert.match(stdout + stderr, 'it renders no object');
  }
  const { report } = await keelsonJson(['status', ...flags], { cwd });
  assert.equal([report.findings.map(({ file }) => file), report.skipped.length], [['a.yaml'], 1]);
});

test('a replica count that is not live is named, unless it is ignored', async ({ cluster }) => {
  const scaled = workload('StatefulSet', 'scaled', '1');
  await send(cluster, 'POST', `${APPS}/statefulsets`, { ...scaled, spec: { ...scaled.spec, replicas: 0 } });
  const skippedFor = async (object) => (await keelsonJson(asReader(cluster), inputOf(object))).report.skipped;
  assert.match((await skippedFor(scaled))[0].reason, 'its live replicas are not the rendered ones');
  scaled.metadata.annotations = { 'keelson/ignore': '/spec/replicas' };
  assert.equal(await skippedFor(scaled), []);
});

test('an old writeOnly value that a controller quotes is hidden', async ({ cluster }) => {
  const guarded = (token) => {
    const deployment = workload('Deployment', 'guarded', '1');
    deployment.spec.template.spec.containers[0].env = [{ name: 'AUTH', value: token }];
    return deployment;
  };
  const cwd = scratch({
    'keelson.yaml': {
      version: 1,
      namespace: 'default',
      components: { it: { template: './t', values: { token: 'new-token' } } },
    },
    't/values.schema.json': { type: 'object', properties: { token: { type: 'string', writeOnly: true } } },
    't/web.yaml.hbs': JSON.stringify(guarded('{{values.token}}'), null, 1),
  });
  await send(cluster, 'POST', `${APPS}/deployments`, guarded('old-token'));
  const refused = { type: 'ReplicaFailure', status: 'True', message: 'a policy refuses old-token' };
  await settle(cluster, 'deployments/guarded', { updatedReplicas: 1, conditions: [refused] });
  const { stdout } = await keelson(['status', '--kubeconfig', cluster.kubeconfig, '--context', 'reader'], { cwd });
  assert.match(stdout, 'a policy refuses (hidden)');
});

test.run();
