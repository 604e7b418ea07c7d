// A chart that makes up a password or a certificate differs between any two renders, whatever the change is.
import type { Skipped } from '../findings/finding.ts';
import { byIdentity, groupKindOf, identityOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { isHook } from '../sync/options.ts';
import { valueAt } from '../util/field-path.ts';
import { isEqual, isObject, type Json } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';

/** Two renders of one side. */
export type Twice<T> = readonly [T, T];

const REASON = 'its chart makes up some values on each render, and those were not compared';

/** The base, with the head's value in each field that differs between two renders on both sides. */
export function withoutNondeterministicFields(
  base: Twice<RenderedApp>,
  head: Twice<RenderedApp>,
): { base: RenderedApp; skipped: Skipped[] } {
  const after = new Map(keyed(head));
  const skipped: Skipped[] = [];
  const manifests = keyed(base).map(([key, before], index) => {
    const [manifest, counterpart] = [base[0].manifests[index]!, after.get(key)];
    const value = counterpart ? (withHeadValues(before, counterpart) as KubeObject) : manifest.value;
    // An edited object with a random name is replaced, and never updated. A hook is made anew anyway.
    const isReplaced =
      value.metadata.name !== manifest.value.metadata.name && !isHook(value) && !isEqual(value, counterpart?.[0]);
    if (isReplaced || isEqual(value, manifest.value)) return manifest;
    skipped.push({ ...about(value), reason: REASON });
    return { ...manifest, value };
  });
  return { base: { ...base[0], manifests }, skipped };
}

/** An object with a random name is paired by its kind and position. */
function keyed([first, second]: Twice<RenderedApp>): [string, Twice<KubeObject>][] {
  const again = objectsOf(second);
  const stable = byIdentity(again);
  let turn = 0;
  return objectsOf(first).map((object, index) => {
    const twin = stable.get(identityOf(object));
    return twin
      ? [identityOf(object), [object, twin]]
      : [`${groupKindOf(object)} ${turn++}`, [object, again[index] ?? object]];
  });
}

function withHeadValues(base: Twice<Json | undefined>, head: Twice<Json | undefined>): Json | undefined {
  const [value] = base;
  if (isEqual(...base) || isEqual(...head)) return value;
  const within = (key: string | number): Json => withHeadValues(childrenAt(base, key), childrenAt(head, key))!;
  if (Array.isArray(value)) return value.map((_, index) => within(index));
  return isObject(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, within(key)])) : (head[0] ?? value);
}

function childrenAt([first, second]: Twice<Json | undefined>, key: string | number): Twice<Json | undefined> {
  return [valueAt(first, [key]), valueAt(second, [key])];
}
