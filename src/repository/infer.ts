// Without declared instances, the roots are the candidates that nothing else leads to.
import { posix } from 'node:path';
import { SourceText } from '../files/source-text.ts';
import { InputError } from '../findings/finding.ts';
import { groupBy } from '../util/group.ts';
import type { JsonObject } from '../util/json.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { sourced } from '../yaml/sourced.ts';
import type { AppTree, Root } from './app-tree.ts';
import type { Candidate } from './candidates.ts';
import type { DeployedApp } from './deployed-app.ts';
import { withoutApplication, type KeelsonApp } from './keelson-apps.ts';
import type { Revision } from './revision.ts';

export interface InferredRoot extends Candidate {
  /** What had to be guessed, beyond the fact that someone applies it. */
  guess: string | undefined;
}

/** The instances that are being filled. `of` makes one when it is first asked for. */
export interface InstanceTrees {
  of(instance: string | undefined): AppTree;
  all(): AppTree[];
}

/**
 * Adds candidates in rounds. One that another seems to point at waits for a later round,
 * and is dropped if an Application has turned out to deploy it by then.
 */
export async function inferRoots(
  candidates: readonly Candidate[],
  keelsonApps: readonly KeelsonApp[],
  instances: InstanceTrees,
  revision: Revision,
): Promise<InferredRoot[]> {
  const roots: InferredRoot[] = [];
  const addAll = async (some: readonly Candidate[]): Promise<void> => {
    for (let pending = notDeployed(some, instances); pending.length > 0;) {
      const hasEntry = hasEntryPoint(instances);
      const round = outermost(pending);
      const added = round.map((candidate) => ({ ...candidate, guess: guessFor(candidate, hasEntry) }));
      roots.push(...added);
      await Promise.all(
        [...groupBy(added, ({ instance }) => instance)].map(([instance, own]) =>
          instances.of(instance).addRoots(own.map((it) => rootOf(it, revision))),
        ),
      );
      pending = notDeployed(
        pending.filter((it) => !round.includes(it)),
        instances,
      );
    }
  };

  // A keelson app may render Applications too, from files that would otherwise be candidates.
  const isInApp = ({ file }: Candidate): boolean => keelsonApps.some(({ plan }) => plan.dependencies?.paths.has(file));
  await addAll(candidates.filter((it) => !isInApp(it)));
  const tree = instances.of(undefined);
  const unnamed = withoutApplication(
    keelsonApps,
    instances.all().flatMap(({ apps }) => apps),
  );
  await tree.add(unnamed.map((app) => ({ ...app, instance: tree.instance })));
  await addAll(candidates.filter(isInApp));
  return roots;
}

/**
 * A chart with guessed values may name another chart with values that make no sense, such as `values-.yaml`.
 * If that other chart is a root with values files of its own, those are the better guess.
 */
export function withoutWorseGuesses(apps: readonly DeployedApp[], roots: readonly InferredRoot[]): DeployedApp[] {
  const charts = new Set(roots.filter(({ valuesFile }) => valuesFile).map(({ path }) => path));
  const isWorse = (app: DeployedApp | undefined): boolean =>
    app?.parent?.guess !== undefined && app.rendered instanceof InputError && charts.has(app.path);
  return apps.filter((app) => !isWorse(app) && !isWorse(app.parent));
}

export function sourceOf({ type, path, valuesFile, isStandalone }: Candidate): JsonObject {
  const helm = {
    ...(isStandalone && type === 'chart' && path !== '.' && { releaseName: posix.basename(path) }),
    ...(valuesFile !== undefined && { valueFiles: [valuesFile] }),
  };
  return { path, ...(isStandalone && { namespace: 'default' }), ...(Object.keys(helm).length > 0 && { helm }) };
}

function rootOf(inferred: InferredRoot, { storage }: Revision): Root {
  const { file: definedIn, manifests, guess } = inferred;
  if (manifests) return { definedIn, guess, manifests };
  const at = { source: new SourceText(storage.display(definedIn), ''), start: 0, end: 0 };
  return { definedIn, guess, source: sourced(sourceOf(inferred), at) };
}

/** Those that no other points at. If they all point at each other, the one nearest to the repository's top. */
function outermost(candidates: readonly Candidate[]): Candidate[] {
  const pointers = groupBy(
    candidates.flatMap(({ path, targets }) => targets.map((target) => ({ path, target }))),
    ({ target }) => target,
  );
  // A word without a slash, such as `apps`, says too little of the folders below it. A directory source does take their files.
  const placesOf = ({ type, path }: Candidate): string[] =>
    [...withFolders([path])].filter(
      (place) => type === 'file' || type === 'jsonnet' || place === path || place.includes('/'),
    );
  const free = candidates.filter((candidate) =>
    placesOf(candidate).every((place) => (pointers.get(place) ?? []).every(({ path }) => path === candidate.path)),
  );
  const depthOf = ({ path }: Candidate): number => path.split('/').length;
  return free.length > 0 ? free : candidates.toSorted((a, b) => depthOf(a) - depthOf(b)).slice(0, 1);
}

function notDeployed(candidates: readonly Candidate[], instances: InstanceTrees): Candidate[] {
  const trees = instances.all();
  const parents = trees.flatMap(({ apps }) => apps).filter(({ rendered, plan }) => rendered && !plan.hasChart);
  const read = new Set(parents.flatMap(({ plan }) => [...(plan.dependencies?.paths ?? [])]));
  return candidates.filter(({ type, path, file, valuesFile }) => {
    // Values from outside the chart are a weak guess, which any Application of that chart outranks.
    const values = valuesFile && !valuesFile.startsWith('../') ? [file] : [];
    return type === 'file' || type === 'jsonnet' ? !read.has(file) : !trees.some((tree) => tree.hasAppAt(path, values));
  });
}

/** Whether an app of apps has been found, which shows how the repository is started. */
function hasEntryPoint(instances: InstanceTrees): boolean {
  return instances.all().some(({ apps }) => apps.some(({ parent }) => parent && !parent.isRoot));
}

function guessFor({ type, path, valuesFile, isStandalone }: Candidate, hasEntry: boolean): string | undefined {
  if (type === 'chart') return `${path} is assumed to be installed with ${valuesFile ?? 'its default values'}`;
  if (type === 'jsonnet') return `${path} is assumed to be run without variables`;
  return type === 'kustomization' && (hasEntry || isStandalone)
    ? `${path} is assumed to be applied, although no app leads to it`
    : undefined;
}
