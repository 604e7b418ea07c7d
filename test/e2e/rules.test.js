// Every rule is put to a real API server. Each file of test/validate/rules/cases exports the cases of some rules.
import { readdirSync } from 'node:fs';
import { RULES } from '../../src/validate/rules/index.ts';
import { ROUTE_RULES } from '../../src/validate/rules/route.ts';
import { clusterSuite } from '../support/cluster.js';
import { testRules } from '../support/rule-cases.js';

const folder = new URL('../validate/rules/cases/', import.meta.url);
const modules = await Promise.all(readdirSync(folder).map((name) => import(`../validate/rules/cases/${name}`)));

const test = clusterSuite('rules');
// A Route is OpenShift's, and has tests of its own.
testRules(
  test,
  RULES.filter((rule) => !ROUTE_RULES.includes(rule)),
  Object.assign({}, ...modules.map(({ cases }) => cases)),
);
test.run();
