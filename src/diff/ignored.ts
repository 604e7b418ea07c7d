import type { KubeObject } from '../kube/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { rulesFor, type SyncPolicy } from '../sync/application.ts';
import { patchSchemaOf, rulesLeftToOthers, USERS_ANNOTATIONS, usersAnnotations } from '../sync/ignore-differences.ts';
import { parseJqPath, type Selector } from '../sync/jq-path.ts';
import { formatPath, fromPointer, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { isEqual } from '../util/json.ts';
import { isMergeKey, patched, without, withoutEmptyFields } from './field-patch.ts';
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
      ...ownedBy(managers, live, kind?.schema).filter((selector) => isModified(selector, desired, live)),
    ],
    unread: expressions.filter((expression) => !atJqPath(expression)),
  };
}

/** Of a trusted manager's fields, Argo CD ignores only those to which the manifest gives another value (managedfields.Normalize). */
function isModified(selector: Selector, desired: KubeObject, live: KubeObject): boolean {
  const [wanted, stored] = [desired, live].map((object) =>
    pathsIn(object, [selector]).map((path) => valueAt(object, path)!),
  );
  return wanted!.length > 0 && !isEqual(wanted, stored);
}

function atJqPath(expression: string): Selector | undefined {
  return expression === USERS_ANNOTATIONS ? usersAnnotations : parseJqPath(expression);
}

function atPointer(pointer: string): Selector {
  return (root) => [fromPointer(pointer, root)];
}

/** The prediction as Argo CD's comparison sees it: without the ignored fields, on both sides. */
export function asCompared(prediction: Prediction, { selectors }: Ignored): Prediction {
  if (selectors.length === 0) return prediction;
  const { before, after } = prediction;
  const [ofBefore, ofAfter] = [pathsIn(before, selectors), pathsIn(after, selectors)];
  // A field that held only ignored ones equals one that is empty or absent.
  const keyPaths = [...ofBefore, ...ofAfter].map((path) => path.filter((step) => typeof step === 'string'));
  const distinct = [...new Map(keyPaths.map((path) => [toPointer(path), path])).values()];
  const stripped = (object: KubeObject, paths: FieldPath[]): KubeObject =>
    withoutEmptyFields(without(object, paths), distinct) as KubeObject;
  return { before: stripped(before, ofBefore), after: stripped(after, ofAfter) };
}

/**
 * The manifest that is sent under RespectIgnoreDifferences=true: the ignored fields are taken out, and their live values
 * patched in (normalizeTargetResources).
 */
export function asRespected(
  desired: KubeObject,
  live: KubeObject,
  { selectors }: Ignored,
  kind: KindSchema | undefined,
): KubeObject {
  if (selectors.length === 0) return desired;
  const schema = patchSchemaOf(kind);
  const dropped = pathsIn(desired, selectors).filter((path) => !isMergeKey(path, schema));
  return patched(without(desired, dropped), live, pathsIn(live, selectors), schema) as KubeObject;
}

/** Why the ignored fields may make a prediction wrong. */
export function doubtsAbout(
  { selectors, unread }: Ignored,
  desired: KubeObject,
  kind: KindSchema | undefined,
): string[] {
  const key = pathsIn(desired, selectors).find((path) => isMergeKey(path, patchSchemaOf(kind)));
  return [
    ...unread.map((it) => `keelson cannot follow the jqPathExpression ${it}, so what it ignores may show as changes`),
    ...(key ? [`${formatPath(key)} is ignored, and without that merge key Argo CD may fail to compare the app`] : []),
  ];
}

function pathsIn(object: KubeObject, selectors: readonly Selector[]): FieldPath[] {
  return selectors
    .flatMap((selector) => selector(object))
    .filter((path) => path.length > 0 && valueAt(object, path) !== undefined);
}
