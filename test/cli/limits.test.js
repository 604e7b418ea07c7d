// Small input that asks for endless work, under the smallest heap that the limits allow for.
import { spawnSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN, keelson } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { widgetCrd } from '../support/widget.js';

const MIB = 2 ** 20;
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const object = (rest = '', name = 'a') =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: ${name}}\n${rest}\n`;
const app = (values, files, components = 1) => ({
  'keelson.yaml': `version: 1\ncomponents:\n${times(components, (n) => `  c${n}: {template: ./t, values: ${values}}\n`).join('')}`,
  't/values.schema.yaml': 'type: object',
  't/a.yaml.hbs': object(),
  ...files,
});
const chain = (length, link) => ({
  'f.yaml': `${times(length, (n) => `k${n}: ${link(`{$yaml: f.yaml, field: k${n + 1}}`)}\n`).join('')}k${length}: 1`,
});
const START = '{a: {$yaml: f.yaml, field: k0}}';
const schema = ($defs) => ({
  't/values.schema.yaml': { properties: { a: { $ref: '#/$defs/0' } }, $defs: { ...$defs } },
});
const twice = (it) => ({ allOf: [it, it] });
const custom = (rules, spec) => ({
  'crd.json': widgetCrd({ type: 'object', properties: { spec: rules } }, 'Cluster'),
  'a.yaml': object(`spec: ${JSON.stringify(spec)}`),
});
const cel = (rule, spec) =>
  custom({ type: 'array', items: { type: 'string' }, 'x-kubernetes-validations': [{ rule }] }, spec);
const aliased = (count) => object(`a: &a ${'x'.repeat(50_000)}\nb: [${times(count, () => '*a').join()}]`);

/** Each limit's message, and input past it. */
const FIXED = [
  [/aliases add more than 2 MiB/, { 'a.yaml': aliased(50) }],
  [/aliases add more than 2 MiB/, { 'a.yaml': times(5, () => aliased(20)).join('---\n') }],
  [/more than 200000 documents/, { 'a.yaml': '---\n'.repeat(200_001) }],
  [
    /references are nested more than 100 deep/,
    app(
      START,
      chain(101, (next) => next),
    ),
  ],
  [
    /nest maps and lists more than 256 deep/,
    app(
      START,
      chain(3, (next) => `${'['.repeat(99)}${next}${']'.repeat(99)}`),
    ),
  ],
  [/more than 100000 schemas/, app('{a: 1}', schema([...times(40, (n) => twice({ $ref: `#/$defs/${n + 1}` })), {}]))],
  [
    /more than 1000000 checks/,
    app(`${'{a: '.repeat(40)}1${'}'.repeat(40)}`, schema([twice({ properties: { a: { $ref: '#/$defs/0' } } })])),
  ],
  [/patterns costs too much/, custom({ type: 'string', pattern: 'a[ab]{1000}c$' }, 'ab'.repeat(50_000))],
  [/costs too much to evaluate/, cel("self[0].matches('a[ab]{1000}c$')", ['ab'.repeat(50_000)])],
  // The server would refuse this CRD, so it is given only as a schema.
  [/costs too much to evaluate/, cel('self.all(a, a in self)', times(5000, String)), ['a.yaml', '--crds', 'crd.json']],
  [/costs too much to evaluate/, cel(`self[0]${".replace('x', self[0])".repeat(4)} != ''`, ['x'.repeat(1000)])],
  [
    /… and 500 more findings/,
    {
      'a.yaml': times(1500, (n) => object('', `_${n}`).replace('example.com/', ''))
        .join('---\n')
        .replaceAll('Widget', 'ConfigMap'),
    },
  ],
  [/more than 50000 tags/, app('{}', { 't/a.yaml.hbs': '{{a}}'.repeat(50_001) })],
  [/--set is nested more than 256 deep/, app('{}'), ['--set', `c0${'.a'.repeat(257)}=1`]],
];

