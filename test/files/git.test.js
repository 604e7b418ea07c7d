import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { builtKeelson } from '../support/cli.js';
import { GIT_ENV, repository } from '../support/git.js';

for (const command of ['review --base main', 'validate --changed keelson.yaml', 'argocd application'])
  test(`${command}: git's refusal of another user's repository is passed on, with its remedy`, () => {
    const { path } = repository({ ...ECHO, 'keelson.yaml': echoApp('{}', 'name: web\nnamespace: shop') });
    const env = { ...GIT_ENV, LC_ALL: 'C', GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' };
    const { code, stderr } = builtKeelson(command.split(' '), { cwd: path, env });
    assert.is(code, 2);
    assert.match(stderr, /dubious ownership.*git config --global --add safe\.directory/s);
  });

test.run();
