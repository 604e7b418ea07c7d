// Files that helm and kustomize pass over, or take although they are broken.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, remarksOf, URL } from '../support/review.js';

const test = suiteNeeding('slips in the files of helm and kustomize', 'helm', 'kustomize');

const CHART = 'apiVersion: v2\nname: c\nversion: 1.0.0\n';

/** The app's source has `helm` if it is given, and is a kustomization if not. */
function repositoryWith(files, helm) {
  return branchOf({
    'keelson.repo.yaml': { version: 1, instances: { prod: { roots: [{ path: 'argo' }] } } },
    'argo/web.yaml': application('web', { path: 'c', helm }),
    ...(helm && { 'c/Chart.yaml': CHART, 'c/templates/a.yaml': configMap('a') }),
    ...files,
  });
}

/** Each case has a name, files, the source's `helm`, and the one warning that is expected, if any. */
function warnsOf(cases) {
  for (const [name, files, helm, expected] of cases)
    test(name, async () => {
      const remarks = await remarksOf(repositoryWith(files, helm), 'apps', 'validate', '--offline');
      if (!expected) return assert.is(remarks, '');
      assert.match(remarks, `warning ${expected}`);
      assert.not.match(remarks, '\n');
    });
}

const NOT_READ = ':1: a file with this name is not read; did you mean';
const optional = (...valueFiles) => ({ valueFiles, ignoreMissingValueFiles: true });

warnsOf([
  ['values.yml', { 'c/values.yml': 'a: 1' }, {}, `c/values.yml${NOT_READ} values.yaml?`],
  ['values.yml as a values file', { 'c/values.yml': 'a: 1' }, { valueFiles: ['values.yml'] }],
  ['values.yml beside values.yaml', { 'c/values.yml': 'a: 1', 'c/values.yaml': 'a: 1' }, {}],
  ['values.schema.jsn', { 'c/values.schema.jsn': '{}' }, {}, `c/values.schema.jsn${NOT_READ} values.schema.json?`],
  ['the twin of an optional file', { 'c/prod.yml': 'a: 1' }, optional('prod.yaml'), `c/prod.yml${NOT_READ} prod.yaml?`],
  ['both twins are optional', { 'c/prod.yml': 'a: 1' }, optional('prod.yaml', 'prod.yml')],
]);

test('a subchart in a submodule that is not checked out', async () => {
  const repo = repositoryWith(
    {
      '.gitmodules': '[submodule "db"]\npath = c/charts/db\n[submodule "docs"]\npath = c/docs\n',
      'app/keelson.yaml': { version: 1, namespace: 'shop', components: { web: { helm: { chart: '../c' } } } },
    },
    {},
  );
  for (const folder of ['c/charts/db', 'c/docs']) mkdirSync(join(repo.path, folder), { recursive: true });
  assert.match(
    await remarksOf(repo, 'validate', 'app'),
    /^warning c\/charts\/db:1: this submodule is not checked out.*$/,
  );
});

test("a chart's files in a submodule that is not checked out", async () => {
  for (const call of ['Glob "boards/*"', 'Glob "**.json"', 'Get (printf "boards/%s" "a")']) {
    const repo = repositoryWith(
      {
        '.gitmodules': '[submodule "boards"]\npath = c/boards\n',
        'c/templates/b.yaml': `{{ $_ := .Files.${call} }}`,
        'app/keelson.yaml': { version: 1, namespace: 'shop', components: { web: { helm: { chart: '../c' } } } },
      },
      {},
    );
    mkdirSync(join(repo.path, 'c/boards'));
    assert.match(await remarksOf(repo, 'validate', 'app'), 'warning c/boards:1: this submodule is not checked out');
  }
});

