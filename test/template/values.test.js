import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { SourceText } from '../../src/files/source-text.ts';
import { errorAt } from '../../src/findings/finding.ts';
import { locate, sourced } from '../../src/yaml/sourced.ts';
import { text } from '../support/scratch.js';
import { fields, findings, HEAD, load, manifests, places } from '../support/template.js';

const CASES = [
  [
    'a value alone keeps its type',
    'a: {{values.a}}\nb: {{values.b}}',
    { a: '1', b: [{ c: null }] },
    { a: '1', b: [{ c: null }] },
  ],
  [
    'a large integer stays exact',
    'a: {{values.a}}\nb: {{9007199254740993}}',
    'a: 9007199254740993',
    { a: 9007199254740993n, b: 9007199254740993n },
  ],
  [
    'beside text it is a string',
    'a: {{values.a}}{{values.a}}\nb: "{{values.a}}"\nc: !!str {{values.a}}',
    { a: 1 },
    { a: '11', b: '1', c: '1' },
  ],
  ['a block scalar takes it whole', 'a: |\n  x {{values.a}}\n', { a: '1\n---\nb: 2' }, { a: 'x 1\n---\nb: 2\n' }],
  ['a key is a string', '{{values.a}}: 1\non: 2\n1.10: 3', { a: 5 }, { 5: 1, on: 2, '1.10': 3 }],
  ['written scalars follow kubectl', 'a: on\nb: 0644\nc: {{#if true}}1{{/if}}0', {}, { a: true, b: 420, c: 10 }],
  [
    'written keys win a merge, then later merges',
    'a:\n  x1: 0\n  <<: {{values.a}}\n  <<: {{values.b}}\n  <<: {{values.c}}',
    { a: { x1: 1, x2: 1, x3: 1 }, b: { x2: 2 } },
    { a: { x1: 0, x2: 2, x3: 1 } },
  ],
  [
    'anchors and merge lists are YAML’s',
    'a: &a {k: {{values.a}} }\nb: {<<: [*a, {k: 2, l: 2}]}',
    { a: 1 },
    { a: { k: 1 }, b: { k: 1, l: 2 } },
  ],
  ['unset is left out', 'a: {{values.a}}\nb: [1, {{values.a.b}}]\nc:\n  d:\n    - {{values.a}}', {}, { b: [1] }],
  [
    'a key that blocks leave empty is left out',
    'a: # why\n  {{#each values.a}}\n  - 1\n  {{/each}}\nb:\nc: {{#if false}}1{{/if}}',
    {},
    { b: null },
  ],
  [
    'written and passed empties stay',
    'a: {}\nb: {{values.b}}\nc: {d: {{values.d}} }\ne: {{values.e}}',
    { b: [], e: null },
    { a: {}, b: [], c: {}, e: null },
  ],
  ['a list is not spliced', 'a:\n  - {{values.a}}', { a: [1, 2] }, { a: [[1, 2]] }],
  ['a value in a comment does nothing', 'a: 1 # {{values.a}}', { a: '\nb: 2' }, { a: 1 }],
  ['text that looks like a marker is text', 'a: zq0x0_ {{values.a}}', { a: 'zq1x0_' }, { a: 'zq0x0_ zq1x0_' }],
  ['braces can be escaped', 'a: "\\{{ .Name }} {{values.a}} \\{{x}}"', { a: 1 }, { a: '{{ .Name }} 1 {{x}}' }],
  [
    'prototypes are out of reach',
    'a: [{{values.constructor}}, {{values.a.length}}, {{lookup values "__proto__"}}]',
    { a: [] },
    { a: [] },
  ],
];
for (const [name, template, values, expected] of CASES) {
  test(name, async () => assert.equal(await fields(template, values), expected));
}

const REFUSALS = [
  [
    'refuses a map, null or unset beside text',
    'a: x{{values.a}}\nb: "{{values.b}}"\nc: x{{values.c}}',
    { a: {}, b: null },
    ['t.yaml.hbs:2:7 not-text', 't.yaml.hbs:3:7 not-text', 't.yaml.hbs:4:7 not-text'],
  ],
  ['refuses a number that would change', 'a: v{{values.a}}', 'a: 1.10', ['values.yaml:1:4 number-as-text']],
  ['refuses a computed <<', '{{values.a}}: {b: 1}', { a: '<<' }, ['t.yaml.hbs:2:1 merge-key']],
  ['refuses a collision', 'a: 1\n{{values.a}}: 2', { a: 'a' }, ['t.yaml.hbs:3:1 duplicate-key']],
  ['refuses a duplicate key, even if unset', 'a: {{values.a}}\na: 2', {}, ['t.yaml.hbs:3:1 duplicate-key']],
  ['refuses merging a list', '<<: {{values.a}}', { a: [{}] }, ['t.yaml.hbs:2:5 wrong-type']],
  ['refuses a value in an anchor', 'a: &x{{values.a}} 1', { a: 1 }, ['t.yaml.hbs:2:6 template-syntax']],
  ['refuses a tab', 'a:\n  {{#if true}}\n\tb: {{values.a}}\n  {{/if}}', { a: 1 }, ['t.yaml.hbs:4:1 yaml-syntax']],
];
for (const [name, template, values, expected] of REFUSALS) {
  test(name, async () => assert.equal(await places(template, values), expected));
}

