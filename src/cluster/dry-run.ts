import type { KubeObject } from '../kube/object.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import type { Resource } from './discovery.ts';
import { describePath, pathOf } from './paths.ts';
import type { Reply, Request, Transport } from './transport.ts';

/** `apply` is a forced server-side apply. The other two send `patch` to the object, as a client-side apply does. */
export type Write =
  | { verb: 'create' | 'apply'; object: KubeObject; fieldManager: string }
  | { verb: 'merge' | 'strategic-merge'; object: KubeObject; fieldManager: string; patch: JsonObject };

/** The server's messages may quote a Secret's values: mask them before they are shown. */
export type DryRunResult =
  | { accepted: true; object: KubeObject; warnings: string[] }
  | { accepted: false; status: number; reason: string; message: string; causes: Cause[]; warnings: string[] };

export interface Cause {
  field?: string;
  reason?: string;
  message?: string;
}

type Status = { reason?: string; message?: string; details?: { causes?: Cause[] } };

const CONTENT_TYPES = {
  create: 'application/json',
  apply: 'application/apply-patch+yaml',
  merge: 'application/merge-patch+json',
  'strategic-merge': 'application/strategic-merge-patch+json',
};

export async function dryRun(
  transport: Transport,
  resource: Resource,
  namespace: string,
  write: Write,
): Promise<DryRunResult> {
  const { verb, object, fieldManager } = write;
  const { name } = object.metadata;
  const request: Request = {
    purpose: `try a change to ${describePath(resource, namespace, name)}`,
    path: pathOf(resource, namespace, verb === 'create' ? undefined : (name ?? '')),
    query: { fieldManager, fieldValidation: 'Strict', force: verb === 'apply' ? 'true' : undefined },
    write: {
      method: verb === 'create' ? 'POST' : 'PATCH',
      contentType: CONTENT_TYPES[verb],
      body: 'patch' in write ? write.patch : object,
    },
  };
  const reply = await transport.send(request);
  const { status, body, warnings } = reply;
  if (status < 300 && isObject(body?.metadata) && body.kind === resource.kind) {
    return { accepted: true, object: body as KubeObject, warnings };
  }
  // Of the errors about a Secret, only a 403 is sure to quote none of its values.
  const isQuotable = resource.kind !== 'Secret' || status === 403;
  if (!isRejection(reply)) throw transport.failure(request, isQuotable ? reply : { status, body: undefined });
  const { reason = '', message = '', details }: Status = body ?? {};
  return { accepted: false, status, reason, message, causes: details?.causes ?? [], warnings };
}

/** Whether the server rejected the object itself, as opposed to refusing the user or failing. */
function isRejection({ status, body }: Reply): boolean {
  if (body?.kind !== 'Status' || typeof body.message !== 'string') return false;
  if (body.message.includes('denied the request')) return true;
  // A server-side apply reports a field that does not fit the schema as an internal error.
  if (status >= 500) return body.message.startsWith('failed to create typed patch object');
  // Quota and pod security answer 403, as RBAC does.
  if (status === 403) return !/User ".*" cannot \w+ resource|attempting to grant RBAC permissions/.test(body.message);
  return status >= 400 && status !== 401 && status !== 429;
}