const BY_HEAP = [
  ...[
    `"${'a\\n'.repeat(6e6)}"`,
    `"${'a  '.repeat(6e6)}\\n"`,
    `&a "${'abc'.repeat(6e6)}"`,
    `"${'a\\n'.repeat(6e6)}`,
  ].map((text) => [/more than 4 MiB of quoted text/, { 'a.yaml': object(`a: ${text}`) }]),
  [/document holds more than 524288 values/, { 'a.json': `[${'1,'.repeat(MIB)}1]` }],
  [/document holds more than 524288 values/, { 'a.yaml': '- 1\n'.repeat(MIB) }],
  [/document holds more than 524288 tokens/, { 'a.yaml': `a: &a\n${'- 1\n'.repeat(150_000)}` }],
  [/file holds more than 2097152 values/, { 'a.yaml': `${'- 1\n'.repeat(MIB / 4)}---\n`.repeat(9) }],
  [
    /with its references, this is larger than 16 MiB/,
    app(
      START,
      chain(30, (next) => `[${next}, ${next}]`),
    ),
  ],
  [
    /output is larger than 16 MiB/,
    app(
      '{a: {$file: big}}',
      { big: 'x'.repeat(MIB), 't/a.yaml.hbs': object(`a: [${'{{values.a}}, '.repeat(9)}]`, '"{{component}}"') },
      2,
    ),
  ],
];

/** Runs a shell command in which `keelson` is the built CLI. */
function shell(command, cwd) {
  const script = `keelson() { "$NODE" --max-old-space-size=512 "$BIN" "$@"; }; set -o pipefail; ${command}`;
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN };
  const { status, stdout, stderr } = spawnSync('bash', ['--norc', '-c', script], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 120_000,
  });
  return { code: status, stdout, stderr };
}

function assertRefused({ code, stdout, stderr }, message) {
  assert.match(stderr, message);
  assert.not.match(stderr, /internal error|^\s+at /m);
  assert.equal([code === 1 || code === 2, stdout], [true, '']);
}

test('past a fixed limit, the refusal names it', async () => {
  for (const [message, files, flags = []] of FIXED)
    assertRefused(await keelson(['render', '--strict', ...flags], { cwd: scratch(files) }), message);
});

test('what would not fit in the heap is refused before it is full', () => {
  for (const [message, files] of BY_HEAP) assertRefused(shell('keelson render', scratch(files)), message);
});

test('text with millions of escapes or lines is rendered whole within the limits', () => {
  const json = (a) => JSON.stringify({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, a });
  const anchored = (n) => object(`a: &a "${'Z'.repeat(3e6)}"`, `a${n}`);
  for (const [files, count] of [
    [{ 'a.yaml': object(`a: "${'Z\\n'.repeat(1e6)}"`) }, 1e6],
    [{ 'a.yaml': times(7, anchored).join('---\n') }, 21e6],
    [{ 'a.json': json('Z\n'.repeat(6e6)) }, 6e6],
    [{ 'a.json': json('Z\u2028'.repeat(6e6)) }, 6e6],
  ]) {
    const { code, stdout } = shell('keelson render | tr -cd Z | wc -c', scratch(files));
    assert.equal([code, Number(stdout)], [0, count]);
  }
});

test('an error is found behind 20,000 others that are turned off', async () => {
  const rules = times(20_000, (n) => `- {verbs: [get], apiGroups: [''], resources: [pods], extra${n}: 1}\n`).join('');
  const role = `apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a}\nrules:\n${rules}- 1\n`;
  const { stdout } = await keelson(['validate', '--rules', 'unknown-field=off', '-o', 'json'], {
    cwd: scratch({ 'a.yaml': role }),
  });
  assert.equal(
    JSON.parse(stdout).findings.map(({ rule, field }) => [rule, field]),
    [['wrong-type', 'rules[20000]']],
  );
});

test('a file, a pipe and standard input have a size limit', () => {
  const cwd = scratch(app('{a: {$file: big}}', { big: '' }));
  truncateSync(join(cwd, 'big'), 32 * MIB + 1);
  for (const command of ['keelson render', 'keelson render big', 'keelson render <(yes)', 'keelson render - < <(yes)'])
    assertRefused(shell(command, cwd), /is larger than 32 MiB/);
});

test('a closed pipe ends quietly, a slow one gets everything, and a full disk is an error', async () => {
  const cwd = scratch({ 'a.yaml': object(`a: ${'x'.repeat(MIB)}`) });
  const { stdout } = await keelson(['render', '--no-validate'], { cwd });
  const into = (sink) => shell(`keelson render --no-validate ${sink}`, cwd);
  assert.equal(into('| head -c 3'), { code: 0, stdout: 'api', stderr: '' });
  assert.is(Number(into('| (read -n 1; sleep 0.3; wc -c)').stdout), stdout.length - 1);
  if (process.platform === 'linux') assertRefused(into('> /dev/full'), /cannot write the output: no space left/);
});

test.run();
