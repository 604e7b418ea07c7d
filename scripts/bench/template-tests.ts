import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/files/package.ts';
import type { TestResult } from '../../src/testing/runner.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import type { Bench, Figure, Row } from './bench.ts';
import { jsonOf, keelson } from './measure.ts';

const CASES = 100;
const LIMIT_MS = 2000;
const KINDS = ['ConfigMap', 'Deployment', 'Ingress', 'Service', 'ServiceAccount'];

export const TEMPLATE_TEST_ROWS: Row[] = [{ name: 'test-cases', measure }];

/** Each case has values of its own, and checks that all five objects are there. */
async function measure(bench: Bench): Promise<Figure[]> {
  const template = packagePath('fixtures/web-service/template');
  const files = readdirSync(template).map((name) => [`web/${name}`, readFileSync(`${template}/${name}`, 'utf8')]);
  const cases = Array.from({ length: CASES }, (_, index) => ({
    name: `case ${index}`,
    values: {
      replicaCount: index + 1,
      config: { CASE: `case ${index}` },
      ingress: { enabled: true, hosts: [{ host: `web-${index}.example.com`, paths: [{ path: '/' }] }] },
    },
    expect: [
      ...KINDS.map((object) => ({ object })),
      { object: 'Deployment', field: 'spec.replicas', equals: index + 1 },
    ],
  }));
  const folder = bench.folder('test-cases', {
    ...Object.fromEntries(files),
    'web/tests/web.test.yaml': writeYaml(cases),
  });
  const result = await jsonOf<TestResult>(keelson(folder, 'test', '-o', 'json'));
  assert.equal(result.cases.filter((it) => it.passed).length, CASES);
  return [await bench.within(`\`test\`, ${CASES} cases of a five-object template`, keelson(folder, 'test'), LIMIT_MS)];
}
