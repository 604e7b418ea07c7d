import { delimiter, dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { GENERATE_PATHS } from '../../../src/argocd/application/generate-paths.ts';
import { repositoryUrl } from '../../../src/argocd/application/repository-url.ts';
import { REPO, SHOP } from '../../support/applications.js';
import { ECHO, echoApp } from '../../support/apps.js';
import { binary, suiteNeeding } from '../../support/binaries.js';
import { keelson, keelsonJson } from '../../support/cli.js';
import { repository } from '../../support/git.js';
import { scratch } from '../../support/scratch.js';

const shop = repository(SHOP);
shop.git('remote', 'add', 'origin', REPO.replace('//', '//bot:t0ken@'));

const printed = async (args, cwd = shop.path) =>
  (await keelsonJson(['argocd', 'application', ...args], { cwd })).report;

async function refusal([appFile, ...flags]) {
  const cwd = scratch({ ...ECHO, 'keelson.yaml': appFile });
  const { code, stdout, stderr } = await keelson(['argocd', 'application', '--repo', REPO, ...flags], { cwd });
  assert.is(stdout, '');
  return `${code} ${stderr}`;
}

test('an Application has the name, the ignored fields and the inputs of its environment', async () => {
  const expected = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: {
      name: 'shop-east',
      namespace: 'argocd',
      annotations: { [GENERATE_PATHS]: '.;/fleet/east.yaml;/templates/echo' },
    },
    spec: {
      project: 'retail',
      source: {
        repoURL: REPO,
        targetRevision: 'HEAD',
        path: 'apps/shop',
        plugin: { name: 'keelson', parameters: [{ name: 'env', string: 'east' }] },
      },
      destination: { name: 'east', namespace: 'shop' },
      syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
      ignoreDifferences: [{ kind: 'ConfigMap', name: 'settings', namespace: 'shop', jsonPointers: ['/data/{{x}}'] }],
    },
  };
  assert.equal(await printed(['apps/shop', '--env', 'east']), expected);
  const { stdout } = await keelson(['argocd', 'application', '-e', 'east'], { cwd: join(shop.path, 'apps/shop') });
  assert.equal(parse(stdout), expected);
});

test("by default an app goes to project default on Argo CD's own cluster, and nothing is deleted or automatic", async () => {
  const cwd = scratch({ ...ECHO, 'keelson.yaml': echoApp('{}', 'name: web') });
  const { metadata, spec } = await printed(['--repo', REPO], cwd);
  assert.equal(metadata, { name: 'web', namespace: 'argocd' });
  assert.equal(spec, {
    project: 'default',
    source: { repoURL: REPO, targetRevision: 'HEAD', path: '.', plugin: { name: 'keelson' } },
    destination: { server: 'https://kubernetes.default.svc' },
  });
  assert.is((await printed(['--repo', REPO, '-n', 'other'], cwd)).spec.destination.namespace, 'other');
});

test('flags reach the Application, and a values file is an input with all that it refers to', async () => {
  const flags = '--finalizer --auto-sync --revision v2 --argocd-namespace gitops --values overrides/big.yaml';
  const { metadata, spec } = await printed(['apps/shop', '-e', 'west', ...flags.split(' '), '--set', 'web.name=a=b']);
  assert.equal(metadata, {
    name: 'shop-west',
    namespace: 'gitops',
    annotations: { [GENERATE_PATHS]: '.;/fleet/west.yaml;/overrides/big.yaml;/overrides/size.yaml;/templates/echo' },
    finalizers: ['resources-finalizer.argocd.argoproj.io'],
  });
  assert.is(spec.source.targetRevision, 'v2');
  assert.equal(spec.syncPolicy, { automated: { prune: true, selfHeal: true } });
  assert.equal(spec.source.plugin.parameters, [
    { name: 'env', string: 'west' },
    { name: 'values', array: ['../../overrides/big.yaml'] },
    { name: 'set', map: { 'web.name': 'a=b' } },
  ]);
});

test('assignments whose order matters stay in order', async () => {
  for (const array of [
    ['web.args[0]=a', 'web.args[1]=b'],
    ['web.labels.a=1', 'web.labels=null'],
  ]) {
    const { spec } = await printed(['apps/shop', '-e', 'west', ...array.flatMap((it) => ['--set', it])]);
    assert.equal(spec.source.plugin.parameters.at(-1), { name: 'set', array });
  }
});

