// Reads the built-in kinds out of a server's OpenAPI v3 documents.
import { groupOf } from '../kube/object.ts';
import { mapValues } from '../util/json.ts';
import type { Bundle, BundledKind, BundledSchema } from './bundle.ts';

interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

interface OpenApiSchema extends Omit<BundledSchema, 'allOf' | 'properties' | 'items' | 'additionalProperties'> {
  allOf?: OpenApiSchema[];
  properties?: Record<string, OpenApiSchema>;
  items?: OpenApiSchema;
  additionalProperties?: OpenApiSchema;
  'x-kubernetes-group-version-kind'?: GroupVersionKind[];
}

interface Operation {
  'x-kubernetes-group-version-kind'?: GroupVersionKind;
}

type Definitions = Record<string, OpenApiSchema>;

/** What a server publishes for one API version. */
export interface OpenApiDocument {
  paths?: Record<string, { get?: Operation; post?: Operation }>;
  components?: { schemas?: Definitions };
}

const KEPT = [
  'type',
  'format',
  'default',
  'enum',
  'required',
  'oneOf',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
  'x-kubernetes-patch-strategy',
  'x-kubernetes-patch-merge-key',
] as const;

const COLLECTION = /^\/(?:api|apis\/[^/]+)\/[^/]+(\/namespaces\/\{namespace\})?\/(\w+)$/;
/** The Go packages of the API server's own kinds. A CRD's definition is named after its group. */
const BUILT_IN = /^io\.k8s\.(api|apiextensions-apiserver|kube-aggregator)\./;

/** Whether Kubernetes itself could serve the API version, in some release. */
export function mayBeBuiltIn(apiVersion: string): boolean {
  return /^[^.]*$|\.k8s\.io$/.test(groupOf(apiVersion));
}

export function bundleOf(serverVersion: string, documents: readonly OpenApiDocument[]): Bundle {
  const published: Definitions = Object.assign({}, ...documents.map((it) => it.components?.schemas));
  const kinds = Object.fromEntries(documents.flatMap((it) => [...kindsIn(it)]));
  const roots = Object.values(kinds).map((kind) => kind.definition);
  return { serverVersion, kinds, definitions: reachable(roots, published) };
}

function keyOf({ group, version, kind }: GroupVersionKind): string {
  return `${group && `${group}/`}${version}/${kind}`;
}

function kindsIn({ paths = {}, components }: OpenApiDocument): Map<string, BundledKind> {
  const definitions = new Map(
    Object.entries(components?.schemas ?? {})
      .filter(([name]) => BUILT_IN.test(name))
      .flatMap(([name, schema]) => (schema['x-kubernetes-group-version-kind'] ?? []).map((it) => [keyOf(it), name])),
  );
  const kinds = new Map<string, BundledKind>();
  for (const [path, { get, post }] of Object.entries(paths)) {
    const [, namespace, plural] = COLLECTION.exec(path) ?? [];
    const type = (post ?? get)?.['x-kubernetes-group-version-kind'];
    const definition = type && definitions.get(keyOf(type));
    // A namespaced kind also has a path that lists it in all namespaces.
    if (plural && definition && !kinds.get(keyOf(type))?.namespaced)
      kinds.set(keyOf(type), { definition, plural, namespaced: namespace !== undefined });
  }
  return kinds;
}

/** The compact form of every definition that the roots lead to. */
function reachable(roots: readonly string[], published: Definitions): Bundle['definitions'] {
  const names = new Set(roots);

  function compact(schema: OpenApiSchema): BundledSchema {
    // OpenAPI 3.0 ignores a reference's siblings, so the server wraps it in allOf.
    const $ref = (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);
    if ($ref !== undefined) names.add($ref);
    const { properties, items, additionalProperties } = schema;
    return {
      ...($ref !== undefined && { $ref }),
      ...Object.fromEntries(KEPT.filter((keyword) => keyword in schema).map((keyword) => [keyword, schema[keyword]])),
      ...(items && { items: compact(items) }),
      ...(additionalProperties && { additionalProperties: compact(additionalProperties) }),
      ...(properties && { properties: mapValues(properties, compact) }),
    };
  }

  const definitions: Bundle['definitions'] = {};
  for (const name of names) definitions[name] = compact(published[name] ?? {});
  return definitions;
}
