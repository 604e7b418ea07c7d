import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { expandApplicationSet } from '../../../src/argocd/appset/expand.ts';
import { diskTree } from '../../../src/files/disk.ts';
import { gitList } from '../../../src/files/git.ts';
import { REPO, SHOP } from '../../support/applications.js';
import { keelsonJson } from '../../support/cli.js';
import { repository } from '../../support/git.js';

const FILES = {
  'apps/Web_UI/base/a.yaml': '',
  'apps/db/a.yaml': '',
  'apps/old/a.yaml': '',
  'apps/.hidden/a.yaml': '',
  'envs/eu/prod/config.yaml': 'env: prod\nsize: {replicas: 3, zones: [a, b]}\napps: [{app: x}, {app: z}]',
  'envs/test/config.yaml': '[{env: qa}, {env: dev}]',
  'envs/config.yaml': '',
  'broken.yaml': 'a: 1\nb: [',
};
const { path: root } = repository(FILES);

const secret = (name, labels, server = `https://${name}.example.com`) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels } },
  data: { name: btoa(name) },
  stringData: { server },
});
const CLUSTERS = [
  secret('East_1', { env: 'prod' }),
  secret('west', { env: 'qa' }),
  secret('repo', { 'argocd.argoproj.io/secret-type': 'repository' }),
];
const CONTEXT = {
  tree: diskTree(root, root),
  files: Object.keys(FILES),
  isHere: (url) => url === 'here',
  clusters: CLUSTERS,
};

const expand = (spec, context) =>
  expandApplicationSet(
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name: 'set', namespace: 'argocd' },
      spec,
    },
    { ...CONTEXT, ...context },
  );

const namesIn = (goTemplate) => async (generator, name, context) => {
  const applications = await expand(
    { goTemplate, generators: [parse(generator)], template: { metadata: { name } } },
    context,
  );
  return applications.map(({ metadata }) => metadata.name);
};
const [plain, go] = [namesIn(false), namesIn(true)];
const failure = (promise) =>
  promise.then(
    () => 'no failure',
    ({ name, message }) => `${name}: ${message}`,
  );

test('a list gives its elements, then those of elementsYaml', async () => {
  const list = 'list: {elements: [{a: x, values: {b: z}}], elementsYaml: "[{a: w}]"}';
  assert.equal(await plain(list, '{{a}}-{{values.b}}'), ['x-z', 'w-{{values.b}}']);
  assert.equal(await go(list, '{{.a}}-{{.values.b}}'), ['x-z', 'w-<no value>']);
});

test('git directories leave out what is excluded, hidden or deeper', async () => {
  const git = (more) =>
    `git: {repoURL: here, directories: [{path: apps/old, exclude: true}, {path: apps/**}], ${more}}`;
  assert.equal(await plain(git('values: {v: "{{path[0]}}"}'), '{{path}} {{path.basenameNormalized}} {{values.v}}'), [
    'apps/Web_UI web-ui apps',
    'apps/db db apps',
  ]);
  assert.equal(await go(git('pathParamPrefix: p'), '{{.p.path.basename}} {{.p.path.segments}}'), [
    'Web_UI [apps Web_UI]',
    'db [apps db]',
  ]);
});

test('git files give their content, once for each item of a list', async () => {
  const git = 'git: {repoURL: here, files: [{path: "envs/*/config.yaml"}, {path: envs/eu}]}';
  assert.equal(await go(git, '{{.env}} {{.path.path}} {{.path.filename}}'), [
    'prod envs/eu/prod config.yaml',
    'qa envs/test config.yaml',
    'dev envs/test config.yaml',
  ]);
  const prod =
    'git: {repoURL: here, pathParamPrefix: p, files: [{path: "envs/**/*.yaml"}, {path: "*test*", exclude: true}]}';
  assert.equal(await plain(prod, '{{size.replicas}} {{size.zones.1}} {{p.path[1]}} {{p.path.filename}}'), [
    '3 b eu config.yaml',
  ]);
});

test('a pattern of files selects what git ls-files does', async () => {
  for (const path of [
    'envs/*.yaml',
    'envs/**/config.yaml',
    '**/a.yaml',
    './apps/db/',
    'apps/d',
    'apps/[!d]*',
    'apps/{db,old}/*',
    'apps/d?',
    'apps/*/base',
  ]) {
    const names = await go(
      `git: {repoURL: here, files: [{path: "${path}"}]}`,
      '{{.path.path}}/{{.path.filename}} {{.env}}',
    );
    assert.equal(
      [...new Set(names.map((name) => name.split(' ')[0]))],
      gitList(root, ['ls-files', '-z', '--', path]),
      path,
    );
  }
});

