import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { canonicalQuantity, compareQuantities, parseQuantity } from '../../src/kube/quantity.ts';

test('quantities take the form that the server stores', () => {
  const written = [0.5, '1024Mi', '1.5Gi', '1000m', '12e6', '0.1n', '9Ei', 2n ** 60n];
  const stored = ['500m', '1Gi', '1536Mi', '1', '12e6', '1n', '9223372036854775807', '1152921504606846976'];
  assert.equal(
    written.map((value) => canonicalQuantity(parseQuantity(value))),
    stored,
  );
});

test('other units are refused', () => {
  for (const text of ['', '256MB', '1K', '1ki', '1 Gi', '1e', '1e1.5', '0x10'])
    assert.is(parseQuantity(text), undefined, text);
});

test('quantities compare by amount', () => {
  const ascending = ['-1e999999999', '-1Ki', '-1k', '0', '1e-999999999', '999m', '1', '1G', '1Gi', '1e999999999'].map(
    parseQuantity,
  );
  for (const [i, a] of ascending.entries()) {
    for (const [j, b] of ascending.entries()) assert.is(compareQuantities(a, b), Math.sign(i - j));
  }
  assert.is(compareQuantities(parseQuantity('0.5Ki'), parseQuantity(512)), 0);
});

test.run();
