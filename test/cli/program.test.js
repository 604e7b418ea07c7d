import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, ROOT } from '../support/cli.js';

/** The help of a command and of all below it, by command line. */
async function helpTexts(words = []) {
  const { stdout } = await keelson([...words, '--help']);
  const listed = /^Commands:\n(.*?)\n$/ms.exec(stdout)?.[1].match(/(?<=^ {2})\w+/gm) ?? [];
  const below = await Promise.all(listed.filter((name) => name !== 'help').map((name) => helpTexts([...words, name])));
  return Object.assign({ [['keelson', ...words].join(' ')]: stdout }, ...below);
}

const help = await helpTexts();

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  assert.equal(await keelson(['--version']), { code: 0, stdout: `${version}\n`, stderr: '' });
});

test('every command has an example of itself, and a place in the manual', () => {
  const manual = readFileSync(join(ROOT, 'docs/cli.md'), 'utf8');
  assert.ok(help['keelson argocd generate']);
  for (const [line, text] of Object.entries(help)) {
    assert.match(text.split('\nExamples:\n')[1] ?? '', line, line);
    assert.match(manual, `\`${line.replace('keelson ', '')}`, line);
  }
});

test('the examples use only flags that exist', () => {
  const examples = Object.values(help).flatMap((text) => text.split('\nExamples:\n')[1].match(/keelson [^|>\n]+/g));
  for (const example of examples) {
    const line = Object.keys(help).findLast((it) => example.startsWith(it));
    const options = help[line].split('\nExamples:\n')[0];
    for (const flag of example.match(/(?<= )--?[a-z][\w-]*/g) ?? [])
      assert.match(options, RegExp(` ${flag}[ ,]`), example);
  }
});

const FACTS = ['--env', '--namespace', '--kube-version', '--api-versions', '--output'];
const INPUT = [...FACTS, '--set', '--values', '--crds'];
const CLUSTER = ['--kubeconfig', '--context'];

test('commands share the flags that apply to them', () => {
  const wanted = {
    render: INPUT,
    validate: INPUT,
    ...Object.fromEntries(['diff', 'lock', 'snapshot', 'status'].map((name) => [name, [...INPUT, ...CLUSTER]])),
    review: [...FACTS, '--crds', ...CLUSTER],
    'argocd application': [...FACTS, '--set', '--values'],
  };
  for (const [name, flags] of Object.entries(wanted))
    for (const flag of flags) assert.match(help[`keelson ${name}`], `${flag} <`, `${name} ${flag}`);
});

for (const [line, meant] of [
  ['rendr', 'render'],
  ['argocd generat', 'generate'],
  ['diff --server-sid', '--server-side'],
  ['render -o yml', 'yaml'],
  ['validate -o SARIF', 'sarif'],
  ['diff --tracking lable', 'label'],
  ['completion bsah', 'bash'],
]) {
  test(`${line} suggests ${meant}`, async () => {
    const { code, stdout, stderr } = await keelson(line.split(' '));
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, `(Did you mean ${meant}?)`);
  });
}

test('a format that is near none gets the list alone', async () => {
  assert.match((await keelson(['render', '-o', 'table'])).stderr, /Allowed choices are yaml, json\.\n$/);
});

test('NO_COLOR beats FORCE_COLOR, unless it is empty', async () => {
  const isColoured = async (env) => (await keelson(['explain'], { env })).stdout.includes('\u001b[');
  assert.is(await isColoured({}), false);
  assert.is(await isColoured({ FORCE_COLOR: '1', NO_COLOR: '' }), true);
  assert.is(await isColoured({ FORCE_COLOR: '1', NO_COLOR: '1' }), false);
});

test.run();
