import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { suiteNeeding } from '../support/binaries.js';
import { gitServer } from '../support/git-server.js';
import { application, branchOf, configMap, reasonsOf, reviewChange, reviewOf } from '../support/review.js';
import { scratch } from '../support/scratch.js';
import { chartYaml } from '../support/tools.js';

const test = suiteNeeding('review of sources in other repositories', 'helm');

const web = (source) => ({ 'argocd/web.json': application('web', source) });
const at = (repoURL, targetRevision) => web({ repoURL, targetRevision, path: 'web' });
const RELEASES = ['old', 'new'].map((value) => ({ 'web/map.yaml': configMap('web', value) }));
const CHART = { 'web/Chart.yaml': chartYaml('web'), 'web/templates/map.yaml': configMap('web', '{{ .Values.key }}') };
const UPDATED = /update ConfigMap\/web/;

let server, upstream;
test.before(async () => {
  server = await gitServer();
  upstream = server.add('upstream', ...RELEASES);
});
test.before.each(() => void (server.requests.length = 0));

for (const [title, revision] of [
  ['a tag', () => 'v2.0.0'],
  ['a commit', () => upstream.commits[1]],
  ['an abbreviated commit', () => upstream.commits[1].slice(0, 8)],
  ['a branch', () => 'main'],
  ['the default branch', () => 'HEAD'],
]) {
  test(`a move to ${title} of another repository shows what it changes`, async () => {
    const { summary, skipped } = await reviewChange(at(upstream.url, 'v1.0.0'), at(upstream.url, revision()));
    assert.match(summary[0], UPDATED);
    assert.equal(skipped, []);
  });
}

test('a revision that the server lacks fails the app', async () => {
  const { code, apps } = await reviewChange(at(upstream.url, 'v1.0.0'), at(upstream.url, 'v9.0.0'));
  assert.is(code, 2);
  assert.match(apps[0].error, 'has no branch, tag or commit v9.0.0');
});

test('nothing is fetched offline, or for an app that the change does not reach', async () => {
  const offline = await reviewChange(at(upstream.url, 'v1.0.0'), at(upstream.url, 'v2.0.0'), '--offline');
  assert.match(reasonsOf(offline), 'at v2.0.0 cannot be fetched: --offline forbids it');
  assert.equal((await reviewChange(at(upstream.url, 'v1.0.0'), { 'README.md': 'new' })).summary, []);
  assert.equal([offline.code, server.requests], [0, []]);
});

test('a repository that the base does not use is fetched only if a flag allows it', async () => {
  const { url } = server.add('upstream2', { 'web/map.yaml': configMap('private') });
  const base = { ...at(upstream.url, 'v1.0.0'), 'notes.yaml': `# repoURL: ${url}\ndocs: ${url}` };
  for (const flags of [[], ['--allow-fetch', `${server.origin}/other/*`]]) {
    const refused = await reviewChange(base, at(url, 'v1.0.0'), ...flags);
    assert.match(reasonsOf(refused), 'the base does not use it');
  }
  const climbing = at(`${server.origin}/other/../team/upstream2`, 'v1.0.0');
  assert.match(
    reasonsOf(await reviewChange(base, climbing, '--allow-fetch', `${server.origin}/other/*`)),
    'does not use',
  );
  assert.not(server.requests.some((path) => path.includes('upstream2')));
  for (const allowed of [url, `${server.origin}/team/*`])
    assert.match(
      (await reviewChange(base, at(url, 'v1.0.0'), '--allow-fetch', allowed)).summary[0],
      'create ConfigMap/private',
    );
});

test('neither a URL nor a revision can make git run a program', async () => {
  const mark = join(scratch(), 'ran');
  for (const [url, revision] of [
    [`ext::touch ${mark}`, 'main'],
    [`--upload-pack=touch ${mark}`, 'main'],
    [`file://${upstream.path}`, `--upload-pack=touch\t${mark}`],
  ]) {
    const repo = branchOf(at(upstream.url, 'v1.0.0'));
    repo.write({ ...at(url, revision), '.git/.gitconfig': '[protocol]\nallow = always' });
    assert.match(reasonsOf(await reviewOf(repo, '--allow-fetch', '*')), 'cannot be fetched');
  }
  assert.not(existsSync(mark));
});

test("the user's git logs in, and a refusal is a skip", async () => {
  const { url } = (await gitServer({ login: 'ci:hunter2-hunter2' })).add('private', ...RELEASES);
  const repo = branchOf(at(url, 'v1.0.0'));
  repo.write(at(url, 'v2.0.0'));
  assert.match(reasonsOf(await reviewOf(repo)), 'cannot be fetched: could not read Username');
  repo.write({
    '.git/.gitconfig': '[credential]\nhelper = store',
    '.git/.git-credentials': `${new URL(url).origin.replace('//', '//ci:hunter2-hunter2@')}\n`,
  });
  assert.match((await reviewOf(repo)).summary[0], UPDATED);
});

