// An app's life on a real server. kubectl plays Argo CD: it adds the tracking annotation and applies.
import * as assert from 'uvu/assert';
import { render } from '../../src/index.ts';
import { groupOf } from '../../src/kube/object.ts';
import { keelsonJson } from '../support/cli.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { makeCa } from '../support/pki.js';
import { edited } from '../support/rule-cases.js';
import { scratch, writeFiles } from '../support/scratch.js';

const cwd = scratch();
const COMPONENTS = {
  db: {
    template: 'statefulset',
    values: { image: 'example.com/db', version: '3.6.1', ports: [{ name: 'https', port: 8443 }] },
  },
  route: { template: 'route', values: { service: 'db', destinationCA: makeCa().cert } },
  api: {
    template: 'apiservice',
    values: { group: 'db.example.com', versions: ['v1'], service: 'db', insecureSkipTLSVerify: true },
  },
};

function commit(edits = {}) {
  const app = {
    version: 1,
    name: 'store',
    namespace: 'default',
    apiVersions: ['route.openshift.io/v1'],
    components: edited(COMPONENTS, edits),
  };
  writeFiles(cwd, { 'keelson.yaml': app });
}

function tracked(object) {
  const id = `store:${groupOf(object.apiVersion)}/${object.kind}:${object.metadata.namespace ?? 'default'}/${object.metadata.name}`;
  return edited(object, { 'metadata.annotations[argocd.argoproj.io/tracking-id]': id });
}

async function diff(cluster) {
  const { code, report } = await keelsonJson(['diff', '--kubeconfig', cluster.kubeconfig, '--context', 'reader'], {
    cwd,
  });
  const notable = report.changes.filter(({ action, risks }) => action !== 'unchanged' || risks.length > 0);
  return {
    code,
    ...report,
    notable,
    lines: notable.map(({ action, kind, risks }) => [action, kind, ...risks].join(' ')),
  };
}

const test = clusterSuite('lifecycle', (cluster) => cluster.installCrds());

test('objects that someone else made are adopted, and equal ones are no change', async ({ cluster }) => {
  commit();
  const { objects } = await render({ cwd });
  cluster.apply(objects.filter(({ kind }) => kind !== 'APIService').map(tracked));
  await cluster.request('POST', '/apis/apiregistration.k8s.io/v1/apiservices', objects.at(-1));
  const { code, lines } = await diff(cluster);
  await cluster.request('DELETE', '/apis/apiregistration.k8s.io/v1/apiservices/v1.db.example.com');
  COMPONENTS.api.enabled = false;
  assert.equal([code, lines], [0, ['unchanged APIService adopt']]);
});

test("a user's edit of the Route is kept, and a rotated CA waits until create-once is off", async ({ cluster }) => {
  cluster.kubectl(['annotate', 'route', 'db', '--overwrite', 'haproxy.router.openshift.io/timeout=5m']);
  const rotated = { 'route.values.destinationCA': makeCa().cert };
  commit(rotated);
  const held = await diff(cluster);
  assert.equal([held.code, held.lines], [0, ['kept Route']]);
  assert.match(held.notable[0].notes[0], 'a new certificate in spec.tls.destinationCACertificate is held back');
  commit({ ...rotated, 'route.values.createOnce': false });
  assert.equal((await diff(cluster)).lines, ['update Route']);
});

test('an upgrade restarts, and a downgrade blocks', async ({ cluster }) => {
  const withVersion = async (version) => {
    commit({ 'db.values.version': version });
    const { code, notable } = await diff(cluster);
    return [code, ...notable.find(({ kind }) => kind === 'StatefulSet').risks];
  };
  assert.equal(await withVersion('3.6.1.1'), [1, 'restart', 'upgrade']);
  assert.equal(await withVersion('3.5.7'), [3, 'restart', 'downgrade']);
});

test('what is left over is found in kinds and namespaces that the render does not mention', async ({ cluster }) => {
  cluster.apply(tracked({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'old', namespace: 'kube-public' } }));
  commit({ 'route.enabled': false });
  const { code, lines } = await diff(cluster);
  assert.equal([code, lines], [1, ['delete Route', 'delete Secret']]);
});

test('the real Application decides what is ignored', async ({ cluster }) => {
  commit();
  cluster.kubectl(['scale', 'statefulset/db', '--replicas=5']);
  const spec = {
    project: 'default',
    destination: { name: 'in-cluster' },
    ignoreDifferences: [{ group: 'apps', kind: 'StatefulSet', jsonPointers: ['/spec/replicas'] }],
  };
  cluster.apply({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'store' }, spec });
  const { lines, findings } = await diff(cluster);
  // Ignored and not respected, so a sync for the others puts the replicas back.
  assert.equal(lines, ['update StatefulSet', 'update Route', 'delete Secret']);
  assert.equal(
    findings.map(({ rule, file }) => [rule, file]),
    [['application-mismatch', 'keelson.yaml']],
  );
});

test('with rights in one namespace only, what could not be listed is reported', async ({ cluster }) => {
  cluster.kubectl(['create', 'rolebinding', 'reader', '--clusterrole=reader', '--user=reader']);
  cluster.kubectl(['delete', 'clusterrolebinding', 'reader']);
  await eventually('the right is gone', () => cluster.kubectl(['--context=reader', 'get', 'nodes']).code !== 0);
  const { lines, skipped } = await diff(cluster);
  assert.not.ok(lines.includes('delete Secret'));
  const reasons = skipped.map(({ reason }) => reason).join('\n');
  assert.match(reasons, /deletions were not checked .*ClusterRole/);
  assert.match(reasons, /deletions were checked only in default .*Secret/);
});

test.run();
