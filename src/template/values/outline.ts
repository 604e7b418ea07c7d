import type { Schema } from '../../schema/schema.ts';
import { childSchemas, isWriteOnly, schemasAt } from '../../schema/walk.ts';
import { HIDDEN } from '../../secrets/masker.ts';
import { isAlwaysHidden } from '../../secrets/recordable.ts';
import { formatPath } from '../../util/field-path.ts';
import type { Json } from '../../util/json.ts';

/** One value that a template takes. */
export interface ValueOutline {
  /** `[]` stands for any item of a list, and `*` for any key of a map: `storage.*.size`. */
  path: string;
  type: string;
  /** Null if there is none. */
  default: Json;
  /** Whether it must be given, once the map around it is. */
  required: boolean;
  description: string | null;
  allowed: Json[] | null;
}

/** Every named value, depth first, in the order of the schema. */
export function outlineValues(root: Schema): ValueOutline[] {
  return outlineBelow(root, '', [], false);
}

/** On one line, as tables and comments need it. */
export function descriptionOf(schemas: readonly Schema[]): string | undefined {
  const description = schemas.find((it) => it.description)?.description;
  return description?.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** A schema that contains itself is followed once. */
function outlineBelow(schema: Schema, path: string, outer: readonly Schema[], inSecret: boolean): ValueOutline[] {
  if (outer.some((it) => isSameDefinition(it, schema))) return [];
  const variants = schemasAt(schema, []);
  const below = (child: Schema, childPath: string): ValueOutline[] =>
    outlineBelow(child, childPath, [...outer, schema], inSecret || isWriteOnly(child, []));
  const required = new Set([schema, ...(schema.allOf ?? [])].flatMap((it) => it.required ?? []));

  const names = new Set(variants.flatMap(({ properties = {} }) => Object.keys(properties)));
  const named = [...names].flatMap((name) => {
    const child = variants.find(({ properties = {} }) => Object.hasOwn(properties, name))!.properties![name]!;
    const childPath = stepInto(path, formatPath([name]));
    const fallback = child.default ?? null;
    const isSecret = fallback !== null && (inSecret || holdsSecret(schemasAt(child, []), fallback));
    const mayList = !inSecret && !isWriteOnly(child, [0]);
    const outline: ValueOutline = {
      path: childPath,
      type: typeOf(child, []),
      default: isSecret ? HIDDEN : fallback,
      required: required.has(name) && fallback === null,
      description: descriptionOf([child, ...schemasAt(child, [])]) ?? null,
      allowed: mayList ? (allowedBy(child) ?? allowedBy(child.items) ?? null) : null,
    };
    return [outline, ...below(child, childPath)];
  });
  const [item] = childSchemas(variants, 0);
  const entry = variants.map(entrySchemaOf).find(Boolean);
  return [...named, ...(item ? below(item, `${path}[]`) : []), ...(entry ? below(entry, stepInto(path, '*')) : [])];
}

/** Each `$ref` is a schema of its own, which shares its fields with the definition. */
function isSameDefinition(a: Schema, b: Schema): boolean {
  const [ours, theirs] = [Object.values(a.properties ?? {}), Object.values(b.properties ?? {})];
  return a === b || (theirs.length > 0 && theirs.every((field, index) => field === ours[index]));
}

function stepInto(path: string, step: string): string {
  return path === '' || step.startsWith('[') ? path + step : `${path}.${step}`;
}

function entrySchemaOf({ additionalProperties, patternProperties = {} }: Schema): Schema | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : Object.values(patternProperties)[0];
}

function allowedBy(schema: Schema | undefined): Json[] | undefined {
  return schema?.enum ?? (schema?.const === undefined ? undefined : [schema.const]);
}

/** In the words of messages: `string`, `list of map`, `integer or string`. */
function typeOf(schema: Schema, outer: readonly Schema[]): string {
  if (outer.includes(schema)) return 'any';
  const inner = (child: Schema): string => typeOf(child, [...outer, schema]);
  const holding = (container: string, content: Schema | undefined): string => {
    const type = content ? inner(content) : 'any';
    return type === 'any' ? container : `${container} of ${type.includes(' or ') ? `(${type})` : type}`;
  };
  const stated = [schema.type ?? (schema.properties ? 'object' : [])].flat().map((type) => {
    if (type === 'array') return holding('list', schema.items);
    return type === 'object' ? holding('map', entrySchemaOf(schema)) : type;
  });
  const types = stated.length > 0 ? stated : (schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []).map(inner);
  return [...new Set(types)].join(' or ') || 'any';
}

function holdsSecret(schemas: readonly Schema[], value: Json): boolean {
  if (schemas.some(({ writeOnly }) => writeOnly)) return true;
  if (isAlwaysHidden(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.some(([step, child]) => holdsSecret(childSchemas(schemas, step), child));
}
