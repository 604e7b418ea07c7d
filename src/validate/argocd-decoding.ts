// What no CRD checks, Argo CD reads with Go's `json.Unmarshal`: it drops an unknown field, and stops at a wrong type.
import type { Problem } from '../findings/finding.ts';
import type { Schema } from '../schema/schema.ts';
import { isDirective } from '../schema/strategic-merge.ts';
import type { FieldPath } from '../util/field-path.ts';
import { describeType, isObject, mapValues, type Json } from '../util/json.ts';
import { didYouMean } from '../util/suggest.ts';

const TYPES: Record<string, [name: string, accepts: (value: Json) => boolean]> = {
  object: ['a map', isObject],
  array: ['a list', Array.isArray],
  string: ['a string', (value) => typeof value === 'string'],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  integer: ['an integer', (value) => typeof value === 'bigint' || Number.isInteger(value)],
};

interface Decoded {
  /** Without the unknown fields, and with the others spelt as the schema has them. */
  value: Json;
  unknown: Problem[];
  mistyped: Problem[];
}

/** `at` is where the problems' paths start. */
export function decodeAsArgocd(written: Json, root: Schema, at: FieldPath = []): Decoded {
  const unknown: Problem[] = [];
  const mistyped: Problem[] = [];

  function decode(value: Json, schema: Schema, path: FieldPath): Json {
    const { type, items, properties, additionalProperties } = schema;
    const [wanted, accepts] = TYPES[String(type)] ?? [];
    if (value === null || !accepts) return value;
    if (!accepts(value)) {
      mistyped.push({ rule: 'wrong-type', path, message: `must be ${wanted}, not ${describeType(value)}` });
      return value;
    }
    if (Array.isArray(value)) return value.map((item, index) => decode(item, items!, [...path, index]));
    if (!isObject(value)) return value;
    if (typeof additionalProperties === 'object')
      return mapValues(value, (item, key) => decode(item, additionalProperties, [...path, key]));
    if (!properties) return value;
    const names = Object.keys(properties);
    const fields = Object.entries(value).flatMap(([key, child]): [string, Json][] => {
      if (isDirective(key)) return [[key, child]];
      // Go takes a field's name in any case.
      const name = names.find((it) => it.toLowerCase() === key.toLowerCase());
      if (name) return [[name, decode(child, properties[name]!, [...path, key])]];
      unknown.push(ignoredField([...path, key], didYouMean(key, names)));
      return [];
    });
    return Object.fromEntries(fields);
  }

  return { value: decode(written, root, at), unknown, mistyped };
}

function ignoredField(path: FieldPath, hint: string | undefined): Problem {
  const message = `Argo CD ignores the field ${path.at(-1)}`;
  return { rule: 'unknown-field', severity: 'warning', path, part: 'key', message, ...(hint && { hint }) };
}
