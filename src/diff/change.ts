import type { Json } from '../manifest/json.ts';

/** What a sync does to one object. `kept` is no difference: the object differs or is gone, and the sync leaves it. */
export type Action = 'create' | 'update' | 'delete' | 'unchanged' | 'kept' | 'rejected';

export type Risk = 'restart' | 'adopt' | 'upgrade' | 'downgrade' | 'version-skew' | 'data-loss';

/** One difference. A new field has no `from`, and a removed one no `to`. */
export interface FieldChange {
  /** A JSON Pointer. List positions are those after the sync, except that of a removed item. */
  pointer: string;
  /** For people, with list items by key: `spec.containers[name=api].image`. */
  path: string;
  /** For a list that is reordered, `from` and `to` hold its items' keys. */
  from?: Json;
  to?: Json;
  /** The value is secret, so there is neither `from` nor `to`. */
  hidden?: true;
}

export interface Change {
  apiVersion: string;
  kind: string;
  namespace: string | null;
  name: string;
  action: Action;
  risks: Risk[];
  /** Why the object is `kept` or `rejected`. */
  reason: string | null;
  /** Empty for an object that is created or deleted whole. */
  fields: FieldChange[];
}
