import { loadApp, type App } from '../app/app.ts';
import { environmentsOf, readAppFile, type AppFile } from '../app/app-file.ts';
import { NoAnswerError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { findInputs } from '../workspace/inputs.ts';
import type { ClusterOptions } from '../workspace/options.ts';
import type { Run } from '../workspace/run.ts';

/** One lock file's app, in each of the environments that are to be locked. */
export interface Target {
  file: AppFile;
  apps: App[];
}

export async function findTargets(path: string, options: ClusterOptions, run: Run): Promise<Target[]> {
  const { apps } = await findInputs(path, run);
  if (apps.length === 0) throw new NoAnswerError(`${path} holds no keelson.yaml, and only an app has a lock`);
  const files = apps.map(({ folder, name }) => readAppFile(folder, name));
  const { env } = run.options;
  const chosen = files.filter(({ environments }) => env === undefined || environments.has(env));
  if (env !== undefined && chosen.length === 0) {
    const names = files.flatMap(({ environments }) => [...environments.keys()]);
    throw new NoAnswerError(`no app here has an environment ${env}`, didYouMean(env, names));
  }

  const targets: Target[] = [];
  for (const file of chosen) {
    const loaded = await Promise.all(environmentsOf(file, env).map((environment) => loadApp(file, environment)));
    targets.push({ file, apps: loaded.map(({ app }) => app) });
  }
  expectOwnContexts(
    targets.flatMap((target) => target.apps),
    options,
  );
  return targets;
}

/** Environments may share a cluster, but only where the app file says so. */
function expectOwnContexts(apps: readonly App[], { context }: ClusterOptions): void {
  const named = apps.filter(({ environment }) => environment !== undefined);
  const names = new Set(named.map(({ environment }) => environment));
  if (names.size <= 1) return;
  if (context !== undefined) {
    throw new NoAnswerError(`--context would lock ${[...names].join(', ')} from one cluster`, 'choose one with --env');
  }
  const homeless = named.filter(({ settings }) => settings.value.context === undefined);
  if (homeless.length === 0) return;
  throw new NoAnswerError(
    `no context is set for ${homeless.map(({ name, environment }) => `${environment} of ${name}`).join(', ')}`,
    'set context in each environment, or lock one at a time with --env',
  );
}