const CONFLICT = 'A=0\n<<<<<<< HEAD\nA=1\n=======\nA=2\n>>>>>>> b\n';
const POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n';
const LOCKED = Buffer.from('\0GITCRYPT\0\xff\xfe', 'latin1');
const LOCKED_WARNING = 'c/f.conf:1: this file is encrypted with git-crypt';
const CONFLICT_WARNING = 'c/f.conf:2: a merge conflict starts here';
const generating = (key, content) => ({
  'c/kustomization.yaml': `configMapGenerator: [{name: a, ${key}: [f.conf]}]`,
  'c/f.conf': content,
});
const reading = (action) => ({ 'c/templates/a.yaml': configMap('a', `{{ ${action} | quote }}`), 'c/f.conf': CONFLICT });

warnsOf([
  ["a conflict in a generator's file", generating('files', CONFLICT), undefined, CONFLICT_WARNING],
  ['a pointer', generating('files', POINTER), undefined, 'c/f.conf:1: this file is a Git LFS pointer'],
  ['a locked file', generating('files', LOCKED), undefined, LOCKED_WARNING],
  [
    'a locked file behind .Files.Get',
    { ...reading('.Files.Get "f.conf" | b64enc'), 'c/f.conf': LOCKED },
    {},
    LOCKED_WARNING,
  ],
  ['one marker, and CR in a file', generating('files', '<<<<<<< a\nb\rc\r'), undefined],
  ['CR in an env file', generating('envs', 'A=1\rB=2\r'), undefined, 'c/f.conf:1: a line ends in CR alone'],
  ['CRLF in an env file', generating('envs', 'A=1\r\nB=2\r\n'), undefined],
  ['.Files.Get', reading('.Files.Get "f.conf"'), {}, CONFLICT_WARNING],
  ['.Files.Glob', reading('(.Files.Glob "*.conf").AsSecrets'), {}, CONFLICT_WARNING],
  ['a file that no template names', reading('.Files.Get "Chart.txt"'), {}],
  ['a file parameter', { 'c/f.conf': CONFLICT }, { fileParameters: [{ name: 'x', path: 'f.conf' }] }, 'argo/web.yaml'],
]);

const transforming = (kind, settings) => ({
  'c/kustomization.yaml': 'resources: [a.yaml]\ntransformers: [t.yaml]\n',
  'c/a.yaml': configMap('a'),
  'c/t.yaml': `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: t}\n${settings}`,
});
const IGNORES = 'c/t.yaml:4: kustomize ignores';
const withList = (items) => ({
  'c/kustomization.yaml': 'resources: [a.yaml, b.yaml]\n',
  'c/a.yaml': configMap('a'),
  'c/b.yaml': `apiVersion: v1\nkind: List\nitems:${items}\n`,
});

warnsOf([
  [
    "a plugin's misspelt field",
    transforming('PrefixTransformer', 'prefx: a-\nfieldSpecs: [{path: metadata/name}]'),
    undefined,
    `${IGNORES} the field prefx`,
  ],
  ["a plugin's unknown field", transforming('ImageTagTransformer', 'imageTag: {name: a, tag: b}'), undefined, IGNORES],
  ['a plugin with its own fields', transforming('PrefixTransformer', 'prefix: a\nfieldSpecs: [{path: metadata/name}]')],
  ['a List that is cut off', withList(''), undefined, 'c/b.yaml:1: this file holds no object'],
  ['an empty List', withList(' []')],
  ['values of null', { 'c/p.yaml': 'null\n' }, { valueFiles: ['p.yaml'] }, 'c/p.yaml:1: this values file is empty'],
  ['values beside valuesObject', {}, { values: 'a: 1', valuesObject: { b: 1 } }, 'argo/web.yaml'],
]);

const WITH_FILE = { valueFiles: ['p.yaml'] };
const dependingOn = (dependency) => ({
  'c/Chart.yaml': `${CHART}dependencies: [{name: db, ${dependency}}]`,
  'c/charts/db/Chart.yaml': CHART.replace('name: c', 'name: db'),
});

