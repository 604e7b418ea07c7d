import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseJqPath } from '../../src/sync/jq-path.ts';
import { toPointer } from '../../src/util/field-path.ts';

const value = {
  a: { 'b.c': 1 },
  list: [
    { name: 'x', n: 1 },
    { name: 'y', n: 2 },
  ],
};

for (const [expression, pointers] of [
  ['.a', ['/a']],
  ['.a."b.c"', ['/a/b.c']],
  ['.a["b.c"]', ['/a/b.c']],
  ['.list[1].n', ['/list/1/n']],
  ['.list[]?.name', ['/list/0/name', '/list/1/name']],
  ['.missing[]?.name', []],
  ['.list[] | select(.name == "y")', ['/list/1']],
  ['.list[] | select(.n != 2) | .name', ['/list/0/name']],
  ['.list[] | select(.name | test("x"))', undefined],
  ['.. | .name?', undefined],
  ['.a, .list', undefined],
]) {
  test(`${expression} ${pointers ? 'is followed' : 'is not guessed at'}`, () =>
    assert.equal(parseJqPath(expression)?.(value).map(toPointer), pointers));
}

test.run();
