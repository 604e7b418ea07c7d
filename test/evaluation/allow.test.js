import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render } from '../../src/index.ts';
import { LAST_APPLIED } from '../../src/kube/last-applied.ts';
import { TRACKING_ID } from '../../src/sync/tracking.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { ETCD_TLS } from '../support/control-plane.js';
import { makeCa } from '../support/pki.js';
import { scratch } from '../support/scratch.js';

const DIFF = ['diff', '--live', 'live.json'];
const etcd = (...endpoints) => ({ endpoints, tls: ETCD_TLS });
const sql = (driver, address) => ({ driver, endpoints: [address], basicAuth: { secretName: 'db' } });
const STORES = { default: etcd('a:2379', 'b:2379'), events: etcd('e:2379') };
const NETWORK = { advertiseAddress: '192.0.2.10' };
const BASES = {
  'control-plane': { version: 'v1.33.3', network: NETWORK, dataStoreSchema: 'blue', dataStores: STORES },
  statefulset: { image: 'localhost:5000/store', version: '3.6.1', storage: { data: { size: '1Gi', mountPath: '/d' } } },
};

const appFile = (template, values) =>
  `version: 1\nname: shop\nnamespace: ns\ncomponents: ${JSON.stringify({ db: { template, values: { ...BASES[template], ...values } } })}\n`;

function synced(object) {
  const { apiVersion, kind, metadata } = object;
  const id = `shop:${apiVersion.replace(/\/?v1$/, '')}/${kind}:${metadata.namespace ?? 'ns'}/${metadata.name}`;
  const annotations = { ...metadata.annotations, [TRACKING_ID]: id, [LAST_APPLIED]: JSON.stringify(object) };
  return { ...object, metadata: { ...metadata, annotations } };
}

/** Diffs one set of values against what another rendered. `allow` starts on line 5 of the app file. */
async function moving(template, from, to, others = []) {
  const { objects } = await render({ cwd: scratch({ 'keelson.yaml': appFile(template, from) }) });
  const live = { apiVersion: 'v1', kind: 'List', items: [...objects, ...others].map(synced) };
  const folder = (allow) => scratch({ 'keelson.yaml': appFile(template, to) + allow, 'live.json': live });
  const text = (allow = '') => keelson(DIFF, { cwd: folder(allow) });
  const diff = async (allow = [], ...flags) => {
    const entries = allow.map((entry) => `  - ${JSON.stringify(entry)}\n`).join('');
    const { code, report } = await keelsonJson([...DIFF, ...flags], { cwd: folder(entries && `allow:\n${entries}`) });
    const details = report.changes.flatMap(({ riskDetails = [] }) => riskDetails);
    const blockers = details.filter(({ blocks }) => blocks).map((it) => it.allow);
    return { code, details, blockers, unused: report.findings.filter(({ rule }) => rule === 'unused-allow') };
  };
  return { diff, text };
}

const OVERRIDE = { dataStoreOverrides: [{ resource: '/events', dataStore: 'events' }] };
const POSTGRES = { dataStores: { default: sql('PostgreSQL', 'pg:5432') } };
const SCALING = { claimRetention: { whenScaled: 'Delete' } };
const DOMAIN = { network: { ...NETWORK, clusterDomain: 'blue.local' } };
const TENANT = { output: 'tenant', tenant: { join: { caCertificate: makeCa().cert } } };
const CASES = {
  'control-plane': {
    'the next minor version': [{}, { version: 'v1.34.0' }],
    'a skipped minor version': [{}, { version: 'v1.35.0' }, 'version-skew v1.35.0'],
    'an earlier minor version': [{}, { version: 'v1.32.0' }, 'downgrade 1.32.0', 'version-skew v1.32.0'],
    'a replaced member': [{}, { dataStores: { default: etcd('b:2379', 'c:2379') } }],
    'another store': [{}, { dataStores: { default: etcd('c:2379') } }, 'data-loss etcd://c:2379'],
    'another schema': [{}, { dataStoreSchema: 'green' }, 'data-loss prefix=/green'],
    'a new override': [{}, OVERRIDE, 'data-loss /events=etcd://e:2379'],
    'a removed override': [OVERRIDE, {}, 'data-loss /events=etcd://a:2379,b:2379'],
    'from etcd to kine': [{}, POSTGRES, 'data-loss postgres://pg:5432/blue', 'data-loss prefix=/registry'],
    'another driver': [
      POSTGRES,
      { dataStores: { default: sql('MySQL', 'pg:5432') } },
      'data-loss mysql://pg:5432/blue',
    ],
    'another database': [POSTGRES, { ...POSTGRES, dataStoreSchema: 'green' }, 'data-loss postgres://pg:5432/green'],
    'another service range': [
      {},
      { network: { ...NETWORK, serviceCIDRs: ['10.97.0.0/16'] } },
      'data-loss services=10.97.0.0/16',
    ],
    'another domain': [{}, DOMAIN, 'data-loss domain=blue.local'],
    "another domain, in the tenant's objects": [TENANT, { ...TENANT, ...DOMAIN }, 'data-loss domain=blue.local'],
  },
  statefulset: {
    'an upgrade': [{}, { version: '3.6.1.1' }],
    'a downgrade that drops the guard': [{}, { version: '3.5.7', noDowngrade: false }, 'downgrade 3.5.7'],
    'an unguarded downgrade': [{ noDowngrade: false }, { version: '3.5.7', noDowngrade: false }],
    'fewer pods': [{ replicas: 3 }, { replicas: 2 }],
    'fewer pods and claims': [{ ...SCALING, replicas: 3 }, { ...SCALING, replicas: 2 }, 'data-loss replicas=2'],
  },
};
for (const [template, cases] of Object.entries(CASES)) {
  for (const [title, [from, to, ...expected]] of Object.entries(cases)) {
    test(`${template}: ${title} ${expected.length > 0 ? 'blocks' : 'passes'}`, async () => {
      const { diff } = await moving(template, from, to);
      const { code, blockers } = await diff();
      assert.equal(
        blockers.map((it) => `${it.risk} ${it.to}`),
        expected,
      );
      assert.is(code, expected.length > 0 ? 3 : 1);
    });
  }
}

