import { LAST_APPLIED } from '../diff/last-applied.ts';
import { writeJson } from '../manifest/json-text.ts';
import { identityOf, type KubeObject } from '../manifest/object.ts';
import { fixedState, type LiveState } from '../pipeline/live-state.ts';
import type { SchemaCatalog } from '../schema/catalog.ts';
import { normalForm } from '../schema/normal/normal-form.ts';
import { isPartial } from '../sync/ownership.ts';
import { TRACKING_ID, trackingIdOf } from '../sync/tracking.ts';

/** A cluster in which the base was synced, and nothing happened since. */
export function baseState(
  base: readonly KubeObject[],
  head: readonly KubeObject[],
  app: string,
  catalog: SchemaCatalog,
): LiveState {
  const rendered = new Set(base.map(identityOf));
  // A partial object amends one that someone else made.
  const foreign = head
    .filter((object) => isPartial(object) && !rendered.has(identityOf(object)))
    .map(({ apiVersion, kind, metadata: { name = '', namespace } }) => ({
      apiVersion,
      kind,
      metadata: { name, ...(namespace && { namespace }) },
    }));
  return fixedState([...base, ...foreign].map((object) => synced(object, app, catalog)));
}

function synced(object: KubeObject, app: string, catalog: SchemaCatalog): KubeObject {
  const kind = catalog.find(object.apiVersion, object.kind);
  const stored = normalForm(object, kind);
  if (kind?.namespaced === false) delete stored.metadata.namespace;
  // Argo CD does not mark a CRD, and so never prunes one.
  const mark = object.kind !== 'CustomResourceDefinition' && { [TRACKING_ID]: trackingIdOf(stored, app) };
  stored.metadata.annotations = { ...stored.metadata.annotations, ...mark, [LAST_APPLIED]: writeJson(object) };
  if (object.kind !== 'PersistentVolumeClaim') return stored;
  // By now it has the cluster's default class and a volume, without which it could not grow.
  return { ...stored, spec: { storageClassName: 'default', ...(stored.spec as object) }, status: { phase: 'Bound' } };
}
