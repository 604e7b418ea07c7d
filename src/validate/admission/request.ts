import type { RuleId } from '../../findings/rules.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { KindSchema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';

/** A write, as the validating admission plugins see it: in normal form, and with what the mutating ones add. */
export interface AdmissionRequest {
  object: KubeObject;
  /** Set for an update. */
  old?: KubeObject | undefined;
  kind: KindSchema | undefined;
  /** Empty for a cluster-scoped object, and for one whose namespace is not stated. */
  namespace: string;
  /** Set where a workload's controller sends it. */
  created?:
    | {
        /** What a message calls such objects: `pods`. */
        noun: string;
        /** How many of them exist at once, at least. */
        count: number;
        /** Where the workload describes a field of theirs. */
        source: (path: FieldPath) => FieldPath;
      }
    | undefined;
}

/** What one policy has against a request. */
export interface Objection {
  rule: RuleId;
  /** The objects that make up the policy. */
  policies: readonly KubeObject[];
  /** The policy, as a message names it. */
  by: string;
  reason: string;
  /** In the request's object. */
  path: FieldPath;
  hint?: string | undefined;
  /** The server lets the request pass. */
  isWarning?: boolean;
}

/** Takes note of a policy that has a say on a request and could not be evaluated. */
export type Undecided = (policy: string, why: string) => void;
