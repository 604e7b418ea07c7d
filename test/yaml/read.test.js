import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { SourceText } from '../../src/files/source-text.ts';
import { InputError } from '../../src/findings/finding.ts';
import { readConfig, readYaml } from '../../src/yaml/read.ts';
import { nodeAt, writtenText } from '../../src/yaml/sourced.ts';

const source = (text) => new SourceText('in.yaml', text);
const read = (text, dialect = 'kubectl') => readYaml(source(text), dialect);
const values = (text, dialect) => read(text, dialect).documents.map((document) => document.value);
const places = (findings) => findings.map(({ line, column }) => `${line}:${column}`).join(' ');

const aliasLevel = (n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join(',')}]\n`;
const nested = (depth, inner) => '['.repeat(depth) + inner + ']'.repeat(depth);

const MISTAKES = [
  ['tabs, once for all lines', 'a:\n\tb: 1\n\tc:\n\t\td: 2\n', '2:1', /holds a tab/],
  ['a tab after spaces', 'a:\n  b: 1\n  \tc: 2\n', '3:3', /holds a tab/],
  ['a tab before block text', 'a: |\n  x\n\ty\n', '3:1', /holds a tab/],
  ['non-breaking indentation', 'a:\n\u00a0\u00a0b: 1\n', '2:1', /non-breaking space/],
  ['a non-breaking space after a colon', 'a:\u00a0b\nc: 1\n', '1:3', /non-breaking space follows the colon/],
  ['a merge conflict', 'a: 1\n<<<<<<< HEAD\nb: 1\n---\n=======\nb: 2\n>>>>>>> main\n', '2:1', /merge conflict/],
  ['unquoted stars', 'a: [*]\nb: *.example.com\n', '1:5 2:4', /starts with \*/],
  ['colons in values', 'a: b: c: d\ne: f: g\n', '1:5 2:5', /a colon and a space/],
  ['a reserved first character', 'a: @b\n', '1:4', /cannot start with @/],
  ['a line indented too far', 'a: 1\n  b: 2\nc: 3\n', '2:3', /does not line up/],
  ['a line not indented enough', 'a:\n    b: 1\n  c: 2\n  d: 3\n', '3:3', /does not line up/],
  ['an item among keys', 'a:\n  b: 1\n  - c\n', '3:3', /does not line up/],
  ['an item whose dash is commented out', 'a:\n  - "b"\n#  - c: 1\n    d: 2\n', '4:5', /does not line up/],
  ['a block of spaces', 'a: |2\n    \n', '2:1', /nothing but spaces/],
  ['no space after a colon', 'a: 1\nb:2\nc: 3\n', '2:1', /a key and a colon/],
  ['an unclosed quote', 'a: "x\nb: 1\nc: "y"\n', '1:4', /quote is never closed/],
  ['an unclosed bracket', 'a: [x\nb: [y]\n', '1:4', /\[ is never closed/],
  ['a Windows path', 'a: "C:\\data"\n', '1:7', /no known escape/],
  ['an unknown alias', 'a: &base 1\nb: *bsae\n', '2:4', /names no anchor.*did you mean base\?/],
  ['an alias from another document', '&a {}\n---\nb: *a\n', '3:4', /names no anchor/],
  ['a recursive alias', 'a: &a [*a]\n', '1:8', /inside the anchor/],
  ['an alias bomb', `l0: &l0 x\n${[0, 1, 2, 3, 4, 5, 6, 7, 8].map(aliasLevel).join('')}`, '6:18', /times as long/],
  ['deep YAML', `a: ${nested(20_000, '')}`, '1:260', /nested more than 256/],
  ['deep JSON', `{"a": ${nested(20_000, '')}}`, '1:263', /nested more than 256/],
  ['depth through aliases', `a: &a ${nested(200, '')}\nb: ${nested(200, '*a')}`, '2:204', /nested more than 256/],
  ['text that kubectl would drop', 'a: 1\n...\nb: 2\n', '2:1', /ignores the text/],
  ['text after a separator', 'a: 1\n--- b: 2\n', '2:5', /may follow ---/],
  ['a control character', 'a: "\x1b[0m"\n', '1:5', /U\+001B/],
  ['a line break that no editor shows', 'a: "x\u0085y"\n', '1:6', /U\+0085/],
  ['infinity, once however often it is aliased', 'a: &a [.inf]\nb: *a\n', '1:8', /infinite/],
  ['a template that was not rendered', 'a: {{ b }}\n', '1:5', /key cannot be a map/],
  ['a missing comma in JSON', '{"a": 1}\n{"a": 1\n "b": 2}', '3:2', /expected a comma/],
  ['a mistake in each document', 'a: @b\n---\nfine: 1\n---\na: @c\n', '1:4 5:4', /cannot start/],
];
for (const [name, text, expectedPlaces, words] of MISTAKES) {
  test(`reports ${name}`, () => {
    const { findings } = read(text);
    assert.is(places(findings), expectedPlaces);
    for (const { severity, rule, message, hint } of findings) {
      assert.equal([severity, rule], ['error', 'yaml-syntax']);
      assert.match(`${message}; ${hint}`, words);
    }
  });
}

test('keeps the documents that can be read', () => {
  assert.equal(values('a: 1\n---\nb: [\n---\nc: .nan\n---\n# empty\n---\nd: 1'), [{ a: 1 }, { d: 1 }]);
});

test('never repeats a value in a message', () => {
  for (const value of [
    '*hunter2',
    '"a" hunter2',
    '| hunter2',
    '!hunter2!x y',
    '&hunter2! x',
    '!!int hunter2',
    '@hunter2',
  ]) {
    const { findings } = read(`password: ${value}\n`);
    assert.is(findings.length, 1, value);
    assert.not.match(findings[0].message + findings[0].hint, 'hunter2');
  }
});

test('a duplicate key is a warning in a manifest and an error in a config', () => {
  for (const [dialect, severity] of [
    ['kubectl', 'warning'],
    ['config', 'error'],
  ]) {
    const { findings, documents } = read('a: 1\nb: 2\n"a": 3\n', dialect);
    assert.equal(
      findings.map((it) => [it.severity, it.rule, it.line, it.message]),
      [[severity, 'duplicate-key', 3, 'the key a is already set on line 1']],
    );
    assert.equal(documents[0].value, { a: 3, b: 2 });
  }
});

test('a config keeps its keys as written, and lets them beat merged ones', () => {
  const text = 'on: on\n1.10: 1.10\na: 1\n<<: {a: 2, b: 2}\n';
  assert.equal(values(text, 'config'), [{ on: true, '1.10': 1.1, a: 1, b: 2 }]);
  assert.equal(values(text, 'kubectl'), [{ true: true, 1.1: 1.1, a: 2, b: 2 }]);
});

test('every value knows the text that it came from', () => {
  const [, document] = read('x: 😀\n---\na: &a [1.10, "b\nc"]\nd:\n  - e: *a\n').documents;
  assert.is(writtenText(nodeAt(document, 'd', 0, 'e', 0)), '1.10');
  assert.is(writtenText(nodeAt(document, 'a', 1)), '"b\nc"');
  assert.is(writtenText(nodeAt(readConfig(source('{"a": [ 1.10 ]}')), 'a', 0)), '1.10');
});

test('a config is one document, or none', () => {
  assert.is(readConfig(source('# nothing\n')).value, null);
  assert.equal(readConfig(source('---\na: 1\n---\n')).value, { a: 1 });
  assert.throws(
    () => readConfig(source('a: 1\na: 2\n---\nb: 1\n')),
    (error) => error instanceof InputError && places(error.findings) === '2:1 4:1',
  );
});

test('any text gives documents or findings, never an exception', () => {
  const pieces = [
    ...'\n\n  \t:-?,[]{}#&*!|>\'"%\\a1'.split(''),
    ': ',
    '- ',
    '\n  ',
    '---',
    '...',
    '<<',
    '&a ',
    '*a',
    '!!omap ',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 20, size: 'max' }).map((it) => it.join(''));
  const isPlaced = (input) =>
    read(input).findings.every(({ line, column }) => line <= input.split('\n').length && column >= 1);
  fc.assert(fc.property(text, isPlaced), { seed: 3, numRuns: 5000 });
});

test.run();
