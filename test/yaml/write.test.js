import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { SourceText } from '../../src/files/source-text.ts';
import { writeJson } from '../../src/yaml/json-text.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { writeYaml, writeYamlStream } from '../../src/yaml/write.ts';
import { awkwardValue } from '../support/yaml-values.js';

const read = (text) => readYaml(new SourceText('in.yaml', text), 'kubectl').documents[0].value;

test('writes what a person would', () => {
  const object = {
    spec: { script: 'set -e\n\nrun\n', args: ['--port=80', '256Mi', 'no', '0644'], empty: {}, grid: [[1, 2], []] },
    metadata: { labels: { b: 'x', 10: 'y z', 9: '' }, namespace: 'shop', name: 'web' },
    env: [{ value: 'a\nb', name: 'A' }],
    kind: 'Thing',
    apiVersion: 'v1',
  };
  const expected = `apiVersion: v1
kind: Thing
metadata:
  name: web
  namespace: shop
  labels:
    "10": y z
    "9": ""
    b: x
env:
  - name: A
    value: |-
      a
      b
spec:
  args:
    - --port=80
    - 256Mi
    - "no"
    - "0644"
  empty: {}
  grid:
    - - 1
      - 2
    - []
  script: |
    set -e

    run
`;
  assert.is(writeYaml(object), expected);
});

test('separates documents, and writes nothing for none', () => {
  assert.is(writeYamlStream([{ a: 1e21 }, { b: 2n ** 60n }]), 'a: 1.0e+21\n---\nb: 1152921504606846976\n');
  assert.is(writeYamlStream([]), '');
});

test('our reader and YAML 1.1 and 1.2 readers read back every value', () => {
  const readers = [read, ...['1.1', '1.2'].map((version) => (text) => parse(text, { version, intAsBigInt: true }))];
  const readsBack = (value) => {
    for (const reader of readers) assert.is(writeJson(reader(writeYaml(value))), writeJson(value));
  };
  fc.assert(fc.property(awkwardValue, readsBack), { seed: 1, numRuns: 1500 });
});

test('the same object gives the same bytes, however it was formatted', () => {
  const spellings = [
    'kind: A\nlist:\n- 420\n- true\ntext: |\n  a b\n',
    '# comment\ntext: >\n    a\n    b\n"list": [0644, on]\n<<: {kind: \'A\'}\n',
    '{"list": [4.2e2, true],\t"text": "a\\u0020b\\n", "kind": "A"}',
  ];
  for (const text of spellings) assert.is(writeYaml(read(text)), 'kind: A\nlist:\n  - 420\n  - true\ntext: |\n  a b\n');
});

test.run();
