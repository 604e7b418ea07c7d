// Each kubeconfig goes to real kubectl and to the built keelson, and both must connect or both refuse.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import * as assert from 'uvu/assert';
import { binary } from '../support/binaries.js';
import { BIN } from '../support/cli.js';
import { clusterSuite } from '../support/cluster.js';
import { kubeconfigFor } from '../support/kubeconfig.js';
import { makeCa, makeCertificate } from '../support/pki.js';
import { scratch, writeFiles } from '../support/scratch.js';

const EXEC_API = 'client.authentication.k8s.io/v1';
const root = makeCa({ subject: '/CN=root' });
const intermediate = makeCa({ subject: '/CN=intermediate', issuer: root });
const stranger = makeCa({ subject: '/CN=stranger' });
const issued = (options) => makeCertificate({ issuer: intermediate, ...options });
const serving = issued({ sans: ['127.0.0.1', '127.0.0.9', 'api.test', 'localhost'] });
const unnamed = issued({ subject: '/CN=common.test' });
const expired = issued({ sans: ['expired.test'], days: 0 });
const client = makeCertificate({ issuer: root, subject: '/CN=reader', usages: ['clientAuth'] });
const cwd = scratch({
  'chain.crt': serving.cert + intermediate.cert,
  'roots/any-name': root.cert,
  'roots/notes': 'not a certificate',
  empty: '',
  'a.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } },
});

const test = clusterSuite('like kubectl', undefined, {
  flags: [
    `--tls-cert-file=${join(cwd, 'chain.crt')}`,
    `--tls-private-key-file=${serving.keyFile}`,
    `--tls-sni-cert-key=${unnamed.certFile},${unnamed.keyFile}:common.test`,
    `--tls-sni-cert-key=${expired.certFile},${expired.keyFile}:expired.test`,
    `--client-ca-file=${root.certFile}`,
  ],
  caFile: root.certFile,
});

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Runs a command, in a terminal if there is something to type. `onOutput` sees what it has printed so far. */
function run(command, { env, typed, onOutput }) {
  const [file, ...args] = typed ? ['script', '-qec', command.map(quote).join(' '), '/dev/null'] : command;
  return new Promise((resolve) => {
    let output = '';
    const options = { cwd, env: { PATH: process.env.PATH, HOME: scratch(), ...env }, timeout: 30_000 };
    const child = execFile(file, args, options, () => resolve({ code: child.exitCode, output }));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (part) => {
        output += part;
        onOutput?.(output);
      });
    }
    child.stdin.end(typed);
  });
}

/** Both connect, unless `refusal` is what keelson must say when both refuse. */
async function compare(cluster, { settings, user = { token: cluster.tokens.reader }, refusal, ...options }) {
  const kubeconfig = kubeconfigFor({ server: cluster.url, 'certificate-authority': root.certFile, ...settings }, user);
  const flag = `--kubeconfig=${kubeconfig}`;
  const kubectl = await run([binary('kubectl'), flag, 'get', '--raw', '/api/v1/namespaces/default'], options);
  assert.is(kubectl.code, refusal ? 1 : 0, `kubectl: ${kubectl.output}`);
  const keelson = await run([process.execPath, BIN, 'diff', 'a.yaml', flag], options);
  assert.is(keelson.code, refusal ? 2 : 1, `keelson: ${keelson.output}`);
  assert.match(keelson.output, refusal ?? '1 to add');
  assert.not.match(keelson.output, 'Warning');
}

const ca = (file, more) => ({ settings: { 'certificate-authority': file, ...more } });
const named = (name) => ca(intermediate.certFile, { 'tls-server-name': name });
const certificate = { 'client-certificate': client.certFile, 'client-key': client.keyFile };
const plugin = (script, more) => ({
  exec: { apiVersion: EXEC_API, interactiveMode: 'IfAvailable', command: 'sh', args: ['-c', script], ...more },
});
const printing = (status, apiVersion = EXEC_API) =>
  `echo '${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}'`;
const UNTRUSTED = 'cannot be trusted';

