// What admission does with an object, and with the pods and claims that its controllers will create.
import type { Problem } from '../../findings/finding.ts';
import { clusterScoped, describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { clusterMinor, type SchemaCatalog } from '../../schema/catalog.ts';
import { normalForm } from '../../schema/normal/normal-form.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { flatMap } from '../../util/group.ts';
import { CREATED_TYPES, createdBy, isClaimOf, isWorkload, type Created } from './created.ts';
import { externalsIn, type External } from './external.ts';
import { checkLimitRange } from './limit-range.ts';
import { typeKeyOf } from './matching.ts';
import { mutate } from './mutations.ts';
import { checkPodSecurity, standardsOf, type Standard } from './pod-security.ts';
import { isPolicy, VALIDATING_BINDING, type Policies } from './policies.ts';
import { isCounted, unstatedAmounts } from './quota-usage.ts';
import { QuotaLedger, type Requests } from './quota.ts';
import type { AdmissionRequest, Objection } from './request.ts';
import type { ValidatingPolicies } from './validating-policy.ts';

export interface AdmissionResult {
  problems: Problem[];
  /** Set if the object is accepted and what it creates is not. */
  podsRefused?: { message: string; policies: readonly KubeObject[]; count: number } | undefined;
  unevaluated: Unevaluated[];
}

export interface Unevaluated {
  policy: string;
  why: string;
  /** It has a say on what a controller creates, which a dry run of the workload does not show. */
  isIndirect: boolean;
}

/** The policies of one namespace, in normal form. */
interface Scope {
  namespace: KubeObject | undefined;
  standards: Standard[];
  ranges: KubeObject[];
  quotas: KubeObject[];
  ledgers?: QuotaLedger[];
  /** By type of request, whether any policy can have a say. */
  concerned: Map<string, boolean>;
}

interface Raised extends Objection {
  request: AdmissionRequest;
}

/** The admission of one cluster. Give it the objects of a sync in their order, since they share its quotas. */
export class Admission {
  readonly #policies: Policies;
  readonly #catalog: SchemaCatalog;
  readonly #validating: ValidatingPolicies | undefined;
  readonly #externals: External[];
  readonly #scopes = new Map<string, Scope>();

  /** CEL is slow to load, so a cluster without a ValidatingAdmissionPolicy does not. */
  static async of(policies: Policies, catalog: SchemaCatalog): Promise<Admission> {
    const module = policies.kinds.includes(VALIDATING_BINDING) ? await import('./validating-policy.ts') : undefined;
    return new Admission(policies, catalog, module && new module.ValidatingPolicies(policies, catalog));
  }

  private constructor(policies: Policies, catalog: SchemaCatalog, validating: ValidatingPolicies | undefined) {
    this.#policies = policies;
    this.#catalog = catalog;
    this.#validating = validating;
    this.#externals = externalsIn(policies, catalog);
  }

  /**
   * Judges the creation of a valid object, or an update to it from `old`, and counts it in its quotas.
   * There it takes the place of `replaced`, which is deleted first if it is not updated.
   */
  admit(object: KubeObject, old?: KubeObject, replaced = old): AdmissionResult {
    return this.#judge(object, old, replaced, false);
  }

  /** Judges only what the controllers of an existing object will create. */
  recheck(live: KubeObject): AdmissionResult {
    return this.#judge(live, live, live, true);
  }

  #judge(
    object: KubeObject,
    old: KubeObject | undefined,
    replaced: KubeObject | undefined,
    onlyCreated: boolean,
  ): AdmissionResult {
    const unevaluated: Unevaluated[] = [];
    const requests = this.#concerns(object, old) ? this.#requestsOf(object, old) : [];
    if (requests.length === 0) return { problems: [], unevaluated };
    const own = requests[0]!;
    const ledgers = this.#ledgersIn(own.namespace).filter((ledger) => ledger.counts(requests));
    const before = replaced && ledgers.length > 0 ? this.#requestsOf(replaced, replaced) : [];
    const shortages = flatMap(ledgers, (ledger) => ledger.check(requests, before));

    const raised: Raised[] = [];
    // A Job that exists has had its pods.
    const hasRun = old?.kind === 'Job' && !onlyCreated && !valueAt(old, ['spec', 'suspend']);
    for (const request of onlyCreated ? requests.slice(1) : hasRun ? [own] : requests) {
      if (replaced && isClaimOf(replaced, request)) continue;
      const objections = this.#objectionsTo(request, unevaluated);
      if (objections.length + shortages.length + raised.length === 0) continue;
      for (const objection of objections) raised.push({ ...objection, request });
      raised.push(...shortages.filter((it) => it.request === request));
      // What is refused creates nothing. A workload's claims and its pods are judged side by side.
      if (request.created?.noun !== 'claims' && raised.some(({ isWarning }) => !isWarning)) break;
    }
    const refusal = raised.find(({ isWarning }) => !isWarning);
    if (!refusal) for (const ledger of ledgers) ledger.charge(requests, before);
    if (raised.length === 0) return { problems: [], unevaluated };
    // A policy that covers a workload and its pods alike has one thing to say.
    const distinct = raised.filter(
      (it) => !it.isWarning || it === raised.find(({ by, reason }) => by === it.by && reason === it.reason),
    );
    return {
      problems: distinct.map((it) => this.#problemOf(it)),
      podsRefused: refusal?.request.created && {
        message: messageOf(refusal),
        policies: refusal.policies,
        count: refusal.request.created.count,
      },
      unevaluated,
    };
  }

  /** False if no policy can have a say on an object or on what it creates, which spares most objects all further work. */
  #concerns(object: KubeObject, old: KubeObject | undefined): boolean {
    if (this.#externals.length > 0 || this.#validating?.orphans.length) return true;
    const [{ concerned }, type] = [this.#scope(object.metadata.namespace ?? ''), typeKeyOf({ object, old })];
    if (!concerned.has(type)) concerned.set(type, this.#concernsItself(object, old) || this.#concernsCreated(object));
    return concerned.get(type)!;
  }

  #concernsCreated(object: KubeObject): boolean {
    if (object.kind !== 'Pod' && !isWorkload(object)) return false;
    return CREATED_TYPES.some(({ apiVersion, kind }) =>
      this.#concernsItself({ apiVersion, kind, metadata: object.metadata }),
    );
  }

  #concernsItself(object: KubeObject, old?: KubeObject): boolean {
    const kind = this.#catalog.find(object.apiVersion, object.kind);
    const request = {
      object,
      old,
      kind,
      namespace: kind?.namespaced === false ? '' : (object.metadata.namespace ?? ''),
    };
    if (this.#validating?.concerns(request)) return true;
    const { standards, ranges, quotas } = this.#scope(request.namespace);
    const isLimited = object.kind === 'Pod' || object.kind === 'PersistentVolumeClaim';
    return isLimited
      ? standards.length + ranges.length + quotas.length > 0
      : quotas.some((quota) => isCounted(quota, request));
  }

  #requestsOf(object: KubeObject, old: KubeObject | undefined): Requests {
    const own = this.#request(object, old);
    if (!isWorkload(object) && object.kind !== 'Pod') return [own];
    return [own, ...createdBy(own.object).map((created) => this.#request(created.object, undefined, created))];
  }

  #request(written: KubeObject, old?: KubeObject, created?: Created): AdmissionRequest {
    const kind = this.#catalog.find(written.apiVersion, written.kind);
    // A ReplicaSet is made of parts that are in normal form already.
    const isNormal = created && written.kind === 'ReplicaSet';
    const object = isNormal ? written : normalForm(kind?.namespaced === false ? clusterScoped(written) : written, kind);
    const namespace = object.metadata.namespace ?? '';
    if (!old) mutate(object, this.#scope(namespace).ranges, this.#policies);
    return { object, old: old && normalForm(old, kind), kind, namespace, created };
  }

  #objectionsTo(request: AdmissionRequest, unevaluated: Unevaluated[]): Objection[] {
    const { namespace, standards, ranges, quotas } = this.#scope(request.namespace);
    const isIndirect = request.created !== undefined;
    const undecided = (policy: string, why: string): void => void unevaluated.push({ policy, why, isIndirect });
    this.#externals.forEach((it) => it.meets(request, namespace) && undecided(it.name, it.why));
    if (this.#validating?.orphans.length && !isPolicy(request.object))
      for (const binding of this.#validating.orphans)
        undecided(
          `ValidatingAdmissionPolicy ${textAt(binding, 'spec', 'policyName')}`,
          'it is not known, though a binding names it',
        );

    const objections = this.#validating?.check(request, namespace, undecided) ?? [];
    const kind = groupKindOf(request.object);
    if (kind !== 'Pod' && kind !== 'PersistentVolumeClaim') return objections;
    if (kind === 'Pod' && namespace) objections.push(...checkPodSecurity(request, namespace, standards));
    objections.push(...flatMap(ranges, (range) => checkLimitRange(request, range)));
    for (const quota of kind === 'Pod' && !request.old ? quotas : [])
      for (const it of unstatedAmounts(quota, request))
        objections.push({ rule: 'resource-quota', policies: [quota], by: describeObject(quota), ...it });
    return objections;
  }

  #problemOf(raised: Raised): Problem {
    const { rule, path, request, isWarning } = raised;
    const { created } = request;
    const uncertainty = isWarning ? undefined : this.#doubtAbout(request);
    const hint = [raised.hint, uncertainty].filter(Boolean).join('; ');
    return {
      rule: created && !isWarning ? 'pods-refused' : rule,
      path: created?.source(path) ?? path,
      message: messageOf(raised),
      ...(hint && { hint }),
      ...((created ?? uncertainty ?? isWarning) && { severity: 'warning' }),
    };
  }

  /** Why the server may see another object than the one that was judged. */
  #doubtAbout(request: AdmissionRequest): string | undefined {
    if (!request.kind) return 'it was judged without the defaults of its CRD';
    const { namespace } = this.#scope(request.namespace);
    const mutator = this.#externals.find((it) => it.mutates && it.meets(request, namespace));
    return mutator && `${mutator.name} may change that first`;
  }

  #scope(name: string): Scope {
    if (!this.#scopes.has(name)) {
      const normal = (it: KubeObject): KubeObject => normalForm(it, this.#catalog.find('v1', it.kind));
      const namespace = this.#policies.get('Namespace', name);
      this.#scopes.set(name, {
        namespace: name === '' ? undefined : namespace && normal(namespace),
        standards: namespace ? standardsOf(namespace, clusterMinor(this.#catalog)) : [],
        ranges: this.#policies.list('LimitRange', name).map(normal),
        quotas: this.#policies.list('ResourceQuota', name),
        concerned: new Map(),
      });
    }
    return this.#scopes.get(name)!;
  }

  #ledgersIn(namespace: string): QuotaLedger[] {
    const scope = this.#scope(namespace);
    // An object that exists was mutated when it was created.
    const requestsOf = (object: KubeObject): Requests => this.#requestsOf(object, object);
    return (scope.ledgers ??= scope.quotas.map((quota) => new QuotaLedger(quota, this.#policies, requestsOf)));
  }
}

function messageOf({ by, reason, isWarning, request }: Raised): string {
  const { created } = request;
  const verb = isWarning ? 'objects to' : created ? 'will refuse' : 'refuses';
  return `${by} ${verb} ${created ? `its ${created.noun}` : 'it'}: ${reason}`;
}
