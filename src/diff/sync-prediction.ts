import type { Skipped } from '../findings/finding.ts';
import { byIdentity, clusterScoped, counterpartIn, identityOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { isSkipped, outlivesSync, runsInSync } from '../sync/hooks.ts';
import { COMPARE_OPTIONS, isHook, listIn } from '../sync/options.ts';
import { isTracked, pruneMatcher } from '../sync/tracking.ts';
import { groupBy } from '../util/group.ts';
import type { WriteErrors } from '../validate/update.ts';
import { withNote, withRisks, type Change, type RiskDetail } from './change.ts';
import { classifyWrite } from './classify.ts';
import { impliedNamespace } from './namespace.ts';
import type { DiffOptions } from './options.ts';
import { deletedNamespaces, pruned } from './prune.ts';
import { isPrunedBefore, nodePortsOf, rejectIfPortTaken } from './reject/node-ports.ts';
import { rejectIfMissing, stillMissing } from './reject/prerequisites.ts';
import { adoptions } from './risks/adopt.ts';
import { uncertaintiesOfDeletion, dataLossOnDeletion } from './risks/deletion.ts';
import { newPrivileges } from './risks/privilege.ts';
import { asRecreation, predictWrite, type Write } from './write.ts';

/** What one Application's sync does with each desired object, and what it prunes. */
export class SyncPrediction {
  readonly #options: DiffOptions;
  readonly #live: Map<string, KubeObject>;
  readonly #desired: ReadonlySet<KubeObject>;
  /** The desired objects by their identity in the cluster. */
  readonly #copies: Map<string, KubeObject[]>;
  readonly #namespace: KubeObject | undefined;
  #isDue: boolean | undefined;

  constructor(desired: readonly KubeObject[], live: readonly KubeObject[], options: DiffOptions) {
    this.#options = { ...options, missing: options.missing && stillMissing(options.missing, desired) };
    this.#live = byIdentity(live);
    this.#desired = new Set(desired.filter((object) => !this.#turnsIntoIdleHook(object)));
    this.#namespace = options.deletions?.removed ? undefined : impliedNamespace(options.policy, desired);
    this.#copies = groupBy(desired, (object) => this.#identityOf(object));
  }

  /** Undefined for an object that is not among the desired ones, or that a later copy overrides. */
  predict(object: KubeObject): Write | undefined {
    const write = this.#fullWrite(object);
    if (!write || this.#isSent(write)) return write;
    return { ...write, verb: isHook(object) ? 'hook' : 'resync', unsent: write };
  }

  /** What the sync does to the destination's namespace, where the Application creates or manages it. */
  namespace(): { changes: Change[]; skipped: Skipped[]; write?: Write } {
    const write = this.#namespaceWrite();
    if (write)
      return { changes: [classifyWrite(write, { result: [], handover: [] }, this.#options)], skipped: [], write };
    const isUnread = this.#namespace && this.#options.policy!.namespaceMetadata;
    const reason = 'its live state was not read, so its managed metadata was not compared';
    return { changes: [], skipped: isUnread ? [{ ...about(this.#namespace), reason }] : [] };
  }

  /** The write if the object did not exist. */
  predictCreate(object: KubeObject): Write {
    return predictWrite(object, undefined, this.#options);
  }

  classify(write: Write, errors: WriteErrors): Change {
    const { rendered, live } = write;
    const { tracking, deletions } = this.#options;
    const classified = rejectIfMissing(classifyWrite(write, errors, this.#options), rendered, this.#options);
    const change = withRisks(this.#withPortsChecked(classified, write), [
      ...(live && tracking && !deletions?.whyDeletedFirst?.(live) ? adoptions(rendered, live, tracking) : []),
      ...this.#newPrivileges(write),
    ]);
    const { length } = this.#copiesOf(rendered);
    return length > 1 ? withNote(change, `it is defined ${length} times, and a sync applies only the last`) : change;
  }

  /**
   * The live objects that the Application tracks and that are no longer desired.
   * `governed` are those whose own sync options decide: no other app takes them, and their Application and Namespace stay.
   */
  prune(): { changes: Change[]; governed: KubeObject[]; skipped: Skipped[] } {
    const { deletions } = this.#options;
    const leftOver = this.#leftOver();
    leftOver.sort((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
    const changes = leftOver.map((object) => this.#withDelay(pruned(object, this.#options)));
    const deleted = leftOver.filter((_, index) => changes[index]!.action === 'delete');
    const skipped = deleted.flatMap((object) =>
      uncertaintiesOfDeletion(object).map((reason) => ({ ...about(object), reason })),
    );
    const gone = deletedNamespaces(changes);
    const governed = leftOver.filter(
      (it) => !gone.has(it.metadata.namespace!) && !deletions?.whySpared?.(it) && !deletions?.whyDeletedFirst?.(it),
    );
    return { changes, governed, skipped };
  }

  /** Only an object with IgnoreExtraneous can be left over in an app that needs no sync. */
  #withDelay(change: Change): Change {
    const { policy, deletions } = this.#options;
    if (change.action !== 'delete' || !policy?.isAutomated || deletions?.removed) return change;
    if ((this.#isDue ??= this.#needsSync())) return change;
    return withNote(change, 'with IgnoreExtraneous it starts no automatic sync, so it stays until another change does');
  }

  #leftOver(): KubeObject[] {
    const { tracking, deletions } = this.#options;
    if (!tracking) return [];
    const live = [...this.#live.values()];
    const wanted = new Set([...this.#desired].map((object) => this.#findLive(object)));
    if (this.#namespace && this.#options.policy!.namespaceMetadata) wanted.add(this.#findLive(this.#namespace));
    const isPrunable = pruneMatcher(tracking, live, deletions?.removed !== undefined);
    return live.filter((object) => !wanted.has(object) && isPrunable(object));
  }

  /** Only the app's own Services are known to keep a port: another app may give one up in the same change. */
  #withPortsChecked(change: Change, { rendered, live }: Write): Change {
    const asked = nodePortsOf(rendered).filter((port) => !live || !nodePortsOf(live).includes(port));
    if (asked.length === 0 || !['create', 'update'].includes(change.action)) return change;
    const others = [...this.#desired].filter(
      (it) => nodePortsOf(it).length > 0 && !isHook(it) && it !== rendered && it === this.#copiesOf(it).at(-1),
    );
    const lingering = this.#leftOver().filter((it) => !isPrunedBefore(it, rendered, this.#options));
    return rejectIfPortTaken(change, asked, [...others, ...lingering]);
  }

  /** A hook is often deleted once it has run, so live state cannot tell whether it is new. */
  #newPrivileges({ verb, desired, update, difference }: Write): RiskDetail[] {
    if (verb === 'hook' || verb === 'resync' || difference === 'none') return [];
    return newPrivileges(update?.before, update?.after ?? desired, (object) => this.#findLive(object));
  }

  /** What a sync of every object sends for this one. */
  #fullWrite(object: KubeObject): Write | undefined {
    if (!this.#desired.has(object) || object !== this.#copiesOf(object).at(-1)) return undefined;
    const write = predictWrite(object, this.#findLive(object), this.#options);
    const cause = write.live && this.#options.deletions?.whyDeletedFirst?.(write.live);
    return cause ? { ...asRecreation(write, cause, this.#options), difference: 'seen' } : write;
  }

  #namespaceWrite(): Write | undefined {
    if (!this.#namespace) return undefined;
    const { missing, policy } = this.#options;
    const live = this.#findLive(this.#namespace);
    const isWritten = live ? policy!.namespaceMetadata : missing?.namespaces.has(policy!.namespace!);
    return isWritten ? predictWrite(this.#namespace, live, { ...this.#options, tracking: undefined }) : undefined;
  }

  /** An object in which Argo CD sees no difference is written only along with others. */
  #isSent({ verb, difference, isModified, desired, live }: Write): boolean {
    if (difference === 'seen' || verb === 'resync' || verb === 'hook') return true;
    const { policy } = this.#options;
    if (policy?.options.includes('ApplyOutOfSyncOnly=true') && !isHook(desired) && !isModified) return false;
    if ((this.#isDue ??= this.#needsSync())) return true;
    // Someone may start a sync all the same, and must know beforehand if that loses data.
    const deletes = live && (verb === 'recreate' || (isHook(desired) && !outlivesSync(desired)));
    if (!deletes || dataLossOnDeletion(live, 'deleted').length === 0) return false;
    return !policy?.isAutomated;
  }

  /** Argo CD starts a sync for what it sees. A person also starts one for a change that it does not. */
  #needsSync(): boolean {
    const { policy, tracking } = this.#options;
    const counts = (write: Write | undefined): boolean =>
      write?.difference === 'seen' || (write?.difference === 'unseen' && !policy?.isAutomated);
    // Live state that was written by hand has no uid, and its lack of Argo CD's marks says nothing.
    const isAdopted = ({ rendered, live }: Write): boolean =>
      Boolean(policy && tracking && live?.metadata.uid && adoptions(rendered, live, tracking).length > 0);
    for (const object of this.#desired) {
      const write = this.#fullWrite(object);
      if (write && (counts(write) || isAdopted(write))) return true;
    }
    // What is left over makes the app OutOfSync whether or not it may be pruned.
    return (
      counts(this.#namespaceWrite()) ||
      this.#leftOver().some((it) => !listIn(it, COMPARE_OPTIONS).includes('IgnoreExtraneous'))
    );
  }

  /** Argo CD leaves such a hook out of the sync, so what was an ordinary object is left over. */
  #turnsIntoIdleHook(object: KubeObject): boolean {
    if (!isHook(object) || runsInSync(object) || isSkipped(object)) return false;
    const [live, { tracking }] = [this.#findLive(object), this.#options];
    return live !== undefined && !isHook(live) && tracking !== undefined && isTracked(live, tracking);
  }

  #copiesOf(object: KubeObject): KubeObject[] {
    return object.metadata.name ? this.#copies.get(this.#identityOf(object))! : [object];
  }

  #isNamespaced({ apiVersion, kind }: KubeObject): boolean | undefined {
    return this.#options.catalog.find(apiVersion, kind)?.namespaced;
  }

  #identityOf(object: KubeObject): string {
    return identityOf(this.#isNamespaced(object) === false ? clusterScoped(object) : object);
  }

  #findLive(object: KubeObject): KubeObject | undefined {
    return this.#isNamespaced(object) ? this.#live.get(identityOf(object)) : counterpartIn(this.#live, object);
  }
}
