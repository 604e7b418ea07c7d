import { isSecret, type KubeObject } from '../kube/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { rulesFor, type SyncPolicy } from '../sync/application.ts';
import {
  rulesLeftToOthers,
  unmergedListAbove,
  USERS_ANNOTATIONS,
  usersAnnotations,
} from '../sync/ignore-differences.ts';
import { parseJqPath, type Selector } from '../sync/jq-path.ts';
import { fromPointer, startsWith, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { clone, isEqual, isObject, put, type Json } from '../util/json.ts';
import { ownedBy } from './managed-fields.ts';
import type { Prediction } from './predict.ts';

export interface Ignored {
  selectors: Selector[];
  /** The expressions that keelson cannot follow. */
  unread: string[];
}

export const NOTHING_IGNORED: Ignored = { selectors: [], unread: [] };

/** The fields that are left out of the comparison. A real Application decides; without one, the annotations do. */
export function ignoredFields(
  desired: KubeObject,
  live: KubeObject,
  kind: KindSchema | undefined,
  policy: SyncPolicy | undefined,
): Ignored {
  const rules = policy ? rulesFor(live, policy) : rulesLeftToOthers(desired, live);
  const expressions = rules.flatMap((rule) => rule.jqPathExpressions ?? []);
  const managers = rules.flatMap((rule) => rule.managedFieldsManagers ?? []);
  return {
    selectors: [
      ...rules.flatMap((rule) => rule.jsonPointers ?? []).map(atPointer),
      ...expressions.flatMap((expression) => atJqPath(expression) ?? []),
      ...ownedBy(managers, live, kind?.schema),
    ],
    unread: expressions.filter((expression) => !atJqPath(expression)),
  };
}

function atJqPath(expression: string): Selector | undefined {
  return expression === USERS_ANNOTATIONS ? usersAnnotations : parseJqPath(expression);
}

function atPointer(pointer: string): Selector {
  return (root) => [fromPointer(pointer, root)];
}

/** The prediction as Argo CD's comparison sees it. */
export function asCompared(prediction: Prediction, { selectors }: Ignored): Prediction {
  return withLiveValues(prediction, selectors, (path) => path);
}

/**
 * What is stored under RespectIgnoreDifferences=true, where the ignored fields are taken out of the manifest and their
 * live values patched in (normalizeTargetResources). A Secret's stringData is not among them, and overrides its data.
 */
export function asRespected(
  prediction: Prediction,
  { selectors }: Ignored,
  desired: KubeObject,
  kind: KindSchema | undefined,
): Prediction {
  const { before } = prediction;
  // The patch holds the whole of a list whose items cannot be paired.
  const widen = (path: FieldPath): FieldPath =>
    valueAt(before, path) === undefined ? path : (unmergedListAbove(path, kind) ?? path);
  const respected = withLiveValues(prediction, selectors, widen);
  if (respected === prediction || !isSecret(desired) || !isObject(desired.stringData)) return respected;
  const ignored = selectors.flatMap((selector) => selector(desired));
  for (const key of Object.keys(desired.stringData)) {
    if (ignored.some((path) => startsWith(['stringData', key], path))) continue;
    assign(respected.after, ['data', key], valueAt(prediction.after, ['data', key]));
  }
  return respected;
}

/** The prediction with the live values back in the ignored fields, or in what `widen` makes of their paths. */
function withLiveValues(
  prediction: Prediction,
  selectors: readonly Selector[],
  widen: (path: FieldPath) => FieldPath,
): Prediction {
  if (selectors.length === 0) return prediction;
  const { before, after } = prediction;
  const restored = clone(after);
  for (const selector of selectors) {
    const [from, to] = [selector(before).map(widen), selector(restored).map(widen)];
    // The same field may lie at another position in a list, before and after.
    const pairs = isEqual(from.map(keysIn), to.map(keysIn))
      ? to.map((path, index) => [path, from[index]!] as const)
      : samePlaces([...from, ...to]);
    for (const [target, source] of pairs.toReversed()) assign(restored, target, valueAt(before, source));
  }
  return { before, after: restored };
}

function keysIn(path: FieldPath): string[] {
  return path.filter((step) => typeof step === 'string');
}

function samePlaces(paths: readonly FieldPath[]): (readonly [FieldPath, FieldPath])[] {
  return [...new Map(paths.map((path) => [toPointer(path), [path, path] as const])).values()];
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
