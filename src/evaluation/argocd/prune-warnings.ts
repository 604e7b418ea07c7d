// What a sync's prunes wait for, and what it leaves behind.
import type { Change } from '../../diff/change.ts';
import type { Location } from '../../files/source-text.ts';
import { warningAt, type Finding } from '../../findings/finding.ts';
import type { RuleId } from '../../findings/rules.ts';
import { describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { about, refKey, refOf } from '../../kube/reference.ts';
import type { SyncPolicy } from '../../sync/application.ts';
import { needsOf } from '../../sync/needs.ts';
import { COMPARE_OPTIONS, isHook, listIn, syncOptionsOf } from '../../sync/options.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { locationOf } from '../../yaml/sourced.ts';

interface Pruning {
  /** One for each live object that is no longer rendered. */
  changes: readonly Change[];
  live: readonly KubeObject[];
  desired: readonly KubeObject[];
  policy: SyncPolicy | undefined;
}

/** A pruned object has no manifest, so its warnings are placed `at` the app. */
export function pruneWarnings({ changes, live, desired, policy }: Pruning, at: Location): Finding[] {
  if (changes.length === 0) return [];
  const byRef = new Map(live.map((it) => [refKey(refOf(it)), it]));
  return changes.flatMap((change) => {
    const object = byRef.get(refKey(change));
    if (!object) return [];
    const { file, line, column } = at;
    const warning = (rule: RuleId, message: string, hint: string): Finding => ({
      ...warningAt({ file, line, column }, rule, message, hint),
      ...about(object),
    });
    // The object's own option outranks its Application's.
    const option = [...syncOptionsOf(object), ...(policy?.options ?? [])].find((it) => it.startsWith('Prune='));
    if (option === 'Prune=confirm') {
      const hint = 'after the merge, run argocd app confirm-deletion, or press Confirm Pruning';
      return warning('sync-waits', 'the sync stops until someone confirms its pruning, because of Prune=confirm', hint);
    }
    if (option === 'Prune=false') {
      if (listIn(object, COMPARE_OPTIONS).includes('IgnoreExtraneous')) return [];
      const hint = `delete it by hand, or annotate the live object with ${COMPARE_OPTIONS}: IgnoreExtraneous`;
      return warning('stays-out-of-sync', 'Prune=false leaves it behind, which keeps the app OutOfSync', hint);
    }
    const isHome = (it: KubeObject): boolean => it.metadata.namespace === change.name && !isHook(it);
    if (change.action === 'delete' && groupKindOf(object) === 'Namespace' && desired.some(isHome)) {
      const message = 'objects that are still rendered go with it, which leaves the app OutOfSync';
      return warning(
        'stays-out-of-sync',
        message,
        'keep the Namespace, or give it Prune=false before it leaves the render',
      );
    }
    const user = change.action === 'delete' && mounterOf(object, desired);
    if (!user) return [];
    const message = `${describeObject(user)} still mounts it, so its deletion does not end, and the sync waits for that`;
    return warning('sync-waits', message, 'remove the volume too, or keep the claim');
  });
}

/** The top of the app's file, or of its first manifest's. */
export function placeOfApp({ app, source, manifests: [first] }: RenderedApp): Location {
  const node = app?.settings ?? first;
  return { file: node ? locationOf(node).file : (source?.name ?? '.'), line: 1, column: 1 };
}

/** Kubernetes protects a claim for as long as a pod uses it. A Job's pods end. */
function mounterOf(claim: KubeObject, desired: readonly KubeObject[]): KubeObject | undefined {
  if (groupKindOf(claim) !== 'PersistentVolumeClaim') return undefined;
  const { name, namespace } = claim.metadata;
  return desired
    .filter((object) => object.kind !== 'Job' && !isHook(object))
    .find((object) =>
      needsOf(object).some((it) => it.kind === claim.kind && it.name === name && it.namespace === namespace),
    );
}
