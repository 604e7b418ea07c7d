// One Argo CD holds one Application of a name, so two owners of it overwrite each other.
import type { Skipped } from '../findings/finding.ts';
import { groupBy } from '../util/group.ts';
import { withCopies } from './copies.ts';
import type { DeployedApp } from './deployed-app.ts';
import { clusterOf } from './shared-objects.ts';

/** Only in declared instances: inferred ones may stand for several. Copies in one parent's render are that parent's finding. */
export function namesakesIn(apps: readonly DeployedApp[]): Skipped[] {
  const known = apps
    .flatMap(withCopies)
    .filter((it) => it.instance.isDeclared && it.plan.application && !it.isRoot && !it.placeholderFor);
  // A parent may write its Applications to the Argo CD of another cluster.
  const byName = groupBy(known, (it) => [it.instance.name, it.parent && clusterOf(it.parent), it.name].join('\n'));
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
