// The schema of an expression: what is known of its value before the template runs.
import { childSchema, type Schema } from '../schema/schema.ts';

/** Nothing is known, so any field may exist. */
export const ANY: Schema = {};
export const SCALAR: Schema = { type: ['string', 'number', 'boolean'] };

export function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

/** One of several. A field that any of them has may exist. */
export function unionOf(schemas: readonly Schema[]): Schema {
  const distinct = [...new Set(schemas.flatMap((schema) => (unions.has(schema) ? schema.anyOf! : schema)))];
  if (distinct.length === 0 || distinct.includes(ANY)) return ANY;
  if (distinct.length === 1) return distinct[0]!;
  const union = { anyOf: distinct };
  unions.add(union);
  return union;
}

/** Kept flat, since a template can feed a union into another without end. */
const unions = new WeakSet<Schema>();

/** The schema of a field; undefined if the schema rules it out. */
export function fieldOf(schema: Schema, step: string): Schema | undefined {
  const isIndex = /^\d+$/.test(step);
  const declaredIn = (it: Schema): Schema | undefined => childSchema(it, step) ?? (isIndex ? it.items : undefined);
  const declared = declaredIn(schema);
  if (declared) return declared;
  const alternatives = variantsOf(schema).flatMap((variant) => declaredIn(variant) ?? []);
  if (alternatives.length > 0) return unionOf(alternatives);
  return isOpen(schema, isIndex, []) ? ANY : undefined;
}

/** The schema of whatever a list or map holds. */
export function elementOf(schema: Schema): Schema {
  return unionOf(
    variantsOf(schema).flatMap(({ items, properties = {}, additionalProperties }) => [
      ...(items ? [items] : []),
      ...Object.values(properties),
      ...(typeof additionalProperties === 'object' ? [additionalProperties] : additionalProperties ? [ANY] : []),
    ]),
  );
}

export function fieldNamesOf(schema: Schema): string[] {
  return [...new Set(variantsOf(schema).flatMap(({ properties = {} }) => Object.keys(properties)))];
}

/** A schema and everything that it combines. */
function variantsOf(schema: Schema): Schema[] {
  const variants = new Set([schema]);
  for (const { allOf = [], anyOf = [], oneOf = [] } of variants) {
    for (const variant of [...allOf, ...anyOf, ...oneOf]) variants.add(variant);
  }
  return [...variants];
}

/** Whether a value may have a field that its schema does not name. */
function isOpen(schema: Schema, isIndex: boolean, outer: readonly Schema[]): boolean {
  if (outer.includes(schema)) return false;
  const types = [schema.type ?? ['object', 'array']].flat();
  const isOpenMap =
    types.includes('object') && (schema.additionalProperties !== false || 'patternProperties' in schema);
  if (!isOpenMap && !(isIndex && types.includes('array'))) return false;
  const open = (variant: Schema): boolean => isOpen(variant, isIndex, [...outer, schema]);
  return (
    (schema.allOf?.every(open) ?? true) && (schema.anyOf?.some(open) ?? true) && (schema.oneOf?.some(open) ?? true)
  );
}
