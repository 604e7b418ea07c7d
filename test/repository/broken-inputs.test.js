// Files that feed a check or a generator: when one is broken, less is checked, and that must show.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap, remarksOf, reviewOf, runIn, URL } from '../support/review.js';
import { widgetCrd } from '../support/widget.js';

const crd = (keyword) => widgetCrd({ type: 'object', properties: { size: { type: 'integer', [keyword]: 3 } } });
const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, size: 1 };
const namespace = (level) =>
  `apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: ${level}}}\n`;
const WEB = { 'argo/web.yaml': application('web', { path: 'm' }), 'm/a.yaml': configMap('a') };
const INFRA = { ...WEB, 'argo/infra.yaml': application('infra', { path: 'infra' }), 'infra/a.yaml': configMap('b') };
const APP = {
  'a/keelson.yaml': 'version: 1\ncrds: [../crds]\ncomponents: {a: {manifests: [../m]}}',
  'm/w.yaml': WIDGET,
};
const fleet = (generator, name, more = '') => ({
  'keelson.repo.yaml': `version: 1\ninstances: {prod: {roots: [{path: argo}]${more}}}`,
  'argo/set.yaml': {
    ...WEB['argo/web.yaml'],
    kind: 'ApplicationSet',
    spec: { generators: [generator], template: { metadata: { name }, spec: WEB['argo/web.yaml'].spec } },
  },
  'm/a.yaml': configMap('a'),
});
const CLUSTERS = fleet({ clusters: {} }, '{{name}}', ', clusters: fleet.yaml');
const secret = (name) =>
  `apiVersion: v1\nkind: Secret\nmetadata: {name: ${name}, labels: {argocd.argoproj.io/secret-type: cluster}}\nstringData: {name: ${name}, server: "https://${name}"}\n---\n`;
const listed = (name) => `- name: ${name}\n  server: https://${name}\n`;
const byFiles = (path) => ({
  ...fleet({ git: { repoURL: URL, revision: 'HEAD', files: [{ path }] } }, '{{path.basename}}'),
  'envs/a/config.yaml': 'team: a',
});
const FILES = byFiles('envs/*/config.yaml');
const byYaml = (elementsYaml) => fleet({ list: { elementsYaml } }, '{{a}}');
const HYDRATED = {
  ...application('api', {}),
  spec: {
    project: 'default',
    destination: { name: 'in-cluster', namespace: 'shop' },
    sourceHydrator: {
      drySource: { repoURL: URL, path: 'm', targetRevision: 'HEAD' },
      syncSource: { targetBranch: 'prod', path: 'm' },
    },
  },
};
const withSecondSource = (more) => {
  const { source, ...spec } = WEB['argo/web.yaml'].spec;
  return { ...WEB['argo/web.yaml'], spec: { ...spec, sources: [source, { ...source, path: 'n', ...more }] } };
};
const OVERLAY = { 'k/a.yaml': configMap('a'), 'k/p.yaml': configMap('a') };
const [APPS, REVIEW] = ['apps validate', 'review --base main'];
const MARK = '+argocd:skip-file-rendering';

