import { describeType, isObject, put, type Json, type JsonObject } from '../util/json.ts';
import {
  entriesOf,
  sourced,
  sourcedList,
  sourcedMap,
  LazySourcedMap,
  type Entry,
  type Sourced,
} from '../yaml/sourced.ts';
import type { TemplateValue } from './ast.ts';
import type { Draft } from './draft.ts';
import { StatementError, errorIn, Findings } from './error.ts';
import type { Budget } from './limits.ts';
import {
  DUPLICATE_HINT,
  hasSlots,
  type Interpolation,
  type ListPlan,
  type MapPlan,
  type Plan,
  type DraftPlan,
} from './plan.ts';
import { describe, isSet, textOf } from './value.ts';

/** The documents of a draft, without those that are empty or have errors. */
export function fillDraft(plan: DraftPlan, { values, pieces }: Draft, budget: Budget, findings: Findings): Sourced[] {
  budget.spend(
    'outputSize',
    values.reduce((sum, node) => sum + (node ? budget.sizeOf(node.value) : 0), 0),
    pieces[0]!,
  );
  const fill = (document: Plan): Sourced | undefined => {
    const filler = new Filler(values, findings);
    const node = filler.fill(document);
    return filler.hasErrors ? undefined : node;
  };
  const first = plan.documents[0] as MapPlan;
  try {
    const value = plan.isPlain && fillPlain(first, values);
    if (value) return [new LazySourcedMap(value, first, () => fill(first))];
  } catch (error) {
    // `Filler` reports the same error, and any others.
    if (!(error instanceof StatementError)) throw error;
  }
  return plan.documents.flatMap((it) => fill(it) ?? []);
}

/** A part of a draft that has been filled in whole, and so has no errors. */
export function fillPart(plan: Plan, values: readonly TemplateValue[]): TemplateValue {
  return new Filler(values, new Findings()).fill(plan);
}

/** The value that `Filler` gives, without the positions that take most of a large render's time and memory. */
function fillPlain(plan: Plan, values: readonly TemplateValue[]): Json | undefined {
  switch (plan.kind) {
    case 'constant':
      return plan.node?.value;
    case 'slot':
      return values[plan.slot]?.value;
    case 'text':
      return interpolate(plan, values);
    case 'list': {
      const items = plan.items.map((item) => fillPlain(item, values)).filter((item) => item !== undefined);
      return items.length > 0 || plan.isFlow ? items : undefined;
    }
    case 'map': {
      let map: JsonObject | undefined = plan.isFlow ? {} : undefined;
      for (const pair of plan.pairs) {
        const value = fillPlain(pair.value, values);
        if (value !== undefined) put((map ??= {}), interpolate(pair.key, values), value);
      }
      return map;
    }
  }
}

function interpolate({ parts }: Interpolation, values: readonly TemplateValue[]): string {
  let text = '';
  for (const part of parts) text += typeof part === 'string' ? part : textOf(values[part.slot], part.expression);
  return text;
}

/** Puts one draft's values into its plan. The YAML is already parsed, so no value can change its structure. */
class Filler {
  /** An error was reported, so the result is incomplete. */
  hasErrors = false;
  readonly #values: readonly TemplateValue[];
  readonly #findings: Findings;

  constructor(values: readonly TemplateValue[], findings: Findings) {
    this.#values = values;
    this.#findings = findings;
  }

  /** Undefined if it is unset, or if all its entries or items are. */
  fill(plan: Plan): TemplateValue {
    try {
      switch (plan.kind) {
        case 'constant':
          return plan.node;
        case 'slot':
          return this.#values[plan.slot];
        case 'text':
          return sourced(interpolate(plan, this.#values), plan);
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

  #list(plan: ListPlan): Sourced<Json[]> | undefined {
    const items = plan.items.map((item) => this.fill(item)).filter((item) => item !== undefined);
    return items.length > 0 || plan.isFlow ? sourcedList(items, plan) : undefined;
  }

  #map(plan: MapPlan): TemplateValue {
    const entries = new Map<string, Entry>();
    let leftOut: Set<string> | undefined;
    for (const { key, value } of plan.pairs) {
      const node = this.fill(value);
      const name = interpolate(key, this.#values);
      if (entries.has(name) || leftOut?.has(name)) this.#duplicate(key, name);
      else if (name === '<<' && hasSlots(key)) this.#recover(errorIn(key, 'merge-key', 'a computed key cannot be <<'));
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
        throw errorIn(at, 'wrong-type', `<< merges a map, and this is ${describeType(node.value)}`);
      hasMerged = true;
      for (const [name, entry] of entriesOf(node)) if (!entries.has(name)) entries.set(name, entry);
    }
    return hasMerged;
  }

  #duplicate(key: Interpolation, name: string): void {
    const message = hasSlots(key)
      ? `${describe(key)} gives a key that this map has already`
      : `the key ${name} appears twice`;
    this.#recover(errorIn(key, 'duplicate-key', message, DUPLICATE_HINT));
  }

  #recover(error: unknown): void {
    this.#findings.recover(error);
    this.hasErrors = true;
  }
}
