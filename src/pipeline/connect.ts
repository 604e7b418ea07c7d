import { resolve } from 'node:path';
import type { Cluster } from '../cluster/cluster.ts';
import { NoAnswerError } from '../files/errors.ts';
import type { Desired } from './desired.ts';
import type { ClusterOptions } from './options.ts';
import type { Run } from './run.ts';

/** Connects to the one cluster that all of these are meant for. */
export async function connectFor(
  all: readonly Pick<Desired, 'app'>[],
  options: ClusterOptions,
  run: Run,
): Promise<Cluster> {
  const contexts = new Set(all.flatMap(({ app }) => options.context ?? app?.settings.value.context ?? []));
  if (contexts.size > 1) {
    throw new NoAnswerError(
      `these apps name different contexts: ${[...contexts].join(', ')}`,
      'give one app at a time, or --context',
    );
  }
  const { connect } = await import('../cluster/connect.ts');
  return connect({
    kubeconfig: options.kubeconfig && resolve(run.paths.cwd, options.kubeconfig),
    context: options.context ?? [...contexts][0],
    env: options.variables ?? {},
  });
}
