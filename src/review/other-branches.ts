// An edit to an app's folder looks as if it reached the app, and does not if the Application follows another branch or address.
import { folderOf, withoutLogin } from '../argocd/sources/spec.ts';
import { sourcesIn } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import { gitSourcesOf, isAlike } from '../repository/this-repository.ts';
import { looksPinned } from '../sources/resolvers/git.ts';
import { textAt } from '../util/field-path.ts';
import { firstOf, groupBy } from '../util/group.ts';
import type { JsonObject } from '../util/json.ts';
import { withFolders } from '../workspace/dependencies.ts';
import type { Pair } from './pairs.ts';

const APPS_SHOWN = 4;

/** Why a move to another `targetRevision` is not judged, where the checkout was only guessed to stand for one of the two. */
export function unseenRevisions({ base, head }: Pair, { identity, isAssumed }: Deployment): string[] {
  if (!base || !head) return [];
  const [before, after] = [base, head].map((app) =>
    sourcesIn(app)
      .filter((it) => identity.isHere(textAt(it, 'repoURL')))
      .map((it) => textAt(it, 'targetRevision')),
  ) as [string[], string[]];
  if (before.length === 0 || after.length === 0) return [];
  return [...new Set([...before, ...after])]
    .filter((revision) => before.includes(revision) !== after.includes(revision) && isAssumed(revision))
    .map((revision) => `${revision} was taken for the branch under review, so what it really holds was not compared`);
}

/** A sentence for each URL that may be another address of this repository, and whose apps have an edited folder. */
export function appsAtOtherAddresses({ apps, identity }: Deployment, changed: readonly string[]): string[] {
  const touched = withFolders(changed);
  const sources = gitSourcesOf(apps.flatMap(({ plan }) => plan.application?.value ?? []));
  const urlsOf = (all: readonly JsonObject[]): string[] => [...new Set(all.map((it) => textAt(it, 'repoURL')))];
  const own = urlsOf(sources).filter(identity.isHere);
  return urlsOf(sources.filter((it) => textAt(it, 'path') && touched.has(folderOf(it))))
    .filter((url) => !identity.isHere(url) && own.some((it) => isAlike(url, it)))
    .map(
      (url) =>
        `${withoutLogin(url)} is another repository, so the edited files do not reach its apps; if it is this one, list it under repoURLs`,
    );
}

/** A sentence for each other branch that such apps follow. */
export function appsOnOtherBranches({ apps, identity }: Deployment, changed: readonly string[]): string[] {
  const touched = withFolders(changed);
  const elsewhere = apps.flatMap((app) =>
    sourcesIn(app)
      .filter((it) => textAt(it, 'path') && identity.isHere(textAt(it, 'repoURL')) && touched.has(folderOf(it)))
      .map((it) => ({ name: app.name, branch: textAt(it, 'targetRevision') }))
      .filter(({ branch }) => !identity.isThisBranch(branch) && !looksPinned(branch)),
  );
  return [...groupBy(elsewhere, ({ branch }) => branch)].map(([branch, all]) => {
    const names = firstOf([...new Set(all.map(({ name }) => name))], APPS_SHOWN, String);
    return `the edited files do not reach what is on the branch ${branch}: ${names.join(', ')}`;
  });
}
