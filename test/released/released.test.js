// Release 0.1.0 wrote what is in files/: app/ with `init --template route --eject`, and the lock, the snapshot and
// rendered/ from that app and a copy of fixtures/cdi, against a real kube-apiserver. Never write them again.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

function copy() {
  const cwd = scratch();
  cpSync(join(import.meta.dirname, 'files'), cwd, { recursive: true });
  return cwd;
}

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));

for (const [app, what, objects] of [
  ['app', 'app and ejected template', 2],
  ['cdi', 'lock and built-in template', 4],
]) {
  test(`the released ${what} render the released bytes`, async () => {
    const { code, stderr } = await keelson(['render', app, '--output-dir', `rendered/${app}`], { cwd: copy() });
    assert.is(code, 0, stderr);
    assert.match(stderr, `0 files written, 0 removed, ${objects} unchanged`);
  });
}

test('the released output folder is still known as our own, so its old files are removed', async () => {
  const cwd = copy();
  await keelson(['render', 'app', '--output-dir', 'rendered/cdi'], { cwd });
  assert.equal(readdirSync(join(cwd, 'rendered/cdi')), readdirSync(join(cwd, 'rendered/app')));
});

test('the released snapshot shows what changed, what did not, and what is new', async () => {
  const cwd = copy();
  edit(join(cwd, 'cdi/upload-proxy.yaml'), /image: [^\s,}]+/, 'image: proxy:2');
  edit(join(cwd, 'cdi/upload-proxy.yaml'), /$/, '---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}\n');
  const { report } = await keelsonJson(['diff', 'cdi', '--live', 'snapshot.yaml', '--server-side'], { cwd });
  assert.equal(Object.fromEntries(report.changes.map(({ kind, action }) => [kind, action])), {
    ServiceAccount: 'unchanged',
    Service: 'unchanged',
    Deployment: 'update',
    Route: 'unchanged',
    ConfigMap: 'create',
  });
  assert.equal(report.skipped, [
    { reason: "the snapshot is too old to hold the cluster's admission policies; take it again" },
  ]);
});

test.run();
