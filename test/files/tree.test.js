import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { decodeText } from '../../src/files/decode.ts';
import { diskTree } from '../../src/files/disk.ts';
import { repositoryRoot } from '../../src/files/repository.ts';
import { scratch } from '../support/scratch.js';

function repository(links = {}) {
  const outer = scratch({
    'private.txt': 'no',
    'repo/.git/config': 'no',
    'repo/app/a.yaml': 'a',
    'repo/shared/b.yaml': 'b',
  });
  const root = join(outer, 'repo');
  for (const [path, target] of Object.entries(links)) symlinkSync(target.replace('OUTER', outer), join(root, path));
  return diskTree(root, root);
}

for (const [name, links, path, cause] of [
  ['a parent folder', {}, '../private.txt', /outside the repository/],
  ['a relative link', { 'app/link': '../../private.txt' }, 'app/link', /outside the repository/],
  ['an absolute link', { 'app/link': 'OUTER/private.txt' }, 'app/link', /outside the repository/],
  ['a linked folder', { up: '..' }, 'up/private.txt', /outside the repository/],
  ['.git', {}, '.git/config', /inside \.git/],
  ['.git in capitals', {}, '.GIT/config', /inside \.git/],
  ['a link into .git', { 'app/link': '../.git/config' }, 'app/link', /inside \.git/],
  ['a loop of links', { a: 'b', b: 'a' }, 'a', /loop of links/],
  ['a folder', {}, 'app', /is a folder, not a file/],
  ['a file used as a folder', {}, 'app/a.yaml/b', /does not exist/],
]) {
  test(`refuses to read ${name}`, () => assert.throws(() => repository(links).read(path), cause));
}

test('follows links that stay inside, and records the link and its target', () => {
  const tree = repository({ 'app/near': '../shared/b.yaml', 'app/far': 'OUTER/repo/shared' });
  assert.is(tree.read('app/near').text, 'b');
  assert.is(tree.read('app/far/b.yaml').text, 'b');
  assert.equal([...tree.reads], ['app/near', 'shared/b.yaml', 'app/far']);
});

test('records a file that was looked for, since creating it changes the render', () => {
  const tree = repository();
  assert.is(tree.kind('app/keelson.lock'), undefined);
  assert.ok(tree.reads.has('app/keelson.lock'));
});

test('walks in a fixed order, without .git, and refuses a folder that contains itself', () => {
  assert.equal(repository().walk('.'), ['app/a.yaml', 'shared/b.yaml']);
  assert.throws(() => repository({ 'app/again': '.' }).walk('app'), /links to a folder that contains it/);
});

test('the root is the checkout, else the work tree, else the working folder, else the app', () => {
  const top = scratch({ '.git/HEAD': '', 'apps/web/keelson.yaml': '' });
  assert.is(repositoryRoot(join(top, 'apps/web'), '/'), top);
  assert.is(repositoryRoot(join(top, '_cmp_server/one/_cmp_server/two/app'), '/'), join(top, '_cmp_server/one'));
  const bare = scratch();
  assert.is(repositoryRoot(join(bare, 'apps/web'), bare), bare);
  assert.is(repositoryRoot(join(bare, 'apps/web'), join(bare, 'other')), join(bare, 'apps/web'));
});

test('decodes what editors and PowerShell save, and points at what is not text', () => {
  const utf16 = Buffer.from('\ufeffé: 1\r\n', 'utf16le');
  for (const bytes of [Buffer.from('\ufeffé: 1\r\n'), utf16, Buffer.from(utf16).swap16()])
    assert.is(decodeText(bytes, 'f'), 'é: 1\n');
  assert.throws(() => decodeText(Buffer.from('a: 1\ncafé: 2\n', 'latin1'), 'f'), /f:2: this is not UTF-8/);
  assert.is(decodeText(Buffer.from('\ufffd'), 'f'), '\ufffd');
});

test.run();
