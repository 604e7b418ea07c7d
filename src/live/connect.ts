import { resolve } from 'node:path';
import { lockPath } from '../app/lock-file.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';

type Target = Pick<RenderedApp, 'app' | 'locked'>;

/** Connects to the one cluster that all of these are meant for, and refuses any other than their locks name. */
export async function connectFor(all: readonly Target[], options: ClusterOptions, run: Run): Promise<Cluster> {
  const contexts = new Set(all.flatMap(({ app }) => options.context ?? app?.settings.value.context ?? []));
  if (contexts.size > 1) {
    throw new NoAnswerError(
      `these apps name different contexts: ${[...contexts].join(', ')}`,
      'give one app at a time, or --context',
    );
  }
  const { connect } = await import('../cluster/cluster.ts');
  const cluster = await connect({
    kubeconfig: options.kubeconfig && resolve(run.paths.cwd, options.kubeconfig),
    context: options.context ?? [...contexts][0],
    env: options.variables ?? {},
    stderr: options.stderr,
  });
  try {
    const pinned = all.filter(({ locked }) => locked?.identity !== undefined);
    if (pinned.length > 0) expectIdentity(pinned, await cluster.identity());
    return cluster;
  } catch (error) {
    cluster.close();
    throw error;
  }
}

/** A context's name proves nothing: it may have been pointed elsewhere, or its cluster rebuilt. */
export function expectIdentity(all: readonly Target[], identity: string, check = 'check the context'): void {
  for (const { app, locked } of all) {
    if (!app || locked?.identity === undefined || locked.identity === identity) continue;
    const { folder } = app.file;
    const environment = app.environment === undefined ? '' : ` for ${app.environment}`;
    const flags = app.environment === undefined ? '' : ` --env ${app.environment}`;
    throw new NoAnswerError(
      `this is not the cluster that ${folder.tree.display(lockPath(folder))} records${environment}: ` +
        `its kube-system has the UID ${identity}, not ${locked.identity}`,
      `${check}; if the cluster was rebuilt or the app is moving, run keelson lock${flags} --accept-cluster`,
    );
  }
}
