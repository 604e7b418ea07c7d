import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { listApps, renderApps, validateApps } from '../../src/index.ts';
import { keelson, keelsonJson } from '../support/cli.js';
import { application, branchOf, configMap } from '../support/review.js';
import { text } from '../support/scratch.js';
import { widgetCrd } from '../support/widget.js';

const instances = { prod: { roots: [{ path: 'argo/prod' }] }, test: { roots: [{ path: 'argo/test' }] } };
const widget = (size) => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, spec: { size } });
const spec = { type: 'object', properties: { size: { type: 'integer' } } };
const crd = widgetCrd({ type: 'object', properties: { spec } });
const elsewhere = application('far', {
  repoURL: 'https://user:hunter22@git.example.com/other.git',
  path: 'far',
  targetRevision: 'v1',
});

function fleet(more) {
  const repo = branchOf({
    'keelson.repo.yaml': { version: 1, instances },
    'argo/prod/operator.yaml': application('operator', { path: 'operator' }),
    'argo/prod/web.yaml': application('web', { path: 'web' }),
    'argo/test/web.yaml': application('web', { path: 'web' }),
    'operator/crd.yaml': crd,
    'web/map.yaml': configMap('web'),
    ...more,
  });
  return {
    ...repo,
    apps: (...args) => keelson(['apps', ...args, '--offline'], { cwd: repo.path }),
    json: (...args) => keelsonJson(['apps', ...args, '--offline'], { cwd: repo.path }),
  };
}

const statuses = ({ apps }) => apps.map(({ instance, name, status }) => `${instance}/${name} ${status}`);

test('apps prints the tree of each instance', async () => {
  const { code, stdout } = await fleet().apps();
  assert.is(code, 0);
  assert.snapshot(
    stdout,
    text`
      Instance prod
      APP         SOURCE     DESTINATION        DEFINED IN
      argo/prod   argo/prod  (applied by hand)  keelson.repo.yaml
        operator  operator   in-cluster shop    argo/prod/operator.yaml
        web       web        in-cluster shop    argo/prod/web.yaml

      Instance test
      APP        SOURCE     DESTINATION        DEFINED IN
      argo/test  argo/test  (applied by hand)  keelson.repo.yaml
        web      web        in-cluster shop    argo/test/web.yaml

      5 apps in 2 instances.
    `,
  );
});

test('apps are chosen by glob and instance, a login is not shown, and a misspelt choice is refused', async () => {
  const { apps, json } = fleet({ 'argo/test/far.yaml': elsewhere });
  const { report, stdout } = await json('list', 'f*', 'web', '--instance', 'test');
  assert.equal(
    report.apps.map(({ name }) => name),
    ['far', 'web'],
  );
  assert.is(report.apps[0].sources[0].repoURL, 'https://git.example.com/other.git');
  assert.not.match(stdout, 'hunter22');
  for (const [args, hint] of [
    [['validate', 'wab'], 'web'],
    [['render', '--instance', 'prd'], 'prod'],
  ]) {
    const { code, stderr } = await apps(...args);
    assert.is(code, 2);
    assert.match(stderr, `did you mean ${hint}`);
  }
});

test("a CRD judges the other apps on its cluster, named or not, and no other cluster's", async () => {
  const destination = { name: 'edge', namespace: 'shop' };
  const { json } = fleet({
    'web/widget.yaml': widget('big'),
    'argo/prod/edge.yaml': application('web-edge', { path: 'web' }, { destination }),
  });
  for (const names of [[], ['web*']]) {
    const { code, report } = await json('validate', ...names);
    assert.is(code, 1);
    assert.equal(
      report.findings.map(({ file, field, apps }) => [file, field, apps]),
      [['web/widget.yaml', 'spec.size', ['web (prod)']]],
    );
    assert.equal(
      statuses(report).filter((it) => it.includes('web')),
      ['prod/web-edge valid', 'prod/web invalid', 'test/web valid'],
    );
  }
});

test("the Kubernetes version is the instance's, unless one is given, and a shared error is said once", async () => {
  const flow = {
    apiVersion: 'flowcontrol.apiserver.k8s.io/v1beta3',
    kind: 'FlowSchema',
    metadata: { name: 'f' },
    spec: { priorityLevelConfiguration: { name: 'a' } },
  };
  const old = { prod: { ...instances.prod, kubeVersion: '1.31' }, test: { ...instances.test, kubeVersion: '1.31' } };
  const { apps } = fleet({ 'keelson.repo.yaml': { version: 1, instances: old }, 'web/flow.yaml': flow });
  assert.is((await apps('validate')).code, 0);
  const { code, stdout } = await apps('validate', '--kube-version', '1.32');
  assert.equal([code, stdout.match(/^error/gm).length], [1, 1]);
  assert.match(stdout, 'in apps web (prod), web (test)');
});

