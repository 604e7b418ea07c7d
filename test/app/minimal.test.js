import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { render } from '../../src/index.ts';
import { errorsOf } from '../support/apps.js';
import { scratch } from '../support/scratch.js';

const namedApp = (folder) => ({
  [`${folder}/keelson.yaml`]: 'version: 1\ncomponents: {web: {template: ./t}}',
  [`${folder}/t/values.schema.yaml`]: 'type: object',
  [`${folder}/t/t.yaml.hbs`]: 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{app.name}}\n',
});

test('an app has one name, through a link too', async () => {
  const cwd = scratch(namedApp('shop'));
  symlinkSync('shop', join(cwd, 'current'));
  assert.is((await render({ cwd, path: 'current' })).objects[0].metadata.name, 'shop');
});

test("the random name of Argo CD's checkout never reaches the output", async () => {
  const path = '_cmp_server/3f2a';
  assert.match((await errorsOf(namedApp(path), { path }))[0], /unknown-fact: the app's name is not known \(set name/);
});

const routeApp = (service, rest = '') => ({
  'keelson.yaml': `version: 1\napiVersions: [route.openshift.io/v1]\n${rest}components:
  web: {template: route, values: {service: ${service}, serviceCA: true}}`,
});

test('a route needs no namespace', async () => {
  const { objects } = await render({ cwd: scratch(routeApp('web')) });
  assert.is(objects[0].metadata.name, 'web');
  assert.is(objects[0].metadata.namespace, undefined);
});

test("a route's generated host is checked with the app's namespace", async () => {
  const { findings } = await render({ cwd: scratch(routeApp('n'.repeat(59), 'namespace: shop\n')) });
  assert.match(findings[0].message, 'generated host');
});

test.run();
