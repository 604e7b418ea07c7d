import { describeType, isObject, type Json } from '../util/json.ts';
import { entriesOf, sourced, sourcedList, sourcedMap, UnplacedMap, type Entry, type Sourced } from '../yaml/sourced.ts';
import type { Value } from './ast.ts';
import type { Draft } from './draft.ts';
import { Fault, fault, type Findings } from './faults.ts';
import type { Budget } from './limits.ts';
import { DUPLICATE_HINT, type Interpolation, type ListPlan, type MapPlan, type Plan, type DraftPlan } from './plan.ts';
import { describe, isSet, textOf } from './value.ts';

/** The documents of a draft, less any that is empty or had something reported. */
export function fillDraft(plan: DraftPlan, { values, pieces }: Draft, budget: Budget, findings: Findings): Sourced[] {
  budget.spend(
    'outputSize',
    values.reduce((sum, node) => sum + (node ? budget.sizeOf(node.value) : 0), 0),
    pieces[0]!,
  );
  const fill = (document: Plan): Sourced | undefined => {
    const filler = new Filler(values, findings);
    const node = filler.fill(document);
    return filler.isSpoilt ? undefined : node;
  };
  const value = unlessAtFault(() => plan.plainFill?.(values));
  const first = plan.documents[0] as MapPlan;
  return value ? [new UnplacedMap(value, first, () => fill(first))] : plan.documents.flatMap((it) => fill(it) ?? []);
}

/** `Filler` meets the same fault, and goes on to find the rest. */
function unlessAtFault(fill: () => Json | undefined): Json | undefined {
  try {
    return fill();
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

/** Puts one draft's values into its plan. They arrive after parsing, which is why they cannot change the structure. */
class Filler {
  /** Something was reported, so the result lacks a part. */
  isSpoilt = false;
  readonly #values: readonly Value[];
  readonly #findings: Findings;

  constructor(values: readonly Value[], findings: Findings) {
    this.#values = values;
    this.#findings = findings;
  }

  /** Undefined if nothing is left of it. */
  fill(plan: Plan): Value {
    try {
      switch (plan.kind) {
        case 'constant':
          return plan.node;
        case 'slot':
          return this.#values[plan.slot];
        case 'text':
          return sourced(this.#text(plan), plan);
        case 'list':
          return this.#list(plan);
        case 'map':
          return this.#map(plan);
      }
    } catch (error) {
      this.#recover(error);
      return undefined;
    }
  }

  #text({ parts }: Interpolation): string {
    let text = '';
    for (const part of parts)
      text += typeof part === 'string' ? part : textOf(this.#values[part.slot], part.expression);
    return text;
  }

  #list(plan: ListPlan): Sourced<Json[]> | undefined {
    const items = plan.items.map((item) => this.fill(item)).filter((item) => item !== undefined);
    return items.length > 0 || plan.isFlow ? sourcedList(items, plan) : undefined;
  }

  #map(plan: MapPlan): Value {
    const entries = new Map<string, Entry>();
    let leftOut: Set<string> | undefined;
    for (const { key, value } of plan.pairs) {
      const node = this.fill(value);
      const name = this.#text(key);
      if (entries.has(name) || leftOut?.has(name)) this.#duplicate(key, name);
      else if (name === '<<' && isComputed(key)) this.#recover(fault(key, 'merge-key', 'a computed key cannot be <<'));
      else if (node) entries.set(name, { key, node });
      else (leftOut ??= new Set()).add(name);
    }
    const hasMerged = plan.merges.length > 0 && this.#merge(plan, entries);
    return entries.size > 0 || plan.isFlow || hasMerged ? sourcedMap(entries, plan) : undefined;
  }

  /** Adds what `<<` brings and `entries` lacks. Returns whether any map was given, even an empty one. */
  #merge({ merges }: MapPlan, entries: Map<string, Entry>): boolean {
    let hasMerged = false;
    for (const { at, value } of merges.toReversed()) {
      const node = this.fill(value);
      if (!isSet(node)) continue;
      if (!isObject(node.value))
        throw fault(at, 'wrong-type', `<< merges a map, and this is ${describeType(node.value)}`);
      hasMerged = true;
      for (const [name, entry] of entriesOf(node)) if (!entries.has(name)) entries.set(name, entry);
    }
    return hasMerged;
  }

  #duplicate(key: Interpolation, name: string): void {
    const message = isComputed(key)
      ? `${describe(key)} gives a key that this map has already`
      : `the key ${name} appears twice`;
    this.#recover(fault(key, 'duplicate-key', message, DUPLICATE_HINT));
  }

  #recover(error: unknown): void {
    this.#findings.recover(error);
    this.isSpoilt = true;
  }
}

function isComputed({ parts }: Interpolation): boolean {
  return parts.some((part) => typeof part !== 'string');
}
