// The whole path, through the built CLI, on a real API server.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { builtKeelson, ROOT } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

const APP = 'fixtures/platform';
const test = clusterSuite('render, diff and hand to Argo CD');

function diff(cluster) {
  const result = builtKeelson(['diff', APP, '--context', 'reader', '-o', 'json'], {
    env: { KUBECONFIG: cluster.kubeconfig },
  });
  assert.ok(result.stdout, result.stderr);
  return { code: result.code, changes: JSON.parse(result.stdout).changes };
}

test('against an empty cluster, without even the CRDs, everything is a creation', ({ cluster }) => {
  const { code, changes } = diff(cluster);
  assert.is(code, 1);
  assert.is(changes.length, JSON.parse(builtKeelson(['render', APP, '-o', 'json']).stdout).items.length);
  assert.equal([...new Set(changes.map(({ action }) => action))], ['create']);
});

test('kubectl applies the render, and then nothing differs', async ({ cluster }) => {
  await cluster.installCrds();
  cluster.apply(builtKeelson(['render', APP]).stdout);
  const { code, changes } = diff(cluster);
  assert.equal(
    changes.filter(({ action }) => action !== 'unchanged'),
    [],
  );
  assert.is(code, 0);
});

test("a changed image is the only difference, and the reader's requests were all reads", ({ cluster }) => {
  const [set] = JSON.parse(cluster.kubectl(['get', 'statefulsets', '-A', '-o', 'json']).stdout).items;
  const { name, image } = set.spec.template.spec.containers[0];
  cluster.kubectl([
    'set',
    'image',
    '-n',
    set.metadata.namespace,
    `statefulset/${set.metadata.name}`,
    `${name}=example.com/hotfix`,
  ]);

  const { code, changes } = diff(cluster);
  assert.is(code, 1);
  const field = {
    pointer: '/spec/template/spec/containers/0/image',
    path: `spec.template.spec.containers[name=${name}].image`,
    from: 'example.com/hotfix',
    to: image,
  };
  assert.equal(
    changes
      .filter(({ action }) => action !== 'unchanged')
      .map(({ kind, action, fields }) => ({ kind, action, fields })),
    [{ kind: 'StatefulSet', action: 'update', fields: [field] }],
  );
  const verbs = new Set(
    cluster
      .auditLog()
      .filter(({ user }) => user.username === 'reader')
      .map(({ verb }) => verb),
  );
  assert.ok(verbs.has('get'));
  assert.equal(
    [...verbs].filter((verb) => verb !== 'get' && verb !== 'list'),
    [],
  );
});

test("the plugin's command prints what render prints", () => {
  const [program, ...args] = parse(readFileSync('deploy/plugin.yaml', 'utf8')).spec.generate.command;
  assert.is(program, 'keelson');
  const env = {
    KUBE_VERSION: '1.33.4',
    KUBE_API_VERSIONS: 'v1,apps/v1',
    ARGOCD_APP_NAMESPACE: 'other',
    ARGOCD_APP_PARAMETERS: 'null',
  };
  const generated = builtKeelson(args, { cwd: join(ROOT, APP), env });
  assert.is(generated.code, 0, generated.stderr);
  assert.is(generated.stdout, builtKeelson(['render', APP]).stdout);
});

test('a missing context, a refused read and an unreachable cluster are no answer', async ({ cluster }) => {
  // A copy, which outlives the cluster.
  const kubeconfig = join(
    scratch({ config: cluster.kubectl(['config', 'view', '--flatten', '--raw']).stdout }),
    'config',
  );
  const expectNoAnswer = (context, cause) => {
    const { code, stdout, stderr } = builtKeelson(['diff', APP, '--kubeconfig', kubeconfig, '--context', context]);
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, cause);
    assert.not.match(stderr, /^\s+at /m);
  };
  expectNoAnswer('raeder', /did you mean reader/);
  cluster.kubectl(['delete', 'clusterrolebinding', 'reader']);
  expectNoAnswer('reader', /forbidden|may not/i);
  await cluster.stop();
  expectNoAnswer('admin', /127\.0\.0\.1/);
});

test.run();
