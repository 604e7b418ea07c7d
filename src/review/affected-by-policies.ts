// A change to one app's policies reaches the other apps on its cluster, though it touches none of their files.
import { byIdentity, identityOf, type KubeObject } from '../kube/object.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import type { SharedPolicies } from '../repository/shared-policies.ts';
import { isEqual } from '../util/json.ts';
import { isEvaluated, isPolicy, namespaceJudgedBy } from '../validate/admission/policies.ts';
import type { Pair } from './pairs.ts';

export type PolicySides = Record<'base' | 'head', SharedPolicies>;

/** The apps, of either side, that may be judged by a policy which differs within one of these pairs. */
export async function affectedByPolicies(
  pairs: readonly Pair[],
  sides: PolicySides,
): Promise<Set<DeployedApp | undefined>> {
  const affected = new Set<DeployedApp | undefined>();
  const addAffected = async (pair: Pair): Promise<void> => {
    const [before, after] = await Promise.all([installed(pair.base, sides.base), installed(pair.head, sides.head)]);
    const edited = [...differing(before, after), ...differing(after, before)];
    const scopes = new Set(edited.filter((it) => isEvaluated(it) || !isPolicy(it)).map(namespaceJudgedBy));
    const namespaces = [...scopes].filter((it) => it !== undefined);
    for (const side of ['base', 'head'] as const) {
      const owner = pair[side];
      if (!owner || scopes.size === 0) continue;
      const reached = scopes.has(undefined)
        ? sides[side].appsOnClusterOf(owner)
        : await sides[side].tenantsOf(owner, namespaces);
      for (const app of reached) affected.add(app);
    }
  };
  await Promise.all(pairs.map(addAffected));
  return affected;
}

async function installed(app: DeployedApp | undefined, side: SharedPolicies): Promise<KubeObject[]> {
  return app ? side.installedBy(app) : [];
}

function differing(objects: readonly KubeObject[], others: readonly KubeObject[]): KubeObject[] {
  const index = byIdentity(others);
  return objects.filter((object) => !isEqual(object, index.get(identityOf(object))));
}
