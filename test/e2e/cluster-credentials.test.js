import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect as connectTcp, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import * as assert from 'uvu/assert';
import { freePorts } from '../../scripts/lib/daemons.ts';
import { Cluster } from '../../src/cluster/cluster.ts';
import { findTarget } from '../../src/cluster/kubeconfig.ts';
import { Transport } from '../../src/cluster/transport.ts';
import { noAnswer, withClient } from '../support/client.js';
import { clusterSuite } from '../support/cluster.js';
import { kubeconfigFor } from '../support/kubeconfig.js';
import { makeCa, makeCertificate } from '../support/pki.js';
import { scratch } from '../support/scratch.js';

const EXEC_API = 'client.authentication.k8s.io/v1';
const clientCa = makeCa();
const clientCertificate = (days) =>
  makeCertificate({ issuer: clientCa, subject: '/CN=reader', usages: ['clientAuth'], days });
const base64 = (text) => Buffer.from(text).toString('base64');
const plugin = (script, more) => ({ exec: { apiVersion: EXEC_API, command: 'sh', args: ['-c', script], ...more } });
const printing = (status) => `printf %s '${JSON.stringify({ apiVersion: EXEC_API, kind: 'ExecCredential', status })}'`;

async function setUp(cluster) {
  const address = { server: cluster.url, 'certificate-authority': cluster.caFile };
  const reader = { token: cluster.tokens.reader };
  const { uid } = (await cluster.request('GET', '/api/v1/namespaces/kube-system')).body.metadata;
  /** Reads the cluster's identity a few times at once, and checks it. */
  const read = (user, settings, env) =>
    withClient(
      { kubeconfig: kubeconfigFor({ ...address, ...settings }, user), env: { PATH: process.env.PATH, ...env } },
      async (client) => assert.equal(await Promise.all([client.identity(), client.identity()]), [uid, uid]),
    );
  return { reader, uid, read };
}

const test = clusterSuite('credentials', setUp, { flags: [`--client-ca-file=${clientCa.certFile}`] });

test('a context is chosen by name, and the reader may not write', async ({ cluster, uid }) => {
  await withClient({ context: 'reader', env: { KUBECONFIG: cluster.kubeconfig } }, async (client) => {
    assert.is(await client.identity(), uid);
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
    const resource = await client.resource('v1', 'ConfigMap');
    await noAnswer(() => client.dryRun(resource, { verb: 'create', object, fieldManager: 'test' }), /context reader/);
  });
});

test('a client certificate works from files and from data', async ({ read }) => {
  const { cert, key, certFile, keyFile } = clientCertificate();
  await read({ 'client-certificate': certFile, 'client-key': keyFile });
  await read({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) });
  const mismatched = { 'client-certificate': certFile, 'client-key': clientCa.keyFile };
  await noAnswer(() => read(mismatched), /cannot be used: key values mismatch/);
});

test('a wrong token and an expired certificate are 401, with the next step', async ({ read }) => {
  const { certFile, keyFile } = clientCertificate(0);
  for (const user of [{ token: 'wrong' }, { 'client-certificate': certFile, 'client-key': keyFile }]) {
    const { status, hint } = await noAnswer(() => read(user), /does not accept the credentials of context test/);
    assert.equal([status, hint], [401, 'log in again: they may have expired']);
  }
  await noAnswer(() => read({ token: 'two\nlines' }), /hold a line break/);
});

test('impersonation is honoured, and 403 names the missing right', async ({ cluster, read }) => {
  const user = { token: cluster.tokens.admin, as: 'ada' };
  const error = await noAnswer(() => read(user), /User "ada" cannot get resource "namespaces"/);
  assert.is(error.status, 403);
  await read({ ...user, 'as-groups': ['team', 'system:masters'] });
});

test('a plugin runs once, with its environment and the cluster, and cannot wait for input', async ({
  cluster,
  reader,
  read,
}) => {
  const log = join(scratch(), 'log');
  const script = `read -r _; echo "[$KUBERNETES_EXEC_INFO, $OWN, $INHERITED]" >>'${log}'; ${printing(reader)}`;
  await read(plugin(script, { provideClusterInfo: true, env: [{ name: 'OWN', value: '1' }] }), {}, { INHERITED: '2' });
  const [{ apiVersion, spec }, ...variables] = JSON.parse(readFileSync(log, 'utf8'));
  assert.equal([apiVersion, spec.interactive, spec.cluster.server, variables], [EXEC_API, false, cluster.url, [1, 2]]);
});

