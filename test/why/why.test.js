import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { why } from '../../src/index.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { keelson } from '../support/cli.js';
import { scratch, text } from '../support/scratch.js';
import { shop } from '../support/shop.js';

const CONTAINER = 'spec.template.spec.containers[name=web]';

const brief = (steps) => steps.map(({ by, file, line, value }) => `${by} ${file}:${line} ${JSON.stringify(value)}`);

async function ask(cwd, field, options) {
  const { writes, values, candidates } = await why({ cwd, env: 'prod', object: 'Deployment', field, ...options });
  return {
    writes: brief(writes),
    ...Object.fromEntries(values.map(({ name, settings }) => [name, brief(settings)])),
    ...(candidates.length > 0 && { candidates: brief(candidates) }),
  };
}

const patched = (...patches) =>
  shop({
    'keelson.yaml': (it) =>
      `${it}        patches:\n${patches.map((patch) => `          - {target: {kind: Deployment}, patch: ${patch}}\n`).join('')}`,
  });

test('a replaced list shows no old secret in the place of another item', async () => {
  const values = (...env) => ({ it: { values: { env } } });
  const [seed, level] = [(value) => ({ name: 'SEED', value }), { name: 'LEVEL', value: 'debug' }];
  const cwd = scratch({
    'keelson.yaml': {
      version: 1,
      components: { it: { template: './t', ...values(seed('old-seed')).it } },
      environments: { prod: { components: values(level, seed('new-seed')) } },
    },
    't/values.schema.json': { type: 'object', properties: { env: { type: 'array' } } },
    't/a.yaml.hbs': [
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  first: {{values.env.[0].value}}',
      'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  second: {{values.env.[1].value}}\n',
    ].join('\n---\n'),
  });
  const { values: found } = await why({ cwd, env: 'prod', object: 'ConfigMap', field: 'data.first' });
  assert.equal(
    found[0].settings.map(({ value }) => value),
    ['(hidden)', 'debug'],
  );
});

test("it shows the template's line, and every place that set the value", async () => {
  const cwd = shop({ 'more.yaml': 'web:\n  replicas: 6\n' });
  const flags = ['--env', 'prod', '--values', 'more.yaml', '--set', 'web.replicas=7', '--set', 'web.tag=2'];
  const { code, stdout } = await keelson(['why', '.', 'Deployment/web', 'spec.replicas', ...flags], { cwd });
  assert.is(code, 0);
  assert.is(
    stdout,
    text`
      Deployment shop/web, spec.replicas
        7

      written by
        template  web/web.yaml.hbs:10  replicas: {{values.replicas}}

      from values.replicas
        default           web/values.yaml:1   2  (overridden)
        app               keelson.yaml:8      3  (overridden)
        environment prod  keelson.yaml:19     5  (overridden)
        --values          more.yaml:2         6  (overridden)
        --set             --set web.replicas  7
    `,
  );
});

test('it follows a value through let, helpers, text, merges and lists', async () => {
  const cwd = shop();
  assert.equal(await ask(cwd, `${CONTAINER}.image`), {
    writes: ['template web/web.yaml.hbs:17 "web:1"'],
    'values.image': ['default web/values.yaml:2 "web"'],
    'values.tag': ['default web/values.yaml:3 "1"'],
  });
  assert.equal(await ask(cwd, 'metadata.labels.team'), {
    writes: ['template web/web.yaml.hbs:7 "a"'],
    'values.labels.team': ['app keelson.yaml:9 "a"'],
  });
  assert.equal(await ask(cwd, `${CONTAINER}.args[0]`), {
    writes: ['template web/web.yaml.hbs:18 "--fast"'],
    'values.args[0]': ['default web/values.yaml:5 "--fast"'],
  });
  assert.equal(await ask(cwd, 'data.url', { object: 'ConfigMap shop/site' }), {
    writes: ['template web/web.yaml.hbs:26 "https://shop.example.com/"'],
    'values.host': ['default web/values.yaml:6 null', 'environment keelson.yaml:20 "shop.example.com"'],
  });
  assert.equal(await ask(cwd, 'metadata.labels.app'), { writes: ['template web/web.yaml.hbs:8 "web"'] });
  assert.equal(await ask(cwd, 'metadata.namespace'), { writes: ['app keelson.yaml:15 "shop"'] });
});

test('in a loop, it names the item', async () => {
  const loop = 'args:\n            {{#each values.args}}\n            - -{{this}}\n            {{/each}}';
  const cwd = shop({ 'web/web.yaml.hbs': (it) => it.replace('args: {{values.args}}', loop) });
  assert.equal(await ask(cwd, `${CONTAINER}.args[1]`, { set: ['web.args=[a,b]'] }), {
    writes: ['template web/web.yaml.hbs:20 "-b"'],
    'values.args[1]': ['--set --set web.args:1 "b"'],
  });
});

