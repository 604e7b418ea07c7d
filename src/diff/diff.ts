import type { Skipped } from '../manifest/finding.ts';
import { annotationOf, describeObject, identityOf, type KubeObject } from '../manifest/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import type { Action, Change, FieldChange } from './change.ts';
import { compareFields } from './compare.ts';
import { LAST_APPLIED, lastApplied } from './last-applied.ts';
import { managersOf } from './ownership.ts';
import { predict } from './predict.ts';

export interface DiffOptions {
  catalog: SchemaCatalog;
  /** Predict a forced server-side apply rather than a client-side one. */
  serverSide: boolean;
}

export interface Diff {
  changes: Change[];
  /** Objects whose entry in `changes` may be inexact, and why. */
  skipped: Skipped[];
}

/** What a sync does to each desired object, in their order. One that `live` lacks is created. */
export async function diffObjects(
  desired: readonly KubeObject[],
  live: readonly KubeObject[],
  options: DiffOptions,
): Promise<Diff> {
  const existing = new Map(live.map((object) => [identityOf(object), object]));
  const diffs = desired.map((object) => {
    const kind = options.catalog.find(object.apiVersion, object.kind);
    const counterpart = findLive(object, kind, existing);
    if (counterpart !== undefined) return diffExisting(object, counterpart, kind, options);
    return { changes: [changeOf(kind?.namespaced === false ? clusterScoped(object) : object, 'create')], skipped: [] };
  });
  return { changes: diffs.flatMap((diff) => diff.changes), skipped: diffs.flatMap((diff) => diff.skipped) };
}

function findLive(
  desired: KubeObject,
  kind: KindSchema | undefined,
  existing: ReadonlyMap<string, KubeObject>,
): KubeObject | undefined {
  const exact = existing.get(identityOf(desired));
  return kind?.namespaced ? exact : (exact ?? existing.get(identityOf(clusterScoped(desired))));
}

function clusterScoped(object: KubeObject): KubeObject {
  const { namespace: _namespace, ...metadata } = object.metadata;
  return { ...object, metadata };
}

function diffExisting(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined, options: DiffOptions): Diff {
  const { before, after } = predict(desired, live, kind, options.serverSide);
  const fields = compareFields(before, after, kind?.schema);
  const doubts = [
    doubtAboutRemovals(live, options),
    fields.length > 0 ? doubtAboutChanges(desired, live, kind) : undefined,
  ];
  return {
    changes: [changeOf(after, fields.length > 0 ? 'update' : 'unchanged', fields)],
    skipped: doubts
      .filter((reason) => reason !== undefined)
      .map((reason) => ({ object: describeObject(live), reason })),
  };
}

function doubtAboutRemovals(live: KubeObject, { serverSide }: DiffOptions): string | undefined {
  if (serverSide) {
    if (managersOf(live).length > 0 || lastApplied(live) !== undefined) return undefined;
    return 'removed fields cannot be seen without managedFields; save the live object with --show-managed-fields';
  }
  if (!annotationOf(live, LAST_APPLIED) || lastApplied(live) !== undefined) return undefined;
  return 'removed fields cannot be seen, as the last-applied annotation is not a JSON object';
}

function doubtAboutChanges(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined): string | undefined {
  if (kind === undefined) return `no schema for ${desired.apiVersion}, so defaults may show as changes`;
  if (live.apiVersion === desired.apiVersion) return undefined;
  return `the live object was read as ${live.apiVersion}, so its conversion to ${desired.apiVersion} may show as changes`;
}

function changeOf({ apiVersion, kind, metadata }: KubeObject, action: Action, fields: FieldChange[] = []): Change {
  const name = metadata.name ?? metadata.generateName ?? '';
  return { apiVersion, kind, namespace: metadata.namespace ?? null, name, action, risks: [], reason: null, fields };
}
