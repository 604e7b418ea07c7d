// The Route rules that OpenShift's CRD has too, put to a real API server with that CRD.
import { readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { clusterSuite, crdFiles, ownCrdFiles } from '../support/cluster.js';
import { route, ROUTE_CASES } from '../support/route-cases.js';
import { dryRun, findingsOf } from '../support/rule-cases.js';

const file = crdFiles.find((name) => name.endsWith('routes.route.openshift.io.yaml'));
const crds = [parse(readFileSync(file, 'utf8'))];
const test = clusterSuite('route rules', (cluster) => cluster.installCrds([file]));
// Our stand-in for the CRD has few of its rules.
const cases = ownCrdFiles.includes(file) ? {} : ROUTE_CASES;

for (const [id, { refused, accepted, onlyOpenShift }] of Object.entries(cases)) {
  test(`${id} agrees with the CRD, and does not repeat it`, async ({ cluster }) => {
    for (const edits of [...refused, ...accepted, ...(onlyOpenShift?.refused ?? [])]) {
      const server = await dryRun(cluster, route(edits), crds);
      const errors = (await findingsOf(route(edits), undefined, crds)).filter(({ severity }) => severity === 'error');
      const about = `${JSON.stringify(edits)}\nserver: ${server.message}\nkeelson: ${errors.map((it) => `${it.rule} ${it.field}`)}`;
      assert.is(server.accepted, !refused.includes(edits), about);
      assert.is(errors.length === 0, accepted.includes(edits), about);
      assert.is(
        errors.some(({ rule }) => rule === id),
        server.accepted && errors.length > 0,
        about,
      );
    }
  });
}

test('a Route that the server accepts raises nothing', async ({ cluster }) => {
  assert.ok((await dryRun(cluster, route({}), crds)).accepted);
  assert.equal(await findingsOf(route({}), undefined, crds), []);
});

test.run();
