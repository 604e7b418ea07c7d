// Command lines and Helm parameters put a value's name somewhere other than in its key.
import { textAt, valueAt } from '../util/field-path.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { isSlipOrCaseOf } from '../util/suggest.ts';

const LABEL_KEYS = ['name', 'Name', 'key', 'Key'];

/** The flag whose value an argument is, as in `[--password, hunter2]`. */
export function flagBefore(args: readonly Json[], index: number): string | undefined {
  const before = args[index - 1];
  return isFlag(before) && !isFlag(args[index]) ? before : undefined;
}

function isFlag(argument: Json | undefined): argument is string {
  return typeof argument === 'string' && /^--?[a-z][\w.-]*$/i.test(argument);
}

/** Also with a slip in it. `values` is a key of its own. */
export function isValueKey(key: string): boolean {
  return key === 'value' || (key !== 'values' && isSlipOrCaseOf(key, 'value'));
}

/** The name that a map gives to its `value`, as a variable or a header does. Of several, one that `marks` it. */
export function labelOf(map: JsonObject, marks: (name: string) => boolean): string | undefined {
  const labels = LABEL_KEYS.map((key) => map[key]).filter((it) => typeof it === 'string');
  return labels.find(marks) ?? (textAt(map, 'name') || undefined);
}

/**
 * For each item, the name that another gives to its `value`: `env[0].name` to `env[0].value`, a flag to the argument after it,
 * or the item before it, where a dash too many has parted the two.
 */
export function namesFromOthers(items: readonly Json[]): (string | undefined)[] {
  const parameters = new Map(items.map((it) => [textAt(it, 'name'), textAt(it, 'value')]));
  return items.map((item, at) => {
    const path = textAt(item, 'name');
    if (valueAt(item, ['value']) === undefined) return undefined;
    if (!path) return textAt(items[at - 1], 'name') || undefined;
    if (path.endsWith('].value')) return parameters.get(path.replace(/value$/, 'name'));
    const [, list, index] = /^(.*)\[(\d+)\]$/.exec(path) ?? [];
    return list && flagBefore([parameters.get(`${list}[${Number(index) - 1}]`) ?? null, textAt(item, 'value')], 1);
  });
}

/** Each name and value that two items set. */
export function pairsAmong(items: readonly Json[]): JsonObject[] {
  return namesFromOthers(items).flatMap((name, at) => (name ? { name, value: valueAt(items[at], ['value'])! } : []));
}

/** A parameter may set a whole list, as `{a,b}`. */
export function withItems(parameter: string): string[] {
  return [parameter, ...(/^\{([^:]*)\}$/.exec(parameter)?.[1]!.split(',') ?? [])];
}
