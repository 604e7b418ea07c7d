import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { repository } from '../support/git.js';
import { scratch } from '../support/scratch.js';

const FILE = 'my app/a,b: é&.yaml';
const cwd = scratch({
  [FILE]:
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"<x>\\e[31m\\n::error::100%": 1\n---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: b}\n',
});

async function report(format) {
  const { code, stdout } = await keelson(['validate', FILE, '-o', format], { cwd });
  assert.is(code, 1);
  assert.not.ok(stdout.includes('\u001b'));
  return stdout;
}

test('text spells out control characters', async () => {
  assert.match(await report('text'), 'unknown field <x>\\u001b[31m\\n::error::100%');
});

test('JSON has the fields of the contract', async () => {
  const { objects, findings, skipped } = JSON.parse(await report('json'));
  assert.is(objects, 2);
  assert.equal(Object.keys(findings[0]), [
    'severity',
    'rule',
    'file',
    'line',
    'column',
    'object',
    'field',
    'message',
    'hint',
  ]);
  assert.equal(skipped, [
    {
      file: FILE,
      object: 'Thing b',
      reason: 'no schema for example.com/v1; give one with --crds or --schema-location',
    },
  ]);
});

test('SARIF places each result by URI and line, and describes its rule', async () => {
  const [{ tool, results, invocations }] = JSON.parse(await report('sarif')).runs;
  assert.equal(results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: 'my%20app/a%2Cb%3A%20%C3%A9%26.yaml' },
    region: { startLine: 4, startColumn: 1 },
  });
  assert.equal(tool.driver.rules[results[0].ruleIndex], {
    id: 'unknown-field',
    shortDescription: { text: 'The schema has the field.' },
  });
  assert.is(invocations[0].toolExecutionNotifications.length, 1);
});

test('JUnit keeps text as text', async () => {
  const xml = await report('junit');
  assert.match(xml, '<testsuites name="keelson" tests="3" failures="1" errors="0" skipped="1">');
  assert.match(xml, 'classname="my app/a,b: é&amp;.yaml"');
  assert.equal([...new Set(xml.match(/<\w+/g))], ['<testsuites', '<testsuite', '<testcase', '<failure', '<skipped']);
});

test('a GitHub annotation is one line, whatever the manifest holds', async () => {
  const lines = (await report('github')).trimEnd().split('\n');
  assert.is(lines.length, 3);
  assert.ok(
    lines[0].startsWith('::error file=my app/a%2Cb%3A é&.yaml,line=4,col=1,title=unknown-field::unknown field <x>'),
    lines[0],
  );
  assert.match(lines[0], '100%25%0Anote: ConfigMap a');
});

test("annotations and SARIF give paths from the repository's top, wherever keelson runs", async () => {
  const { path } = repository({ 'deploy/web/a.yaml': 'kind: ConfigMap\nmetadata: {name: a}\n', 'ci/empty': '' });
  const file = join(path, 'deploy/web/a.yaml');
  for (const [cwd, given] of [
    [join(path, 'deploy'), '.'],
    [join(path, 'deploy/web'), './a.yaml'],
    [join(path, 'ci'), '../deploy'],
    [path, file],
    [scratch(), file],
  ]) {
    const printed = async (format) => (await keelson(['validate', given, '-o', format], { cwd })).stdout;
    assert.match(await printed('github'), '::error file=deploy/web/a.yaml,');
    assert.match(await printed('sarif'), '"uri": "deploy/web/a.yaml"');
  }
});

test.run();
