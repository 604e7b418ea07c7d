import type { Json } from '../util/json.ts';

/** JSON Schema with Kubernetes' extensions. References are already linked, so a schema may contain itself. */
export interface Schema {
  /** A built-in type's name, such as `io.k8s.api.core.v1.Container`. */
  definition?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  default?: Json;
  examples?: Json;
  enum?: Json[];
  nullable?: boolean;
  writeOnly?: boolean;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  minLength?: number;
  minItems?: number;
  maxLength?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number | boolean;
  exclusiveMaximum?: number | boolean;
  multipleOf?: number;
  dependencies?: Record<string, string[]>;
  items?: Schema;
  uniqueItems?: boolean;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
  const?: Json;
  pattern?: string;
  patternProperties?: Record<string, Schema>;
  propertyNames?: Schema;
  contains?: Schema;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-validations'?: CelRule[];
  /** How a server-side apply pairs items and keys. */
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: 'atomic' | 'granular';
  /** How a client-side apply does: `merge`, `retainKeys` or `replace`, joined by commas. */
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-patch-merge-key'?: string;
}

export interface CelRule {
  rule: string;
  message?: string;
  messageExpression?: string;
  fieldPath?: string;
  optionalOldSelf?: boolean;
}

export interface TypeName {
  apiVersion: string;
  kind: string;
}

/** One version of one kind. */
export interface KindSchema extends TypeName {
  plural: string;
  namespaced: boolean;
  /** Defined by a CRD rather than built into the server. */
  custom: boolean;
  /** The warning that the server sends with each request for a deprecated kind. */
  deprecation?: string;
  /** Built-in kinds: fields, as `spec.ports.name`, at and below which the server ignores `required` and `enum`. */
  lenient?: readonly string[];
  /** Custom kinds: `status` has an endpoint of its own, so the server drops it from a manifest. */
  statusSubresource?: boolean;
  /** The file or URL of a schema that stands in for the kind's CRD. */
  origin?: string;
  schema: Schema;
}

/** The schema of a map's key or a list's item, if the schema describes one. */
export function childSchema(schema: Schema | undefined, step: string | number): Schema | undefined {
  if (typeof step === 'number') return schema?.items;
  if (schema?.properties && Object.hasOwn(schema.properties, step)) return schema.properties[step];
  return typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** The schema of a map that has no other keys than these. */
export function closedMap(properties: Record<string, Schema>, required?: string[]): Schema {
  return { type: 'object', properties, additionalProperties: false, ...(required && { required }) };
}
