import type { KubeObject } from '../../kube/object.ts';
import { compareQuantities, parseQuantity } from '../../kube/quantity.ts';
import { isQuantity } from '../../schema/normal/go-types.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { valueAt, type FieldPath } from '../../util/field-path.ts';
import { isEqual, isObject, type Json } from '../../util/json.ts';

/** One reason why the server refuses a write. */
export interface Refusal {
  path: FieldPath;
  message: string;
  /** Left out where the fix is the usual one: revert the change, or create the object anew. */
  hint?: string | undefined;
}

/** What a rule may need besides the two values. */
export interface UpdateContext {
  /** With its status, which the two sides of a transition lack. */
  live: KubeObject;
  /** The cluster's minor version: 34 for Kubernetes 1.34. */
  minor: number;
}

/** A false value means no refusal, so that a rule can read `isWrong && field.refuse(…)`. */
export type Refusals = Refusal | false | undefined | readonly Refusals[];

export type TransitionRule = (object: Transition, context: UpdateContext) => Refusals;

/** Rules by `Kind.group`. */
export type TransitionRules = Readonly<Record<string, TransitionRule>>;

/** One field before and after an update, in normal form. */
export class Transition {
  readonly from: Json | undefined;
  readonly to: Json | undefined;
  readonly path: FieldPath;
  readonly #schema: Schema | undefined;

  constructor(from: Json | undefined, to: Json | undefined, schema: Schema | undefined, path: FieldPath = []) {
    this.from = from;
    this.to = to;
    this.path = path;
    this.#schema = schema;
  }

  at(...steps: FieldPath): Transition {
    const schema = steps.reduce(childSchema, this.#schema);
    return new Transition(valueAt(this.from, steps), valueAt(this.to, steps), schema, [...this.path, ...steps]);
  }

  /** The fields or items of either side. */
  get children(): Transition[] {
    const steps = [this.from, this.to].flatMap((side): FieldPath => {
      if (Array.isArray(side)) return [...side.keys()];
      return isObject(side) ? Object.keys(side).sort() : [];
    });
    return [...new Set(steps)].map((step) => this.at(step));
  }

  get changed(): boolean {
    return this.#firstChange() !== undefined;
  }

  /** Whether a quantity falls (-1), stays (0) or rises (1); undefined unless both sides are quantities. */
  get trend(): number | undefined {
    const [from, to] = [this.from, this.to].map((side) => (typeof side === 'string' ? parseQuantity(side) : undefined));
    return from && to && compareQuantities(to, from);
  }

  refuse(message: string, hint?: string): Refusal {
    return { path: this.path, message, hint };
  }

  /** Refuses any change, at the first place where it shows. */
  immutable(message = 'it is immutable', hint?: string): Refusals {
    return this.#firstChange()?.refuse(message, hint);
  }

  immutableOnceSet(): Refusals {
    return this.from !== undefined && this.immutable('it is immutable once set');
  }

  immutableExcept(mutable: readonly string[], message?: string, hint?: string): Refusals {
    const others = this.children.filter(({ path }) => !mutable.includes(String(path.at(-1))));
    return others.map((field) => field.immutable(message, hint));
  }

  /** To the server's comparison, `1Gi` and `1073741824` are the same. */
  #firstChange(): Transition | undefined {
    const { from, to } = this;
    if (isEqual(from, to) || (this.#schema && isQuantity(this.#schema) && this.trend === 0)) return undefined;
    const alike = Array.isArray(from) && Array.isArray(to) ? from.length === to.length : isObject(from) && isObject(to);
    if (!alike) return this;
    return this.children.map((child) => child.#firstChange()).find(Boolean);
  }
}

/** The rule that these fields, each written as `spec.selector`, never change. */
export function immutable(...fields: string[]): TransitionRule {
  return (object) => fields.map((field) => object.at(...field.split('.')).immutable());
}

export function refusalsIn(refusals: Refusals): Refusal[] {
  if (!refusals) return [];
  return 'path' in refusals ? [refusals] : refusals.flatMap(refusalsIn);
}
