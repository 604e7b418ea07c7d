// The web-service fixture holds a Helm chart and its port. The real helm says whether they agree.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parseAllDocuments } from 'yaml';
import { render } from '../../src/index.ts';
import { binary, suiteNeeding } from '../support/binaries.js';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const FIXTURE = join(ROOT, 'fixtures/web-service');
const test = suiteNeeding('a Helm chart and its port', 'helm');

const read = (path) => readFileSync(join(FIXTURE, path), 'utf8');
const filesIn = (folder) => readdirSync(join(FIXTURE, folder)).map((name) => `${folder}/${name}`);
const inKindOrder = (objects) => objects.toSorted((a, b) => (a.kind < b.kind ? -1 : 1));

async function assertSameObjects(name, values, kinds) {
  const components = { web: { template: './template', values: { $yaml: 'values.yaml' } } };
  const cwd = scratch({ 'values.yaml': values, 'keelson.yaml': { version: 1, name, namespace: 'shop', components } });
  await cp(join(FIXTURE, 'template'), join(cwd, 'template'), { recursive: true });
  const { objects } = await render({ cwd });

  const args = ['template', name, join(FIXTURE, 'chart'), '--namespace=shop', '--values=values.yaml'];
  const printed = execFileSync(binary('helm'), args, { cwd, env: { HOME: cwd }, encoding: 'utf8' });
  const expected = parseAllDocuments(printed, { version: '1.1' }).map((document) => document.toJS());
  assert.equal(inKindOrder(objects), inKindOrder(expected));
  assert.is(objects.length, kinds);
}

for (const [environment, kinds] of Object.entries({ development: 2, staging: 5, production: 6 })) {
  test(`both give the same objects for ${environment}`, () =>
    assertSameObjects('shop', read(`values/${environment}.yaml`), kinds));
}

test('both give the same objects for the defaults, and compute the same names', async () => {
  await assertSameObjects('shop', '{}', 3);
  await assertSameObjects('shop-web', '{}', 3);
  await assertSameObjects('a'.repeat(50), `nameOverride: ${'b'.repeat(11)}-cut-here`, 3);
});

test('both remove a default with null, and keep zero', () =>
  assertSameObjects('shop', '{replicaCount: 0, podSecurityContext: {runAsNonRoot: null, runAsUser: 0}}', 3));

function sizeOf(paths) {
  const text = paths.map(read).join('');
  return { lines: text.split('\n').filter((line) => line.trim()).length, bytes: Buffer.byteLength(text) };
}

test('the port is shorter, by the figures in the manual', () => {
  const manual = readFileSync(join(ROOT, 'docs/templates.md'), 'utf8');
  const [chart, port] = [filesIn('chart/templates'), filesIn('template')];
  for (const [helm, keelson] of [
    [sizeOf(chart), sizeOf(port.filter((path) => path.endsWith('.hbs')))],
    [sizeOf([...chart, 'chart/Chart.yaml', 'chart/values.yaml']), sizeOf(port)],
  ]) {
    assert.ok(keelson.lines < helm.lines && keelson.bytes < helm.bytes, JSON.stringify({ helm, keelson }));
    assert.match(manual, `| ${helm.lines} | ${keelson.lines} | ${helm.bytes} | ${keelson.bytes} |`);
  }
});

test.run();
