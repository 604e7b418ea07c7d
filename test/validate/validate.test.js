import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { crd, object, pod, summary, validate } from '../support/validation.js';

const messages = async (...args) => (await validate(...args)).findings.map(({ message, hint }) => [message, hint]);

test('every mistake is placed at its line, with the fix', async () => {
  const { findings } = await validate(`apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  containers:
    - name: web
      imagePullPolicy: always
      env: [{name: TRACING, value: off}]
      resources: {limits: {memory: 256MB}}
      ports: [{containerPort: "80"}]
  hostNetwrok: true
`);
  assert.equal(
    findings.map(({ line, column, rule, hint }) => `${line}:${column} ${rule}: ${hint}`),
    [
      '6:7 container-image: undefined',
      '7:24 enum: did you mean Always?',
      '8:36 wrong-type: off is read as false: write "off" in quotes',
      '9:36 quantity: did you mean 256Mi?',
      '10:31 wrong-type: "80" is quoted, which makes it a string: remove the quotes',
      '11:3 unknown-field: did you mean hostNetwork?',
    ],
  );
  const { file, object, field } = findings[3];
  assert.equal([file, object, field], ['app.yaml', 'Pod shop/web', 'spec.containers[0].resources.limits.memory']);
});

test("a Secret's values are never quoted", async () => {
  const { findings } = await validate(
    object('v1', 'Secret', { data: { a: 'hunter2!', b: 987654 }, stringData: { c: 987654, d: { hunter2: 1 } } }),
  );
  assert.equal(
    findings.map((it) => it.rule),
    ['base64', 'wrong-type', 'wrong-type', 'wrong-type'],
  );
  assert.not.match(JSON.stringify(findings), /hunter2|987654/);
});

test('a partial object may lack required fields, and nothing else', async () => {
  const metadata = { annotations: { 'keelson/partial': 'true' } };
  assert.equal(await summary(object('apps/v1', 'Deployment', { metadata, spec: { replicas: 'two' } })), [
    'error wrong-type spec.replicas',
  ]);
});

test("a partial object's labels are checked", async () => {
  const metadata = { annotations: { 'keelson/partial': 'true' }, labels: { tier: 'front end' } };
  assert.equal(await summary(object('apps/v1', 'Deployment', { metadata })), ['error label metadata.labels.tier']);
});

test('an unknown kind or version has a suggestion', async () => {
  const objects = [object('apps/v1', 'Deploymnet'), object('v1', 'Deployment'), object('app/v1', 'Deployment')];
  assert.equal(await messages(objects), [
    ['Kubernetes 1.34 has no Deploymnet in apps/v1', 'did you mean Deployment?'],
    ['Kubernetes 1.34 has no Deployment in v1', 'use apps/v1'],
    ['Kubernetes 1.34 has no Deployment in app/v1', 'use apps/v1'],
  ]);
});

test('an API is deprecated, then removed', async () => {
  const flowSchema = object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema');
  assert.equal(await summary(flowSchema, { kubeVersion: '1.31' }), ['warning deprecated-api apiVersion']);
  assert.equal(await messages([flowSchema, object('extensions/v1beta1', 'Ingress')]), [
    [
      'flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema was removed in Kubernetes 1.32',
      'use flowcontrol.apiserver.k8s.io/v1',
    ],
    ['extensions/v1beta1 Ingress was removed in Kubernetes 1.22', 'use networking.k8s.io/v1'],
  ]);
});

test('what is too new names the version that brings it', async () => {
  const objects = [pod({}, { resources: {} }), object('resource.k8s.io/v1', 'DeviceClass')];
  assert.equal(
    (await messages(objects, { kubeVersion: '1.30' })).map(([message]) => message),
    [
      'resources needs Kubernetes 1.32, but the target is 1.30',
      'resource.k8s.io/v1 DeviceClass needs Kubernetes 1.34, but the target is 1.30',
    ],
  );
});

test('a newer cluster may know more fields and kinds', async () => {
  const objects = [pod({ novelty: 1, image: 1 }), object('apps/v1', 'Novelty'), object('batch/v1beta1', 'CronJob')];
  assert.equal(await summary(objects, { kubeVersion: '1.40' }), [
    'error wrong-type spec.containers[0].image',
    'warning unknown-field spec.containers[0].novelty',
    'warning unknown-kind kind',
    'error removed-api apiVersion',
  ]);
});

test('an older cluster may still serve a removed API', async () => {
  const { findings, skipped } = await validate(object('batch/v1beta1', 'CronJob'), { kubeVersion: '1.24' });
  assert.equal(findings, []);
  assert.equal(
    skipped.map((it) => it.reason),
    [
      "no schemas for Kubernetes 1.24; used those of 1.29; keelson lock --save-schemas saves a cluster's own",
      'no schema for batch/v1beta1',
    ],
  );
});

test('a kind without a schema is skipped if the cluster may serve it', async () => {
  assert.equal(await validate(object('example.com/v1', 'Widget')), {
    findings: [],
    skipped: [
      {
        file: 'app.yaml',
        object: 'Widget web',
        reason: 'no schema for example.com/v1; give one with --crds or --schema-location',
      },
    ],
  });
  const objects = [object('resource.k8s.io/v1beta2', 'DeviceClass'), object('apps/v1', 'Deploymnet')];
  assert.equal(await summary(objects), ['error unknown-kind apiVersion', 'error unknown-kind kind']);
  assert.equal(await summary(objects, { apiVersions: ['resource.k8s.io/v1beta2', 'apps/v1'] }), [
    'error unknown-kind kind',
  ]);
});

test('a CRD says which versions are served, and which deprecated', async () => {
  const definition = crd('Widget', {}, { version: { deprecated: true, deprecationWarning: 'use Gadget' } });
  assert.equal(
    await messages([
      object('example.com/v1', 'Widget'),
      object('example.com/v2', 'Widget', { metadata: { name: 'other' } }),
      definition,
    ]),
    [
      ['use Gadget', undefined],
      ['the CRD of Widget does not serve example.com/v2', 'use example.com/v1'],
    ],
  );
});

test('a pattern that cannot be compiled is skipped, not passed', async () => {
  const definition = crd('Widget', { name: { type: 'string', pattern: '(?<=a)b(' } });
  const { skipped } = await validate([definition, object('example.com/v1', 'Widget', { spec: { name: 'b' } })]);
  assert.match(skipped[0].reason, 'the schema cannot be used');
});

test('CEL rules that cannot be evaluated are skipped, not passed', async () => {
  const rules = [{ rule: 'noSuchFunction(self.size)' }];
  const definition = crd('Widget', { size: { type: 'integer' } }, { spec: { 'x-kubernetes-validations': rules } });
  const spec = { size: 1 };
  const partial = { metadata: { name: 'part', annotations: { 'keelson/partial': 'true' } }, spec };
  const widgets = [{ spec }, partial].map((fields) => object('example.com/v1', 'Widget', fields));
  const { findings, skipped } = await validate([definition, ...widgets]);
  assert.equal(findings, []);
  assert.match(skipped[0].reason, /^spec: .*noSuchFunction/);
  assert.equal(skipped[1], { file: 'app.yaml', object: 'Widget part', reason: 'CEL rules need the whole object' });
});

test.run();