for (const [command, files, file, sound, broken, expected] of [
  ['validate a', APP, 'crds/c.yaml', crd('maximum'), crd('maximun'), /widgets.example.com may not .*maximun/],
  [
    'validate m --schema-location crds',
    APP,
    'crds/c.yaml',
    crd('maximum'),
    crd('maximun'),
    /crds\/c.yaml: line .*maximun/,
  ],
  [
    `${APPS} web`,
    { ...INFRA, 'm/w.yaml': WIDGET },
    'infra/c.yaml',
    crd('maximum'),
    crd('maximun'),
    /widgets.* may not/,
  ],
  [`${APPS} web`, INFRA, 'infra/n.yaml', namespace('baseline'), namespace('baselin'), /Namespace shop may not/],
  [APPS, CLUSTERS, 'fleet.yaml', '[]', '', /fleet.yaml: it holds no cluster/],
  [REVIEW, CLUSTERS, 'fleet.yaml', secret('a'), 'apiVersion: v1\nkind: Secret', /fleet.yaml: it holds no cluster/],
  [APPS, CLUSTERS, 'fleet.yaml', secret('a'), secret('a') + secret('b').replace('labels', 'lables'), /line 6 .*labels/],
  [
    `${APPS} --clusters fleet.yaml`,
    CLUSTERS,
    'fleet.yaml',
    secret('a'),
    secret('a').replace('server', 'sever'),
    /no server/,
  ],
  [APPS, FILES, 'envs/a/config.yaml', '{}', '', /envs\/a\/config.yaml: a git generator reads it, and it is empty/],
  [REVIEW, FILES, 'envs/a/config.yaml', 'team: a', '', /it is empty/],
  [APPS, FILES, 'envs/a/config.yaml', 'team: a', '404: Not Found', /it holds an error message/],
  [APPS, FILES, 'envs/a/config.yaml', '---\nteam: a\n---\n', 'team: a\n---\nteam: b', /in line 3 a second document/],
  [REVIEW, FILES, 'envs/a/config.yaml', 'team: a', 'team: a\nteam: b', /in line 2 the key "?team"? is already set/],
  [APPS, FILES, 'envs/a/config.yaml', 'pin: "!x y"', 'pin: !x y', /in line 1 a word that starts with ! is a YAML tag/],
  [
    APPS,
    byYaml('[]'),
    'argo/set.yaml',
    byYaml('- a: b')['argo/set.yaml'],
    byYaml('- a: b\n  a: c')['argo/set.yaml'],
    /in elementsYaml, the key/,
  ],
  [
    APPS,
    FILES,
    'argo/set.yaml',
    FILES['argo/set.yaml'],
    byFiles('env/*/config.yaml')['argo/set.yaml'],
    /generates no App/,
  ],
  [
    APPS,
    WEB,
    'm/.argocd-source.yaml',
    'directory: {Recurse: true}',
    'directory: {recurce: true}',
    /ignores the field recurce/,
  ],
  ...[
    ['keelson/partial: "false"', 'keelson/partal: "true"'],
    ['keelson/owner: a', 'keelson/create-once: "yes"'],
    ['keelson/ignore: /data/a', 'keelson/ignore: data.a'],
  ].map((annotations) => [
    'validate m',
    WEB,
    'm/b.yaml',
    ...annotations.map((it) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b, annotations: {${it}}}`),
    /^warning .*has no effect as it is written/,
  ]),
  [APPS, WEB, 'argo/api.yaml', application('api', { path: 'm' }), HYDRATED, /does not follow a sourceHydrator/],
  ...['validate m', APPS].map((command) => [
    command,
    WEB,
    'm/b.yaml',
    `\ufeff# A map.\n${configMap('b')}`,
    `# A map.\n\ufeff${configMap('b')}`,
    /^warning m\/b.yaml:2: .*byte-order mark/,
  ]),
  [APPS, WEB, 'm/.argocd-source-web.yaml', '{}', '', /source-web.yaml:1: this file is empty/],
  [
    APPS,
    WEB,
    'cm.yaml',
    `${configMap('argocd-cm')}  resource.exclusions: "[]"`,
    `${configMap('argocd-cm')}  resource.exclusions: "["`,
    /resource.exclusions is malformed/,
  ],
  [REVIEW, WEB, 'argo/b.yaml', 'a: b', '\0GITCRYPT\0a', /argo\/b.yaml: it is encrypted with git-crypt/],
  [
    APPS,
    WEB,
    'keelson.repo.yaml',
    ...['kustomize.buildOptions', 'kustomize.buildOption'].map(
      (key) => `version: 1\ninstances: {prod: {roots: [{path: argo}], settings: {url: a, ${key}: --enable-helm}}}`,
    ),
    /buildOption has no effect; did you mean kustomize.buildOptions/,
  ],
  ...[
    [listed('a') + listed('b').replace('-', ' '), /^skipped fleet.yaml: in line 3 the key name is already set/],
    [secret('a').replace('---\n', '') + secret('b'), /^skipped fleet.yaml: in line 5 .* --- may be missing/],
  ].map(([broken, expected]) => [APPS, CLUSTERS, 'fleet.yaml', `${listed('a')}---\n`, broken, expected]),
  [APPS, WEB, 'argo/b.yaml', 'a: b', '../shared/b.yaml', /argo\/b.yaml: it does not parse, or holds bare text/],
  ...[{ directory: { recurse: true } }, { ref: 'values' }].map((sound) => [
    APPS,
    { ...WEB, 'n/base/b.yaml': configMap('b') },
    'argo/web.yaml',
    withSecondSource(sound),
    withSecondSource({}),
    /^warning .*the source n holds no manifest/,
  ]),
  ...[
    ['targetRevision: v2\npath: b', /ignores the field targetRevision[^]*ignores the field path/],
    ['directory: {}\n---\ndirectory: {recurse: true}', /:3: a second document starts here, and Argo CD/],
    ['- directory: {}', /^warning .*cannot decode this, which must be a map, not a list/],
    ['directory: {recurse: "true"}', /^warning .*cannot decode this, which must be true or false/],
  ].map((it) => [APPS, WEB, 'm/.argocd-source.yaml', '---\ndirectory: {recurse: true}\n---\n', ...it]),
  [
    'validate m --schema-location crds',
    APP,
    'crds/c.yaml',
    crd('maximum'),
    `# A CRD.\n${JSON.stringify(crd('maximum')).replace('"maximum":3', '"maximum":0,"maximum":3')}`,
    /^skipped .*in line 2 of crds\/c.yaml, the key maximum is already set/,
  ],
  [APPS, WEB, 'm/b.yaml', '# kind: Job', '---\n', /m\/b.yaml:1: this file holds no object/],
  [APPS, WEB, 'm/b.yaml', 'a: b', '# A map.\napiVer', /m\/b.yaml:1: this file holds no object/],
  [APPS, WEB, 'm/b.yaml', `# ${MARK}\n${configMap('b')}`, configMap('b', MARK), /passes over this file/],
  ['validate m', WEB, 'm/b.yaml', `# ${MARK}\n${configMap('b')}`, configMap('b', MARK), /passes over this file/],
  ['validate k', OVERLAY, 'k/kustomization.yaml', 'resources: [a.yaml]', 'resou', /^error .*must be a map/],
  [
    'validate k',
    OVERLAY,
    'k/kustomization.yaml',
    'resources: [a.yaml, "https://example.com/a"]',
    'resources: [b.yaml]',
    /b.yaml does not exist/,
  ],
  ['validate k', OVERLAY, 'k/kustomization.yaml', '---\n{}', 'resources: []\n---\nnamePrefix: a', /second document/],
  [
    'validate k',
    { ...OVERLAY, 'k/kustomization.yaml': 'patches: [{path: p.yaml}]' },
    'k/p.yaml',
    '[]',
    '',
    /a patch that is empty/,
  ],
]) {
  test(`${command} says ${expected} only once ${file} is broken`, async () => {
    const repo = branchOf({ ...files, [file]: sound });
    assert.is(await remarksOf(repo, ...command.split(' ')), '');
    repo.write({ [file]: broken });
    assert.match(await remarksOf(repo, ...command.split(' ')), expected);
  });
}

