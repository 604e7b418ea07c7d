import { realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { masked } from '../diff/masked.ts';
import { distinctSkips } from '../evaluation/evaluate.ts';
import type { SyncOptions } from '../evaluation/sync.ts';
import { readSides } from '../files/git-sides.ts';
import { workTreeOf } from '../files/git.ts';
import { findDeployments, type RepositoryOptions } from '../repository/deployment.ts';
import { InputError, isError, type Skipped } from '../findings/finding.ts';
import { Connections } from '../live/connections.ts';
import { openLiveState } from '../live/state.ts';
import { Masker } from '../secrets/masker.ts';
import { Unsupported } from '../util/errors.ts';
import type { CacheOptions, ClusterOptions, InputOptions } from '../workspace/options.ts';
import { type RenderedApp } from '../workspace/rendered.ts';
import { Run } from '../workspace/run.ts';
import type { AppsReport } from './app-report.ts';
import { mergeBase } from './merge-base.ts';
import { pairUp, type Pair } from './pairs.ts';
import { reviewApp, type AppReview } from './review-app.ts';
import { Revision } from '../repository/revision.ts';

export interface ReviewOptions
  extends
    Omit<InputOptions, 'set' | 'values' | 'confined' | 'argocdFacts'>,
    ClusterOptions,
    RepositoryOptions,
    CacheOptions,
    Pick<SyncOptions, 'serverSide' | 'allow' | 'tracking'> {
  /** The branch that the change will be merged into. */
  base: string;
  /** Compares with a file of live objects, or a folder of snapshots, instead of the base's render. */
  live?: string | undefined;
  /** Compares with each app's cluster instead. Implied by `kubeconfig` or `context`. */
  cluster?: boolean | undefined;
  /** This job's part of the work; `index` counts from 1. */
  shard?: { index: number; count: number } | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** Every app that the working tree changes since it left `base`, and what a sync of each would do. */
export function review(options: ReviewOptions): Promise<AppsReport> {
  return Run.start(options, async (run) => {
    const cwd = realpathSync(run.paths.cwd);
    const root = workTreeOf(cwd);
    const storage = readSides(root, mergeBase(root, options.base), cwd, options.offline);
    const head = new Revision(storage.head);
    const base = new Revision(storage.base, { revision: head, changed: storage.changed });
    const [after, before] = (await findDeployments([head, base], root, options, run)).map(({ apps }) =>
      apps.filter(({ environment }) => options.env === undefined || (environment ?? options.env) === options.env),
    );
    const pairs = pairUp(before!, after!);

    const { index, count } = options.shard ?? { index: 1, count: 1 };
    const reached = pairs
      .filter((pair) => pair.base?.plan !== pair.head?.plan)
      .filter((_, position) => position % count === index - 1);
    const reviews = await reviewAll(reached, { base, head }, options, run);
    const unrenderable =
      pairs.length > 0 ? pairs.flatMap(alwaysSkipped) : [{ reason: 'no app or Application was found' }];
    return {
      apps: reviews.flatMap(({ report }) => report ?? []),
      skipped: distinctSkips([...(index === 1 ? unrenderable : []), ...reviews.flatMap(({ skipped }) => skipped)]),
    };
  });
}

type Sides = Record<'base' | 'head', Revision>;

/** Several at a time, since helm, kustomize and the cluster work while this process waits. */
async function reviewAll(pairs: readonly Pair[], sides: Sides, options: ReviewOptions, run: Run): Promise<AppReview[]> {
  const isLive = options.cluster || (options.live ?? options.kubeconfig ?? options.context) !== undefined;
  const connections = new Connections(options, run);
  const liveState = isLive ? (app: RenderedApp) => openLiveState([app], options.live, connections, run) : undefined;
  const reviews: AppReview[] = [];
  const childSecrets = new Masker();
  const queue = pairs.entries();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [position, pair] of queue) {
      // A masker for each app: one for all would grow with the repository.
      const masker = new Masker();
      // Argo CD takes the last of two equal objects, with a warning.
      const rules =
        pair.head?.plan.apps?.length === 0
          ? { 'duplicate-object': 'warning' as const, ...options.rules }
          : options.rules;
      const runOn = ({ templates }: Revision): Run => run.fork({ masker, templates, options: { rules } });
      const runs = { base: runOn(sides.base), head: runOn(sides.head) };
      const context = { runs, options, liveState };
      reviews[position] = await reviewApp(pair, context).catch((error) => Promise.reject(masker.error(error)));
      if ((pair.head ?? pair.base)!.plan.application) childSecrets.addSecretsOf(masker);
      options.onProgress?.(++done, pairs.length);
    }
  };
  try {
    await Promise.all(Array.from({ length: Math.min(8, availableParallelism()) }, work));
    return reviews.map((appReview) => withMaskedApplications(appReview, childSecrets));
  } finally {
    connections.close();
  }
}

/** A parent shows the values in its Applications, and only their own renders tell which of those end up in a Secret. */
function withMaskedApplications({ report, skipped }: AppReview, masker: Masker): AppReview {
  if (!report) return { skipped };
  const changes = report.changes.map((it) => (/^Application(Set)?$/.test(it.kind) ? masked(it, masker) : it));
  return { report: { ...report, changes }, skipped };
}

/** Nobody can tell what a change does to an app that cannot be rendered here, so it is listed every time. */
function alwaysSkipped({ name, base, head }: Pair): Skipped[] {
  const fault = head?.plan.error;
  if (!fault || base?.plan !== head.plan || !(fault instanceof Unsupported || head.hides)) return [];
  return [{ file: head.path, object: name, reason: fault instanceof InputError ? unreadable(fault) : fault.message }];
}

/** Without the finding's message, which may quote a secret. */
function unreadable({ findings }: InputError): string {
  const { rule, line } = findings.find(isError)!;
  return `it does not parse (${rule}, line ${line})`;
}
