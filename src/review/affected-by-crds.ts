// An edit to a CRD reaches the other apps that hold its resources, though it touches none of their files.
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import { isTemplated, type DeployedApp } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import { Mentions } from '../repository/mentions.ts';
import { clusterOf, type SharedObjects } from '../repository/shared-objects.ts';
import { definedKind, isCrd } from '../schema/crd.ts';
import type { TypeName } from '../schema/schema.ts';
import { textAt } from '../util/field-path.ts';
import { append, groupBy } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Side } from './other-apps.ts';
import type { Pair } from './pairs.ts';

/** By app of the head, the CRDs of the kinds in its files that one of these pairs edits on its cluster. */
export async function affectedByCrds(
  pairs: readonly Pair[],
  { base, head }: Record<Side, Deployment>,
  shared: Record<Side, SharedObjects>,
): Promise<Map<DeployedApp | undefined, KubeObject[]>> {
  const affected = new Map<DeployedApp | undefined, KubeObject[]>();
  // A patch, a value or another path may change a CRD whose own file stays as it is.
  const [oldFiles, files] = [withFolders(base.fileIndex.mentions.crds), withFolders(head.fileIndex.mentions.crds)];
  let mentions: Mentions | undefined;
  const formerOwners = pairs.flatMap(({ base: app }) => (app?.plan.dependencies?.meets(oldFiles) ? app : []));
  for (const { head: owner } of pairs) {
    if (!owner?.plan.dependencies?.meets(files)) continue;
    // A CRD may move to another app as it changes.
    const onCluster = formerOwners.filter((it) => clusterOf(it) === clusterOf(owner));
    const inInstance = onCluster.filter((it) => it.instance.name === owner.instance.name);
    const oldCrds = await Promise.all(
      (inInstance.length > 0 ? inInstance : onCluster).map((it) => crdsOf(it, shared.base)),
    );
    const old = groupBy(oldCrds.flat(), definedKind);
    if (old.size === 0) continue;
    // What keelson only guessed to be deployed must not fail what surely is.
    const sameCluster = head.apps.filter(
      (it) => it.instance === owner.instance && clusterOf(it) === clusterOf(owner) && (!owner.guess || it.guess),
    );
    for (const crd of await crdsOf(owner, shared.head)) {
      const kind = definedKind(crd);
      if (old.get(kind)?.some(({ spec }) => isEqual(spec, crd.spec)) ?? true) continue;
      for (const app of usersOf(crd, sameCluster, (mentions ??= new Mentions(head)))) append(affected, app, crd);
    }
  }
  return affected;
}

export function isDefinedBy(crds: readonly KubeObject[] | undefined, type: TypeName): boolean {
  return crds?.some((crd) => definedKind(crd) === groupKindOf(type)) ?? false;
}

/** A template or a Jsonnet program may take its apiVersion from elsewhere, so there the kind is enough. */
function usersOf(crd: KubeObject, apps: readonly DeployedApp[], mentions: Mentions): DeployedApp[] {
  const kind = textAt(crd, 'spec', 'names', 'kind');
  const withKind = mentions.filesWith({ kind });
  const ofTemplates = withFolders(withKind);
  const ofOthers = withFolders([
    ...mentions.filesWith({ kind, apiVersion: textAt(crd, 'spec', 'group') }),
    ...withKind.filter((file) => file.endsWith('sonnet')),
  ]);
  return apps.filter((app) => app.plan.dependencies?.meets(isTemplated(app) ? ofTemplates : ofOthers));
}

async function crdsOf(app: DeployedApp, shared: SharedObjects): Promise<KubeObject[]> {
  return objectsOf({ manifests: (await shared.manifestsOf(app)) ?? [] }).filter(isCrd);
}
