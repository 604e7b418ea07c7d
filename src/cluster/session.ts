// Turns a kubeconfig's context into what a request needs: a pool of connections, and headers.
import { Agent as HttpAgent, type OutgoingHttpHeaders } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { checkServerIdentity, createSecureContext, type PeerCertificate, type SecureContext } from 'node:tls';
import { NoAnswerError } from '../files/errors.ts';
import type { Variables } from '../files/variables.ts';
import { readNamedFile } from './kubeconfig-file.ts';
import { proxyFor } from './proxy.ts';
import { hostOf, type Target, type UserEntry } from './target.ts';

export interface Session {
  agent: HttpAgent;
  headers: OutgoingHttpHeaders;
  proxy: URL | undefined;
}

type Tls = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;

/** Reads the credentials afresh, running the context's plugin if it has one. */
export async function openSession(target: Target, env: Variables, signal: AbortSignal): Promise<Session> {
  const proxy = proxyFor(target, env);
  // Like kubectl, send no credentials in the clear.
  const { tls, secureContext, authorization } =
    target.server.protocol === 'https:' ? await credentials(target, env, signal) : {};
  const headers = { ...(authorization && { authorization }), ...impersonation(target.user) };
  if (proxy) return { agent: await proxyAgent(target.server, proxy, tls), headers, proxy };
  if (!tls) return { agent: new HttpAgent({ keepAlive: true }), headers, proxy };
  // Given the certificates themselves, Node would parse them again for each connection.
  const { servername, rejectUnauthorized } = tls;
  return { agent: new HttpsAgent({ secureContext, servername, rejectUnauthorized, keepAlive: true }), headers, proxy };
}

async function credentials(
  target: Target,
  env: Variables,
  signal: AbortSignal,
): Promise<{ tls?: Tls; secureContext?: SecureContext; authorization?: string }> {
  const { cluster, user, label } = target;
  const ca = pem(cluster['certificate-authority-data'], cluster['certificate-authority'], 'the certificate authority');
  const cert = pem(user['client-certificate-data'], user['client-certificate'], 'the client certificate');
  const key = pem(user['client-key-data'], user['client-key'], 'the client key');
  const authorization = authorizationOf(target);
  const plugin =
    user.exec && !authorization
      ? await (await import('./exec-plugin.ts')).runExecPlugin(user.exec, target, ca, { env, signal })
      : {};
  const tls = {
    ca,
    cert: cert ?? plugin.cert,
    key: key ?? plugin.key,
    rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
    ...(cluster['tls-server-name'] && { servername: cluster['tls-server-name'] }),
  };
  return {
    tls,
    secureContext: secureContextOf(tls, label),
    authorization: authorization ?? plugin.headers?.Authorization,
  };
}

function secureContextOf({ ca, cert, key }: Tls, label: string): SecureContext {
  try {
    return createSecureContext({ ca, cert, key });
  } catch (error) {
    const { reason = 'they are not PEM' } = error as { reason?: string };
    throw new NoAnswerError(
      `the client certificate and key of ${label} cannot be used: ${reason}`,
      'get a new kubeconfig for this cluster',
    );
  }
}

function pem(base64: string | undefined, file: string | undefined, role: string): Buffer | undefined {
  if (base64) return Buffer.from(base64, 'base64');
  return file ? readNamedFile(file, role) : undefined;
}

function authorizationOf({ user, label }: Target): string | undefined {
  const provider = user['auth-provider'];
  const token = user.tokenFile ? readNamedFile(user.tokenFile, 'the token file').toString().trim() : user.token;
  const bearer = token || provider?.config?.['id-token'];
  if (bearer) return `Bearer ${bearer}`;
  if (user.username) return `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  if (!provider) return undefined;
  throw new NoAnswerError(
    `the auth-provider of ${label} holds no ID token`,
    'run any kubectl command to log in, or change the user to an exec credential plugin',
  );
}

function impersonation(user: UserEntry): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  return {
    ...(user.as && { 'impersonate-user': user.as }),
    ...(user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...(user['as-groups'] && { 'impersonate-group': user['as-groups'] }),
    ...Object.fromEntries(extras.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values])),
  };
}

async function proxyAgent(server: URL, proxy: URL, tls: Tls | undefined): Promise<HttpAgent> {
  // This module brings the library's whole generated client with it, so only users of a proxy pay for it.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  // Go leaves names to a SOCKS proxy to resolve, which this library does only for socks5h.
  const proxyUrl = proxy.href.replace(/^socks5:/, 'socks5h:');
  config.loadFromClusterAndUser({ name: 'cluster', server: server.href, proxyUrl, skipTLSVerify: false }, { name: '' });
  const options: RequestOptions = { ...tls };
  await config.applyToHTTPSOptions(options);
  const agent = options.agent as HttpAgent & { options: Tls };
  // The library has no setting for keep-alive. Its SOCKS agent forgets the TLS options, and checks the certificate
  // of an IP address against the name localhost.
  const checkName = (_: string, certificate: PeerCertificate): Error | undefined =>
    checkServerIdentity(tls?.servername ?? hostOf(server), certificate);
  return Object.assign(agent, {
    keepAlive: true,
    options: { ...agent.options, ...tls, checkServerIdentity: checkName },
  });
}
