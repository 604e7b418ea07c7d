import { isObject, own, type Json } from '../util/json.ts';
import { fingerprint } from './fingerprint.ts';
import { childSchema, type Schema } from './schema.ts';

/** What identifies a list's item: the values of its key fields or, in a list that has none, the item itself. */
export function keyOf(item: Json, fields: readonly string[], list?: Schema): string {
  if (fields.length === 0 || !isObject(item)) return fingerprint(item);
  return fingerprint(fields.map((field) => own(item, field) ?? childSchema(list?.items, field)?.default ?? null));
}

/** A list's items by key, in order. Some lists may repeat a key (`env` does), so repeats are numbered. */
export function itemsByKey(items: readonly Json[], fields: readonly string[], list?: Schema): Map<string, Json> {
  const repeats = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const key = keyOf(item, fields, list);
      const count = repeats.get(key) ?? 0;
      repeats.set(key, count + 1);
      return [count === 0 ? key : `${key}#${count}`, item];
    }),
  );
}

export function hasUniqueKeys(items: readonly Json[], fields: readonly string[], list?: Schema): boolean {
  return items.length < 2 || new Set(items.map((item) => keyOf(item, fields, list))).size === items.length;
}

/** The fields that pair a list's items in a strategic merge; undefined if the list is replaced whole. */
export function patchKeys(list: Schema | undefined): string[] | undefined {
  if (!hasPatchStrategy(list, 'merge')) return undefined;
  const key = list?.['x-kubernetes-patch-merge-key'];
  return key === undefined ? [] : [key];
}

/** The fields that pair a list's items in a server-side apply; undefined if the list is replaced whole. */
export function applyKeys(list: Schema | undefined): string[] | undefined {
  const type = list?.['x-kubernetes-list-type'];
  if (type === undefined) return patchKeys(list);
  return type === 'atomic' ? undefined : (list?.['x-kubernetes-list-map-keys'] ?? []);
}

export function hasPatchStrategy(schema: Schema | undefined, strategy: 'merge' | 'retainKeys' | 'replace'): boolean {
  return schema?.['x-kubernetes-patch-strategy']?.split(',').includes(strategy) ?? false;
}
