import type { Schema } from '../schema/schema.ts';
import { allSchemas, childSchemas, isWriteOnly, schemasAt } from '../schema/walk.ts';
import { entriesOf, itemsOf, sourced, type Sourced } from '../yaml/sourced.ts';
import { lacksColon, type Masker } from './masker.ts';
import { privateKeyPartsIn } from './private-keys.ts';

/** Tells the masker of private keys, and of the values that the schema marks `writeOnly`. Returns the latter. */
export function learnWriteOnly(values: Sourced, schema: Schema, masker: Masker): Sourced[] {
  masker.addValue(privateKeyPartsIn(values.value));
  masker.addComponentValues(values.value);
  const names = writeOnlyNames(schema);
  if (!names) return [];
  const collect = (node: Sourced, schemas: readonly Schema[]): Sourced[] => {
    if (schemas.length === 0) return [];
    if (schemas.some(({ writeOnly }) => writeOnly)) return [node];
    const isClosed = schemas.some(({ additionalProperties }) => additionalProperties === false);
    return [
      ...itemsOf(node).flatMap((item, index) => collect(item, childSchemas(schemas, index))),
      ...[...entriesOf(node)].flatMap(([name, { key, node: child }]) => {
        // In `{password:hunter2}` the value has become part of the key.
        const below = childSchemas(schemas, name);
        const [start] = /^[\w.-]+(?=[:=;\s])/.exec(name) ?? [];
        const isMistyped = below.length === 0 && (lacksColon(name, key) || (start !== undefined && isClosed));
        return isMistyped || names.includes(start ?? '') ? sourced(name, key) : collect(child, below);
      }),
    ];
  };
  const nodes = collect(values, schemasAt(schema, []));
  for (const node of nodes) {
    masker.addWriteOnly(node.value);
    masker.addLines(node);
  }
  return nodes;
}

const namesCache = new WeakMap<Schema, string[] | undefined>();

/** The properties that are `writeOnly`, or whose items are. Undefined if nothing is. */
export function writeOnlyNames(schema: Schema): string[] | undefined {
  if (!namesCache.has(schema)) {
    const all = allSchemas(schema);
    const properties = all.some(({ writeOnly }) => writeOnly) ? all.map((it) => it.properties ?? {}) : undefined;
    const named = properties?.flatMap((it) =>
      Object.keys(it).filter((name) => isWriteOnly(it[name]!, [0]) || isWriteOnly(it[name]!, [''])),
    );
    namesCache.set(schema, named);
  }
  return namesCache.get(schema);
}