warnsOf([
  ['a repeated value', { 'c/p.yaml': 'a: 1\na: 2' }, WITH_FILE, 'c/p.yaml:2: the key a is already set'],
  [
    'a repeated field of a kustomization',
    { 'c/a.yaml': configMap('a'), 'c/kustomization.yaml': 'resources: []\nresources: [a.yaml]' },
    undefined,
    'c/kustomization.yaml:2: the key resources is already set',
  ],
  [
    'an encrypted value',
    { 'c/p.yaml': 'a: ENC[AES256_GCM,data:eA==,type:str]' },
    WITH_FILE,
    'c/p.yaml:1: the value a is SOPS',
  ],
  ['dependancies', { 'c/Chart.yaml': `${CHART}dependancies: []` }, {}, 'c/Chart.yaml:4: helm ignores the field'],
  ['other fields of Chart.yaml', { 'c/Chart.yaml': `${CHART}appversion: a\nengine: gotpl` }, {}],
  ['a second document', { 'c/Chart.yaml': `${CHART}---\ndependencies: []` }, {}, 'c/Chart.yaml:5: a second document'],
  ['conditon', dependingOn('version: 1.0.0, conditon: a'), {}, 'c/Chart.yaml:4: helm ignores the field conditon'],
  [
    'another version',
    dependingOn('version: 2.0.0'),
    {},
    'c/Chart.yaml:4: this asks for db 2.0.0, but helm renders 1.0.0',
  ],
  ['the same version', dependingOn('version: v1.0.0'), {}],
  ['a range', dependingOn('version: 1.x'), {}],
]);

const NOT_FOUND = '404: Not Found';
const ERROR = ':1: this file holds an error message';
const REPEATED = 'the key data is already set on line';
const kustomizing = (fields, files) => ({
  'c/a.yaml': configMap('a'),
  'c/kustomization.yaml': { resources: ['a.yaml'], ...fields },
  ...files,
});
const PATCH = `${configMap('a')}data: {lost: x}\n`;
const transformer = (fields) =>
  JSON.stringify({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 't' }, ...fields });
const inflating = (files, settings) => ({
  'c/kustomization.yaml': { helmCharts: [{ name: 'c', releaseName: 'c', ...settings }] },
  'c/charts/c/Chart.yaml': CHART,
  'c/charts/c/templates/a.yaml': configMap('a'),
  ...files,
});
const generatingFrom = (name, content) => ({
  'c/kustomization.yaml': { configMapGenerator: [{ name: 'a', files: [name] }] },
  [`c/${name}`]: content,
});

