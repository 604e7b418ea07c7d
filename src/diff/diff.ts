import type { Skipped } from '../manifest/finding.ts';
import { describeObject, identityOf, type KubeObject } from '../manifest/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { hookPhases } from '../sync/hooks.ts';
import { hasSyncOption } from '../sync/options.ts';
import { isPruneCandidate } from '../sync/tracking.ts';
import { changeOf, withRisks, type Change } from './change.ts';
import type { DiffOptions, Outcome } from './options.ts';
import { judgeCreate } from './reject/reject.ts';
import { adoptions } from './risks/adopt.ts';
import { doubtsAboutDeletion, lossesByDeletion } from './risks/deletion.ts';
import { diffExisting } from './update.ts';

export interface Diff {
  changes: Change[];
  /** Objects whose entry in `changes` may be inexact, and why. */
  skipped: Skipped[];
}

/** What a sync does to each desired object, in their order, and then to what is left over. One that `live` lacks is created. */
export async function diffObjects(
  desired: readonly KubeObject[],
  live: readonly KubeObject[],
  options: DiffOptions,
): Promise<Diff> {
  const existing = new Map(live.map((object) => [identityOf(object), object]));
  const leftOver = new Set(existing.values());
  const result: Diff = { changes: [], skipped: [] };
  const record = (object: KubeObject, { change, doubts }: Outcome): void => {
    result.changes.push(change);
    for (const reason of doubts) result.skipped.push({ object: describeObject(object), reason });
  };
  for (const object of desired) {
    const kind = options.catalog.find(object.apiVersion, object.kind);
    const counterpart = findLive(object, kind, existing);
    if (counterpart) leftOver.delete(counterpart);
    const { change, doubts } = await diffObject(
      kind?.namespaced === false ? clusterScoped(object) : object,
      counterpart,
      kind,
      options,
    );
    const adopted = counterpart && options.tracking ? adoptions(object, counterpart, options.tracking) : [];
    record(counterpart ?? object, { change: withRisks(change, adopted), doubts });
  }
  const { tracking } = options;
  const pruned = tracking ? [...leftOver].filter((object) => isPruneCandidate(object, tracking)) : [];
  pruned.sort((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
  for (const object of pruned) record(object, removalOf(object));
  return result;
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

async function diffObject(
  desired: KubeObject,
  live: KubeObject | undefined,
  kind: KindSchema | undefined,
  options: DiffOptions,
): Promise<Outcome> {
  const phases = hookPhases(desired);
  if (phases.length > 0)
    return {
      change: changeOf(desired, 'kept', { reason: `a hook (${phases.join(', ')}), which Argo CD does not compare` }),
      doubts: [],
    };
  if (live) return diffExisting(desired, live, kind, options);
  return { change: await judgeCreate(changeOf(desired, 'create'), desired, options), doubts: [] };
}

/** The sync options that count are those of the live object, since the manifest is gone. */
function removalOf(live: KubeObject): Outcome {
  if (hasSyncOption(live, 'Prune=false'))
    return { change: changeOf(live, 'kept', { reason: 'no longer rendered, but it has Prune=false' }), doubts: [] };
  const needsConfirming = hasSyncOption(live, 'Prune=confirm');
  const notes = needsConfirming ? { notes: ['it has Prune=confirm, so the sync waits for someone to confirm'] } : {};
  return {
    change: withRisks(changeOf(live, 'delete', notes), lossesByDeletion(live, 'deleted')),
    doubts: doubtsAboutDeletion(live),
  };
}
