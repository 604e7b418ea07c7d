import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { render, validate } from '../../src/index.ts';
import { kustomizeSource } from '../../src/sources/kustomize/kustomize.ts';
import { dependenciesOf } from '../../src/workspace/dependencies.ts';
import { errorsOf } from '../support/apps.js';
import { suiteNeeding } from '../support/binaries.js';
import { scratch, text } from '../support/scratch.js';
import { AT, toolContext, treeOf, withTool } from '../support/tools.js';

const test = suiteNeeding('kustomize', 'kustomize');
const kustomize = (options) => withTool('kustomize', options);
const renderKustomize = ({ edits, ...folder }, context) => kustomizeSource(folder, AT, { edits }).render(context);

const DEPLOYMENT = text`
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "web:1"}]}
`;
const overlay = (kustomization, files) => ({
  'keelson.yaml': 'version: 1\ncomponents:\n  web:\n    kustomize: ./overlay\n',
  'base/kustomization.yaml': 'resources: [web.yaml]',
  'base/web.yaml': DEPLOYMENT,
  'overlay/kustomization.yaml': kustomization,
  ...files,
});
const plugin = (kind, rest) => `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: p}\n${rest}\n`;

const FULL = overlay(
  text`
    resources: [../base]
    patches: [{path: replicas.yaml}]
    transformers: [../shared]
    configMapGenerator: [{name: settings, files: [logo=icon@2x.txt], envs: [a.env]}]
  `,
  {
    'overlay/replicas.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}',
    'overlay/icon@2x.txt': 'icon',
    'overlay/a.env': 'A=b',
    'overlay/paused.yaml': '- {op: add, path: /spec/paused, value: true}',
    'shared/kustomization.yaml': 'resources: [pause.yaml]',
    'shared/pause.yaml': plugin('PatchTransformer', 'path: paused.yaml\ntarget: {kind: Deployment}'),
  },
);

test('bases, patches, generators and built-in transformers are built', async () => {
  const { objects } = await render(kustomize({ cwd: scratch(FULL) }));
  const { ConfigMap, Deployment } = Object.fromEntries(objects.map((it) => [it.kind, it]));
  assert.equal([Deployment.spec.replicas, Deployment.spec.paused, ConfigMap.data], [2, true, { A: 'b', logo: 'icon' }]);
});

test('an app depends on exactly what the build reads, and those files are not validated alone', async () => {
  const dependencies = await dependenciesOf({ folder: { tree: treeOf(FULL), path: '.' }, name: 'app' });
  assert.equal(
    Object.keys(FULL).filter((file) => !dependencies.includes(file)),
    [],
  );
  assert.not(dependencies.includes('base/README.md'));
  assert.equal((await validate(kustomize({ cwd: scratch(FULL) }))).findings, []);
});

test("a linked base's paths start from where it really is", async () => {
  const cwd = scratch(overlay('resources: [link]', { 'deep/er/kustomization.yaml': 'resources: [../../base]' }));
  symlinkSync('../deep/er', join(cwd, 'overlay/link'));
  assert.is((await render(kustomize({ cwd }))).objects[0].kind, 'Deployment');
});

