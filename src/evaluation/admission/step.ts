// The admission step of the evaluation: what becomes a finding, a risk or a skip.
import type { RiskDetail } from '../../diff/change.ts';
import { blocking } from '../../diff/risks/blocking.ts';
import type { Write } from '../../diff/write.ts';
import type { Problem, Skipped } from '../../findings/finding.ts';
import { applySeverities } from '../../findings/severities.ts';
import type { KubeObject } from '../../kube/object.ts';
import { isPartial, skippedRules } from '../../sync/ownership.ts';
import { Admission, type AdmissionResult } from '../../validate/admission/admission.ts';
import type { Policies } from '../../validate/admission/policies.ts';
import type { ClusterContext } from '../../validate/context.ts';

const UNCHANGED = 'this sync leaves it as it is, but its next change would be refused';

/** Admission for the objects of one sync, under the policies that hold once it is done. */
export class AdmissionStep {
  readonly #now: Admission;
  readonly #before: Admission | undefined;
  readonly #cluster: ClusterContext;
  readonly #isDryRun: boolean;
  readonly #unevaluated = new Set<string>();

  /** In a dry run, the server is asked about each write as well. */
  static async for(cluster: ClusterContext & { policies: Policies }, isDryRun = false): Promise<AdmissionStep> {
    const { policies, catalog } = cluster;
    const before = policies.before && (await Admission.of(policies.before, catalog));
    return new AdmissionStep(await Admission.of(policies, catalog), before, cluster, isDryRun);
  }

  private constructor(now: Admission, before: Admission | undefined, cluster: ClusterContext, isDryRun: boolean) {
    this.#now = now;
    this.#before = before;
    this.#cluster = cluster;
    this.#isDryRun = isDryRun;
  }

  /** Each policy that had a say and could not be evaluated, once. */
  get skipped(): Skipped[] {
    return [...this.#unevaluated].map((reason) => ({ reason }));
  }

  /** The object must be valid. Without a write, it is judged as a new one. Undefined if no policy objects. */
  admit(object: KubeObject, write: Write | undefined): { problems: Problem[]; risks: RiskDetail[] } | undefined {
    const { verb, update, live } = write ?? {};
    if (isPartial(object) && !update) return undefined;
    const old = verb === 'update' || verb === 'resync' ? update?.before : undefined;
    const stored = (verb === 'resync' ? old : update?.after) ?? object;
    const replaced = update?.before ?? live;
    const result = this.#noted(
      this.#now.admit(stored, old, replaced),
      (before) => verb === 'resync' && before.admit(stored, old, replaced),
    );
    if (result.problems.length === 0) return undefined;

    // A render cannot be certain: an exemption in the server's own settings, or the sync's order, may let an object pass.
    const { isRender, levels } = this.#cluster;
    const problems = applySeverities(result.problems, levels)
      .filter(({ rule }) => !skippedRules(object).includes(rule))
      .map((problem): Problem => {
        if (problem.severity === 'warning') return problem;
        if (verb === 'resync') return { ...problem, severity: 'warning', hint: UNCHANGED };
        return isRender ? { ...problem, severity: 'warning' } : problem;
      });
    const blocks =
      write &&
      !isRender &&
      problems.some(({ rule }) => rule === 'pods-refused') &&
      !this.#wasRefused(replaced, result.podsRefused!);
    return { problems, risks: blocks ? [blocking('pods-refused', write.desired, result.podsRefused!.message)] : [] };
  }

  /** Why a live workload that the sync does not touch will get no new pods, if it did until now. */
  newRefusalOf(workload: KubeObject): AdmissionResult['podsRefused'] {
    const { podsRefused } = this.#noted(this.#now.recheck(workload), (before) => before.recheck(workload));
    return podsRefused && !this.#wasRefused(workload, podsRefused) ? podsRefused : undefined;
  }

  /** A workload that is scaled up from zero has had no pod refused. */
  #wasRefused(live: KubeObject | undefined, now: { count: number }): boolean {
    const earlier = live && this.#before?.recheck(live).podsRefused;
    return earlier !== undefined && (earlier.count > 0 || now.count === 0);
  }

  /** Of an object that stays as it is, a policy that had the same say `earlier` tells nothing about the change. */
  #noted(result: AdmissionResult, earlier: (before: Admission) => AdmissionResult | false): AdmissionResult {
    const known = result.unevaluated.length > 0 && this.#before && earlier(this.#before);
    for (const { policy, why, isIndirect } of result.unevaluated) {
      if (known && known.unevaluated.some((it) => it.policy === policy)) continue;
      if (!this.#isDryRun) this.#unevaluated.add(`${policy} was not evaluated: ${why}`);
      else if (isIndirect) this.#unevaluated.add(`${policy} was not evaluated for what workloads create: ${why}`);
    }
    return result;
  }
}
