import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { application, object } from '../../scripts/differential/argocd/manifests.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { repository } from '../support/git.js';

const app = (spec) => application(spec, { name: 'web' });
const ours = (kind, spec) => object('argoproj.io/v1alpha1', kind, 'web', { spec });
const set = (spec) => ours('ApplicationSet', { template: { metadata: { name: '{{it}}' }, spec: app().spec }, ...spec });
const list = { list: { elements: [{ it: 'a' }] } };
const git = (spec) => ({ git: { repoURL: 'r', revision: 'HEAD', ...spec } });
const nested = (generator) =>
  set({
    generators: [{ merge: { mergeKeys: ['it'], generators: [{ matrix: { generators: [generator, list] } }, list] } }],
  });
const withRef = (chart, ref) =>
  app({
    source: null,
    sources: [
      { repoURL: 'r', targetRevision: 'v1', path: 'web', helm: { valueFiles: ['$v/values.yaml'] }, ...chart },
      { repoURL: 'r', targetRevision: 'v1', ref: 'v', ...ref },
    ],
  });
const REF = 'application-spec spec.sources[1].ref';
const INNER = 'spec.generators[0].merge.generators[0].matrix.generators[0]';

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
  'an empty repoURL': [app({ source: { repoURL: '' } }), 'error application-spec spec.source'],
  'no path': [app({ source: { path: null } }), 'error application-spec spec.source'],
  'a chart without a version': [
    app({ source: { path: null, chart: 'web', targetRevision: null } }),
    'error application-spec spec.source.chart',
  ],
  'two tools': [
    app({ source: { helm: { releaseName: 'a' }, kustomize: { namePrefix: 'a' } } }),
    'error application-spec spec.source.kustomize',
  ],
  'an open brace in a pattern': [
    app({ source: { directory: { include: '{a.yaml,b.yaml', exclude: '{c,d}.yaml' } } }),
    'warning application-spec spec.source.directory.include',
  ],
  'an absolute path': [app({ source: { path: '/web' } }), 'error application-spec spec.source.path'],
  'Helm 2': [app({ source: { helm: { version: 'v2' } } }), 'error application-spec spec.source.helm.version'],
  'values by a ref': [withRef({}, { targetRevision: 'HEAD' })],
  'values from another revision of another repository': [withRef({}, { repoURL: 'other', targetRevision: 'v2' })],
  'values from another revision': [withRef({}, { targetRevision: 'v2' }), `warning ${REF}`],
  'an unused ref to another revision': [withRef({ helm: {} }, { targetRevision: 'v2' })],
  'values from a chart': [withRef({}, { chart: 'web' }), `error ${REF}`],
  'a ref with a dot': [withRef({}, { ref: 'a.b' }), `error ${REF}`],
  'a ref twice': [withRef({ ref: 'v' }, {}), `error ${REF}`],
  'values on the ref itself': [
    withRef({}, { helm: { values: 'a: 1' } }),
    'warning application-spec spec.sources[1].helm',
  ],
  'a cluster by both names': [app({ destination: { name: 'prod' } }), 'error application-spec spec.destination'],
  'a matrix of one': [
    set({ generators: [{ matrix: { generators: [list] } }] }),
    'error application-spec spec.generators[0].matrix',
  ],
  'a whole nested matrix': [nested(git({ files: [{ path: 'a', exclude: true }] }))],
  'a misspelt field in a nested matrix': [
    nested(git({ files: [{ path: 'a', exlude: true }] })),
    `warning unknown-field ${INNER}.git.files[0].exlude`,
  ],
  'a wrong type in a nested matrix': [nested(git({ revision: 1.5 })), `error wrong-type ${INNER}.git.revision`],
  'a template that is never used': [
    nested(git({ template: { metadata: { name: 'a' } } })),
    `warning application-spec ${INNER}.git.template`,
  ],
  'files beside directories': [
    set({ generators: [git({ directories: [{ path: 'a' }], files: [{ path: 'b' }] })] }),
    'warning application-spec spec.generators[0].git.files',
  ],
  "a misspelt field in a generator's template": [
    set({ generators: [git({ template: { metadata: {}, spec: { source: { targetRevison: 'a' } } } })] }),
    'error unknown-field spec.generators[0].git.template.spec.source.targetRevison',
  ],
  'a misspelt field in a rolling sync': [
    set({ generators: [list], strategy: { rollingSync: { steps: [{ maxUpdate: '10%' }, { matchExpression: [] }] } } }),
    'error unknown-field spec.strategy.rollingSync.steps[1].matchExpression',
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
  assert.is(await codeOf(nested(git({ revision: 1.5 }))), 0);
  assert.is(await codeOf(app({ project: null })), 1);
});

test.run();
