import { delimiter, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findTarget } from '../../src/cluster/kubeconfig.ts';
import { noAnswer } from '../support/client.js';
import { kubeconfigData, kubeconfigFor } from '../support/kubeconfig.js';
import { scratch } from '../support/scratch.js';

const at = (port) => ({ server: `https://127.0.0.1:${port}` });
const pod = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
const fromText = (text) => () => findTarget({ kubeconfig: join(scratch({ config: text }), 'config'), env: {} });

test('--kubeconfig comes before KUBECONFIG, then the home folder, then the pod', () => {
  const account = scratch({ token: 't', namespace: 'ci\n' });
  const HOME = scratch({ '.kube/config': kubeconfigData(at(3)) });
  const KUBECONFIG = kubeconfigFor(at(2));
  const port = (options) => findTarget(options, account).server.port;
  assert.is(port({ kubeconfig: kubeconfigFor(at(1)), env: { KUBECONFIG, HOME, ...pod } }), '1');
  assert.is(port({ env: { KUBECONFIG, HOME, ...pod } }), '2');
  assert.is(port({ env: { HOME, ...pod } }), '3');
  const { server, namespace } = findTarget({ env: { HOME: scratch(), ...pod } }, account);
  assert.equal([server.origin, namespace], ['https://[::1]:6443', 'ci']);
});

test('in a KUBECONFIG list the first definition wins, and paths are relative to their own file', () => {
  const folder = scratch({
    empty: '',
    'a/config': { users: [{ name: 'test', user: { tokenFile: 'token', exec: { command: './login' } } }] },
    'b/config': kubeconfigData({ ...at(1), 'certificate-authority': 'ca.crt' }, { token: 'x' }, { namespace: 'shop' }),
    'c/config': { ...kubeconfigData(at(2)), 'current-context': 'other' },
  });
  const files = ['missing', 'empty', 'a/config', 'b/config', 'c/config'].map((name) => join(folder, name));
  const { server, namespace, user, cluster } = findTarget({ env: { KUBECONFIG: files.join(delimiter) } });
  assert.equal([server.port, namespace], ['1', 'shop']);
  assert.equal(user, { tokenFile: join(folder, 'a/token'), exec: { command: join(folder, 'a/login') } });
  assert.is(cluster['certificate-authority'], join(folder, 'b/ca.crt'));
});

test('having no kubeconfig is an error, and one that was named never falls back to the pod', async () => {
  const account = scratch({ token: 't' });
  const missing = join(scratch(), 'missing');
  await noAnswer(() => findTarget({ env: { HOME: scratch() } }, account), /no kubeconfig at .*\.kube\/config/);
  await noAnswer(() => findTarget({ env: { KUBECONFIG: missing, ...pod } }, account), /no kubeconfig at .*missing/);
  await noAnswer(() => findTarget({ context: 'prod', env: pod }, account), /no kubeconfig/);
  await noAnswer(() => findTarget({ kubeconfig: missing, env: pod }, account), /missing: no such file/);
});

test('an unknown context comes with the nearest name, or with the choices', async () => {
  const kubeconfig = kubeconfigFor(at(1), {}, { name: 'prod-east' });
  const hintFor = async (context) =>
    (await noAnswer(() => findTarget({ kubeconfig, context, env: {} }), `no context "${context}"`)).hint;
  assert.is(await hintFor('prod-est'), 'did you mean prod-east?');
  assert.is(await hintFor('constructor'), 'it has prod-east');
});

test('a damaged kubeconfig is named, and never quoted', async () => {
  const good = kubeconfigData(at(1));
  const error = await noAnswer(fromText('users:\n- user: {token: "hunter2\n'), /config:\d+:\d+: .* not valid YAML/);
  assert.not.match(error.message + error.hint, 'hunter2');
  await noAnswer(fromText('hunter2'), /is not a kubeconfig$/);
  await noAnswer(fromText({ ...good, clusters: {} }), /clusters must be a list/);
  await noAnswer(fromText({ ...good, users: [] }), /no user "test"/);
  await noAnswer(fromText({ ...good, 'current-context': '' }), /no context is current/);
  await noAnswer(fromText(kubeconfigData({})), /no valid server address/);
  await noAnswer(fromText(kubeconfigData(at(1), { 'client-key-data': 12 })), /user.client-key-data must be a string/);
  await noAnswer(
    fromText(kubeconfigData(at(1), { exec: { args: null, env: [null] } })),
    'user.exec.env[0] must be a map',
  );
});

test.run();
