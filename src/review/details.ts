// Field changes that Argo CD does not compute, and that a reviewer needs.
import { withNote, withRisks, type Change } from '../diff/change.ts';
import { compareFields } from '../diff/compare.ts';
import { masked } from '../diff/masked.ts';
import { newPrivileges } from '../diff/risks/privilege.ts';
import { clusterContexts } from '../evaluation/context.ts';
import { byIdentity, counterpartIn, type KubeObject } from '../kube/object.ts';
import { about, refKey } from '../kube/reference.ts';
import { isHook } from '../sync/options.ts';
import { isEqual } from '../util/json.ts';
import { objectsOf, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { leftBehind, withIdleEdits } from './idle-edits.ts';

/** How kustomize ends the name of a ConfigMap or Secret that it generates. */
const CONTENT_HASH = /(?<=^(?:ConfigMap|Secret)\/.*)-[2456789bcdfghkmt]{10}$/;

/**
 * Adds what only the two renders tell: the fields of a hook and of an object that replaces one under another hash,
 * and the edits and removals that a sync does not carry out.
 */
export function withDetails(
  changes: readonly Change[],
  base: RenderedApp | undefined,
  head: RenderedApp,
  run: Run,
): Change[] {
  const { catalog } = clusterContexts(base ? [base, head] : [head], run)([head]);
  const keyOf = (object: KubeObject): string =>
    refKey(about(object, catalog.find(object.apiVersion, object.kind)?.namespaced).ref);
  const byKey = (desired: RenderedApp | undefined): Map<string, KubeObject> => {
    const inTurn = numberer();
    return new Map(
      (desired ? objectsOf(desired) : []).map((it) => [it.metadata.name ? keyOf(it) : inTurn(keyOf(it)), it]),
    );
  };
  const [before, after] = [byKey(base), byKey(head)];
  const inBase = byIdentity([...before.values()]);
  const replaced = new Map(
    [...before]
      .filter(([key]) => !after.has(key) && CONTENT_HASH.test(key))
      .map(([key, object]) => [key.replace(CONTENT_HASH, ''), object]),
  );
  const withFields = (change: Change, from: KubeObject, to: KubeObject): Change => {
    const fields = compareFields(from, to, catalog.find(to.apiVersion, to.kind)?.schema);
    return masked({ ...change, fields: fields.filter(({ pointer }) => pointer !== '/metadata/name') }, run.masker);
  };

  const known = new Set(changes.map(refKey));
  const left = [...before].flatMap(([key, object]) =>
    after.has(key) || known.has(key) ? [] : (leftBehind(object) ?? []),
  );
  const inTurn = numberer();
  const detailed = changes.map((change): Change => {
    const key = after.has(`${refKey(change)} 1`) ? inTurn(refKey(change)) : refKey(change);
    const [from, to] = [before.get(key), after.get(key)];
    if (change.action === 'kept' && to && isHook(to)) {
      const marked = withRisks(
        change,
        newPrivileges(from, to, (object) => counterpartIn(inBase, object)),
      );
      if (!from) return masked({ ...marked, content: to }, run.masker);
      const hook = withFields(marked, from, to);
      return hook.fields.length > 0 ? hook : { ...change, action: 'unchanged', reason: null };
    }
    if (from && to && !isEqual(from, to))
      return withIdleEdits(change, [from, to], catalog.find(to.apiVersion, to.kind)?.schema, run.masker);
    const old = change.action === 'create' && to && replaced.get(key.replace(CONTENT_HASH, ''));
    if (!old) return change;
    return withFields(withNote(change, `it replaces ${old.metadata.name}`), old, to);
  });
  return [...detailed, ...left];
}

/** Several hooks may have one `generateName`, and are told apart by their order. */
function numberer(): (key: string) => string {
  const counts = new Map<string, number>();
  return (key) => `${key} ${counts.set(key, (counts.get(key) ?? 0) + 1).get(key)}`;
}