test('it explains a field that is left out, and refuses one that nothing writes', async () => {
  const cwd = shop();
  const { writes, 'values.replicas': settings } = await ask(cwd, 'spec.replicas', { set: ['web.replicas=null'] });
  assert.equal([writes, settings.at(-1)], [['template web/web.yaml.hbs:10 null'], '--set --set web.replicas:1 null']);
  const refusal = async (...args) => {
    const { code, stderr } = await keelson(['why', '.', ...args, '-e', 'prod'], { cwd });
    assert.is(code, 2);
    return stderr;
  };
  assert.match(await refusal('Deployment', 'spec.replicsa'), 'did you mean replicas?');
  assert.match(await refusal('Deployment/wbe', 'spec'), 'did you mean Deployment/web?');
});

test('a value that a helper only passes on keeps its own origin', async () => {
  const names =
    '{{let image=(text values.image ":1") other=(or values.password image) policy=(if values.host values.tag)}}';
  const cwd = shop({ 'web/_names.hbs': names, 'web/web.yaml.hbs': (it) => it.replace(/\{\{if .*/, '{{policy}}') });
  const read = async (field, env) => Object.keys(await ask(cwd, `${CONTAINER}.${field}`, { env })).slice(1);
  assert.equal(await read('image', 'prod'), ['values.image']);
  assert.equal(await read('imagePullPolicy', 'prod'), ['values.host', 'values.tag']);
  assert.equal(await read('imagePullPolicy', 'staging'), ['values.host']);
});

const CONDITIONAL = text`
  {{#unless values.password}}
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: flags}
  data:
    {{#if (gt values.replicas 3)}}
    size: large
    more: |
      depth: 1
    {{else}}
    spare.txt: none
    {{/if}}
    {{#each values.args}}
    {{#if (ne this "off")}}
    {{this}}: number {{@index}}
    same-{{this}}: always
    {{/if}}
    {{/each}}
  {{/unless}}
`;

test('it shows the conditions that let a field through, and the values behind them', async () => {
  const cwd = shop({ 'web/flags.yaml.hbs': CONDITIONAL });
  const { stdout } = await keelson(['why', '.', 'ConfigMap/flags', 'data.size', '-e', 'prod'], { cwd });
  assert.match(
    stdout,
    text`
      note: values.password is false at web/flags.yaml.hbs:1, so this branch is taken

      note: (gt values.replicas 3) is true at web/flags.yaml.hbs:6, so this branch is taken
    `,
  );
  const behind = async (field, env = 'prod') => {
    const { notes, values } = await why({ cwd, env, object: 'ConfigMap/flags', field, set: ['web.args=[a,"off",b]'] });
    return [
      ...notes.map((it) => it.replace(/.* is (\w+) at .*:(\d+),.*/, '$2 $1')),
      ...values.map((it) => it.name),
    ].join(', ');
  };
  assert.is(await behind('data.spare.txt', 'staging'), '1 false, 6 false, values.password, values.replicas');
  assert.is(await behind('metadata.name'), '1 false, values.password');
  assert.is(await behind('data.b'), '1 false, 14 true, values.password, values.args[2]');
  // Nothing tells which round of the loop wrote this text, so no item is named.
  assert.is(await behind('data.same-b'), '1 false, 14 true, values.password');
});

test('for what is not rendered, it names the condition that keeps it out', async () => {
  const cwd = shop({ 'web/flags.yaml.hbs': CONDITIONAL });
  const help = async (...args) => (await keelson(['why', '.', ...args, '-e', 'staging'], { cwd })).stderr;
  assert.match(await help('ConfigMap', 'data.size'), 'flags.yaml.hbs:7 has size, but (gt values.replicas 3) is false');
  assert.match(await help('Secret', 'type'), 'web.yaml.hbs:31 has Secret, but values.password is false');
  assert.match(await help('ConfigMap', 'data.depth'), 'no line writes it');
  assert.match(await help('Deployment', 'stringData'), 'no line writes it');
});

test('it lists the patches that set or remove a field, and passes over those that only move it', async () => {
  const cwd = patched(
    '{spec: {replicas: 8}}',
    '[{op: add, path: /spec/template/spec/containers/0, value: {name: proxy, image: proxy}}]',
    '[{op: replace, path: /spec/replicas, value: 9}, {op: remove, path: /metadata/labels/team}]',
  );
  const writes = async (field) => (await ask(cwd, field)).writes;
  assert.equal(await writes('spec.replicas'), [
    'template web/web.yaml.hbs:10 5',
    'patch keelson.yaml:22 8',
    'patch keelson.yaml:24 9',
  ]);
  assert.equal(await writes(`${CONTAINER}.image`), ['template web/web.yaml.hbs:17 "web:1"']);
  assert.equal(await writes('spec.template.spec.containers[0].image'), ['patch keelson.yaml:23 "proxy"']);
  assert.equal(await writes('metadata.labels.team'), ['template web/web.yaml.hbs:7 "a"', 'patch keelson.yaml:24 null']);
});

test('a plain manifest is its own answer', async () => {
  const cwd = scratch({ 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  "80": b\n' });
  const answer = await ask(cwd, 'data[80]', { path: 'a.yaml', object: 'configmap', env: undefined });
  assert.equal(answer, { writes: ['manifests a.yaml:5 "b"'] });
});

test('a secret that another overrides or removes stays hidden, though nothing marks it', async () => {
  const cwd = shop({
    'web/values.yaml': (it) => it.replace('password:', 'pin: first-one'),
    'web/web.yaml.hbs': (it) =>
      it
        .replace('{{#if values.password}}', '{{#if true}}')
        .replace('{{values.password}}', 'x{{default values.pin ""}}\n  pin: {{values.pin}}')
        .replace('app: web\n', 'app: web\n    sum: {{truncate (checksum (list values.pin)) 8}}\n'),
  });
  const questions = [
    ['Secret', 'stringData.password', 'abc'],
    ['Secret', 'stringData.pin', 'null'],
    ['Deployment', 'metadata.labels.sum', 'abc'],
  ];
  for (const [object, field, pin] of questions) {
    const answer = await ask(cwd, field, { object, set: [`web.pin=${pin}`] });
    assert.is(answer['values.pin'][0], 'default web/values.yaml:7 "(hidden)"');
    assert.not.match(JSON.stringify(answer), /abc|first-one/);
  }
});

test.run();

const tools = suiteNeeding('why, with tools', 'helm', 'kustomize');
const configMap = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n${data}\n`;
const withTool = (name) => ({
  object: 'ConfigMap',
  env: undefined,
  variables: { PATH: binary(name).replace(/[^/]*$/, '') },
});

tools("for a chart, it names the chart's file and the values that appear in the field", async () => {
  const cwd = scratch({
    'keelson.yaml': 'version: 1\nnamespace: a\ncomponents:\n  a:\n    helm: {chart: ./chart}\n    values: {tag: v2}\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'chart/values.yaml': 'image: web\ntag: v1\nother: we\n',
    'chart/templates/a.yaml': configMap('  image: {{ .Values.image }}:{{ .Values.tag }}'),
  });
  assert.equal(await ask(cwd, 'data.image', withTool('helm')), {
    writes: ['helm chart/templates/a.yaml:2 "web:v2"'],
    'values.image': ['default chart/values.yaml:1 "web"'],
    'values.tag': ['default chart/values.yaml:2 "v1"', 'app keelson.yaml:6 "v2"'],
  });
});

tools('for an overlay, it lists the files that have the field', async () => {
  const cwd = scratch({
    'keelson.yaml': 'version: 1\ncomponents:\n  a: {kustomize: ./overlay}\n',
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'base/a.yaml': configMap('  size: small'),
    'overlay/kustomization.yaml': 'resources: [../base]\nnamePrefix: x-\npatches: [{path: big.yaml}]\n',
    'overlay/big.yaml': configMap('  size: big'),
  });
  const { writes, candidates } = await ask(cwd, 'data.size', withTool('kustomize'));
  assert.equal(writes, ['kustomize keelson.yaml:3 "big"']);
  assert.equal(candidates.sort(), ['kustomize base/a.yaml:6 "small"', 'kustomize overlay/big.yaml:6 "big"']);
});

tools("a base Application's password stays hidden where an overlay replaces it", async () => {
  const application = (value) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'web' },
    spec: { source: { helm: { parameters: [{ name: 'db.password', value }] } } },
  });
  const cwd = scratch({
    'keelson.yaml': 'version: 1\ncomponents:\n  a: {kustomize: ./overlay}\n',
    'overlay/kustomization.yaml': 'resources: [a.json]\npatches: [{path: b.json}]\n',
    'overlay/a.json': application('Sword-fish1'),
    'overlay/b.json': application('<path:db>'),
  });
  const field = 'spec.source.helm.parameters[0].value';
  const { candidates } = await why({ ...withTool('kustomize'), cwd, object: 'Application', field });
  assert.equal(candidates.map(({ value }) => value).sort(), ['(hidden)', '<path:db>']);
});

tools.run();