test('every list in a file of clusters counts', async () => {
  const repo = branchOf({ ...CLUSTERS, 'fleet.yaml': `${listed('east')}---\n${listed('west')}` });
  assert.match((await runIn(repo, 'apps', 'list')).stdout, /east[^]*west/);
  for (const second of ['- [', '- nmae: b']) {
    repo.write({ 'fleet.yaml': `${listed('east')}---\n${second}` });
    const { code, stderr } = await keelson(['apps', 'list'], { cwd: repo.path });
    assert.is(code, 2);
    assert.match(stderr, 'fleet.yaml:4:3');
  }
});

test("a git generator's files are checked at another revision too", async () => {
  const repo = branchOf({ ...FILES, 'envs/b/config.yaml': '', 'envs/c/config.yml': 'team: c' });
  repo.git('tag', 'v1');
  repo.write(
    fleet({ git: { repoURL: URL, revision: 'v1', files: [{ path: 'envs/*/config.yaml' }] } }, '{{path.basename}}'),
  );
  const remarks = await remarksOf(repo, ...APPS.split(' '));
  assert.match(remarks, /v1.*envs.b.config.yaml: a git generator reads it, and it is empty/);
  assert.match(remarks, /v1.*envs.c.config.yml: a git generator passes over it/);
});

const withPatch = (templatePatch, generator = { list: { elements: [{ name: 'a' }] } }) => {
  const { 'argo/set.yaml': set, ...files } = fleet(generator, '{{.name}}');
  return { ...files, 'argo/set.yaml': { ...set, spec: { ...set.spec, goTemplate: true, templatePatch } } };
};

