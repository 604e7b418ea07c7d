// The files in schemas/kubernetes: what each version's API server says about its own types.
import { readFileSync } from 'node:fs';
import { packagePath } from '../files/package.ts';
import { memoised } from '../util/memoised.ts';
import type { Schema, TypeName } from './schema.ts';

export const OBJECT_META = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta';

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
export function typeNameOf(key: string): TypeName {
  const slash = key.lastIndexOf('/');
  return { apiVersion: key.slice(0, slash), kind: key.slice(slash + 1) };
}

/** Sorted, with a line for each kind and each definition, so that a diff shows which of them changed. */
export function formatBundle({ serverVersion, kinds, definitions }: Bundle): string {
  const lines = (entries: Record<string, unknown>): string =>
    Object.keys(entries)
      .toSorted()
      .map((key) => `    ${JSON.stringify(key)}: ${JSON.stringify(entries[key])}`)
      .join(',\n');
  return `{
  "serverVersion": ${JSON.stringify(serverVersion)},
  "kinds": {\n${lines(kinds)}\n  },
  "definitions": {\n${lines(definitions)}\n  }
}\n`;
}

function readText(name: string): string {
  return readFileSync(packagePath(`schemas/kubernetes/${name}.json`), 'utf8');
}

let index: BundleIndex | undefined;

export function readIndex(): BundleIndex {
  return (index ??= JSON.parse(readText('index')) as BundleIndex);
}

export const readBundle = memoised((version: string) => JSON.parse(readText(version)) as Bundle);

/** A bundle whose definitions are parsed one by one. */
export interface OpenBundle extends Pick<Bundle, 'kinds'> {
  definitionOf(name: string): BundledSchema;
}

/** A run needs few of the definitions, so only those are parsed. The file has a line for each. */
export const openBundle = memoised((version: string): OpenBundle => {
  const [head, rest] = readText(version).split(/,\s*"definitions": \{/) as [string, string];
  const lines = new Map(rest.split('\n').map((line) => [line.split('"', 2)[1], line]));
  return {
    kinds: (JSON.parse(`${head}}`) as Bundle).kinds,
    definitionOf(name) {
      const line = lines.get(name)!;
      return JSON.parse(line.slice(line.indexOf('{'), line.lastIndexOf('}') + 1)) as BundledSchema;
    },
  };
});

/** Returns a function that gives a definition with its references followed. Each is linked once, when first reached. */
export function linker(bundle: OpenBundle): (definition: string) => Schema {
  const linked = new Map<string, Schema>();

  function linkDefinition(definition: string): Schema {
    const known = linked.get(definition);
    if (known) return known;
    const { properties, ...rest } = bundle.definitionOf(definition);
    // Registered before its fields are linked, because a type may contain itself.
    const schema: Schema = { definition, ...rest, ...(properties && { properties: {} }) };
    linked.set(definition, schema);
    for (const name in properties) schema.properties![name] = link(properties[name]!);
    return schema;
  }

  function link(field: BundledSchema): Schema {
    if (field.$ref === undefined && !field.items && !field.additionalProperties) return field;
    const { $ref, items, additionalProperties, ...rest } = field;
    return {
      ...($ref !== undefined && linkDefinition($ref)),
      ...rest,
      ...(items && { items: link(items) }),
      ...(additionalProperties && { additionalProperties: link(additionalProperties) }),
    };
  }

  return linkDefinition;
}
