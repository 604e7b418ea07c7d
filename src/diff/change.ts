import type { ObjectRef } from '../findings/finding.ts';
import type { KubeObject } from '../kube/object.ts';
import { refOf } from '../kube/reference.ts';
import type { Json } from '../util/json.ts';

/** What a sync does to one object. `kept` is no difference: the object differs or is gone, and the sync leaves it. */
export type Action = 'create' | 'update' | 'delete' | 'unchanged' | 'kept' | 'rejected';

export type Risk =
  | 'restart'
  | 'recreate'
  | 'adopt'
  | 'upgrade'
  | 'downgrade'
  | 'version-skew'
  | 'data-loss'
  | 'pods-refused'
  | 'privilege';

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
  /** Beside what `from` and `to` show, a secret in them changes. */
  secretChanged?: true;
  /** Set on a hidden field that comes or goes. */
  presence?: 'added' | 'removed';
}

/** An entry of an app file's `allow`. */
export interface Allowance {
  risk: string;
  object: string;
  to?: string;
}

/** One reason why a change carries a risk. */
export interface RiskDetail {
  risk: Risk;
  message: string;
  /** Set on a blocking risk: the entry that would permit it. */
  allow?: Allowance;
  /** It is a blocking risk, and nothing permits it. */
  blocks: boolean;
}

export interface Change extends ObjectRef {
  action: Action;
  risks: Risk[];
  /** Why the object is `kept` or `rejected`. */
  reason: string | null;
  /** Empty for an object that is created or deleted whole, unless a review knows which one it replaces. */
  fields: FieldChange[];
  /** The masked object, for `create` and `delete`, and for a hook that a review finds new. */
  content?: KubeObject;
  /** How to fix a rejection. */
  hint?: string;
  /** What lies behind `risks`. */
  riskDetails?: RiskDetail[];
  /** What else someone who approves the change should know. */
  notes?: string[];
}

/** The causes that other code looks for, in a risk's message and in a rejection's reason. */
export const RECREATED_HOOK = 'it is a hook with the delete policy BeforeHookCreation';
export const MISSING_NAME = 'an apply needs a name';

export function changeOf(object: KubeObject, action: Action, rest?: Partial<Change>): Change {
  return { ...refOf(object), action, risks: [], reason: null, fields: [], ...rest };
}

/** The change with these risks after those that it has. */
export function withRisks(change: Change, added: RiskDetail[]): Change {
  const riskDetails = [...(change.riskDetails ?? []), ...added];
  return riskDetails.length === 0
    ? change
    : { ...change, risks: [...new Set(riskDetails.map(({ risk }) => risk))], riskDetails };
}

export function withNote(change: Change, note: string): Change {
  return { ...change, notes: [...(change.notes ?? []), note] };
}

export function isDifference({ action }: Change): boolean {
  return action !== 'unchanged' && action !== 'kept';
}

export function isBlocking({ action, riskDetails = [] }: Change): boolean {
  return action === 'rejected' || riskDetails.some(({ blocks }) => blocks);
}
