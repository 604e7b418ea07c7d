// Objects that pass from one app to another, or that two apps render. A renamed app is the case of all its objects.
import { withNote, type Change } from '../diff/change.ts';
import type { Deletions } from '../diff/options.ts';
import { placedAt } from '../evaluation/argocd/refusals.ts';
import type { Finding } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { about, refKey } from '../kube/reference.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { isCrd } from '../schema/crd.ts';
import { syncOptionsIn } from '../sync/deletion.ts';
import { firstOf } from '../util/group.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import { sourced } from '../yaml/sourced.ts';
import { changesCluster } from './application-change.ts';
import { keyOf, namespaceOf, ownObjects, type RenderedBy, type OtherApps } from './other-apps.ts';
import type { Pair } from './pairs.ts';
import { applicationOf, type Removals } from './removals.ts';

/** What one app's review takes from the others'. */
export interface Moves {
  /** The objects that are new to the app, as the base of another has them in the cluster. */
  existing: RenderedBy[];
  deletions: Deletions;
  findings: Finding[];
  /** Leaves out the deletions that another app shows as recreations. */
  shown(changes: readonly Change[]): Change[];
}

interface Context {
  otherApps: OtherApps;
  removals: Removals;
}

/** `cause` is why the app that had the object deletes it. */
type Move = RenderedBy & { cause: string | undefined };

export async function movesOf(
  pair: Pair,
  base: RenderedApp | undefined,
  head: RenderedApp | undefined,
  context: Context,
): Promise<Moves> {
  const { removals } = context;
  const [before, after] = [ownObjects(base ? objectsOf(base) : []), ownObjects(head ? objectsOf(head) : [])];
  const staying = (objects: Objects): Objects => (changesCluster(pair) ? new Map() : objects);
  const gained = applicationOf(pair.head) ? without(after, staying(before)) : new Map();
  const lost = applicationOf(pair.base) ? without(before, after) : new Map();
  const [arrivals, departures] = [await arrivalsOf(pair, gained, context), await departuresOf(pair, lost, context)];
  const sharers = await sharersOf(pair, without(gained, arrivals), staying(before), context);
  const startsToInsist = applicationOf(pair.base) && insists(pair.head) && !insists(pair.base);
  const oldSharers = startsToInsist ? await sharersOf(pair, without(after, gained), before, context) : [];

  const removed = !pair.head && applicationOf(pair.base) ? removals.applicationOf(pair.base!) : undefined;
  const stays = removed && removals.whyStays(pair.base!);
  const isReplaced = removals.whyReplaced(pair) !== undefined;
  const whyDeleted = (object: KubeObject): string | undefined =>
    arrivals.get(keyOf(object))?.cause ??
    (isReplaced && before.has(keyOf(object)) ? removals.whyDeletes(pair, object) : undefined);
  const deletions: Deletions = {
    removed,
    whySpared(live) {
      const move = departures.get(keyOf(live));
      if (move && !move.cause) return `it moves to the app ${move.pair.name}`;
      return stays && `its app is dropped, but ${stays}`;
    },
    whyDeletedFirst(live) {
      const namespace = after.get(namespaceKey(live.metadata.namespace));
      const ofNamespace = namespace && whyDeleted(namespace);
      return whyDeleted(live) ?? (ofNamespace && `its Namespace is deleted, since ${ofNamespace}`);
    },
  };
  const isHandedOver = (change: Change): boolean =>
    change.action === 'delete' &&
    departures.has(refKey(change)) &&
    [refKey(change), namespaceKey(change.namespace)].some((key) => departures.get(key)?.cause !== undefined);
  const wasThere = await Promise.all([...sharers].map(([key, { pair: other }]) => holdingOn(other, key, context)));
  return {
    existing: [...arrivals.values(), ...wasThere.flat()],
    deletions,
    findings: head
      ? sharedFindings(
          pair,
          head,
          new Map([...sharers, ...oldSharers]),
          new Set(wasThere.flat().map(({ object }) => keyOf(object))),
        )
      : [],
    shown: (changes) => changes.filter((it) => !isHandedOver(it)).map((it) => withTenants(it, pair, context)),
  };
}

/** The app's base with what it takes from others, whose old faults are no more new than its own. */
export function withArrivals(
  base: RenderedApp | undefined,
  head: RenderedApp,
  { existing }: Moves,
): RenderedApp | undefined {
  if (existing.length === 0) return base;
  const { origins: _origins, ...earlier } = base ?? { ...head, manifests: [], findings: [] };
  const arrived = existing.map(({ object }) => sourced(object, head.manifests[0]!));
  return { ...earlier, manifests: [...earlier.manifests, ...arrived] };
}

type Objects = ReadonlyMap<string, KubeObject>;

function namespaceKey(name: string | null | undefined): string {
  return keyOf({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: name ?? '' } });
}

function without(objects: Objects, others: ReadonlyMap<string, unknown>): Objects {
  return new Map([...objects].filter(([key]) => !others.has(key)));
}

