// Whether a ResourceQuota has room for an object, and for all that it creates. Upstream: CheckRequest in resourcequota.
import { describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { isEqual } from '../../util/json.ts';
import { addTo, amountsAt, formatAmount, type Amounts } from './amounts.ts';
import type { Policies } from './policies.ts';
import { isCounted, sourceOfUsage, usageIn } from './quota-usage.ts';
import type { AdmissionRequest, Objection } from './request.ts';

/** An object's own request, and then those of its controllers. */
export type Requests = readonly AdmissionRequest[];

export interface Shortage extends Objection {
  request: AdmissionRequest;
}

/** One quota's use, as it grows with each object of a sync. */
export class QuotaLedger {
  readonly #quota: KubeObject;
  readonly #hard: Amounts;
  readonly #hasLiveState: boolean;
  /** Its `status.used`. */
  readonly #reported: Amounts;
  /** What is surely in use. */
  readonly #used: Amounts = new Map();
  readonly #usages = new WeakMap<AdmissionRequest, Amounts>();

  constructor(quota: KubeObject, policies: Policies, requestsOf: (object: KubeObject) => Requests) {
    const { before } = policies;
    const { name = '', namespace = '' } = quota.metadata;
    this.#quota = quota;
    this.#hard = amountsAt(quota, 'spec', 'hard');
    this.#hasLiveState = before !== undefined;
    this.#reported = amountsAt(before?.get('ResourceQuota', name, namespace) ?? quota, 'status', 'used');
    if (!before) return;

    const freed: Amounts = new Map();
    for (const live of before.kinds.flatMap((kind) => before.list(kind, namespace))) {
      if (live.metadata.ownerReferences) continue;
      const next = policies.get(groupKindOf(live), live.metadata.name ?? '', namespace);
      const usage = this.#lasting(requestsOf(live));
      addTo(this.#used, usage);
      if (next !== live) addTo(freed, excess(usage, this.#lasting(next ? requestsOf(next) : [])));
    }
    // Controllers try again, so what the sync frees counts wherever in its order that happens.
    this.#used = excess(new Map([...this.#used, ...this.#reported]), freed);
  }

  /** False if the quota limits nothing that objects of these types use. */
  counts(requests: Requests): boolean {
    return requests.some((request) => isCounted(this.#quota, request));
  }

  /** What does not fit when `before` becomes `after`. */
  check(after: Requests, before: Requests): Shortage[] {
    if (after[0]!.object.kind === 'ResourceQuota' || this.#hasAmpleRoom(after)) return [];
    const [own, ...created] = after as [AdmissionRequest, ...Requests];
    const refused = this.#shortage(own, excess(this.#usage(own), this.#total(before.slice(0, 1))));
    // A Job that exists has had its pods.
    if (refused || (before.length > 0 && own.object.kind === 'Job')) return refused ? [refused] : [];

    const [needed, held] = [this.#total(created), this.#lasting(before)];
    const shortages = created
      .filter(({ created: made }) => made!.count > 0)
      .map((request) => {
        const one = this.#usage(request);
        const first = before.length > 0 ? undefined : this.#shortage(request, one);
        // An amount that does not grow counts too: beyond the quota, a pod that ends is not replaced.
        const growth = new Map(
          [...one.keys()].map((name) => [name, atLeastZero(needed.get(name)! - (held.get(name) ?? 0n))]),
        );
        return first ?? this.#forAll(request, growth, needed);
      })
      .filter((it) => it !== undefined);
    const surge = shortages.length === 0 && this.#surge(after, before, excess(needed, held));
    return surge ? [surge] : shortages;
  }

  /** Counts an object that was admitted. */
  charge(after: Requests, before: Requests): void {
    const usage = this.#lasting(after);
    if (usage.size > 0) addTo(this.#used, before.length > 0 ? excess(usage, this.#lasting(before)) : usage);
  }

  /** Nearly always it all fits twice, which covers the largest surge. */
  #hasAmpleRoom(requests: Requests): boolean {
    let fits = true;
    this.#total(requests).forEach((amount, name) => {
      const room = this.#hard.get(name)! - 2n * amount;
      fits &&= (this.#used.get(name) ?? 0n) <= room && (this.#reported.get(name) ?? 0n) <= room;
    });
    return fits;
  }

  #forAll(request: AdmissionRequest, growth: Amounts, needed: Amounts): Shortage | undefined {
    const { noun, count } = request.created!;
    const relevant = new Map([...growth].filter(([name]) => needed.get(name)! > 0n));
    const shortage = this.#shortage(request, relevant, `${count} ${noun} need`);
    // Without live state, some of them may be in the reported usage already.
    return shortage && { ...shortage, isWarning: !this.#hasLiveState };
  }

  /** A rolling update starts new pods before it ends old ones. With no pod to spare, it waits for room for ever. */
  #surge(after: Requests, before: Requests, growth: Amounts): Shortage | undefined {
    const { object, old } = after[0]!;
    const pod = after.find((it) => it.created?.noun === 'pods');
    const { surge, unavailable } = rollingUpdateOf(object, pod?.created!.count ?? 0);
    const rolls = old !== undefined && !isEqual(valueAt(old, TEMPLATE), valueAt(object, TEMPLATE));
    if (!pod || surge === 0 || (!rolls && (unavailable > 0 || before.length > 0))) return undefined;

    const extra = (count: number): Amounts => addTo(rolls ? new Map() : new Map(growth), this.#usage(pod), count);
    const stuck = unavailable === 0 ? this.#shortage(pod, extra(1), 'a rolling update needs') : undefined;
    const shortage = stuck ?? (rolls ? this.#shortage(pod, extra(surge), 'the surge of the update needs') : undefined);
    const hint = stuck
      ? 'the update would never start; raise the quota, or set maxUnavailable to 1'
      : 'the update goes on, but more slowly; raise the quota, or lower maxSurge';
    return shortage && { ...shortage, hint, isWarning: !(stuck && rolls) };
  }

  #shortage(request: AdmissionRequest, wanted: Amounts, needs?: string): Shortage | undefined {
    for (const [name, hard] of this.#hard) {
      const amount = wanted.get(name);
      if (amount === undefined || (amount === 0n && !needs)) continue;
      const [counted, reported] = [this.#used.get(name) ?? 0n, this.#reported.get(name) ?? 0n];
      const used = this.#hasLiveState || counted > reported ? counted : reported;
      if (used + amount <= hard) continue;
      const [more, taken, limit] = [amount, used, hard].map((it) => formatAmount(name, it));
      const inUse = `${this.#reported.has(name) ? '' : 'at least '}${taken} of ${limit} is in use`;
      const state = used === 0n ? `the quota is ${limit}` : inUse;
      const need = needs ?? (request.created ? 'each needs' : 'it needs');
      return {
        request,
        rule: 'resource-quota',
        policies: [this.#quota],
        by: describeObject(this.#quota),
        reason: amount === 0n ? `for ${name}, ${state}` : `${need} ${more} more of ${name}, and ${state}`,
        path: sourceOfUsage(request.object, name),
      };
    }
    return undefined;
  }

  #usage(request: AdmissionRequest): Amounts {
    return this.#usages.get(request) ?? this.#usages.set(request, usageIn(this.#quota, request)).get(request)!;
  }

  #total(requests: Requests): Amounts {
    const counted = requests.filter((it) => isCounted(this.#quota, it));
    return counted.reduce((sum, it) => addTo(sum, this.#usage(it), it.created?.count), new Map() as Amounts);
  }

  /** The pods of a Job give their share back when they end. */
  #lasting(requests: Requests): Amounts {
    return this.#total(requests[0]?.object.kind.endsWith('Job') ? requests.slice(0, 1) : requests);
  }
}

const TEMPLATE = ['spec', 'template'];

function atLeastZero(amount: bigint): bigint {
  return amount > 0n ? amount : 0n;
}

function excess(amounts: Amounts, over: Amounts): Amounts {
  const rest: Amounts = new Map();
  amounts.forEach((amount, name) => rest.set(name, atLeastZero(amount - (over.get(name) ?? 0n))));
  return rest;
}

/** Upstream: ResolveFenceposts in the deployment controller. */
function rollingUpdateOf(workload: KubeObject, replicas: number): { surge: number; unavailable: number } {
  const isRolling = workload.kind === 'Deployment' && textAt(workload, 'spec', 'strategy', 'type') === 'RollingUpdate';
  const resolve = (key: string, round: (share: number) => number): number => {
    const value = isRolling && replicas > 0 ? valueAt(workload, ['spec', 'strategy', 'rollingUpdate', key]) : 0;
    return round(typeof value === 'string' ? (parseInt(value, 10) * replicas) / 100 : Number(value)) || 0;
  };
  return {
    surge: Math.min(replicas, resolve('maxSurge', Math.ceil)),
    unavailable: resolve('maxUnavailable', Math.floor),
  };
}