test("clusters are the Secrets that a selector picks; without one, Argo CD's own cluster too", async () => {
  assert.equal(await go('clusters: {}', '{{.nameNormalized}} {{.server}}'), [
    'east-1 https://East_1.example.com',
    'west https://west.example.com',
    'in-cluster https://kubernetes.default.svc',
  ]);
  assert.equal(
    await go('clusters: {}', '{{.name}}', { clusters: [secret('home', {}, 'https://kubernetes.default.svc')] }),
    ['home'],
  );
  const prod = 'clusters: {selector: {matchLabels: {env: prod}}, values: {v: "{{metadata.labels.env}}"}}';
  assert.equal(await plain(prod, '{{name}} {{values.v}}'), ['East_1 prod']);
  const qa = 'clusters: {selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}';
  assert.equal(await go(qa, '{{.name}}[{{index .metadata.labels "none"}}]'), ['west[]']);
  assert.equal(await go('clusters: {flatList: true}', '{{range .clusters}}{{.name}},{{end}}'), [
    'East_1,west,in-cluster,',
  ]);
});

test('the copy of a cluster Secret in its annotations is no parameter', async () => {
  const applied = secret('west');
  const copies = { 'kubectl.kubernetes.io/last-applied-configuration': 't0ken', 'kapp.k14s.io/original': 't0ken' };
  applied.metadata.annotations = { ...copies, team: 'a' };
  const names = await go('clusters: {}', '{{.metadata.annotations}}', { clusters: [applied] });
  assert.equal(names, ['map[team:a]', '<no value>']);
});

test('the second generator of a matrix is a template over the first', async () => {
  const matrix = (second) => `matrix: {generators: [{git: {repoURL: here, files: [{path: envs/eu}]}}, ${second}]}`;
  assert.equal(await go(matrix('{list: {elementsYaml: "{{ toJson .apps }}"}}'), '{{.env}}-{{.app}}'), [
    'prod-x',
    'prod-z',
  ]);
  const clusters =
    '{clusters: {selector: {matchLabels: {env: "{{.env}}"}}, values: {outer: "{{.env}}", inner: "{{.name}}"}}}';
  assert.equal(await go(matrix(clusters), '{{.values}}'), ['map[inner:East_1 outer:prod]']);
  const clash = '{list: {elements: [{env: other, size: {replicas: 1, cpu: 2}}]}}';
  assert.equal(await go(matrix(clash), '{{.env}} {{.size.replicas}} {{.size.cpu}}'), ['prod 3 2']);
});

test('a merge overrides the rows of its first generator, and adds none', async () => {
  const merge = `merge: {mergeKeys: [name], generators: [
    {clusters: {values: {a: "1", b: "1"}}}, {list: {elements: [{name: west, values: {b: "2"}}, {name: none}]}}]}`;
  assert.equal(await go(merge, '{{.name}} {{.values.a}}{{.values.b}}'), ['East_1 11', 'west 12', 'in-cluster 11']);
  assert.equal(await plain(merge, '{{name}} {{values.a}}{{values.b}}'), ['East_1 11', 'west 12', 'in-cluster 11']);
});

test('a selector beside a generator reads flattened parameters', async () => {
  const list = '{list: {elements: [{a: x, b: {c: 1}}, {a: z, b: {c: 2}}]}, selector: {matchLabels: {b.c: "2"}}}';
  assert.equal(await go(list, '{{.a}}'), ['z']);
  assert.equal(await go(`matrix: {generators: [${list}, {list: {elements: [{}]}}]}`, '{{.a}}'), ['z']);
});

test("a generator's template and then the patch override the template, but not its project or namespace", async () => {
  const spec = parse(`
    goTemplate: true
    generators:
    - list:
        elements: [{app: web, key: __proto__}]
        template: {metadata: {}, spec: {project: '', source: {path: 'own/{{.app}}'}}}
    template:
      metadata: {name: '{{.app}}', namespace: other, labels: {'{{.key}}': a, gone: b}}
      spec: {project: shop, source: {repoURL: here, path: base}}
    templatePatch: |
      metadata: {labels: {gone: null}, finalizers: [mine]}
      spec: {project: admin, source: {targetRevision: {{ .app }} }}`);
  const [{ metadata, spec: made }] = await expand(spec);
  const finalizers = ['mine', 'resources-finalizer.argocd.argoproj.io'];
  assert.equal(metadata, { name: 'web', namespace: 'argocd', labels: { ['__proto__']: 'a' }, finalizers });
  assert.equal(made, { project: 'shop', source: { repoURL: 'here', path: 'own/web', targetRevision: 'web' } });
});

