import { put, type Json, type JsonObject } from '../util/json.ts';
import { isMergeKey, resolveKey, resolveScalar } from './scalars.ts';
import type { YamlList, YamlMap, YamlNode } from './syntax.ts';

/**
 * A node's value to kubectl, without the positions that cost most of the time and memory of reading a manifest.
 * Undefined if it holds a `<<`, or anything that might give a finding.
 */
export function plainValue(node: YamlNode): Json | undefined {
  if (node.kind === 'map') return plainMap(node);
  if (node.kind === 'list') return plainList(node);
  if (node.tag !== undefined) return undefined;
  const value = resolveScalar(node);
  return typeof value === 'number' && !Number.isFinite(value) ? undefined : value;
}

function plainMap({ pairs }: YamlMap): JsonObject | undefined {
  const map: JsonObject = {};
  for (const { key, value } of pairs) {
    if (key.kind !== 'scalar' || key.tag !== undefined || isMergeKey(key)) return undefined;
    const name = resolveKey(key);
    const child = plainValue(value);
    if (name === undefined || child === undefined || Object.hasOwn(map, name)) return undefined;
    put(map, name, child);
  }
  return map;
}

function plainList({ items }: YamlList): Json[] | undefined {
  const list = items.map(plainValue);
  return list.includes(undefined) ? undefined : (list as Json[]);
}
