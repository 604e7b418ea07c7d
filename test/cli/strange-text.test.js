// Text that means something to JavaScript or to a terminal is data to keelson.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const widget = (name, spec) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name, namespace: 'shop' },
  spec,
});

/** An app that has `word` wherever a user chooses a name. */
function appWith(word) {
  const map = (value) => ({ [word]: value });
  return scratch({
    'keelson.json': {
      version: 1,
      name: 'shop',
      namespace: 'shop',
      components: map({
        template: './web',
        values: { data: map(map('app')) },
        patches: [
          { target: { kind: 'Widget' }, patch: { spec: { merged: map(map(word)) } } },
          { target: { kind: 'Widget' }, patch: [{ op: 'add', path: `/spec/${word}`, value: map(word) }] },
        ],
      }),
      environments: map({ components: map({ values: { data: map({ environment: word }) } }) }),
    },
    'keelson.lock': { version: 1, environments: map({ kubeVersion: '1.34.1' }) },
    'given.json': map({ data: map({ given: word }) }),
    'web/values.schema.json': {
      properties: { data: { type: 'object' }, ...map({ default: word, description: word }) },
    },
    'web/a.yaml.hbs': `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec:\n  <<: {{values.data}}\n  all: {{values}}\n  version: {{cluster.version}}\n`,
    'live.json': widget('a', { merged: map(map('old')), all: {} }),
    'wrong.json': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: word, labels: map(word) }, ...map(word) },
    'unknown.json': { apiVersion: `${word}/v1`, kind: word, metadata: { name: word } },
  });
}

function commandsFor(word) {
  const app = ['--env', word, '--values', 'given.json', '--set', `${word}.data.${word}.set=${word}`];
  const formats = (command, names) => names.split(' ').map((name) => [...command, '-o', name]);
  return [
    ...formats(['render', ...app], 'yaml json'),
    ...formats(['diff', ...app, '--live', 'live.json'], 'text json markdown html'),
    ...formats(['validate', 'wrong.json', 'unknown.json'], 'text json sarif junit github'),
    ...formats(['explain', './web'], 'text json'),
    ['render', word],
    ['render', `--${word}`],
    ['render', '-o', word],
    ['render', '--env', `${word}2`],
    ['lock', '--env', word, '--kubeconfig', word],
    ['status', '--env', word, '--kubeconfig', word],
    ['explain', word],
    [word],
  ];
}

async function outputsFor(word) {
  const cwd = appWith(word);
  const outputs = [];
  for (const args of commandsFor(word))
    outputs.push(JSON.parse(JSON.stringify(await keelson(args, { cwd })).replaceAll(cwd, '')));
  return outputs;
}

// Each stand-in has the length of its word, and sorts in the same place.
for (const [word, standIn] of [
  ['__proto__', '__pzqto__'],
  ['constructor', 'conszquctor'],
]) {
  test(`${word} is a name like any other`, async () => {
    const expected = await outputsFor(standIn);
    assert.equal(
      expected.slice(0, 4).map(({ code }) => code),
      [0, 0, 1, 1],
      expected[0].stderr,
    );
    const actual = await outputsFor(word);
    for (const [index, output] of actual.entries())
      assert.equal(
        JSON.stringify(output, null, 1).split('\\n'),
        JSON.stringify(expected[index], null, 1).replaceAll('pzq', 'pro').replaceAll('szq', 'str').split('\\n'),
      );
    assert.equal(Object.keys(Object.prototype), []);
  });
}

test('no command lets a control character through', async () => {
  const word = 'a\u001bc\u0007\u009b\r\u007f\u202e\u2066z';
  const outputs = await outputsFor(word);
  assert.equal(
    outputs.slice(0, 4).map(({ code }) => code),
    [0, 0, 1, 1],
    outputs[0].stderr,
  );
  for (const [index, { stdout, stderr }] of outputs.entries())
    assert.not.match(stdout + stderr, /[^\n\t\P{Cc}]|[\u202e\u2066]/u, commandsFor('WORD')[index].join(' '));
});

test.run();