test('a patch is read as Go reads it: names in any case, and no unknown field', async () => {
  const [{ spec }] = await expand({
    generators: [{ list: { elements: [{}] } }],
    template: { metadata: { name: 'web' }, spec: { project: 'shop' } },
    templatePatch: 'spec: {syncPolcy: {}, Source: {PATH: a, helm: {valuesObject: {Any: 1}}}}',
  });
  assert.equal(spec, { project: 'shop', source: { path: 'a', helm: { valuesObject: { Any: 1 } } } });
});

test('what keelson cannot do is unsupported', async () => {
  assert.is(await failure(go('pullRequest: {}', 'a')), 'Unsupported: keelson cannot run the pullRequest generator');
  assert.match(await failure(go('clusters: {}', 'a', { clusters: undefined })), /^Unsupported.*--clusters FILE/);
  assert.match(
    await failure(go('git: {repoURL: "https://bot:t0ken@example.com/x"}', 'a')),
    /^Unsupported.*another repository, https:..example.com.x$/,
  );
});

test('work and memory are bounded', async () => {
  for (const name of [
    '{{ range 99999999999 }}{{ end }}',
    '{{ $x := "a" }}{{ range 99 }}{{ $x = list $x $x }}{{ end }}',
    '{{ repeat 99999999999 "a" }}',
    '{{ $d := dict }}{{ set $d "self" $d }}',
    `{{ ${'('.repeat(100_000)} }}`,
  ])
    assert.match(await failure(go('list: {elements: [{a: b}]}', name)), /^Unsupported: it takes more work/);
});

test('what Argo CD refuses is refused, with the cause', async () => {
  const [x, z] = ['{list: {elements: [{a: x}]}}', '{list: {elements: [{a: z}, {a: z}]}}'];
  const matrix = (...children) => `{matrix: {generators: [${children.join(', ')}]}}`;
  for (const [generator, cause] of [
    [z, 'two Applications are named z'],
    ['list: {elements: [{a: ""}]}', 'an Application has no name'],
    ['list: {elements: [{a: 1}]}', "without goTemplate, an element's a must be a string"],
    ['list: {elements: a}', 'elements must be a list'],
    [matrix(x, '{}'), 'an item of a matrix or merge generator names no generator'],
    ['git: {repoURL: here}', 'a git generator needs directories or files'],
    ['git: {repoURL: here, files: [{path: broken.yaml}]}', 'line 2 of broken.yaml'],
    ['clusters: {selector: {matchExpressions: [{key: a, operator: In}]}}', "a selector's In needs values"],
    [matrix(x), 'a matrix generator needs two generators, not 1'],
    [matrix(x, z), 'the two generators of a matrix give different values for a'],
    [matrix(x, matrix(x, matrix(x, x))), 'matrix and merge generators nest only one level deep'],
    [`merge: {generators: [${x}, ${z}]}`, 'a merge generator needs mergeKeys'],
    [`merge: {mergeKeys: [a], generators: [${x}, ${z}]}`, 'a generator in a merge gives the mergeKeys {"a":"z"} twice'],
  ])
    assert.match(await failure(plain(generator, '{{a}}')), `NoAnswerError: ApplicationSet argocd/set: ${cause}`);
});

test('the ApplicationSet that keelson prints expands to the Applications that it prints', async () => {
  const { path: cwd } = repository(SHOP);
  for (const flags of [[], ['--finalizer', '--auto-sync', '--set', 'web.name={{x}}']]) {
    const printed = async (...more) =>
      (await keelsonJson(['argocd', 'application', 'apps/shop', '--repo', REPO, ...flags, ...more], { cwd })).report;
    const [east, west] = await expandApplicationSet(await printed(), CONTEXT);
    assert.equal(east, await printed('--env', 'east'));
    // The sync option is shared, and does nothing where no field is ignored.
    const alone = await printed('--env', 'west');
    assert.equal(west, { ...alone, spec: { ...alone.spec, syncPolicy: east.spec.syncPolicy, ignoreDifferences: [] } });
  }
});

test.run();
