import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { REPO, SHOP } from '../support/applications.js';
import { suiteNeeding } from '../support/binaries.js';
import { keelson, keelsonJson, ROOT } from '../support/cli.js';
import { cmpServer, objectsIn, RUNS_AS_999, tarball } from '../support/cmp-server.js';
import { repository } from '../support/git.js';
import { dockerStages, keelsonImage, nodeImage } from '../support/image.js';
import { run } from '../support/install.js';
import { scratch, writeFiles } from '../support/scratch.js';

const test = suiteNeeding('the sidecar', 'kubectl');
const image = keelsonImage();
const server = cmpServer(image);

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const applicationIn = async (cwd, ...args) =>
  (await keelsonJson(['argocd', 'application', '--repo', REPO, ...args], { cwd })).report;

const shop = repository(SHOP).path;
const east = await applicationIn(shop, 'apps/shop', '-e', 'east');

const fleet = scratch();
cpSync(join(ROOT, 'fixtures/platform'), join(fleet, 'platform'), { recursive: true });
const platform = await applicationIn(fleet, 'platform');
const { stdout: platformYaml } = await keelson(['render', 'platform'], { cwd: fleet });

test('plugin.yaml has the name that Applications ask for, and announces parameters', async () => {
  assert.is(parse(read('deploy/plugin.yaml')).metadata.name, east.spec.source.plugin.name);
  const { code, stdout, stderr } = await server.parameters(tarball(shop), east);
  assert.is(code, 0, stderr);
  assert.ok(JSON.parse(stdout).some(({ name }) => name === 'env'));
});

test("another tenant's checkout cannot be read by path or by link", async () => {
  const tenant = basename(server.unpack(tarball(scratch({ 'private.yaml': 'name: not-for-you' }))));
  const withValues = (path) => ({
    ...SHOP,
    'apps/shop/keelson.yaml': SHOP['apps/shop/keelson.yaml'].replace('../../fleet/${env}.yaml', path),
  });
  const byLink = scratch(withValues('linked/private.yaml'));
  symlinkSync(`../../../${tenant}`, join(byLink, 'apps/shop/linked'));
  const byParameter = structuredClone(east);
  byParameter.spec.source.plugin.parameters.push({ name: 'values', array: [`../../../${tenant}/private.yaml`] });

  const results = await Promise.all([
    server.generate(tarball(scratch(withValues(`../../../${tenant}/private.yaml`))), east),
    server.generate(tarball(byLink), east),
    server.generate(tarball(shop), byParameter),
  ]);
  for (const { code, stdout, stderr } of results) {
    assert.is.not(code, 0);
    assert.is(stdout, '');
    assert.match(stderr, 'is outside the repository');
    assert.not.match(stderr, 'not-for-you');
  }
});

test('a render that is killed at the deadline has printed nothing', async () => {
  const { code, stdout } = await cmpServer(image, { deadline: 1 }).generate(tarball(fleet), platform);
  assert.equal([code, stdout], ['SIGKILL', '']);
});

// On Linux getrusage counts the parent's memory up to the exec, and VmHWM does not.
const REPORT_USAGE = `process.on('exit', () => {
  const fs = require('node:fs');
  const status = process.platform === 'linux' ? fs.readFileSync('/proc/self/status', 'utf8') : '';
  const kibibytes = /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;
  fs.writeSync(2, 'uid ' + process.getuid() + ' peak ' + kibibytes + '\\n');
});`;

test('twenty renders at once give the same bytes, each within 150 MB', async () => {
  const hook = join(image, 'report-usage.cjs');
  writeFileSync(hook, REPORT_USAGE, { mode: 0o644 });
  const measured = cmpServer(image, { variables: { NODE_OPTIONS: `--require "${hook}"` } });
  const archive = tarball(fleet);
  const results = await Promise.all(Array.from({ length: 20 }, () => measured.generate(archive, platform)));

  const peaks = results.map(({ code, stdout, stderr }) => {
    assert.is(code, 0, stderr);
    assert.is(stdout, platformYaml);
    const [, uid, kibibytes] = /uid (\d+) peak (\d+)\n$/.exec(stderr);
    assert.is(Number(uid), RUNS_AS_999 ? 999 : process.getuid());
    return (kibibytes * 1024) / 1e6;
  });
  console.log(`peak resident memory: ${Math.min(...peaks).toFixed(0)} to ${Math.max(...peaks).toFixed(0)} MB`);
  assert.ok(Math.max(...peaks) < 150);
  assert.is(objectsIn(platformYaml).length, platformYaml.match(/^kind:/gm).length);
});

test("the Dockerfile's first stage builds the command from what .dockerignore lets in", async () => {
  const context = scratch();
  const allowed = read('.dockerignore').match(/(?<=^!).*/gm);
  for (const path of allowed) cpSync(join(ROOT, path), join(context, path), { recursive: true });
  const copies = dockerStages().flatMap((steps) => steps.filter(([instruction]) => instruction === 'COPY'));
  // The project's node_modules stands for `npm ci`.
  symlinkSync(join(ROOT, 'node_modules'), join(context, 'node_modules'));
  const [, program, ...args] = dockerStages()[0].at(-1);
  const { code, stderr } = await run(program, args, { cwd: context });
  assert.is(code, 0, stderr);
  for (const source of copies.flatMap((step) => step.slice(1, -1)).filter((word) => !word.startsWith('--'))) {
    assert.ok(existsSync(join(context, source.replace(/^\/build\//, ''))), source);
  }
});

const stockNode = suiteNeeding('the stock Node image', 'wget', 'sha256sum');

/** What `npm pack` writes. It packs a copy, because its build would replace dist under the other tests. */
function packed() {
  const { scripts: _, ...manifest } = JSON.parse(read('package.json'));
  const cwd = writeFiles(scratch(), { 'package.json': manifest });
  for (const path of manifest.files) cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  return readFileSync(join(cwd, execFileSync('npm', ['pack', '--silent'], { cwd, encoding: 'utf8' }).trim()));
}

stockNode('the init container installs the tarball that has the stated checksum, and no other', async () => {
  const { initContainers, containers } = parse(read('deploy/stock-node/patch.yaml')).spec.template.spec;
  const [{ command, workingDir }] = initContainers;
  const [{ env, volumeMounts }] = containers;
  const archive = packed();
  const host = createServer((_, response) => response.end(archive));
  await new Promise((resolve) => host.listen(0, '127.0.0.1', resolve).unref());

  const root = nodeImage();
  const cwd = join(root, workingDir);
  mkdirSync(cwd, { recursive: true });
  const install = (content) =>
    run(command[0], command.slice(1), {
      cwd,
      env: {
        PATH: process.env.PATH,
        KEELSON_URL: `http://127.0.0.1:${host.address().port}/keelson.tgz`,
        KEELSON_SHA256: createHash('sha256').update(content).digest('hex'),
      },
    });
  assert.is.not((await install('another file')).code, 0);
  assert.not(existsSync(join(cwd, 'dist')));
  assert.is((await install(archive)).code, 0);
  assert.is((await install(archive)).code, 0, 'an init container may run again');

  const { subPath, mountPath } = volumeMounts.find((mount) => mount.subPath);
  cpSync(join(cwd, subPath), join(root, mountPath), { recursive: true });
  const [bin] = env.find(({ name }) => name === 'PATH').value.split(':');
  const { stdout, stderr } = await cmpServer(root, { bin }).generate(tarball(fleet), platform);
  assert.is(stdout, platformYaml, stderr);
});

test.run();
stockNode.run();
