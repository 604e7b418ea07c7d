import { renderAsDeployed } from '../argocd/as-deployed.ts';
import { type DiffResult, evaluateSyncs } from '../evaluation/sync.ts';
import type { SyncOptions } from '../evaluation/sync-options.ts';
import { runWithConnections } from '../live/connections.ts';
import { openLiveState } from '../live/state.ts';
import { REPOSITORY_FILE } from '../repository/file-schema.ts';
import type { SettingKeys } from '../sync/settings.ts';
import { optionError } from '../util/errors.ts';
import type { PathOptions, SchemaOptions } from '../workspace/options.ts';
import { refuseEmpty, renderWhole } from '../workspace/render.ts';
import { Run } from '../workspace/run.ts';

export interface DiffOptions extends PathOptions, SyncOptions, SchemaOptions {
  /** A snapshot, a folder with one for each environment, or a file of objects that stands for the whole cluster. */
  live?: string | undefined;
  /** Compares `env` with this environment, instead of a cluster. */
  againstEnv?: string | undefined;
}

const FOR_A_SYNC = {
  live: '--live',
  context: '--context',
  kubeconfig: '--kubeconfig',
  dryRun: '--dry-run',
  serverSide: '--server-side',
  app: '--app',
  policies: '--policies',
} as const;

export function diff(options: DiffOptions = {}): Promise<DiffResult> {
  if (options.againstEnv !== undefined) return againstEnvironment(options.againstEnv, options);
  return runWithConnections(options, async (run, connections) => {
    const { path = '.', live } = options;
    if (options.dryRun && live !== undefined)
      throw optionError('--dry-run asks a cluster, and --live stands in for one', 'leave one of them out');
    const deployed = await renderAsDeployed({ ...options, path }, connections, run);
    // With an Application's name, empty input is valid: all of its objects are pruned.
    const rendered = deployed.rendered ?? (await renderWhole(path, run, options.app !== undefined));
    const state = await openLiveState(rendered, live, connections, run);
    const declared = await declarations(path, options.context ?? rendered[0]?.app?.settings.value.context, run);
    const result = await evaluateSyncs(rendered, state, { ...options, ...declared }, run);
    if (result.changes.length === 0) refuseEmpty(rendered, path);
    return run.schemas.withAssumptions({ ...result, skipped: [...deployed.skipped, ...result.skipped] });
  });
}

function againstEnvironment(other: string, options: DiffOptions): Promise<DiffResult> {
  return Run.start(options, async (run) => {
    if (options.env === undefined)
      throw optionError('--against-env needs --env', 'as in --env prod --against-env staging');
    const [, flag] = Object.entries(FOR_A_SYNC).find(([name]) => options[name as keyof typeof FOR_A_SYNC]) ?? [];
    if (flag)
      throw optionError(`${flag} is about a sync, and --against-env compares two renders`, 'leave one of them out');
    return (await import('../evaluation/environments.ts')).diffEnvironments(options.path ?? '.', other, run);
  });
}

/** The repository file's `dataLossKinds`, and the `settings` of its only instance, or of the only one with this context. */
async function declarations(
  path: string,
  context: string | undefined,
  run: Run,
): Promise<{ settings?: SettingKeys | undefined; dataLossKinds?: readonly string[] }> {
  const { tree } = run.paths.folder(run.paths.isFolder(path) ? path : '.');
  if (!tree.kind(REPOSITORY_FILE)) return {};
  const { parseRepositoryFile, useSchemasOf } = await import('../repository/file.ts');
  const file = await parseRepositoryFile(tree.read(REPOSITORY_FILE));
  useSchemasOf(file, tree, run);
  const { instances, dataLossKinds } = file;
  const [only, other] = instances.length > 1 ? instances.filter((it) => context && it.context === context) : instances;
  return { settings: other ? undefined : only?.settings, dataLossKinds };
}
