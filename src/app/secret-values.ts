import { entriesOf, itemsOf, type Sourced } from '../manifest/sourced.ts';
import type { Schema } from '../schema/schema.ts';
import { allSchemas, childSchemas, schemasAt } from '../schema/walk.ts';

/** The values that the schema marks `writeOnly`. */
export function secretNodes(values: Sourced, schema: Schema): Sourced[] {
  const collect = (node: Sourced, schemas: readonly Schema[]): Sourced[] => {
    if (schemas.length === 0) return [];
    if (schemas.some(({ writeOnly }) => writeOnly)) return [node];
    return [
      ...itemsOf(node).flatMap((item, index) => collect(item, childSchemas(schemas, index))),
      ...[...entriesOf(node)].flatMap(([name, entry]) => collect(entry.node, childSchemas(schemas, name))),
    ];
  };
  return hasSecrets(schema) ? collect(values, schemasAt(schema, [])) : [];
}

const answers = new WeakMap<Schema, boolean>();

function hasSecrets(schema: Schema): boolean {
  if (!answers.has(schema))
    answers.set(
      schema,
      allSchemas(schema).some(({ writeOnly }) => writeOnly),
    );
  return answers.get(schema)!;
}
