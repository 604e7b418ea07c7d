import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readSides } from '../../src/files/git-sides.ts';
import { FileTree } from '../../src/files/tree.ts';
import { ECHO, echoApp } from '../support/apps.js';
import { builtKeelson } from '../support/cli.js';
import { GIT_ENV, repository } from '../support/git.js';
import { scratch } from '../support/scratch.js';

for (const command of ['review --base main', 'validate --changed keelson.yaml', 'argocd application'])
  test(`${command}: git's refusal of another user's repository is passed on, with its remedy`, () => {
    const { path } = repository({ ...ECHO, 'keelson.yaml': echoApp('{}', 'name: web\nnamespace: shop') });
    const env = { ...GIT_ENV, LC_ALL: 'C', GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' };
    const { code, stderr } = builtKeelson(command.split(' '), { cwd: path, env });
    assert.is(code, 2);
    assert.match(stderr, /dubious ownership.*git config --global --add safe\.directory/s);
  });

test('a tracked folder that a link out of the repository has replaced is not read', () => {
  const repo = repository({ 'web/a.yaml': 'ours', 'gone.yaml': 'ours' });
  for (const path of ['web', 'gone.yaml']) rmSync(join(repo.path, path), { recursive: true });
  symlinkSync(scratch({ 'a.yaml': 'theirs' }), join(repo.path, 'web'));
  const { head, changed } = readSides(repo.path, 'HEAD', repo.path);
  assert.throws(() => new FileTree(head).read('web/a.yaml'), /outside the repository/);
  assert.equal(changed.toSorted(), ['gone.yaml', 'web', 'web/a.yaml']);
});

test.run();
