import { InputError } from '../findings/finding.ts';
import { cascades, optionInForce, prunesAutomatically, syncOptionsIn } from '../sync/deletion.ts';
import { valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import { writeJson } from '../yaml/json-text.ts';
import { withCopies } from '../repository/copies.ts';
import { failedPlan, type RenderError, type DeployedApp, type Instance } from '../repository/deployed-app.ts';
import { newlyLeftOut } from './partial-render.ts';

/** One app on both sides of the change. */
export interface Pair {
  name: string;
  base: DeployedApp | undefined;
  head: DeployedApp | undefined;
}

export function pairUp(base: readonly DeployedApp[], head: readonly DeployedApp[]): Pair[] {
  // An app keeps to its instance, unless that is on one side only: it may have been renamed, or declared at last.
  const [old, now] = [base, head].map((apps) => new Set(apps.map(({ instance }) => instance.name)));
  const groupOf = ({ instance: { name } }: DeployedApp): string | undefined =>
    old!.has(name) && now!.has(name) ? name : undefined;
  const [before, after] = [groupBy(base, groupOf), groupBy(head, groupOf)];
  const pairs = [...new Set([...after.keys(), ...before.keys()])].flatMap((group) =>
    pairGroup(before.get(group) ?? [], after.get(group) ?? []),
  );
  return withDistinctNames(pairs).sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
}

/** The newest side of a pair. */
export function latest({ base, head }: Pair): DeployedApp {
  return (head ?? base)!;
}

/** As a removed app and a new one. */
export function apart(pair: Pair): Pair[] {
  return [
    { ...pair, head: undefined },
    { ...pair, base: undefined },
  ];
}

/** A pair's name where nothing else shows its instance. */
export function labelOf(pair: Pair): string {
  const { isDeclared, name } = latest(pair).instance;
  return isDeclared ? `${pair.name} (${name})` : pair.name;
}

function pairGroup(base: readonly DeployedApp[], head: readonly DeployedApp[]): Pair[] {
  const [before, after] = [groupBy(base, ({ name }) => name), groupBy(head, ({ name }) => name)];
  const pairs = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [old, now] = toldApart(before.get(name) ?? [], after.get(name) ?? []).map(applied) as [
      DeployedApp[],
      DeployedApp[],
    ];
    return old.length > 1 || now.length > 1 ? pairDuplicates(name, old, now) : [{ name, base: old[0], head: now[0] }];
  });
  const [brokenBefore, brokenAfter] = [errorFinder(base), errorFinder(head)];
  // An app whose parent is broken on one side is unknown there, so it is neither removed nor added.
  return withRenamed(pairs).flatMap((pair) => {
    if (pair.head?.isRoot && pair.base && prunesItself(pair.base)) return apart(pair);
    if (!pair.head) return brokenAfter(pair.base!) || mayBeLeftOut(pair.base!, head) ? [] : pair;
    const fault = pair.base ? undefined : brokenBefore(pair.head);
    return fault ? { ...pair, base: { ...pair.head, plan: failedPlan(fault), rendered: undefined } } : pair;
  });
}

/** Identical Applications are one app while they stay so. Once one of them comes, goes or changes alone, each is its own. */
function toldApart(...sides: (readonly DeployedApp[])[]): (readonly DeployedApp[])[] {
  // A lone group may move as a whole.
  const groupsOf = (apps: readonly DeployedApp[]): string[] =>
    apps.map(withCopies).map((group) => (apps.length > 1 ? group.map(definedAt).sort().join() : String(group.length)));
  const [before, after] = sides.map((apps) => groupsOf(apps).sort());
  const isAlike = isEqual(before, after) || sides.some((apps) => apps.length === 0);
  return isAlike ? sides : sides.map((apps) => apps.flatMap(withCopies));
}

/** Of the copies of an Application in one parent's render, a sync applies only the last. A root's files may go to several clusters. */
function applied(namesakes: readonly DeployedApp[]): DeployedApp[] {
  const placeOf = (app: DeployedApp): string => `${definedAt(app)}\n${app.plan.application?.value.metadata.namespace}`;
  return namesakes.filter(
    (app, at) =>
      !app.parent ||
      app.parent.isRoot ||
      !namesakes.slice(at + 1).some((it) => it.parent === app.parent && placeOf(it) === placeOf(app)),
  );
}

