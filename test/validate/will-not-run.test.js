import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diff, validate } from '../../src/index.ts';
import { application, reviewChange } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { budget, claim, listOf, mounting, workload } from '../support/will-not-run.js';

const autoscaler = (minReplicas, maxReplicas, name = 'web') => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, minReplicas, maxReplicas },
});
const keda = {
  apiVersion: 'keda.sh/v1alpha1',
  kind: 'ScaledObject',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { name: 'web' } },
};
const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'web' } } };
const apart = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
const web = (spec) => workload('web', spec);

// The arithmetic of budgets, rollouts and names is held to real controllers in test/e2e/will-not-run.test.js.
for (const [title, objects, ...rules] of [
  ['replicas under an autoscaler', [web({ replicas: 2 }), autoscaler(2, 5)], 'replicas-autoscaled'],
  ["replicas under KEDA's", [web({ replicas: 2 }), keda], 'replicas-autoscaled'],
  ['no replicas under an autoscaler', [web(), autoscaler(2, 5)]],
  ['zero replicas, which switch an autoscaler off', [web({ replicas: 0 }), autoscaler(2, 5)]],
  ['an autoscaler pinned to the replicas', [web({ replicas: 2 }), autoscaler(2, 2)]],
  ["another workload's autoscaler", [web({ replicas: 2 }), autoscaler(2, 5, 'api')]],
  ['ignored replicas', [web({ replicas: 2, annotations: { 'keelson/ignore': '/spec/replicas' } }), autoscaler(2, 5)]],
  ['a budget that an autoscaler can exceed', [web(), autoscaler(1, 3), budget('web', { minAvailable: 1 })]],
  ['a budget that it cannot', [web(), autoscaler(1, 3), budget('web', { minAvailable: 3 })], 'budget-blocks-drain'],
  ['a budget over an unknown number of pods', [web(), budget('web', { minAvailable: 1 })]],
  ['a budget that no number of pods exceeds', [web(), budget('web', { maxUnavailable: 0 })], 'budget-blocks-drain'],
  ['a budget for all of any number', [web(), budget('web', { minAvailable: '100%' })], 'budget-blocks-drain'],
  ['such a budget over a DaemonSet', [web({ kind: 'DaemonSet' }), budget('web', { maxUnavailable: 0 })]],
  ['a budget over pods that are elsewhere', [web({ replicas: 1 }), budget('api', { minAvailable: 1 })]],
  ['a claim that pods on one node can share', [web({ pod: mounting('d') }), claim('d', 'ReadWriteOnce')]],
  [
    'such a claim, and pods that keep apart',
    [web({ pod: { ...mounting('d'), ...apart } }), claim('d', 'ReadWriteOnce')],
    'rollout-needs-claim',
  ],
  ['a shared claim', [web({ pod: { ...mounting('d'), ...apart } }), claim('d', 'ReadWriteOnce', 'ReadWriteMany')]],
]) {
  test(`${title}: ${rules[0] ?? 'no warning'}`, async () => {
    const { findings } = await validate({ cwd: scratch({ 'all.json': listOf(objects) }) });
    assert.equal(
      findings.map(({ severity, rule }) => `${severity} ${rule}`),
      rules.map((rule) => `warning ${rule}`),
    );
  });
}

test('replicas that the Application ignores are no warning in a review', async () => {
  const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', jqPathExpressions: ['.spec.replicas'] }];
  const rulesUnder = async (spec) => {
    const files = { 'app.json': application('web', { path: 'web' }, spec), 'web/a.json': web({ replicas: 2 }) };
    const { apps } = await reviewChange(files, { 'web/b.json': autoscaler(2, 5) });
    return apps[0].findings.map(({ rule }) => rule);
  };
  assert.equal(await rulesUnder({}), ['replicas-autoscaled']);
  assert.equal(await rulesUnder({ ignoreDifferences }), []);
});

const config = (kind, level) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'settings' },
  [kind === 'Secret' ? 'stringData' : 'data']: { level, other: 'same' },
});
const envFrom = { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } };
const variable = (key) => ({
  container: { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'settings', key } } }] },
});
const mount = (subPath, items) => ({
  container: { volumeMounts: [{ name: 'v', mountPath: '/etc/web', subPath }] },
  pod: { volumes: [{ name: 'v', configMap: { name: 'settings', items } }] },
});

for (const [title, kind, before, isStale, after = before] of [
  ['envFrom', 'ConfigMap', envFrom, true],
  ['a variable from the changed key', 'Secret', variable('level'), true],
  ['a variable from another key', 'Secret', variable('other'), false],
  ['a subPath mount', 'ConfigMap', mount('level'), true],
  ['a subPath mount under another name', 'ConfigMap', mount('log.conf', [{ key: 'level', path: 'log.conf' }]), true],
  ['a whole mount, which the kubelet updates', 'ConfigMap', mount(), false],
  ['a Secret of the same name', 'Secret', envFrom, false],
  ['pods that restart anyway', 'ConfigMap', envFrom, false, { container: { ...envFrom.container, image: 'web:2' } }],
  ['Reloader', 'ConfigMap', { ...envFrom, annotations: { 'reloader.stakater.com/auto': 'true' } }, false],
  ['a workload without pods', 'ConfigMap', { ...envFrom, replicas: 0 }, false],
]) {
  test(`a changed ${kind} and ${title}: ${isStale ? 'stale-config' : 'no warning'}`, async () => {
    const live = [config(kind, 'info'), web(before)].map((it) => ({
      ...it,
      metadata: { ...it.metadata, namespace: 'shop' },
    }));
    const cwd = scratch({ 'live.json': listOf(live), 'new.json': listOf([config(kind, 'debug'), web(after)]) });
    const { findings } = await diff({ cwd, path: 'new.json', live: 'live.json' });
    const message = 'this change does not restart Deployment web, whose pods keep the old values';
    assert.equal(
      findings.map((it) => [it.rule, it.object, it.message]),
      isStale ? [['stale-config', `${kind} shop/settings`, message]] : [],
    );
  });
}

test.run();
