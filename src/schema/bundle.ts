// The files in schemas/kubernetes: what each version's API server says about its own types.
import { readFileSync } from 'node:fs';
import { packagePath } from '../files/package.ts';
import { memoised } from '../manifest/memoised.ts';
import type { Schema } from './schema.ts';

export interface BundleIndex {
  /** Minor versions, oldest first. */
  versions: string[];
  /** The API groups of all of them. */
  groups: string[];
}

export interface Bundle {
  serverVersion: string;
  /** By `group/version/Kind`. */
  kinds: Record<string, BundledKind>;
  definitions: Record<string, BundledSchema>;
}

export interface BundledKind {
  definition: string;
  plural: string;
  namespaced: boolean;
  /** The warning that the server sends with each request for this kind. */
  deprecation?: string;
  /** Fields, as `spec.ports.name`, at and below which the server ignores `required` and `enum` for this kind. */
  lenient?: string[];
}

/** A schema that names other definitions instead of holding them. */
export interface BundledSchema extends Omit<Schema, 'properties' | 'additionalProperties' | 'items'> {
  $ref?: string;
  properties?: Record<string, BundledSchema>;
  additionalProperties?: BundledSchema;
  items?: BundledSchema;
}

/** Takes a key of `Bundle.kinds` apart. */
export function typeNameOf(key: string): { apiVersion: string; kind: string } {
  const slash = key.lastIndexOf('/');
  return { apiVersion: key.slice(0, slash), kind: key.slice(slash + 1) };
}

const readOnce = memoised((name: string): unknown =>
  JSON.parse(readFileSync(packagePath(`schemas/kubernetes/${name}.json`), 'utf8')),
);

export function readIndex(): BundleIndex {
  return readOnce('index') as BundleIndex;
}

export function readBundle(version: string): Bundle {
  return readOnce(version) as Bundle;
}

/** Returns a function that gives a definition with its references followed. Each is linked once, when first reached. */
export function linker({ definitions }: Bundle): (definition: string) => Schema {
  const linked = new Map<string, Schema>();

  function linkDefinition(definition: string): Schema {
    const known = linked.get(definition);
    if (known) return known;
    const { properties, ...rest } = definitions[definition]!;
    // Registered before its fields are linked, because a type may contain itself.
    const schema: Schema = { definition, ...rest, ...(properties && { properties: {} }) };
    linked.set(definition, schema);
    for (const [name, field] of Object.entries(properties ?? {})) schema.properties![name] = link(field);
    return schema;
  }

  function link({ $ref, items, additionalProperties, ...rest }: BundledSchema): Schema {
    return {
      ...($ref !== undefined && linkDefinition($ref)),
      ...rest,
      ...(items && { items: link(items) }),
      ...(additionalProperties && { additionalProperties: link(additionalProperties) }),
    };
  }

  return linkDefinition;
}
