import { posix } from 'node:path';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { SCHEMA_LISTS } from '../../schema/walk.ts';
import { fromPointer, valueAt } from '../../util/field-path.ts';
import { isObject, mapsIn, mapValues, put, type Json } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import type { Chart } from './chart.ts';

/**
 * What a chart tells of its values' types and secrecy: by its schema, else by its defaults.
 * Checking the values is left to helm.
 */
export function valuesSchemaOf(chart: Chart): Schema {
  const defaults = dataOf(chart, 'values.yaml');
  const schema = over(declared(dataOf(chart, 'values.schema.json')), inferred(defaults));
  const properties = { ...schema.properties };
  for (const [name, subchart] of chart.subcharts)
    put(properties, name, over(valuesSchemaOf(subchart), inferred(valueAt(defaults, [name]))));
  return { ...schema, properties };
}

function dataOf({ folder: { tree, path }, files }: Chart, name: string): Json | undefined {
  const file = posix.join(path, name);
  return files.has(file) ? readYaml(tree.read(file), 'kubectl').documents[0]?.value : undefined;
}

function declared(root: Json | undefined): Schema {
  const linked = new Map<Json, Schema>();
  function link(written: Json | undefined): Schema {
    if (!isObject(written)) return {};
    if (linked.has(written)) return linked.get(written)!;
    const { $ref, type, writeOnly, properties, additionalProperties, items } = written;
    const schema: Schema = {};
    linked.set(written, schema);
    if (typeof $ref === 'string') Object.assign(schema, link(valueAt(root, fromPointer($ref, root))));
    if (type) schema.type = [type].flat().filter((name) => typeof name === 'string');
    if (Array.isArray(written.enum)) schema.enum = written.enum;
    if (writeOnly === true) schema.writeOnly = true;
    if (isObject(properties)) schema.properties = mapValues(properties, link);
    if (isObject(additionalProperties)) schema.additionalProperties = link(additionalProperties);
    if (isObject(items)) schema.items = link(items);
    // Branches are taken without their references, through which a schema could be its own branch.
    for (const keyword of SCHEMA_LISTS)
      if (written[keyword]) schema[keyword] = mapsIn(written[keyword]).map(({ type = null }) => link({ type }));
    return schema;
  }
  return link(root);
}

function inferred(value: Json | undefined): Schema {
  if (value === undefined || value === null) return {};
  if (Array.isArray(value)) return { type: 'array', items: inferred(value[0]) };
  if (isObject(value)) return { type: 'object', properties: mapValues(value, inferred) };
  return { type: typeof value === 'bigint' ? 'number' : typeof value };
}

/** `schema`, with what it leaves open taken from `fallback`. */
function over(schema: Schema | undefined, fallback: Schema): Schema {
  if (!schema) return fallback;
  const isTyped = schema.type ?? schema.enum ?? schema.anyOf ?? schema.oneOf;
  const properties = { ...schema.properties };
  for (const [name, child] of Object.entries(fallback.properties ?? {}))
    put(properties, name, over(childSchema(schema, name), child));
  return { ...(isTyped ? fallback.items && { items: fallback.items } : fallback), ...schema, properties };
}
