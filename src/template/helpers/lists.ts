import type { Schema } from '../../schema/schema.ts';
import { NODE_SIZE, isEqual, isObject } from '../../util/json.ts';
import { writeJson } from '../../yaml/json-text.ts';
import { entriesOf, itemsOf, type Sourced } from '../../yaml/sourced.ts';
import type { TemplateValue } from '../ast.ts';
import { errorIn } from '../error.ts';
import { checkLimit } from '../limits.ts';
import { elementOf, listOf, SCALAR, unionOf } from '../expression-schema.ts';
import { childOf, isNumber, isSet, isTruthy } from '../value.ts';
import type { Arguments } from './arguments.ts';
import { helper, type CallSchemas, type Helper } from './helper.ts';

const oneItem = { returns: ({ args }: CallSchemas) => elementOf(args[0]!) };
const someItems = {
  returns({ args, field }: CallSchemas): Schema {
    const item = elementOf(args[0]!);
    if (args.length > 1) field(item, 1);
    return listOf(item);
  },
};

export const listHelpers: Record<string, Helper> = {
  list: helper(
    '[item…]',
    (args) => args.listOf(args.all((index) => args.whole(index)).filter((it) => it !== undefined)),
    {
      returns: ({ args }) => listOf(unionOf(args)),
    },
  ),
  concat: helper('list…', concat, { returns: ({ args }) => listOf(unionOf(args.map(elementOf))) }),
  flatten: helper('list', flatten, { returns: ({ args }) => listOf(elementOf(elementOf(args[0]!))) }),
  range: helper('[start] end', range, { returns: () => listOf(SCALAR) }),
  length: helper('value', length),
  contains: helper('whole part', contains),
  first: helper('list', (args) => args.list(0)[0], oneItem),
  last: helper('list', (args) => args.list(0).at(-1), oneItem),
  pluck: helper('list field', pluck, { returns: ({ args, field }) => listOf(field(elementOf(args[0]!), 1)) }),
  filter: helper('list field [value]', (args) => select(args, true), someItems),
  reject: helper('list field [value]', (args) => select(args, false), someItems),
  uniq: helper('list [field]', (args) => byOccurrence(args, 1), someItems),
  duplicates: helper('list [field]', (args) => byOccurrence(args, 2), someItems),
  sort: helper('list [field]', sort, someItems),
};

function concat(args: Arguments): Sourced {
  return args.listOf(args.all((index) => args.list(index, 'to put strings together, use (text a b)')).flat());
}

function flatten(args: Arguments): Sourced {
  return args.listOf(args.list(0).flatMap((item) => (Array.isArray(item.value) ? itemsOf(item) : item)));
}

function range(args: Arguments): Sourced {
  const [start, end] = args.count === 1 ? [0, args.size(0)] : [args.size(0), args.size(1)];
  const count = Math.max(0, end - start);
  checkLimit('iterations', count, args.call);
  args.reserve(count * NODE_SIZE);
  return args.computed(Array.from({ length: count }, (_, index) => start + index));
}

function length(args: Arguments): number {
  const node = args.peek(0);
  if (!isSet(node)) return 0;
  if (Array.isArray(node.value)) return node.value.length;
  if (isObject(node.value)) return entriesOf(node).size;
  if (typeof node.value !== 'string') throw args.wrongType(0, node, 'a list, a map or a string');
  return args.textOf(node, 0).replace(/[\u{10000}-\u{10ffff}]/gu, '.').length;
}

function contains(args: Arguments): boolean {
  const whole = args.peek(0);
  if (!isSet(whole)) return false;
  if (isObject(whole.value)) return childOf(whole, args.text(1)) !== undefined;
  if (!Array.isArray(whole.value)) return args.textOf(whole, 0).includes(args.text(1));
  const part = args.deep(1)?.value;
  args.host.budget.spend('steps', whole.value.length, args.call);
  args.host.requireComplete(whole);
  return whole.value.some((item) => isEqual(item, part));
}

/** What to compare items by: the field that the second argument names, or else the item itself. */
function keyReader(args: Arguments): (item: Sourced) => TemplateValue {
  if (args.count === 1) return (item) => item;
  const field = args.text(1);
  return (item) => childOf(item, field);
}

function pluck(args: Arguments): Sourced {
  const [items, keyOf] = [args.list(0), keyReader(args)];
  return args.listOf(items.flatMap((item) => keyOf(item) ?? []));
}

function select(args: Arguments, keep: boolean): Sourced {
  const [items, keyOf] = [args.list(0), keyReader(args)];
  if (args.count === 2) return args.listOf(items.filter((item) => isTruthy(keyOf(item)) === keep));
  const wanted = args.deep(2)?.value ?? null;
  return args.listOf(items.filter((item) => isEqual(keyOf(item)?.value ?? null, wanted) === keep));
}

/** The items that are the `nth` with their key. An item without the field counts as unique. */
function byOccurrence(args: Arguments, nth: number): Sourced {
  const [items, keyOf] = [args.list(0), keyReader(args)];
  const counts = new Map<string, number>();
  return args.listOf(
    items.filter((item) => {
      const node = keyOf(item);
      if (!node) return nth === 1;
      const key = writeJson(node.value);
      counts.set(key, (counts.get(key) ?? 0) + 1);
      return counts.get(key) === nth;
    }),
  );
}

function sort(args: Arguments): Sourced {
  const [items, keyOf] = [args.list(0), keyReader(args)];
  const areNumbers = items.every((item) => isNumber(keyOf(item)?.value));
  const keyed = items.map((item) => {
    const key = keyOf(item)?.value;
    if (typeof key === 'string' || (areNumbers && isNumber(key))) return { item, key };
    throw errorIn(item, 'wrong-type', 'sort needs all strings or all numbers to sort by');
  });
  return args.listOf(keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0)).map(({ item }) => item));
}
