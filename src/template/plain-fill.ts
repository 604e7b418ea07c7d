// Keeping every field's position takes most of a large render's time and memory, so the usual document is first filled without.
import type { Json, JsonObject } from '../util/json.ts';
import type { Value } from './ast.ts';
import type { Plan } from './plan.ts';
import { textOf } from './value.ts';

/** Gives undefined where nothing is left, as `Filler` does. Throws where a value cannot stand as text. */
export type PlainFill = (values: readonly Value[]) => Json | undefined;

/** Undefined for a plan that merges maps, computes a key, repeats one or has `__proto__`. Those have rules that only `Filler` knows. */
export function plainFillOf(plan: Plan): PlainFill | undefined {
  switch (plan.kind) {
    case 'constant': {
      const value = plan.node?.value;
      return () => value;
    }
    case 'slot': {
      const { slot } = plan;
      return (values) => values[slot]?.value;
    }
    case 'text':
      return (values) =>
        plan.parts.reduce<string>(
          (text, part) => text + (typeof part === 'string' ? part : textOf(values[part.slot], part.expression)),
          '',
        );
    case 'list': {
      const fills = plan.items.map(plainFillOf);
      if (fills.includes(undefined)) return undefined;
      return (values) => {
        let items = fills.map((fill) => fill!(values));
        if (items.includes(undefined)) items = items.filter((item) => item !== undefined);
        return items.length > 0 || plan.isFlow ? (items as Json[]) : undefined;
      };
    }
    case 'map': {
      const keys = plan.pairs.flatMap(({ key: { parts } }) =>
        parts.length === 1 && typeof parts[0] === 'string' ? parts[0] : [],
      );
      const fills = plan.pairs.map(({ value }) => plainFillOf(value));
      if (
        plan.merges.length > 0 ||
        new Set(keys).size < fills.length ||
        keys.includes('__proto__') ||
        fills.includes(undefined)
      )
        return undefined;
      return (values) => {
        let map: JsonObject | undefined = plan.isFlow ? {} : undefined;
        for (let index = 0; index < keys.length; index++) {
          const value = fills[index]!(values);
          if (value !== undefined) (map ??= {})[keys[index]!] = value;
        }
        return map;
      };
    }
  }
}
