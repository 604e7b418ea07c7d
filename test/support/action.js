// Runs a composite action of this project as GitHub documents that a runner would.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './cli.js';
import { TOKEN } from './forge.js';
import { run } from './install.js';
import { scratch } from './scratch.js';

/** Enough to run node and git, and nothing that leads to a real host or cluster. */
export const JOB_ENV = { PATH: process.env.PATH, HOME: scratch(), GIT_CONFIG_NOSYSTEM: '1' };

export const readYaml = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));

/** Runs the last step of the action in `folder`: the one before builds, and the tests have a build already. */
export async function runAction(folder, { forge, cwd, inputs = {}, event = {}, env = {} }) {
  const action = readYaml(join(folder, 'action.yml'));
  const step = action.runs.steps.at(-1);
  const temp = scratch({ event, output: '', summary: '' });
  const context = new Map([
    ['github.token', TOKEN],
    ['runner.temp', temp],
  ]);
  const expand = (text = '') => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context.get(name) ?? '');
  for (const [name, input] of Object.entries(action.inputs))
    context.set(`inputs.${name}`, inputs[name] ?? expand(input.default));

  const result = await run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', expand(step.run)], {
    cwd: resolve(cwd, expand(step['working-directory'])),
    env: {
      ...JOB_ENV,
      GITHUB_ACTION_PATH: join(ROOT, folder),
      GITHUB_API_URL: forge.url,
      GITHUB_GRAPHQL_URL: `${forge.url}/graphql`,
      GITHUB_SERVER_URL: forge.url,
      GITHUB_REPOSITORY: 'org/platform',
      GITHUB_RUN_ID: '9',
      GITHUB_EVENT_PATH: join(temp, 'event'),
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      RUNNER_TEMP: temp,
      ...env,
      ...mapValues(step.env, expand),
    },
  });
  const read = (name) => readFileSync(join(temp, name), 'utf8');
  for (const [, name, value] of read('output').matchAll(/^(.+?)=(.*)$/gm))
    context.set(`steps.${step.id}.outputs.${name}`, value);
  return { ...result, summary: read('summary'), outputs: mapValues(action.outputs, ({ value }) => expand(value)) };
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
