import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { application, branchOf, configMap, remarksOf, runIn } from '../support/review.js';
import { chartYaml } from '../support/tools.js';

const test = suiteNeeding('mistakes that helm and kustomize accept', 'helm', 'kustomize');

const chart = (files, helm = { valueFiles: ['prod.yaml'] }) => ({
  'argo/web.yaml': application('web', { path: 'c', helm }),
  'c/Chart.yaml': chartYaml('c'),
  'c/prod.yaml': '{}',
  'c/templates/a.yaml': configMap('a', '"{{ .Values.key }}"'),
  ...files,
});
const overlay = (files) => ({
  'argo/web.yaml': application('web', { path: 'k' }),
  'k/kustomization.yaml': 'resources: [a.yaml, b.yaml]\n',
  'k/a.yaml': configMap('a'),
  'k/b.yaml': configMap('b'),
  ...files,
});
const hook = (name) => configMap(`h\n  annotations: {helm.sh/hook: ${name}}`);
const withSubchart = (dependency, values) =>
  chart({
    'c/Chart.yaml': {
      apiVersion: 'v2',
      name: 'c',
      version: '1.0.0',
      dependencies: [{ name: 'db', version: '1.0.0', ...dependency }],
    },
    'c/charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
    'c/charts/db/values.yaml': 'auth: hunter22\n',
    'c/prod.yaml': values,
  });
const unusedVars = (name, more = '') =>
  overlay({
    'k/kustomization.yaml': `resources: [a.yaml]\nvars: [{name: ${name}, objref: {apiVersion: v1, kind: ConfigMap, name: a}}]\n${more}`,
  });
const reading = (files, action = '.Files.Get "files/a.conf"') =>
  chart({ 'c/templates/a.yaml': configMap('a', `"{{${action}}}"`), ...files });
const replacing = (field) =>
  overlay({
    'k/kustomization.yaml': 'resources: [a.yaml, b.yaml]\nreplacements: [{path: r.yaml}]\n',
    'k/r.yaml': `- source: {name: a, fieldPath: apiVersion}\n  targets:\n    - select: {name: b}\n      ${field}: [data.key]\n`,
  });
const NBSP = 'image:\n  name: a\n\u00a0\u00a0tag: b\n';

