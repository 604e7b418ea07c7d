// What a cluster serves. An unavailable API is an error for callers that need it, and never counts as absent.
import { groupOf } from '../kube/object.ts';
import type { JsonObject } from '../util/json.ts';
import { ClusterError, hasStatus } from './errors.ts';
import type { Request, Transport } from './transport.ts';

/** A kind as one version of its API serves it. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  verbs: readonly string[];
}

export interface DiscoveredResources {
  resources: Resource[];
  /** The API versions that are registered but did not say what they serve. */
  failed: { apiVersion: string; error: ClusterError }[];
}

/** Every API version, a group's preferred one first, with its resources where the index gives them. */
type Index = Map<string, IndexEntry[1]>;

interface AggregatedGroup {
  metadata: { name?: string };
  versions?: { version: string; freshness?: string; resources?: AggregatedResource[] }[];
}

interface AggregatedResource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  verbs?: string[];
}

interface LegacyGroup {
  preferredVersion?: { groupVersion: string };
  versions: { groupVersion: string }[];
}

type IndexPage = { items?: AggregatedGroup[]; groups?: LegacyGroup[]; versions?: string[] };
type ResourcePage = { resources?: { name: string; kind: string; namespaced: boolean; verbs?: string[] }[] };

const AGGREGATED = ['v2', 'v2beta1'].map(
  (v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`,
);

export function apiPath(apiVersion: string): string {
  return groupOf(apiVersion) ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

export class Discovery {
  readonly #transport: Transport;
  #index: Promise<Index> | undefined;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async apiVersions(): Promise<string[]> {
    return [...(await this.#loadIndex()).keys()];
  }

  async resourcesOf(apiVersion: string): Promise<Resource[]> {
    const index = await this.#loadIndex();
    if (!index.has(apiVersion)) {
      // Every cluster has groups beside the core one, so a list without any says nothing about this API.
      if (index.size === 1 && groupOf(apiVersion))
        throw this.#transport.failure(indexRequest('/apis'), { status: 200, body: undefined });
      return [];
    }
    const known = index.get(apiVersion);
    const resources = known instanceof Promise ? known : this.#readResources(apiVersion, known === 'stale');
    index.set(apiVersion, resources);
    return resources;
  }

  async allResources(): Promise<DiscoveredResources> {
    const parts = await Promise.all(
      (await this.apiVersions()).map(async (apiVersion): Promise<DiscoveredResources> => {
        try {
          return { resources: await this.resourcesOf(apiVersion), failed: [] };
        } catch (error) {
          if (!(error instanceof ClusterError) || hasStatus(error, 401)) throw error;
          return { resources: [], failed: [{ apiVersion, error }] };
        }
      }),
    );
    return { resources: parts.flatMap((part) => part.resources), failed: parts.flatMap((part) => part.failed) };
  }

  #loadIndex(): Promise<Index> {
    this.#index ??= Promise.all([
      this.#transport.read(indexRequest('/api'), (page) => isIndex(page) && hasCoreApi(page)),
      this.#transport.read(indexRequest('/apis'), isIndex),
    ]).then((pages) => new Map(pages.flatMap(indexEntries)));
    return this.#index;
  }

  async #readResources(apiVersion: string, noRetry: boolean): Promise<Resource[]> {
    const request = { purpose: `find out what ${apiVersion} serves`, path: apiPath(apiVersion), noRetry };
    const page: ResourcePage = await this.#transport.read(
      request,
      ({ kind, resources }) =>
        kind === 'APIResourceList' && (apiVersion !== 'v1' || (Array.isArray(resources) && resources.length > 0)),
    );
    return (page.resources ?? [])
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced, verbs }) => ({ apiVersion, kind, plural: name, namespaced, verbs: verbs ?? [] }));
  }
}

function indexRequest(path: string): Request {
  return { purpose: "list the cluster's APIs", path, accept: [...AGGREGATED, 'application/json'].join(',') };
}

function isIndex({ kind }: JsonObject): boolean {
  return kind === 'APIGroupDiscoveryList' || kind === 'APIGroupList' || kind === 'APIVersions';
}

/** Without this check, an empty reply from a gateway would make every object look new. */
function hasCoreApi(page: IndexPage): boolean {
  return indexEntries(page).some(([apiVersion]) => apiVersion === 'v1');
}

type IndexEntry = [apiVersion: string, resources: Promise<Resource[]> | 'stale' | undefined];

function indexEntries({ items, groups, versions }: IndexPage): IndexEntry[] {
  if (items) return items.flatMap(aggregatedEntries);
  const names = groups?.flatMap((group) => [group.preferredVersion ?? [], group.versions].flat());
  return (names?.map(({ groupVersion }) => groupVersion) ?? versions ?? []).map((name) => [name, undefined]);
}

function aggregatedEntries({ metadata, versions }: AggregatedGroup): IndexEntry[] {
  return (versions ?? []).map(({ version, freshness, resources }) => {
    const apiVersion = metadata.name ? `${metadata.name}/${version}` : version;
    // A stale entry may lack kinds that exist, so that API is asked directly. No retries: the server just failed to reach it.
    if (freshness === 'Stale') return [apiVersion, 'stale'];
    const served = (resources ?? []).flatMap(({ resource: plural, responseKind, scope, verbs }) => {
      const kind = responseKind?.kind;
      return kind ? [{ apiVersion, kind, plural, namespaced: scope === 'Namespaced', verbs: verbs ?? [] }] : [];
    });
    // The core API is never empty, so an empty entry is read from its own endpoint.
    return [apiVersion, apiVersion === 'v1' && served.length === 0 ? undefined : Promise.resolve(served)];
  });
}
