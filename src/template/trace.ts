import type { Manifest } from '../kube/object.ts';
import { fromPointer, toPointer, type FieldPath } from '../util/field-path.ts';
import { append } from '../util/group.ts';
import { entriesOf, nodeAt, type Sourced, type Span } from '../yaml/sourced.ts';
import type { Conditional, Expression, Section, TemplateValue } from './ast.ts';
import { ConditionLog, type Condition, type SkippedText } from './conditions.ts';
import type { Draft } from './draft.ts';
import { fillPart } from './fill.ts';
import type { DraftPlan, Plan } from './plan.ts';
import type { Name } from './scope.ts';
import { childOf } from './value.ts';

/** Where a template writes a field, and from which of its values. */
export interface FieldOrigin {
  at: Span;
  values: FieldPath[];
  /** Those of the blocks around it, from the outermost. */
  conditions: { at: Span; isTrue: boolean; values: FieldPath[] }[];
  /** False if the template has no place for the field, and `at` is the nearest map or list around it. */
  isExact: boolean;
}

/** JSON Pointers into the values. */
type Reads = ReadonlySet<string>;

interface Document {
  plan: Plan;
  draft: Draft;
  /** By slot. */
  reads: readonly Reads[];
}

/** Watches one render, for `why` and `test`: the values that each tag reads, and which way each condition goes. */
export class TemplateTrace {
  /** The conditions that came out true, and those that came out false. */
  readonly outcomes = { true: new Set<Span>(), false: new Set<Span>() };
  readonly #pointers = new Map<Sourced, string>();
  readonly #computedFrom = new Map<Sourced, Reads>();
  readonly #readsByName = new WeakMap<Name<TemplateValue>, Reads>();
  readonly #conditions = new ConditionLog();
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
      // A literal serves every evaluation. Any other value keeps its first origin, though helpers such as `or` pass it on.
      if (result && expression.kind === 'literal') this.#computedFrom.delete(result);
      if (result && expression.kind === 'call' && !this.#computedFrom.has(result))
        this.#computedFrom.set(result, reads);
      return result;
    } finally {
      for (const pointer of reads) outer.add(pointer);
      [this.#open, this.#last] = [outer, reads];
    }
  }

  /** The name stands for the expression that was evaluated last, or for another name. */
  noteName(name: Name<TemplateValue>, other?: Name<TemplateValue>): void {
    this.#readsByName.set(name, other ? this.#readsByName.get(other)! : this.#last);
  }

  noteRead(start: TemplateValue, steps: readonly string[], name: Name<TemplateValue> | undefined): void {
    const named = name && (!start || steps.length === 0) ? this.#readsByName.get(name) : undefined;
    for (const pointer of named ?? this.#readsOf(start, steps) ?? []) this.#open.add(pointer);
  }

  noteCondition(at: Span, isTrue: boolean): void {
    this.outcomes[`${isTrue}`].add(at);
  }

  /** The block's subject was evaluated last. */
  enterBlock(block: Conditional | Section, isTrue: boolean, draft: Draft): void {
    this.noteCondition(block.subject, isTrue);
    this.#conditions.enter(block, { at: block.subject, isTrue, reads: [...this.#last] }, draft);
  }

  leaveBlock(): void {
    this.#conditions.leave();
  }

  noteText(draft: Draft): void {
    this.#conditions.notePiece(draft);
  }

  /** The expression that was evaluated last has filled the draft's next slot. */
  noteOutput(draft: Draft): void {
    this.#conditions.notePiece(draft);
    append(this.#readsByDraft, draft, this.#last);
  }

  noteDocument(node: Sourced, { documents: [plan, other] }: DraftPlan, draft: Draft): void {
    if (plan && !other) this.#documents.set(node, { plan, draft, reads: this.#readsByDraft.get(draft) ?? [] });
  }

  /** It also finds a field that was left out because its value is unset. Undefined for an item of a `List`. */
  originOf(manifest: Manifest, path: FieldPath): FieldOrigin | undefined {
    const document = this.#documents.get(manifest);
    return document && this.#find(document, document.plan, path, manifest);
  }

  /** Where a branch that was not taken matches the pattern: in one object, or else in any. */
  skippedText(pattern: RegExp, manifest?: Manifest): SkippedText[] {
    const draft = manifest && this.#documents.get(manifest)?.draft;
    return manifest && !draft ? [] : this.#conditions.skipped(pattern, draft);
  }

  /** `key` is where the field that `plan` fills is named. */
  #find(document: Document, plan: Plan, path: FieldPath, key: Span): FieldOrigin {
    const [step, ...rest] = path;
    const fill = (part: Plan): TemplateValue => fillPart(part, document.draft.values);
    const origin = (at: Span, isExact: boolean, reads: Iterable<string> = [], slots: number[] = []): FieldOrigin => ({
      at,
      isExact,
      values: this.#pathsOf(reads),
      conditions: this.#conditionsOf(document.draft, at, slots).map((it) => ({
        at: it.at,
        isTrue: it.isTrue,
        values: this.#pathsOf(it.reads),
      })),
    });
    if (plan.kind === 'slot') {
      const below = step === undefined ? undefined : this.#readsOf(fill(plan), path.map(String));
      return origin(plan.expression, true, below ?? document.reads[plan.slot], [plan.slot]);
    }
    if (plan.kind === 'text') {
      const slots = plan.parts.flatMap((part) => (typeof part === 'string' ? [] : part.slot));
      return origin(
        plan,
        step === undefined,
        slots.flatMap((slot) => [...document.reads[slot]!]),
        slots,
      );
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

  /** A slot is filled once, so it tells which round of a loop is meant. */
  #conditionsOf(draft: Draft, at: Span, slots: readonly number[]): Condition[] {
    if (slots.length === 0) return this.#conditions.aroundText(draft, at);
    return [...new Set(slots.flatMap((slot) => this.#conditions.aroundSlot(draft, slot)))];
  }

  #pathsOf(reads: Iterable<string>): FieldPath[] {
    return [...new Set(reads)].map((pointer) => fromPointer(pointer, this.#values!.value));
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
