import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findingsOf } from '../support/rule-cases.js';

test("a fault anywhere in a StatefulSet's claim template is an error only where the server reads it", async () => {
  const labels = { app: 'db' };
  const selector = { matchExpressions: [{ key: 'tier', operator: 'Near' }] };
  const claim = {
    metadata: { name: 'data' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, selector },
  };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'db', image: 'db:1' }] } };
  const set = {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: 'db' },
    spec: { serviceName: 'db', selector: { matchLabels: labels }, template, volumeClaimTemplates: [claim] },
  };
  const severities = async (version) => (await findingsOf(set, version)).map(({ severity }) => severity);
  assert.equal([await severities('1.29'), await severities('1.34')], [['warning'], ['error']]);
});

test.run();
