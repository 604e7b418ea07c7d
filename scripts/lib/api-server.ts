// A real etcd and kube-apiserver on loopback. There are no nodes and no controllers.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { findIn, requireBinary } from './binaries.ts';
import { type Daemons, freePorts, startDaemons } from './daemons.ts';

export interface ApiServerOptions {
  /** A folder whose kube-apiserver and etcd come before any other. */
  bin?: string;
  /** The authority of a serving certificate that `flags` name. */
  caFile?: string;
  /** More flags for kube-apiserver. */
  flags?: readonly string[];
}

export interface ApiServer {
  url: string;
  etcdUrl: string;
  /** The path of the certificate that the server's is checked against. */
  caFile: string;
  /** A path. Its contexts are `admin`, the current one, and `reader`, who may only get and list. */
  kubeconfig: string;
  tokens: { admin: string; reader: string };
  /** Sends a request as admin. A body that is not a string is sent as JSON; a JSON reply is parsed. */
  request: (method: string, path: string, body?: unknown, headers?: Record<string, string>) => Promise<Reply>;
  stop: () => Promise<void>;
}

export interface Reply {
  status: number;
  body: unknown;
  headers: IncomingHttpHeaders;
}

const START_TIMEOUT_MS = 180_000;
const PORT_ATTEMPTS = 5;
const RBAC = 'rbac.authorization.k8s.io';

export async function startApiServer(options: ApiServerOptions = {}): Promise<ApiServer> {
  for (let attempt = 1; ; attempt++) {
    const { server, daemons } = await launch(options);
    if (await becomesReady(server, daemons)) {
      await grantReader(server);
      return server;
    }
    const logs = daemons.logs();
    await daemons.stop();
    const lostPort = logs.includes('address already in use');
    if (!lostPort || attempt === PORT_ATTEMPTS) throw new Error(`the API server did not start\n${logs}`);
  }
}

async function launch({ bin, caFile, flags = [] }: ApiServerOptions): Promise<{ server: ApiServer; daemons: Daemons }> {
  const [etcd, apiServer] = [locate('etcd', bin), locate('kube-apiserver', bin)];
  const [url, etcdUrl, peerUrl] = (await freePorts(3)).map(
    (port, index) => `${index === 0 ? 'https' : 'http'}://127.0.0.1:${port}`,
  ) as [string, string, string];
  const folder = mkdtempSync(join(tmpdir(), 'keelson-cluster-'));
  const access = {
    url,
    caFile: caFile ?? join(folder, 'apiserver.crt'),
    tokens: { admin: randomUUID(), reader: randomUUID() },
  };
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(access), null, 2));
  const daemons = startDaemons(folder, [
    [etcd, ...etcdFlags(folder, etcdUrl, peerUrl)],
    [apiServer, ...networkFlags(folder, url, etcdUrl), ...authFlags(folder, access.tokens), ...flags],
  ]);
  return {
    server: { ...access, kubeconfig, etcdUrl, request: requester(access), stop: () => daemons.stop() },
    daemons,
  };
}

function locate(name: string, bin: string | undefined): string {
  return findIn([bin], name) ?? requireBinary(name);
}

function etcdFlags(folder: string, clientUrl: string, peerUrl: string): string[] {
  return [
    `--data-dir=${join(folder, 'etcd')}`,
    '--unsafe-no-fsync',
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
}

function networkFlags(folder: string, url: string, etcdUrl: string): string[] {
  return [
    `--etcd-servers=${etcdUrl}`,
    `--cert-dir=${folder}`,
    `--secure-port=${new URL(url).port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    // The server dials an APIService's backend, so Service addresses must not lead off this machine.
    '--service-cluster-ip-range=127.77.0.0/16',
  ];
}

/** Writes the key and the token file that the flags name. */
function authFlags(folder: string, tokens: ApiServer['tokens']): string[] {
  const [keyFile, tokenFile] = [join(folder, 'service-accounts.key'), join(folder, 'tokens.csv')];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(tokenFile, `${tokens.admin},admin,admin,system:masters\n${tokens.reader},reader,reader\n`);
  return [
    `--token-auth-file=${tokenFile}`,
    '--authorization-mode=RBAC',
    '--allow-privileged',
    // No controller creates the default ServiceAccount that this plugin would demand of every Pod.
    '--disable-admission-plugins=ServiceAccount',
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
  ];
}

type Access = Pick<ApiServer, 'url' | 'caFile' | 'tokens'>;

function kubeconfigFor({ url, caFile, tokens }: Access): object {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'admin',
    clusters: [{ name: 'local', cluster: { server: url, 'certificate-authority': caFile } }],
    users: Object.entries(tokens).map(([name, token]) => ({ name, user: { token } })),
    contexts: Object.keys(tokens).map((name) => ({ name, context: { cluster: 'local', user: name } })),
  };
}

export function requester({ url, caFile, tokens }: Access): ApiServer['request'] {
  return async (method, path, body, headers) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const defaults = { authorization: `Bearer ${tokens.admin}`, 'content-type': 'application/json' };
      const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
      const length = { 'content-length': Buffer.byteLength(payload) };
      const options = { method, ca: readFileSync(caFile), headers: { ...defaults, ...length, ...headers } };
      httpsRequest(url + path, options, resolve)
        .on('error', reject)
        .end(payload);
    });
    const reply = await text(response);
    const isJson = response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode!, body: isJson ? JSON.parse(reply) : reply, headers: response.headers };
  };
}

async function becomesReady({ request }: ApiServer, daemons: Daemons): Promise<boolean> {
  const answers = (path: string): Promise<boolean> =>
    request('GET', path).then(
      ({ status }) => status === 200,
      () => false,
    );
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (!daemons.haveExited() && performance.now() < deadline) {
    if ((await answers('/readyz')) && (await answers('/api/v1/namespaces/default'))) return !daemons.haveExited();
    await sleep(100);
  }
  return false;
}

async function grantReader({ request }: ApiServer): Promise<void> {
  const metadata = { name: 'reader' };
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }];
  await request('POST', `/apis/${RBAC}/v1/clusterroles`, { metadata, rules });
  await request('POST', `/apis/${RBAC}/v1/clusterrolebindings`, {
    metadata,
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'reader' },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: 'reader' }],
  });
  // The authorizer learns of the binding through a watch.
  const asReader = { 'impersonate-user': 'reader' };
  for (let attempt = 0; attempt < 600; attempt++) {
    if ((await request('GET', '/api/v1/namespaces/default', undefined, asReader)).status === 200) return;
    await sleep(50);
  }
  throw new Error('the API server did not give the reader its rights');
}
