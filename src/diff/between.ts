// Compares two renders with each other. No cluster takes part, so nothing is predicted and there are no risks.
import { groupKindOf, identityOf, type KubeObject } from '../kube/object.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { groupBy } from '../util/group.ts';
import { changeOf, type Change } from './change.ts';
import { compareFields } from './compare.ts';

/** An object on one side, the other, or both. */
export interface ObjectPair {
  before?: KubeObject | undefined;
  after?: KubeObject | undefined;
}

const nameOf = (object: KubeObject): string =>
  `${groupKindOf(object)}/${object.metadata.name ?? object.metadata.generateName}`;

/** Pairs objects by identity, and those that are left by kind and name. They keep the order of `after`, and the unpaired of `before` follow. */
export function pairObjects(before: readonly KubeObject[], after: readonly KubeObject[]): ObjectPair[] {
  const pairs: ObjectPair[] = after.map((object) => ({ after: object }));
  const left = new Set(before);
  for (const keyOf of [identityOf, nameOf]) {
    const waiting = groupBy(left, keyOf);
    for (const pair of pairs) {
      pair.before ??= waiting.get(keyOf(pair.after!))?.shift();
      if (pair.before) left.delete(pair.before);
    }
  }
  return [...pairs, ...Array.from(left, (object) => ({ before: object }))];
}

/** It is not masked yet. */
export function changeBetween({ before, after }: ObjectPair, catalog: SchemaCatalog): Change {
  if (!after) return changeOf(before!, 'delete', { content: before! });
  if (!before) return changeOf(after, 'create', { content: after });
  const fields = compareFields(before, after, catalog.find(after.apiVersion, after.kind)?.schema);
  return changeOf(after, fields.length > 0 ? 'update' : 'unchanged', { fields });
}
