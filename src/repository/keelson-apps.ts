import { posix } from 'node:path';
import { applicationName, loadApp } from '../app/app.ts';
import { environmentsOf, isAppFileName, readAppFile, type AppFile } from '../app/app-file.ts';
import type { FileTree } from '../files/tree.ts';
import { groupBy } from '../util/group.ts';
import { Dependencies, recordDependencies } from '../workspace/dependencies.ts';
import { appSource, renderApp } from '../workspace/rendered.ts';
import type { Revision } from './revision.ts';
import { failedPlan, type Plan, type DeployedApp } from './deployed-app.ts';

export type KeelsonApp = Omit<DeployedApp, 'instance'>;

/** Every environment of every keelson.yaml, whether or not an Application names it. */
export async function keelsonApps(revision: Revision, rootName: string): Promise<KeelsonApp[]> {
  const apps: KeelsonApp[] = [];
  for (const file of revision.files.filter((path) => isAppFileName(posix.basename(path)))) {
    apps.push(...(await revision.trace(`app ${file}`, (tree) => appsIn(file, tree, rootName))));
  }
  return apps;
}

async function appsIn(file: string, tree: FileTree, rootName: string): Promise<KeelsonApp[]> {
  const path = posix.dirname(file);
  const folderName = path === '.' ? rootName : posix.basename(path);
  const appOf = (name: string, environment: string | undefined, plan: Plan): KeelsonApp => ({
    name,
    path,
    environment,
    definedIn: file,
    lineage: [file],
    plan,
  });
  const failed = (error: unknown): Plan => ({ ...failedPlan(error), dependencies: new Dependencies(tree.reads) });
  let appFile: AppFile;
  try {
    appFile = readAppFile({ tree, path }, folderName);
  } catch (error) {
    return [{ ...appOf(folderName, undefined, failed(error)), placeholderFor: file }];
  }

  const apps: KeelsonApp[] = [];
  for (const environment of environmentsOf(appFile)) {
    try {
      const { app } = await loadApp(appFile, environment);
      await recordDependencies(appSource(app));
      apps.push(
        appOf(applicationName(app), environment, {
          dependencies: new Dependencies(tree.reads),
          render: (run) => renderApp(appFile, environment, run),
        }),
      );
    } catch (error) {
      apps.push(appOf(applicationName({ name: folderName, environment }), environment, failed(error)));
    }
  }
  return apps;
}

/** The keelson apps that no Application names. The others go by their Application's name. */
export function withoutApplication(apps: readonly KeelsonApp[], applications: readonly DeployedApp[]): KeelsonApp[] {
  const named = groupBy(
    applications.flatMap(({ plan }) => plan.apps ?? []),
    ({ folder }) => folder,
  );
  // An app file too broken to list its environments is reported through its Applications.
  const isNamed = ({ path, environment, plan }: KeelsonApp): boolean =>
    named.get(path)?.some((it) => it.environment === environment || (plan.error && environment === undefined)) ?? false;
  return apps.filter((app) => !isNamed(app));
}
