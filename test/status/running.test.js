import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isSameImage } from '../../src/kube/image.ts';
import { compareRunning } from '../../src/status/running.ts';

const [A, B] = ['a', 'b'].map((digit) => `sha256:${digit.repeat(64)}`);

const deployment = (image, annotations) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', annotations },
  spec: { template: { spec: { containers: [{ name: 'app', image }] } } },
});

const pod = (image, reported, generation) => ({
  metadata: { name: 'web-1', generation },
  spec: { containers: [{ name: 'app', image }] },
  status: { observedGeneration: generation, containerStatuses: [{ name: 'app', image: reported }] },
});

const staleIn = (desired, ...pods) =>
  compareRunning(deployment(desired), deployment(desired), pods).stale.map(({ running }) => running);

test('image names are compared as a runtime completes them', () => {
  const cases = [
    ['nginx', 'docker.io/library/nginx:latest', true],
    ['index.docker.io/nginx:1', 'docker.io/library/nginx:1', true],
    ['team/app:1', 'docker.io/team/app:1', true],
    ['registry:5000/app', 'registry:5000/app:latest', true],
    ['app:1', `app:1@${A}`, true],
    [`app:1@${A}`, `mirror.example.com/app@${A}`, true],
    [`app:1@${A}`, `app:1@${B}`, false],
    ['app', `app@${A}`, false],
    ['localhost/app:1', 'docker.io/localhost/app:1', false],
    ['registry:5000/app:2.9.6', 'registry:5000/app:2.9.6.1', false],
    ['one.example.com/app:1', 'two.example.com/app:1', false],
  ];
  assert.equal(
    cases.map(([desired, actual]) => [desired, actual, isSameImage(desired, actual)]),
    cases,
  );
});

test('a pod that was edited is stale until the kubelet reports the new image', () => {
  assert.equal(staleIn('app:2', pod('app:2', 'docker.io/library/app:1', 2)), ['docker.io/library/app:1']);
  assert.equal(staleIn('app:2', pod('app:2', 'docker.io/library/app:2', 2)), []);
});

test("the kubelet's other names for an image are not another image", () => {
  assert.equal(staleIn('app:2', pod('app:2', 'docker.io/library/app:2-rc1', 1), pod('app:2', A)), []);
  assert.equal(staleIn(`app@${A}`, pod(`app@${A}`, 'docker.io/library/app:2')), []);
  assert.equal(staleIn('app:2', pod(`app:2@${A}`, `docker.io/library/app@${A}`)), []);
});

test('an image that belongs to someone else is taken from the live template', () => {
  const compare = (annotations) =>
    compareRunning(deployment('app:1', annotations), deployment('app:2'), [pod('app:2', 'app:2')]);
  const upToDate = { unsynced: undefined, stale: [] };
  assert.equal(compare({ 'keelson/create-once': 'true' }), upToDate);
  assert.equal(compare({ 'keelson/ignore': '/spec/replicas, /spec/template/spec/containers/0/image' }), upToDate);
  assert.is(compare({ 'keelson/ignore': '/spec/temp' }).unsynced, 'container app is app:2, not app:1');
});

test.run();
