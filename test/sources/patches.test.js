import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render, validate } from '../../src/index.ts';
import { errorsOf } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { scratch, text } from '../support/scratch.js';

const WEB = text`
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, labels: {tier: front}, finalizers: [a.io/a]}
  spec:
    replicas: 1
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers:
          - {name: app, image: "app:1", args: [a, b]}
          - {name: proxy, image: "proxy:1"}
`;
const OTHERS = text`
  {apiVersion: example.com/v1, kind: Echo, metadata: {name: a, labels: {tier: x}}, spec: {list: [{name: a}], keep: 1}}
  ---
  {apiVersion: example.org/v2, kind: Echo, metadata: {name: b, namespace: other}}
  ---
  {apiVersion: v1, kind: Secret, metadata: {name: s}}
`;
/** The first patch is on line 7. */
const app = (...patches) => ({
  'web.yaml': WEB,
  'others.yaml': OTHERS,
  'keelson.yaml': `version: 1\nnamespace: shop\ncomponents:\n  web:\n    manifests: [web.yaml, others.yaml]\n    patches:\n${patches.map((it) => `      - ${it}\n`).join('')}`,
});
const toWeb = (patch) =>
  `{target: {kind: Deployment}, patch: ${typeof patch === 'string' ? patch : JSON.stringify(patch)} }`;
const objectsOf = async (files, options) =>
  (await render({ cwd: scratch(files), validate: false, ...options })).objects;
const containers = (...items) => ({ spec: { template: { spec: { containers: items } } } });
const FIRST = '/spec/template/spec/containers/0';

const asKubectl = suiteNeeding('patches agree with kubectl patch', 'kubectl');
for (const patch of [
  { spec: { replicas: null }, metadata: { finalizers: ['a.io/b'] } },
  containers({ name: 'proxy', image: 'proxy:2' }, { name: 'new', image: 'new:1' }),
  containers({ name: 'app', args: ['c'] }, { name: 'proxy', $patch: 'delete' }),
  containers({ name: 'only', image: 'only:1' }, { $patch: 'replace' }),
  { metadata: { labels: { $patch: 'replace', a: 'b' }, '$deleteFromPrimitiveList/finalizers': ['a.io/a'] } },
  [
    { op: 'test', path: '/spec/replicas', value: 1 },
    { op: 'add', path: `${FIRST}/args/-`, value: 'z' },
    { op: 'add', path: `${FIRST}/args/0`, value: 'first' },
    { op: 'add', path: '/metadata/labels/a.io~1b', value: 'c' },
    { op: 'move', from: `${FIRST}/args/1`, path: `${FIRST}/args/3` },
    { op: 'copy', from: '/metadata/labels', path: '/metadata/annotations' },
    { op: 'replace', path: `${FIRST}/image`, value: 'app:2' },
    { op: 'remove', path: '/spec/template/spec/containers/1' },
  ],
]) {
  asKubectl(JSON.stringify(patch).slice(0, 100), async () => {
    const type = Array.isArray(patch) ? 'json' : 'strategic';
    const args = ['patch', '--local', '-f', 'web.yaml', '-o', 'json', '--type', type, '-p', JSON.stringify(patch)];
    const cwd = scratch({ 'web.yaml': WEB });
    const expected = JSON.parse(execFileSync(binary('kubectl'), args, { cwd, env: { HOME: cwd } }).toString());
    expected.metadata.namespace = 'shop';
    assert.equal((await objectsOf(app(toWeb(patch))))[0], expected);
  });
}
asKubectl.run();

test("a custom resource's lists are replaced, and an environment's nulls survive", async () => {
  const files = app(toWeb({}));
  files['keelson.yaml'] +=
    'environments:\n  east: {components: {web: {patches: [{target: {kind: Echo, name: a}, patch: {spec: {list: [{name: b}], keep: null}}}]}}}';
  assert.equal((await objectsOf(files, { env: 'east' }))[1].spec, { list: [{ name: 'b' }] });
});

