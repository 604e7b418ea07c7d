// Fills the benchmark's API server, and watches what is read from it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { apiPath } from '../../src/cluster/discovery.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { readBundle } from '../../src/schema/bundle.ts';
import type { ApiServer } from '../lib/api-server.ts';
import { tool, type Command } from './measure.ts';
import { KUBE_VERSION } from './workload.ts';

export const MANAGER = 'argocd-controller';
const PARALLEL_REQUESTS = 16;

export function kubectl(kubeconfig: string, folder: string, ...args: string[]): Command {
  return tool('kubectl', folder, '--kubeconfig', kubeconfig, '--cache-dir', '.kubectl-cache', ...args);
}

export async function createNamespace(server: ApiServer, name: string): Promise<void> {
  await applyAll(server, [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }]);
}

/** Applies objects on the server's side, as Argo CD would. */
export async function applyAll(server: ApiServer, objects: readonly KubeObject[]): Promise<void> {
  const { kinds } = readBundle(KUBE_VERSION);
  const queue = objects.values();
  const work = async (): Promise<void> => {
    for (const object of queue) {
      const { apiVersion, kind, metadata } = object;
      const scope = metadata.namespace === undefined ? '' : `/namespaces/${metadata.namespace}`;
      const path = `${apiPath(apiVersion)}${scope}/${kinds[`${apiVersion}/${kind}`]!.plural}/${metadata.name}`;
      const headers = { 'content-type': 'application/apply-patch+yaml' };
      const { status, body } = await server.request('PATCH', `${path}?fieldManager=${MANAGER}`, object, headers);
      assert.ok(status < 300, JSON.stringify(body));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
}

/** The megabytes that the server sends during `work`, through a relay for which it writes a kubeconfig. */
export async function megabytesRead(
  server: ApiServer,
  kubeconfig: string,
  work: () => Promise<unknown>,
): Promise<number> {
  const { hostname, port } = new URL(server.url);
  let bytes = 0;
  const relay = createServer((client) => {
    const upstream = connect(Number(port), hostname).on('data', (chunk) => (bytes += chunk.length));
    // A client may hang up at any time once it has its answer.
    pipeline(client, upstream, client, () => undefined);
  });
  await once(relay.listen(0, hostname), 'listening');
  const url = `https://${hostname}:${(relay.address() as AddressInfo).port}`;
  writeFileSync(kubeconfig, readFileSync(server.kubeconfig, 'utf8').replace(server.url, url));
  try {
    await work();
    return bytes / 1e6;
  } finally {
    relay.close();
  }
}
