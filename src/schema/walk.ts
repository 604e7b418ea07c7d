import type { FieldPath } from '../util/field-path.ts';
import { flatMap } from '../util/group.ts';
import { childSchema, type Schema } from './schema.ts';

/** Keywords that hold one schema, a list of them, and a map of them. */
export const ONE_SCHEMA = [
  'items',
  'additionalProperties',
  'propertyNames',
  'contains',
  'not',
  'if',
  'then',
  'else',
] as const;
export const SCHEMA_LISTS = ['allOf', 'anyOf', 'oneOf'] as const;
export const SCHEMA_MAPS = ['properties', 'patternProperties'] as const;

/** A schema and every schema inside it, each once. */
export function allSchemas(root: Schema): Schema[] {
  return reachable([root], partsOf);
}

/** The schemas directly inside one. */
export function partsOf(schema: Schema): Schema[] {
  return ONE_SCHEMA.map((keyword) => schema[keyword])
    .filter((it) => typeof it === 'object')
    .concat(
      flatMap(SCHEMA_LISTS, (keyword) => schema[keyword] ?? []),
      flatMap(SCHEMA_MAPS, (keyword) => Object.values(schema[keyword] ?? {})),
    );
}

/** The schemas that may describe the same value as `schema` does. */
export function branchesOf(schema: Schema): Schema[] {
  const branches = [...SCHEMA_LISTS.flatMap((keyword) => schema[keyword] ?? []), schema.then, schema.else];
  return branches.filter((branch) => branch !== undefined);
}

/** Every schema that may describe a field, whichever branches are taken on the way to it. */
export function schemasAt(root: Schema, path: FieldPath): Schema[] {
  return path.reduce(childSchemas, reachable([root], branchesOf));
}

/** One step of `schemasAt`. Patterns are not matched: each may describe any key that has no schema of its own. */
export function childSchemas(parents: readonly Schema[], step: string | number): Schema[] {
  const children = parents.flatMap((parent) => {
    const isNamed = typeof step === 'number' || Object.hasOwn(parent.properties ?? {}, step);
    return [childSchema(parent, step), ...(isNamed ? [] : Object.values(parent.patternProperties ?? {}))];
  });
  return reachable(
    children.filter((child) => child !== undefined),
    branchesOf,
  );
}

/** Whether a field is `writeOnly`, or lies below one that is. */
export function isWriteOnly(root: Schema, path: FieldPath): boolean {
  let schemas = schemasAt(root, []);
  for (const step of path) {
    if (schemas.some((schema) => schema.writeOnly)) break;
    schemas = childSchemas(schemas, step);
  }
  return schemas.some((schema) => schema.writeOnly);
}

function reachable(start: readonly Schema[], next: (schema: Schema) => Schema[]): Schema[] {
  const found = new Set(start);
  for (const schema of found) for (const other of next(schema)) found.add(other);
  return [...found];
}
