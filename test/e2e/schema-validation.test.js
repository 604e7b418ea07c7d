// Each case states what keelson must report, and a real server must accept exactly those that have no error.
import { readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { generateBundle } from '../../scripts/schemas/generate.ts';
import { formatBundle } from '../../src/schema/bundle.ts';
import { apiPath } from '../../src/cluster/discovery.ts';
import { packagePath } from '../../src/files/package.ts';
import { loadCatalog } from '../../src/schema/catalog.ts';
import { clusterSuite, eventually } from '../support/cluster.js';
import { crd, object, pod, validate } from '../support/validation.js';

const text = { type: 'string' };
const WIDGETS = crd(
  'Widget',
  {
    size: { type: 'integer', default: 1, minimum: 0, exclusiveMinimum: true },
    note: { ...text, nullable: true },
    colour: { ...text, enum: ['red', 'blue'] },
    code: { ...text, pattern: '^(?i)[[:alpha:]]+$' },
    address: { ...text, format: 'ipv4' },
    surge: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] },
    tags: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    ports: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
      items: {
        type: 'object',
        required: ['port'],
        properties: { port: { type: 'integer' }, protocol: { ...text, default: 'TCP' } },
      },
    },
    bare: { type: 'object' },
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties: { closed: { type: 'object' } } },
    inner: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
  },
  {
    spec: {
      required: ['size'],
      'x-kubernetes-validations': [{ rule: '!has(self.tags) || size(self.tags) <= self.size + 1' }],
    },
    version: { subresources: { status: {} } },
  },
);

const widget = (spec, more) => object('example.com/v1', 'Widget', { spec, ...more });
const memory = (memory) => pod({ resources: { limits: { memory } } });
const secret = (key) => object('v1', 'Secret', { data: { key } });
const lease = (renewTime) => object('coordination.k8s.io/v1', 'Lease', { spec: { renewTime } });
const created = (creationTimestamp) => object('v1', 'ConfigMap', { metadata: { creationTimestamp } });
const probe = (port) => pod({ ports: [{ name: 'http', containerPort: 80 }], livenessProbe: { tcpSocket: { port } } });
const binding = (roleRef) => object('rbac.authorization.k8s.io/v1', 'RoleBinding', { roleRef });

const CASES = {
  accepted: [
    pod({ env: null, imagePullPolicy: '', resources: { limits: null } }, { dnsPolicy: null }),
    pod({ livenessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'Accept' }] } } }),
    { ...pod(), status: { conditions: [{}], phase: 'Dreaming' } },
    ...[1e9, 0.5, '1e3', '1.5Gi', ' 1Gi ', '+1k', '.5M'].map(memory),
    ...['', 'YQ==', 'YWJj\nZGVm\n', [1, 2]].map(secret),
    ...[null, '2030-01-31T12:00:00Z', '2030-01-31T12:00:00.5+01:00'].map(created),
    ...[80, 'http'].map(probe),
    lease('2030-01-31T12:00:00.000000Z'),
    binding({ kind: 'Role', name: 'reader' }),
    object('networking.k8s.io/v1', 'NetworkPolicy', { spec: {} }),
    object('apps/v1', 'ControllerRevision', { data: { any: ['thing'] } }),
    widget({}),
    widget({ size: 2, tags: ['a', 'b', 'c'] }),
    widget({ size: null, note: null, colour: null }),
    widget({ code: 'aB', address: '10.0.0.1', surge: '10%', tags: ['a', 'b'], free: { any: { thing: 1 } } }),
    widget({ surge: 3, ports: [{ port: 53 }, { port: 53, protocol: 'UDP' }] }),
    widget({ inner: pod() }),
    widget({}, { status: {} }),
  ],
  'unknown-field': [
    pod({ Image: 'web:2' }),
    pod({ constructor: 1 }),
    widget({ sise: 1 }),
    widget({ bare: { a: 1 } }),
    widget({ free: { closed: { a: 1 } } }),
    widget({}, { metadata: { label: {} } }),
    widget({}, { status: { fase: 'x' } }),
    widget({ inner: object('v1', 'Pod', { metadata: { label: {} } }) }),
  ],
  'wrong-type': [
    pod({ args: 'run' }),
    memory(true),
    secret(1),
    ...[1.5, true].map(probe),
    widget({ surge: true }),
    widget({ tags: [null] }),
    widget({}, { metadata: { labels: { a: 1 } } }),
  ],
  required: [
    pod({ name: undefined }),
    pod({ name: null }),
    binding({ kind: 'Role' }),
    widget({ ports: [{}] }),
    widget({ inner: { apiVersion: 'v1' } }),
  ],
  enum: [
    pod({ imagePullPolicy: 'Sometimes' }),
    pod({}, { volumes: [{ name: 'a', hostPath: { path: '/a', type: 'Folder' } }] }),
    widget({ colour: 'green' }),
  ],
  quantity: ['256MB', '1K', '1 Gi', '', '1Gi\n', '1,5'].map(memory),
  base64: ['YQ', 'Y Q=', '-_-_', 'YQ==YQ==', '===='].map(secret),
  timestamp: [
    ...['', '2030-01-31', '2030-02-30T12:00:00Z', '2030-01-31t12:00:00z'].map(created),
    lease('2030-01-31T12:00:00Z'),
  ],
  range: [
    probe(2 ** 31),
    pod({ ports: [{ containerPort: 2 ** 31 }] }),
    pod({}, { activeDeadlineSeconds: 1e19 }),
    widget({ size: 0 }),
  ],
  cel: [widget({ tags: ['a', 'b', 'c'] })],
  pattern: [widget({ code: 'a1' })],
  format: [widget({ address: '10.0.0' })],
  'duplicate-item': [widget({ tags: ['a', 'a'] }), widget({ ports: [{ port: 53 }, { port: 53, protocol: 'TCP' }] })],
};

function dryRun(cluster, body) {
  const { plural } = loadCatalog().withCrds([WIDGETS]).find(body.apiVersion, body.kind);
  const path = `${apiPath(body.apiVersion)}/namespaces/default/${plural}?dryRun=All&fieldValidation=Strict`;
  return cluster.request('POST', path, body);
}

const test = clusterSuite('schema validation');

// First, while the server has no CRD.
test('the bundled schemas are what the generator makes of this server', async ({ cluster }) => {
  const bundle = await generateBundle(cluster);
  const file = packagePath(`schemas/kubernetes/${loadCatalog(bundle.serverVersion).version}.json`);
  const withoutRelease = (json) => json.replace(/"serverVersion".*/, '');
  assert.fixture(withoutRelease(formatBundle(bundle)), withoutRelease(readFileSync(file, 'utf8')));
});

test('the CRD is accepted by both', async ({ cluster }) => {
  assert.equal(await validate(WIDGETS), { findings: [], skipped: [] });
  cluster.apply(WIDGETS);
  await eventually('widgets are served', async () => (await dryRun(cluster, widget({}))).status === 201);
});

for (const [expected, objects] of Object.entries(CASES)) {
  test(expected, async ({ cluster }) => {
    for (const body of objects) {
      const [{ findings, skipped }, reply] = await Promise.all([validate([WIDGETS, body]), dryRun(cluster, body)]);
      assert.equal(
        { rules: findings.map((it) => it.rule), skipped, accepted: reply.status === 201 },
        { rules: expected === 'accepted' ? [] : [expected], skipped: [], accepted: expected === 'accepted' },
        `${JSON.stringify(body)}: ${reply.body.message}`,
      );
    }
  });
}

test.run();
