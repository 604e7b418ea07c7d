// The review recipes, with the built CLI on real repositories. Only the hosts' APIs are stand-ins.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { JOB_ENV, readYaml, runAction } from '../support/action.js';
import { keelson, ROOT } from '../support/cli.js';
import { BOT, PERSON, READ_ONLY_TOKEN, startForge, TOKEN } from '../support/forge.js';
import { repository } from '../support/git.js';
import { run } from '../support/install.js';
import { scratch } from '../support/scratch.js';

const MARKER = '<!-- keelson review 1%2F1 -->';
const APP = { version: 1, namespace: 'shop', components: { all: { manifests: ['./objects'] } } };
const map = (name, colour) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { colour } });
const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
/** A branch name that git allows and a shell would mangle. */
const BASE = "release/it's-$HOME;v1";

/** A branch that recolours the apps `cart` and `web`. */
async function change() {
  const colours = (colour) => ({
    'cart/objects/map.json': map('cart', colour),
    'web/objects/map.json': map('web', colour),
  });
  const repo = repository({
    'cart/keelson.yaml': APP,
    'web/keelson.yaml': APP,
    'web/objects/namespace.json': namespace,
    ...colours('red'),
  });
  const base = repo.git('rev-parse', 'HEAD');
  repo.git('update-ref', `refs/remotes/origin/${BASE}`, base);
  repo.commit(colours('blue'));
  const forge = await startForge();
  const event = (headRepo = { id: 1 }) => ({
    pull_request: { number: 7, base: { ref: BASE, repo: { id: 1 } }, head: { repo: headRepo } },
  });
  const gitlabJob = readYaml('deploy/ci/examples/gitlab-ci.yml')['keelson-review'];
  return {
    repo,
    forge,
    event,
    deleteNamespace: () => repo.git('rm', 'web/objects/namespace.json'),
    github: (options) => runAction('.', { forge, cwd: repo.path, event: event(), ...options }),
    gitlab: (env) =>
      run('bash', ['-ec', gitlabJob.script.at(-1)], {
        cwd: repo.path,
        env: {
          ...JOB_ENV,
          keelson: ROOT,
          KEELSON_GITLAB_TOKEN: TOKEN,
          CI_API_V4_URL: `${forge.url}/v4`,
          CI_JOB_URL: `${forge.url}/jobs/9`,
          CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
          CI_MERGE_REQUEST_IID: '7',
          CI_MERGE_REQUEST_PROJECT_ID: '5',
          CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '5',
          CI_NODE_TOTAL: '1',
          ...env,
        },
      }),
  };
}

for (const host of ['github', 'gitlab']) {
  test(`${host}: one comment follows the branch, past a page of others and a copy of its marker`, async () => {
    const { forge, deleteNamespace, [host]: review } = await change();
    forge.seed(PERSON, `${MARKER}\na copy`);
    forge.seed(BOT, `another tool quotes ${MARKER}`);
    for (let count = 0; count < 120; count++) forge.seed(PERSON, 'a remark');
    const others = structuredClone(forge.comments);

    const first = await review();
    assert.is(first.code, 0, first.stderr);
    assert.match(forge.comments.at(-1).body, /^<!-- keelson.*blue/s);
    deleteNamespace();
    assert.is((await review()).code, 3);
    assert.match(forge.comments.at(-1).body, 'What blocks');
    assert.equal(forge.comments.slice(0, -1), others);
  });
}

test('github: the summary and the outputs are written, and inputs reach the command', async () => {
  const { repo, forge, github, deleteNamespace } = await change();
  deleteNamespace();
  const inputs = { allow: 'data-loss', comment: 'false', 'working-directory': repo.path };
  const { code, summary, outputs } = await github({ inputs, cwd: scratch() });
  assert.equal([code, outputs['exit-code'], forge.requests], [0, '0', []]);
  assert.match(summary, 'blue');
  assert.match(readFileSync(outputs.html, 'utf8'), /<html.*blue/s);
});

test('github: every flag of review is an input, and every input is understood', async () => {
  const { repo, github } = await change();
  const { stdout } = await keelson(['review', '--help']);
  const { inputs } = readYaml('action.yml');
  const missing = stdout.match(/(?<=^ +(-\w, )?--)[\w-]+/gm).filter((flag) => !(flag.replace(/^no-/, '') in inputs));
  assert.equal(missing, ['output', 'html', 'help']);

  repo.write({ 'other.yaml': { version: 1 } });
  const { code, summary, stderr } = await github({
    inputs: {
      config: 'other.yaml',
      omit: 'Service\n  ConfigMap:data.colour\n',
      mirror: 'https://example.com/a=cart\nhttps://example.com/b=web',
      'allow-fetch': 'https://example.com/*',
      'kube-version': '1.31',
      offline: 'true',
      cache: 'false',
    },
  });
  assert.is(code, 0, stderr);
  assert.match(summary, 'Left out as asked: 2 changed fields');
});

