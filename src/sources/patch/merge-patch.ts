import type { Manifest } from '../../kube/object.ts';
import { itemsByKey, patchKeys } from '../../schema/list-items.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { strategicMerge } from '../../schema/strategic-merge.ts';
import { isObject, own, type Json, type JsonObject } from '../../util/json.ts';
import {
  entriesOf,
  itemsOf,
  nodeAt,
  sourced,
  sourcedList,
  sourcedMap,
  type Entry,
  type Sourced,
} from '../../yaml/sourced.ts';
import { patchError } from './json-patch.ts';

/** A strategic merge, as `strategicpatch.StrategicMergePatch`. Without a schema no list has a merge key, which makes it a JSON merge. */
export function applyMergePatch(manifest: Manifest, patch: Sourced<JsonObject>, schema: Schema | undefined): Sourced {
  check(patch, schema);
  return withPositions(strategicMerge(manifest.value, patch.value, schema), manifest, patch, schema);
}

/** Refuses what the API server refuses in a patch, and our merge would ignore. */
function check(patch: Sourced, schema: Schema | undefined): void {
  const directive = nodeAt(patch, '$patch');
  if (directive && directive.value !== 'replace' && directive.value !== 'delete')
    throw patchError(directive, '$patch must be replace or delete');
  for (const [name, { node }] of entriesOf(patch)) check(node, childSchema(schema, name));

  const items = itemsOf(patch);
  const isReplaced = items.some((item) => nodeAt(item, '$patch')?.value === 'replace');
  const [key] = isReplaced ? [] : (patchKeys(schema) ?? []);
  for (const item of items) {
    if (key !== undefined && !nodeAt(item, key))
      throw patchError(
        item,
        `this list merges by ${key}, which the item lacks`,
        `give it the ${key} of the item to change`,
      );
    if (key === undefined && nodeAt(item, '$patch')?.value === 'delete')
      throw patchError(item, 'this list is replaced whole, so one item cannot be deleted', 'list the items to keep');
    check(item, schema?.items);
  }
}

/** Gives each part of a merge's result its position: in the patch if that wrote it, else where it was. */
function withPositions(
  value: Json,
  base: Sourced | undefined,
  patch: Sourced | undefined,
  schema: Schema | undefined,
): Sourced {
  if (!patch && base?.value === value) return base;
  if (isObject(value)) {
    const [before, written] = [entriesOf(base), entriesOf(patch)];
    const entries = Object.entries(value).map(([name, child]): [string, Entry] => {
      const [old, patched] = [before.get(name), written.get(name)];
      const node = withPositions(child, old?.node, patched?.node, childSchema(schema, name));
      return [name, { key: (isObject(child) ? (old ?? patched) : (patched ?? old))!.key, node }];
    });
    return sourcedMap(new Map(entries), (base ?? patch)!);
  }
  if (!Array.isArray(value)) return sourced(value, (patch ?? base)!);
  const keys = patchKeys(schema);
  if (patch && keys === undefined)
    return sourcedList(
      itemsOf(patch).filter((item) => !isDirective(item)),
      patch,
    );
  const [before, written] = [nodesByKey(base, keys ?? []), nodesByKey(patch, keys ?? [])];
  const items = [...itemsByKey(value, keys ?? [])].map(([key, item]) =>
    withPositions(item, before.get(key), written.get(key), schema?.items),
  );
  return sourcedList(items, (patch ?? base)!);
}

function nodesByKey(list: Sourced | undefined, keys: readonly string[]): Map<string, Sourced> {
  const nodes = itemsOf(list).filter((item) => !isDirective(item));
  const values = nodes.map(({ value }) => value);
  return new Map([...itemsByKey(values, keys).keys()].map((key, index) => [key, nodes[index]!]));
}

function isDirective({ value }: Sourced): boolean {
  return isObject(value) && own(value, '$patch') !== undefined;
}
