// Real controllers say which accepted objects do not run. No kubelet runs, so no pod is ever ready.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { binary } from '../support/binaries.js';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';
import { budget, claim, listOf, mounting, nodePortService, workload } from '../support/will-not-run.js';

const CONTROLLERS = 'deployment,replicaset,statefulset,disruption,serviceaccount';
let controllers;

const test = clusterSuite('accepted, but it will not run', ({ kubeconfig }) => {
  const flags = [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS}`,
    '--leader-elect=false',
    '--secure-port=0',
  ];
  controllers = spawn(binary('kube-controller-manager'), flags, { stdio: 'ignore' });
});
test.after(() => controllers?.kill('SIGKILL'));

async function warnedOf(rule, objects) {
  const { findings } = await validate({ cwd: scratch({ 'all.json': listOf(objects) }) });
  return findings.filter((it) => it.rule === rule).map(({ ref }) => ref.name);
}

/** The objects at a path of the default namespace, once they meet a condition. */
async function listWhen({ request }, api, resource, isDone) {
  for (let tries = 0; tries < 1200; tries++) {
    const { items } = (await request('GET', `${api}/namespaces/default/${resource}`)).body;
    if (isDone(items)) return items;
    await sleep(100);
  }
  throw new Error(`the controllers never finished with ${resource}`);
}

const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);

test('a budget blocks every drain when its controller wants every pod healthy', async ({ cluster }) => {
  const cases = [
    [1, { minAvailable: 1 }],
    [2, { minAvailable: 1 }],
    [2, { minAvailable: '50%' }],
    [2, { minAvailable: '51%' }],
    [1, { maxUnavailable: '10%' }],
    [2, { maxUnavailable: '0%' }],
    [2, { maxUnavailable: 0 }],
  ];
  const objects = cases.flatMap(([replicas, spec], at) => [workload(`b${at}`, { replicas }), budget(`b${at}`, spec)]);
  cluster.apply(objects);
  const budgets = await listWhen(cluster, '/apis/policy/v1', 'poddisruptionbudgets', (all) =>
    all.every(({ status }, at) => status.expectedPods === cases[at][0]),
  );
  const blocked = namesOf(budgets.filter(({ status }) => status.desiredHealthy >= status.expectedPods));
  assert.equal(blocked, ['b0', 'b3', 'b5', 'b6']);
  assert.equal(await warnedOf('budget-blocks-drain', objects), blocked);
});

test('a rolling update waits for its claim when the controller keeps the old pod', async ({ cluster }) => {
  const strategies = [
    {},
    { type: 'Recreate' },
    { rollingUpdate: { maxUnavailable: 1 } },
    { rollingUpdate: { maxUnavailable: '99%' } },
    { rollingUpdate: { maxUnavailable: '10%', maxSurge: 0 } },
  ];
  const deployments = (image) =>
    strategies.map((strategy, at) => workload(`r${at}`, { strategy, pod: mounting('data'), container: { image } }));
  const ours = (all, image) => all.filter(({ spec }) => (spec.template?.spec ?? spec).containers[0].image === image);
  cluster.apply(deployments('old:1'));
  const pods = ours(await listWhen(cluster, '/api/v1', 'pods', (all) => ours(all, 'old:1').length === 5), 'old:1');
  for (const name of namesOf(pods)) {
    const patch = JSON.stringify({ status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } });
    assert.is(cluster.kubectl(['patch', 'pod', name, '--subresource=status', '-p', patch]).code, 0);
  }
  await listWhen(cluster, '/apis/apps/v1', 'deployments', (all) =>
    ours(all, 'old:1').every(({ status }) => status.availableReplicas === 1),
  );
  cluster.apply(deployments('new:1'));
  const sets = await listWhen(
    cluster,
    '/apis/apps/v1',
    'replicasets',
    (all) =>
      ours(all, 'new:1').filter(({ status }) => status.replicas === 1).length === 5 &&
      ours(all, 'old:1').filter(({ spec }) => spec.replicas === 0).length >= 3,
  );
  const waiting = ours(sets, 'old:1').flatMap(({ spec }) => (spec.replicas === 1 ? spec.selector.matchLabels.app : []));
  assert.equal(waiting, ['r0', 'r3']);
  const objects = [claim('data', 'ReadWriteOncePod'), ...deployments('new:1')];
  assert.equal(await warnedOf('rollout-needs-claim', objects), waiting);
});

test("a StatefulSet's name is too long when its controller can create no pod", async ({ cluster }) => {
  const [fits, tooLong] = ['a'.repeat(52), 'b'.repeat(56)];
  const sets = [fits, tooLong].map((name) => workload(name, { kind: 'StatefulSet' }));
  cluster.apply(sets);
  await listWhen(cluster, '/api/v1', 'pods', (all) => namesOf(all).includes(`${fits}-0`));
  await listWhen(cluster, '/api/v1', 'events', (all) =>
    all.some((it) => it.involvedObject.name === tooLong && /metadata.labels.*no more than 63/.test(it.message)),
  );
  assert.equal(await warnedOf('statefulset-name-length', sets), [tooLong]);
});

test('a node port is taken when the server refuses the Service', async ({ cluster }) => {
  const services = [
    nodePortService('both', { nodePort: 30053 }, { nodePort: 30053, protocol: 'UDP' }),
    nodePortService('tcp', { nodePort: 30080 }),
    nodePortService('udp', { nodePort: 30080, protocol: 'UDP' }),
  ];
  const refused = services.filter((it) => cluster.kubectl(['create', '-f', '-'], { input: JSON.stringify(it) }).code);
  assert.equal(namesOf(refused), ['udp']);
  assert.equal(await warnedOf('node-port-taken', services), ['udp']);
});

test.run();
