// An edit to an app's folder looks as if it reached the app, and does not if the Application follows another branch.
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { Deployment } from '../repository/deployment.ts';
import { looksPinned } from '../sources/resolvers/git.ts';
import { textAt } from '../util/field-path.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { withFolders } from '../workspace/dependencies.ts';

const APPS_SHOWN = 4;

/** A sentence for each other branch that such apps follow. */
export function appsOnOtherBranches({ apps, identity }: Deployment, changed: readonly string[]): string[] {
  const touched = withFolders(changed);
  const elsewhere = apps.flatMap(({ name, plan: { application } }) =>
    (application ? sourcesOf(application.value) : [])
      .filter((it) => textAt(it, 'path') && identity.isHere(textAt(it, 'repoURL')) && touched.has(folderOf(it)))
      .map((it) => ({ name, branch: textAt(it, 'targetRevision') }))
      .filter(({ branch }) => !identity.isThisBranch(branch) && !looksPinned(branch)),
  );
  return [...groupBy(elsewhere, ({ branch }) => branch)].map(([branch, all]) => {
    const names = firstOf([...new Set(all.map(({ name }) => name))], APPS_SHOWN, String);
    return `the edited files do not reach what is on the branch ${branch}: ${names.join(', ')}`;
  });
}
