import type { Cluster } from '../cluster/cluster.ts';
import type { Skipped } from '../findings/finding.ts';
import { byIdentity, counterpartIn, type KubeObject } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import { connectFor } from '../live/connect.ts';
import { readLive } from '../live/counterparts.ts';
import type { Masker } from '../secrets/masker.ts';
import { statusOf, type ObjectStatus } from '../status/status.ts';
import { waitUntilReady } from '../status/wait.ts';
import { isHook } from '../sync/options.ts';
import type { ClusterOptions, InputOptions } from '../workspace/options.ts';
import { renderWhole } from '../workspace/render.ts';
import { objectsOf, withNamespace, type RenderedApp } from '../workspace/rendered.ts';
import { Run } from '../workspace/run.ts';

export interface StatusOptions extends InputOptions, ClusterOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
  /** Keeps looking until everything is ready, for at most this long. */
  waitMs?: number | undefined;
  /** While waiting, gets what each look found, or why it failed. */
  onProgress?: ((outcome: ObjectStatus[] | string) => void) | undefined;
}

export interface StatusResult {
  ready: boolean;
  objects: ObjectStatus[];
  /** What is not waited for. */
  skipped: Skipped[];
}

/** Whether each rendered object is ready in the cluster. Throws an InputError if the input cannot be rendered. */
export function status(options: StatusOptions = {}): Promise<StatusResult> {
  return Run.start(options, async (run) => {
    const all = await renderWhole(options.path ?? '.', run);

    const watch = {
      connect: () => connectFor(all, options, run),
      look: (cluster: Cluster) => look(all, cluster, run.masker),
      report: (outcome: ObjectStatus[] | Error) =>
        options.onProgress?.(outcome instanceof Error ? run.masker.text(outcome.message) : outcome),
    };
    const objects = await (options.waitMs === undefined
      ? lookOnce(all, await watch.connect(), run.masker)
      : waitUntilReady(watch, options.waitMs));
    const skipped = all.flatMap(objectsOf).flatMap((object) => {
      const reason = whyNotAwaited(object);
      return reason ? { ...about(object), reason } : [];
    });
    return { ready: objects.every(({ ready }) => ready), objects, skipped };
  });
}

function lookOnce(all: readonly RenderedApp[], cluster: Cluster, masker: Masker): Promise<ObjectStatus[]> {
  return look(all, cluster, masker).finally(() => cluster.close());
}

async function look(all: readonly RenderedApp[], cluster: Cluster, masker: Masker): Promise<ObjectStatus[]> {
  const wanted = all
    .flatMap((desired) => objectsOf(withNamespace(desired, desired.facts.namespace ?? cluster.namespace)))
    .filter((object) => !whyNotAwaited(object));
  const live = byIdentity(await readLive(cluster, wanted));
  for (const object of live.values()) masker.addObject(object);
  const statuses = await Promise.all(wanted.map((object) => statusOf(object, counterpartIn(live, object), cluster)));
  return statuses.map((it) => masked(it, masker));
}

function whyNotAwaited(object: KubeObject): string | undefined {
  if (isHook(object)) return 'hooks are not waited for';
  return object.metadata.name ? undefined : 'an object without a name cannot be looked up';
}

function masked(object: ObjectStatus, masker: Masker): ObjectStatus {
  const staleContainers = object.staleContainers.map((it) => ({
    ...it,
    desired: masker.text(it.desired),
    running: it.running && masker.text(it.running),
  }));
  return { ...object, reason: masker.text(object.reason), staleContainers };
}
