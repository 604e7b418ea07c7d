import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { REPO, SHOP } from '../support/applications.js';
import { binary } from '../support/binaries.js';
import { keelson, ROOT } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { scratch } from '../support/scratch.js';

const test = clusterSuite('deploy', async (cluster) => {
  await cluster.installCrds();
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd', labels } });
});

/** The part of Argo CD's repo-server that a sidecar relies on, with more containers and volumes. */
function repoServer(containers = [], volumes = []) {
  const labels = { app: 'repo-server' };
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const container = (name) => ({ name, image: 'registry.example.com/argocd:v3', securityContext });
  const spec = {
    initContainers: [container('copyutil')],
    containers: [container('argocd-repo-server'), ...containers],
    volumes: [...['var-files', 'plugins', 'tmp'].map((name) => ({ name, emptyDir: {} })), ...volumes],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'argocd-repo-server', namespace: 'argocd' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

const read = (path) => readFileSync(join(ROOT, 'deploy', path), 'utf8');
const withGuard = (yaml) => yaml.replace(/^( *)# (?=env:| *- \{)/gm, '$1');
const names = (items) => items.map(({ name }) => name).sort();

/** The pod as the server would store it. A warning, such as the restricted profile's, is a failure. */
function acceptedPod(cluster, deployment) {
  const { stdout } = cluster.apply(deployment, ['--dry-run=server', '--warnings-as-errors', '-o', 'json']);
  return JSON.parse(stdout).spec.template.spec;
}

function assertGuarded({ containers, volumes }) {
  const { env, volumeMounts } = containers.find(({ name }) => name === 'keelson');
  const volume = volumes.find(({ secret }) => secret);
  const { mountPath } = volumeMounts.find(({ name }) => name === volume.name);
  assert.is(env.find(({ name }) => name === 'KEELSON_GUARD').value, `${mountPath}/guard.yaml`);
}

for (const [component, initContainers] of [
  ['sidecar', ['copyutil']],
  ['stock-node', ['copyutil', 'keelson-install']],
]) {
  test(`deploy/${component} adds the sidecar and keeps the rest`, ({ cluster }) => {
    const kustomized = (patch) => {
      const folder = scratch({
        'argocd.yaml': repoServer(),
        'kustomization.yaml': { resources: ['argocd.yaml'], components: [component] },
        [`${component}/patch.yaml`]: patch,
      });
      cpSync(join(ROOT, 'deploy', component), join(folder, component), { recursive: true, force: false });
      return execFileSync(binary('kustomize'), ['build', folder], { encoding: 'utf8' });
    };
    const patch = read(`${component}/patch.yaml`);
    const pod = acceptedPod(cluster, kustomized(patch));
    assert.equal(names(pod.containers), ['argocd-repo-server', 'keelson']);
    assert.equal(names(pod.initContainers), initContainers);
    assertGuarded(acceptedPod(cluster, kustomized(withGuard(patch))));

    cluster.apply(repoServer());
    const target = ['-n', 'argocd', 'deployment', 'argocd-repo-server'];
    const patched = cluster.kubectl(['patch', ...target, '--patch', patch, '-o', 'json']);
    cluster.kubectl(['delete', ...target]);
    assert.is(patched.code, 0, patched.stderr);
    assert.equal(JSON.parse(patched.stdout).spec.template.spec, pod);
  });
}

test("the chart's values and the OpenShift patch hold the same sidecar", ({ cluster }) => {
  const [sidecar] = parse(read('sidecar/patch.yaml')).spec.template.spec.containers;
  const { runAsUser: _, ...anyUser } = sidecar.securityContext;
  const files = [
    ['helm-values.yaml', ({ repoServer: it }) => [it.extraContainers, it.volumes], sidecar],
    [
      'openshift-gitops.yaml',
      ({ spec: { repo } }) => [repo.sidecarContainers, repo.volumes],
      { ...sidecar, securityContext: anyUser },
    ],
  ];
  for (const [file, partsOf, expected] of files) {
    assert.equal(partsOf(parse(read(file)))[0], [expected]);
    acceptedPod(cluster, repoServer(...partsOf(parse(read(file)))));
    assertGuarded(acceptedPod(cluster, repoServer(...partsOf(parse(withGuard(read(file)))))));
  }
});

test('the server takes the Applications and the ApplicationSet, and drops no field', async ({ cluster }) => {
  const cwd = scratch(SHOP);
  const flags = ['--auto-sync', '--finalizer', '--set', 'web.name={{x}}', '--values', 'overrides/big.yaml'];
  for (const args of [[], flags, ['-e', 'west'], ['-e', 'east', ...flags]]) {
    const { stdout } = await keelson(['argocd', 'application', 'apps/shop', '--repo', REPO, ...args], { cwd });
    const object = parse(stdout);
    const stored = cluster.apply(stdout, ['--dry-run=server', '--validate=strict', '-o', 'json']);
    assert.equal(JSON.parse(stored.stdout).spec, object.spec);
  }
});

test.run();