for (const [target, left] of [
  ['', []],
  ['name: a', ['b']],
  ['namespace: shop', ['b']],
  ['group: example.org', ['a']],
  ['apiVersion: example.com/v1', ['b']],
  ['labelSelector: "tier in (x, y),tier!=z"', ['b']],
  ['labelSelector: "!tier"', ['a']],
]) {
  test(`a target of kind Echo, ${target}`, async () => {
    const objects = await objectsOf(app(`{target: {kind: Echo, ${target}}, patch: {$patch: delete}}`));
    assert.equal(
      objects.filter(({ kind }) => kind === 'Echo').map(({ metadata }) => metadata.name),
      left,
    );
  });
}

for (const [patch, expected] of [
  ['{target: {kind: Deploymnet}, patch: {}}', 'matches no object of web (did you mean Deployment?)'],
  ['{target: {kind: Echo, name: c}, patch: {}}', '(it has Echo a, Echo other/b)'],
  ['{target: {kind: Echo, labelSelector: "a b"}, patch: {}}', 'not a label selector'],
  ['{target: {kind: Echo}}', 'patch'],
  [toWeb('[{op: remove, path: /spec/replica}]'), 'Deployment web has no /spec/replica (did you mean replicas?)'],
  [toWeb('[{op: add, path: /a/b, value: 1}]'), 'has no map or list at /a'],
  [toWeb(`[{op: add, path: ${FIRST}/args/3, value: x}]`), 'is a list of 2, with no position 3'],
  [toWeb('[{op: add, path: /a}]'), 'has no value'],
  [toWeb('[{op: set, path: /a}]'), 'op must be one of'],
  [toWeb('[{op: remove, path: spec}]'), 'not a JSON Pointer'],
  [toWeb('[{op: move, from: /spec, path: /spec/a}]'), 'cannot move into itself'],
  [toWeb('[{op: test, path: /spec/replicas, value: 2}]'), 'the test fails'],
  [toWeb(containers({ image: 'a' })), 'merges by name, which the item lacks'],
  [toWeb({ spec: { $patch: 'remove' } }), '$patch must be replace or delete'],
  [toWeb({ kind: null }), 'breaks Deployment web: the object has no kind'],
  [toWeb('{a: {$live: {kind: ConfigMap, name: m, key: k}}}'), 'keelson.lock has no'],
]) {
  test(`an error at its line: ${expected}`, async () => {
    const errors = await errorsOf(app(patch));
    assert.equal(
      errors.map((it) => it.split(':', 2).join(':')),
      ['keelson.yaml:7'],
    );
    assert.match(errors[0], expected);
  });
}

test('what a patch wrote points into the app file, and the rest where it was', async () => {
  const files = app(
    toWeb(containers({ name: 'new', image: 'a' }, { name: 'proxy', tty: 'x' })),
    toWeb('[{op: replace, path: /spec/replicas, value: many}]'),
  );
  files['web.yaml'] = WEB.replace('"proxy:1"', '"proxy:1", stdin: 3');
  const { findings } = await validate({ cwd: scratch(files) });
  assert.equal(findings.map((it) => `${it.field.split('.').at(-1)} ${it.file}:${it.line}`).sort(), [
    'replicas keelson.yaml:8',
    'stdin web.yaml:12',
    'tty keelson.yaml:7',
  ]);
});

test("a Secret's patch is never quoted", async () => {
  const { findings } = await validate({
    cwd: scratch(
      app(
        '{target: {kind: Secret, name: x}, patch: {stringData: {a: hunter2}}}',
        '{target: {kind: Secret}, patch: [{op: add, path: /stringData/a, value: hunter3}]}',
        '{target: {kind: Secret}, patch: {data: {a: hunter4!}}}',
      ),
    ),
  });
  assert.equal(
    findings.map(({ line }) => line),
    [7, 8, 9],
  );
  assert.not.match(JSON.stringify(findings), 'hunter');
});

test.run();
