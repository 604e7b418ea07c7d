import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { keelson } from '../support/cli.js';
import { repository } from '../support/git.js';
import { branchOf, configMap, reviewOf } from '../support/review.js';
import { scratch, text } from '../support/scratch.js';

const WEB = text`
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: {{app.name}}
  spec:
    selector:
      matchLabels: {app: {{values.label}} }
    template:
      metadata:
        labels: {app: {{values.label}} }
      spec:
        containers:
          - name: web
            image: web:{{values.tag}}
            resources: {limits: {memory: {{values.memory}} } }
`;
const TEMPLATE = {
  'web/values.schema.yaml': 'properties: {tag: {default: "1"}, label: {default: web}, memory: {default: 1Gi}}',
  'web/web.yaml.hbs': WEB,
};
const app = (values = '{}', rest = '', template = '../../web') =>
  `version: 1\nnamespace: shop\ncomponents: {web: {template: ${template}, values: ${values}}}\n${rest}`;
const FILES = {
  ...TEMPLATE,
  'apps/a/keelson.yaml': app('{$yaml: "../../fleet/${env}.yaml"}', 'environments: {east: {}, west: {}}'),
  'apps/b/keelson.yaml': app(),
  'apps/plain/keelson.yaml': 'version: 1\ncomponents: {all: {manifests: [all]}}',
  'apps/plain/all/map.yaml': configMap('map'),
  'fleet/east.yaml': 'tag: "1"',
  'fleet/west.yaml': 'tag: "1"',
  '.gitignore': '*.local.yaml',
};
const CLAIM =
  'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n';

for (const [title, change, code, summary, base = {}] of [
  ['no change', {}, 0, []],
  [
    'a file that no app reads, and one that git ignores',
    { 'README.md': '', 'apps/plain/all/x.local.yaml': configMap('x') },
    0,
    [],
  ],
  ['a comment', { 'web/web.yaml.hbs': `# web\n${WEB}` }, 0, []],
  ["one environment's values", { 'fleet/west.yaml': 'tag: "2"' }, 0, ['a-west: update Deployment/a']],
  [
    'a shared template',
    { 'web/web.yaml.hbs': WEB.replace('image: web', 'image: mirror/web') },
    0,
    ['a-east: update Deployment/a', 'a-west: update Deployment/a', 'b: update Deployment/b'],
  ],
  [
    'a file that is not yet tracked',
    { 'apps/plain/all/new.yaml': configMap('new') },
    0,
    ['plain: create ConfigMap/new'],
  ],
  ['a new app', { 'apps/c/keelson.yaml': app() }, 0, ['c (added): create Deployment/c']],
  ['an immutable field', { 'apps/b/keelson.yaml': app('{label: other}') }, 3, ['b: rejected Deployment/b']],
  ['an invalid value', { 'apps/b/keelson.yaml': app('{memory: 1GB}') }, 3, ['b: rejected Deployment/b']],
  [
    'a change that does not render',
    { 'apps/b/keelson.yaml': app('{tga: "2"}'), 'fleet/west.yaml': 'label: x' },
    2,
    ['a-west: rejected Deployment/a', 'b: error'],
  ],
  [
    'an app file that no longer parses, whose environments are not removed',
    { 'apps/a/keelson.yaml': 'version: [' },
    2,
    ['a: error'],
  ],
  [
    'the mending of a base that does not render',
    { 'apps/b/keelson.yaml': app() },
    0,
    ['b: create Deployment/b'],
    { 'apps/b/keelson.yaml': app('{tga: "2"}') },
  ],
  [
    'an error that the base had',
    { 'apps/b/keelson.yaml': app('{memory: 1GB, tag: "2"}') },
    0,
    ['b: update Deployment/b'],
    { 'apps/b/keelson.yaml': app('{memory: 1GB}') },
  ],
  [
    'the mending of what the server never took',
    { 'apps/b/keelson.yaml': app('{label: ok}') },
    0,
    ['b: create Deployment/b'],
    { 'apps/b/keelson.yaml': app('{label: "not ok"}') },
  ],
  [
    'a claim that grows',
    { 'apps/plain/all/claim.yaml': CLAIM.replace('1Gi', '2Gi') },
    0,
    ['plain: update PersistentVolumeClaim/data'],
    { 'apps/plain/all/claim.yaml': CLAIM },
  ],
  [
    'a claim that goes',
    { 'apps/plain/all/claim.yaml': '' },
    3,
    ['plain: delete PersistentVolumeClaim/data'],
    { 'apps/plain/all/claim.yaml': CLAIM },
  ],
]) {
  test(title, async () => {
    const repo = branchOf({ ...FILES, ...base });
    repo.write(change);
    const result = await reviewOf(repo);
    assert.equal([result.code, result.summary], [code, summary]);
  });
}

