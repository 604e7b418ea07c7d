// Runs what the README and the first-app page tell a reader to type.
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import * as assert from 'uvu/assert';
import { diff, snapshot } from '../../src/index.ts';
import { binary } from '../support/binaries.js';
import { BIN, ROOT } from '../support/cli.js';
import { clusterSuite, crdFiles } from '../support/cluster.js';
import { repository } from '../support/git.js';
import { follow } from '../support/manual.js';
import { scratch } from '../support/scratch.js';

const test = clusterSuite('the manual', async (cluster) => {
  await cluster.installCrds(crdFiles.filter((file) => file.includes('routes.')));
  const HOME = scratch();
  symlinkSync(BIN, join(HOME, 'keelson'));
  for (const name of ['kubectl', 'helm']) symlinkSync(binary(name), join(HOME, name));
  return { env: { HOME, PATH: HOME + delimiter + process.env.PATH, KUBECONFIG: cluster.kubeconfig } };
});

test('a first app', ({ env }) => {
  assert.ok(follow('docs/first-app.md', { cwd: repository().path, env, appFile: 'apps/cache/keelson.yaml' }) > 0);
});

// Second, since it leaves an APIService that has no server, which every later diff would remark on.
test('the README', ({ env }) => {
  assert.ok(follow('README.md', { cwd: ROOT, env }) > 0);
});

test("the library finds the cluster through the process's variables", async ({ cluster }) => {
  process.env.KUBECONFIG = cluster.kubeconfig;
  const cwd = scratch({ 'default.yaml': { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } } });
  assert.is((await diff({ cwd })).changes[0].action, 'unchanged');
  assert.match(JSON.stringify(await snapshot({ cwd })), '"kubernetes.io/metadata.name":"default"');
});

test.run();
