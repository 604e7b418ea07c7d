// Stands between a client and a real API server, to show faults that the server cannot be made to show.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as httpsRequest } from 'node:https';
import { kubeconfigFor } from './kubeconfig.js';
import { makeCertificate } from './pki.js';

let certificate;

/**
 * Gives `{ kubeconfig, requests, connections, fail, close }`; the kubeconfig's user is the reader unless stated.
 * `fail(pattern, fault, times)` hands the next requests whose URL matches to `fault(response, request, forward)`.
 */
export async function startFaultProxy(cluster, { user = { token: cluster.tokens.reader } } = {}) {
  certificate ??= makeCertificate({ sans: ['127.0.0.1'] });
  const rules = [];
  const server = createServer(certificate, (request, response) => {
    const { method, url, headers } = request;
    proxy.requests.push({ method, url, headers });
    const forward = () => {
      const upstream = httpsRequest(cluster.url + url, {
        method,
        headers,
        ca: readFileSync(cluster.caFile),
        servername: '',
      });
      upstream.on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
      request.pipe(upstream).on('error', () => response.destroy());
    };
    const rule = rules.find(({ pattern, times }) => times > 0 && pattern.test(url));
    if (rule === undefined) return forward();
    rule.times--;
    rule.fault(response, request, forward);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.on('connection', () => proxy.connections++);

  const address = `https://127.0.0.1:${server.address().port}`;
  const proxy = {
    kubeconfig: kubeconfigFor({ server: address, 'certificate-authority': certificate.certFile }, user),
    requests: [],
    connections: 0,
    fail: (pattern, fault, times = Infinity) => void rules.push({ pattern, fault, times }),
    close: () => server.close().closeAllConnections(),
  };
  return proxy;
}

export const faults = {
  /** An error as the API server words one. */
  status:
    (code, { reason, message = 'a fault for the test', headers } = {}) =>
    (response) =>
      response
        .writeHead(code, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ apiVersion: 'v1', kind: 'Status', status: 'Failure', code, reason, message })),
  /** A page from a gateway or a login portal. */
  page: (code) => (response) => response.writeHead(code, { 'content-type': 'text/html' }).end('<h1>Gateway</h1>'),
  /** The connection drops part of the way through a reply. */
  cut: (response) => response.writeHead(200).write('{"items": [', () => response.destroy()),
  hang: () => {},
};
