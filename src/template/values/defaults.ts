import { schemaError } from '../../app/findings.ts';
import { InputError } from '../../findings/finding.ts';
import { childSchema, type Schema } from '../../schema/schema.ts';
import { toPointer } from '../../util/field-path.ts';
import { isObject } from '../../util/json.ts';
import { entriesOf, itemsOf, sourcedList, sourcedMap, type Entry, type Sourced } from '../../yaml/sourced.ts';

/** The `default` keyword of a schema, as written. */
export type DefaultOf = (schema: Schema) => Entry | undefined;

/** Defaults inside one default. No real schema comes near; one that refers to itself would never end. */
const MAX_NESTED_DEFAULTS = 1000;

/** Merges values over a schema's defaults. A null removes its key, unless its JSON Pointer is among those `kept`. */
export function applyDefaults(root: Schema, values: Sourced, defaultOf: DefaultOf, kept: ReadonlySet<string>): Sourced {
  /** `budget` is set inside a default that stands in for an absent key. */
  function fill(schema: Schema | undefined, given: Sourced, pointer: string, budget?: { left: number }): Sourced {
    if (typeof given.value !== 'object' || given.value === null) return given;
    const below = (step: string | number): string => (kept.size > 0 ? pointer + toPointer([step]) : '');
    if (Array.isArray(given.value)) {
      return sourcedList(
        itemsOf(given).map((item, index) => fill(schema?.items, item, below(index), budget)),
        given,
      );
    }
    const written = entriesOf(overlay(schema && defaultOf(schema)?.node, given));
    const entries = new Map<string, Entry>();
    for (const [name, { key, node }] of written) {
      const child = childSchema(schema, name);
      // A misspelt key stays, to be reported: its null would have removed nothing.
      const isMisspelt = !child && schema?.additionalProperties === false && !schema.patternProperties;
      if (node.value === null && !isMisspelt && !kept.has(below(name))) continue;
      entries.set(name, { key, node: fill(child, node, below(name), budget) });
    }
    for (const [name, child] of Object.entries(schema?.properties ?? {})) {
      const fallback = written.has(name) ? undefined : defaultOf(child);
      if (!fallback || fallback.node.value === null) continue;
      const shared = budget ?? { left: MAX_NESTED_DEFAULTS };
      if (shared.left-- === 0) throw endless(fallback);
      entries.set(name, { key: fallback.key, node: fill(child, fallback.node, below(name), shared) });
    }
    return sourcedMap(entries, given);
  }
  return fill(root, values, '');
}

function overlay(base: Sourced | undefined, over: Sourced): Sourced {
  if (base === over || !isObject(base?.value) || !isObject(over.value)) return over;
  const entries = new Map(entriesOf(base));
  for (const [name, { key, node }] of entriesOf(over))
    entries.set(name, { key, node: overlay(entries.get(name)?.node, node) });
  return sourcedMap(entries, over);
}

function endless({ key }: Entry): InputError {
  const message = `this default expands to more than ${MAX_NESTED_DEFAULTS} others`;
  return new InputError([schemaError(key, message, 'a schema that contains itself cannot have a default there')]);
}
