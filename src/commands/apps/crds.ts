// The CRDs that other apps install on an app's cluster: first in these renders, then in the apps that were not asked for.
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import type { DeployedApp } from '../../repository/deployed-app.ts';
import { clusterOf, type SharedObjects } from '../../repository/shared-objects.ts';
import { definedKind, isCrd } from '../../schema/crd.ts';
import { groupBy } from '../../util/group.ts';
import { isEqual, isObject, mapValues, type Json } from '../../util/json.ts';
import { objectsOf } from '../../workspace/rendered.ts';
import type { AppRender } from './render.ts';

/** `doubts` name the CRDs of which several apps install different copies. */
export type CrdFinder = (
  app: DeployedApp,
  objects: readonly KubeObject[],
) => Promise<{ crds: KubeObject[]; doubts: string[] }>;

interface Copy {
  app: DeployedApp;
  crd: KubeObject;
}

export function crdFinder(renders: readonly AppRender[], others: SharedObjects): CrdFinder {
  const keyOf = (app: DeployedApp, groupKind: string): string =>
    [app.instance.name, clusterOf(app), groupKind].join('\n');
  const installed = groupBy(
    renders.flatMap(({ app, result }) =>
      (result instanceof Error ? [] : objectsOf(result).filter(isCrd)).map((crd): Copy => ({ app, crd })),
    ),
    ({ app, crd }) => keyOf(app, definedKind(crd)),
  );
  return async (app, objects) => {
    const copiesFor = (object: KubeObject): Copy[] | undefined => installed.get(keyOf(app, groupKindOf(object)));
    const needed = [...new Set(objects.map(copiesFor))].filter((it) => it !== undefined);
    const rest = objects.filter((object) => !copiesFor(object));
    return {
      crds: [...needed.map((copies) => copies.at(-1)!.crd), ...(await others.crdsFor(app, rest))],
      // An app's own copy judges its objects.
      doubts: needed.filter((copies) => !copies.some((it) => it.app === app)).flatMap(doubtAbout),
    };
  };
}

/** Without descriptions, which decide nothing. A field of that name has a map for its schema, and stays. */
function checksOf(part: Json): Json {
  if (Array.isArray(part)) return part.map(checksOf);
  if (!isObject(part)) return part;
  const { description, ...rest } = part;
  return mapValues(typeof description === 'string' ? rest : part, checksOf);
}

function doubtAbout(copies: readonly Copy[]): string[] {
  const { app, crd } = copies.at(-1)!;
  const other = copies.find(
    (it) => !isEqual(it.crd.spec, crd.spec) && !isEqual(checksOf(it.crd.spec!), checksOf(crd.spec!)),
  );
  return other
    ? [`${definedKind(crd)} was checked against the CRD of ${app.name}, and not the other one of ${other.app.name}`]
    : [];
}
