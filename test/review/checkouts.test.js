import { mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { runProgram } from '../../src/cli/program.ts';
import { suiteNeeding } from '../support/binaries.js';
import { builtKeelson } from '../support/cli.js';
import { repository } from '../support/git.js';
import { application, branchOf, configMap, reviewOf, runIn } from '../support/review.js';
import { scratch } from '../support/scratch.js';

const test = suiteNeeding('review of a checkout', 'kustomize');

const plain = (name, path) => ({ [`argocd/${name}.json`]: application(name, { path, directory: { recurse: true } }) });
const FILES = { ...plain('a', 'a'), ...plain('b', 'b'), 'a/map.yaml': configMap('a'), 'b/map.yaml': configMap('b') };
const summaryOf = async (repo) => (await reviewOf(repo)).summary;
const LOCAL = ['-c', 'protocol.file.allow=always'];

/** An app whose manifests lie in a submodule, and in a submodule of that. */
function withSubmodules() {
  const outer = repository({ 'map.yaml': configMap('outer') });
  outer.git(...LOCAL, 'submodule', 'add', repository({ 'map.yaml': configMap('inner') }).path, 'inner');
  outer.commit();
  const repo = repository({ ...FILES, ...plain('shared', 'shared') });
  repo.git(...LOCAL, 'submodule', 'add', outer.path, 'shared');
  repo.git(...LOCAL, 'submodule', 'update', '--init', '--recursive');
  repo.commit();
  repo.git('checkout', '-b', 'change');
  return repo;
}

test('the index is not rewritten, even where a file only looks changed', async () => {
  const repo = branchOf(FILES);
  repo.write({ 'a/map.yaml': configMap('a', 'new') });
  utimesSync(join(repo.path, 'b/map.yaml'), 1, 1);
  const index = () => readFileSync(join(repo.path, '.git/index'), 'hex');
  const before = index();
  let progress = '';
  const err = { isTTY: true, write: (text) => (progress += text) };
  await runProgram(['review', '--base', 'main'], { cwd: repo.path, variables: {}, out: { write() {} }, err });
  assert.ok(progress.endsWith('Reviewed 1 of 1 apps…\r\u001b[K'), progress);
  assert.is(index(), before);
});

test('a sparse checkout is reviewed whole', async () => {
  const repo = branchOf(FILES);
  repo.commit({ 'b/map.yaml': configMap('b', 'new'), 'b/more.yaml': configMap('more') });
  repo.git('sparse-checkout', 'set', 'a');
  assert.equal(await summaryOf(repo), ['b: update ConfigMap/b, create ConfigMap/more']);
});

test('files have the line endings that a commit would give them', async () => {
  const repo = branchOf({
    'app.json': application('app', { path: 'app' }),
    'app/kustomization.yaml':
      'configMapGenerator: [{name: map, files: [text], options: {disableNameSuffixHash: true}}]',
    'app/text': 'one\n',
  });
  const value = async () => (await reviewOf(repo)).apps[0].changes[0].fields[0].to;
  repo.write({ 'app/text': 'one\r\ntwo\r\n' });
  assert.is(await value(), 'one\r\ntwo\r\n');
  repo.write({ '.gitattributes': '* text eol=crlf\n' });
  assert.is(await value(), 'one\ntwo\n');
  repo.write({ '.gitattributes': '' });
  repo.git('config', 'core.autocrlf', 'true');
  assert.is(await value(), 'one\ntwo\n');
});

test('moves, links, odd names, and files that trade places with folders', async () => {
  const repo = branchOf({
    ...FILES,
    'a/was-file.yaml': configMap('x'),
    'a/was-folder/y.yaml': configMap('z'),
    'c d/é.yaml': configMap('c'),
  });
  const at = (path) => join(repo.path, path);
  for (const path of ['a/was-file.yaml', 'a/was-folder']) rmSync(at(path), { recursive: true });
  repo.git('mv', 'b', 'moved');
  repo.write({ ...plain('b', 'moved'), 'a/was-file.yaml/x.yaml': configMap('x'), 'a/was-folder': '' });
  symlinkSync('../c d/é.yaml', at('a/link.yaml'));
  assert.equal(await summaryOf(repo), ['a: create ConfigMap/c, delete ConfigMap/z']);
  repo.commit();
  repo.git('branch', '--force', 'main');
  repo.write({ 'c d/é.yaml': configMap('c', 'new') });
  assert.equal(await summaryOf(repo), ['a: update ConfigMap/c']);
});

test('a link to a folder is not followed, as by Argo CD', async () => {
  for (const [link, moved, summary] of [
    ['a/more', 'elsewhere', 'a: delete ConfigMap/more'],
    ['a', 'a-v2', 'a: delete ConfigMap/a, delete ConfigMap/more'],
  ]) {
    const repo = branchOf({ ...FILES, 'a/more/map.yaml': configMap('more') });
    repo.git('mv', link, moved);
    symlinkSync(link.includes('/') ? `../${moved}` : moved, join(repo.path, link));
    const review = await reviewOf(repo);
    assert.equal(review.summary, [summary]);
    assert.ok(
      review.apps[0].findings.some(({ file, message }) => file === link && message.includes('link to a folder')),
    );
  }
});

test('a link that leaves the repository is named', async () => {
  const repo = branchOf(FILES);
  for (const [name, target] of Object.entries({ 'a/out': '../../a', 'a/in': '../README', result: '/nix/store/a' }))
    symlinkSync(target, join(repo.path, name));
  const named = (await reviewOf(repo)).skipped.filter(({ reason }) => reason.includes('refuses every app'));
  assert.equal(named.map(({ file }) => file).sort(), ['a/out', 'result']);
});

test('a linked worktree is reviewed from any of its folders', async () => {
  const path = scratch();
  branchOf(FILES).git('worktree', 'add', path);
  rmSync(join(path, 'a/map.yaml'));
  mkdirSync(join(path, 'empty'));
  assert.equal(await summaryOf({ path: join(path, 'empty') }), ['a: error']);
});

test('edits in submodules count, before and after their commit is staged', async () => {
  const repo = withSubmodules();
  repo.write({ 'shared/map.yaml': configMap('outer', 'new') });
  repo.git('-C', 'shared', 'commit', '--all', '--message', 'change');
  assert.equal(await summaryOf(repo), ['shared: update ConfigMap/outer']);
  repo.git('add', 'shared');
  repo.write({ 'shared/inner/map.yaml': configMap('inner', 'new') });
  assert.equal(await summaryOf(repo), ['shared: update ConfigMap/inner, update ConfigMap/outer']);
});

test('a submodule that is not checked out is an error only once it moves', async () => {
  const repo = withSubmodules();
  repo.git('submodule', 'deinit', '--all', '--force');
  assert.equal(await summaryOf(repo), []);
  repo.git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},shared`);
  assert.match((await reviewOf(repo)).apps[0].error, 'git submodule update --init');
});

function generating(patterns) {
  const repo = withSubmodules();
  const { spec, ...rest } = application('teams', { path: '{{path}}' });
  const generators = [{ git: { repoURL: spec.source.repoURL, revision: 'HEAD', ...patterns } }];
  const template = { metadata: { name: 'team-{{path.basename}}' }, spec };
  repo.commit({ 'set.json': { ...rest, kind: 'ApplicationSet', spec: { generators, template } } });
  return repo;
}

const teamsIn = ({ apps }) => apps.map(({ name }) => name).filter((name) => name.startsWith('team-'));

test('a generator of files passes over a submodule, as Argo CD does', async () => {
  const { report } = await runIn(generating({ files: [{ path: '*/map.yaml' }] }), 'apps', 'list');
  assert.equal(teamsIn(report), ['team-a', 'team-b']);
  const passedOver = report.skipped.filter(({ reason }) => reason.endsWith('it is in a submodule'));
  assert.equal(
    passedOver.map(({ file }) => file),
    ['shared/inner/map.yaml', 'shared/map.yaml'],
  );
});

test('a generator of directories does not lose the apps in a submodule that is not checked out', async () => {
  const below = { path: 's*/*' };
  for (const [directories, teams] of [
    [[below], ['team-inner']],
    [[below, { path: 'shared/*', exclude: true }], []],
    [[{ path: 'other/*' }], []],
  ]) {
    const repo = generating({ directories });
    assert.equal(teamsIn((await runIn(repo, 'apps', 'list')).report), teams);
    repo.git('submodule', 'deinit', '--all', '--force');
    const { report } = await runIn(repo, 'apps', 'list');
    const isLost = report.skipped.some(({ reason }) => reason.includes('some of its folders are not known'));
    assert.is(isLost, teams.length > 0);
  }
});

test('a submodule that is not checked out is named, and keeps the app that a generator makes of it', async () => {
  const repo = generating({ directories: [{ path: 'sha*' }] });
  repo.git('submodule', 'deinit', '--all', '--force');
  const { report } = await runIn(repo, 'apps', 'list');
  assert.ok(report.apps.some(({ name }) => name === 'team-shared'));
  assert.ok(report.skipped.some(({ file, object }) => file === 'shared' && !object));
  assert.match((await reviewOf(repo)).assumptions.join(), 'no app is defined in shared');
});

test('apps reads a submodule as it is checked out, before its commit is staged', async () => {
  const repo = withSubmodules();
  repo.write({ 'shared/map.yaml': configMap('Not_Valid') });
  repo.git('-C', 'shared', 'commit', '--all', '--message', 'change');
  assert.is((await runIn(repo, 'apps', 'validate')).code, 1);
});

test("a hook's variables do not mislead it", () => {
  const repo = withSubmodules();
  repo.write({ 'shared/map.yaml': configMap('outer', 'new') });
  const env = { PATH: process.env.PATH, GIT_DIR: join(repo.path, '.git'), GIT_INDEX_FILE: '.git/index' };
  const { stdout, stderr } = builtKeelson(['review', '--base', 'main'], { cwd: join(repo.path, 'a'), env });
  assert.match(stdout + stderr, '0 to add, 1 to change, 0 to remove');
});

test('a file behind a git filter is read through it on the base too', async () => {
  const repo = branchOf({ 'argocd/web.yaml': application('web', { path: 'web' }) });
  for (const way of ['clean', 'smudge']) repo.git('config', `filter.crypt.${way}`, 'tr a-zA-Z n-za-mN-ZA-M');
  repo.git('config', 'core.autocrlf', 'true');
  repo.git(
    'branch',
    '--force',
    'main',
    repo.commit({ '.gitattributes': 'web/* filter=crypt', 'web/a.yaml': configMap('a') }),
  );
  assert.not.match(repo.git('show', 'main:web/a.yaml'), 'ConfigMap');
  repo.commit({ 'web/a.yaml': configMap('a', 'new') });
  const { summary, skipped } = await reviewOf(repo);
  assert.equal([summary, skipped], [['web: update ConfigMap/a'], []]);
});

test.run();
