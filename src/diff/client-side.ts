import { lastApplied } from '../kube/last-applied.ts';
import type { KubeObject } from '../kube/object.ts';
import { hasPatchStrategy, itemsByKey, patchKeys } from '../schema/list-items.ts';
import { childSchema, type KindSchema, type Schema } from '../schema/schema.ts';
import { DELETE_FROM_LIST, strategicMerge } from '../schema/strategic-merge.ts';
import { isObject, type Json, jsonMerge, type JsonObject, own, put } from '../util/json.ts';

/** What `kubectl apply` makes of the live object: it sets what is desired, and removes what was applied and no longer is (CreateThreeWayMergePatch). */
export function applyClientSide(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined): JsonObject {
  const last = lastApplied(live) ?? {};
  // kubectl adds its own annotation first, so it never removes the annotations whole.
  const annotations = desired.metadata.annotations ?? {};
  const sent = { ...desired, metadata: { ...desired.metadata, annotations } };
  return kind === undefined || kind.custom
    ? jsonMerge(live, patchFor(last, sent, undefined))
    : strategicMerge(live, patchFor(last, sent, kind.schema), kind.schema);
}

/** The desired map with its removals spelled out. Without a schema there are no directives: a JSON merge patch. */
function patchFor(last: JsonObject, desired: JsonObject, schema: Schema | undefined, retain = false): JsonObject {
  const patch: JsonObject = {};
  for (const key of Object.keys(last)) put(patch, key, null);
  for (const [key, value] of Object.entries(desired)) {
    const before = own(last, key);
    const child = childSchema(schema, key);
    const keys = patchKeys(child);
    if (isObject(value)) {
      put(patch, key, patchFor(isObject(before) ? before : {}, value, child, hasPatchStrategy(child, 'retainKeys')));
    } else if (Array.isArray(value) && keys !== undefined) {
      const { items, removed } = listPatchFor(Array.isArray(before) ? before : [], value, child, keys);
      if (keys.length === 0) put(patch, DELETE_FROM_LIST + key, removed);
      put(patch, key, keys.length === 0 ? items : items.concat(removed.filter(isObject).map(deletionOf)));
    } else {
      put(patch, key, value);
    }
  }
  const written = retain ? Object.keys(desired).filter((key) => desired[key] !== null) : [];
  return written.length > 0 ? { ...patch, $retainKeys: written } : patch;
}

function listPatchFor(
  last: Json[],
  desired: Json[],
  schema: Schema | undefined,
  keys: string[],
): { items: Json[]; removed: Json[] } {
  const before = itemsByKey(last, keys);
  const after = itemsByKey(desired, keys);
  const retain = hasPatchStrategy(schema, 'retainKeys');
  return {
    items: [...after].map(([key, item]) => {
      const old = before.get(key);
      return isObject(item) ? patchFor(isObject(old) ? old : {}, item, schema?.items, retain) : item;
    }),
    removed: [...before].filter(([key]) => !after.has(key)).map(([, item]) => item),
  };
}

function deletionOf(item: JsonObject): JsonObject {
  return { ...item, $patch: 'delete' };
}
