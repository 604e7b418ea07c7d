import type { Skipped } from '../manifest/finding.ts';
import { groupBy } from '../manifest/group.ts';
import {
  byIdentity,
  clusterScoped,
  counterpartIn,
  describeObject,
  identityOf,
  type KubeObject,
} from '../manifest/object.ts';
import type { KindSchema } from '../schema/schema.ts';
import { hookPhases } from '../sync/hooks.ts';
import { hasSyncOption } from '../sync/options.ts';
import { pruneTest, type Tracking } from '../sync/tracking.ts';
import { changeOf, withNote, withRisks, type Change } from './change.ts';
import type { DiffOptions, Outcome } from './options.ts';
import { judgeLacking, stillLacking } from './reject/lacking.ts';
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
  const existing = byIdentity(live);
  const leftOver = new Set(existing.values());
  const result: Diff = { changes: [], skipped: [] };
  const record = (object: KubeObject, { change, doubts }: Outcome): void => {
    result.changes.push(change);
    for (const reason of doubts) result.skipped.push({ object: describeObject(object), reason });
  };
  const lacks = options.lacks && stillLacking(options.lacks, desired);
  const copies = groupBy(desired, (object) => nameInCluster(object, options));
  for (const object of desired) {
    const namesakes = object.metadata.name ? copies.get(nameInCluster(object, options))! : [object];
    if (object !== namesakes.at(-1)) continue;
    const kind = options.catalog.find(object.apiVersion, object.kind);
    const counterpart = findLive(object, kind, existing);
    if (counterpart) leftOver.delete(counterpart);
    const outcome = await diffObject(
      kind?.namespaced === false ? clusterScoped(object) : object,
      counterpart,
      kind,
      options,
    );
    const adopted = counterpart && options.tracking ? adoptions(object, counterpart, options.tracking) : [];
    const change = withRisks(judgeLacking(outcome.change, object, { ...options, lacks }), adopted);
    const repeated = `it is defined ${namesakes.length} times, and a sync applies only the last`;
    record(counterpart ?? object, { ...outcome, change: namesakes.length > 1 ? withNote(change, repeated) : change });
  }
  const { tracking } = options;
  const isCandidate = tracking && pruneTest(tracking, [...existing.values()]);
  const pruned = isCandidate ? [...leftOver].filter(isCandidate) : [];
  pruned.sort((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
  for (const object of pruned) record(object, removalOf(object, tracking!));
  return result;
}

function nameInCluster(object: KubeObject, { catalog }: DiffOptions): string {
  const isClusterScoped = catalog.find(object.apiVersion, object.kind)?.namespaced === false;
  return identityOf(isClusterScoped ? clusterScoped(object) : object);
}

function findLive(
  desired: KubeObject,
  kind: KindSchema | undefined,
  existing: ReadonlyMap<string, KubeObject>,
): KubeObject | undefined {
  return kind?.namespaced ? existing.get(identityOf(desired)) : counterpartIn(existing, desired);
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
function removalOf(live: KubeObject, { method, isGuessed }: Tracking): Outcome {
  if (hasSyncOption(live, 'Prune=false'))
    return { change: changeOf(live, 'kept', { reason: 'no longer rendered, but it has Prune=false' }), doubts: [] };
  let change = withRisks(changeOf(live, 'delete'), lossesByDeletion(live, 'deleted'));
  if (hasSyncOption(live, 'Prune=confirm'))
    change = withNote(change, 'it has Prune=confirm, so the sync waits for someone to confirm');
  if (method === 'label' && isGuessed)
    change = withNote(
      change,
      'only a label ties it to the app; if Argo CD tracks by annotation, say --tracking annotation',
    );
  return { change, doubts: doubtsAboutDeletion(live) };
}
