import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isEqual } from '../../src/util/json.ts';
import { parseJson, stringifyJson, writeJson } from '../../src/yaml/json-text.ts';
import { awkwardValue } from '../support/yaml-values.js';

test('writes keys in canonical order, and integers exactly', () => {
  assert.is(writeJson({ b: 2n ** 60n, 9: 1, 10: 1, kind: 'A' }), '{"kind":"A","10":1,"9":1,"b":1152921504606846976}');
});

test('a few keys and many are put in the same order', () => {
  const ordered = ['apiVersion', 'kind', 'metadata', 'name', 'namespace', '10', '9', ...'ABYZabcdefghijkxyz'];
  fc.assert(
    fc.property(fc.shuffledSubarray(ordered), (keys) => {
      const written = writeJson(Object.fromEntries(keys.map((key) => [key, null]))).match(/(?<=")\w+(?=":)/g) ?? [];
      assert.equal(
        [...written],
        ordered.filter((key) => keys.includes(key)),
      );
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('a report is written alike with and without a large integer', () => {
  assert.is(stringifyJson({ a: '\u202e', b: 1 }), '{"a":"\\u202e","b":1}');
  assert.is(stringifyJson({ a: '\u202e', b: 2n ** 60n }), '{"a":"\\u202e","b":1152921504606846976}');
});

test('lays a report out as JSON.stringify does', () => {
  const report = { z: [1, undefined, {}, []], absent: undefined, a: { b: 'c\n', d: null } };
  for (const indent of [0, 2]) assert.is(stringifyJson(report, indent), JSON.stringify(report, null, indent));
});

test('reads back every value that it writes', () => {
  fc.assert(
    fc.property(awkwardValue, (value) => isEqual(parseJson(writeJson(value, 2)), value)),
    { seed: 4, numRuns: 1000 },
  );
});

test('refuses what is not JSON', () => {
  for (const text of ['', '{a: 9007199254740993}', '{} {}'])
    assert.throws(
      () => parseJson(text),
      (error) => error instanceof SyntaxError,
    );
});

test.run();
