import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findingsOf } from '../../support/rule-cases.js';

test('a fault in stringData is reported there, without its value', async () => {
  const findings = await findingsOf({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'pull' },
    type: 'kubernetes.io/dockerconfigjson',
    stringData: { '.dockerconfigjson': '{"auth": hunter2', 'a b': 'hunter2' },
  });
  assert.equal(
    findings.map(({ rule, field }) => `${field.split(/\W/)[0]} ${rule}`).sort((a, b) => a.localeCompare(b)),
    ['stringData data-key', 'stringData secret-type'],
  );
  assert.not.match(JSON.stringify(findings), 'hunter2');
});

test.run();
