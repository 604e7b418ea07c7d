import { loadApp, type App } from '../app/app.ts';
import { environmentsOf, readAppFile, type AppFile } from '../app/app-file.ts';
import { NoAnswerError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { findInputs } from '../workspace/inputs.ts';
import type { PathOptions } from '../workspace/options.ts';
import type { Run } from '../workspace/run.ts';

/** One lock file's app, in each of the environments that are to be locked. */
interface AppToLock {
  file: AppFile;
  apps: App[];
}

export async function findAppsToLock({ path = '.', context }: PathOptions, run: Run): Promise<AppToLock[]> {
  const { apps } = await findInputs(path, run);
  if (apps.length === 0) throw new NoAnswerError(`${path} holds no keelson.yaml, and only an app has a lock`);
  const files = apps.map(({ folder, name }) => readAppFile(folder, name));
  const { env } = run.options;
  const chosen = files.filter(({ environments }) => env === undefined || environments.has(env));
  if (env !== undefined && chosen.length === 0) {
    const names = files.flatMap(({ environments }) => [...environments.keys()]);
    throw new NoAnswerError(`no app here has an environment ${env}`, didYouMean(env, names));
  }

  const found: AppToLock[] = [];
  for (const file of chosen) {
    const loaded = await Promise.all(environmentsOf(file, env).map((environment) => loadApp(file, environment)));
    found.push({ file, apps: loaded.map(({ app }) => app) });
  }
  const everyApp = found.flatMap((it) => it.apps);
  expectOwnContexts(everyApp, context);
  return found;
}

/** Environments may share a cluster, but only where the app file says so. */
function expectOwnContexts(apps: readonly App[], context: string | undefined): void {
  const named = apps.filter(({ environment }) => environment !== undefined);
  const names = new Set(named.map(({ environment }) => environment));
  if (names.size <= 1) return;
  if (context !== undefined) {
    throw new NoAnswerError(`--context would lock ${[...names].join(', ')} from one cluster`, 'choose one with --env');
  }
  const withoutContext = named.filter(({ settings }) => settings.value.context === undefined);
  if (withoutContext.length === 0) return;
  throw new NoAnswerError(
    `no context is set for ${withoutContext.map(({ name, environment }) => `${environment} of ${name}`).join(', ')}`,
    'set context in each environment, or lock one at a time with --env',
  );
}