for (const [patch, expected] of [
  ['spec: {syncPolcy: {}}', /^skipped argo.set.yaml: .*ignores spec.syncPolcy; did you mean syncPolicy\?$/],
  ['syncPolicy: {automated: {}}', /ignores syncPolicy; put it below spec$/],
  ['spec: {project: admin}', /ignores spec.project; set it in the template$/],
  ['spec: {info: []}\nspec: {}', /the key "?spec"? is already set/],
  ['spec: {}\n---\nmetadata: {}', /a second document/],
]) {
  test(`the templatePatch ${JSON.stringify(patch)} is named`, async () => {
    const repo = branchOf(withPatch('spec: {project: default, SyncPolicy: {$patch: replace, automated: null}}'));
    assert.is(await remarksOf(repo, ...APPS.split(' ')), '');
    repo.write(withPatch(patch));
    for (const command of [APPS, REVIEW]) assert.match(await remarksOf(repo, ...command.split(' ')), expected);
  });
}

test("a templatePatch's sources replace the template's, so each needs its repoURL", async () => {
  const repo = branchOf(withPatch('spec: {sources: [{path: m}]}'));
  assert.match(
    await remarksOf(repo, 'apps', 'validate', '--offline'),
    /^error argo.set.yaml:1: a source needs a repoURL/,
  );
});

test('a wrong type in a templatePatch fails, unless a cluster is assumed', async () => {
  const prune = (value) => `spec: {syncPolicy: {automated: {prune: ${value}}}}`;
  const repo = branchOf(withPatch(prune('true')));
  repo.write(withPatch(prune('"true"')));
  const { code, stdout } = await reviewOf(repo);
  assert.is(code, 2);
  assert.match(stdout, 'spec.syncPolicy.automated.prune must be true or false, not');
  repo.write(withPatch(prune('"true"'), { clusters: {} }));
  assert.match(await remarksOf(repo, 'apps', 'list'), /^skipped .*prune must be true or false[^\n]*$/);
  repo.write(withPatch(prune('{{ .metadata.prune }}'), { clusters: {} }));
  assert.is(await remarksOf(repo, 'apps', 'list'), '');
});

for (const [name, isNamed] of [
  ['config.yml', true],
  ['config.yamll', true],
  ['confg.yaml', true],
  ['config.json', true],
  ['Config.yaml', true],
  ['config2.yaml', false],
  ['notes.yaml', false],
]) {
  test(`a git generator of config.yaml ${isNamed ? 'names' : 'ignores'} ${name}`, async () => {
    const repo = branchOf(FILES);
    repo.write({ [`envs/b/${name}`]: 'owner: b' });
    const expected = `skipped envs/b/${name}: a git generator passes over it; did you mean config.yaml?`;
    assert.is(await remarksOf(repo, ...REVIEW.split(' ')), isNamed ? expected : '');
  });
}

test('a git generator names a file below a misspelt folder', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'env/b/config.yaml': 'team: b', 'other/b/config.yaml': 'owner: b' });
  const expected = 'skipped env/b/config.yaml: a git generator passes over it; did you mean envs?';
  assert.is(await remarksOf(repo, ...REVIEW.split(' ')), expected);
});

test('patterns that another program fills in raise no alarm', async () => {
  const repo = branchOf({ ...fleet({}, 'a'), 'templates/k/kustomization.yaml': 'resources: [../base]' });
  assert.equal([await remarksOf(repo, 'apps', 'validate'), await remarksOf(repo, 'validate', '.')], ['', '']);
});

for (const text of [
  configMap('argocd-cm'),
  'apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a}\n',
]) {
  test(`a review says that it goes without a hand-applied ${/kind: (\w+)/.exec(text)[1]} that was already broken`, async () => {
    const assumed = async (content) => {
      const repo = branchOf({ ...WEB, 'argo/own.yaml': content });
      repo.write({ 'm/a.yaml': configMap('b') });
      return (await reviewOf(repo)).assumptions.join('\n');
    };
    assert.not.match(await assumed(text), 'cannot be read');
    assert.match(await assumed(`${text}<<<<<<< HEAD\na: b\n=======\n>>>>>>> b\n`), 'argo/own.yaml cannot be read');
  });
}

test.run();
