import { evaluateSyncs, type DiffResult, type SyncOptions } from '../evaluation/sync.ts';
import { runWithConnections } from '../live/connections.ts';
import { openLiveState } from '../live/state.ts';
import { optionError } from '../util/errors.ts';
import type { PathOptions } from '../workspace/options.ts';
import { refuseEmpty, renderWhole } from '../workspace/render.ts';

export interface DiffOptions extends PathOptions, SyncOptions {
  /** A snapshot, a folder with one for each environment, or a file of objects that stands for the whole cluster. */
  live?: string | undefined;
}

export function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return runWithConnections(options, async (run, connections) => {
    const { path = '.', live } = options;
    if (options.dryRun && live !== undefined)
      throw optionError('--dry-run asks a cluster, and --live stands in for one', 'leave one of them out');
    // With an Application's name, empty input is valid: all of its objects are pruned.
    const rendered = await renderWhole(path, run, options.app !== undefined);
    const result = await evaluateSyncs(rendered, await openLiveState(rendered, live, connections, run), options, run);
    if (result.changes.length === 0) refuseEmpty(rendered, path);
    return result;
  });
}
