// Reads a server's discovery and OpenAPI v3 documents into a bundle.
import { apiPath } from '../../src/cluster/discovery.ts';
import type { Bundle, BundledKind, BundledSchema } from '../../src/schema/bundle.ts';

/** Sends a request to the API server: a GET, or with a body a POST. */
export type Send = <T>(path: string, body?: unknown) => Promise<{ body: T; warning: string | undefined }>;

interface OpenApiSchema extends Omit<BundledSchema, 'allOf' | 'properties' | 'items' | 'additionalProperties'> {
  allOf?: OpenApiSchema[];
  properties?: Record<string, OpenApiSchema>;
  items?: OpenApiSchema;
  additionalProperties?: OpenApiSchema;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

type Definitions = Record<string, OpenApiSchema>;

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

export async function readServer(send: Send): Promise<Bundle> {
  const { body: version } = await send<{ gitVersion: string }>('/version');
  const { body: discovery } = await send<{ groups: { versions: { groupVersion: string }[] }[] }>('/apis');
  const apiVersions = ['v1', ...discovery.groups.flatMap((group) => group.versions.map((it) => it.groupVersion))];

  const published: Definitions = {};
  const kinds: Bundle['kinds'] = {};
  for (const apiVersion of apiVersions) {
    const { body } = await send<{ components: { schemas: Definitions } }>(`/openapi/v3${apiPath(apiVersion)}`);
    Object.assign(published, body.components.schemas);
    Object.assign(kinds, await readKinds(send, apiVersion, body.components.schemas));
  }
  const roots = Object.values(kinds).map((kind) => kind.definition);
  return { serverVersion: version.gitVersion, kinds, definitions: reachable(roots, published) };
}

async function readKinds(send: Send, apiVersion: string, published: Definitions): Promise<Bundle['kinds']> {
  const { body } = await send<{ resources: { name: string; kind: string; namespaced: boolean }[] }>(
    apiPath(apiVersion),
  );
  const kinds: Record<string, BundledKind> = {};
  for (const { name: plural, kind, namespaced } of body.resources) {
    if (plural.includes('/')) continue;
    const definition = Object.keys(published).find((name) => describes(published[name]!, apiVersion, kind));
    if (definition === undefined) throw new Error(`the server publishes no schema for ${apiVersion} ${kind}`);
    const { warning } = await send(`${apiPath(apiVersion)}/${plural}?limit=1`);
    kinds[`${apiVersion}/${kind}`] = { definition, plural, namespaced, ...(warning && { deprecation: warning }) };
  }
  return kinds;
}

function describes(schema: OpenApiSchema, apiVersion: string, kind: string): boolean {
  return (schema['x-kubernetes-group-version-kind'] ?? []).some(
    (it) => it.kind === kind && (it.group ? `${it.group}/${it.version}` : it.version) === apiVersion,
  );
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
      $ref,
      ...Object.fromEntries(KEPT.map((keyword) => [keyword, schema[keyword]])),
      items: items && compact(items),
      additionalProperties: additionalProperties && compact(additionalProperties),
      properties: properties && Object.fromEntries(Object.entries(properties).map(([key, it]) => [key, compact(it)])),
    };
  }

  const definitions: Bundle['definitions'] = {};
  for (const name of names) definitions[name] = compact(published[name]!);
  return definitions;
}