test("the runner makes Argo CD's edits, in a copy", async () => {
  const component =
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {from: component}';
  const tree = treeOf(overlay('resources: [../base]', { 'extra/kustomization.yaml': component }));
  const edits = {
    namePrefix: 'a-',
    nameSuffix: '-z',
    namespace: 'shop',
    images: ['web=registry.invalid/web:2'],
    replicas: [{ name: 'web', count: 4 }],
    commonLabels: { team: 'x' },
    labelWithoutSelector: true,
    commonAnnotations: { note: 'a:b c' },
    patches: [{ target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/paused, value: true}' }],
    components: ['../extra'],
  };
  const { manifests, findings } = await renderKustomize({ tree, path: 'overlay', edits }, toolContext('kustomize'));
  assert.equal(findings, []);
  const { metadata, spec } = manifests[0].value;
  const annotations = { from: 'component', note: 'a:b c' };
  assert.equal(metadata, { name: 'a-web-z', namespace: 'shop', labels: { team: 'x' }, annotations });
  assert.equal(
    [spec.replicas, spec.paused, spec.selector.matchLabels, spec.template.spec.containers[0].image],
    [4, true, { app: 'web' }, 'registry.invalid/web:2'],
  );
  assert.is(tree.read('overlay/kustomization.yaml').text, 'resources: [../base]');
  const escaping = await renderKustomize(
    { tree, path: 'overlay', edits: { components: ['../../x'] } },
    toolContext('kustomize'),
  );
  assert.equal([escaping.findings[0].file, escaping.findings[0].rule], ['application.yaml', 'path']);
});

// With no kustomize on PATH, a refusal that came too late would be another error.
const URL = 'https://files.invalid/a';
const REFUSALS = [
  [`resources: ["${URL}"]`, 'remote-source'],
  [`Resources: ["${URL}"]`, 'remote-source'],
  ['bases: ["git@git.invalid:a/b"]', 'remote-source'],
  [`patches: [{path: "${URL}"}]`, 'remote-source'],
  [`openapi: {path: "${URL}"}`, 'remote-source'],
  [`configMapGenerator: [{name: a, files: ["k=${URL}"]}]`, 'remote-source'],
  ['components: [../../x]', 'path'],
  ['secretGenerator: [{name: a, envs: [/x.env]}]', 'path'],
  ['resources: [missing.yaml]', 'path'],
  ['helmCharts: [{name: a}]', 'kustomize-plugin'],
  [`generators: [${JSON.stringify(plugin('HelmChartInflationGenerator', ''))}]`, 'kustomize-plugin'],
  [`transformers: [${JSON.stringify(plugin('PatchTransformer', `path: ${URL}`))}]`, 'remote-source'],
  [
    'transformers: [p.yaml]',
    'path',
    { 'overlay/p.yaml': plugin('ReplacementTransformer', 'replacements: [{path: ../../x}]') },
  ],
  ['generators: [p.yaml]', 'kustomize-plugin', { 'overlay/p.yaml': 'apiVersion: example.com/v1\nkind: MyGenerator' }],
  ['transformers: [p]', 'kustomize-plugin', { 'overlay/p/kustomization.yaml': 'patches: []' }],
  ['resources: [../base]', 'remote-source', { 'base/kustomization.yaml': `resources: ["${URL}"]` }],
];
for (const [kustomization, rule, files] of REFUSALS) {
  test(`refused beforehand: ${kustomization}`, async () => {
    const errors = await errorsOf(overlay(kustomization, files), { variables: {} });
    const file = Object.keys(files ?? {})[0] ?? 'overlay/kustomization.yaml';
    assert.equal(
      errors.map((it) => it.replace(/:\d+:\d+ ([\w-]+):.*/, ' $1')),
      [`${file} ${rule}`],
    );
  });
}

test('errors and findings are at the component, with no secret or temporary path', async () => {
  const [secret] = await errorsOf(overlay('secretGenerator: [{name: a, literals: [hunter2-hunter2]}]'), kustomize());
  assert.match(secret, /^keelson.yaml:3:3 kustomize: kustomize failed: .*\(hidden\)/);
  assert.not.match(secret, 'hunter2');
  const [restricted] = await errorsOf(overlay('resources: [../base/web.yaml]'), kustomize());
  assert.match(restricted, "'base/web.yaml' is not in or below 'overlay'");
  const invalid = overlay('resources: [../base]', { 'base/web.yaml': `${DEPLOYMENT}  replicas: many\n` });
  assert.match((await errorsOf(invalid, kustomize()))[0], /^keelson.yaml:3:3 wrong-type/);
});

test('a kustomization takes no values', async () => {
  const [error] = await errorsOf(overlay('resources: [../base]'), kustomize({ set: ['web.a=b'] }));
  assert.match(error, 'web is a kustomization, which takes no values');
});

test.run();
