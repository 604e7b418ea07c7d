import type { Problem } from '../../findings/finding.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { KindSchema } from '../../schema/schema.ts';
import type { FieldPath } from '../../util/field-path.ts';
import { isObject, type Json } from '../../util/json.ts';

/** A problem, before the rule that found it adds its id. */
export type Violation = Omit<Problem, 'rule'>;

/** The object being validated, as the server validates it: with defaults, and without empty values. */
export interface RuleContext {
  readonly object: KubeObject;
  readonly kind?: KindSchema | undefined;
  /** The cluster's minor version: 34 for Kubernetes 1.34. */
  readonly minor: number;
}

/** A field of an object, set or not. Nothing here throws: what has the wrong type reads as unset, and the schema check reports it. */
export class Field {
  readonly value: Json | undefined;
  readonly context: RuleContext;
  readonly parent: Field | undefined;
  /** Its key or position in `parent`. */
  readonly step: string | number;

  constructor(value: Json | undefined, context: RuleContext, parent?: Field, step: string | number = '') {
    this.value = value ?? undefined;
    this.context = context;
    this.parent = parent;
    this.step = step;
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  /** Empty unless it is a string, as in Go. */
  get text(): string {
    return typeof this.value === 'string' ? this.value : '';
  }

  get number(): number | undefined {
    return typeof this.value === 'number' || typeof this.value === 'bigint' ? Number(this.value) : undefined;
  }

  get items(): Field[] {
    const { value } = this;
    return Array.isArray(value) ? value.map((item, index) => new Field(item, this.context, this, index)) : [];
  }

  /** A map's values; each has its key as `step`. */
  get entries(): Field[] {
    const { value } = this;
    return isObject(value) ? Object.keys(value).map((key) => new Field(value[key], this.context, this, key)) : [];
  }

  get path(): FieldPath {
    return this.parent ? [...this.parent.path, this.step] : [];
  }

  /** What a message calls it: its key, or for an item, that of its list. */
  get name(): string {
    return typeof this.step === 'string' ? this.step : this.parent!.name;
  }

  at(key: string, second?: string, third?: string): Field {
    const child = new Field(childOf(this.value, key), this.context, this, key);
    return second === undefined ? child : child.at(second, third);
  }

  /** The same as `at(key).isSet`, without creating a Field. */
  has(key: string): boolean {
    return childOf(this.value, key) != null;
  }

  problem(message: string, hint?: string): Violation {
    return { path: this.path, message, ...(hint !== undefined && { hint }) };
  }

  /** Marks the key rather than the value: it is invalid, or must not be set. */
  keyProblem(message: string, hint?: string): Violation {
    return { ...this.problem(message, hint), part: 'key' };
  }

  /** Use it when the server's answer depends on more than the object, since a false error would block a sync. */
  warning(message: string, hint?: string): Violation {
    return { ...this.problem(message, hint), severity: 'warning' };
  }
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  // `isObject` and `own`, inlined because this is the hottest path.
  return typeof value === 'object' && !Array.isArray(value) && Object.hasOwn(value!, key) ? value![key] : undefined;
}
