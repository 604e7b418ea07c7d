import { posix } from 'node:path';
import { errorAt, type Finding } from '../../findings/finding.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { SCHEMA_LISTS } from '../../schema/walk.ts';
import { fromPointer, valueAt } from '../../util/field-path.ts';
import { isObject, mapsIn, mapValues, put, type Json } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from '../../yaml/sourced.ts';
import { chartFile, chartsIn, type Chart } from './chart.ts';

const FOLLOWED = new Set(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
const BUILT_INTO_HELM = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

/**
 * The types of a chart's values, and which are `writeOnly`: from values.schema.json, or else inferred from values.yaml.
 * Checking the values is left to helm.
 */
export function valuesSchemaOf(chart: Chart): Schema {
  const defaults = dataOf(chart, 'values.yaml');
  const schema = withFallback(declared(dataOf(chart, 'values.schema.json')), inferred(defaults));
  const properties = { ...schema.properties };
  for (const [name, subchart] of chart.subcharts)
    put(properties, name, withFallback(valuesSchemaOf(subchart), inferred(valueAt(defaults, [name]))));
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
    // Only a branch's type is kept: following its `$ref` could make a schema its own branch.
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
function withFallback(schema: Schema | undefined, fallback: Schema): Schema {
  if (!schema) return fallback;
  const isTyped = schema.type ?? schema.enum ?? schema.anyOf ?? schema.oneOf;
  const properties = { ...schema.properties };
  for (const [name, child] of Object.entries(fallback.properties ?? {}))
    put(properties, name, withFallback(childSchema(schema, name), child));
  return { ...(isTyped ? fallback.items && { items: fallback.items } : fallback), ...schema, properties };
}

/** Reports each `$ref` that leaves its file. helm would fetch a URL, and read a relative path from the file system's root. */
export function outsideReferences(chart: Chart): Finding[] {
  return chartsIn(chart)
    .flatMap((it) => chartFile(it, 'values.schema.json') ?? [])
    .flatMap(referencesIn);
}

/** Even `default` and `examples` are searched, since a reference within the file can make a schema of them. */
function referencesIn(node: Sourced): Finding[] {
  return [
    ...itemsOf(node).flatMap(referencesIn),
    ...[...entriesOf(node)].flatMap(([key, { node: child }]) => {
      if (!FOLLOWED.has(key) || typeof child.value !== 'string') return referencesIn(child);
      if (child.value.startsWith('#') || BUILT_INTO_HELM.test(child.value)) return [];
      const hint = 'copy what it names into the schema, or set skipSchemaValidation';
      return errorAt(
        locationOf(child),
        'remote-source',
        `${key} leads out of the schema, and nothing is fetched`,
        hint,
      );
    }),
  ];
}
