// The real live state of each app in a review, where a flag asks for it.
import { loadApp } from '../app/app.ts';
import { readAppFile } from '../app/app-file.ts';
import type { SyncOptions } from '../evaluation/sync-options.ts';
import type { Skipped } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { Connections, type AppAndLock } from '../live/connections.ts';
import { openLiveState, type LiveState } from '../live/state.ts';
import { asRenderError, causeOf, type DeployedApp } from '../repository/deployed-app.ts';
import type { Revision } from '../repository/revision.ts';
import { findApplication } from '../sync/application.ts';
import { cascades } from '../sync/deletion.ts';
import { optionError } from '../util/errors.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { Run } from '../workspace/run.ts';

export interface LiveOptions extends ClusterOptions, Pick<SyncOptions, 'dryRun'> {
  /** Compares with a file of live objects, or a folder of snapshots, instead of the base's render. */
  live?: string | undefined;
  /** Compares with each app's cluster instead. Implied by `kubeconfig` or `context`. */
  cluster?: boolean | undefined;
}

export class LiveStates {
  readonly skipped: Skipped[] = [];
  readonly #pools = new Map<string | undefined, Connections>();
  readonly #options: LiveOptions;
  readonly #run: Run;

  private constructor(options: LiveOptions, run: Run) {
    this.#options = options;
    this.#run = run;
  }

  /** Undefined where the base's render stands in. */
  static open(options: LiveOptions, run: Run): LiveStates | undefined {
    const isLive = options.cluster || (options.live ?? options.kubeconfig ?? options.context) !== undefined;
    if (options.dryRun && (!isLive || options.live !== undefined))
      throw optionError('--dry-run asks a cluster', 'give --cluster, and not --live');
    // A wrong path must fail now, and not in the first review that has an app to compare.
    if (options.live !== undefined) run.paths.isFolder(options.live);
    return isLive ? new LiveStates(options, run) : undefined;
  }

  of({ instance }: DeployedApp, own: AppAndLock | undefined): Promise<LiveState> {
    const options = this.#options;
    const context = options.context ?? own?.app?.settings.value.context ?? instance.context;
    if (!this.#pools.has(context)) this.#pools.set(context, new Connections({ ...options, context }, this.#run));
    return openLiveState(own ? [own] : [], options.live, this.#pools.get(context)!, this.#run);
  }

  /** The app's Application with the finalizers that it really has, which someone may have added or removed in the cluster. */
  async applicationOf(app: DeployedApp, revision: Revision): Promise<KubeObject | undefined> {
    try {
      const state = await this.of(app, await keelsonAppOf(app, revision));
      const application = findApplication((await state.applications?.([app.name])) ?? [], app.name);
      // One that no server has stored may just leave its finalizers out.
      return application && (application.metadata.uid || cascades(application)) ? application : undefined;
    } catch (error) {
      const reason = `its live Application was not read, so the finalizers in git count: ${causeOf(asRenderError(error))}`;
      this.skipped.push({ file: app.path, object: app.name, reason: this.#run.masker.text(reason) });
      return undefined;
    }
  }

  close(): void {
    for (const pool of this.#pools.values()) pool.close();
  }
}

/** Its app file and lock say which cluster it is in. Undefined for any other kind of app. */
export async function keelsonAppOf({ name, plan }: DeployedApp, revision: Revision): Promise<AppAndLock | undefined> {
  const own = plan.apps?.[0];
  return own && loadApp(readAppFile({ tree: revision.tree(), path: own.folder }, name), own.environment);
}
