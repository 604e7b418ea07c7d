import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { stringify } from 'yaml';
import { readYaml } from '../support/action.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { ROOT } from '../support/cli.js';
import { repository } from '../support/git.js';

const test = suiteNeeding('workflows', 'actionlint');
const ACTIONS = ['action.yml', 'deploy/ci/lock/action.yml'];
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
/** An example that uses the actions by path, which is when actionlint reads them. */
const example = (name) => read(`deploy/ci/examples/${name}.yml`).replace(/YOUR-ORG\/keelson\/?(\S*)@COMMIT/, './$1');
const EXAMPLES = ['review', 'review-sharded', 'lock'].map(example);

function actionlint(workflows) {
  const { path } = repository({
    ...Object.fromEntries(ACTIONS.map((file) => [file, read(file)])),
    ...Object.fromEntries(workflows.map((text, index) => [`.github/workflows/${index}.yml`, text])),
  });
  const { status, stdout, stderr } = spawnSync(binary('actionlint'), ['-oneline'], { cwd: path, encoding: 'utf8' });
  return { status, said: stdout + stderr };
}

/** actionlint does not look at an action's steps, so they are shown to it as those of a reusable workflow. */
function asWorkflow({ inputs, outputs, runs }) {
  const each = (object, change) => Object.fromEntries(Object.entries(object).map(([key, it]) => [key, change(it)]));
  const job = { 'runs-on': 'ubuntu-latest', outputs: each(outputs, ({ value }) => value), steps: runs.steps };
  return stringify({ on: { workflow_call: { inputs: each(inputs, () => ({ type: 'string' })) } }, jobs: { job } });
}

test('actionlint accepts the examples and the steps of the actions', () => {
  assert.equal(actionlint([...EXAMPLES, ...ACTIONS.map(readYaml).map(asWorkflow)]), { status: 0, said: '' });
});

test('actionlint holds the examples to what the actions declare', () => {
  const { said } = actionlint([
    example('review').replaceAll('outputs.html', 'outputs.page'),
    example('lock').replace(/(lock\n +with:\n +)token/, '$1secret'),
  ]);
  assert.match(said, 'property "page" is not defined');
  assert.match(said, 'input "secret" is not defined');
});

test('no expression is part of a shell line, and no example runs on pull_request_target', () => {
  const workflows = ['review', 'review-sharded', 'lock'].map((name) => readYaml(`deploy/ci/examples/${name}.yml`));
  const jobs = [...ACTIONS.map((file) => readYaml(file).runs), ...workflows.flatMap((it) => Object.values(it.jobs))];
  assert.equal(
    jobs.flatMap(({ steps }) => steps).filter(({ run }) => run?.includes('${{')),
    [],
  );
  assert.not.match(EXAMPLES.join(''), 'pull_request_target');
});

test.run();
