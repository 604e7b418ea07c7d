import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { application, branchOf, configMap, reviewOf } from '../support/review.js';

const object = (apiVersion, kind, name, rest, annotations) => ({
  apiVersion,
  kind,
  metadata: { name, annotations },
  ...rest,
});
const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });
const pod = (container, annotations) =>
  object('v1', 'Pod', 'tool', { spec: { containers: [{ name: 'tool', image: 'tool:1', ...container }] } }, annotations);
const admin = object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'reader', {
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: 'shop' }],
});

function changed(before, after) {
  const repo = branchOf({
    'argo/web.yaml': application('web', { path: 'web' }),
    'web/kept.yaml': configMap('kept'),
    'web/it.yaml': before,
  });
  repo.write({ 'web/it.yaml': after });
  return repo;
}

const changeOf = ({ apps }, action) => apps[0].changes.find((it) => it.action === action);
const printed = async ({ path }, ...flags) =>
  (await keelson(['review', '--base', 'main', ...flags], { cwd: path })).stdout;

test('a new object and a deleted one come with their content, and a privilege does not block', async () => {
  const repo = changed(configMap('gone', 'farewell'), admin);
  const report = await reviewOf(repo);
  assert.is(report.code, 0);
  assert.equal(changeOf(report, 'create').content, { ...admin, metadata: { name: 'reader' } });
  assert.equal(changeOf(report, 'create').risks, ['privilege']);
  assert.equal(changeOf(report, 'delete').content, {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'gone', namespace: 'shop' },
    data: { key: 'farewell' },
  });
  assert.not('content' in changeOf(report, 'unchanged'));
  for (const format of ['text', 'markdown', 'html'])
    assert.match(await printed(repo, '-o', format), /key: farewell[^]*name: cluster-admin/);
});

test('a Secret shows its keys and no value, however short, also inside a custom resource', async () => {
  const holder = object('example.com/v1', 'Holder', 'holder', { spec: { manifest: secret('inner', { pin: 'q7z' }) } });
  for (const fresh of [secret('fresh', { pin: 'q7z' }), holder]) {
    const report = await reviewOf(changed(secret('old', { code: 'z9q' }), fresh));
    assert.match(report.stdout, /"pin": "[^]*"code": "/);
    assert.not.match(report.stdout, /q7z|z9q|cTd6|ejlx/);
  }
});

test('a deleted object hides what is named as a credential', async () => {
  const report = await reviewOf(
    changed(pod({ env: [{ name: 'DB_PASSWORD', value: 'correct-horse' }] }), configMap('other')),
  );
  assert.match(report.stdout, 'DB_PASSWORD');
  assert.not.match(report.stdout, 'correct-horse');
});

test('a new hook shows its content and its privileges', async () => {
  const hook = pod({ securityContext: { privileged: true } }, { 'argocd.argoproj.io/hook': 'PreSync' });
  const { risks, content } = changeOf(await reviewOf(changed(configMap('gone'), hook)), 'create');
  assert.equal([risks, content.spec], [['privilege'], hook.spec]);
});

test('--omit shortens the report, and changes neither the JSON nor the verdict', async () => {
  const repo = changed(configMap('it', 'old'), configMap('it', 'new'));
  const text = await printed(repo, '--omit', 'ConfigMap');
  assert.match(text, /^Left out as asked: 1 object \(ConfigMap\)\.$[^]*1 to change/m);
  assert.not.match(text, 'data.key');
  assert.equal((await reviewOf(repo, '--omit', 'ConfigMap')).summary, ['web: update ConfigMap/it']);
});

test('every format starts with what was not reviewed and what was assumed', async () => {
  const repo = changed(configMap('it', 'old'), configMap('it', 'changed-value'));
  repo.write({ 'stray/map.yaml': configMap('stray') });
  for (const format of ['text', 'markdown', 'html']) {
    const output = await printed(repo, '-o', format);
    assert.match(output, /stray\/map\.yaml[^]*applied by hand: [^]*changed-value/);
    assert.match(output, '1 file not reviewed');
  }
});

test("every format names the instance and shows a change to the repository file, and omit is the base's", async () => {
  const file = (omit) => ({
    'keelson.repo.yaml': { version: 1, instances: { prod: { roots: [{ path: 'argo' }] } }, omit },
  });
  const maps = (value) => ({
    'web/a.yaml': configMap('a', value),
    'web/b.yaml': object('v1', 'Secret', 'b', { stringData: { value } }),
  });
  const repo = branchOf({
    ...file(['Secret']),
    'argo/web.yaml': application('web', { path: 'web' }),
    ...maps('first'),
  });
  repo.write({ ...file(['ConfigMap']), ...maps('second') });
  for (const format of ['text', 'markdown', 'html']) {
    const output = await printed(repo, '-o', format);
    assert.match(output, /decides what is reviewed[^]*omit\[0\][^]*web \(prod\)[^]*data\.key/);
    assert.match(output, /Left out as asked: 1 object \(Secret\)/);
  }
});

test.run();