test('an ApplicationSet keeps objects on deletion unless the finalizer is asked for', async () => {
  assert.equal((await printed(['apps/shop'])).spec.syncPolicy, { preserveResourcesOnDeletion: true });
  assert.is((await printed(['apps/shop', '--finalizer'])).spec.syncPolicy, undefined);
});

test('what Argo CD would refuse or get wrong is refused first', async () => {
  const app = (rest) => echoApp('{}', `name: web\n${rest}`);
  const cases = [
    [
      [app('namespace: a\nenvironments: {x: {}, y: {argocd: {destination: {name: in-cluster}}}, z: {namespace: b}}')],
      "2 error: environments x, y would land together in namespace a of Argo CD's own cluster",
    ],
    [[app('environments: {us_east: {}}')], '2 error: web-us_east cannot name an Application'],
    [[app('environments: {east: {}}'), '-e', 'eats'], 'did you mean east?'],
    [[app('argocd: {destination: {name: a, server: b}}')], /^1 .*both a name and a server\n.*keelson.yaml:7/],
    [[app('namespace: a'), '-n', 'b'], '2 error: the plugin renders web for namespace a'],
    [[app(''), '--argocd-namespace', 'Argo'], '2 error: --argocd-namespace must have only'],
    [[app(''), '--values', join(scratch({ 'v.yaml': '{}' }), 'v.yaml')], "is not a file of the app's repository"],
    [[app(''), '--set', 'web.replicas=many'], /^1 error/],
    [[app(''), 'echo'], '2 error: echo holds no keelson.yaml'],
  ];
  for (const [args, expected] of cases) assert.match(await refusal(args), expected);
});

test('a secret is neither put in the Application nor quoted', async () => {
  const message = await refusal([echoApp('{}', 'name: web'), '--set', 'web.password=hunter2hunter2']);
  assert.match(message, '2 error: --set web.password is a secret');
  assert.not.match(message, 'hunter2');
});

test('a URL loses its credentials, and ssh keeps its user', () => {
  const urls = {
    'https://t0ken@example.com/a.git': 'https://example.com/a.git',
    'https://me@corp:p@ss@example.com:8443/a@b.git?token=t0ken': 'https://example.com:8443/a@b.git',
    'ssh://git:t0ken@example.com:2222/a.git': 'ssh://git@example.com:2222/a.git',
    'git@example.com:team/a.git': 'git@example.com:team/a.git',
  };
  for (const [given, expected] of Object.entries(urls)) assert.is(repositoryUrl(given, '.'), expected);
  for (const given of ['../a', 'C:/a', 'x::https://t0ken@example.com/a', 'https://me:t0/ken@example.com/a']) {
    assert.throws(
      () => repositoryUrl(given, '.'),
      ({ message }) => message === '--repo is not a URL',
      given,
    );
  }
});

test('the remote is origin, or else the only one', () => {
  const { path, git } = repository();
  assert.throws(() => repositoryUrl(undefined, path), /has no remote/);
  git('remote', 'add', 'fork', 'git@example.com:fork.git');
  assert.is(repositoryUrl(undefined, path), 'git@example.com:fork.git');
  git('remote', 'add', 'upstream', 'git@example.com:upstream.git');
  assert.throws(() => repositoryUrl(undefined, path), /several remotes and no origin/);
  git('remote', 'add', 'origin', REPO);
  assert.is(repositoryUrl(undefined, path), REPO);
});

const toolTest = suiteNeeding('apps that need a tool', 'helm', 'kustomize');

toolTest('helm and kustomize are found on PATH', async () => {
  const map = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
  const components = { chart: { helm: { chart: './chart' } }, overlay: { kustomize: './overlay' } };
  const cwd = scratch({
    'keelson.yaml': { version: 1, name: 'web', namespace: 'shop', components },
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'chart/templates/map.yaml': map('a'),
    'overlay/kustomization.yaml': { resources: ['map.yaml'] },
    'overlay/map.yaml': map('b'),
  });
  const PATH = ['helm', 'kustomize'].map((name) => dirname(binary(name))).join(delimiter);
  const { report } = await keelsonJson(['argocd', 'application', '--repo', REPO], { cwd, env: { PATH } });
  assert.is(report.kind, 'Application');
});

test.run();
toolTest.run();
