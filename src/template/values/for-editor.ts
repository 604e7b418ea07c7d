// A template's values schema as an editor must apply it: to one layer of values, before references are resolved.
import type { Schema } from '../../schema/schema.ts';
import { allSchemas, partsOf } from '../../schema/walk.ts';
import { isAlwaysHidden } from '../../secrets/recordable.ts';
import { groupBy } from '../../util/group.ts';
import { mapValues, type JsonObject } from '../../util/json.ts';

/** Those that hold of each layer by itself. What `required`, `if` or a CEL rule asks for, another layer may give. */
const KEPT = new Set(
  'type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems'.split(
    ' ',
  ),
);

/** What may stand for any value: a reference, or a null that removes it. Its keys are patterns, so that an editor does not offer them. */
const STAND_IN: JsonObject = {
  type: ['object', 'null'],
  minProperties: 1,
  patternProperties: { '^(\\$file|\\$yaml|\\$live|field)$': {} },
  additionalProperties: false,
};

/** Draft 7 definitions, of which the one called `name` is for the whole of the values. */
export function editorDefinitions(root: Schema, name: string): JsonObject {
  const uses = groupBy([root, ...allSchemas(root).flatMap(partsOf)], (it) => it);
  const names = new Map<Schema, string>();
  const definitions: JsonObject = { 'stand-in': STAND_IN };

  /** A schema that is used twice, or contains itself, is written once. */
  function refer(schema: Schema): JsonObject {
    if (uses.get(schema)!.length === 1) return convert(schema);
    if (!names.has(schema)) {
      names.set(schema, `${name}.${names.size + 1}`);
      definitions[names.get(schema)!] = convert(schema);
    }
    return { $ref: `#/definitions/${names.get(schema)}` };
  }

  function loosen(schema: Schema): JsonObject {
    const { description, default: fallback } = schema;
    const mayShowSecret =
      fallback === undefined || isAlwaysHidden(fallback) || allSchemas(schema).some((it) => it.writeOnly);
    return {
      ...(description !== undefined && { description }),
      ...(!mayShowSecret && fallback !== null && { default: fallback }),
      anyOf: [refer(schema), { $ref: '#/definitions/stand-in' }],
    };
  }

  function convert(schema: Schema): JsonObject {
    const { type, pattern, properties, patternProperties, additionalProperties: others, items, allOf } = schema;
    // The defaults inside a secret are secret too.
    if (schema.writeOnly || allOf?.some((it) => it.writeOnly)) return type ? { type } : {};
    const branches = schema.anyOf ?? schema.oneOf;
    return {
      ...(Object.fromEntries(Object.entries(schema).filter(([keyword]) => KEPT.has(keyword))) as JsonObject),
      ...(pattern !== undefined && readsAlikeInJavaScript(pattern) && { pattern }),
      ...(properties && { properties: mapValues(properties, loosen) }),
      ...(others !== undefined &&
        !patternProperties && { additionalProperties: typeof others === 'object' ? loosen(others) : others }),
      ...(items && { items: loosen(items) }),
      ...(allOf && { allOf: allOf.map(refer) }),
      ...(branches && { anyOf: branches.map(refer) }),
    };
  }

  definitions[name] = loosen(root);
  return definitions;
}

/** RE2 has flags, named classes and escapes that an editor would refuse or misread. */
function readsAlikeInJavaScript(pattern: string): boolean {
  return !/\(\?[^:]|\[:|\\[ACEPQpz]|\\x\{/.test(pattern);
}
