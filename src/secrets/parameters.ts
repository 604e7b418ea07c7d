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

/** A dash too many makes two items of a name and its value. */
function pairsApart(items: readonly Json[]): JsonObject[] {
  return items.flatMap((item, index) => {
    const [name, value] = [textAt(items[index - 1], 'name'), valueAt(item, ['value'])];
    return name && value !== undefined && !textAt(item, 'name') ? { name, value } : [];
  });
}

/** Each name and value that two parameters set: `env[0].name` and `env[0].value`, or a flag and the argument after it. */
export function pairsAmong(items: readonly Json[]): JsonObject[] {
  const parameters = new Map(items.map((it) => [textAt(it, 'name'), textAt(it, 'value')]));
  const indexed = [...parameters].flatMap(([path, value]) => {
    const [, list, index] = /^(.*)\[(\d+)\]$/.exec(path) ?? [];
    const flag = list && flagBefore([parameters.get(`${list}[${Number(index) - 1}]`) ?? null, value], 1);
    const name = path.endsWith('].value') ? parameters.get(path.replace(/value$/, 'name')) : flag;
    return name ? { name, value } : [];
  });
  return [...indexed, ...pairsApart(items)];
}

/** A parameter may set a whole list, as `{a,b}`. */
export function withItems(parameter: string): string[] {
  return [parameter, ...(/^\{([^:]*)\}$/.exec(parameter)?.[1]!.split(',') ?? [])];
}
