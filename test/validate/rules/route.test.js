// OpenShift cannot run here, so these tests hold the Route rules to its written contract.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { makeCa, makeCertificate } from '../../support/pki.js';
import { route, ROUTE_CASES } from '../../support/route-cases.js';
import { findingsOf } from '../../support/rule-cases.js';

const raised = async (edits) => (await findingsOf(route(edits))).map(({ severity, rule }) => `${severity} ${rule}`);
const isError = (finding) => finding.startsWith('error');

for (const [id, { refused, accepted, onlyOpenShift = {} }] of Object.entries(ROUTE_CASES)) {
  test(`${id} applies without the CRD`, async () => {
    for (const edits of [...refused, ...(onlyOpenShift.refused ?? [])])
      assert.equal([...new Set(await raised(edits))].filter(isError), [`error ${id}`], JSON.stringify(edits));
    for (const edits of [...accepted, ...(onlyOpenShift.accepted ?? [])])
      assert.equal(await raised(edits), [], JSON.stringify(edits));
  });
}

test('a host that is ignored or cannot be generated is a warning', async () => {
  assert.equal(await raised({ 'spec.subdomain': 'web' }), ['warning route-host']);
  const hostless = (length) => ({ 'spec.host': undefined, metadata: { name: 'a'.repeat(length), namespace: 'shop' } });
  assert.equal(await raised(hostless(59)), ['warning route-host']);
  assert.equal(await raised(hostless(58)), []);
});

test('a timeout that the router ignores is a warning', async () => {
  const timeout = (value) => raised({ 'metadata.annotations': { 'haproxy.router.openshift.io/timeout': value } });
  for (const value of ['1h30m', '1.5h', '0']) assert.equal(await timeout(value), ['warning route-timeout']);
  for (const value of ['90m', '500', '1d']) assert.equal(await timeout(value), []);
});

test('PEM that the router refuses is a warning', async () => {
  const ca = makeCa();
  const { cert, key } = makeCertificate({ issuer: ca });
  const tls = (fields) => ({ 'spec.tls': { termination: 'reencrypt', ...fields } });
  for (const fields of [{ certificate: cert, key, caCertificate: ca.cert }, { certificate: cert + key }])
    assert.equal(await raised(tls(fields)), []);
  for (const fields of [
    { destinationCACertificate: btoa(ca.cert) },
    { certificate: cert },
    { certificate: ca.cert + cert, key },
    { certificate: key },
  ]) {
    assert.equal(await raised(tls(fields)), ['warning route-pem']);
  }
});

test.run();