test('the entries that the diff prints work when pasted', async () => {
  const nats = { dataStores: { default: sql('NATS', 'nats:4222') } };
  const moves = [
    ['control-plane', OVERRIDE, { version: 'v1.32.0', dataStoreSchema: 'green', ...DOMAIN }],
    ['control-plane', POSTGRES, nats],
    ['statefulset', { ...SCALING, replicas: 3 }, { ...SCALING, replicas: 0, version: '1.10' }],
  ];
  for (const move of moves) {
    const { text } = await moving(...move);
    const { code, stdout } = await text();
    assert.is(code, 3);
    const pasted = await text(`allow:\n${stdout.match(/- \{risk: .*/g).join('\n')}\n`);
    assert.equal([pasted.code, pasted.stderr], [1, '']);
  }
});

test("an entry permits one object's one move, and any other is a warning at its line", async () => {
  const { diff } = await moving('statefulset', {}, { version: '3.5.0' });
  const entry = { risk: 'downgrade', object: 'StatefulSet/db', to: 'v3.5' };
  assert.is((await diff([entry])).code, 1);
  const misses = [{ to: '3.4.0' }, { to: undefined }, { risk: 'data-loss' }, { object: 'StatefulSet/other/db' }];
  const { code, unused } = await diff(misses.map((miss) => ({ ...entry, ...miss })));
  assert.is(code, 3);
  assert.equal(
    unused.map(({ severity, file, line }) => `${severity} ${file}:${line}`),
    [6, 7, 8, 9].map((line) => `warning keelson.yaml:${line}`),
  );
});

test('a deletion has no end, and needs its namespace where the name is shared', async () => {
  const claim = (namespace) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'old', namespace },
  });
  const { diff } = await moving('statefulset', {}, {}, [claim('a'), claim('b')]);
  const entry = (name) => ({ risk: 'data-loss', object: `PersistentVolumeClaim/${name}` });
  assert.equal((await diff([entry('old')])).blockers, [entry('a/old'), entry('b/old')]);
  assert.equal((await diff([entry('a/old')])).blockers, [entry('b/old')]);
});

test('an entry shows no Secret value, and still works', async () => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's', namespace: 'ns' },
    stringData: { host: 'inner-vault-host' },
  };
  const { diff } = await moving('control-plane', {}, { dataStores: { default: etcd('inner-vault-host:2379') } }, [
    secret,
  ]);
  const { details, blockers } = await diff();
  assert.not.match(JSON.stringify(details), 'inner-vault-host');
  assert.equal([blockers.length, (await diff(blockers)).code], [1, 1]);
});

test('--allow permits the risks that it names', async () => {
  const { diff } = await moving('control-plane', {}, { version: 'v1.32.0' });
  assert.is((await diff([], '--allow', 'downgrade', '--no-exit-code')).code, 3);
  assert.is((await diff([], '--allow', 'downgrade,version-skew')).code, 1);
  assert.is((await diff([], '--allow', 'downgrade', '--allow', 'version-skew')).code, 1);
  const { code, stderr } = await keelson([...DIFF, '--allow', 'restart'], { cwd: scratch() });
  assert.is(code, 2);
  assert.match(stderr, 'downgrade, version-skew, data-loss');
});

test.run();
