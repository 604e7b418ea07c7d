import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Facts } from '../../src/app/facts.ts';

const ROUTES = 'route.openshift.io/v1';

test('the first statement of a fact wins, and the lock comes last', () => {
  const locked = { kubeVersion: '1.30.1', apis: { [ROUTES]: true } };
  assert.is(new Facts([{ kubeVersion: '1.32' }, { kubeVersion: '1.31' }], locked).kubeVersion, '1.32');
  assert.is(new Facts([{}, {}], locked).kubeVersion, '1.30.1');
  assert.is(new Facts([{ apiVersions: [] }], locked).hasApi(ROUTES), false);
  assert.is(new Facts([], locked).hasApi(ROUTES), true);
});

for (const [stated, api, expected] of [
  [{}, ROUTES, undefined],
  [{}, 'apps/v1', true],
  [{}, 'resource.k8s.io/v1', undefined],
  [{ apiVersions: [] }, 'resource.k8s.io/v1', undefined],
  [{ kubeVersion: '1.34' }, 'resource.k8s.io/v1', true],
  [{ kubeVersion: '1.30', apiVersions: [] }, 'resource.k8s.io/v1', false],
  [{ apiVersions: [ROUTES] }, `${ROUTES}/Route`, true],
  [{ apiVersions: [`${ROUTES}/Route`] }, ROUTES, true],
  [{ apiVersions: [ROUTES, `${ROUTES}/Route`] }, `${ROUTES}/Other`, false],
]) {
  test(`given ${JSON.stringify(stated)}, hasApi ${api} is ${expected}`, () =>
    assert.is(new Facts([stated]).hasApi(api), expected));
}

test.run();