/** Apps that share a name are labelled with their inferred instance, or else with where they are defined. */
function withDistinctNames(pairs: readonly Pair[]): Pair[] {
  const instanceOf = (pair: Pair): Instance => latest(pair).instance;
  const labelled = (all: readonly Pair[], labelOf: (pair: Pair, index: number) => string | undefined): Pair[] =>
    [
      ...groupBy(all, (pair) => `${pair.name}\n${instanceOf(pair).isDeclared && instanceOf(pair).name}`).values(),
    ].flatMap((group) =>
      group.map((pair, index) => {
        const label = group.length > 1 ? labelOf(pair, index) : undefined;
        if (label === undefined) return pair;
        return {
          ...pair,
          name: pair.name.endsWith(')') ? `${pair.name.slice(0, -1)}, ${label})` : `${pair.name} (${label})`,
        };
      }),
    );
  const byInstance = labelled(pairs, (pair) => (instanceOf(pair).isDeclared ? undefined : instanceOf(pair).name));
  const byPlace = labelled(byInstance, (pair) => definedAt(latest(pair)));
  return labelled(byPlace, (_, index) => String(index + 1));
}

/** Finds the error, on one side, of any parent of a target from the other side. */
function errorFinder(side: readonly DeployedApp[]): (target: DeployedApp) => RenderError | undefined {
  const faults = new Map(
    side.filter(({ plan }) => plan.error).map(({ placeholderFor, name, plan }) => [placeholderFor ?? name, plan.error]),
  );
  return ({ lineage, definedIn }) => [definedIn, ...lineage].map((step) => faults.get(step)).find(Boolean);
}

/** Its parent no longer renders, or now lacks a part that may define it. The parent's report says so. */
function mayBeLeftOut({ parent }: DeployedApp, head: readonly DeployedApp[]): boolean {
  if (!parent) return false;
  const [before, after] = [parent, head.find(({ name }) => name === parent.name)].map((it) => it?.rendered);
  if (!after) return mayBeLeftOut(parent, head);
  if (after instanceof InputError) return true;
  return !(before instanceof Error || after instanceof Error) && newlyLeftOut(before, after) !== undefined;
}

const definedAt = ({ lineage }: DeployedApp): string => lineage.join(' > ');
const sourcePath = ({ path }: DeployedApp): string => path;
const destination = ({ plan }: DeployedApp): string =>
  writeJson(valueAt(plan.application?.value, ['spec', 'destination']) ?? null);

/** The keys by which apps that share a name are paired, the most specific first. */
const MATCHING_KEYS = [
  [definedAt, destination, sourcePath],
  [definedAt, destination],
  [destination, sourcePath],
  [definedAt],
];

/** Apps may share a name, as a folder for each cluster makes them. */
function pairDuplicates(name: string, base: readonly DeployedApp[], head: readonly DeployedApp[]): Pair[] {
  const left = new Set(base);
  const partners = new Map<DeployedApp, DeployedApp>();
  for (const traits of MATCHING_KEYS) {
    const keyOf = (target: DeployedApp): string => traits.map((trait) => trait(target)).join('\n');
    const candidates = groupBy(left, keyOf);
    for (const target of head.filter((it) => !partners.has(it))) {
      const partner = candidates.get(keyOf(target))?.shift();
      if (!partner) continue;
      partners.set(target, partner);
      left.delete(partner);
    }
  }
  return [
    ...head.map((it) => ({ name, base: partners.get(it), head: it })),
    ...[...left].map((it) => ({ name, base: it, head: undefined })),
  ];
}

/** A keelson app or a root that gains or loses its Application, or breaks, may change its name and is still the same app. */
function withRenamed(pairs: readonly Pair[]): Pair[] {
  const place = ({ path, environment }: DeployedApp): string => `${path}\n${environment}`;
  const lacksApplication = ({ plan, isRoot = false }: DeployedApp): boolean => isRoot || !plan.application;
  const gone = groupBy(
    pairs.filter(({ head }) => !head),
    ({ base }) => place(base!),
  );
  const taken = new Set<Pair>();
  const joined = pairs.map((pair) => {
    const old = pair.base
      ? undefined
      : gone
          .get(place(pair.head!))
          ?.find((it) => !taken.has(it) && (lacksApplication(it.base!) || lacksApplication(pair.head!)));
    if (old) taken.add(old);
    return old ? { ...pair, base: old.base } : pair;
  });
  return joined.filter((pair) => !taken.has(pair));
}

/** An Application that lies in its own source is pruned once it leaves that, which leaves all that it deploys to its finalizer. */
function prunesItself({ isRoot, plan, definedIn }: DeployedApp): boolean {
  const application = isRoot ? undefined : plan.application?.value;
  if (!application || !cascades(application) || !plan.dependencies?.paths.has(definedIn)) return false;
  return (
    prunesAutomatically(application) !== false && !optionInForce('Prune=false', application, syncOptionsIn(application))
  );
}

/** Whether `--env` keeps an app. One without environments is in all. */
export function isIn(env: string | undefined): (app: DeployedApp) => boolean {
  return ({ environment }) => env === undefined || (environment ?? env) === env;
}
