import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { validate } from '../../src/index.ts';
import { keelson } from '../support/cli.js';
import { edited } from '../support/rule-cases.js';
import { scratch } from '../support/scratch.js';

const named = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: { name: 'web' }, ...fields });
const container = {
  name: 'web',
  image: 'web:1',
  ports: [{ name: 'http', containerPort: 80 }],
  readinessProbe: { httpGet: { port: 'http' } },
  env: [{ name: 'MODE', valueFrom: { configMapKeyRef: { name: 'web', key: 'mode' } } }],
};
const volumes = [{ name: 'tls', secret: { secretName: 'web', items: [{ key: 'token', path: 'token' }] } }];
const APP = {
  pod: named('v1', 'Pod', {
    metadata: { name: 'web', labels: { app: 'web' } },
    spec: { containers: [container], volumes },
  }),
  service: named('v1', 'Service', {
    spec: { selector: { app: 'web' }, ports: [{ name: 'www', port: 80, targetPort: 'http' }] },
  }),
  ingress: named('networking.k8s.io/v1', 'Ingress', {
    spec: { defaultBackend: { service: { name: 'web', port: { name: 'www' } } } },
  }),
  map: named('v1', 'ConfigMap', { data: { mode: 'fast' } }),
  secret: named('v1', 'Secret', { stringData: { token: 'x' } }),
};

function app(edits, settings = '') {
  const all = { apiVersion: 'v1', kind: 'List', items: Object.values(edited(APP, edits)) };
  return scratch({
    'keelson.yaml': `version: 1\nnamespace: shop\ncomponents: {all: {manifests: [all.json]}}\n${settings}`,
    'all.json': all,
  });
}

async function findings(cwd, paths) {
  return (await validate({ cwd, paths })).findings.map(
    ({ severity, rule, message }) => `${severity} ${rule}: ${message}`,
  );
}

const KEY = 'pod.spec.containers[0].env[0].valueFrom.configMapKeyRef';
const NOTHING = 'warning service-selects-nothing: the selector matches no pod that is rendered with it';

for (const [edits, ...expected] of [
  [{}],
  [{ 'service.spec.selector.tier': 'front' }, NOTHING],
  [{ 'service.metadata.namespace': 'other' }, NOTHING],
  [{ pod: undefined }, NOTHING],
  [{ 'service.spec.selector[statefulset.kubernetes.io/pod-name]': 'web-0' }],
  [{ 'service.spec.ports[0].targetPort': 'https' }, 'warning missing-port: the selected pods have no port named https'],
  [{ 'service.spec.ports[0].targetPort': 9999 }],
  [
    { 'pod.spec.containers[0].readinessProbe.httpGet.port': 'admin' },
    'warning missing-port: the container has no port named admin',
  ],
  [
    { 'ingress.spec.defaultBackend.service.port': { name: 'http' } },
    'warning missing-port: Service web has no port named http',
  ],
  [{ 'ingress.spec.defaultBackend.service.port': { number: 81 } }, 'warning missing-port: Service web has no port 81'],
  [{ [`${KEY}.key`]: 'mod' }, 'warning missing-key: ConfigMap web has no key mod'],
  [{ [`${KEY}.key`]: 'mod', [`${KEY}.optional`]: true }],
  [{ [`${KEY}.key`]: 'mod', [`${KEY}.name`]: 'elsewhere' }],
  [{ 'secret.stringData': { other: 'x' } }, 'warning missing-key: Secret web has no key token'],
  [{ 'secret.stringData': { other: 'x' }, 'secret.metadata.annotations[keelson/create-once]': 'true' }],
  [{ again: APP.map }, 'error duplicate-object: this ConfigMap is defined twice'],
]) {
  test(`with ${JSON.stringify(edits)}`, async () => assert.equal(await findings(app(edits)), expected));
}

test('a Service alone in a plain file may select pods from anywhere, and two files may hold one object', async () => {
  assert.equal(await findings(scratch({ 'a.json': APP.service, 'b.json': APP.service })), []);
});

const BROKEN = { 'map.dta': {} };

test('an app lowers any rule, an object skips it, and a flag does so for plain manifests', async () => {
  assert.equal(await findings(app(BROKEN, 'rules: {unknown-field: warning}')), [
    'warning unknown-field: unknown field dta',
  ]);
  assert.equal(await findings(app(BROKEN, 'rules: {unknown-field: "off"}')), []);
  const skipping = {
    ...BROKEN,
    'secret.dta': {},
    'map.metadata.annotations[keelson/skip-rules]': 'quantity, unknown-field',
  };
  assert.equal(await findings(app(skipping)), ['error unknown-field: unknown field dta']);
  assert.is(
    (await keelson(['validate', 'all.json', '--rules', 'unknown-field=warning'], { cwd: app(BROKEN) })).code,
    0,
  );
});

test('a misspelt rule id is a warning, and what stops a render cannot be lowered', async () => {
  assert.equal(await findings(app({}, 'rules: {quantty: "off"}')), [
    'warning unknown-rule: there is no validation rule quantty',
  ]);
  assert.equal(
    await findings(app({ 'map.kind': undefined }, 'rules: {not-a-manifest: "off"}')).then((all) =>
      all.filter((it) => it.startsWith('error')),
    ),
    ['error not-a-manifest: the object has no kind'],
  );
});

test.run();