test('a commit is fetched once, unless it may hold a Secret', async () => {
  const secret = { 'test/secret.yaml': 'apiVersion: v1\nkind: Secret' };
  const guarded = server.add('guarded', { ...RELEASES[0], ...secret }, RELEASES[1]);
  for (const [{ url, commits }, isKept] of [
    [upstream, true],
    [guarded, false],
  ]) {
    const repo = branchOf(at(url, commits[0]));
    repo.write(at(url, commits[1]));
    const first = await reviewOf(repo);
    server.requests.length = 0;
    assert.is((await reviewOf(repo)).stdout, first.stdout);
    assert.match(first.summary[0], UPDATED);
    assert.is(server.requests.length === 0, isKept);
  }
});

test("a tag or another branch of this repository is read from git's objects, and not from the working tree", async () => {
  const pinned = (targetRevision) => web({ targetRevision, path: 'web' });
  const repo = branchOf({ ...pinned('stable'), ...RELEASES[0] });
  repo.git('tag', 'stable');
  repo.write(RELEASES[1]);
  assert.equal((await reviewOf(repo, '--offline')).summary, []);
  const commit = repo.commit();
  repo.write({ ...pinned(commit), 'web/map.yaml': 'broken: [' });
  assert.match((await reviewOf(repo, '--offline')).summary[0], UPDATED);
});

test('a chart in another repository takes its values from this one', async () => {
  const { url } = server.add('charts', CHART);
  const sources = [{ repoURL: url, path: 'web', helm: { valueFiles: ['$here/values.yaml'] } }, { ref: 'here' }];
  const { summary } = await reviewChange({ ...web(sources), 'values.yaml': 'key: a' }, { 'values.yaml': 'key: b' });
  assert.equal(summary, ['web: update ConfigMap/web']);
});

test('a chart in this repository takes its values from another', async () => {
  const { url } = server.add('values', { 'web.yaml': 'key: a' }, { 'web.yaml': 'key: b' });
  const using = (targetRevision) =>
    web([
      { path: 'web', helm: { valueFiles: ['$far/web.yaml'] } },
      { repoURL: url, targetRevision, ref: 'far' },
    ]);
  const files = { ...CHART, ...using('v1.0.0') };
  assert.match((await reviewChange(files, using('v2.0.0'))).summary[0], UPDATED);
  const { summary } = await reviewChange(files, { 'web/templates/more.yaml': configMap('more') });
  assert.equal(summary, ['web: create ConfigMap/more']);
});

test('a git generator lists the folders of the revision that it names', async () => {
  const { url } = server.add('fleet', RELEASES[0], { 'db/map.yaml': configMap('db') });
  const set = (revision) => {
    const { metadata, spec } = application('{{path}}', { repoURL: url, targetRevision: revision, path: '{{path}}' });
    const generators = [{ git: { repoURL: url, revision, directories: [{ path: '*' }] } }];
    return {
      'set.json': { ...application('all'), kind: 'ApplicationSet', spec: { generators, template: { metadata, spec } } },
    };
  };
  assert.match((await reviewChange(set('v1.0.0'), set('v2.0.0'))).summary.join(), 'db (added): create ConfigMap/db');
});

test('--mirror reads a clone at each revision, or a plain copy', async () => {
  const change = [at(upstream.url, 'v1.0.0'), at(upstream.url, 'v2.0.0'), '--offline', '--mirror'];
  assert.match((await reviewChange(...change, `${upstream.url}.git=${upstream.path}`)).summary[0], UPDATED);
  const added = await reviewChange(
    RELEASES[0],
    change[1],
    '--offline',
    '--mirror',
    `${upstream.url}=${scratch(RELEASES[0])}`,
  );
  assert.match(added.summary[0], 'create ConfigMap/web');
  assert.equal(server.requests, []);
});

test("a change to the repository file's mirror is a change to its apps", async () => {
  const files = {
    ...at(upstream.url, 'v1.0.0'),
    'keelson.repo.yaml': { version: 1, mirrors: { [upstream.url]: 'vendor/upstream' } },
    'vendor/upstream/web/map.yaml': configMap('web'),
  };
  const { summary } = await reviewChange(files, { 'vendor/upstream/web/map.yaml': configMap('web', 'new') });
  assert.equal([summary, server.requests], [['web: update ConfigMap/web'], []]);
  assert.match(reasonsOf(await reviewChange(files, at(upstream.url, 'v2.0.0'))), 'its mirror, which did not change');
});

test.run();
