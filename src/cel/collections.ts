import {
  celFunc,
  celList,
  celListConcat,
  celMap,
  celMethod,
  CelScalar,
  isCelList,
  isCelMap,
  listType,
  mapType,
  type CelFunc,
  type CelList,
  type CelMap,
  type CelValue,
} from '@bufbuild/cel';
import { charge } from './cost.ts';
import { holds, standard, unordered } from './values.ts';

const { BOOL, DYN, INT, STRING } = CelScalar;
const LIST = listType(DYN);
const MAP = mapType(DYN, DYN);

const same = standard('a == b');
const less = standard('a < b');
const plus = standard('a + b');

/** CEL's equality, but a `set` or `map` list on the left ignores order. */
function equal(a: CelValue, b: CelValue | undefined): boolean {
  if (isCelList(a) && isCelList(b)) {
    if (a.size !== b.size) return false;
    return [...a].every((item, index) => equal(item, b.get(index))) || (unordered.has(a) && containsAll(b, a));
  }
  if (isCelMap(a) && isCelMap(b)) return a.size === b.size && [...a].every(([key, item]) => equal(item, b.get(key)));
  return typeof a === 'string' ? a === b : b !== undefined && same(a, b) === true;
}

function memberOf(list: CelList): (item: CelValue) => boolean {
  const items = new Set(list);
  return (item) => items.has(item) || (typeof item !== 'string' && [...items].some((other) => equal(item, other)));
}

function containsAll(list: CelList, wanted: CelList): boolean {
  return [...wanted].every(memberOf(list));
}

function extreme(list: CelList, beats: (a: CelValue, b: CelValue) => CelValue): CelValue {
  if (list.size === 0) throw new Error('an empty list has no minimum or maximum');
  return [...list].reduce((best, item) => (beats(item, best) ? item : best));
}

function order(a: CelValue, b: CelValue): number {
  return less(a, b) ? -1 : Number(less(b, a));
}

function distinct(items: readonly CelValue[]): CelValue[] {
  if (items.every((item) => typeof item === 'string')) return [...new Set(items)];
  charge(items.length ** 2 / 2);
  return items.filter((item, index) => items.findIndex((other) => equal(item, other)) === index);
}

function flatten(this: CelList, depth = 1n): CelValue[] {
  if (depth < 0n) throw new Error('the depth must not be negative');
  charge(this.size);
  return [...this].flatMap((item) => (depth > 0n && isCelList(item) ? flatten.call(item, depth - 1n) : [item]));
}

/** `+` on a `set` list is a union, and on a `map` list it replaces the items whose keys come again. */
function concatenated(a: CelList, b: CelList): CelList {
  const keys = unordered.get(a);
  if (!keys) return celListConcat(a, b);
  const identity = (item: CelValue): CelValue =>
    isCelMap(item) && keys.length > 0 ? celList(keys.map((key) => item.get(key) ?? null)) : item;
  const items = [...a];
  for (const item of b) {
    charge(items.length);
    const index = items.findIndex((other) => equal(identity(item), identity(other)));
    items[index < 0 ? items.length : index] = item;
  }
  const result = celList(items);
  unordered.set(result, keys);
  return result;
}

/** Equality, Lists in apiserver's cel/library, cel-go's `ext.Lists` and `ext.Sets`, and what their macros call. */
export const COLLECTIONS: CelFunc[] = [
  celFunc('_==_', [DYN, DYN], BOOL, equal),
  celFunc('_!=_', [DYN, DYN], BOOL, (a, b) => !equal(a, b)),
  celFunc('@in', [STRING, MAP], BOOL, (key, map) => holds(map, key)),
  celFunc('sets.contains', [LIST, LIST], BOOL, containsAll),
  celFunc('sets.equivalent', [LIST, LIST], BOOL, (a, b) => containsAll(a, b) && containsAll(b, a)),
  celFunc('sets.intersects', [LIST, LIST], BOOL, (a, b) => [...a].some(memberOf(b))),
  celMethod('isSorted', LIST, [], BOOL, function () {
    return [...this].every((item, index, items) => index === 0 || !less(item, items[index - 1]));
  }),
  celMethod('sum', LIST, [], DYN, function () {
    return this.size === 0 ? 0n : [...this].reduce((sum, item) => plus(sum, item));
  }),
  celMethod('min', LIST, [], DYN, function () {
    return extreme(this, less);
  }),
  celMethod('max', LIST, [], DYN, function () {
    return extreme(this, (a, b) => less(b, a));
  }),
  celMethod('indexOf', LIST, [DYN], INT, function (wanted) {
    return BigInt([...this].findIndex((item) => equal(item, wanted)));
  }),
  celMethod('lastIndexOf', LIST, [DYN], INT, function (wanted) {
    return BigInt([...this].findLastIndex((item) => equal(item, wanted)));
  }),
  celFunc('_+_', [LIST, LIST], LIST, concatenated),
  celFunc('lists.range', [INT], LIST, (count) => {
    charge(Math.max(Number(count), 0));
    return Array.from({ length: Number(count) }, (_, index) => BigInt(index));
  }),
  celMethod('slice', LIST, [INT, INT], LIST, function (start, end) {
    if (start < 0n || start > end || end > this.size) throw new Error(`${start} to ${end} is out of range`);
    return [...this].slice(Number(start), Number(end));
  }),
  celMethod('flatten', LIST, [], LIST, flatten),
  celMethod('flatten', LIST, [INT], LIST, flatten),
  celMethod('reverse', LIST, [], LIST, function () {
    return [...this].reverse();
  }),
  celMethod('distinct', LIST, [], LIST, function () {
    return distinct([...this]);
  }),
  celMethod('sort', LIST, [], LIST, function () {
    return [...this].sort(order);
  }),
  celFunc('@sortedByKey', [LIST], LIST, (pairs) =>
    ([...pairs] as CelList[]).sort((a, b) => order(a.get(0)!, b.get(0)!)).map((pair) => pair.get(1)!),
  ),
  celFunc('@pairs', [LIST], LIST, (list) => Array.from(list, (item, index) => [BigInt(index), item])),
  celFunc('@pairs', [MAP], LIST, (map) => [...map]),
  celFunc('@merged', [LIST], MAP, (maps) => {
    const entries = ([...maps] as CelMap[]).flatMap((map) => [...map]);
    const merged = new Map(entries);
    if (merged.size < entries.length) throw new Error('two entries have the same key');
    return celMap(merged);
  }),
];
