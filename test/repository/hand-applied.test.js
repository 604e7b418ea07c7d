import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson, keelsonJson } from '../support/cli.js';
import { application, branchOf, configMap, reviewOf, URL } from '../support/review.js';

const web = application('web', { path: 'web' });
const beside = (text) => `${JSON.stringify(web)}\n---\n${text}`;
const namespace = (name) => `apiVersion: v1\nkind: Namespace\nmetadata: {name: ${name}}\n`;
const project = (spec) => `apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: a}\nspec: ${spec}\n`;
const idleSet = (more) => ({
  ...web,
  kind: 'ApplicationSet',
  spec: { generators: [{ list: { elements: [] } }], template: { metadata: { name: 'a' }, spec: web.spec }, ...more },
});

async function check(files, ...args) {
  const { path } = branchOf({ 'argo/web.yaml': web, 'web/a.yaml': configMap('a'), ...files });
  const { code, report, stdout } = await keelsonJson(['apps', 'validate', ...args], { cwd: path });
  return { code, stdout, found: report.findings.map((it) => `${it.severity} ${it.rule} ${it.file}`), ...report };
}

test('a child Application whose name is not text is an error', async () => {
  const child = { ...web, metadata: { name: 123 } };
  const { found } = await check({ 'argo/web.yaml': application('root', { path: 'apps' }), 'apps/web.json': child });
  assert.ok(found.includes('error wrong-type apps/web.json'));
});

for (const [what, file, content, rule] of [
  ['an AppProject that does not parse', 'argo/project.yaml', project('['), 'yaml-syntax'],
  ['an AppProject in Latin-1', 'argo/project.yaml', Buffer.from(project('{description: é}'), 'latin1'), 'encoding'],
  ['an AppProject with a misspelt field', 'argo/project.yaml', project('{sourceRepo: []}'), 'unknown-field'],
  ["a Namespace in an Application's file", 'argo/web.yaml', beside(namespace('Shop_1')), 'object-name'],
  ['an ApplicationSet without apps', 'argo/set.yaml', idleSet({ goTemplat: true }), 'unknown-field'],
  ['a kustomization of Applications', 'argo/kustomization.yaml', 'resources: [', 'yaml-syntax'],
]) {
  test(`apps validate reports ${what}`, async () => {
    const { code, found } = await check({ [file]: content });
    assert.equal([code, found], [1, [`error ${rule} ${file}`]]);
  });
}

test('an AppProject that lies apart fails nothing, since it may not be applied', async () => {
  const { code, found } = await check({ 'old/project.yaml': project('[') });
  assert.equal([code, found], [0, ['warning yaml-syntax old/project.yaml']]);
});

test('an ApplicationSet without apps is listed as skipped', async () => {
  const { code, skipped } = await check({ 'argo/set.yaml': idleSet() });
  assert.equal(skipped, [
    { file: 'argo/set.yaml', object: 'ApplicationSet web', reason: 'it generates no Application' },
  ]);
  assert.is(code, 0);
});

const asYaml = (name, source = `repoURL: ${URL}, path: web`) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ${name}, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source: {${source}}
`;
const repositoryWith = (files) => branchOf({ 'argo/web.yaml': web, 'web/a.yaml': configMap('a'), ...files });

for (const file of ['argo/patch-operator.yaml', 'argo/values-api.yaml']) {
  test(`${file} is a broken Application if it has every part of one`, async () => {
    const whole = await check({ [file]: asYaml('api', `repoUrl: ${URL}, path: web`) });
    assert.equal([whole.code, whole.found], [1, [`error not-a-manifest ${file}`]]);
    const part = await check({ [file]: asYaml('api', 'targetRevision: v2') }, '--strict');
    assert.is(part.code, 0, part.stdout);
  });
}

test('what may have been an Application is named by every apps command', async () => {
  const repo = repositoryWith({
    'argo/a.yaml': '404: Not Found\n',
    'argo/b.yaml': 'version https://git-lfs.github.com/spec/v1\noid sha256:aa\nsize 3\n',
    'argo/c.yaml': '\0GITCRYPT\0a',
    'argo/values.yaml': '',
    'argo/notes.yaml': 'owner: a\n',
    'docs/a.yaml': '404: Not Found\n',
  });
  for (const command of ['list', 'validate', 'render']) {
    const { stdout, stderr } = await keelson(['apps', command], { cwd: repo.path });
    assert.equal((stdout + stderr).match(/(?<=^skipped: .*)\b\w+\/\w+\.yaml/gm), [
      'argo/a.yaml',
      'argo/b.yaml',
      'argo/c.yaml',
    ]);
  }
});

for (const [what, file, text] of [
  ['another Application', 'argo/web.yaml', asYaml('api') + asYaml('web')],
  ['a Namespace', 'argo/api.yaml', asYaml('api') + namespace('shop')],
]) {
  test(`an Application that has run into ${what} is named by every command`, async () => {
    const repo = repositoryWith({});
    repo.write({ [file]: text });
    for (const command of ['apps list', 'apps validate', 'apps render', 'review --base main']) {
      const { stdout, stderr } = await keelson(command.split(' '), { cwd: repo.path });
      assert.is((stdout + stderr).match(/the key "?kind"? is already set on line 2/g)?.length, 1, command);
      assert.not.match(stdout + stderr, 'holds no object');
    }
  });
}

test('a review tells of a tag in a hand-applied Application only when it is new', async () => {
  const tagged = asYaml('web').replace('shop', '!a shop');
  const rulesAfter = async (before, after) => {
    const repo = repositoryWith({ 'argo/web.yaml': before });
    repo.write({ 'argo/web.yaml': after });
    return (await reviewOf(repo)).apps.flatMap(({ findings }) => findings.map(({ rule }) => rule));
  };
  assert.equal(await rulesAfter(asYaml('web'), tagged), ['unknown-tag']);
  assert.equal(await rulesAfter(tagged, `# web\n${tagged}`), []);
});

test('two Applications with one name are named only if they share a folder', async () => {
  const { skipped } = await check({ 'argo/x.yaml': asYaml('web'), 'staging/web.yaml': asYaml('web') });
  const reason = 'the Application web is also in argo/web.yaml, and one Argo CD keeps only one of them';
  assert.equal(skipped, [{ file: 'argo/x.yaml', reason }]);
});

test('with a name, only the file of that app is checked', async () => {
  const { found } = await check({ 'argo/web.yaml': beside(namespace('A')), 'argo/project.yaml': project('[') }, 'web');
  assert.equal(found, ['error object-name argo/web.yaml']);
});

test("a Secret in an Application's file is not quoted", async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {password: hunter2-hunter2!}\n';
  const { code, stdout } = await check({ 'argo/web.yaml': beside(secret) });
  assert.is(code, 1);
  assert.not.match(stdout, 'hunter2');
});

test('sound files, templates, samples and excluded files pass a strict validation', async () => {
  const files = {
    'argo/web.yaml': beside(namespace('shop')),
    'argo/project.yaml': project('{sourceRepos: ["*"]}'),
    'chart/Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
    'chart/templates/project.yaml': project('\n{{ toYaml .Values }}'),
    'ansible/project.yaml': project('\n{% if a %}'),
    'examples/project.yaml': project('['),
    'old/project.yaml': project('['),
    'keelson.repo.yaml': 'version: 1\nexclude: [old]\n',
  };
  const { code, stdout } = await check(files, '--strict');
  assert.is(code, 0, stdout);
});

test.run();
