// The recipes that need a real API server: the lock action, and applying a rendered folder.
import * as assert from 'uvu/assert';
import { runAction } from '../support/action.js';
import { keelson } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { startForge } from '../support/forge.js';
import { repository } from '../support/git.js';
import { scratch, writeFiles } from '../support/scratch.js';

const test = clusterSuite('CI recipes');
const BRANCH = 'keelson/lock';
const map = (name, namespace, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });
const domain = { $live: { kind: 'ConfigMap', name: 'ingress', key: 'domain' } };
const FILES = {
  'web/keelson.yaml': {
    version: 1,
    namespace: 'default',
    context: 'reader',
    components: { web: { template: './template', values: { domain } } },
  },
  'web/template/values.schema.yaml': { type: 'object', properties: { domain: { type: 'string' } } },
  'web/template/map.yaml.hbs':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  domain: {{values.domain}}\n',
};

/** A repository whose lock is up to date, and a job that runs in a fresh, shallow clone of it. */
async function locked(cluster) {
  const setDomain = (value) => cluster.apply(map('ingress', 'default', { domain: value }));
  const env = { KUBECONFIG: cluster.kubeconfig };
  const [origin, forge] = [repository(FILES), await startForge()];
  setDomain('first.example.com');
  await keelson(['lock'], { cwd: origin.path, env });
  origin.commit();
  const job = (inputs) => {
    const cwd = scratch();
    origin.git('clone', '--depth=1', `file://${origin.path}`, cwd);
    writeFiles(cwd, { 'credentials.txt': 'left by an earlier step' });
    return runAction('deploy/ci/lock', { forge, cwd, env, inputs });
  };
  return { origin, forge, job, setDomain };
}

test('a pull request is opened, left alone, updated and closed as a fact changes', async ({ cluster }) => {
  const { origin, forge, job, setDomain } = await locked(cluster);
  setDomain('second.example.com');
  const opened = await job();
  assert.equal([opened.code, opened.outputs], [0, { 'pull-request': `${forge.url}/pull/1` }], opened.stderr);
  assert.is(origin.git('diff', '--name-only', 'main', BRANCH), 'web/keelson.lock');

  const tip = origin.git('rev-parse', BRANCH);
  await job();
  assert.is(origin.git('rev-parse', BRANCH), tip);

  setDomain('third.example.com');
  await job();
  assert.match(origin.git('show', `${BRANCH}:web/keelson.lock`), 'third.example.com');
  assert.is(origin.git('rev-parse', `${BRANCH}~`), origin.git('rev-parse', 'main'));
  assert.match(forge.pulls[0].body, /^ {8}- first.example.com\n {8}\+ third.example.com$/m);

  setDomain('first.example.com');
  assert.equal((await job()).outputs, { 'pull-request': '' });
  assert.equal(
    forge.pulls.map(({ head, base, state }) => [head, base, state]),
    [[BRANCH, 'main', 'closed']],
  );
});

test("someone else's commit, the base branch and a failed lock all stop the job", async ({ cluster }) => {
  const { origin, forge, job, setDomain } = await locked(cluster);
  setDomain('second.example.com');
  origin.git('branch', BRANCH);
  const before = origin.git('show-ref');
  const refusals = [
    [{}, "holds someone else's commit"],
    [{ branch: 'main' }, 'check out the branch'],
    [{ branch: 'other', path: 'missing' }, 'cannot read missing'],
  ];
  for (const [inputs, message] of refusals) {
    const { code, stderr } = await job(inputs);
    assert.equal([code, stderr.includes(message)], [2, true], stderr);
  }
  assert.equal([origin.git('show-ref'), forge.pulls], [before, []]);
});

test('kubectl applies a rendered folder in one run, in either format', async ({ cluster }) => {
  for (const format of ['yaml', 'json']) {
    const note = '+argocd:skip-file-rendering';
    const items = [
      map('web', format, { note }),
      { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata: { name: 'system:Web', namespace: format } },
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: format } },
    ];
    const cwd = scratch({ 'in.json': { apiVersion: 'v1', kind: 'List', items } });
    await keelson(['render', 'in.json', '-o', format, '--output-dir', 'out/east'], { cwd });
    const { stdout, stderr } = cluster.kubectl(['apply', '-R', '-f', `${cwd}/out`]);
    assert.equal([stdout.match(/ created$/gm)?.length, stderr], [3, '']);
    assert.is(cluster.kubectl(['get', 'configmap/web', '-n', format, '-o', 'jsonpath={.data.note}']).stdout, note);
  }
});

test.run();
