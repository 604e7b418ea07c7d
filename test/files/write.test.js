import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { diskTree } from '../../src/files/disk.ts';
import { writeFiles } from '../../src/files/write.ts';
import { scratch } from '../support/scratch.js';

const read = (root, path) => readFileSync(join(root, path), 'utf8');
const write = (root, files) =>
  writeFiles(Object.entries(files).map(([path, text]) => ({ tree: diskTree(root, root), path, text })));

/** Runs `code` in a process of its own, with `tree` at `root`, after the shell commands in `limits`. */
function runAlone(root, code, limits = '') {
  const source = (path) => JSON.stringify(new URL(`../../src/${path}`, import.meta.url));
  const script = `
    import { uninterrupted } from ${source('cli/uninterrupted.ts')};
    import { diskTree } from ${source('files/disk.ts')};
    import { writeFiles } from ${source('files/write.ts')};
    const tree = diskTree(${JSON.stringify(root)}, ${JSON.stringify(root)});
    ${code}`;
  const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script];
  // The limits would cut tsx's cache files short.
  const env = { ...process.env, TSX_DISABLE_CACHE: '1' };
  return spawnSync('sh', ['-c', `${limits}\nexec "$@"`, 'sh', ...node], { env, encoding: 'utf8' });
}

test('replaces a file and keeps its mode, and makes the folders of a new one', () => {
  const root = scratch({ a: 'old' });
  chmodSync(join(root, 'a'), 0o640);
  write(root, { a: 'new', 'b/c/d': 'deep' });
  assert.equal([read(root, 'a'), read(root, 'b/c/d')], ['new', 'deep']);
  assert.is(statSync(join(root, 'a')).mode & 0o777, 0o640);
  assert.equal(readdirSync(root), ['a', 'b']);
});

test('follows a link within the tree, and refuses one that leaves it', () => {
  const base = scratch({ 'repo/real': 'old', outside: 'theirs' });
  const root = join(base, 'repo');
  symlinkSync('real', join(root, 'in'));
  symlinkSync('../outside', join(root, 'out'));
  assert.throws(() => write(root, { in: 'new', out: 'new' }), /out is outside the repository/);
  assert.equal([read(root, 'real'), read(base, 'outside')], ['old', 'theirs']);
  write(root, { in: 'new' });
  assert.equal([read(root, 'real'), readlinkSync(join(root, 'in'))], ['new', 'real']);
});

test('a write that runs out of room leaves every file as it was, and nothing else', () => {
  const root = scratch({ a: 'old', b: 'old' });
  const files = `{ a: 'new', 'new/c': 'new', b: 'x'.repeat(1e6) }`;
  const code = `writeFiles(Object.entries(${files}).map(([path, text]) => ({ tree, path, text })))`;
  assert.match(runAlone(root, code, 'ulimit -f 8').stderr, 'cannot write b: file too large');
  assert.equal([readdirSync(root), read(root, 'a'), read(root, 'b')], [['a', 'b'], 'old', 'old']);
});

test('Ctrl-C waits for an uninterrupted write, and then ends the process', () => {
  const root = scratch({ a: 'old' });
  const work = `process.kill(process.pid, 'SIGINT'); writeFiles([{ tree, path: 'a', text: 'new' }])`;
  const { signal } = runAlone(root, `await uninterrupted(() => { ${work} })`);
  assert.equal([signal, readdirSync(root), read(root, 'a')], ['SIGINT', ['a'], 'new']);
});

test.run();
