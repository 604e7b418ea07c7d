import { groupKindOf, groupOf, type KubeObject } from '../kube/object.ts';
import { isObject } from '../util/json.ts';
import { apiPath, Discovery, type Resource, type DiscoveredResources } from './discovery.ts';
import { dryRun, type DryRunResult, type Write } from './dry-run.ts';
import { findTarget, type TargetOptions } from './kubeconfig.ts';
import { list, type ListOptions } from './list.ts';
import { describePath, isPathSegment, pathOf } from './paths.ts';
import { Transport, type TransportOptions } from './transport.ts';

/**
 * A cluster that can be read but not changed. `undefined` always means that the server said "there is none":
 * a refused or failed request throws a ClusterError.
 */
export class Cluster {
  /** The context's namespace, for objects that name none. */
  readonly namespace: string;
  readonly #transport: Transport;
  readonly #discovery: Discovery;
  #identity: Promise<string> | undefined;

  constructor(transport: Transport, namespace: string) {
    this.namespace = namespace;
    this.#transport = transport;
    this.#discovery = new Discovery(transport);
  }

  /** As the server states it: `v1.34.3`, or `v1.33.5-eks-113cf36`. */
  async version(): Promise<string> {
    const request = { purpose: "read the cluster's version", path: '/version' };
    const { gitVersion } = await this.#transport.read(request, (body) => typeof body.gitVersion === 'string');
    return gitVersion as string;
  }

  /** The UID of `kube-system`, which stays the same for the life of a cluster. */
  identity(): Promise<string> {
    return (this.#identity ??= this.#readIdentity());
  }

  async #readIdentity(): Promise<string> {
    const request = { purpose: 'get the namespace kube-system', path: '/api/v1/namespaces/kube-system' };
    const body = await this.#transport.read(request, ({ metadata }) => isObject(metadata) && 'uid' in metadata);
    return (body as KubeObject).metadata.uid!;
  }

  /** Every registered API version, including those that are unavailable. */
  apiVersions(): Promise<string[]> {
    return this.#discovery.apiVersions();
  }

  /** The OpenAPI v3 document of an API version. */
  openApi(apiVersion: string): Promise<object> {
    const request = { purpose: `read the OpenAPI of ${apiVersion}`, path: `/openapi/v3${apiPath(apiVersion)}` };
    return this.#transport.read(request, (body) => typeof body.openapi === 'string');
  }

  /** Each `group/version` and `group/version/Kind` that Argo CD's `APIResourcesToStrings` would list. */
  async watchableApis(): Promise<string[]> {
    const { resources } = await this.#discovery.allResources();
    const watchable = resources.filter(({ verbs }) => verbs.includes('list') && verbs.includes('watch'));
    return [...new Set(watchable.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]))];
  }

  /** The kind in exactly this version. */
  async resource(apiVersion: string, kind: string): Promise<Resource | undefined> {
    return (await this.#discovery.resourcesOf(apiVersion)).find((resource) => resource.kind === kind);
  }

  /** The kind in this version if that is served, else in the one that the cluster prefers. */
  async resourceInAnyVersion(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const others = (await this.apiVersions()).filter((other) => groupOf(other) === groupOf(apiVersion));
    for (const candidate of new Set([apiVersion, ...others])) {
      const resource = await this.resource(candidate, kind);
      if (resource) return resource;
    }
    return undefined;
  }

  /** Every kind that can be listed, once, in its preferred version. */
  async listableResources(): Promise<DiscoveredResources> {
    const { resources, failed } = await this.#discovery.allResources();
    const preferred = new Map<string, Resource>();
    for (const resource of resources) {
      const key = groupKindOf(resource);
      if (resource.verbs.includes('list') && !preferred.has(key)) preferred.set(key, resource);
    }
    return { resources: [...preferred.values()], failed };
  }

  async get(resource: Resource, name: string, namespace = this.namespace): Promise<KubeObject | undefined> {
    if (!isPathSegment(name) || (resource.namespaced && !isPathSegment(namespace))) return undefined;
    const request = {
      purpose: `get ${describePath(resource, namespace, name)}`,
      path: pathOf(resource, namespace, name),
    };
    const { status, body } = await this.#transport.send(request);
    if (status === 200 && body?.kind === resource.kind && isObject(body.metadata)) return body as KubeObject;
    // A gateway's 404 says nothing about the object.
    if (status === 404 && body?.kind === 'Status' && body.reason === 'NotFound') return undefined;
    throw this.#transport.failure(request, { status, body });
  }

  list(resource: Resource, options: ListOptions = {}): Promise<KubeObject[]> {
    return list(this.#transport, resource, options);
  }

  /** A server-side dry run. It needs the right to write, and stores nothing. */
  dryRun(resource: Resource, write: Write): Promise<DryRunResult> {
    return dryRun(this.#transport, resource, write.object.metadata.namespace || this.namespace, write);
  }

  close(): void {
    this.#transport.close();
  }
}

/**
 * The cluster that kubectl would use with the same flags and environment. Close it when done.
 * It connects lazily, so an unreachable cluster fails the first request.
 */
export async function connect(options: TargetOptions & TransportOptions): Promise<Cluster> {
  const target = findTarget(options);
  return new Cluster(new Transport(target, options), target.namespace);
}
