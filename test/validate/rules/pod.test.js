// Verdicts that depend on the version, or that are warnings. The cases folder holds what the newest server judges.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { container, pod, podSpec, workload } from '../../support/pod-cases.js';
import { findingsOf } from '../../support/rule-cases.js';

const verdict = async (object, version) =>
  (await findingsOf(object, version)).map(({ severity, rule }) => `${severity} ${rule}`);

test("a fault in a StatefulSet's pod spec is a warning where the server does not read it", async () => {
  const object = workload('StatefulSet', { 'spec.serviceName': 'web', 'spec.template.spec.containers[0].name': 'Web' });
  assert.equal(await verdict(object, '1.33'), ['warning container-name']);
  assert.equal(await verdict(object, '1.34'), ['error container-name']);
});

test('rules that were relaxed hold for older clusters', async () => {
  for (const [object, rule, last, next] of [
    [container({ env: [{ name: '1A' }] }), 'env-name', '1.31', '1.32'],
    [podSpec({ dnsConfig: { searches: ['_a.b'] } }), 'dns-config', '1.32', '1.33'],
    [container({ lifecycle: { preStop: { sleep: { seconds: 0 } } } }), 'sleep-hook', '1.32', '1.33'],
  ]) {
    assert.equal(await verdict(object, last), [`error ${rule}`]);
    assert.equal(await verdict(object, next), []);
  }
});

test('what depends on the cluster is a warning', async () => {
  assert.equal(await verdict(pod({ 'spec.priority': 5 })), ['warning pod-reference']);
  assert.equal(await verdict(container({ restartPolicy: 'Never' })), ['warning init-container']);
  assert.equal(await verdict({ apiVersion: 'example.com/v1', kind: 'User', metadata: { name: 'A:b' } }), [
    'warning object-name',
  ]);
});

test('a required field that is written empty is missing', async () => {
  assert.equal(await verdict(container({ name: '', ports: [{ containerPort: 0 }] })), [
    'error required',
    'error required',
  ]);
});

test.run();