warnsOf([
  ['a conflict in a helper', { 'c/templates/_a.tpl': CONFLICT }, {}, 'c/templates/_a.tpl:2: a merge conflict'],
  [
    'a conflict in a template that is off',
    { 'c/templates/b.yaml': `{{ if .Values.b }}${CONFLICT}{{ end }}` },
    {},
    'c/templates/b.yaml:2: a merge conflict',
  ],
  ['an empty template', { 'c/templates/b.yaml': '' }, {}],
  [
    'an error as a schema',
    { 'c/values.schema.json': '{"message":"404 Not Found"}' },
    {},
    `c/values.schema.json${ERROR}`,
  ],
  ['a lone --- as values', { 'c/p.yaml': '---\n' }, WITH_FILE],
  ['an override that sets nothing', kustomizing({}, { 'c/.argocd-source.yaml': '{}' }), undefined],
  [
    'a repeated key in an override',
    kustomizing({}, { 'c/.argocd-source.yaml': 'kustomize: {}\nkustomize: {}' }),
    undefined,
    'c/.argocd-source.yaml:2: the key kustomize is already set',
  ],
  ['a repeated key in helm.values', {}, { values: 'data: 1\ndata: 2' }, 'argo/web.yaml'],
  ['an inline patch', kustomizing({ patches: [{ patch: PATCH }] }), undefined, 'c/kustomization.yaml'],
  [
    'an inline patch of the old kind',
    kustomizing({ patchesStrategicMerge: [PATCH] }),
    undefined,
    'c/kustomization.yaml',
  ],
  ['a sound inline patch', kustomizing({ patches: [{ patch: configMap('a', 'new') }] }), undefined],
  [
    "a transformer's inline patch",
    kustomizing({ transformers: ['t.yaml'] }, { 'c/t.yaml': transformer({ patch: PATCH }) }),
    undefined,
    `c/t.yaml:1: in line 7 of an inline patch, ${REPEATED} 5`,
  ],
  [
    "a transformer's patch file",
    kustomizing({ transformers: ['t.yaml'] }, { 'c/t.yaml': transformer({ path: 'p.yaml' }), 'c/p.yaml': PATCH }),
    undefined,
    `c/p.yaml:7: ${REPEATED} 5`,
  ],
  ...['generators', 'transformers'].map((list) => [
    `an empty file among the ${list}`,
    kustomizing({ [list]: ['t.yaml'] }, { 'c/t.yaml': '' }),
    undefined,
    'c/t.yaml:1: this file is empty',
  ]),
  [
    'values.yml in helmCharts',
    inflating({ 'c/charts/c/values.yml': 'a: 1', 'c/v.yaml': '{}' }, { valuesFile: 'v.yaml' }),
    undefined,
    `c/charts/c/values.yml${NOT_READ}`,
  ],
  [
    'values.yml as the valuesFile',
    inflating({ 'c/charts/c/values.yml': 'a: 1' }, { valuesFile: 'charts/c/values.yml' }),
    undefined,
  ],
  ["an error in a generator's file", generatingFrom('ca.pem', NOT_FOUND), undefined, `c/ca.pem${ERROR}`],
  ['a web page as JSON', generatingFrom('a.json', '<html></html>'), undefined, `c/a.json${ERROR}`],
  ['a web page that is meant', generatingFrom('mail.tpl', '<html></html>'), undefined],
  ['an error page that is meant', generatingFrom('404.txt', NOT_FOUND), undefined],
  ['a size', generatingFrom('limit', '512 MB'), undefined],
]);

const DROPPED = 'this cannot be read as YAML, so what follows may be dropped';
const SECOND = 'a second document starts here, and only the first is read';
const OUTDENTED = '# image:\n  tag: x\na: two\n';
const add = (key) => `- {op: add, path: /data/${key}, value: x}\n`;
const patching = (text) => kustomizing({ patches: [{ path: 'p.yaml', target: { name: 'a' } }] }, { 'c/p.yaml': text });
const listing = (text) => kustomizing({}, { 'c/a.yaml': text });
const asJson = (name) => `${JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } })}\n`;
const inUtf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

warnsOf([
  ['an outdented value', { 'c/p.yaml': OUTDENTED }, WITH_FILE, `c/p.yaml:3: ${DROPPED}`],
  ['a value below {}', { 'c/p.yaml': '{}\na: two' }, WITH_FILE, `c/p.yaml:2: ${DROPPED}`],
  [
    'a conflict that helm never reaches',
    { 'c/p.yaml': `  a: x\n${CONFLICT.slice(4)}` },
    WITH_FILE,
    'c/p.yaml:2: a merge',
  ],
  ['an outdented default', { 'c/values.yaml': OUTDENTED }, {}, `c/values.yaml:3: ${DROPPED}`],
  ['a default below ...', { 'c/values.yaml': 'a: 1\n...\nb: 2' }, {}, `c/values.yaml:2: ${DROPPED}`],
  ['defaults that are all indented', { 'c/values.yaml': '  a: 1\n  a: 2' }, {}],
  ['an outdented line in helm.values', {}, { values: OUTDENTED }, 'argo/web.yaml'],
  ['an outdented operation', patching(`  ${add('b')}${add('c')}`), undefined, `c/p.yaml:2: ${DROPPED}`],
  ['a JSON patch in two documents', patching(`${add('b')}---\n${add('c')}`), undefined, `c/p.yaml:3: ${SECOND}`],
  ['a JSON patch between markers, with CRLF', patching(`---\n${add('b')}---\n`.replaceAll('\n', '\r\n')), undefined],
  ['JSON objects in a row', listing(asJson('a') + asJson('b')), undefined, `c/a.yaml:2: ${SECOND}`],
  ['JSON objects with --- between them', listing(`${asJson('a')}---\n${asJson('b')}`), undefined],
  [
    'an object below an indented one',
    listing(`${configMap('a')}---\n${configMap('b').replace(/^(?=.)/gm, '  ')}${configMap('c')}`),
    undefined,
    `c/a.yaml:14: ${DROPPED}`,
  ],
  ['an object in UTF-16', listing(inUtf16(configMap('a'))), undefined],
]);

