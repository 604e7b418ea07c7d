import type { JsonObject } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import type { Sourced } from '../yaml/sourced.ts';

/** Beyond `apiVersion`, `kind` and `metadata` being a map, these types hold only once the object passed its schema. */
export type KubeObject = JsonObject & { apiVersion: string; kind: string; metadata: Metadata };

export type Metadata = JsonObject & {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  labels?: Record<string, string> | null;
  annotations?: Record<string, string> | null;
};

/** A desired object, with the place where each of its fields was written. */
export type Manifest = Sourced<KubeObject>;

/** The API group of an `apiVersion`; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** `Deployment.apps`, or `Service` in the core group. */
export function groupKindOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return groupKindsIn(apiVersion)(kind);
}

// Called often to build map keys, and V8 hashes a reused string only once.
const groupKindsIn = memoised((apiVersion: string) => {
  const group = groupOf(apiVersion);
  return memoised((kind: string) => (group ? `${kind}.${group}` : kind));
});

/** What makes two objects the same one, to the server and to Argo CD: group, kind, namespace and name. */
export function identityOf(object: KubeObject): string {
  return `${groupKindOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name ?? ''}`;
}

/** Of two objects with one identity, the later wins. */
export function byIdentity(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [identityOf(object), object]));
}

/** Looks an object up by its identity. One of a kind without a schema may have been given a namespace that it cannot have. */
export function counterpartIn<T>(index: ReadonlyMap<string, T>, object: KubeObject): T | undefined {
  return index.get(identityOf(object)) ?? index.get(identityOf(clusterScoped(object)));
}

export function clusterScoped(object: KubeObject): KubeObject {
  const { namespace: _namespace, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** `Deployment shop/web`, as reports name an object. */
export function describeObject({ kind, metadata }: KubeObject): string {
  const name = metadata.name ?? metadata.generateName ?? '(unnamed)';
  return metadata.namespace ? `${kind} ${metadata.namespace}/${name}` : `${kind} ${name}`;
}

/** What the server allows for one object's annotations, keys and values together. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

export function annotationOf(object: KubeObject, key: string): string | undefined {
  const value = object.metadata.annotations?.[key];
  return typeof value === 'string' ? value : undefined;
}

export function isSecret(object: JsonObject): boolean {
  return object.kind === 'Secret' && object.apiVersion === 'v1';
}
