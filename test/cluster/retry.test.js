import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { retryDelay } from '../../src/cluster/exchange.ts';

test('a failing server gets four attempts, further and further apart', () => {
  const delays = [1, 2, 3, 4].map((attempt) => retryDelay({ status: 503 }, attempt));
  assert.equal(delays, [100, 200, 400, undefined]);
});

test('Retry-After is obeyed, or else the request is given up', () => {
  assert.is(retryDelay({ status: 429, retryAfter: '7' }, 5), 7000);
  assert.is(retryDelay({ status: 429, retryAfter: '3600' }, 1), undefined);
});

test('a refusal is final', () => {
  assert.is(retryDelay({ status: 403, retryAfter: '1' }, 1), undefined);
  assert.is(retryDelay(Object.assign(new Error(), { code: 'ECONNREFUSED' }), 1), undefined);
});

test.run();
