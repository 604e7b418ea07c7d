import { posix } from 'node:path';
import { applicationName, loadApp } from '../app/app.ts';
import { environmentsOf, isAppFileName, readAppFile, type AppFile } from '../app/app-file.ts';
import type { FileTree } from '../files/tree.ts';
import { Dependencies, recordDependencies } from '../workspace/dependencies.ts';
import { appSource, renderApp } from '../workspace/rendered.ts';
import type { Side } from './side.ts';
import { failedPlan, type Plan, type ReviewTarget } from './target.ts';

/** Every environment of every keelson.yaml, whether or not an Application names it. */
export async function keelsonTargets(side: Side, rootName: string): Promise<ReviewTarget[]> {
  const targets: ReviewTarget[] = [];
  for (const file of side.files.filter((path) => isAppFileName(posix.basename(path)))) {
    const { value } = await side.trace(`app ${file}`, (tree) => targetsIn(file, tree, rootName));
    targets.push(...value);
  }
  return targets;
}

async function targetsIn(file: string, tree: FileTree, rootName: string): Promise<ReviewTarget[]> {
  const path = posix.dirname(file);
  const folderName = path === '.' ? rootName : posix.basename(path);
  const target = (name: string, environment: string | undefined, plan: Plan): ReviewTarget => ({
    name,
    path,
    environment,
    lineage: [file],
    plan,
  });
  let appFile: AppFile;
  try {
    appFile = readAppFile({ tree, path }, folderName);
  } catch (error) {
    return [{ ...target(folderName, undefined, failedPlan(error)), hides: file }];
  }

  const targets: ReviewTarget[] = [];
  for (const environment of environmentsOf(appFile)) {
    try {
      const { app } = await loadApp(appFile, environment);
      await recordDependencies(appSource(app));
      targets.push(
        target(applicationName(app), environment, {
          reach: new Dependencies(tree.reads),
          render: (run) => renderApp(appFile, environment, run),
        }),
      );
    } catch (error) {
      targets.push(target(applicationName({ name: folderName, environment }), environment, failedPlan(error)));
    }
  }
  return targets;
}
