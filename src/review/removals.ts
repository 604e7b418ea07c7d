// Whether Argo CD deletes an Application that a change drops, or takes away from its parent or its ApplicationSet.
import type { KubeObject } from '../kube/object.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import {
  applicationsSyncOf,
  cascades,
  optionInForce,
  prunesAutomatically,
  syncOptionsIn,
  whyOutlives,
} from '../sync/deletion.ts';
import { changesCluster } from './application-change.ts';
import { apart, type Pair } from './pairs.ts';
import type { Deployments } from './unreviewed.ts';

const SET = 'ApplicationSet ';

export class Removals {
  readonly #byBase: ReadonlyMap<DeployedApp | undefined, Pair>;
  readonly #deployments: Deployments;
  readonly #live = new Map<DeployedApp, KubeObject | undefined>();

  constructor(pairs: readonly Pair[], deployments: Deployments) {
    this.#byBase = new Map(pairs.filter(({ base }) => base).map((pair) => [pair.base, pair]));
    this.#deployments = deployments;
  }

  /** Reads each Application that is deleted. Its finalizer may take its children along, which are read next. */
  async readLive(read: (app: DeployedApp) => Promise<KubeObject | undefined>): Promise<void> {
    const unread = [...this.#byBase.values()]
      .filter((pair) => applicationOf(pair.base) && !this.#isSynced(pair) && !this.#live.has(pair.base!))
      .map(({ base }) => base!);
    for (const app of unread) this.#live.set(app, await read(app));
    if (unread.length > 0) await this.readLive(read);
  }

  /** The Application whose finalizer and options decide what goes with a deleted app of the base. */
  applicationOf(app: DeployedApp): KubeObject {
    return this.#live.get(app) ?? applicationOf(app)!;
  }

  /** Why the base's Application stays in the cluster although its owner no longer has it. */
  whyStays(app: DeployedApp): string | undefined {
    const set = setOf(app, this.#deployments.head);
    if (set) return whySetLeaves(set, app);
    // Its finalizer gives a deleted set time to let its apps go. A parent deletes in the foreground, which does not wait for that.
    const removed = applicationOf(app.parent) ? undefined : setOf(app, this.#deployments.base);
    return removed && cascades(removed) ? whySetLeaves(removed, app) : this.#whyParentLeaves(app);
  }

  /** Why the Application is deleted although the head has one of its name: what owned it is gone, or has let it go. */
  whyReplaced({ base, head }: Pair): string | undefined {
    const owner = base && head && applicationOf(base) && ownerOf(base);
    if (!owner) return undefined;
    const parent = this.#parentOf(base);
    if (parent && !this.#isSynced(parent))
      return this.#whyParentLeaves(base) ? undefined : `the app ${parent.name} takes its Application along`;
    if (owner === ownerOf(head) && !changesNamespace(base, head)) {
      const losesSet = isGenerated(base) && parent && parent.head!.name !== head.parent?.name;
      const isPruned = losesSet && !neverPrunes(parent.head) && !this.#whyParentLeaves(base);
      return isPruned ? `the app ${parent.name} deletes its ApplicationSet` : undefined;
    }
    if (this.whyStays(base)) return undefined;
    if (!setOf(base, this.#deployments.head) && neverPrunes(parent?.head)) return undefined;
    return `the ${isGenerated(base) ? owner : `app ${owner}`} deletes its Application`;
  }

  /** Why the base's app deletes this object of its own, which the head gives to another app or to its successor. */
  whyDeletes(pair: Pair, object: KubeObject): string | undefined {
    const { name, base, head } = pair;
    const replaced = this.whyReplaced(pair);
    if (head && !replaced) {
      const application = applicationOf(head);
      const isKept =
        !application || neverPrunes(head) || optionInForce('Prune=false', object, syncOptionsIn(application));
      return isKept ? undefined : `the app ${name} prunes it if it syncs first`;
    }
    if (whyOutlives(object, this.applicationOf(base!)) || (!replaced && this.whyStays(base!))) return undefined;
    return `${replaced ?? `the app ${name} is removed`}, which has the resources finalizer`;
  }

  /** The ApplicationSet of the head's app, if that may not update its Applications. */
  frozenBy({ base, head }: Pair): KubeObject | undefined {
    const set = base && head && ownerOf(base) === ownerOf(head) ? setOf(head, this.#deployments.head) : undefined;
    return set && /^create-(only|delete)$/.test(applicationsSyncOf(set, head!.instance.settings)) ? set : undefined;
  }

  /** Why the parent does not delete an app's Application, or the ApplicationSet that made it. */
  #whyParentLeaves(app: DeployedApp): string | undefined {
    const parent = this.#parentOf(app);
    if (!parent) return undefined;
    const owned = setOf(app, this.#deployments.base) ?? applicationOf(app)!;
    const isLeft = this.#isSynced(parent)
      ? optionInForce('Prune=false', owned, syncOptionsIn(applicationOf(parent.head)!))
      : !this.whyDeletes(parent, owned);
    return isLeft ? `the app ${parent.name} leaves the ${owned.kind} ${owned.metadata.name} behind` : undefined;
  }

  #parentOf({ parent }: DeployedApp): Pair | undefined {
    return applicationOf(parent) && this.#byBase.get(parent);
  }

  /** The app goes on, and is not deleted. */
  #isSynced(pair: Pair): boolean {
    return applicationOf(pair.head) !== undefined && !this.whyReplaced(pair);
  }
}

/** An app whose Application is deleted, and made again for another cluster, is a removed app and a new one. */
export function withReplacedApart(pairs: readonly Pair[], deployments: Deployments): Pair[] {
  const removals = new Removals(pairs, deployments);
  return pairs.flatMap((pair) => (changesCluster(pair) && removals.whyReplaced(pair) ? apart(pair) : pair));
}

/** Undefined for a root, whose Application is made up. */
export function applicationOf(app: DeployedApp | undefined): KubeObject | undefined {
  return app?.isRoot ? undefined : app?.plan.application?.value;
}

export function isGenerated({ lineage }: DeployedApp): boolean {
  return lineage.at(-1)?.startsWith(SET) ?? false;
}

/** Its ApplicationSet or its parent. What is applied by hand has neither. */
function ownerOf(app: DeployedApp): string | undefined {
  return isGenerated(app) ? app.lineage.at(-1) : applicationOf(app.parent) && app.parent!.name;
}

/** Then it is another object. One that names none may lie in the other's. */
function changesNamespace(base: DeployedApp, head: DeployedApp): boolean {
  const [from, to] = [base, head].map((app) => applicationOf(app)?.metadata.namespace);
  return Boolean(from && to && from !== to);
}

/** The ApplicationSet that generates an app, as one side has it. */
function setOf(app: DeployedApp, { definitions }: Deployment): KubeObject | undefined {
  // An instance may have another name on that side.
  const candidates = definitions.get(app.instance.name) ?? [...definitions.values()].flat();
  return candidates.find(({ kind, metadata }) => `${kind} ${metadata.name}` === app.lineage.at(-1));
}

function whySetLeaves(set: KubeObject, { instance }: DeployedApp): string | undefined {
  const policy = applicationsSyncOf(set, instance.settings);
  return /^create-(only|update)$/.test(policy) ? `its ApplicationSet has applicationsSync: ${policy}` : undefined;
}

/** It syncs by itself and without pruning, so another app takes an object over before anyone prunes it. */
function neverPrunes(app: DeployedApp | undefined): boolean {
  const application = applicationOf(app);
  return application !== undefined && prunesAutomatically(application) === false;
}
