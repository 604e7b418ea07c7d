import { groupBy } from '../manifest/group.ts';
import type { Target } from './target.ts';

/** One app on both sides of the change. */
export interface Pair {
  name: string;
  base: Target | undefined;
  head: Target | undefined;
}

/** An app that an Application names goes by that name. */
export function withoutNamed(apps: readonly Target[], applications: readonly Target[]): Target[] {
  const named = groupBy(
    applications.flatMap(({ plan }) => plan.apps ?? []),
    ({ folder }) => folder,
  );
  // An app file too broken to list its environments is reported through its Applications.
  const isNamed = ({ path, environment, plan }: Target): boolean =>
    named.get(path)?.some((it) => it.environment === environment || (plan.fault && environment === undefined)) ?? false;
  return [...applications, ...apps.filter((app) => !isNamed(app))];
}

/** Pairs by name, and where several apps share one, as a folder for each cluster makes them, by where they are defined. */
export function pairUp(base: readonly Target[], head: readonly Target[]): Pair[] {
  const sides = [base, head].map((targets) => groupBy(targets, ({ name }) => name));
  const label = (target: Target): string =>
    sides.some((side) => (side.get(target.name)?.length ?? 0) > 1)
      ? `${target.name} (${target.lineage.join(' > ')})`
      : target.name;
  const [before, after] = [base, head].map((targets) => new Map(targets.map((target) => [label(target), target]))) as [
    Map<string, Target>,
    Map<string, Target>,
  ];
  const pairs = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((name) => ({ name, base: before.get(name), head: after.get(name) }));
  return withRenamed(pairs);
}

/** A keelson app that gains or loses its Application, or breaks, may change its name and is still the same app. */
function withRenamed(pairs: readonly Pair[]): Pair[] {
  const place = ({ path, environment }: Target): string => `${path}\n${environment}`;
  const isLoose = ({ plan }: Target): boolean => !plan.application;
  const gone = groupBy(
    pairs.filter(({ head }) => !head),
    ({ base }) => place(base!),
  );
  const taken = new Set<Pair>();
  const joined = pairs.map((pair) => {
    const old = pair.base
      ? undefined
      : gone.get(place(pair.head!))?.find((it) => !taken.has(it) && (isLoose(it.base!) || isLoose(pair.head!)));
    if (old) taken.add(old);
    return old ? { ...pair, base: old.base } : pair;
  });
  return joined.filter((pair) => !taken.has(pair));
}