test('an app that cannot be rendered is named, and then render prints and writes nothing', async () => {
  for (const [files, name, validated, rendered] of [
    [{ 'argo/prod/far.yaml': elsewhere }, 'far (prod)', 0, 2],
    [{ 'argo/prod/lost.yaml': application('lost', { path: 'nowhere' }) }, 'lost (prod)', 2, 2],
    [{ 'operator/broken.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: [\n' }, 'operator (prod)', 1, 1],
  ]) {
    const { apps, path } = fleet(files);
    const validation = await apps('validate');
    assert.equal([validation.code, validation.stdout.includes(name)], [validated, true], validation.stdout);
    for (const flags of [[], ['--output-dir', 'out']]) {
      const { code, stdout, stderr } = await apps('render', ...flags);
      assert.equal(
        [code, stdout, stderr.includes(name), existsSync(join(path, 'out'))],
        [rendered, '', true, false],
        stderr,
      );
    }
    assert.match((await apps('render', 'web', '--instance', 'prod')).stdout, 'kind: ConfigMap');
  }
});

test('a failed app is an error in every format, and a skip names its file', async () => {
  const { apps } = fleet({
    'argo/prod/gone.yaml': application('gone', { path: 'gone' }),
    'argo/prod/far.yaml': elsewhere,
  });
  const report = async (format) => (await apps('validate', '-o', format)).stdout;
  const [{ executionSuccessful, toolExecutionNotifications }] = JSON.parse(await report('sarif')).runs[0].invocations;
  assert.is(executionSuccessful, false);
  assert.equal(
    toolExecutionNotifications.map((it) => `${it.level} ${it.locations[0].physicalLocation.artifactLocation.uri}`),
    ['note argo/prod/far.yaml', 'error argo/prod/gone.yaml'],
  );
  assert.match(await report('junit'), /errors="1" skipped="1"[^]*<error message="[^"]*gone/);
  assert.match(await report('github'), '::error file=argo/prod/gone.yaml,title=failed::');
});

test('render names an app that renders no object', async () => {
  const web = application('web', { path: 'web', directory: { include: '*.yml' } });
  const { code, stdout, stderr } = await fleet({ 'argo/test/web.yaml': web }).apps(
    'render',
    'web',
    '--instance',
    'test',
  );
  assert.equal([code, stdout], [0, '']);
  assert.match(stderr, 'it renders no object');
});

test('--output-dir gives each app a folder, and only a render of everything empties that of an app that is gone', async () => {
  const { apps, git, path } = fleet({ 'argo/test/odd.yaml': application('../..', { path: 'web' }) });
  const filesIn = (folder) => readdirSync(join(path, 'out', folder));
  assert.is((await apps('render', '--output-dir', 'out')).code, 0);
  assert.equal(filesIn('prod/web'), ['.keelson-output', 'configmap_shop_web.yaml']);
  assert.equal(filesIn('.'), ['prod', 'test']);
  assert.is(filesIn('test').length, 3);
  git('rm', 'argo/prod/web.yaml');
  await apps('render', 'operator', '--output-dir', 'out');
  assert.is(filesIn('prod/web').length, 2);
  assert.match((await apps('render', '--output-dir', 'out')).stderr, 'Render: 0 files written, 2 removed');
  assert.equal(filesIn('prod/web'), []);
});

test('an Application in another namespace is found by its own name', async () => {
  const tenant = application('cart', { path: 'web' });
  tenant.metadata.namespace = 'tenants';
  const { report } = await fleet({ 'argo/test/cart.yaml': tenant }).json('cart');
  assert.equal(
    report.apps.map(({ name }) => name),
    ['tenants_cart'],
  );
});

test('the library gives the same answers', async () => {
  const options = { cwd: fleet().path, instance: 'test', names: ['web'], offline: true, cache: false };
  assert.is((await listApps(options)).apps[0].file, 'argo/test/web.yaml');
  assert.equal(statuses(await validateApps(options)), ['test/web valid']);
  assert.equal((await renderApps(options)).apps[0].objects[0].data, { key: 'old' });
});

test('validate leaves out what the repository file and --exclude name, and says so of a path that was typed', async () => {
  const { path } = branchOf({
    'keelson.repo.yaml': { version: 1, exclude: ['a/tests/**'] },
    'a/good.yaml': configMap('good'),
    'a/tests/bad.yaml': configMap('Bad'),
    'a/tests/app/keelson.yaml': 'version: [',
    'a/drafts/bad.yaml': configMap('Bad'),
  });
  const validate = async (...args) => (await keelsonJson(['validate', ...args], { cwd: join(path, 'a') })).report;
  assert.equal(
    (await validate()).findings.map(({ file }) => file),
    ['drafts/bad.yaml'],
  );
  assert.equal(await validate('--exclude', 'drafts'), { objects: 1, findings: [], skipped: [] });
  assert.equal((await validate('tests/bad.yaml')).skipped, [{ file: 'tests/bad.yaml', reason: 'it is excluded' }]);
  assert.equal(await validate('--changed', 'tests/bad.yaml'), { objects: 0, findings: [], skipped: [] });
});

test.run();
