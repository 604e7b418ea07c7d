import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findingsOf } from '../../support/rule-cases.js';
import { cases } from './cases/storage.js';

test("a StatefulSet's broken claim template is reported once, and is an error only from 1.34", async () => {
  const statefulSet = cases['access-modes'].refused.find(({ kind }) => kind === 'StatefulSet');
  const severities = async (version) =>
    (await findingsOf(statefulSet, version)).filter(({ rule }) => rule === 'access-modes').map((it) => it.severity);
  assert.equal(await severities('1.33'), ['warning']);
  assert.equal(await severities('1.34'), ['error']);
});

test.run();
