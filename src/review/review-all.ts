import { availableParallelism } from 'node:os';
import { isApiName } from '../app/facts.ts';
import { ClusterError } from '../cluster/errors.ts';
import type { Change } from '../diff/change.ts';
import { masked } from '../diff/masked.ts';
import type { SyncOptions } from '../evaluation/sync-options.ts';
import type { Capabilities, LiveState } from '../live/state.ts';
import { sourcesIn, type DeployedApp } from '../repository/deployed-app.ts';
import type { Revision } from '../repository/revision.ts';
import { Masker } from '../secrets/masker.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import type { AcrossApps } from './across-apps.ts';
import { ChildSecrets, isIncomplete } from './child-secrets.ts';
import { keelsonAppOf, type LiveOptions, type LiveStates } from './live-states.ts';
import { markedValuesIn } from './marked-values.ts';
import { isIn, latest, pairUp, type Pair } from './pairs.ts';
import { renderSides, reviewApp, type AppReview } from './review-app.ts';

export interface WorkOptions extends LiveOptions, Pick<SyncOptions, 'serverSide' | 'allow' | 'tracking'> {
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** `repositoryFile` is the change to that file. It comes back without the values that an app keeps secret. */
export async function reviewAll(
  pairs: readonly Pair[],
  repositoryFile: Change | undefined,
  across: AcrossApps,
  changed: readonly string[],
  live: LiveStates | undefined,
  options: WorkOptions,
  run: Run,
): Promise<{ reviews: AppReview[]; repositoryFile: Change | undefined }> {
  const { base, head } = across.deployments;
  const common = {
    revisions: { base: base.revision, head: head.revision },
    across,
    changed,
    options,
  };

  const reviews: AppReview[] = [];
  const childSecrets = new ChildSecrets({ base, head });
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
    const asksCluster = live && !onlyForSecrets.includes(pair);
    const asked = asksCluster ? await withCapabilities(run, latest(pair), head.revision, live) : run;
    const informed = asked instanceof ClusterError ? run : asked;
    const runs = {
      base: runFor(pair, base.revision, masker, informed),
      head: runFor(pair, head.revision, masker, informed),
    };
    // A render without the cluster's capabilities must not be compared, even if the cluster answers again.
    const stateOf = (desired: RenderedApp): Promise<LiveState> =>
      asked instanceof ClusterError ? Promise.reject(asked) : live!.of(latest(pair), desired);
    const liveState = live && stateOf;
    try {
      const renders = await renderSides(pair, runs);
      if (Object.values(renders).some(isIncomplete)) {
        const sources = [pair.base, pair.head].flatMap((app) => (app ? sourcesIn(app) : []));
        masker.addWriteOnly(markedValuesIn(sources, common.revisions));
      }
      if (position !== undefined) {
        reviews[position] = await reviewApp(pair, renders, { ...common, runs, liveState });
        options.onProgress?.(++done, pairs.length);
      }
      childSecrets.learn(pair, renders, masker);
    } catch (error) {
      throw masker.error(error);
    }
  };
  await onEachCore(pairs, visit);
  const shown = [
    ...reviews.flatMap(({ report }) => report?.changes ?? []),
    ...(repositoryFile ? [repositoryFile] : []),
  ];
  await onEachCore(childSecrets.unknownAmong([...across.pairs, ...onlyForSecrets], shown), (pair) => visit(pair));
  for (const { report } of reviews) if (report) report.changes = report.changes.map((it) => childSecrets.hide(it));
  return { reviews, repositoryFile: repositoryFile && childSecrets.hide(masked(repositoryFile, run.masker)) };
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
  app: DeployedApp,
  revision: Revision,
  states: LiveStates,
): Promise<Run | ClusterError> {
  const { plan, instance } = app;
  if (!plan.application || !plan.apps) return run;
  const ask = async (): Promise<Capabilities | undefined> => {
    const own = await keelsonAppOf(app, revision);
    if (own && own.app?.settings.value.clusterFacts !== 'argocd') return undefined;
    return (await states.of(app, own)).capabilities?.();
  };
  // An app that does not load is reported when it is rendered.
  const live = await ask().catch((error: unknown) => (error instanceof ClusterError ? error : undefined));
  if (live instanceof ClusterError) return live;
  if (!live) return run;
  const { kubeVersion = live.kubeVersion, apiVersions = instance.apiVersions ?? [] } = run.options;
  const facts = { kubeVersion, apiVersions: [...apiVersions, ...live.apiVersions.filter(isApiName)] };
  return run.fork({ options: plan.apps.length > 0 ? { argocdFacts: facts } : facts });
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
