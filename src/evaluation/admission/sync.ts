// Admission with live state: the policies before and after a sync, and the workloads that a changed one will meet.
import { withRisks, type Change } from '../../diff/change.ts';
import { blocking } from '../../diff/risks/blocking.ts';
import type { SyncPrediction } from '../../diff/sync-prediction.ts';
import type { Write } from '../../diff/write.ts';
import type { Skipped } from '../../findings/finding.ts';
import {
  byIdentity,
  counterpartIn,
  describeObject,
  groupKindOf,
  identityOf,
  type KubeObject,
} from '../../kube/object.ts';
import type { WorkloadsRead } from '../../live/policies.ts';
import type { LiveView } from '../../live/state.ts';
import { isPartial } from '../../sync/ownership.ts';
import { isEqual } from '../../util/json.ts';
import { isWorkload } from '../../validate/admission/created.ts';
import { isEvaluated, isPolicy, namespaceJudgedBy, Policies } from '../../validate/admission/policies.ts';
import type { ClusterContext } from '../../validate/context.ts';
import { AdmissionStep } from './step.ts';

export interface SyncSources {
  desired: readonly KubeObject[];
  view: LiveView;
  sync: SyncPrediction;
  /** The write of a Namespace that the Application creates or manages. */
  namespace: Write | undefined;
  /** The live objects that the sync deletes. */
  pruned: readonly KubeObject[];
  /** What `--policies` names. */
  given: readonly KubeObject[];
  /** The policies that other apps install on the cluster, after the change and before it. */
  others: readonly KubeObject[];
  earlier: readonly KubeObject[];
  /** The server will be asked about each write. */
  dryRun: boolean | undefined;
}

const NOTHING: WorkloadsRead = { objects: [], skipped: [] };

export class SyncAdmission {
  readonly step: AdmissionStep;
  readonly #sources: SyncSources;
  readonly #cluster: ClusterContext & { policies: Policies };

  static async for(sources: SyncSources, cluster: ClusterContext): Promise<SyncAdmission> {
    const { view, pruned } = sources;
    // Of a workload that is pruned, only the metadata has been read, which does not say how much of a quota it frees.
    const hasQuota = view.policies?.objects.some(({ kind }) => kind === 'ResourceQuota');
    const namespaces = [...new Set(pruned.filter(isWorkload).map(({ metadata }) => metadata.namespace!))];
    const read = (hasQuota && (await view.policies!.workloads?.(namespaces))) || NOTHING;
    const context = { ...cluster, policies: policiesAfter(sources, read) };
    return new SyncAdmission(await AdmissionStep.for(context, sources.dryRun), sources, context);
  }

  private constructor(step: AdmissionStep, sources: SyncSources, cluster: ClusterContext & { policies: Policies }) {
    this.step = step;
    this.#sources = sources;
    this.#cluster = cluster;
  }

