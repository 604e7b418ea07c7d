// One Argo CD holds one Application of a name, so two owners of it overwrite each other.
import type { Skipped } from '../findings/finding.ts';
import { groupBy } from '../util/group.ts';
import { withCopies } from './copies.ts';
import type { DeployedApp } from './deployed-app.ts';
import { clusterOf } from './shared-objects.ts';

/** An inferred instance may stand for several, so there only one parent's apps are compared. Copies in one parent's render are that parent's finding. */
export function namesakesIn(apps: readonly DeployedApp[]): Skipped[] {
  const known = apps
    .flatMap(withCopies)
    .filter(
      (it) =>
        (it.instance.isDeclared || (it.parent && !it.parent.isRoot && !it.guess)) &&
        it.plan.application &&
        !it.isRoot &&
        !it.placeholderFor,
    );
  // A parent may write its Applications to the Argo CD of another cluster.
  const placeOf = ({ instance, parent }: DeployedApp): string | undefined =>
    instance.isDeclared ? parent && clusterOf(parent) : [...parent!.lineage, parent!.name].join(' > ');
  const byName = groupBy(known, (it) => [it.instance.name, placeOf(it), it.name].join('\n'));
  return [...byName.values()].flatMap(([first, ...others]) =>
    others
      .filter((it) => ownerOf(it) !== ownerOf(first!))
      .map((it) => ({
        file: it.definedIn,
        reason: `the Application ${it.name} comes from both ${ownerOf(first!)} and ${ownerOf(it)}, and Argo CD keeps only one of them`,
      })),
  );
}

function ownerOf({ lineage, definedIn }: DeployedApp): string {
  return lineage.at(-1) ?? definedIn;
}
