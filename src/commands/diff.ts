import { evaluateSyncs, type DiffResult, type SyncOptions } from '../evaluation/sync.ts';
import { openLiveState } from '../live/state.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { ClusterOptions, InputOptions } from '../workspace/options.ts';
import { refuseEmpty, renderWhole } from '../workspace/render.ts';
import { Run } from '../workspace/run.ts';

export type { DiffResult };

export interface DiffOptions extends InputOptions, ClusterOptions, SyncOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
  /** A snapshot, a folder with one for each environment, or a file of objects that stands for the whole cluster. */
  live?: string | undefined;
}

/** What a sync would do. Throws an InputError if the input cannot be rendered; an invalid object is `rejected`. */
export function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return Run.start(options, async (run) => {
    if (options.dryRun && options.live !== undefined) {
      throw new NoAnswerError('--dry-run asks a cluster, and --live stands in for one', 'leave one of them out');
    }
    const { path = '.' } = options;
    // An Application that is left without objects is pruned, which is an answer.
    const rendered = await renderWhole(path, run, options.app !== undefined);
    const state = await openLiveState(rendered, options, run);
    try {
      const result = await evaluateSyncs(rendered, state, options, run);
      if (result.changes.length === 0) refuseEmpty(rendered, path);
      return result;
    } finally {
      state.cluster?.close();
    }
  });
}