test('the base is where the branch left, read without touching the checkout', async () => {
  const repo = branchOf(FILES);
  repo.git('checkout', 'main');
  repo.commit({ 'fleet/east.yaml': 'tag: "9"' });
  repo.git('checkout', 'change');
  repo.commit({ 'fleet/west.yaml': 'tag: "2"' });
  rmSync(join(repo.path, 'apps/b'), { recursive: true });
  const status = repo.git('status', '--porcelain');
  const { summary, apps } = await reviewOf({ path: join(repo.path, 'fleet') });
  assert.equal(summary, ['a-west: update Deployment/a', 'b (removed): delete Deployment/b']);
  assert.equal(
    [apps[0].path, apps[0].environment, apps[0].changes[0].risks],
    ['apps/a', 'west', ['restart', 'upgrade']],
  );
  assert.is(repo.git('status', '--porcelain'), status);
});

test('the shards together are the whole review', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'web/web.yaml.hbs': WEB.replace('image: web', 'image: mirror/web') });
  const shards = await Promise.all(['1/2', '2/2'].map((shard) => reviewOf(repo, '--shard', shard)));
  assert.equal(
    shards.map(({ summary }) => summary.length),
    [2, 1],
  );
  assert.equal(shards.flatMap(({ summary }) => summary).sort(), (await reviewOf(repo)).summary);
});

test("saved live state stands in for the base's render", async () => {
  const repo = branchOf(FILES);
  repo.write({ 'apps/plain/all/map.yaml': configMap('map', 'new') });
  const live = join(
    scratch({ 'live.yaml': configMap('map', 'drifted').replace('name: map', 'name: map\n  namespace: default') }),
    'live.yaml',
  );
  const [{ changes }] = (await reviewOf(repo, '--live', live)).apps;
  assert.equal([changes[0].fields[0].from, changes[0].fields[0].to], ['drifted', 'new']);
});

test("neither side's secrets show in any format", async () => {
  const secret = (password) =>
    `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: ${password}}\n---\n${configMap('url', `x-${password}`)}`;
  const repo = branchOf({ ...FILES, 'apps/plain/all/secret.yaml': secret('old-password') });
  repo.write({ 'apps/plain/all/secret.yaml': secret('new-password') });
  const page = join(scratch(), 'page.html');
  for (const format of ['text', 'json', 'markdown']) {
    const { stdout } = await keelson(['review', '--base', 'main', '-o', format, '--html', page], { cwd: repo.path });
    for (const output of [stdout, readFileSync(page, 'utf8')]) {
      assert.match(output, 'data.password');
      assert.not.match(output, /(old|new)-password/);
    }
  }
});

test("a submodule's templates are read at each side's commit", async () => {
  const shared = repository(TEMPLATE);
  const repo = repository({ 'apps/b/keelson.yaml': app('{}', '', '../../shared/web') });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', shared.path, 'shared');
  repo.commit();
  repo.git('checkout', '-b', 'change');
  const next = shared.commit({ 'web/web.yaml.hbs': WEB.replace('image: web', 'image: mirror/web') });
  repo.git('update-index', '--cacheinfo', `160000,${next},shared`);
  assert.match((await reviewOf(repo)).apps[0].error, /submodule shared lacks the commit/);
  repo.git('-C', 'shared', 'fetch');
  assert.equal((await reviewOf(repo)).summary, ['b: update Deployment/b']);
});

test('--crds that cannot be read is no crash when no app gets as far as its CRDs', async () => {
  const repo = branchOf(TEMPLATE);
  repo.commit({ 'apps/b/keelson.yaml': 'version: [' });
  const { code, summary } = await reviewOf(repo, '--crds', 'absent');
  assert.equal([code, summary], [2, ['b: error']]);
});

test('a shallow clone is told the fetch that mends it', async () => {
  const origin = branchOf(FILES);
  origin.commit({ 'fleet/west.yaml': 'tag: "2"' });
  const cwd = scratch();
  origin.git('clone', '--depth', '1', '--branch', 'change', `file://${origin.path}`, cwd);
  const run = () => keelson(['review', '--base', 'origin/main'], { cwd });
  const { code, stderr } = await run();
  assert.is(code, 2);
  origin.git('-C', cwd, .../shallow clone\n.*run: git (.*)/.exec(stderr)[1].split(' '));
  assert.match((await run()).stdout, 'Deployment shop/a');
});

test.run();
