// Tries the manual's ways of installing keelson with each given npm and pre-commit, in temporary folders:
//   npx tsx scripts/install-matrix.js --npm FOLDER... --pre-commit PROGRAM...
// Each FOLDER goes first on PATH, and holds an npm, and a node if that npm needs another. Both flags may repeat.
import { delimiter, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { repository } from '../test/support/git.js';
import { lockedRegistry, projectRepository, run } from '../test/support/install.js';
import { scratch } from '../test/support/scratch.js';

const repeated = { type: 'string', multiple: true, default: [] };
const { values } = parseArgs({ options: { npm: repeated, 'pre-commit': repeated } });
if (values.npm.length === 0) throw new Error('give at least one --npm FOLDER');

const registry = await lockedRegistry();
const project = projectRepository();
const rev = project.git('rev-parse', 'HEAD');
const url = `git+file://${project.path}#${rev}`;
const hooks = [{ id: 'keelson', language_version: 'system', verbose: true }];
const files = {
  '.pre-commit-config.yaml': { repos: [{ repo: `file://${project.path}`, rev, hooks }] },
  'package.json': {},
  'map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } },
};
const useLibrary = `node -e 'import("keelson").then((it) => it.validate({ paths: [process.argv[1]] }))' "$OLDPWD/map.yaml"`;
const commands = [
  ...values['pre-commit'].map((program) => `${program} run --all-files`),
  `npm install --global --allow-git=root ${url} && keelson validate map.yaml && cd "$npm_config_prefix/lib" && ${useLibrary}`,
  `npm install --allow-git=root ${url} && node_modules/.bin/keelson validate map.yaml && cd . && ${useLibrary}`,
  `git clone -q ${project.path} k && (cd k && npm run setup && npm link) && keelson validate map.yaml`,
  `git clone -q ${project.path} k && (cd k && npm pack) && npm install --global ./k/*.tgz && keelson validate map.yaml`,
];

for (const folder of values.npm) {
  for (const command of commands) {
    const prefix = scratch({ 'lib/.keep': '' });
    const PATH = [resolve(folder), join(prefix, 'bin'), registry.PATH].join(delimiter);
    const env = { ...registry, PATH, npm_config_prefix: prefix, PRE_COMMIT_HOME: scratch() };
    const script = `npm --version && ${command}`;
    const { code, stdout, stderr } = await run('sh', ['-c', script], { cwd: repository(files).path, env });
    const works = code === 0 && stdout.includes('Validated 1 object: 0 errors');
    console.log(`${works ? 'ok  ' : 'FAIL'} npm ${stdout.split('\n')[0]}: ${command}`);
    if (works) continue;
    console.log(stdout + stderr);
    process.exitCode = 1;
  }
}
