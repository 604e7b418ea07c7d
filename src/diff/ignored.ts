import type { KubeObject } from '../kube/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { rulesFor, type SyncPolicy } from '../sync/application.ts';
import { pointersLeftToOthers } from '../sync/ignore-differences.ts';
import { parseJqPath, type Selector } from '../sync/jq-path.ts';
import { fromPointer, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { clone, isObject, put, type Json } from '../util/json.ts';
import { ownedBy } from './managed-fields.ts';
import type { Prediction } from './predict.ts';

export interface Ignored {
  selectors: Selector[];
  /** The expressions that keelson cannot follow. */
  unread: string[];
}

/** The fields that are left out of the comparison. A real Application decides; without one, the annotations do. */
export function ignoredFields(
  desired: KubeObject,
  live: KubeObject,
  kind: KindSchema | undefined,
  policy: SyncPolicy | undefined,
): Ignored {
  if (!policy) return { selectors: pointersLeftToOthers(desired).map(atPointer), unread: [] };
  const rules = rulesFor(live, policy);
  const expressions = rules.flatMap((rule) => rule.jqPathExpressions ?? []);
  const managers = rules.flatMap((rule) => rule.managedFieldsManagers ?? []);
  return {
    selectors: [
      ...rules.flatMap((rule) => rule.jsonPointers ?? []).map(atPointer),
      ...expressions.flatMap((expression) => parseJqPath(expression) ?? []),
      ...ownedBy(managers, live, kind?.schema),
    ],
    unread: expressions.filter((expression) => !parseJqPath(expression)),
  };
}

function atPointer(pointer: string): Selector {
  return (root) => [fromPointer(pointer, root)];
}

/** The prediction with the live values back in the ignored fields. */
export function withLiveValues(
  { before, after }: Prediction,
  selectors: readonly Selector[],
  kind: KindSchema | undefined,
): Prediction {
  if (selectors.length === 0) return { before, after };
  const restored = clone(after);
  // Argo CD cannot pair the items of a custom resource's list, so it keeps the whole list.
  const widen = (path: FieldPath): FieldPath => (kind?.custom === false ? path : path.slice(0, firstIndex(path)));
  for (const selector of selectors) {
    const [from, to] = [selector(before).map(widen), selector(restored).map(widen)];
    // The same field may lie at another position in a list, before and after.
    const pairs =
      from.length === to.length ? to.map((path, index) => [path, from[index]!] as const) : samePlaces([...from, ...to]);
    for (const [target, source] of pairs.toReversed()) assign(restored, target, valueAt(before, source));
  }
  return { before, after: restored };
}

function samePlaces(paths: readonly FieldPath[]): (readonly [FieldPath, FieldPath])[] {
  return [...new Map(paths.map((path) => [toPointer(path), [path, path] as const])).values()];
}

function firstIndex(path: FieldPath): number | undefined {
  const index = path.findIndex((step) => typeof step === 'number');
  return index < 0 ? undefined : index;
}

/** Sets or removes a field. A map on the way is made if it is missing, and goes if this empties it. */
function assign(parent: Json | undefined, [step, ...rest]: FieldPath, value: Json | undefined): void {
  if (step === undefined) return;
  if (Array.isArray(parent) && typeof step === 'number') {
    if (rest.length > 0) assign(parent[step], rest, value);
    else parent.splice(step, 1, ...(value === undefined ? [] : [clone(value)]));
  } else if (isObject(parent) && typeof step === 'string') {
    const old = valueAt(parent, [step]);
    const child = rest.length === 0 ? value && clone(value) : (old ?? (typeof rest[0] === 'string' ? {} : undefined));
    const wasEmpty = isObject(old) && Object.keys(old).length === 0;
    assign(child, rest, value);
    const isEmptied = rest.length > 0 && !wasEmpty && isObject(child) && Object.keys(child).length === 0;
    if (child === undefined || isEmptied) delete parent[step];
    else put(parent, step, child);
  }
}
