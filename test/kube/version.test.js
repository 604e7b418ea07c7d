import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { compareVersions, parseVersion } from '../../src/kube/version.ts';

const compare = (a, b) => compareVersions(parseVersion(a), parseVersion(b));

test('orders versions', () => {
  const ascending =
    '1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-rc.1 1 v1.9 1.10 2.9.6 2.9.6.1 3.0-beta2 3.0-beta10 3.0'.split(
      ' ',
    );
  for (const [i, a] of ascending.entries()) {
    for (const [j, b] of ascending.entries()) assert.is(compare(a, b), Math.sign(i - j), `${a} ${b}`);
  }
});

test('ignores a v, missing zeros and build metadata', () => {
  assert.is(compare('v1.34', '1.34.0+k3s1'), 0);
});

test('refuses what is not a version', () => {
  for (const text of ['', 'latest', '1.', '1..2', '1.2-', '1a2b3c4', ' 1'])
    assert.is(parseVersion(text), undefined, text);
});

test.run();
