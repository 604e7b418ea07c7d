import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { stringify } from 'yaml';
import { SourceText } from '../../src/files/source-text.ts';
import { isError } from '../../src/findings/finding.ts';
import { readManifests } from '../../src/kube/read.ts';
import { writeManifests } from '../../src/kube/write.ts';
import { parseJson, writeJson } from '../../src/yaml/json-text.ts';
import { writeYaml, writeYamlStream } from '../../src/yaml/write.ts';
import { suiteNeeding } from '../support/binaries.js';
import { kubectlJson } from '../support/kubectl-reader.js';
import { awkwardString, awkwardValue, numberLike } from '../support/yaml-values.js';

const test = suiteNeeding('YAML, compared with kubectl', 'kubectl');

const HEAD = 'apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n';
const JSON_HEAD = '{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "a"}';
const thing = (data) => ({ apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a' }, data });
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 2, numRuns });

/** The objects that kubectl prints, one after another, each closed by a brace in the first column. */
const theirs = (text) =>
  kubectlJson(text)
    ?.split(/(?<=\n\})\n/)
    .filter(Boolean)
    .map(withoutLabels);

function withoutLabels(json) {
  const object = parseJson(json);
  delete object.metadata.labels;
  return object;
}

function ours(text) {
  const { manifests, findings } = readManifests(new SourceText('in.yaml', text));
  return findings.some(isError) ? undefined : manifests.map((manifest) => manifest.value);
}

/** Compares one case at a time, so that a failure names its input. */
function assertEach(actual, expected, inputs) {
  assert.is(actual?.length, inputs.length);
  inputs.forEach((input, index) => assert.is(writeJson(actual[index]), writeJson(expected[index]), writeJson(input)));
}

function assertReadAlike(documents) {
  const text = documents.join('\n---\n');
  const expected = theirs(text);
  assert.ok(expected, 'kubectl refused the text');
  assertEach(ours(text), expected, documents);
}

test('kubectl reads back what is written, with the final newline or without', () => {
  const objects = [...sample(awkwardValue, 1500), 'last\n\n'].map(thing);
  assertEach(theirs(writeYamlStream(objects)), objects, objects);
  for (const data of ['a\nb\n', 'a\nb', 'a\n\n'])
    assert.equal(theirs(writeYaml(thing(data)).slice(0, -1)), [thing(data)]);
});

test('kubectl reads back the JSON that is written', () => {
  const objects = sample(awkwardValue, 500).map(thing);
  assertEach(theirs(objects.map((object) => writeJson(object, 2)).join('')), objects, objects);
});

/** Argo CD's two passes, with kubectl's libraries: YAML becomes JSON, JSON stays, and either is then parsed as YAML. */
function throughArgoCd(output) {
  const json = output.startsWith('{') ? output : kubectlJson(output.slice(0, -1));
  return theirs(`# not JSON\n${json}`);
}

test("every string survives Argo CD's second parse", () => {
  const strings = sample(awkwardString, 1000);
  const staysYaml = strings.filter((text) => !writeManifests([thing(text)]).startsWith('{'));
  assert.ok(staysYaml.length > 500 && staysYaml.length < strings.length);
  for (const data of [strings, staysYaml]) assertEach(throughArgoCd(writeManifests([thing(data)]))[0].data, data, data);
  assert.is(throughArgoCd(writeYaml(thing('a\u0085b')))[0].data, 'a b', 'plain YAML is damaged');
});

test('generated plain scalars get the value that kubectl gives them', () => {
  const scalars = sample(numberLike, 6000).filter((text) => !/^-$|:$|^[-+]?\.(inf|nan)$/i.test(text));
  assertReadAlike(scalars.map((text) => `${HEAD}data: ${text}`));
});

test('generated plain keys get the name that kubectl gives them', () => {
  const isRefused = (text) => /^(-|~|null|<<)$|:$/i.test(text) || /^(0x[\da-f_]{16,}|\d[\d_]{18,})$/i.test(text);
  const keys = sample(numberLike, 3000).filter((text) => !isRefused(text));
  assertReadAlike(keys.map((text) => `${HEAD}data:\n  ${text}: 1`));
});

test('text in any style is read as kubectl reads it', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab  \n\n#:\'"\\é'.split('')), maxLength: 30, size: 'max' });
  const style = fc.record({
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED'),
    lineWidth: fc.constantFrom(0, 12),
    minContentWidth: fc.constant(0),
    doubleQuotedMinMultiLineLength: fc.constant(5),
    indentSeq: fc.boolean(),
  });
  const cases = sample(fc.tuple(text, style), 1000);
  assertReadAlike(cases.map(([value, options]) => HEAD + stringify({ data: [value, { key: value }] }, options)));
});