test('a plugin may give a client certificate', async ({ read }) => {
  const { cert, key } = clientCertificate();
  await read(plugin(printing({ clientCertificateData: cert, clientKeyData: key })));
});

test('a plugin whose token is refused runs once more', async ({ reader, read }) => {
  const log = join(scratch(), 'log');
  await read(
    plugin(`if [ -e '${log}' ]; then ${printing(reader)}; else ${printing({ token: 'old' })}; fi; echo run >>'${log}'`),
  );
  assert.is(readFileSync(log, 'utf8'), 'run\nrun\n');
});

test('a plugin that is missing, fails or prints something else is named', async ({ read }) => {
  const missing = plugin('', { command: join(scratch(), 'login'), installHint: 'ask the\nplatform team' });
  assert.is((await noAnswer(() => read(missing), /cannot run .*login.*: no such file/)).hint, 'ask the platform team');
  assert.not(process.getActiveResourcesInfo().includes('Timeout'), 'a timer would keep the command from exiting');
  await noAnswer(
    () => read(plugin('echo session expired >&2; exit 1')),
    /plugin sh of context test failed: session expired/,
  );
  await noAnswer(
    () => read(plugin('echo hunter2')),
    /^the credential plugin sh of context test printed no credentials$/,
  );
});

test("a pod's service account is used where there is no kubeconfig", async ({ cluster, reader, uid }) => {
  const account = scratch({ token: `${reader.token}\n` });
  copyFileSync(cluster.caFile, join(account, 'ca.crt'));
  const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(cluster.url).port };
  const client = new Cluster(new Transport(findTarget({ env }, account), { env }), 'default');
  assert.is(await client.identity().finally(() => client.close()), uid);
});

test("the server's certificate is checked unless the kubeconfig says not to", async ({ reader, read }) => {
  await noAnswer(
    () => read(reader, { 'certificate-authority': clientCa.certFile }),
    /certificate of .* cannot be trusted/,
  );
  await noAnswer(() => read(reader, { 'tls-server-name': 'other.test' }), /certificate of .* is for another name/);
  await read(reader, { 'tls-server-name': 'kubernetes.default' });
  await read(reader, { 'certificate-authority': undefined, 'insecure-skip-tls-verify': true });
});

test('a cluster that is down is named', async ({ reader, read }) => {
  const server = `https://127.0.0.1:${(await freePorts(1))[0]}`;
  await noAnswer(() => read(reader, { server }), `cannot reach ${server} (context test): connection refused`);
});

test('proxy-url and HTTPS_PROXY tunnel to the server, and keep the tunnel', async ({ cluster, reader, read }) => {
  const { port } = new URL(cluster.url);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    const upstream = connectTcp(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => socket.destroy()).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const proxyUrl = `http://127.0.0.1:${proxy.address().port}`;

  const settings = { server: cluster.url, 'certificate-authority': cluster.caFile, 'proxy-url': proxyUrl };
  await withClient({ kubeconfig: kubeconfigFor(settings, reader) }, async (client) => {
    await client.version();
    await client.identity();
  });
  assert.equal(tunnels.splice(0), [`127.0.0.1:${port}`]);

  await read(
    reader,
    { server: `https://api.localhost:${port}`, 'tls-server-name': 'kubernetes' },
    { HTTPS_PROXY: proxyUrl },
  );
  assert.is(tunnels[0], `api.localhost:${port}`);
  await noAnswer(
    () => read(reader, { ...settings, 'certificate-authority': clientCa.certFile }),
    /proxy .* cannot be trusted/,
  );
  proxy.close();
});

test('a SOCKS proxy works, with a client certificate', async ({ cluster, read }) => {
  let tunnels = 0;
  const proxy = createTcpServer(async (socket) => {
    tunnels++;
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0));
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0, 0, 1, 127, 0, 0, 1, 0, 0));
    pipeline(socket, connectTcp(new URL(cluster.url).port, '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const { certFile, keyFile } = clientCertificate();
  await read(
    { 'client-certificate': certFile, 'client-key': keyFile },
    { 'proxy-url': `socks5://127.0.0.1:${proxy.address().port}` },
  );
  assert.ok(tunnels > 0);
  const misnamed = { 'proxy-url': `socks5://127.0.0.1:${proxy.address().port}`, 'tls-server-name': 'other.test' };
  await noAnswer(() => read({}, misnamed), /is for another name/);
  proxy.close();
});

test.run();
