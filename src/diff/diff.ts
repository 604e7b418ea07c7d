import type { Skipped } from '../manifest/finding.ts';
import { describeObject, identityOf, type KubeObject } from '../manifest/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/schema.ts';
import type { Action, Change, FieldChange } from './change.ts';
import { compareFields } from './compare.ts';
import { doubtsAbout } from './doubts.ts';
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
    if (counterpart !== undefined) return diffExisting(object, counterpart, kind, options.serverSide);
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

function diffExisting(desired: KubeObject, live: KubeObject, kind: KindSchema | undefined, serverSide: boolean): Diff {
  const { before, after } = predict(desired, live, kind, serverSide);
  const fields = compareFields(before, after, kind?.schema);
  const doubts = doubtsAbout({ desired, live, kind, serverSide, before, after });
  return {
    changes: [changeOf(after, fields.length > 0 ? 'update' : 'unchanged', fields)],
    skipped: doubts.map((reason) => ({ object: describeObject(live), reason })),
  };
}

function changeOf({ apiVersion, kind, metadata }: KubeObject, action: Action, fields: FieldChange[] = []): Change {
  const name = metadata.name ?? metadata.generateName ?? '';
  return { apiVersion, kind, namespace: metadata.namespace ?? null, name, action, risks: [], reason: null, fields };
}
