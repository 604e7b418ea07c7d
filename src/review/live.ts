import type { Cluster } from '../cluster/cluster.ts';
import { connectFor, expectIdentity } from '../live/connect.ts';
import { clusterState, openLiveState, type LiveState } from '../live/state.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';

/** Live state for many apps: a file is read once, and each context is connected to once. */
export class SharedLiveState {
  readonly #options: ClusterOptions & { live?: string | undefined };
  readonly #run: Run;
  readonly #clusters = new Map<string | undefined, Promise<Cluster>>();

  constructor(options: ClusterOptions & { live?: string | undefined }, run: Run) {
    this.#options = options;
    this.#run = run;
  }

  async open(desired: RenderedApp): Promise<LiveState> {
    if (this.#options.live !== undefined) return openLiveState([desired], this.#options, this.#run);
    const context = this.#options.context ?? desired.app?.settings.value.context;
    if (!this.#clusters.has(context))
      this.#clusters.set(context, connectFor([], { ...this.#options, context }, this.#run));
    const cluster = await this.#clusters.get(context)!;
    if (desired.locked?.identity !== undefined) expectIdentity([desired], await cluster.identity());
    return clusterState(cluster);
  }

  async close(): Promise<void> {
    for (const result of await Promise.allSettled(this.#clusters.values()))
      if (result.status === 'fulfilled') result.value.close();
  }
}