test("a forgotten dash in an Application's patch", async () => {
  const patch = '- op: add\n  path: /data/a\n  value: a\n  path: /data/b\n';
  const kustomize = { patches: [{ target: { name: 'a' }, patch }] };
  const repo = repositoryWith({ ...kustomizing({}), 'argo/web.yaml': application('web', { path: 'c', kustomize }) });
  assert.match(
    await remarksOf(repo, 'apps', 'validate', '--offline'),
    /^warning argo\/web.yaml:\d+: in line 4 of an inline patch, the key path is already set on line 2$/,
  );
});

test('a chart that pastes overrides below defaults in helm.values may repeat a key', async () => {
  const template = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: shop}
  source:
    repoURL: ${URL}
    path: c
    helm:
      values: |
        a: 1
        {{- toYaml .Values | nindent 8 }}
`;
  const files = {
    'keelson.repo.yaml': { version: 1, instances: { prod: { roots: [{ path: 'apps' }] } } },
    'apps/Chart.yaml': CHART,
    'apps/values.yaml': 'a: 2',
    'apps/templates/web.yaml': template,
    'c/Chart.yaml': CHART,
    'c/templates/a.yaml': configMap('a'),
  };
  assert.is(await remarksOf(branchOf(files), 'apps', 'validate', '--offline'), '');
});

test("an error as a template's defaults", async () => {
  const repo = branchOf({
    'keelson.yaml': { version: 1, namespace: 'shop', components: { web: { template: './t' } } },
    't/a.yaml.hbs': configMap('a'),
    't/values.yaml': NOT_FOUND,
  });
  assert.is(await remarksOf(repo, 'validate'), `warning t/values.yaml${ERROR}`);
});

const appWith = (component, files) =>
  branchOf({
    'keelson.yaml': {
      version: 1,
      namespace: 'shop',
      components: { m: { manifests: ['m.yaml'] }, web: { helm: { chart: './c' }, ...component } },
    },
    'm.yaml': configMap('m'),
    'c/Chart.yaml': CHART,
    ...files,
  });
const TEMPLATE = { 'c/templates/a.yaml': configMap('a') };

for (const [name, component, files, expected] of [
  [
    'an error behind $yaml',
    { values: { $yaml: 'p.yaml' } },
    { ...TEMPLATE, 'p.yaml': NOT_FOUND },
    /^warning p.yaml:1: this file holds an error message$/,
  ],
  ['a word behind $yaml', { values: { a: { $yaml: 'p.yaml' } } }, { ...TEMPLATE, 'p.yaml': 'stable' }, /^$/],
  [
    'a pointer behind $file',
    { values: { a: { $file: 'a.bin' } } },
    { ...TEMPLATE, 'a.bin': POINTER },
    /^warning a.bin:1: this file is a Git LFS pointer.*$/,
  ],
  ['a page behind $file', { values: { a: { $file: 'index' } } }, { ...TEMPLATE, index: '<html></html>' }, /^$/],
]) {
  test(name, async () => assert.match(await remarksOf(appWith(component, files), 'validate'), expected));
}

test.run();
