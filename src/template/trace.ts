import type { Manifest } from '../kube/object.ts';
import { fromPointer, toPointer, type FieldPath } from '../util/field-path.ts';
import { append } from '../util/group.ts';
import { entriesOf, nodeAt, type Sourced, type Span } from '../yaml/sourced.ts';
import type { Expression, TemplateValue } from './ast.ts';
import type { Draft } from './draft.ts';
import { fillPart } from './fill.ts';
import type { DraftPlan, Plan } from './plan.ts';
import { childOf } from './value.ts';

/** Where a template writes a field, and from which of its values. */
export interface FieldOrigin {
  at: Span;
  values: FieldPath[];
  /** False if the template has no place for the field, and `at` is the nearest map or list around it. */
  isExact: boolean;
}

/** JSON Pointers into the values. */
type Reads = ReadonlySet<string>;

interface Document {
  plan: Plan;
  slots: readonly TemplateValue[];
  /** By slot. */
  reads: readonly Reads[];
}

/** Watches one render, for `why` and `test`: the values that each tag reads, and which way each condition goes. */
export class TemplateTrace {
  /** The conditions that came out true, and those that came out false. */
  readonly outcomes = { true: new Set<Span>(), false: new Set<Span>() };
  readonly #pointers = new Map<Sourced, string>();
  readonly #computedFrom = new Map<Sourced, Reads>();
  readonly #readsByDraft = new Map<Draft, Reads[]>();
  readonly #documents = new Map<Sourced, Document>();
  #values: Sourced | undefined;
  /** Those of the expression that is being evaluated, and of the last one that was. */
  #open = new Set<string>();
  #last: Reads = new Set();

  noteValues(values: Sourced): void {
    const visit = (node: Sourced, pointer: string): void => {
      this.#pointers.set(node, pointer);
      node.items?.forEach((item, index) => visit(item, `${pointer}/${index}`));
      node.entries?.forEach((entry, name) => visit(entry.node, pointer + toPointer([name])));
    };
    visit((this.#values = values), '');
  }

  watch(expression: Expression, evaluate: () => TemplateValue): TemplateValue {
    const [outer, reads] = [this.#open, new Set<string>()];
    this.#open = reads;
    try {
      const result = evaluate();
      if (result && expression.kind === 'call') this.#computedFrom.set(result, reads);
      return result;
    } finally {
      for (const pointer of reads) outer.add(pointer);
      [this.#open, this.#last] = [outer, reads];
    }
  }

  noteRead(start: TemplateValue, steps: readonly string[]): void {
    for (const pointer of this.#readsOf(start, steps) ?? []) this.#open.add(pointer);
  }

  noteCondition(at: Span, isTrue: boolean): void {
    this.outcomes[`${isTrue}`].add(at);
  }

  /** The expression that was evaluated last has filled the draft's next slot. */
  noteOutput(draft: Draft): void {
    append(this.#readsByDraft, draft, this.#last);
  }

  noteDocument(node: Sourced, { documents: [plan, other] }: DraftPlan, draft: Draft): void {
    if (plan && !other)
      this.#documents.set(node, { plan, slots: draft.values, reads: this.#readsByDraft.get(draft) ?? [] });
  }

  /** It also finds a field that was left out because its value is unset. Undefined for an item of a `List`. */
  originOf(manifest: Manifest, path: FieldPath): FieldOrigin | undefined {
    const document = this.#documents.get(manifest);
    return document && this.#find(document, document.plan, path, manifest);
  }

  /** `key` is where the field that `plan` fills is named. */
  #find(document: Document, plan: Plan, path: FieldPath, key: Span): FieldOrigin {
    const [step, ...rest] = path;
    const fill = (part: Plan): TemplateValue => fillPart(part, document.slots);
    const origin = (at: Span, isExact: boolean, reads: Iterable<string> = []): FieldOrigin => ({
      at,
      isExact,
      values: [...new Set(reads)].map((pointer) => fromPointer(pointer, this.#values!.value)),
    });
    if (plan.kind === 'slot') {
      const below = step === undefined ? undefined : this.#readsOf(fill(plan), path.map(String));
      return origin(plan.expression, true, below ?? document.reads[plan.slot]);
    }
    if (plan.kind === 'text') {
      const reads = plan.parts.flatMap((part) => (typeof part === 'string' ? [] : [...document.reads[part.slot]!]));
      return origin(plan, step === undefined, reads);
    }
    if (plan.kind === 'constant') {
      const node = nodeAt(plan.node, ...path);
      return origin(node ?? key, node !== undefined || step === undefined);
    }
    if (step === undefined) return origin(key, true);
    if (plan.kind === 'list') {
      const item = plan.items.filter(fill)[Number(step)];
      return item ? this.#find(document, item, rest, fill(item)!) : origin(key, false);
    }
    const pair = plan.pairs.find((it) => fill(it.key)?.value === step);
    const merged = plan.merges.findLast(({ value }) => entriesOf(fill(value)).has(String(step)));
    if (merged && !(pair && fill(pair.value))) return this.#find(document, merged.value, path, merged.at);
    return pair ? this.#find(document, pair.value, rest, pair.key) : origin(key, false);
  }

  /** The values that a part of `node` is, or was computed from. Undefined if that is not known. */
  #readsOf(node: TemplateValue, [step, ...rest]: readonly string[]): Iterable<string> | undefined {
    if (!node) return undefined;
    const pointer = this.#pointers.get(node);
    if (pointer !== undefined) return [pointer + toPointer(step === undefined ? [] : [step, ...rest])];
    const child = step !== undefined && (node.entries ?? node.items) ? childOf(node, step) : undefined;
    return child ? (this.#readsOf(child, rest) ?? []) : this.#computedFrom.get(node);
  }
}