for (const [title, options] of Object.entries({
  'a root as the CA': {},
  'an intermediate as the CA': ca(intermediate.certFile),
  "the server's own certificate as the CA": ca(serving.certFile),
  'another certificate of the same issuer as the CA': { ...ca(unnamed.certFile), refusal: UNTRUSTED },
  'another CA, whatever the system trusts': {
    ...ca(stranger.certFile),
    env: { SSL_CERT_FILE: root.certFile },
    refusal: UNTRUSTED,
  },
  'a CA that is not PEM': {
    ...ca(join(cwd, 'roots/notes')),
    env: { SSL_CERT_FILE: root.certFile },
    refusal: UNTRUSTED,
  },
  'no CA': { ...ca(), refusal: UNTRUSTED },
  SSL_CERT_FILE: { ...ca(), env: { SSL_CERT_FILE: root.certFile } },
  'SSL_CERT_FILE and an empty CA file': { ...ca(join(cwd, 'empty')), env: { SSL_CERT_FILE: root.certFile } },
  'SSL_CERT_FILE of another CA': { ...ca(), env: { SSL_CERT_FILE: stranger.certFile }, refusal: UNTRUSTED },
  SSL_CERT_DIR: { ...ca(), env: { SSL_CERT_FILE: 'missing', SSL_CERT_DIR: 'missing:roots' } },
  'no verification': ca(undefined, { 'insecure-skip-tls-verify': true }),
  'a CA and no verification': { ...ca(root.certFile, { 'insecure-skip-tls-verify': true }), refusal: 'has both' },
  'a CA as a file and as data': { settings: { 'certificate-authority-data': btoa(root.cert) }, refusal: 'has both' },
  'a host as tls-server-name': named('api.test'),
  'an address as tls-server-name': named('127.0.0.9'),
  'an address that the certificate lacks': { ...named('127.0.0.8'), refusal: 'is for another name' },
  'a name that is only the common name': { ...named('common.test'), refusal: 'is for another name' },
  'a pinned certificate that has expired': {
    ...ca(expired.certFile, { 'tls-server-name': 'expired.test' }),
    refusal: 'has expired',
  },
  'a client certificate beside a plugin that fails': { user: { ...certificate, ...plugin('exit 1') } },
  'a client certificate without its key': { user: { 'client-certificate': client.certFile }, refusal: 'without a' },
  'a token beside a username': { user: { token: 't', username: 'u' }, refusal: 'has both' },
  'a plugin that fails': { user: plugin('echo expired >&2; exit 3'), refusal: /^expired\n.*exit code 3/ },
})) {
  test(title, ({ cluster }) => compare(cluster, options));
}

test("a plugin's apiVersion and interactiveMode are checked", async ({ cluster }) => {
  const status = { token: cluster.tokens.reader };
  const refuses = (user, refusal) => compare(cluster, { user, refusal });
  await refuses(plugin(printing(status, `${EXEC_API}beta1`)), `did not answer in ${EXEC_API}`);
  await refuses(plugin(printing(status), { apiVersion: `${EXEC_API}alpha1` }), 'needs the apiVersion');
  await refuses(plugin(printing(status), { interactiveMode: 'Often' }), 'unknown interactiveMode');
  await refuses(plugin(printing(status), { interactiveMode: 'Always' }), 'is not a terminal');
});

test('a login code shows while the plugin waits', async ({ cluster }) => {
  const folder = scratch();
  const wait = `until [ -e ${folder}/entered ]; do sleep 0.05; done; rm ${folder}/entered`;
  const user = plugin(`echo enter ABCD >&2; ${wait}; ${printing({ token: cluster.tokens.reader })}`);
  await compare(cluster, {
    user,
    onOutput: (output) => output === 'enter ABCD\n' && writeFiles(folder, { entered: '' }),
  });
});

test('in a terminal a plugin may prompt, unless its mode is Never', async ({ cluster }) => {
  const answer = printing({ token: cluster.tokens.reader });
  const told = (interactive) => `echo "$KUBERNETES_EXEC_INFO" | grep -q '"interactive":${interactive}'`;
  for (const interactiveMode of ['Always', 'IfAvailable']) {
    const user = plugin(`${told(true)} && read -r pin && [ "$pin" = 1234 ] && ${answer}`, { interactiveMode });
    await compare(cluster, { user, typed: '1234\n' });
  }
  const user = plugin(`${told(false)} && [ ! -t 0 ] && ${answer}`, { interactiveMode: 'Never' });
  await compare(cluster, { user, typed: '1234\n' });
});

test("an https proxy's own certificate is checked against the same authorities", async ({ cluster }) => {
  const proxy = createServer({ key: serving.key, cert: serving.cert + intermediate.cert }).on(
    'connect',
    (_, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect(new URL(cluster.url).port, '127.0.0.1'), socket, () => {});
    },
  );
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const through = { 'proxy-url': `https://localhost:${proxy.address().port}` };
  await compare(cluster, ca(intermediate.certFile, through));
  await compare(cluster, { ...ca(undefined, through), env: { SSL_CERT_FILE: root.certFile } });
  await compare(cluster, { ...ca(stranger.certFile, through), refusal: UNTRUSTED });
  proxy.close();
});

test.run();
