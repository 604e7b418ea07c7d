// Objects are made under a loose CRD, which is then tightened. Each update is predicted, and then really applied.
import * as assert from 'uvu/assert';
import { keelsonJson } from '../support/cli.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';
import { crd, object } from '../support/validation.js';

const text = { type: 'string' };
const listOf = (name, more) => ({
  type: 'array',
  items: { type: 'object', required: ['id'], properties: { id: text, name } },
  ...more,
});
const rule = (expression, more) => ({ 'x-kubernetes-validations': [{ rule: expression, ...more }] });

function definition(isTight) {
  const tight = (constraint) => (isTight ? constraint : {});
  const name = { ...text, ...tight({ maxLength: 3 }) };
  return crd('Dial', {
    name,
    other: text,
    code: { ...text, ...tight(rule("self.startsWith('a')")) },
    fixed: { ...text, ...rule('self == oldSelf') },
    pair: { type: 'object', properties: { a: text, b: text }, ...tight({ required: ['b'] }) },
    keyed: listOf(name, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['id'] }),
    atomic: listOf(name),
    level: { type: 'integer', ...tight(rule('oldSelf.hasValue() || self == 1', { optionalOldSelf: true })) },
  });
}

const [LONG, SHORT] = [
  { id: 'a', name: 'long' },
  { id: 'b', name: 'ok' },
];
const CASES = [
  ['an invalid value stays', { name: 'long' }, { name: 'long', other: 'x' }, 'update'],
  ['nothing changes', { name: 'long' }, { name: 'long' }, 'unchanged'],
  ['an invalid value changes', { name: 'long' }, { name: 'longer' }, 'rejected'],
  ['a value that breaks a rule stays', { code: 'b' }, { code: 'b', other: 'x' }, 'update'],
  ['a value that breaks a rule changes', { code: 'b' }, { code: 'c' }, 'rejected'],
  ['an incomplete map stays', { pair: { a: '1' } }, { pair: { a: '1' }, other: 'x' }, 'update'],
  ['an incomplete map changes', { pair: { a: '1' } }, { pair: { a: '2' } }, 'rejected'],
  ['an invalid item of a map list moves', { keyed: [LONG] }, { keyed: [SHORT, LONG] }, 'update'],
  ['an atomic list with an invalid item grows', { atomic: [LONG] }, { atomic: [LONG, SHORT] }, 'rejected'],
  ['a rule holds only for a create', { level: 2 }, { level: 3 }, 'update'],
  [
    'a ratcheted error hides no transition rule',
    { name: 'long', fixed: 'a' },
    { name: 'long', fixed: 'b' },
    'rejected',
  ],
];
const MODES = { client: [], server: ['--server-side'] };

const dial = (name, spec) => object('example.com/v1', 'Dial', { metadata: { name, namespace: 'default' }, spec });
const apply = (cluster, manifest, flags = []) =>
  cluster.kubectl(['apply', '-f', '-', '--field-manager=argocd-controller', ...flags], {
    // kubectl checks a List by itself, and knows nothing of ratcheting.
    input: (manifest.items ?? [manifest]).map((it) => JSON.stringify(it)).join('\n'),
  });
const each = (mode, column) => ({
  apiVersion: 'v1',
  kind: 'List',
  items: CASES.map((row, index) => dial(`${mode}-${index}`, row[column])),
});

const test = clusterSuite('validation ratcheting', async (cluster) => {
  const isRefused = () => apply(cluster, dial('probe', { name: 'long' }), ['--dry-run=server']).code !== 0;
  apply(cluster, definition(false));
  await eventually('the loose CRD', () => !isRefused());
  for (const [mode, flags] of Object.entries(MODES)) assert.is(apply(cluster, each(mode, 1), flags).code, 0);
  apply(cluster, definition(true));
  await eventually('the tight CRD', isRefused);
});

for (const [mode, flags] of Object.entries(MODES)) {
  test(`an update is judged as an update, in a ${mode}-side apply`, async ({ cluster }) => {
    const cwd = scratch({ 'dials.json': each(mode, 2) });
    const { report } = await keelsonJson(['diff', 'dials.json', '--kubeconfig', cluster.kubeconfig, ...flags], { cwd });
    const { stdout } = apply(cluster, each(mode, 2), flags);
    for (const [index, [title, , , expected]] of CASES.entries()) {
      assert.is(report.changes[index].action, expected, title);
      assert.is(stdout.includes(`/${mode}-${index} `), expected !== 'rejected', `the server: ${title}`);
    }
    const [{ severity, hint }] = report.findings.filter((it) => it.object === `Dial default/${mode}-0`);
    assert.is(severity, 'warning');
    assert.match(hint, 'would refuse to create');
  });
}

test.run();
