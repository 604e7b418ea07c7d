// A `writeOnly` value that is no longer rendered is still live.
import { delimiter, dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { binary } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { leakIn, MARK } from '../support/secrets.js';

const test = clusterSuite('old writeOnly values');

const HEAD = `apiVersion: v1
kind: KIND
metadata:
  name: NAME
  annotations: {argocd.argoproj.io/tracking-id: "NAME:/KIND:default/NAME"}
`;
const configMap = (data) => `${HEAD.replaceAll('KIND', 'ConfigMap')}data:\n  other: kept\n${data}\n`;
const pod = (env) => `${HEAD.replaceAll('KIND', 'PodTemplate')}template:
  spec:
    containers:
      - name: a
        image: a
        env:
          - {name: OTHER, value: kept}
${env.replace(/^/gm, ' '.repeat(10))}
`;
const marked = { type: 'string', writeOnly: true };
const schema = { properties: { seed: marked, extra: { type: 'object', additionalProperties: marked } } };

const template = (text) => ({
  source: { template: './own' },
  files: { 'own/values.schema.yaml': JSON.stringify(schema), 'own/a.yaml.hbs': text },
});
const chart = (text) => ({
  source: { helm: { chart: './own' } },
  files: {
    'own/Chart.yaml': 'apiVersion: v2\nname: own\nversion: 1.0.0\n',
    'own/values.schema.json': schema,
    'own/templates/a.yaml': text,
  },
});

const inText = (line) => chart(configMap(`  conf: |\n    first\n{{- if .Values.seed }}\n    ${line}\n{{- end }}`));
const FROM_SECRET = 'valueFrom: {secretKeyRef: {name: db, key: entry}}';

const set = { values: { seed: MARK } };
const entries = [{ values: { extra: { A: 'stays', B: MARK } } }, { values: { extra: { A: 'stays' } } }];
const disabled = [set, { ...set, enabled: false }];
const CASES = {
  'disabled-template': [template(configMap('  product: {{values.seed}}')), ...disabled],
  'disabled-chart': [chart(configMap('  product: {{ .Values.seed }}')), ...disabled],
  'dotted-key': [template(configMap('  product.lic: {{values.seed}}')), set, { values: { seed: '' } }],
  'map-entry': [template(configMap('  {{#each values.extra}}\n  {{@key}}: {{this}}\n  {{/each}}')), ...entries],
  variable: [template(pod('{{#each values.extra}}\n- name: {{@key}}\n  value: {{this}}\n{{/each}}')), ...entries],
  'chart-key': [chart(configMap('  product: {{ .Values.seed | quote }}')), set, { values: { seed: '' } }],
  'chart-with': [chart(pod('{{- with .Values.seed }}\n- name: PRODUCT\n  value: {{ . }}\n{{- end }}')), set, {}],
  'other-branch': [
    chart(
      pod(
        `- name: PRODUCT\n{{- if not .Values.seed }}\n  ${FROM_SECRET}\n{{- else }}\n  value: {{ .Values.seed }}\n{{- end }}`,
      ),
    ),
    set,
    {},
  ],
  'inline-branch': [
    chart(configMap('  product: {{ if not .Values.seed }}none{{ else }}{{ .Values.seed }}{{ end }}')),
    set,
    {},
  ],
  comment: [
    template(pod('{{#if values.seed}}\n- name: PRODUCT # for the agent\n  value: {{values.seed}}\n{{/if}}')),
    set,
    {},
  ],
  'name-last': [template(pod('{{#if values.seed}}\n- value: {{values.seed}}\n  name: PRODUCT\n{{/if}}')), set, {}],
  'digit-first': [template(configMap('  2fa: {{values.seed}}')), set, { values: { seed: '' } }],
  printf: [inText('{{ printf "--auth=%s" .Values.seed }}'), set, {}],
  'short-flag': [inText('mysql -p{{ .Values.seed }}'), set, {}],
  element: [inText('<product>{{ .Values.seed }}</product>'), set, {}],
  'kept-lines': [
    template(configMap('  users: {{values.seed}}')),
    { values: { seed: `${MARK}\nb:two\n` } },
    { values: { seed: `${MARK}\nb:two\nc:three\n` } },
  ],
  'kept-flag': [
    template(pod('').replace('env:', 'args: [--auth, {{default values.seed "$(AUTH)"}}]\n        env:')),
    set,
    {},
  ],
  'moved-argument': [
    chart(
      pod('').replace(
        'env:',
        'args: {{ append .Values.first (print "--a=" (get .Values "seed")) | sortAlpha | toJson }}\n        env:',
      ),
    ),
    { values: { seed: MARK, first: ['--b'] } },
    { values: { seed: 'another-one', first: ['--A'] } },
  ],
  base64: [chart(configMap('  conf: {{ toJson .Values | b64enc }}')), set, {}],
  merged: [template(configMap('  <<: {{values.extra}}')), ...entries],
  'to-yaml': [chart(configMap('{{- toYaml .Values.extra | nindent 2 }}')), ...entries],
  'chart-range': [
    chart(configMap('  {{- range $k, $v := .Values.extra }}\n  {{ $k }}: {{ $v }}\n  {{- end }}')),
    ...entries,
  ],
};

function appFiles(name, { source, files }, settings) {
  const components = { web: { ...source, ...settings }, rest: { manifests: ['rest.json'] } };
  return {
    ...Object.fromEntries(
      Object.entries(files).map(([path, it]) => [path, typeof it === 'string' ? it.replaceAll('NAME', name) : it]),
    ),
    'rest.json': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'rest' } },
    'keelson.yaml': { version: 1, name, namespace: 'default', components },
  };
}

