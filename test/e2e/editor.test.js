import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInNames } from '../../src/template/built-in.ts';
import { keelson } from '../support/cli.js';
import { gitServer } from '../support/git-server.js';
import { repository } from '../support/git.js';
import { startLanguageServer } from '../support/language-server.js';
import { appOf, templates } from '../support/published.js';
import { scratch, text, writeFiles } from '../support/scratch.js';
import { shop } from '../support/shop.js';

const MODELINE = '# yaml-language-server: $schema=./keelson.schema.json\n';
const withValues = (values) =>
  `${MODELINE}version: 1\ncomponents:\n  web:\n    template: ./web\n    values:\n      ${values}\n`;

let server;
test.before(async () => void (server = await startLanguageServer()));
test.after(() => server.stop());

async function refreshed(cwd) {
  const { code, stderr } = await keelson(['schema'], { cwd });
  assert.is(code, 0, stderr);
  return cwd;
}

const described = () =>
  shop({
    'web/values.yaml': (it) =>
      `# How many pods to run.\n${it}probe: {path: /, port: 80}\npolicy: Never\n`.replace(
        'password:',
        'password: hunter2',
      ),
    'web/values.schema.yaml': text`
      required: [host]
      properties:
        policy: {enum: [Never, Always]}
        password: {writeOnly: true}
        tree: {$ref: "#/$defs/tree"}
      $defs:
        tree: {properties: {size: {type: integer}, below: {$ref: "#/$defs/tree"}}}
    `,
  });

test("it completes a template's values, in the app and in an environment, and describes them", async () => {
  const cwd = await refreshed(described());
  const offered = async (marked) => (await server.open(cwd, marked)).completions();
  const names = ['args', 'host', 'image', 'labels', 'password', 'policy', 'probe', 'replicas', 'tree'];
  assert.equal((await offered(withValues('tag: a\n      |'))).sort(), names);
  assert.ok((await offered(withValues('policy: |'))).includes('Always'));
  const inProd = `${MODELINE}environments:\n  prod:\n    components:\n      web:\n        values:\n          probe:\n            path: /\n            |\n`;
  assert.equal(await offered(inProd), ['port']);
  assert.match(await (await server.open(cwd, withValues('repl|icas: 1'))).hover(), 'How many pods to run');
  assert.not.match(readFileSync(join(cwd, 'keelson.schema.json'), 'utf8'), 'hunter2');
});

test('it marks wrong values, and accepts references, nulls and values that another layer completes', async () => {
  const cwd = await refreshed(described());
  const problems = async (values) => (await server.open(cwd, withValues(values))).problems.join('\n');
  assert.match(await problems('replicsa: 1'), /^7: Property replicsa is not allowed/);
  assert.match(await problems('replicas: many'), /^7: Incorrect type. Expected "integer/);
  assert.match(await problems('tree: {below: {below: {size: a}}}'), /^7: Incorrect type/);
  assert.match(await problems('policy: Sometimes'), /^7: /);
  assert.is(
    await problems('{image: {$file: a}, tag: null, probe: {$yaml: a, field: b}, replicas: {$live: {kind: A}}}'),
    '',
  );
});

test('it knows the values of a vendored template', async () => {
  const { url } = (await gitServer()).add('templates', templates('red'));
  const { path: cwd } = repository({
    'keelson.yaml': appOf({ web: { template: { git: url, ref: 'v1.0.0', path: 'web' } } }),
  });
  assert.match((await keelson(['schema'], { cwd })).stderr, 'keelson vendor');
  assert.is((await keelson(['vendor'], { cwd, env: { PATH: process.env.PATH, HOME: scratch() } })).code, 0);
  const file = await server.open(await refreshed(cwd), withValues('col|'));
  assert.ok((await file.completions()).includes('colour'));
  assert.match((await server.open(cwd, withValues('color: red'))).problems.join(), 'Property color is not allowed');
});

test('what init writes for each built-in template is up to date, and has no problem', async () => {
  for (const name of builtInNames()) {
    const cwd = scratch();
    await keelson(['init', '--template', name], { cwd });
    assert.is((await keelson(['schema', '--check'], { cwd })).stdout, 'up to date keelson.schema.json\n');
    const app = readFileSync(join(cwd, 'keelson.yaml'), 'utf8');
    assert.equal((await server.open(cwd, app)).problems, []);
    assert.match((await server.open(cwd, `${app}      wrong: 1\n`)).problems.join(), 'Property wrong is not allowed');
  }
});

test('--check tells when a template has changed, and a broken one leaves the file as it was', async () => {
  const cwd = await refreshed(shop());
  const before = readFileSync(join(cwd, 'keelson.schema.json'), 'utf8');
  const check = async () => (await keelson(['schema', '--check'], { cwd })).code;
  writeFiles(cwd, { 'keelson.schema.json': before.replaceAll('\n', '\r\n') });
  assert.is(await check(), 0);
  writeFiles(cwd, { 'web/values.yaml': 'image: a\n', 'keelson.schema.json': before });
  assert.is(await check(), 1);
  writeFiles(cwd, { 'web/values.yaml': '- a\n' });
  assert.is((await keelson(['schema'], { cwd })).code, 2);
  assert.is(readFileSync(join(cwd, 'keelson.schema.json'), 'utf8'), before);
});

test.run();
