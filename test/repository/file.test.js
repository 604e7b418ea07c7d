import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { repositorySchema } from '../../scripts/lib/editor-schema.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { excluder, parseRepositoryFile } from '../../src/repository/file.ts';

const parse = (text) => parseRepositoryFile(new SourceText('keelson.repo.yaml', text));
const errorsIn = (text) =>
  parse(text).then(
    () => [],
    ({ findings }) => findings.map(({ line, rule }) => `${line} ${rule}`),
  );

test('settings are text, as in argocd-cm', async () => {
  const { instances } = await parse('version: 1\ninstances: {a: {roots: [{path: a}], settings: {helm.enabled: true}}}');
  assert.equal(instances[0].settings, { 'helm.enabled': 'true' });
});

test('a mistake is reported at its line', async () => {
  assert.equal(await errorsIn('version: 1\ninstances:\n  a:\n    roots: [{path: a}]\n    rots: []'), [
    '5 unknown-field',
  ]);
  assert.equal(await errorsIn('version: 2\nmore: 1'), ['1 format-version']);
  assert.equal(await errorsIn('version: 1\ninstances:\n  a: {roots: [{helm: {}}]}'), ['3 invalid-value']);
});

test('no path may leave the repository', async () => {
  const text = `version: 1
instances:
  a:
    roots:
      - {path: a/../../b}
      - {path: a, helm: {valueFiles: [../fine.yaml, /fine.yaml, ../../out.yaml]}}
    clusters: /clusters.yaml
mirrors: {"https://git.example.com/a": ../a}`;
  assert.equal(await errorsIn(text), ['5 path', '6 path', '7 path', '8 path']);
});

test('a glob excludes what it matches, and all below that', () => {
  const paths = ['tests/a/b.yaml', 'old/a.yaml', 'apps/a/ci/b.yaml', 'apps/tests/a.yaml', 'older/a.yaml'];
  assert.equal(paths.filter(excluder(['tests/**', './old/', 'apps/*/ci'])), paths.slice(0, 3));
});

test("the editors' schema is up to date", () => {
  const hint = 'run: npx tsx scripts/generate-app-schema.ts';
  assert.is(readFileSync('schemas/keelson.repo.schema.json', 'utf8'), repositorySchema(), hint);
});

test.run();
