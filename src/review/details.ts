// Differences that mean nothing to a sync, and much to a reviewer.
import { describeChange, withNote, type Change } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { masked } from '../diff/masked.ts';
import type { Masker } from '../manifest/masker.ts';
import { describeObject, type KubeObject } from '../manifest/object.ts';
import { objectsOf, type Desired } from '../pipeline/desired.ts';
import { loadCatalog } from '../schema/catalog.ts';
import { isHook } from '../sync/hooks.ts';

/** How kustomize ends the name of a ConfigMap or Secret that it generates. */
const CONTENT_HASH = /(?<=^(?:ConfigMap|Secret) .*)-[2456789bcdfghkmt]{10}$/;

/** Gives fields to the changes that have none in a diff: to a hook, and to an object that replaces one under another hash. */
export function withDetails(changes: readonly Change[], base: Desired, head: Desired, masker: Masker): Change[] {
  const [before, after] = [byDescription(base), byDescription(head)];
  const catalog = loadCatalog(head.facts.kubeVersion);
  const replaced = new Map(
    [...before]
      .filter(([key]) => !after.has(key) && CONTENT_HASH.test(key))
      .map(([key, object]) => [key.replace(CONTENT_HASH, ''), object]),
  );
  const withFields = (change: Change, from: KubeObject, to: KubeObject): Change => {
    const fields = compareFields(from, to, catalog.find(to.apiVersion, to.kind)?.schema);
    return masked({ ...change, fields: fields.filter(({ pointer }) => pointer !== '/metadata/name') }, masker);
  };

  return changes.map((change) => {
    const key = describeChange(change);
    const [from, to] = [before.get(key), after.get(key)];
    if (change.action === 'kept' && from && to && isHook(to)) {
      const hook = withFields(change, from, to);
      return hook.fields.length > 0 ? hook : { ...change, action: 'unchanged', reason: null };
    }
    const old = change.action === 'create' && to && replaced.get(key.replace(CONTENT_HASH, ''));
    if (!old) return change;
    return withFields(withNote(change, `it replaces ${old.metadata.name}`), old, to);
  });
}

function byDescription(desired: Desired): Map<string, KubeObject> {
  return new Map(objectsOf(desired).map((object) => [describeObject(object), object]));
}
