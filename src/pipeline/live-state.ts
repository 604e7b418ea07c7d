import { InputError, isError } from '../manifest/finding.ts';
import type { KubeObject } from '../manifest/object.ts';
import { joinOutputs, readPlainFile } from '../render/plain.ts';
import { connectFor } from './connect.ts';
import { objectsOf, type Desired } from './desired.ts';
import type { ClusterOptions } from './options.ts';
import type { Run } from './run.ts';

/** A cluster, or a file that stands for one. */
export interface LiveState {
  /** For objects that name no namespace, where the app names none either. */
  readonly namespace: string;
  /** At least the live counterparts of these objects. */
  read(wanted: readonly KubeObject[]): Promise<KubeObject[]>;
  close(): void;
}

export async function openLiveState(
  all: readonly Desired[],
  options: ClusterOptions & { live?: string | undefined },
  run: Run,
): Promise<LiveState> {
  if (options.live !== undefined) return savedState(options.live, run);
  const cluster = await connectFor(all, options, run);
  const { readLive } = await import('../cluster/live.ts');
  return { namespace: cluster.namespace, read: (wanted) => readLive(cluster, wanted), close: () => cluster.close() };
}

async function savedState(path: string, run: Run): Promise<LiveState> {
  const saved = joinOutputs((await run.paths.files(path)).map((source) => readPlainFile(source, run.masker)));
  if (saved.findings.some(isError)) throw new InputError(saved.findings);
  return { namespace: 'default', read: async () => objectsOf(saved), close: () => {} };
}
