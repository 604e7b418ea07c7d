import { execFileSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { seededRandom } from '../../scripts/differential/random.ts';
import {
  checkReadersAgree,
  documentsIn,
  generatedDocument,
  mutatedDocument,
  realDocuments,
} from '../../scripts/fuzz/yaml.ts';
import { findBinary } from '../../scripts/lib/binaries.ts';
import { packagePath } from '../../src/files/package.ts';
import { readFast } from '../../src/yaml/fast.ts';

const real = realDocuments();

function assertTaken(documents) {
  assert.ok(documents.length > 0);
  assert.equal(
    documents.filter((document) => !checkReadersAgree(document)),
    [],
  );
}

function shareTaken(count, make) {
  const random = seededRandom(1);
  return Array.from({ length: count }, () => make(random)).filter(checkReadersAgree).length / count;
}

test('takes every fixture and every schema of a built-in template', () => {
  assertTaken(real);
});

test('takes what helm prints', () => {
  const folder = packagePath('fixtures/web-service');
  const args = ['template', 'web', 'chart', '--values', 'values/production.yaml'];
  assertTaken(documentsIn(execFileSync(findBinary('helm'), args, { cwd: folder, encoding: 'utf8' })));
});

test('takes what kubectl prints, however awkward the text', () => {
  const long = 'a long line that kubectl folds '.repeat(5);
  const texts = [
    '',
    '\n',
    ' a\nb',
    'a\n\n',
    'a\n\tb\n',
    'a \nb',
    "it's: #",
    '\x1b é😀',
    long,
    `${long}.`,
    `\t${long}  .`,
  ];
  const args = ['create', 'configmap', 'a', '--dry-run=client', '-o', 'yaml'];
  const literals = texts.map((text, index) => `--from-literal=k${index}=${text}`);
  assertTaken([execFileSync(findBinary('kubectl'), [...args, ...literals], { encoding: 'utf8' })]);
});

test('agrees with the full parser on generated documents', () => {
  assert.ok(shareTaken(3000, generatedDocument) > 0.4);
});

test('agrees with the full parser on damaged fixtures', () => {
  assert.ok(shareTaken(3000, (random) => mutatedDocument(random, real)) > 0.2);
});

test('leaves rare YAML and mistakes alone', () => {
  const rare = ['a: &b c', 'a: !!str b', '? a', 'a: b\r\n', 'a: b\n...', `${'['.repeat(300)}${']'.repeat(300)}`];
  const wrong = ['a: b: c', 'a:\n\tb: c', 'a: "b', 'a: [b', 'a: "\\q"', ' a: b\nc: d', `${'k'.repeat(1100)}: a`];
  assert.equal([...rare, ...wrong].filter(checkReadersAgree), []);
});

test('leaves a line of millions of words alone', () => {
  assert.is(readFast(`a: ${'b '.repeat(5_000_000)}c\n`, 0), undefined);
});

test('the yaml package is loaded only for a document that needs it', () => {
  const script = `
    import { createRequire } from 'node:module';
    import { render } from './src/index.ts';
    import { parseYaml } from './src/yaml/parse.ts';
    const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((it) => /node_modules.yaml/.test(it));
    await render({ path: 'fixtures/platform' });
    const before = isLoaded();
    parseYaml('a: &b c');
    console.log(before, isLoaded());`;
  const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
  assert.is(execFileSync(process.execPath, args, { cwd: packagePath(''), encoding: 'utf8' }), 'false true\n');
});

test.run();
