// The real pre-commit installs the hook from a git URL, and runs it on commits.
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { repository } from '../support/git.js';
import { lockedRegistry, projectRepository, run } from '../support/install.js';
import { scratch } from '../support/scratch.js';

const test = suiteNeeding('pre-commit', 'pre-commit');
const env = { ...(await lockedRegistry()), PRE_COMMIT_HOME: scratch() };
const project = projectRepository();
const hook = { id: 'keelson', language_version: 'system' };
const repo = repository({
  '.pre-commit-config.yaml': {
    repos: [{ repo: `file://${project.path}`, rev: project.git('rev-parse', 'HEAD'), hooks: [hook] }],
  },
  '.github/workflows/ci.yml': 'on: push\njobs: {}\n',
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n',
  'web/keelson.yaml': echoApp(
    '{}',
    'environments: {east: {}, west: {components: {web: {values: {name: Not_A_Name}}}}}',
  ).replace('./echo', '../echo'),
  ...ECHO,
});
const preCommit = (...args) => run(binary('pre-commit'), ['run', '--verbose', ...args], { cwd: repo.path, env });

test('a whole repository passes', async () => {
  const { code, stdout, stderr } = await preCommit('--all-files');
  assert.is(code, 0, stdout + stderr);
  assert.match(stdout, 'Validated 2 objects: 0 errors');
});

test('a change to a shared template fails for the one environment that it breaks', async () => {
  repo.write({ 'echo/echo.yaml.hbs': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{values.name}}\n' });
  repo.git('add', '--all');
  const { code, stdout } = await preCommit();
  assert.is(code, 1);
  assert.match(stdout, '--> web/keelson.yaml:6:');
  assert.match(stdout, 'Validated 2 objects: 1 error');
});

test.run();
