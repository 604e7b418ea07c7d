import { emptySkip, type Verdict } from '../evaluation/evaluate.ts';
import { runWithConnections } from '../live/connections.ts';
import type { Snapshot } from '../live/snapshot/file.ts';
import { takeSnapshot } from '../live/snapshot/take.ts';
import type { PathOptions } from '../workspace/options.ts';
import { renderWhole } from '../workspace/render.ts';

export interface SnapshotOptions extends PathOptions {
  /** The Application's name. By default an app's `NAME` or `NAME-ENV`. */
  app?: string | undefined;
  /** Gets the render's warnings and what it left empty, for which a snapshot has no place. */
  onRendered?: ((verdict: Verdict) => void) | undefined;
}

export function snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
  return runWithConnections(options, async (run, connections) => {
    const rendered = await renderWhole(options.path ?? '.', run);
    const taken = await takeSnapshot(rendered, await connections.for(rendered), options.app, run);
    const findings = run.report(rendered.flatMap((it) => it.findings));
    options.onRendered?.({ findings, skipped: rendered.flatMap(emptySkip) });
    return taken;
  });
}
