import { build } from 'esbuild';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT } from './support/cli.js';
import { repository } from './support/git.js';

test('importing the built library loads no package, and few of its own files', async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['dist/lib/index.js'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    metafile: true,
    write: false,
    plugins: [
      {
        name: 'static',
        setup: (it) =>
          it.onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : null)),
      },
    ],
  });
  const loaded = Object.keys(metafile.inputs);
  assert.ok(loaded.length < 10 && loaded.every((file) => file.startsWith('dist/lib/')), loaded.join());
});

test('the built library reviews a branch', async () => {
  const { review } = await import('keelson');
  const map = (value) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data: { value } });
  const repo = repository({
    'web/keelson.yaml': { version: 1, namespace: 'shop', components: { map: { manifests: ['./map.json'] } } },
    'web/map.json': map('old'),
  });
  repo.write({ 'web/map.json': map('new') });
  const { apps } = await review({ cwd: repo.path, base: 'HEAD' });
  assert.equal(
    apps.map(({ name, changes }) => [name, changes[0].fields[0].to]),
    [['web', 'new']],
  );
});

test.run();
