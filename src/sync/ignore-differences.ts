// Argo CD does not know the ownership annotations: an Application has to repeat them as ignoreDifferences.
import type { Problem } from '../findings/finding.ts';
import { groupOf, isSecret, type KubeObject } from '../kube/object.ts';
import { patchKeys } from '../schema/list-items.ts';
import { childSchema, type KindSchema, type Schema } from '../schema/schema.ts';
import { formatPath, fromPointer, toPointer, valueAt, type FieldPath } from '../util/field-path.ts';
import { isObject, type Json } from '../util/json.ts';
import { respectsIgnored, rulesFor, type IgnoreRule, type SyncPolicy } from './application.ts';
import { SYNC_OPTIONS, syncOptionsOf } from './options.ts';
import { CREATE_ONCE, IGNORE, ignoredPointers, isCreateOnce, isPartial, skippedRules } from './ownership.ts';
import { INSTANCE_LABELS } from './tracking.ts';

const RULE = 'application-mismatch';
const IDENTITY = new Set(['apiVersion', 'kind', 'metadata', 'status']);

/**
 * Every annotation but Argo CD's own, such as the sync options, which count only once they are on the live object.
 * No JSON Pointer can say that.
 */
export const USERS_ANNOTATIONS = '.metadata.annotations | .[keys[] | select(startswith("argocd.argoproj.io/") | not)]';
const ANNOTATIONS = '/metadata/annotations';

/** Selects what `USERS_ANNOTATIONS` does. */
export function usersAnnotations(root: Json): FieldPath[] {
  const annotations = valueAt(root, ['metadata', 'annotations']);
  const keys = Object.keys(isObject(annotations) ? annotations : {});
  return keys.filter((key) => !key.startsWith('argocd.argoproj.io/')).map((key) => ['metadata', 'annotations', key]);
}

/** The JSON Pointers that an object's annotations leave to others, apart from a create-once object's annotations. */
export function pointersLeftToOthers(object: KubeObject): string[] {
  const content = (): string[] =>
    Object.keys(object)
      .filter((key) => !IDENTITY.has(key))
      .sort();
  const pointers = isCreateOnce(object)
    ? ['/metadata/labels', ...content().map((key) => toPointer([key]))]
    : ignoredPointers(object);
  if (!isSecret(object)) return pointers;
  // Argo CD compares a Secret's data, and sends its stringData too.
  const fields = object.stringData ? ['data', 'stringData'] : ['data'];
  return [
    ...new Set(
      pointers.flatMap((it) => fields.map((field) => it.replace(/^\/(data|stringData)(?=\/|$)/, `/${field}`))),
    ),
  ];
}

export function ignoreDifferencesFor(objects: readonly KubeObject[]): IgnoreRule[] {
  return objects.flatMap((object) => ruleFor(object) ?? []);
}

/** What stands in for an Application's rules where there is none to read. */
export function rulesLeftToOthers(desired: KubeObject, live: KubeObject): IgnoreRule[] {
  return ignoreDifferencesFor([isCreateOnce(desired) ? { ...live, ...desired } : desired]);
}

function ruleFor(object: KubeObject): IgnoreRule | undefined {
  const jsonPointers = [...pointersLeftToOthers(object), ...ownersLabels(object)];
  if (jsonPointers.length === 0) return undefined;
  const { apiVersion, kind, metadata } = object;
  const [group, { name, namespace }] = [groupOf(apiVersion), metadata];
  const target = { ...(group && { group }), kind, ...(name && { name }), ...(namespace && { namespace }) };
  return { ...target, jsonPointers, ...(isCreateOnce(object) && { jqPathExpressions: [USERS_ANNOTATIONS] }) };
}

/** An Argo CD that tracks by label puts it on every object, where that of a partial one is its owner's. */
function ownersLabels(object: KubeObject): string[] {
  if (!isPartial(object)) return [];
  const unset = INSTANCE_LABELS.filter((key) => object.metadata.labels?.[key] === undefined);
  return unset.map((key) => toPointer(['metadata', 'labels', key]));
}

/** A custom resource gets a JSON merge patch, which replaces every list whole. */
export function patchSchemaOf(kind: KindSchema | undefined): Schema | undefined {
  return kind?.custom === false ? kind.schema : undefined;
}

/** The outermost list on the way to a field that a patch replaces whole. */
function unmergedListAbove(path: FieldPath, kind: KindSchema | undefined): FieldPath | undefined {
  let schema = patchSchemaOf(kind);
  for (const [index, step] of path.entries()) {
    if (typeof step === 'number' && patchKeys(schema) === undefined) return path.slice(0, index);
    schema = childSchema(schema, step);
  }
  return undefined;
}

/** A warning for each ignored field that Argo CD cannot leave alone without leaving its neighbours too. */
export function ignoredItemProblems(object: KubeObject, kind: KindSchema | undefined): Problem[] {
  if (isCreateOnce(object)) return [];
  const pointers = ignoredPointers(object);
  if (pointers.length === 0 || skippedRules(object).includes('ignored-list-item')) return [];
  return pointers.flatMap((pointer): Problem[] => {
    const list = unmergedListAbove(fromPointer(pointer, object), kind);
    if (!list || isCovered(toPointer(list), pointers)) return [];
    const message = `Argo CD cannot ignore ${pointer} alone: it keeps all of the live ${formatPath(list)}, so no change to that list arrives`;
    const hint = `ignore the whole list, ${toPointer(list)}, or none of it`;
    return [
      { rule: 'ignored-list-item', severity: 'warning', path: ['metadata', 'annotations', IGNORE], message, hint },
    ];
  });
}

/** Warnings where the object's annotations and its Application disagree on what a sync may write. */
export function ownershipProblems(object: KubeObject, application: string, policy: SyncPolicy): Problem[] {
  const wanted = pointersLeftToOthers(object);
  if (wanted.length === 0 || skippedRules(object).includes(RULE)) return [];
  const rules = respectsIgnored(policy) ? rulesFor(object, policy) : [];
  const ignored = rules.flatMap((rule) => rule.jsonPointers ?? []);
  const sparesAnnotations = rules.some((rule) => rule.jqPathExpressions?.includes(USERS_ANNOTATIONS));
  const needed = isCreateOnce(object) && !sparesAnnotations ? [ANNOTATIONS, ...wanted] : wanted;
  const exposed = needed.filter((pointer) => !isCovered(pointer, ignored));
  const warning = (annotation: string, fault: string): Problem => ({
    rule: RULE,
    severity: 'warning',
    path: ['metadata', 'annotations', annotation],
    part: 'key',
    message: `the Application ${application} ${fault}`,
    hint: 'keelson argocd application prints the ignoreDifferences and the sync option that it needs',
  });
  const holdsBackOptions = isCreateOnce(object) && syncOptionsOf(object).length > 0 && isCovered(ANNOTATIONS, ignored);
  return [
    ...(exposed.length > 0
      ? [warning(isCreateOnce(object) ? CREATE_ONCE : IGNORE, `lets a sync overwrite ${exposed.join(', ')}`)]
      : []),
    ...(holdsBackOptions
      ? [warning(SYNC_OPTIONS, 'ignores every annotation, so a change to these options never reaches the live object')]
      : []),
  ];
}

function isCovered(pointer: string, by: readonly string[]): boolean {
  return by.some((it) => `${pointer}/`.startsWith(`${it}/`));
}
