import { availableParallelism } from 'node:os';
import { loadApp } from '../app/app.ts';
import { readAppFile } from '../app/app-file.ts';
import { isApiName } from '../app/facts.ts';
import { ClusterError } from '../cluster/errors.ts';
import type { SyncOptions } from '../evaluation/sync-options.ts';
import { Connections, type AppAndLock } from '../live/connections.ts';
import { openLiveState, type Capabilities, type LiveState } from '../live/state.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import type { Revision } from '../repository/revision.ts';
import { Masker } from '../secrets/masker.ts';
import { optionError } from '../util/errors.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { AcrossApps } from './across-apps.ts';
import { ChildSecrets } from './child-secrets.ts';
import { isIn, latest, pairUp, type Pair } from './pairs.ts';
import { renderSides, reviewApp, type AppReview } from './review-app.ts';

export interface WorkOptions extends ClusterOptions, Pick<SyncOptions, 'serverSide' | 'allow' | 'tracking' | 'dryRun'> {
  /** Compares with a file of live objects, or a folder of snapshots, instead of the base's render. */
  live?: string | undefined;
  /** Compares with each app's cluster instead. Implied by `kubeconfig` or `context`. */
  cluster?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export async function reviewAll(
  pairs: readonly Pair[],
  across: AcrossApps,
  changed: readonly string[],
  options: WorkOptions,
  run: Run,
): Promise<AppReview[]> {
  const { base, head } = across.deployments;
  const isLive = options.cluster || (options.live ?? options.kubeconfig ?? options.context) !== undefined;
  if (options.dryRun && (!isLive || options.live !== undefined))
    throw optionError('--dry-run asks a cluster', 'give --cluster, and not --live');
  // A wrong path must fail now, and not in the first review that has an app to compare.
  if (options.live !== undefined) run.paths.isFolder(options.live);
  const pools = new Map<string | undefined, Connections>();
  const liveStateOf = (pair: Pair, desired?: AppAndLock): Promise<LiveState> => {
    const context = options.context ?? desired?.app?.settings.value.context ?? latest(pair).instance.context;
    if (!pools.has(context)) pools.set(context, new Connections({ ...options, context }, run));
    return openLiveState(desired ? [desired] : [], options.live, pools.get(context)!, run);
  };
  const common = {
    revisions: { base: base.revision, head: head.revision },
    across,
    changed,
    options,
  };

  const reviews: AppReview[] = [];
  const childSecrets = new ChildSecrets([base, head]);
  const isLeftOut = (app: DeployedApp): boolean => !isIn(run.options.env)(app);
  const ofOtherEnvironments = pairUp(base.apps.filter(isLeftOut), head.apps.filter(isLeftOut));
  // A broken definition leaves its apps without a pair, and their parent still shows their old values.
  const paired = new Set([...across.pairs, ...ofOtherEnvironments].map((pair) => pair.base?.plan));
  const unpaired = base.apps
    .filter(({ plan }) => !paired.has(plan))
    .map((app) => ({ name: app.name, base: app, head: undefined }));
  const onlyForSecrets = [...ofOtherEnvironments, ...unpaired];
  let done = 0;
  /** Without a position, the app is only rendered, for its secrets. */
  const visit = async (pair: Pair, position?: number): Promise<void> => {
    // A masker for each app: one for all would grow with the repository. A parent's render is already in the run's.
    const masker = pair.base?.rendered || pair.head?.rendered ? run.masker : new Masker();
    const asksCluster = isLive && !onlyForSecrets.includes(pair);
    const asked = asksCluster ? await withCapabilities(run, pair, head.revision, (app) => liveStateOf(pair, app)) : run;
    const informed = asked instanceof ClusterError ? run : asked;
    const runs = {
      base: runFor(pair, base.revision, masker, informed),
      head: runFor(pair, head.revision, masker, informed),
    };
    // A render without the cluster's capabilities must not be compared, even if the cluster answers again.
    const stateOf = (desired: RenderedApp): Promise<LiveState> =>
      asked instanceof ClusterError ? Promise.reject(asked) : liveStateOf(pair, desired);
    const liveState = isLive ? stateOf : undefined;
    try {
      const renders = await renderSides(pair, runs);
      if (position !== undefined) {
        reviews[position] = await reviewApp(pair, renders, { ...common, runs, liveState });
        options.onProgress?.(++done, pairs.length);
      }
      childSecrets.learn(pair, renders, masker);
    } catch (error) {
      throw masker.error(error);
    }
  };
  try {
    await onEachCore(pairs, visit);
    await onEachCore(childSecrets.unknownAmong([...across.pairs, ...onlyForSecrets], reviews), (pair) => visit(pair));
    return reviews.map((appReview) => childSecrets.hideIn(appReview));
  } finally {
    for (const pool of pools.values()) pool.close();
  }
}

/** Several at a time, since helm, kustomize and the cluster work while this process waits. */
async function onEachCore(
  pairs: readonly Pair[],
  visit: (pair: Pair, position: number) => Promise<void>,
): Promise<void> {
  const queue = pairs.entries();
  const work = async (): Promise<void> => {
    for (const [position, pair] of queue) await visit(pair, position);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
}

/** Argo CD tells a chart the version and the APIs of its cluster, and a keelson app if that asks. A flag outranks it. */
async function withCapabilities(
  run: Run,
  pair: Pair,
  revision: Revision,
  openState: (app?: AppAndLock) => Promise<LiveState>,
): Promise<Run | ClusterError> {
  const { plan, instance } = latest(pair);
  if (!plan.application || !plan.apps) return run;
  const [own] = plan.apps;
  const ask = async (): Promise<Capabilities | undefined> => {
    const file = own && readAppFile({ tree: revision.tree(), path: own.folder }, pair.name);
    const loaded = file && (await loadApp(file, own.environment));
    if (loaded && loaded.app.settings.value.clusterFacts !== 'argocd') return undefined;
    return (await openState(loaded)).capabilities?.();
  };
  // An app that does not load is reported when it is rendered.
  const live = await ask().catch((error: unknown) => (error instanceof ClusterError ? error : undefined));
  if (live instanceof ClusterError) return live;
  if (!live) return run;
  const { kubeVersion = live.kubeVersion, apiVersions = instance.apiVersions ?? [] } = run.options;
  const facts = { kubeVersion, apiVersions: [...apiVersions, ...live.apiVersions.filter(isApiName)] };
  return run.fork({ options: own ? { argocdFacts: facts } : facts });
}

function runFor(pair: Pair, { templates }: Revision, masker: Masker, run: Run): Run {
  const { kubeVersion, apiVersions } = latest(pair).instance;
  // Argo CD takes the last of two equal objects, with a warning.
  const lowered = pair.head?.plan.apps?.length === 0 && { 'duplicate-object': 'warning' as const };
  const options = {
    rules: { ...lowered, ...run.options.rules },
    argocdFacts: { kubeVersion, apiVersions, ...run.options.argocdFacts },
  };
  return run.fork({ masker, templates, options });
}
