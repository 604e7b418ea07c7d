// Runs what the README and the first-app page tell a reader to type.
// In a `console` block, the output must be as shown, with … for what is left out; the exit code is 0 unless a comment says "exits N".
// A `diff` block is an edit of the app file.
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import * as assert from 'uvu/assert';
import { diff, snapshot } from '../../src/index.ts';
import { binary } from '../support/binaries.js';
import { BIN, ROOT } from '../support/cli.js';
import { clusterSuite, crdFiles } from '../support/cluster.js';
import { repository } from '../support/git.js';
import { scratch } from '../support/scratch.js';

const test = clusterSuite('the manual', async (cluster) => {
  await cluster.installCrds(crdFiles.filter((file) => file.includes('routes.')));
  const HOME = scratch();
  symlinkSync(BIN, join(HOME, 'keelson'));
  for (const name of ['kubectl', 'helm']) symlinkSync(binary(name), join(HOME, name));
  return { env: { HOME, PATH: HOME + delimiter + process.env.PATH, KUBECONFIG: cluster.kubeconfig } };
});

/** Returns how many commands it ran. */
function follow(page, { cwd, env, appFile }) {
  let commands = 0;
  for (const { info, content } of new MarkdownIt().parse(readFileSync(join(ROOT, page), 'utf8'), {})) {
    if (info === 'diff') edit(join(cwd, appFile), content);
    // The tests of installing and of reviewing run these.
    if (info === 'sh')
      assert.match(
        content,
        /^((npm (start|test|install)|keelson review) .*\n)+$/,
        'other commands go in a console block',
      );
    if (info !== 'console') continue;
    for (const step of content.split(/^\$ /m).slice(1)) {
      type(step, { cwd, env });
      commands++;
    }
  }
  return commands;
}

function type(step, options) {
  const [, command, shown] = /^(.*?)\n(.*)$/s.exec(step);
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', command], {
    ...options,
    encoding: 'utf8',
  });
  const report = `$ ${command}\n${stdout}${stderr}`;
  assert.is(status, Number(/#.*exits (\d)/.exec(command)?.[1] ?? 0), report);
  const parts = shown.split(/…\n?/).map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  if (shown !== '') assert.match(stdout, new RegExp(`^${parts.join('.*')}$`, 's'), report);
}

function edit(file, hunk) {
  const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) => hunk.replace(other, '').replace(/^./gm, ''));
  const text = readFileSync(file, 'utf8');
  assert.match(text, before);
  writeFileSync(file, text.replace(before, after));
}

test('a first app', ({ env }) => {
  assert.ok(follow('docs/first-app.md', { cwd: repository().path, env, appFile: 'apps/cache/keelson.yaml' }) > 0);
});

// Second, since it leaves an APIService that has no server, which every later diff would remark on.
test('the README', ({ env }) => {
  assert.ok(follow('README.md', { cwd: ROOT, env }) > 0);
});

test("the library finds the cluster through the process's variables", async ({ cluster }) => {
  process.env.KUBECONFIG = cluster.kubeconfig;
  const cwd = scratch({ 'default.yaml': { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } } });
  assert.is((await diff({ cwd })).changes[0].action, 'unchanged');
  assert.match(JSON.stringify(await snapshot({ cwd })), '"kubernetes.io/metadata.name":"default"');
});

test.run();
