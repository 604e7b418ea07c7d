// A YAML file that lies among value files was likely meant to be one.
import { posix } from 'node:path';
import { THIS_REPOSITORY } from '../argocd/constants.ts';
import { folderOf, overrideFiles, sourcesOf, withOverrides } from '../argocd/sources/spec.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import { placeAmongFolders } from '../repository/hand-applied.ts';
import { Kustomizations } from '../repository/kustomizations.ts';
import { valueFilesOf } from '../repository/plans.ts';
import { pluginValueFiles } from '../sync/plugin-values.ts';
import { textAt } from '../util/field-path.ts';
import { isSlipOf } from '../util/suggest.ts';

/** Matches a YAML file beside a value file that an app lists, of its name in a neighbouring folder, or a slip from a missing one's path. */
export function valuesNeighbourMatcher(deployment: Deployment): (file: string) => boolean {
  let known: { places: Set<string>; missing: string[] } | undefined;
  return (file) => {
    if (!/\.ya?ml$/.test(file) || /(^|\/)\./.test(file)) return false;
    if (!known) {
      const listed = [...new Set(listedIn(deployment))];
      known = {
        places: new Set(listed.flatMap(placesOf)),
        missing: listed.filter((it) => !deployment.revision.storage.files.has(it)),
      };
    }
    const { places, missing } = known;
    return placesOf(file).some((it) => it !== '.' && places.has(it)) || missing.some((it) => isSlipOf(file, it));
  };
}

function placesOf(file: string): string[] {
  return [posix.dirname(file), placeAmongFolders(file)];
}

function listedIn({ apps, identity, revision }: Deployment): string[] {
  const tree = revision.tree();
  const kustomizations = new Kustomizations(tree);
  const isHere = (repoURL: string): boolean => repoURL === THIS_REPOSITORY || identity.isHere(repoURL);
  const listedBy = ({ name, plan: { application, dependencies, error } }: DeployedApp): string[] =>
    (application ? sourcesOf(application.value) : []).flatMap((source) => {
      if (!isHere(textAt(source, 'repoURL'))) return valueFilesOf(source, application!.value, { isHere });
      // The checkout's files may be broken, or belong to another revision than the app's.
      const isRead = (file: string): boolean => !error && dependencies!.paths.has(file);
      const inForce = overrideFiles(source, tree, name).every(isRead) ? withOverrides(source, tree, name) : source;
      const folders = textAt(source, 'path') ? [...kustomizations.builtBy(folderOf(source))] : [];
      return [
        ...valueFilesOf(inForce, application!.value, { isHere }),
        ...pluginValueFiles(inForce),
        ...folders.flatMap((folder) => kustomizations.at(folder)?.valueFiles ?? []),
      ];
    });
  return apps.flatMap(listedBy);
}
