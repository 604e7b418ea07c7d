import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { edited, findingsOf } from '../../support/rule-cases.js';
import { cases } from './cases/cluster.js';

test("a RuntimeClass's tolerations follow the rule for a pod's", async () => {
  const runtimeClass = edited(cases['runtime-class'].accepted[0], { 'scheduling.tolerations': [{ value: 'a' }] });
  assert.equal(
    (await findingsOf(runtimeClass)).map(({ rule }) => rule),
    ['toleration'],
  );
});

test.run();
