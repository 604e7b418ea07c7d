// The CRDs and policies that judge a render's objects, and are not among them.
import type { Skipped } from '../findings/finding.ts';
import { groupKindOf, type KubeObject } from '../kube/object.ts';
import type * as GivenFaults from '../live/given-faults.ts';
import { definedKind, isCrd } from '../schema/crd.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';

const checked = new WeakMap<KubeObject, Promise<Skipped[]>>();

/**
 * Validates each when an object first needs it, since a folder may hold hundreds. Call it after the objects, which look up their schemas.
 * A file that an option gives is named at the end of the run. A render has no time for the others.
 */
export async function checkJudges(parts: readonly RenderedApp[], run: Run, isRender = false): Promise<Skipped[]> {
  const given = [...(await run.crdManifests()), ...run.schemas.usedCrds];
  const others = isRender ? [] : parts.flatMap(({ crds }) => crds);
  const policies = parts.flatMap((it) => it.policies ?? []);
  const skipped = run.options.policies?.length
    ? await (await import('../live/given-policies.ts')).gapsOfGivenPolicies(parts.flatMap(objectsOf), run)
    : [];
  if (given.length + others.length + policies.length === 0) return skipped;

  const kinds = new Set(parts.flatMap(objectsOf).map(groupKindOf));
  const isNeeded = (crd: KubeObject): boolean => isCrd(crd) && kinds.has(definedKind(crd));
  for (const crd of given.filter(({ value }) => isNeeded(value)))
    await once(crd.value, ({ skipIfInvalid }) => skipIfInvalid([crd], run.root).then(() => []));
  for (const object of [...others.filter(isNeeded), ...policies])
    skipped.push(...(await once(object, ({ skipsIfInvalid }) => skipsIfInvalid(object, run))));
  return skipped;
}

function once(object: KubeObject, check: (faults: typeof GivenFaults) => Promise<Skipped[]>): Promise<Skipped[]> {
  if (!checked.has(object)) checked.set(object, import('../live/given-faults.ts').then(check));
  return checked.get(object)!;
}
