// Each way of installing keelson, outside the checkout. They share one registry and npm's cache.
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { ECHO, echoApp } from '../support/apps.js';
import { binary, suiteNeeding } from '../support/binaries.js';
import { ROOT } from '../support/cli.js';
import { repository } from '../support/git.js';
import { lockedRegistry, projectRepository, run } from '../support/install.js';
import { scratch, text, writeFiles } from '../support/scratch.js';

const test = suite('npm install');
const env = { ...(await lockedRegistry()), PRE_COMMIT_HOME: scratch() };
const project = projectRepository();

async function succeed(cwd, program, ...args) {
  const { code, stdout, stderr } = await run(program, args, { cwd, env });
  assert.is(code, 0, `${program} ${args.join(' ')}\n${stdout}${stderr}`);
  return stdout;
}

/** Leaves the app `cache` and its render, `live.yaml`, in `cwd`. */
async function useCommand(bin, cwd) {
  const script = text`
    keelson init cache --template statefulset
    keelson render cache > live.yaml
    keelson validate cache
    keelson diff cache --live live.yaml --set statefulset.replicas=3 --no-exit-code
  `;
  const stdout = await succeed(cwd, 'env', `PATH=${bin}${delimiter}${env.PATH}`, 'sh', '-ec', script);
  assert.match(stdout, 'Validated 4 objects: 0 errors');
  assert.match(stdout, 'Diff: 1 to add, 1 to change');
}

const CONSUMER = text`
  import { diff, InputError, NoAnswerError, render, validate, type Action } from 'keelson';

  const { objects } = await render({ path: 'cache' });
  const { findings } = await validate({ paths: ['cache'], set: ['statefulset.replicas=many'] });
  const { changes } = await diff({ path: 'cache', live: 'live.yaml', set: ['statefulset.version=9.0.0'] });
  const actions: Action[] = changes.map(({ action }) => action);
  const error: unknown = await render({ path: 'cache', set: ['statefulset.replicas=many'] }).catch((it) => it);
  // @ts-expect-error: an unknown option
  const refusal: unknown = await render({ path: 'cache', colour: true }).catch((it) => it);
  console.log(objects.length, findings.length, actions.join(), error instanceof InputError && refusal instanceof NoAnswerError);
`;

/** In a folder whose node_modules holds keelson, after `useCommand`. */
async function useLibrary(cwd) {
  const compilerOptions = { strict: true, module: 'nodenext', skipLibCheck: false, types: [] };
  writeFiles(cwd, { 'tsconfig.json': { compilerOptions }, 'use.mts': CONSUMER });
  await succeed(cwd, join(ROOT, 'node_modules/.bin/tsc'));
  assert.is(await succeed(cwd, process.execPath, 'use.mjs'), '4 1 unchanged,unchanged,unchanged,update true\n');
}

test('from a tarball, globally: the command, the library with its types, and the licences', async () => {
  const checkout = scratch();
  cpSync(project.path, checkout, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  const tarball = (await succeed(checkout, 'npm', 'pack')).trim();
  const prefix = scratch();
  await succeed(checkout, 'npm', 'install', '--global', '--prefix', prefix, tarball);
  await useCommand(join(prefix, 'bin'), join(prefix, 'lib'));
  await useLibrary(join(prefix, 'lib'));

  const shipped = (file) => readFileSync(join(prefix, 'lib/node_modules/keelson', file), 'utf8');
  assert.match(shipped('LICENSE'), 'Apache License');
  const notices = shipped('dist/NOTICES.txt');
  for (const name of ['@bufbuild/cel', 'ajv', 'commander', 'diff', 'handlebars', 'yaml'])
    assert.match(notices, `=\n${name} `);
  for (const holder of ['The Kubernetes Authors', 'Evgeny Poberezkin', 'Google Inc.']) assert.match(notices, holder);
});

test('from a git URL, into a project: the command, and the library with its types', async () => {
  const cwd = scratch({ 'package.json': {} });
  await succeed(cwd, 'npm', 'install', '--allow-git=root', `git+file://${project.path}`);
  await useCommand(join(cwd, 'node_modules/.bin'), cwd);
  await useLibrary(cwd);
});

// Other versions of npm and pre-commit are left to scripts/install-matrix.js.
test('from a git URL, globally: the command, and the library with its types', async () => {
  const prefix = scratch();
  await succeed(
    prefix,
    'npm',
    'install',
    '--global',
    '--prefix',
    prefix,
    '--allow-git=root',
    `git+file://${project.path}`,
  );
  await useCommand(join(prefix, 'bin'), join(prefix, 'lib'));
  await useLibrary(join(prefix, 'lib'));
});

test.run();

const hookTest = suiteNeeding('pre-commit', 'pre-commit');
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

hookTest('a whole repository passes', async () => {
  const { code, stdout, stderr } = await preCommit('--all-files');
  assert.is(code, 0, stdout + stderr);
  assert.match(stdout, 'Validated 2 objects: 0 errors');
});

hookTest('a change to a shared template fails for the one environment that it breaks', async () => {
  repo.write({ 'echo/echo.yaml.hbs': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{values.name}}\n' });
  repo.git('add', '--all');
  const { code, stdout } = await preCommit();
  assert.is(code, 1);
  assert.match(stdout, '--> web/keelson.yaml:6:');
  assert.match(stdout, 'Validated 2 objects: 1 error');
});

hookTest.run();