function run(cwd, ...args) {
  const PATH = ['helm', 'git'].map((name) => dirname(binary(name))).join(delimiter);
  return keelson(args, { cwd, env: { PATH, HOME: cwd } });
}

for (const [name, [component, before, after]] of Object.entries(CASES)) {
  test(`diff and snapshot hide the old value: ${name}`, async ({ cluster }) => {
    const cwd = scratch(appFiles(name, component, before));
    const rendered = await run(cwd, 'render');
    assert.ok(leakIn(rendered.stdout), rendered.stderr);
    cluster.kubectl(['apply', '-f', '-'], { input: rendered.stdout });
    writeFiles(cwd, appFiles(name, component, after));

    const diff = await run(cwd, 'diff', '-o', 'json', '--kubeconfig', cluster.kubeconfig);
    assert.match(diff.stdout, '(hidden)', diff.stdout + diff.stderr);
    const snapshot = await run(cwd, 'snapshot', '--kubeconfig', cluster.kubeconfig);
    assert.match(snapshot.stdout, `name: ${name}`, snapshot.stderr);
    assert.is(leakIn(diff.stdout + snapshot.stdout), undefined);
  });
}

test('a copy of the Secret in a pruned custom resource is hidden, also after a server-side apply', async ({
  cluster,
}) => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const spec = {
    group: 'a.test',
    scope: 'Namespaced',
    names: { kind: 'Box', plural: 'boxes' },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'boxes.a.test' },
    spec,
  };
  await cluster.installCrds([join(scratch({ 'crd.json': crd }), 'crd.json')]);
  const annotations = { 'argocd.argoproj.io/tracking-id': 'box:a.test/Box:default/a' };
  const box = {
    apiVersion: 'a.test/v1',
    kind: 'Box',
    metadata: { name: 'a', annotations },
    spec: { kind: 'Secret', stringData: { a: MARK } },
  };
  const copy = (data) => configMap(data).replaceAll('NAME', 'box');
  const flags = ['--server-side', '--field-manager', 'argocd-controller', '-f', '-'];
  for (const input of [JSON.stringify(box), copy(`  copy: ${MARK}`)]) cluster.kubectl(['apply', ...flags], { input });

  const cwd = scratch({ 'a.yaml': copy('') });
  const { stdout } = await run(
    cwd,
    'diff',
    'a.yaml',
    '--app',
    'box',
    '--server-side',
    '--kubeconfig',
    cluster.kubeconfig,
  );
  assert.match(stdout, /data.copy\s+- \(hidden\)/);
  assert.is(leakIn(stdout), undefined);
});

test("a disabled component's secret cannot be set in an Application, and its files may be missing", async () => {
  const cwd = scratch(appFiles('web', CASES['disabled-template'][0], { enabled: false }));
  const flags = ['--repo', 'https://git.example.com/a', '--set', `web.seed=${MARK}`];
  assert.match((await run(cwd, 'argocd', 'application', ...flags)).stderr, 'web.seed is a secret');
  for (const source of [{ template: './gone' }, { template: 'https://a.example.com' }, { helm: { chart: './gone' } }]) {
    const { code, stderr } = await run(scratch(appFiles('web', { source, files: {} }, { enabled: false })), 'render');
    assert.equal([code, stderr], [0, '']);
  }
});

test('test does not print the secret that it expects of an absent field', async () => {
  const text = configMap('  {{#if values.seed}}\n  product: {{values.seed}}\n  {{/if}}');
  const cases = [{ name: 'a', expect: [{ object: 'ConfigMap/web', field: 'data.product', equals: MARK }] }];
  const cwd = scratch({ ...appFiles('web', template(text), {}), 'tests/a.test.yaml': JSON.stringify(cases) });
  const { stdout } = await run(cwd, 'test');
  assert.match(stdout, '(hidden)');
  assert.is(leakIn(stdout), undefined);
});

test.run();