test('what kubectl accepts is accepted, with the same value', () => {
  const bodies = [
    'a:\n  b: "x\ny"\n  c: \'x\n\ny\'',
    'a:\n  b: [1,\n2, x\ny, {\nc: "d\ne"}\n]\n  f: 1',
    'a: "x"#c\nb: [1]#c\nc: |#c\n  x',
    'a:\tb\nc: [\n\t"d"\n\t]\ne: 1\n  \t\nf: |\n  x\n  \ty\ng: |2\n  \tx',
    'a: "\\\' \\\\\' \\e\\_\\N\\x41\\U0001F600"\nb: "x\\\n\n \n  y\\\n  z"',
    'a: [-f, -]\nb: [-, host:]\nc: {d:,e}\nf: {g:1}\nh: {"i":1}\nj: [k: l, ]',
    'a: [!foo 12, ! 12, !!str 12, !!int "12", !!float 1, !!bool "on", !!null "", !!binary aGk=]',
    'a: !!set {b, c}\nd: !!omap [e: 1]\nf: !!timestamp 2001-01-01\ng: !!str\nh: !!map x',
    'a: 1\n<<: {a: 2, b: 2}\nb: 3',
    'a: &a {x: 1}\nb: &b {x: 2, z: 2}\nc:\n  <<: [*a, *b]\n  "<<": *a\nd: <<',
    'a: &x [&x 1]\nb: *x\n? c\n: 1\n__proto__: {constructor: 1}',
    'a: 1\na: 2\non: 3\nyes: 4',
    'a: 1\r\nb: |\r\n  x\r\n  y\r',
    'a: |2\n    x\n   \n\nb: |\n  x\n  \n \nc: 1',
    'a: 1\n...\n# nothing is lost',
    'a: |+\n  x\n\nb: >\n  x\n  y\n\n   z\nc: |\nd: |\n  unended',
  ];
  assertReadAlike(bodies.map((body) => HEAD + body));
});

const ACCEPTED_FILES = {
  'comments and empty documents': `--- # first\n${HEAD}---# second\n\n---\nnull\n---\n\ufeff${HEAD}---\n`,
  'JSON objects in a row': `${JSON_HEAD}}${JSON_HEAD},\n\t"a": ["\\ud83d\\ude00\\/\\ud800\x7f", 1e3, 9007199254740993]}`,
  'JSON, then YAML': `${JSON_HEAD}}\n---\n${HEAD}`,
  'YAML in braces': `${JSON_HEAD}, on: 0644,}`,
  'a typed list':
    'apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n- {apiVersion: b/v1, kind: B, metadata: {name: b}}',
  'items under any kind': `${HEAD}items: [{metadata: {name: b}}]\n---\n${HEAD}items: null`,
};
for (const [name, text] of Object.entries(ACCEPTED_FILES)) {
  test(`reads ${name} as kubectl does`, () => {
    const expected = theirs(text);
    assert.ok(expected?.length > 0);
    assert.is(writeJson(ours(text)), writeJson(expected));
  });
}

test('what kubectl refuses is refused', () => {
  const bodies = [
    'a:\n-\tb',
    'a: 1\n\t# comment\nb: 1',
    'a: [\n\tb\n\t]',
    'a: |\n  \tx',
    'a: "\\/"',
    'a: "\\ud83d\\ude00"',
    'a: \x7f',
    'a: &b.c 1',
    'a: [http://host/?b]',
    'a: [::1]',
    'a: {b\n  c: d}',
    'a: {b\n: c}',
    'a: .inf',
    'a: !!int x',
    'a: !!binary x',
    'a: &a [{b: 1}]\n<<: *a',
    '<<:',
    '~: 1',
    '18446744073709551615: 1',
    '----',
    'items: 1',
    'items: [{apiVersion: v1, kind: List, items: []}]',
  ];
  const files = [`%YAML 2.0\n---\n${HEAD}`, `---#c\n${HEAD}`, `--- !!map\n${HEAD}`, `...\n${HEAD}`];
  for (const text of [...bodies.map((body) => HEAD + body), ...files]) {
    assert.equal(
      { text, kubectl: theirs(text), keelson: ours(text) },
      { text, kubectl: undefined, keelson: undefined },
    );
  }
});

test.run();
