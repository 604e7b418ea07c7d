// No schema lists the names of objects, list items or labels. One that is expected to be absent is compared with those that the cases render.
import type { KubeObject } from '../kube/object.ts';
import { valueAt } from '../util/field-path.ts';
import { isObject } from '../util/json.ts';
import { nearest } from '../util/suggest.ts';
import { fieldIn, kindIn, objectMatcher } from '../why/address.ts';
import type { Expectation } from './cases.ts';

/** A name that no case renders. */
export interface UnseenName {
  name: string;
  /** One that a case does render, if this looks like a slip for it. */
  meant: string | undefined;
}

const FREE_KEYS = new Set<unknown>(['labels', 'annotations', 'matchLabels', 'data', 'stringData']);

/** Undefined if the expectation could fail, or holds whatever the name. `own` are its case's objects, and `all` those of every case. */
export function unseenName(
  { object, field }: Expectation,
  own: readonly KubeObject[],
  all: readonly KubeObject[],
): UnseenName | undefined {
  const matches = objectMatcher(object)!;
  const [found, alike] = [own.find(matches), all.filter(matches)];
  if (field !== undefined) return found && unseenStep(field, found, alike);
  const kind = kindIn(object);
  const ofKind = all.filter(objectMatcher(kind)!);
  if (alike.length > 0 || ofKind.length === 0) return undefined;
  const name = object.slice(kind.length + 1);
  const names = ofKind.map(({ metadata }) => `${name.includes('/') ? `${metadata.namespace}/` : ''}${metadata.name}`);
  return { name: object, meant: names.find((it) => isSlipFor(name, it)) };
}

function unseenStep(field: string, object: KubeObject, alike: readonly KubeObject[]): UnseenName | undefined {
  const path = fieldIn(object, field)!;
  const depth = path.findIndex((_, index) => valueAt(object, path.slice(0, index + 1)) === undefined);
  if (depth < 0) return undefined;
  const parents = alike.map((it) => valueAt(it, fieldIn(it, field)!.slice(0, depth)));
  const [, key, value] = /^(\w+)=([^,]*)$/.exec(String(path[depth])) ?? [];
  const name = value ?? path.slice(depth).join('.');
  const names = parents.flatMap((parent) => {
    if (key !== undefined) return Array.isArray(parent) ? parent.map((it) => String(valueAt(it, [key]) as string)) : [];
    return isObject(parent) && FREE_KEYS.has(path[depth - 1]) ? Object.keys(parent) : [];
  });
  if (names.includes(name)) return undefined;
  const meant = names.find((it) => isSlipFor(name, it));
  // Every field of an item that is never there is absent.
  return meant !== undefined || (key !== undefined && depth < path.length - 1) ? { name, meant } : undefined;
}

/** One word is slightly off. `web-2` beside `web-1`, `web-b` beside `web-a` and `web-tls` beside `web` are names of their own. */
function isSlipFor(name: string, other: string): boolean {
  const [ours, theirs] = [name, other].map((it) => it.replace(/\d+/g, '0').split(/[-_./:]/)) as [string[], string[]];
  const [index, ...more] = [...ours.keys()].filter((it) => ours[it] !== theirs[it]);
  if (ours.length !== theirs.length || index === undefined || more.length > 0) return false;
  const [word, meant] = [ours[index]!, theirs[index]!];
  if (word.replaceAll('0', '') === meant.replaceAll('0', '')) return false;
  return Math.max(word.length, meant.length) > 2 && nearest(word, [meant]) !== undefined;
}
