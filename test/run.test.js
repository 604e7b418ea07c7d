import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scratch } from './support/scratch.js';

const PASSES = "test('passes', () => {});";

/** Runs a suite of these files, and gives the names of those that failed. */
function runSuite(bodies, env) {
  const files = Object.entries(bodies).map(([name, body]) => [
    `test/${name}.test.js`,
    `import { test } from 'uvu'; ${body} test.run();`,
  ]);
  const { status, stdout } = spawnSync(process.execPath, [join(import.meta.dirname, 'run.js')], {
    cwd: scratch(Object.fromEntries(files)),
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  return { status, stdout, failed: [...stdout.matchAll(/^FAIL test\/(.+)\.test\.js/gm)].map(([, it]) => it).sort() };
}

test('fails every file that uvu would let pass by mistake', () => {
  const broken = {
    after: `test.after(() => { throw new Error('no'); }); ${PASSES}`,
    before: `test.before(() => { throw new Error('no'); }); ${PASSES}`,
    empty: '',
    'never-settles': `${PASSES} test('waits', () => new Promise(() => {}));`,
    'thrown-text': `${PASSES} test('throws', () => { throw 'no'; });`,
    'thrown-undefined': `${PASSES} test('throws', () => { throw undefined; });`,
  };
  const { status, failed } = runSuite({ ...broken, sound: PASSES });
  assert.equal([status, failed], [1, Object.keys(broken)]);
});

// The child holds the file's output open, so the runner cannot finish while it lives.
const STARTS_A_CHILD = `
  import { spawn } from 'node:child_process';
  const child = spawn('sleep', ['3600'], { stdio: 'inherit' });`;

test('ends what a file leaves running', () => {
  const { status, stdout } = runSuite({ careless: `${STARTS_A_CHILD} child.unref(); ${PASSES}` });
  assert.is(status, 0);
  assert.match(stdout, /^1 passed, 0 failed$/m);
});

test('ends a file that takes too long, with what it started', () => {
  const { status, stdout, failed } = runSuite({ stuck: STARTS_A_CHILD + PASSES }, { TEST_TIMEOUT_SECONDS: '1' });
  assert.equal([status, failed], [1, ['stuck']]);
  assert.match(stdout, 'timed out after 1 s');
});

test.run();
