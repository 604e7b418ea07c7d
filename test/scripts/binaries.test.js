import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scratch } from '../support/scratch.js';

function run(script, env) {
  const imports = `import { binary, suiteNeeding } from '${new URL('../support/binaries.js', import.meta.url).href}';`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', imports + script];
  return spawnSync(process.execPath, args, { env, encoding: 'utf8' });
}

function folderWith(...programs) {
  const folder = scratch(Object.fromEntries(programs.map((name) => [name, ''])));
  for (const name of programs) chmodSync(join(folder, name), 0o755);
  return folder;
}

test('KUBE_BIN comes before PATH, and kubectl from beside the server before both', () => {
  const KUBE_BIN = folderWith('etcd', 'kubectl');
  const PATH = folderWith('etcd', 'kubectl', 'kube-apiserver');
  const { stdout } = run("console.log(binary('etcd'), binary('kubectl'))", { KUBE_BIN, PATH });
  assert.is(stdout, `${join(KUBE_BIN, 'etcd')} ${join(PATH, 'kubectl')}\n`);
});

test('a suite that lacks a program is skipped with advice, and fails in CI', () => {
  const script = "const test = suiteNeeding('needy', 'absent'); test('a', () => {}); test.run();";
  const [local, ci] = [run(script, { PATH: scratch() }), run(script, { PATH: scratch(), CI: 'true' })];
  assert.equal([local.status, ci.status], [0, 1]);
  assert.match(local.stdout, /absent not found: install[^]*Skipped:\s+1/);
  assert.match(ci.stdout, 'absent not found: install');
});

test.run();
