import { childSchema, type Schema } from '../schema/schema.ts';

/** What is known of an expression before the template runs. */
export type Shape = Schema;

/** Nothing is known, so any field may exist. */
export const ANY: Shape = {};
export const SCALAR: Shape = { type: ['string', 'number', 'boolean'] };

export function listOf(items: Shape): Shape {
  return { type: 'array', items };
}

/** One of several. A field that any of them has may exist. */
export function unionOf(shapes: readonly Shape[]): Shape {
  const distinct = [...new Set(shapes.flatMap((shape) => (unions.has(shape) ? shape.anyOf! : shape)))];
  if (distinct.length === 0 || distinct.includes(ANY)) return ANY;
  if (distinct.length === 1) return distinct[0]!;
  const union = { anyOf: distinct };
  unions.add(union);
  return union;
}

/** Kept flat, since a template can feed a union into another without end. */
const unions = new WeakSet<Shape>();

/** The shape of a field; undefined if the schema rules it out. */
export function fieldOf(shape: Shape, step: string): Shape | undefined {
  const isIndex = /^\d+$/.test(step);
  const declaredIn = (schema: Schema): Shape | undefined =>
    childSchema(schema, step) ?? (isIndex ? schema.items : undefined);
  const declared = declaredIn(shape);
  if (declared) return declared;
  const alternatives = variantsOf(shape).flatMap((variant) => declaredIn(variant) ?? []);
  if (alternatives.length > 0) return unionOf(alternatives);
  return isOpen(shape, isIndex, []) ? ANY : undefined;
}

/** The shape of whatever a list or map holds. */
export function elementOf(shape: Shape): Shape {
  return unionOf(
    variantsOf(shape).flatMap(({ items, properties = {}, additionalProperties }) => [
      ...(items ? [items] : []),
      ...Object.values(properties),
      ...(typeof additionalProperties === 'object' ? [additionalProperties] : additionalProperties ? [ANY] : []),
    ]),
  );
}

export function fieldNamesOf(shape: Shape): string[] {
  return [...new Set(variantsOf(shape).flatMap(({ properties = {} }) => Object.keys(properties)))];
}

/** A schema and everything that it combines. */
function variantsOf(shape: Shape): Schema[] {
  const variants = new Set([shape]);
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