/** By key, the app that gives each of the gained objects up. */
async function arrivalsOf(pair: Pair, gained: Objects, { otherApps, removals }: Context): Promise<Map<string, Move>> {
  const arrivals = new Map<string, Move>();
  if (gained.size === 0) return arrivals;
  const held = await otherApps.changedAround(pair, pair.head!, 'base');
  for (const key of gained.keys()) {
    for (const from of held.get(key) ?? []) {
      const isGivenUp = from.pair !== pair && (await otherApps.objectsOf(from.pair, 'head'))?.has(key) === false;
      if (isGivenUp) arrivals.set(key, { ...from, cause: causeOf(from.pair, from.object, removals) });
    }
  }
  return arrivals;
}

/** By key, the app that takes each of the lost objects. One that rests on a guess cannot answer for a deletion. */
async function departuresOf(pair: Pair, lost: Objects, { otherApps, removals }: Context): Promise<Map<string, Move>> {
  const departures = new Map<string, Move>();
  if (lost.size === 0) return departures;
  const held = await otherApps.changedAround(pair, pair.base!, 'head');
  for (const [key, object] of lost) {
    for (const to of held.get(key) ?? []) {
      if (to.pair === pair || (to.pair.head!.guess && !pair.base!.guess)) continue;
      const isTaken = (await otherApps.objectsOf(to.pair, 'base'))?.has(key) === false;
      if (isTaken) departures.set(key, { ...to, cause: causeOf(pair, object, removals) });
    }
  }
  return departures;
}

/** Argo CD does not mark a CRD, so no app deletes one. */
function causeOf(pair: Pair, object: KubeObject, removals: Removals): string | undefined {
  return isCrd(object) ? undefined : removals.whyDeletes(pair, object);
}

/** By key, another app that renders each of these objects too. */
async function sharersOf(
  pair: Pair,
  objects: Objects,
  before: Objects,
  { otherApps }: Context,
): Promise<Map<string, RenderedBy>> {
  const sharers = new Map<string, RenderedBy>();
  const gained = without(objects, before);
  for (const [key, object] of objects) {
    for (const holder of await otherApps.holdersOf(pair, object)) {
      const theirs = await otherApps.objectsOf(holder.pair, 'head');
      const mayBeElsewhere = !pair.head!.instance.isDeclared && isCopy(before, theirs!, gained);
      if (!holder.pair.head!.guess && !mayBeElsewhere) sharers.set(key, holder);
    }
  }
  return sharers;
}

/** Two apps that already have most of their objects in common are likely one app, for two Argo CDs. */
function isCopy(before: Objects, theirs: Objects, gained: Objects): boolean {
  const common = [...before.keys()].filter((key) => theirs.has(key));
  return common.length > Math.max(before.size, without(theirs, gained).size) / 2;
}

function insists(app: DeployedApp | undefined): boolean {
  const application = applicationOf(app);
  return application !== undefined && syncOptionsIn(application).includes('FailOnSharedResource=true');
}

async function holdingOn(pair: Pair, key: string, { otherApps }: Context): Promise<RenderedBy[]> {
  const object = (await otherApps.objectsOf(pair, pair.base?.plan === pair.head!.plan ? 'head' : 'base'))?.get(key);
  return object ? [{ pair, object }] : [];
}

/** The gate refuses what `existing` objects make fail in this app's own sync. */
function sharedFindings(
  pair: Pair,
  head: RenderedApp,
  sharers: Map<string, RenderedBy>,
  existing: Set<string>,
): Finding[] {
  return head.manifests.flatMap((manifest) => {
    const key = keyOf(manifest.value);
    const other = sharers.get(key)?.pair;
    if (!other || isCrd(manifest.value) || (insists(pair.head) && existing.has(key))) return [];
    const failing = [pair, other].find((it) => insists(it.head));
    const outcome = failing
      ? `FailOnSharedResource=true fails the sync of ${failing.name}`
      : 'each sync takes it from the other';
    const finding = placedAt(manifest, {
      rule: 'shared-object',
      severity: failing ? 'error' : 'warning',
      path: ['metadata', 'name'],
      message: `the app ${other.name} renders it too, so ${outcome}`,
      hint: 'render it in one app only',
    });
    return { ...finding, ...about(manifest.value) };
  });
}

/** A deleted Namespace takes other apps' objects along, and their reviews do not show that. */
function withTenants(change: Change, pair: Pair, { otherApps }: Context): Change {
  if (change.action !== 'delete' || groupKindOf(change) !== 'Namespace' || !applicationOf(pair.base)) return change;
  const tenants = otherApps
    .around(pair.base!, 'head')
    .filter((it) => it !== pair && namespaceOf(it.head!) === change.name);
  const names = firstOf(tenants, 5, ({ name }) => name).join(', ');
  return names ? withNote(change, `these apps deploy to it, and lose their objects too: ${names}`) : change;
}
