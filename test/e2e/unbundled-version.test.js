// A real server whose version this process does not bundle, always as the reader.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { readBundle, readIndex } from '../../src/schema/bundle.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { faults, startFaultProxy } from '../support/fault-proxy.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { crd, object, pod } from '../support/validation.js';

const WITHHELD = readIndex().versions.pop();
const FILE = `kubernetes-${WITHHELD}.schemas`;

/** A kind and a field that came with the withheld version. */
const NEW = [object('resource.k8s.io/v1', 'DeviceClass', { spec: {} }), pod({}, { hostnameOverride: 'web' })];
const MISSPELT = [object('resource.k8s.io/v1', 'DeviceClass', { spec: { selector: [] } }), pod({ imagePolicy: 'a' })];
const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });

const test = clusterSuite('a version that is not bundled', (cluster) => {
  const widget = crd('Widget', {});
  const metadata = { name: 'widgets.a.k8s.io', annotations: { 'api-approved.kubernetes.io': 'unapproved' } };
  cluster.apply({ ...widget, metadata, spec: { ...widget.spec, group: 'a.k8s.io' } });
});

function repository({ kubeconfig }, items) {
  const app = { version: 1, namespace: 'default', context: 'reader', components: { web: { manifests: ['all.json'] } } };
  const cwd = scratch({ 'web/keelson.yaml': app, 'web/all.json': list(items) });
  const options = { cwd, env: { KUBECONFIG: kubeconfig } };
  return {
    write: (files) => writeFiles(cwd, files),
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
    run: (...args) => keelson(args, options),
    /** Each finding as `severity rule`, and each skip that is about schemas. */
    judge: async (...args) => {
      const { findings, skipped } = (await keelsonJson(args, options)).report;
      const reasons = skipped.map(({ reason }) => reason).filter((it) => /schema|OpenAPI/.test(it));
      return [...findings.map(({ severity, rule }) => `${severity} ${rule}`), ...reasons];
    },
  };
}

const REFUSED = ['error unknown-field', 'error unknown-field'];

test("diff takes the cluster's schemas", async ({ cluster }) => {
  assert.equal(await repository(cluster, NEW).judge('diff', 'web'), []);
  assert.equal(await repository(cluster, MISSPELT).judge('diff', 'web'), REFUSED);
  const others = [pod({ resources: { limits: { cpu: '1 core' } } }), object('apps/v1', 'Deploymnt')];
  assert.equal(await repository(cluster, others).judge('diff', 'web'), ['error quantity', 'error unknown-kind']);
});

test('without its OpenAPI, diff says so and uses the nearest bundle', async ({ cluster }) => {
  const proxy = await startFaultProxy(cluster);
  proxy.fail(/^\/openapi/, faults.status(403));
  const cwd = scratch({ 'pod.json': MISSPELT[1] });
  const { report } = await keelsonJson(['diff', 'pod.json', '--kubeconfig', proxy.kubeconfig], { cwd });
  proxy.close();
  assert.equal(
    report.findings.map(({ severity }) => severity),
    ['warning'],
  );
  assert.match(report.skipped.map(({ reason }) => reason).join(), /cannot read the OpenAPI.*no schemas for Kubernetes/);
});

test('a snapshot carries them, and one without them still opens', async ({ cluster }) => {
  const { run, write, judge } = repository(cluster, NEW);
  const snapshot = parse((await run('snapshot', 'web')).stdout);
  write({ 'live.json': snapshot, 'old.json': { ...snapshot, schemas: undefined } });
  assert.equal(await judge('diff', 'web', '--live', 'live.json'), []);
  assert.match((await judge('diff', 'web', '--live', 'old.json')).join(), 'no schemas for Kubernetes');
  write({
    'web/all.json': list(MISSPELT),
    'cut.json': { ...snapshot, schemas: { ...snapshot.schemas, definitions: {} } },
  });
  assert.equal(await judge('diff', 'web', '--live', 'live.json'), REFUSED);
  assert.match((await run('diff', 'web', '--live', 'cut.json')).stderr, 'these schemas are not whole');
});

test('lock saves them beside itself, where validate finds them', async ({ cluster }) => {
  const { run, read, write, judge } = repository(cluster, NEW);
  await run('lock', 'web');
  assert.match((await judge('validate', 'web')).join(), /warning unknown-.*--save-schemas/);
  assert.is((await run('lock', 'web', '--check', '--save-schemas')).code, 1);
  assert.is((await run('lock', 'web', '--save-schemas')).code, 0);
  assert.is((await run('lock', 'web', '--check', '--save-schemas')).code, 0);
  assert.equal(await judge('validate', '.'), []);

  const scopes = ({ kinds }) => Object.entries(kinds).map(([key, it]) => `${key} ${it.plural} ${it.namespaced}`);
  assert.equal(scopes(JSON.parse(read(`web/${FILE}`))), scopes(readBundle(WITHHELD)));

  write({ 'web/all.json': list(MISSPELT) });
  assert.equal(await judge('validate', 'web'), REFUSED);
  write({ [`web/${FILE}`]: read(`web/${FILE}`).slice(0, 5000) });
  assert.match((await run('validate', 'web')).stderr, `web/${FILE} does not hold the schemas`);
});

test('lock saves them in a folder, for plain manifests too', async ({ cluster }) => {
  const { run, judge } = repository(cluster, MISSPELT);
  await run('lock', 'web', '--save-schemas', 'schemas');
  const flags = ['--kube-version', WITHHELD, '--schema-location', 'schemas'];
  assert.equal(await judge('validate', 'web/all.json', ...flags), REFUSED);
});

test.run();
