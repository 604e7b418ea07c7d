import type { KubeObject } from '../kube/object.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import type { Resource } from './discovery.ts';
import { hasStatus } from './errors.ts';
import { describePath, pathOf } from './paths.ts';
import type { Transport } from './transport.ts';

export interface ListOptions {
  /** Every namespace unless stated. */
  namespace?: string | undefined;
  labelSelector?: string;
  fieldSelector?: string;
  /** Leaves out everything but `apiVersion`, `kind` and `metadata`. */
  metadataOnly?: boolean;
  /** Stops after this many objects. */
  limit?: number;
}

type Page = { items?: JsonObject[] | null; metadata?: { continue?: string } };

const PAGE_SIZE = 500;
const ATTEMPTS = 3;
const METADATA_ONLY = 'application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadataList,application/json';

/** All pages come from one revision of the cluster. If that expires on the way (410), the list starts again. */
export async function list(transport: Transport, resource: Resource, options: ListOptions): Promise<KubeObject[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readPages(transport, resource, options);
    } catch (error) {
      if (!hasStatus(error, 410) || attempt === ATTEMPTS) throw error;
    }
  }
}

async function readPages(transport: Transport, resource: Resource, options: ListOptions): Promise<KubeObject[]> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, limit = Infinity } = options;
  const { apiVersion, kind } = resource;
  const request = {
    purpose: `list ${describePath(resource, namespace)}`,
    path: pathOf(resource, namespace),
    accept: metadataOnly ? METADATA_ONLY : undefined,
  };
  const objects: KubeObject[] = [];
  let token: string | undefined;
  do {
    const pageSize = Math.min(PAGE_SIZE, limit - objects.length);
    const query = { labelSelector, fieldSelector, limit: String(pageSize), continue: token };
    const page: Page = await transport.read({ ...request, query }, (body) => isPageAfter(token, body));
    for (const item of page.items ?? []) {
      const content = metadataOnly ? { metadata: item.metadata } : item;
      objects.push({ ...content, apiVersion, kind } as KubeObject);
    }
    token = page.metadata?.continue;
  } while (token && objects.length < limit);
  return objects;
}

/** A page that returns the request's own continue token would make the list loop for ever. */
function isPageAfter(token: string | undefined, { items, metadata }: JsonObject): boolean {
  if (token !== undefined && isObject(metadata) && metadata.continue === token) return false;
  return items === null || (Array.isArray(items) && items.every((item) => isObject(item) && isObject(item.metadata)));
}
