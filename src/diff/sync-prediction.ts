import type { Skipped } from '../findings/finding.ts';
import { byIdentity, clusterScoped, counterpartIn, identityOf, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { hasSyncOption } from '../sync/options.ts';
import { pruneMatcher, type Tracking } from '../sync/tracking.ts';
import { groupBy } from '../util/group.ts';
import type { WriteErrors } from '../validate/update.ts';
import { changeOf, withNote, withRisks, type Change, type RiskDetail } from './change.ts';
import { classifyWrite } from './classify.ts';
import { contentOfLive } from './content.ts';
import type { DiffOptions } from './options.ts';
import { rejectIfMissing, stillMissing } from './reject/prerequisites.ts';
import { adoptions } from './risks/adopt.ts';
import { uncertaintiesOfDeletion, dataLossOnDeletion } from './risks/deletion.ts';
import { newPrivileges } from './risks/privilege.ts';
import { predictWrite, type Write } from './write.ts';

/** What one Application's sync does with each desired object, and what it prunes. */
export class SyncPrediction {
  readonly #options: DiffOptions;
  readonly #live: Map<string, KubeObject>;
  readonly #desired: ReadonlySet<KubeObject>;
  /** The desired objects by their identity in the cluster. */
  readonly #copies: Map<string, KubeObject[]>;

  constructor(desired: readonly KubeObject[], live: readonly KubeObject[], options: DiffOptions) {
    this.#options = { ...options, missing: options.missing && stillMissing(options.missing, desired) };
    this.#live = byIdentity(live);
    this.#desired = new Set(desired);
    this.#copies = groupBy(desired, (object) => this.#identityOf(object));
  }

  /** Undefined for an object that is not among the desired ones, or that a later copy overrides. */
  predict(object: KubeObject): Write | undefined {
    if (!this.#desired.has(object) || object !== this.#copiesOf(object).at(-1)) return undefined;
    return predictWrite(object, this.#findLive(object), this.#options);
  }

  /** The write if the object did not exist. */
  predictCreate(object: KubeObject): Write {
    return predictWrite(object, undefined, this.#options);
  }

  classify(write: Write, errors: WriteErrors): Change {
    const { rendered, live } = write;
    const { tracking } = this.#options;
    const classified = rejectIfMissing(classifyWrite(write, errors, this.#options), rendered, this.#options);
    const change = withRisks(classified, [
      ...(live && tracking ? adoptions(rendered, live, tracking) : []),
      ...this.#newPrivileges(write),
    ]);
    const { length } = this.#copiesOf(rendered);
    return length > 1 ? withNote(change, `it is defined ${length} times, and a sync applies only the last`) : change;
  }

  /** The live objects that the Application tracks and that are no longer desired. */
  prune(): { changes: Change[]; skipped: Skipped[] } {
    const { tracking } = this.#options;
    if (!tracking) return { changes: [], skipped: [] };
    const live = [...this.#live.values()];
    const wanted = new Set([...this.#desired].map((object) => this.#findLive(object)));
    const isTracked = pruneMatcher(tracking, live);
    const leftOver = live.filter((object) => !wanted.has(object) && isTracked(object));
    leftOver.sort((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1));
    const changes = leftOver.map((object) => pruned(object, tracking));
    const deleted = leftOver.filter((_, index) => changes[index]!.action === 'delete');
    const skipped = deleted.flatMap((object) =>
      uncertaintiesOfDeletion(object).map((reason) => ({ ...about(object), reason })),
    );
    return { changes, skipped };
  }

  /** A hook is often deleted once it has run, so live state cannot tell whether it is new. */
  #newPrivileges({ verb, desired, update }: Write): RiskDetail[] {
    if (verb === 'hook' || verb === 'resync') return [];
    return newPrivileges(update?.before, update?.after ?? desired, (object) => this.#findLive(object));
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

/** The sync options that count are those of the live object, since the manifest is gone. */
function pruned(live: KubeObject, { method, isGuessed }: Tracking): Change {
  if (hasSyncOption(live, 'Prune=false'))
    return changeOf(live, 'kept', { reason: 'no longer rendered, but it has Prune=false' });
  let change = withRisks(
    changeOf(live, 'delete', { content: contentOfLive(live) }),
    dataLossOnDeletion(live, 'deleted'),
  );
  if (hasSyncOption(live, 'Prune=confirm'))
    change = withNote(change, 'it has Prune=confirm, so the sync waits for someone to confirm');
  if (method === 'label' && isGuessed)
    change = withNote(
      change,
      'only a label ties it to the app; if Argo CD tracks by annotation, say --tracking annotation',
    );
  return change;
}
