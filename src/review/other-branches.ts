// An edit to an app's folder looks as if it reached the app, and does not if the Application follows another branch.
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { Deployment } from '../repository/deployment.ts';
import { looksPinned } from '../sources/resolvers/git.ts';
import { textAt } from '../util/field-path.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { withFolders } from '../workspace/dependencies.ts';
import type { Pair } from './pairs.ts';

const APPS_SHOWN = 4;

/** Why a move to another `targetRevision` is not judged, where the checkout was only guessed to stand for one of the two. */
export function unseenRevisions({ base, head }: Pair, { identity, isAssumed }: Deployment): string[] {
  if (!base || !head) return [];
  const [before, after] = [base, head].map(({ plan: { application } }) =>
    (application ? sourcesOf(application.value) : [])
      .filter((it) => identity.isHere(textAt(it, 'repoURL')))
      .map((it) => textAt(it, 'targetRevision')),
  ) as [string[], string[]];
  if (before.length === 0 || after.length === 0) return [];
  return [...new Set([...before, ...after])]
    .filter((revision) => before.includes(revision) !== after.includes(revision) && isAssumed(revision))
    .map((revision) => `${revision} was taken for the branch under review, so what it really holds was not compared`);
}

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