  /** The sync's changes. Those to a policy carry a risk for each live workload that they leave without new pods. */
  async withRefusedWorkloads(all: readonly Change[]): Promise<{ changes: Change[]; skipped: Skipped[] }> {
    const changes = [...all];
    const edits = this.#editsIn(changes);
    const isJudged = edits.length > 0 && !this.#cluster.isRender && this.#cluster.levels?.['pods-refused'] !== 'off';
    if (!isJudged) return { changes, skipped: this.step.skipped };

    const { desired, pruned, dryRun } = this.#sources;
    const read = await this.#readWorkloads(edits.map(({ policy }) => policy));
    const policies = policiesAfter(this.#sources, read);
    const step = await AdmissionStep.for({ ...this.#cluster, policies }, dryRun);
    const own = new Set([...desired, ...pruned].map(identityOf));
    for (const workload of read.objects) {
      const isOther = isWorkload(workload) && !workload.metadata.ownerReferences && !own.has(identityOf(workload));
      const refusal = isOther && workload.kind !== 'Job' && step.newRefusalOf(workload);
      if (!refusal) continue;
      // Where the policy that refuses is as it was, another change has brought the workload under it.
      const blamed = refusal.policies.map(identityOf);
      const { policy, index } = edits.find((it) => blamed.includes(identityOf(it.policy))) ?? edits[0]!;
      const risk = blocking('pods-refused', policy, `${describeObject(workload)}: ${refusal.message}`);
      changes[index] = withRisks(changes[index]!, [risk]);
    }
    return { changes, skipped: [...this.step.skipped, ...read.skipped, ...step.skipped] };
  }

  /** The policies and parameters that are changed, each with the position of its change. A new Namespace holds nothing. */
  #editsIn(changes: readonly Change[]): { policy: KubeObject; index: number }[] {
    const { policies } = this.#cluster;
    return changes.flatMap((change, index) => {
      const { action, kind, name, namespace } = change;
      const isEdit = action === 'update' || ((action === 'create' || action === 'delete') && kind !== 'Namespace');
      // A change of labels can take a parameter out of a binding's selection.
      const policy = (isEdit ? [policies, policies.before!] : [])
        .map((side) => side.get(groupKindOf(change), name, namespace ?? ''))
        .find((it) => it && (isEvaluated(it) || policies.isParameter(it)));
      return policy ? { policy, index } : [];
    });
  }

  async #readWorkloads(edited: readonly KubeObject[]): Promise<WorkloadsRead> {
    const { policies, objects } = this.#sources.view;
    if (!policies) return { objects, skipped: [] };
    const namespaces = edited.map(namespaceJudgedBy);
    const reason = "a snapshot lacks other apps' workloads, so the changed policies were not held against them";
    if (!policies.workloads) return { objects: [], skipped: [{ reason }] };
    return policies.workloads(namespaces.includes(undefined) ? undefined : [...new Set(namespaces as string[])]);
  }
}

/**
 * The one place that ranks the sources of policies. From the lowest: other apps', live state, `--policies`,
 * what the change does to other apps', and the sync's own. `more` is further live state.
 */
function policiesAfter(sources: SyncSources, more: WorkloadsRead): Policies {
  const { desired, view, sync, namespace, pruned, given, others, earlier } = sources;
  const [was, is] = [byIdentity(earlier), byIdentity(others)];
  // A Namespace has the labels of each app that applies it.
  const labelled = (object: KubeObject, index: Map<string, KubeObject>): KubeObject => {
    const other = object.kind === 'Namespace' && index.get(identityOf(object));
    const labels = other && { ...other.metadata.labels, ...object.metadata.labels };
    return labels ? { ...object, metadata: { ...object.metadata, labels } } : object;
  };
  const live = [...liveObjects(sources), ...more.objects];
  const complete = [...(view.policies?.complete ?? []), ...(more.complete ?? [])];
  const before = new Policies([...earlier, ...live.map((it) => labelled(it, was)), ...given], {
    before: 'same',
    complete,
  });

  const edited = others.filter((it) => !isEqual(it, was.get(identityOf(it))));
  const gone = new Set([...pruned, ...earlier.filter((it) => !is.has(identityOf(it)))].map(identityOf));
  const kept = live.filter((it) => !gone.has(identityOf(it)));
  // A workload that leaves its replicas to an autoscaler keeps the live number, and their share of a quota.
  const hasQuota = [before.kinds, [...others, ...desired].map(groupKindOf)].some((it) => it.includes('ResourceQuota'));
  const isMerged = (it: KubeObject): boolean => isPolicy(it) || isPartial(it) || (hasQuota && isWorkload(it));
  const stored = [
    ...desired.map((it) => (isMerged(it) && sync.predict(it)?.update?.after) || it),
    ...(namespace ? [namespace.update?.after ?? namespace.desired] : []),
  ];
  const [held, own] = [kept, stored].map((objects) => objects.map((it) => labelled(it, is)));
  return new Policies([...others, ...held!, ...given, ...edited, ...own!], { before, complete });
}

/** Of a real cluster's other objects, the view may hold only the metadata. */
function liveObjects({ desired, view, pruned }: SyncSources): KubeObject[] {
  if (!view.policies) return view.objects;
  const index = byIdentity(view.objects);
  const counterparts = desired.flatMap((it) => (!view.unknown?.has(it) && counterpartIn(index, it)) || []);
  return [...counterparts, ...pruned, ...view.policies.objects];
}
