// Takes chosen fields out of an object, and patches those of another into it as a strategic merge does.
import { itemsByKey, patchKeys } from '../schema/list-items.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { append } from '../util/group.ts';
import { isObject, pick, put, type Json } from '../util/json.ts';

/** A map or a list goes too, if this empties it. */
export function without(value: Json, paths: readonly FieldPath[]): Json | undefined {
  if (paths.length === 0) return value;
  if (paths.some(isWhole) || typeof value !== 'object' || value === null) return undefined;
  const below = byFirstStep(paths);
  const entries = (Array.isArray(value) ? [...value.entries()] : Object.entries(value)).flatMap(([step, child]) => {
    const rest = without(child, below.get(step) ?? []);
    return rest === undefined ? [] : [[step, rest] as const];
  });
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** `target` with the fields that `source` has at these paths. */
export function patched(
  target: Json | undefined,
  source: Json,
  paths: readonly FieldPath[],
  schema: Schema | undefined,
): Json {
  if (paths.some(isWhole)) return source;
  if (Array.isArray(source)) return patchedList(Array.isArray(target) ? target : [], source, paths, schema);
  const result = { ...(isObject(target) && target) };
  for (const [step, rest] of byFirstStep(paths))
    put(
      result,
      String(step),
      patched(valueAt(target, [step]), valueAt(source, [step])!, rest, childSchema(schema, step)),
    );
  return result;
}

/** A patch holds the whole of a list without merge keys. Of any other it also states the order, and adds the items that are missing. */
function patchedList(target: Json[], source: Json[], paths: readonly FieldPath[], schema: Schema | undefined): Json[] {
  const fields = patchKeys(schema);
  if (!fields) return source;
  const [items, given] = [itemsByKey(target, fields, schema), itemsByKey(source, fields, schema)];
  const keys = [...given.keys()];
  for (const [index, rest] of byFirstStep(paths)) {
    const key = keys[Number(index)]!;
    const item = items.get(key) ?? pick(given.get(key), (field) => fields.includes(field));
    items.set(key, patched(item, given.get(key)!, rest, schema?.items));
  }
  const ordered = keys.filter((key) => items.has(key)).values();
  return Array.from(items.keys(), (key) => items.get(given.has(key) ? ordered.next().value! : key)!);
}

/** Whether the field is one by which the items of its list are paired. */
export function isMergeKey(path: FieldPath, root: Schema | undefined): boolean {
  const list = path.slice(0, -2).reduce(childSchema, root);
  return typeof path.at(-2) === 'number' && (patchKeys(list)?.includes(String(path.at(-1))) ?? false);
}

function isWhole(path: FieldPath): boolean {
  return path.length === 0;
}

function byFirstStep(paths: readonly FieldPath[]): Map<string | number, FieldPath[]> {
  const below = new Map<string | number, FieldPath[]>();
  for (const [step, ...rest] of paths) append(below, step!, rest);
  return below;
}
