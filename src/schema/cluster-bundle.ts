// The built-in schemas that a cluster published, for a version of Kubernetes that keelson does not bundle.
import { isObject, mapValues, own, type Json } from '../util/json.ts';
import { OBJECT_META, type Bundle, type BundledSchema, type OpenBundle } from './bundle.ts';

/** The formats of fields that the server's decoder checks. */
const DECODED_FORMATS = new Set<unknown>(['int32', 'int64', 'double', 'byte']);
const TYPES = new Set<unknown>([undefined, 'string', 'integer', 'number', 'boolean', 'array', 'object']);
const NAME_LISTS = ['required', 'enum', 'x-kubernetes-list-map-keys'];

/** The name of the file that holds them. It is no `.json`, which Argo CD would take for a manifest. */
export function savedSchemasName(version: string): string {
  return `kubernetes-${version}.schemas`;
}

/**
 * OpenAPI's `required` and `enum` are often not enforced, which takes dry runs to find out. So they count only where
 * they did in the nearest bundled version. Its deprecations hold too, since OpenAPI does not state them.
 */
export function asEnforced(published: Bundle, nearest: Bundle): OpenBundle {
  function enforced(schema: BundledSchema, known: BundledSchema | undefined): BundledSchema {
    const { required, enum: values, format, items, additionalProperties, properties, ...rest } = schema;
    const stillRequired = required?.filter((field) => known?.required?.includes(field));
    return {
      ...rest,
      ...(format && (DECODED_FORMATS.has(format) || format === known?.format) && { format }),
      ...(stillRequired?.length && { required: stillRequired }),
      ...(values && known?.enum && { enum: [...new Set([...known.enum, ...values])] }),
      ...(items && { items: enforced(items, known?.items) }),
      ...(additionalProperties && {
        additionalProperties: enforced(additionalProperties, known?.additionalProperties),
      }),
      ...(properties && {
        properties: mapValues(properties, (it, name) => enforced(it, own(known?.properties, name))),
      }),
    };
  }

  return {
    kinds: mapValues(published.kinds, (kind, key) => ({ ...own(nearest.kinds, key), ...kind })),
    definitionOf: (name) => enforced(published.definitions[name]!, own(nearest.definitions, name)),
  };
}

/** Whether what was read from a file is a bundle, with every definition that it names. */
export function isBundle(value: unknown): value is Bundle {
  if (!isObject(value)) return false;
  const { serverVersion, kinds, definitions } = value;
  if (typeof serverVersion !== 'string' || !isObject(kinds) || !isObject(definitions)) return false;

  const isDefined = (name: Json | undefined): boolean => typeof name === 'string' && Object.hasOwn(definitions, name);
  const isSchema = (schema: Json): boolean => {
    if (!isObject(schema)) return false;
    const { $ref, type, properties = {}, items, additionalProperties } = schema;
    return (
      ($ref === undefined || isDefined($ref)) &&
      TYPES.has(type) &&
      NAME_LISTS.every((keyword) => Array.isArray(schema[keyword] ?? [])) &&
      isObject(properties) &&
      [...Object.values(properties), items, additionalProperties].every((it) => it === undefined || isSchema(it))
    );
  };
  return (
    /^v1\.\d+$/.test(serverVersion) &&
    isDefined(OBJECT_META) &&
    Object.values(kinds).every((kind) => isObject(kind) && isDefined(kind.definition)) &&
    Object.values(definitions).every((it) => isObject(it) && it.$ref === undefined && isSchema(it))
  );
}