for (const [what, files, expected] of [
  ['non-breaking spaces in values', chart({ 'c/prod.yaml': NBSP }), /^warning c\/prod.yaml:3: .*non-breaking space$/],
  ['the same in inline values', chart({}, { values: NBSP }), /^warning .*line 3 of helm.values.*non-breaking space$/],
  ['one within a value', chart({ 'c/prod.yaml': 'key: a\u00a0b\n' }), /^$/],
  ['an error page as values', chart({ 'c/prod.yaml': '404: Not Found' }), /^warning c\/prod.yaml:1: .*error message$/],
  ['values that start with the key error', chart({ 'c/prod.yaml': 'error: try again\nkey: a\n' }), /^$/],
  [
    "a tag in a chart's defaults",
    chart({ 'c/values.yaml': 'key: !hunter22\n' }),
    /^warning c\/values.yaml:1: .*YAML tag/,
  ],
  ['empty defaults', chart({ 'c/values.yaml': '' }), /^$/],
  [
    'a misspelt hook',
    chart({ 'c/templates/h.yaml': hook('pre-instal') }),
    /^warning c\/templates\/h.yaml:5: .*"pre-instal"$/,
  ],
  ["Helm 2's hook for CRDs", chart({ 'c/templates/h.yaml': hook('crd-install') }), /^$/],
  [
    'a repeated key in Chart.yaml',
    chart({ 'c/Chart.yaml': `${chartYaml('c')}\nappVersion: a\nappVersion: b\n` }),
    /^warning c\/Chart.yaml:\d: the key appVersion is already set/,
  ],
  [
    'a tag in it',
    chart({ 'c/Chart.yaml': `${chartYaml('c')}\nappVersion: !hunter22 a\n` }),
    /^warning c\/Chart.yaml:\d: .*YAML tag/,
  ],
  [
    'an error page as requirements',
    chart({ 'c/requirements.yaml': '404: Not Found' }),
    /^warning c\/requirements.yaml:1: .*error message$/,
  ],
  ['no requirements', chart({ 'c/requirements.yaml': 'dependencies: []\n' }), /^$/],
  [
    'a quoted false as a condition',
    withSubchart({ condition: 'db.enabled' }, 'db: {enabled: "false"}'),
    /^warning argo\/web.yaml:\d+: helm warns: .*non-bool value.*$/,
  ],
  [
    "a password in helm's warning",
    withSubchart({ 'import-values': [{ child: 'hunter22', parent: 'a' }] }, 'password: hunter22'),
    /helm warns: .*ImportValues missing table.*\(hidden\)/,
  ],
  ['a map in place of a default', withSubchart({}, 'db: {auth: {a: b}}'), /^$/],
  ['a deprecated chart', chart({ 'c/Chart.yaml': `${chartYaml('c')}\ndeprecated: true\n` }), /^$/],
  ['an unused var', unusedVars('NAME'), /^warning argo\/web.yaml:\d+: kustomize warns: well-defined vars .*: NAME$/],
  [
    "a generator's secret in kustomize's warning",
    unusedVars('hunter22', 'secretGenerator: [{name: s, literals: [a=hunter22]}]'),
    /never replaced: \(hidden\)$/,
  ],
  [
    'a misspelt file',
    reading({ 'c/files/a.cnof': 'a' }),
    /^warning c\/templates\/a.yaml:6: helm finds no files\/a.conf/,
  ],
  ['an ignored file', reading({ 'c/files/a.conf': 'a', 'c/.helmignore': '*.conf' }), /helm finds no files\/a.conf/],
  ['a file that a user may add', reading({ 'c/files/b.conf': 'a' }), /^$/],
  ['a file in a comment', reading({ 'c/files/a.conf': 'a' }, '/* .Files.Get "files/a.conf" */'), /^$/],
  [
    'a byte-order mark below a header',
    chart({ 'c/prod.yaml': '# a\n\ufeffkey: a\n' }),
    /^warning c\/prod.yaml:2: .*U\+FEFF/,
  ],
  ['one below a key', chart({ 'c/prod.yaml': 'a: b\n\ufeffkey: a\n' }), /^warning c\/prod.yaml:2: .*U\+FEFF/],
  ['one at the top', chart({ 'c/prod.yaml': '\ufeffkey: a\n' }), /^$/],
  [
    'a space of no width in a key',
    chart({ 'c/values.yaml': 'a:\n- k\u200bey: a\n' }),
    /^warning c\/values.yaml:2: .*U\+200B/,
  ],
  [
    'the same in a value',
    chart({ 'c/prod.yaml': 'key: |\n  a\u200b: b\n', 'c/templates/a.yaml': configMap('a') }),
    /^$/,
  ],
  ['a misspelt field of a replacement', replacing('fieldPath'), /^warning k\/r.yaml:4: .*ignores the field fieldPath$/],
  ['a sound replacement', replacing('fieldPaths'), /^$/],
  ['a tag in a resource', overlay({ 'k/b.yaml': configMap('b', '!hunter22') }), /^warning k\/b.yaml:6: .*YAML tag/],
  ['a resource cut to its ---', overlay({ 'k/b.yaml': '---\n' }), /^warning k\/b.yaml:1: this file holds no object$/],
  ['a resource of comments', overlay({ 'k/b.yaml': '---\n# kind: Job\n' }), /^$/],
  [
    "a kustomization's second document",
    overlay({ 'k/kustomization.yaml': 'resources: [a.yaml]\n---\nnamePrefix: hunter22\n' }),
    /^warning k\/kustomization.yaml:3: a second document/,
  ],
  ['a --- at each end of one', overlay({ 'k/kustomization.yaml': '---\nresources: [a.yaml]\n---\n' }), /^$/],
]) {
  test(`${what}, with and without a cached render`, async () => {
    const repo = branchOf(files);
    assert.match(await remarksOf(repo, 'apps', 'validate'), expected);
    assert.match(await remarksOf(repo, 'apps', 'validate'), expected);
    assert.not.match((await runIn(repo, 'apps', 'validate')).stdout, 'hunter22');
  });
}

for (const [valueFiles, winner] of [
  [['v/a.yaml', 'v/b.yaml', 'v/a.yaml'], 'b'],
  [['v/*.yaml', 'v/a.yaml'], 'a'],
  [['v/b.yaml', 'v/*.yaml'], 'a'],
]) {
  test(`of the value files ${valueFiles.join(', ')}, ${winner} wins, as in Argo CD`, async () => {
    const repo = branchOf(chart({ 'c/v/a.yaml': 'key: a', 'c/v/b.yaml': 'key: b' }, { valueFiles }));
    assert.is((await runIn(repo, 'apps', 'render', 'web')).report.items[0].data.key, winner);
  });
}

test.run();