test('gitlab: the cache is no part of the change, and a branch cannot bring its own', async () => {
  const { repo, gitlab } = await change();
  repo.write({ '.keelson-cache/v1/keelson.yaml': 'not: [an app' });
  assert.is((await gitlab()).code, 0);
  repo.git('add', '--force', '.keelson-cache/v1');
  const { code, stderr } = await gitlab();
  assert.equal(
    [code, stderr],
    [2, 'error: the branch commits files in .keelson-cache, where the job keeps its cache\n'],
  );
});

test('github: strict fails on what had to be skipped', async () => {
  const { repo, github } = await change();
  repo.commit({ 'web/objects/widget.json': { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' } } });
  const { code, outputs } = await github({ inputs: { strict: 'true' } });
  assert.equal([code, outputs['exit-code']], [1, '1']);
});

test('an Application that follows another branch is told apart, where the host gives the base as a commit', async () => {
  const { repo, github, gitlab } = await change();
  const application = (name, targetRevision) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name },
    spec: {
      destination: { namespace: name },
      source: { repoURL: 'https://example.com/a', targetRevision, path: 'maps' },
    },
  });
  const base = repo.commit({
    'argocd/test.json': application('test', BASE),
    'argocd/prod.json': application('prod', 'prod'),
    'maps/map.json': map('a', 'red'),
  });
  repo.commit({ 'maps/map.json': map('a', 'blue') });
  const job = await gitlab({ CI_MERGE_REQUEST_DIFF_BASE_SHA: base, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: BASE });
  const reviewed = (report) => report.match(/(?<=ConfigMap )\w+(?=\/a`)/g);
  assert.equal(reviewed(job.stdout), ['test']);
  assert.match(job.stdout, 'the edited files do not reach what is on the branch prod: prod');
  const queue = await github({ event: { merge_group: { base_sha: base, base_ref: `refs/heads/${BASE}` } } });
  assert.equal(reviewed(queue.summary), ['test']);
});

test('each shard has a comment, and each app is in one of them', async () => {
  const { forge, github, gitlab } = await change();
  await github({ inputs: { shard: '1/2' } });
  await gitlab({ CI_NODE_INDEX: '2', CI_NODE_TOTAL: '2' });
  await github({ inputs: { shard: '2/2' } });
  assert.equal(
    forge.comments.map(({ body }) => /Shard (\S+)/.exec(body)[1]),
    ['1/2', '2/2'],
  );
  for (const app of ['cart', 'web'])
    assert.is(forge.comments.filter(({ body }) => body.includes(`shop/${app}`)).length, 1);
});

test('a fork keeps the verdict and the report, and no request is made', async () => {
  const { repo, forge, event, github, gitlab, deleteNamespace } = await change();
  deleteNamespace();
  const { code, outputs, summary } = await github({ event: event({ id: 2 }) });
  assert.equal([code, outputs['exit-code']], [3, '3']);
  assert.match(summary, 'What blocks');
  const job = await gitlab({ CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '6' });
  assert.equal([job.code, existsSync(join(repo.path, 'keelson-review/review.html'))], [3, true]);
  assert.match(job.stdout, 'What blocks');
  assert.equal(forge.requests, []);
});

test('github: a token that cannot comment is a warning, and no verdict', async () => {
  const { github } = await change();
  const { code, stdout } = await github({ inputs: { token: READ_ONLY_TOKEN } });
  assert.is(code, 0);
  assert.match(stdout, /^::warning::cannot comment: POST .* 403 Resource not accessible\n$/);
});

test('github: a shallow clone has no answer, which replaces the earlier verdict', async () => {
  const { repo, forge, github } = await change();
  forge.seed(BOT, `${MARKER}\nall is well`);
  repo.git('branch', BASE, 'HEAD~');
  const cwd = scratch();
  repo.git('clone', '--depth=1', '--no-single-branch', `file://${repo.path}`, cwd);
  const { code, stderr, outputs } = await github({ cwd });
  assert.equal([code, outputs], [2, { 'exit-code': '2', html: '' }]);
  assert.match(stderr, 'git fetch');
  assert.match(forge.comments[0].body, 'could not review');
});

test('github: wrong use is refused before anything runs', async () => {
  const { forge, github } = await change();
  const refusals = [
    [{ env: { GITHUB_EVENT_NAME: 'pull_request_target' } }, 'use pull_request'],
    [{ event: {} }, 'the input base is needed'],
    [{ inputs: { strict: 'yes' } }, 'the input strict must be true or false'],
  ];
  for (const [options, message] of refusals) {
    const { code, stderr, outputs } = await github(options);
    assert.equal([code, outputs['exit-code'], stderr.includes(message)], [2, '2', true], stderr);
  }
  assert.equal(forge.requests, []);
});

test.run();
