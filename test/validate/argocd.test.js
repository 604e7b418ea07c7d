import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, object } from '../../scripts/differential/argocd/manifests.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { repository } from '../support/git.js';

const app = (spec) => application(spec, { name: 'web' });
const ours = (kind, spec) => object('argoproj.io/v1alpha1', kind, 'web', { spec });
const set = (spec) => ours('ApplicationSet', { template: { metadata: { name: '{{it}}' }, spec: app().spec }, ...spec });
const list = { list: { elements: [{ it: 'a' }] } };

async function findingsOf(manifest) {
  const { report } = await keelsonJson(['validate', 'it.yaml'], { cwd: repository({ 'it.yaml': manifest }).path });
  assert.equal(report.skipped, []);
  return report.findings.map(({ severity, rule, field }) => `${severity} ${rule} ${field}`);
}

const CASES = {
  'a whole Application': [app({ syncPolicy: { automated: {}, retry: { limit: 2 } } })],
  'a source that is only a ref': [app({ source: null, sources: [{ repoURL: 'r', ref: 'values' }] })],
  'an empty block beside another tool': [app({ source: { directory: { recurse: false }, helm: { values: 'a: 1' } } })],
  'a whole ApplicationSet': [set({ generators: [{ matrix: { generators: [list, { clusters: {} }] } }] })],
  'a whole AppProject': [ours('AppProject', { sourceRepos: ['*'], destinations: [{ name: '*', namespace: '*' }] })],
  'a misplaced field': [app({ syncOptions: [] }), 'error unknown-field spec.syncOptions'],
  'a misspelt field': [app({ source: { targetRevison: 'x' } }), 'error unknown-field spec.source.targetRevison'],
  'a field of a later Argo CD': [app({ teleportation: true }), 'warning unknown-field spec.teleportation'],
  'a number for a revision': [app({ source: { targetRevision: 1.5 } }), 'error wrong-type spec.source.targetRevision'],
  'a name with capitals': [application({}, { name: 'Web' }), 'error object-name metadata.name'],
  'no project': [app({ project: null }), 'error required spec.project'],
  'no source': [app({ source: null }), 'error application-spec spec'],
  'no path': [app({ source: { path: null } }), 'error application-spec spec.source'],
  'a chart without a version': [
    app({ source: { path: null, chart: 'web', targetRevision: null } }),
    'error application-spec spec.source.chart',
  ],
  'two tools': [
    app({ source: { helm: { releaseName: 'a' }, kustomize: { namePrefix: 'a' } } }),
    'error application-spec spec.source.kustomize',
  ],
  'a cluster by both names': [app({ destination: { name: 'prod' } }), 'error application-spec spec.destination'],
  'a matrix of one': [
    set({ generators: [{ matrix: { generators: [list] } }] }),
    'error application-spec spec.generators[0].matrix',
  ],
  'an unknown policy': [
    set({ generators: [list], syncPolicy: { applicationsSync: 'never' } }),
    'error enum spec.syncPolicy.applicationsSync',
  ],
  'a kind without a group': [
    ours('AppProject', { clusterResourceWhitelist: [{ kind: '*' }] }),
    'error required spec.clusterResourceWhitelist[0].group',
  ],
};

for (const [name, [manifest, ...expected]] of Object.entries(CASES))
  test(`without a CRD: ${name}`, async () => assert.equal(await findingsOf(manifest), expected));

test('a render stops only for what the server is sure to refuse', async () => {
  const codeOf = async (it) => (await keelson(['render', 'it.yaml'], { cwd: repository({ 'it.yaml': it }).path })).code;
  assert.is(await codeOf(app({ syncOptions: [], destination: { name: 'prod' } })), 0);
  assert.is(await codeOf(app({ project: null })), 1);
});

test.run();
