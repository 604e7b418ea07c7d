// What becomes of the objects that an app no longer renders, and of all its objects when it is removed.
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { refKey, refOf } from '../kube/reference.ts';
import { isApplication } from '../sync/application.ts';
import { cascades, isKeptOnDeletionOnly, optionInForce, syncOptionsIn, whyOutlives } from '../sync/deletion.ts';
import { hasSyncOption } from '../sync/options.ts';
import { changeOf, withNote, withRisks, type Change } from './change.ts';
import { contentOfLive } from './content.ts';
import type { DiffOptions } from './options.ts';
import { dataLossOnDeletion } from './risks/deletion.ts';

/** The sync options that count are those of the live object, since the manifest is gone. */
export function pruned(live: KubeObject, options: DiffOptions): Change {
  const { removed, whySpared, whyDeletedFirst } = options.deletions ?? {};
  const spared = whySpared?.(live);
  const cause = !spared && whyDeletedFirst?.(live);
  if (cause) return withNote(deletionOf(live), cause);
  const own = removed ? whyOutlives(live, removed) : optionInForce('Prune=false', live, options.policy?.options);
  const reason = spared ?? (own && `${removed ? 'its app is removed' : 'no longer rendered'}, but ${own}`);
  return reason ? changeOf(live, 'kept', { reason }) : notesOn(live, options).reduce(withNote, deletionOf(live));
}

/** Kubernetes deletes all that lies in a deleted Namespace, whatever its sync options are, and even if it is still rendered. */
export function withNamespaceContents(
  changes: readonly Change[],
  live: readonly KubeObject[],
  catalog: SchemaCatalog,
): Change[] {
  const gone = deletedNamespaces(changes);
  const inside = new Map(live.filter((it) => gone.has(it.metadata.namespace!)).map((it) => [refKey(refOf(it)), it]));
  return changes.map((change) => {
    if (!gone.has(change.namespace!) || change.action === 'delete') return change;
    const object = inside.get(refKey(change));
    if (object) return withNote(deletionOf(object), 'it goes with its Namespace, which no sync option prevents');
    if (change.action !== 'create') return change;
    if (!catalog.find(change.apiVersion, change.kind))
      return withNote(change, 'if its kind is namespaced this fails, since the same sync deletes its namespace');
    const hint = 'keep the Namespace, or give it Prune=false before it leaves the render';
    return { ...change, action: 'rejected', reason: 'the same sync deletes its namespace', hint };
  });
}

export function deletedNamespaces(changes: readonly Change[]): Set<string> {
  return new Set(
    changes.filter((it) => it.action === 'delete' && groupKindOf(it) === 'Namespace').map(({ name }) => name),
  );
}

function deletionOf(live: KubeObject): Change {
  return withRisks(changeOf(live, 'delete', { content: contentOfLive(live) }), dataLossOnDeletion(live, 'deleted'));
}

function notesOn(live: KubeObject, { deletions, policy, tracking }: DiffOptions): string[] {
  const removed = deletions?.removed;
  const confirmation = removed
    ? optionInForce('Delete=confirm', live, syncOptionsIn(removed))
    : optionInForce('Prune=confirm', live, policy?.options);
  return [
    confirmation && `${confirmation}, so the ${removed ? 'deletion' : 'sync'} waits for someone to confirm`,
    removed &&
      hasSyncOption(live, 'Prune=false') &&
      'Prune=false does not hold when its app is removed; Delete=false does',
    !removed &&
      policy?.prunesOnlyByHand &&
      'its Application does not prune automatically, so it stays until a sync by hand does',
    !removed && isKeptOnDeletionOnly(live) && 'it is marked to outlive its app, but only Prune=false stops a prune',
    isApplication(live) &&
      cascades(live) &&
      (live.metadata.name === tracking?.app
        ? 'the app prunes itself, and its finalizer then waits for itself: it hangs in deletion, and syncs no more'
        : 'it has the resources finalizer, so its own objects are deleted too'),
    tracking?.method === 'label' &&
      tracking.isGuessed &&
      'only a label ties it to the app; if Argo CD tracks by annotation, say --tracking annotation',
  ].filter((note) => typeof note === 'string');
}
