// Takes chosen fields out of an object, and patches those of another into it as a strategic merge does.
import { itemsByKey, patchKeys } from '../schema/list-items.ts';
import { childSchema, type Schema } from '../schema/schema.ts';
import { valueAt, type FieldPath } from '../util/field-path.ts';
import { append } from '../util/group.ts';
import { isEqual, isObject, pick, put, type Json } from '../util/json.ts';

/** As jq's `del`, this leaves a map or a list that it empties. */
export function without(value: Json, paths: readonly FieldPath[]): Json {
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const below = byFirstStep(paths);
  const entries = (Array.isArray(value) ? [...value.entries()] : Object.entries(value)).flatMap(([step, child]) => {
    const rest = below.get(step) ?? [];
    return rest.some(isWhole) ? [] : [[step, without(child, rest)] as const];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Without the empty fields on the way along these keys, in every item of a list. An empty item stays. */
export function withoutEmptyFields(value: Json, keyPaths: readonly FieldPath[]): Json {
  if (Array.isArray(value)) return value.map((item) => withoutEmptyFields(item, keyPaths));
  if (!isObject(value)) return value;
  const result = { ...value };
  for (const [step, rest] of byFirstStep(keyPaths.filter((path) => !isWhole(path)))) {
    if (!Object.hasOwn(value, step)) continue;
    const child = withoutEmptyFields(value[step]!, rest);
    if (isEqual(child, {}) || isEqual(child, [])) delete result[step];
    else put(result, String(step), child);
  }
  return result;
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