test('refuses a value in a tag or an alias', async () => {
  for (const template of ['a: !{{values.a}} 1', 'a: *{{values.a}}', 'a: !{{values.a}} {b: 1}']) {
    assert.match((await findings(template, { a: 'x' }))[0].message, 'part of a tag, an anchor or an alias');
  }
});

test('no value changes the structure', async () => {
  const template = await load('a: {{values.v}}\nb: "<{{values.s}}>"\nc: |\n  {{values.s}}\nd: { k{{values.s}}: 1 }');
  const source = new SourceText('values.yaml', '');
  const hostile = fc.string({
    unit: fc.constantFrom('\n', '---', ': ', '"', '{{', '}}', '#', '- ', 'zq0x0_', '\\', '$&'),
  });
  const property = fc.property(fc.jsonValue(), hostile, (v, s) => {
    const [{ value }] = template.render({
      values: sourced({ v, s }, { source, start: 0, end: 0 }),
      unknown: [],
      secrets: [],
    });
    assert.is(value.a, v);
    assert.equal([value.b, value.c, value.d], [`<${s}>`, `${s}\n`, { [`k${s}`]: 1 }]);
    assert.is(Object.keys(value).length, 7);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('each field points to where it was written', async () => {
  const files = {
    't.yaml.hbs': `${HEAD}a:\n  {{> part}}\nb: {{merge (dict k=1) (default values.none values.b)}}\nc: {{concat values.c (list 1)}}\n`,
    '_part.hbs': 'first: 1\nsecond: x{{values.c.[0]}}',
  };
  const [manifest] = await manifests(files, 'b:\n  limitz: 1\nc: [one]\n');
  const place = (path, part) =>
    Object.values(locate(manifest, path, part))
      .slice(0, 3)
      .join(':');
  assert.is(place(['a', 'second']), '_part.hbs:2:9');
  assert.is(place(['a', 'second'], 'key'), '_part.hbs:2:1');
  assert.is(place(['b', 'limitz'], 'key'), 'values.yaml:2:3');
  assert.is(place(['c', 0]), 'values.yaml:3:5');
  assert.is(place(['c', 1]), 't.yaml.hbs:5:28');
});

test('documents come from files in name order, loops and whole values', async () => {
  const object = (name) => ({ apiVersion: 'v1', kind: 'Test', metadata: { name } });
  const files = {
    'b.yaml.hbs': '{{#each values.extra}}\n---\n{{this}}\n{{/each}}\n---\n{{values.none}}\n',
    'a.yaml.hbs': text`
      # Nothing but a comment.
      {{#each (range 2)}}
      ---
      apiVersion: v1
      kind: Test
      metadata:
        name: n{{this}}
      {{/each}}`,
  };
  const rendered = await manifests(files, { extra: [object('x')] });
  assert.equal(
    rendered.map((it) => it.value),
    ['n0', 'n1', 'x'].map(object),
  );
});

test('a cluster fact is needed only when it is used', async () => {
  const lazy =
    'a: {{default values.a app.namespace}}\nb: {{and false (hasApi "x/v1")}}\nc: {{if true 1 cluster.version}}';
  assert.equal(await fields(lazy, { a: 'x' }), { a: 'x', b: false, c: 1 });
  const eager = 'a: {{app.namespace}}\nb: {{hasApi "x/v1"}}\nc: {{cluster.version}}\nd: {{component}}';
  const hints = (await findings(eager)).map(({ rule, hint }) => `${rule} ${/--[\w-]+/.exec(hint)[0]}`);
  assert.equal(hints, ['unknown-fact --namespace', 'unknown-fact --api-versions', 'unknown-fact --kube-version']);
  const known = { app: { namespace: 'ns' }, cluster: { version: () => '1.34', hasApi: () => false } };
  assert.equal(await fields(eager, {}, known), { a: 'ns', b: false, c: '1.34', d: 'web' });
});

test('a value that the lock lacks is an error only if it is read', async () => {
  const values = { tls: { ca: null, port: 1 } };
  const finding = () => errorAt({ file: 'keelson.yaml', line: 1, column: 1 }, 'not-locked', 'lock it');
  const context = { unknown: [{ path: ['tls', 'ca'], finding }] };
  assert.equal(
    await fields('{{#with values.tls}}\na: {{port}}\n{{/with}}\nb: {{omit values.tls "ca"}}', values, context),
    { a: 1, b: { port: 1 } },
  );
  const reads = [
    '{{values.tls.ca}}',
    '{{values.tls.ca.x}}',
    '{{values}}',
    '{{checksum values.tls}}',
    '{{default values.tls.ca 1}}',
    '{{lookup values.tls "ca"}}',
    '{{pick values.tls "ca"}}',
    '{{#each values.tls}}{{this}}{{/each}}',
  ];
  for (const read of reads)
    assert.equal(await places(`a: ${read}`, values, context), ['keelson.yaml:1:1 not-locked'], read);
});

test.run();
