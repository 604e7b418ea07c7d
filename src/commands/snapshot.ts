import { runWithConnections } from '../live/connections.ts';
import type { Snapshot } from '../live/snapshot/file.ts';
import { takeSnapshot } from '../live/snapshot/take.ts';
import type { PathOptions } from '../workspace/options.ts';
import { renderWhole } from '../workspace/render.ts';

export interface SnapshotOptions extends PathOptions {
  /** The Application's name. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
}

export function snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
  return runWithConnections(options, async (run, connections) => {
    const rendered = await renderWhole(options.path ?? '.', run);
    return takeSnapshot(rendered, await connections.for(rendered), options.app, run);
  });
}
