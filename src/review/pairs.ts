import { valueAt } from '../util/field-path.ts';
import { groupBy } from '../util/group.ts';
import { writeJson } from '../yaml/json-text.ts';
import { failedPlan, type RenderError, type DeployedApp } from '../repository/deployed-app.ts';

/** One app on both sides of the change. */
export interface Pair {
  name: string;
  base: DeployedApp | undefined;
  head: DeployedApp | undefined;
}

export function pairUp(base: readonly DeployedApp[], head: readonly DeployedApp[]): Pair[] {
  const [before, after] = [groupBy(base, ({ name }) => name), groupBy(head, ({ name }) => name)];
  const pairs = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    const [old = [], now = []] = [before.get(name), after.get(name)];
    return old.length > 1 || now.length > 1 ? pairDuplicates(name, old, now) : [{ name, base: old[0], head: now[0] }];
  });
  const [brokenBefore, brokenAfter] = [errorFinder(base), errorFinder(head)];
  // An app whose parent is broken on one side is unknown there, so it is neither removed nor added.
  return withRenamed(pairs).flatMap((pair) => {
    if (!pair.head) return brokenAfter(pair.base!) ? [] : pair;
    const fault = pair.base ? undefined : brokenBefore(pair.head);
    return fault ? { ...pair, base: { ...pair.head, plan: failedPlan(fault) } } : pair;
  });
}

/** Finds the error, on one side, of any parent of a target from the other side. */
function errorFinder(side: readonly DeployedApp[]): (target: DeployedApp) => RenderError | undefined {
  const faults = new Map(
    side.filter(({ plan }) => plan.error).map(({ hides, name, plan }) => [hides ?? name, plan.error]),
  );
  return ({ lineage }) => lineage.map((step) => faults.get(step)).find(Boolean);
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

/** Apps that share a name, as a folder for each cluster makes them, are labelled with where they are defined. */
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
  const pairs = [
    ...head.map((it) => ({ base: partners.get(it), head: it })),
    ...[...left].map((it) => ({ base: it, head: undefined })),
  ];
  return [...groupBy(pairs, (pair) => definedAt(pair.head ?? pair.base))].flatMap(([place, group]) =>
    group.map((pair, index) => ({ ...pair, name: `${name} (${place}${group.length > 1 ? `, ${index + 1}` : ''})` })),
  );
}

/** A keelson app that gains or loses its Application, or breaks, may change its name and is still the same app. */
function withRenamed(pairs: readonly Pair[]): Pair[] {
  const place = ({ path, environment }: DeployedApp): string => `${path}\n${environment}`;
  const lacksApplication = ({ plan }: DeployedApp): boolean => !plan.application;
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
